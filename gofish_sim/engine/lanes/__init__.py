"""Playing many games at once, one in each lane of the processor's vectors. They are the very games of `game/loop.py`.

The Python here runs once, to write a program for LLVM: `a + b` on two values adds an instruction, and a Python `if`
chooses what to write. `paths.py` is the only module that the rest of the package uses.
"""

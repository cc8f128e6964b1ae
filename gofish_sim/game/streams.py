"""Random streams: SplitMix64, so that any stream can be started from its key alone."""

import ctypes
from collections.abc import MutableSequence, Sequence
from typing import Any, TypeVar

from numba import int64
from numba.extending import typeof_impl

from gofish_sim.native.bits import ALL_BITS, WORD, high_product, shifted, signed
from gofish_sim.native.jit import compiled_meaning, inlined, primitive
from gofish_sim.native.structs import Pointer

T = TypeVar("T")
STEP = signed(0x9E3779B97F4A7C15)
MIXERS = 0xBF58476D1CE4E5B9, 0x94D049BB133111EB


def _emit_mix(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    word = args[0]
    for places, factor in zip((30, 27), MIXERS, strict=True):
        word = builder.mul(builder.xor(word, builder.lshr(word, WORD(places))), WORD(signed(factor)))
    return builder.xor(word, builder.lshr(word, WORD(31)))


@primitive(int64, [int64], _emit_mix)
def mix(word: int) -> int:
    """Scramble a word. No two words give the same result."""
    word &= ALL_BITS
    word = (word ^ word >> 30) * MIXERS[0] & ALL_BITS
    word = (word ^ word >> 27) * MIXERS[1] & ALL_BITS
    return word ^ word >> 31


@inlined
def derive(key: int, role: int) -> int:
    """The key for one role under a key. Adding the input back makes it one-way: a seat cannot work back to the deck."""
    word = mix(key + STEP) + role
    return mix(word) + word


@inlined
def next_word(rng: "Rng") -> int:
    rng._state += STEP
    return mix(rng._state)


class Rng(ctypes.Structure):
    """A seat's own random stream. Its methods are named after NumPy's, and draw the same compiled or not."""

    _fields_ = [("_state", ctypes.c_int64)]

    @property
    def _address(self) -> int:
        return ctypes.addressof(self)

    def random(self) -> float:
        """A number from 0 up to, but never, 1."""
        return shifted(next_word(self), 11) * 2.0**-53

    def integers(self, low: int, high: int | None = None) -> int:
        """A whole number from `low` up to, but never, `high`; or from 0 up to `low`."""
        start, size = (0, int(low)) if high is None else (int(low), int(high - low))
        if size <= 0:
            raise ValueError("rng.integers was given an empty range")
        return start + high_product(next_word(self), size)

    def choice(self, items: Sequence[T]) -> T:
        """One of the items, each as likely as any other."""
        size = len(items)
        if size == 0:
            raise ValueError("rng.choice was given nothing to choose from")
        return items[high_product(next_word(self), size)]

    def shuffle(self, items: MutableSequence[Any]) -> None:
        """Put a list or a one-dimensional array in random order."""
        for last in range(len(items) - 1, 0, -1):
            other = high_product(next_word(self), last + 1)
            items[last], items[other] = items[other], items[last]


RNG = Pointer(Rng)
typeof_impl.register(Rng)(lambda rng, context: RNG)  # or Numba would take it for a buffer
for _method in (Rng.random, Rng.integers, Rng.choice, Rng.shuffle):
    compiled_meaning(RNG, _method.__name__)(_method)

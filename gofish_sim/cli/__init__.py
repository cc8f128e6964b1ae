"""The command line: parse, call a workflow, print.

Commands import their workflows when they run, so that `--help` loads none of Numba, pandas or matplotlib.
"""

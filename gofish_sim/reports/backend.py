"""Importing this imports matplotlib, whatever MPLBACKEND says.

A notebook hands its own backend down to every command that it starts, and matplotlib refuses to load if that backend
is not installed. Our charts use none, so it is set only where it is valid, for the user's own plots.
"""

import contextlib
import os
import sys

if "matplotlib" not in sys.modules and (_backend := os.environ.pop("MPLBACKEND", None)):
    try:
        import matplotlib
    finally:
        os.environ["MPLBACKEND"] = _backend
    with contextlib.suppress(ValueError):
        matplotlib.rcParams["backend"] = _backend

"""A policy's weights as a file: one NumPy array, which its strategy file knows by a checksum."""

import hashlib
import io
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gofish_sim.errors import InputError
from gofish_sim.learning.policy import Policy
from gofish_sim.native.floats import as_array
from gofish_sim.tomlfile import read_bytes

Weights = NDArray[np.float32]


def checksum_of(weights: Weights) -> str:
    return hashlib.sha256(weights.tobytes()).hexdigest()[:12]


def as_file(weights: Weights) -> bytes:
    np.save(file := io.BytesIO(), weights)
    return file.getvalue()


def load_weights(path: Path, checksum: str | None = None) -> Weights:
    """The weights in a file. With their checksum in its text, a strategy file that is the same plays the same."""
    data = read_bytes(path)
    try:
        weights: Weights = np.lib.format.read_array(io.BytesIO(data))
    except ValueError:
        weights = np.zeros(0, np.float32)
    if weights.dtype != np.float32 or weights.shape != as_array(Policy()).shape or not np.isfinite(weights).all():
        raise InputError(f"{path} does not hold weights that `gofish-sim train` wrote.")
    if checksum not in (None, checksum_of(weights)):
        raise InputError(f"{path} holds other weights than this strategy was written with.")
    return weights

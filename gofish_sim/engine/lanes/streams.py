"""The random streams of `game/streams.py`, one in each lane."""

from gofish_sim.engine.lanes.vectors import WORD, Number, Value
from gofish_sim.game.streams import MIXERS, STEP

LOW_HALF = 2**32 - 1


def mix(word: Value) -> Value:
    for places, factor in zip((30, 27), MIXERS, strict=True):
        word = (word ^ word >> places) * factor
    return word ^ word >> 31


def derive(key: Value, role: Number) -> Value:
    word = mix(key + STEP) + role
    return mix(word) + word


def nth_word(key: Value, n: Value) -> Value:
    """Of the stream that a key starts, counting from 1."""
    return mix(key + (n.to(WORD) & 0xFFFF) * STEP)


def times(high: Value, low: Value, factor: Value) -> tuple[Value, Value]:
    """A word, in halves since vectors multiply 32 bits at a time. What overflows is the top half of the new `high`."""
    low = (low & LOW_HALF) * (factor.to(WORD) & LOW_HALF)
    return (high & LOW_HALF) * (factor.to(WORD) & LOW_HALF) + (low >> 32), low

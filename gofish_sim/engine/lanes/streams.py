"""The random streams of `game/streams.py`, one in each lane."""

from gofish_sim.engine.lanes.state import State
from gofish_sim.engine.lanes.vectors import WORD, Number, Value, where
from gofish_sim.game.streams import MIXERS, STEP

_LOW_HALF = 2**32 - 1


def mix(word: Value) -> Value:
    for places, factor in zip((30, 27), MIXERS, strict=True):
        word = (word ^ word >> places) * factor
    return word ^ word >> 31


def derive(key: Value, role: Number) -> Value:
    word = mix(key + STEP) + role
    return mix(word) + word


def next_word(state: State, on: Value, who: Value) -> Value:
    for seat, stream in enumerate(state.streams.places):
        stream.set(stream.get() + where(on & (who == seat), STEP, 0))
    return mix(state.streams[who])


def high_product(word: Value, bound: Value) -> Value:
    """For a bound under 2**32. Vectors multiply 32 bits at a time."""
    size = bound.to(WORD) & (0xFFFF if bound.range[1] <= 0xFFFF else _LOW_HALF)
    return (word >> 32) * size + ((word & _LOW_HALF) * size >> 32) >> 32

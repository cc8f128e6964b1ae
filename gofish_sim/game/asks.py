"""A set of asks, which reads like a tuple of (target, rank) pairs in order.

In plain Python it is that tuple. Compiled, it is three words of bits, so counting and picking take no loop.
"""

import functools
import operator
from collections.abc import Sequence
from typing import Any

from numba import int64, types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.core.inline_closurecall import length_of_iterator
from numba.extending import lower_builtin, models, register_model

from gofish_sim.game.loop import Ask, askable_ranks, askable_seats
from gofish_sim.game.rules import MAX_PLAYERS
from gofish_sim.game.state import Game
from gofish_sim.native.bits import ALL_BITS, count, has, lowest, nth
from gofish_sim.native.jit import compiled_meaning, inlined, primitive, same_value

Words = tuple[int, int, int]
_PAIR, _WORDS = types.UniTuple(int64, 2), types.UniTuple(int64, 3)
ASK_TYPE = types.UniTuple(int64, 3)  # what a compiled strategy returns: target, rank and suit


class AsksType(types.IterableType):
    def __init__(self) -> None:
        super().__init__("Asks")

    @property
    def iterator_type(self) -> Any:
        return AsksIterator()


class AsksIterator(types.SimpleIteratorType):
    def __init__(self) -> None:
        super().__init__("AsksIterator", _PAIR)


register_model(AsksType)(lambda manager, _: models.UniTupleModel(manager, _WORDS))
register_model(AsksIterator)(lambda manager, _: models.EphemeralPointerModel(manager, types.EphemeralPointer(_WORDS)))


@primitive(AsksType(), [_WORDS], same_value)
def ask_set(words: Words) -> Sequence[Ask]:
    """The asks whose bits are set: bit 16 * target + rank, counting through the words."""
    bits = words[0] & ALL_BITS | (words[1] & ALL_BITS) << 64 | words[2] << 128
    asks: tuple[Ask, ...] = ()
    while bits:
        target = lowest(bits) >> 4
        asks += asks_of(1 << target, bits >> 16 * target & 0xFFFF)
        bits &= ~(0xFFFF << 16 * target)
    return asks


def asks_of(seats: int, ranks: int) -> tuple[Ask, ...]:
    """In plain Python: every ask of one of a set of seats for one of a set of ranks."""
    asks: tuple[Ask, ...] = ()
    for low, high in asks_by_byte(seats):
        asks += low[ranks & 255] + high[ranks >> 8]
    return asks


@functools.cache
def asks_by_byte(seats: int) -> list[list[list[tuple[Ask, ...]]]]:
    """For each seat, its asks for every set of the first eight ranks, and for every set of the last eight."""
    if count(seats) != 1:
        return [asks_by_byte(1 << seat)[0] for seat in range(MAX_PLAYERS) if has(seats, seat)]
    halves = [[(lowest(seats), first + n) for n in range(8)] for first in (0, 8)]
    return [[[tuple(ask for n, ask in enumerate(half) if has(byte, n)) for byte in range(256)] for half in halves]]


@inlined
def legal_words(game: Game) -> Words:
    seats, ranks = askable_seats(game), askable_ranks(game)
    if game.players == 2:  # the other seat holds cards, or there would be no ask
        return ranks << 16 * (1 - game.asker), 0, 0
    if game.players <= 4:
        return _spread(seats) * ranks, 0, 0
    return _spread(seats & 15) * ranks, _spread(seats >> 4 & 15) * ranks, _spread(seats >> 8) * ranks


@inlined
def _spread(four_seats: int) -> int:
    """Move bit n to bit 16 * n."""
    return four_seats * 0x0000200040008001 & 0x0001000100010001


@primitive(_WORDS, [AsksType()], same_value)
def _words(asks: Any) -> Words:
    raise TypeError("only compiled sets of asks are made of words")


@compiled_meaning(AsksType(), len)
def _length(asks: Any) -> int:
    a, b, c = _words(asks)
    return count(a) + count(b) + count(c)


@compiled_meaning(AsksType(), bool)
def _any(asks: Any) -> bool:
    a, b, c = _words(asks)
    return a | b | c != 0


@compiled_meaning(AsksType(), operator.getitem)
def _item(asks: Any, index: int) -> Ask:
    a, b, c = _words(asks)
    if not 0 <= index < count(a):
        index += len(asks) * (index < 0)
        if not 0 <= index < len(asks):
            raise IndexError("there is no ask with that index")
        if index >= count(a) + count(b):
            return _ask_at(128 + nth(c, index - count(a) - count(b)))
        if index >= count(a):
            return _ask_at(64 + nth(b, index - count(a)))
    return _ask_at(nth(a, index))


@compiled_meaning(AsksType(), operator.contains)
def _contains(asks: Any, ask: Ask) -> bool:
    target, rank = ask
    return 0 <= target < 12 and 0 <= rank < 16 and _words(asks)[target >> 2] >> (16 * (target & 3) + rank) & 1 == 1


@inlined
def _ask_at(bit: int) -> Ask:
    return bit >> 4, bit & 15


def _take_first(words: Words) -> tuple[bool, Ask, Words]:
    a, b, c = words
    if a:
        return True, _ask_at(lowest(a)), (a & a - 1, b, c)
    if b:
        return True, _ask_at(64 + lowest(b)), (a, b & b - 1, c)
    return c != 0, _ask_at(128 + lowest(c)), (a, b, c & c - 1)


@lower_builtin("getiter", AsksType)
def _iterate(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    left = cgutils.alloca_once(builder, args[0].type)
    builder.store(args[0], left)
    return left


@lower_builtin("iternext", AsksIterator)
@iternext_impl(RefType.UNTRACKED)
def _next_ask(context: Any, builder: Any, sig: Any, args: Any, result: Any) -> None:
    step = types.Tuple([types.boolean, _PAIR, _WORDS])(_WORDS)
    taken = context.compile_internal(builder, _take_first, step, [builder.load(args[0])])
    found, ask, rest = cgutils.unpack_tuple(builder, taken)
    builder.store(rest, args[0])
    result.set_valid(found)
    result.yield_(ask)


@primitive(AsksType(), [AsksIterator()], lambda context, builder, sig, args: builder.load(args[0]))
def _remaining(iterator: Any) -> Sequence[Ask]:
    return tuple(iterator)


@compiled_meaning(AsksIterator(), length_of_iterator)
def _length_left(iterator: Any) -> int:
    """Numba asks this to size the array in `np.array([... for ask in asks])`."""
    return len(_remaining(iterator))

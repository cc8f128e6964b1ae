"""Arithmetic on 64-bit words, and sets held as their bits.

A word is a signed 64-bit integer when compiled. Python's integers do not wrap, so every primitive here reads only the
low 64 bits of its arguments, and both forms give the same answers.
"""

from typing import Any

from llvmlite import ir
from numba import boolean, int64

from gofish_sim.native.jit import inlined, primitive

ALL_BITS = 2**64 - 1
WORD = ir.IntType(64)
_EACH_BYTE = 0x0101010101010101
_BYTE_TOPS = 0x8080808080808080 - 2**64
_DIAGONAL = 0x8040201008040201 - 2**64


def signed(word: int) -> int:
    """The low 64 bits, as compiled code would hold them."""
    return (word + 2**63 & ALL_BITS) - 2**63


@primitive(int64, [int64], lambda context, builder, sig, args: builder.ctpop(args[0]))
def count(bits: int) -> int:
    """How many members a set has."""
    return (bits & ALL_BITS).bit_count()


@primitive(int64, [int64], lambda context, builder, sig, args: builder.cttz(args[0], ir.IntType(1)(0)))
def lowest(bits: int) -> int:
    """The smallest member of a set that is not empty."""
    return (bits & -bits).bit_length() - 1


@inlined
def has(bits: int, member: int) -> bool:
    return (bits >> member) & 1 == 1


@primitive(int64, [int64, int64], lambda context, builder, sig, args: builder.lshr(*args))
def shifted(word: int, places: int) -> int:
    """A right shift that brings in zeros."""
    return (word & ALL_BITS) >> places


@primitive(int64, [int64, int64], lambda context, builder, sig, args: builder.mul(*args))
def low_product(a: int, b: int) -> int:
    return signed(a * b)


def _emit_high_product(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    wide = ir.IntType(128)
    product = builder.mul(builder.zext(args[0], wide), builder.zext(args[1], wide))
    return builder.trunc(builder.lshr(product, wide(64)), WORD)


@primitive(int64, [int64, int64], _emit_high_product)
def high_product(word: int, bound: int) -> int:
    """The word as a fraction of 2**64, times the bound, rounded down."""
    return (word & ALL_BITS) * bound >> 64


def _emit_either(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    choice = builder.select(*args)
    choice.set_metadata("unpredictable", builder.module.add_metadata([]))
    return choice


@primitive(int64, [boolean, int64, int64], _emit_either)
def either(condition: bool, yes: int, no: int) -> int:
    """`yes if condition else no` without a jump, for conditions that the processor would often guess wrong."""
    return yes if condition else no


@inlined
def _bytes_at_most(sums: int, n: int) -> int:
    return count(((n * _EACH_BYTE | _BYTE_TOPS) - sums) & _BYTE_TOPS)


def portable_nth(bits: int, n: int) -> int:
    """`nth` for any processor: running totals of the bytes find the byte, and the same trick finds the bit."""
    pairs = bits - (shifted(bits, 1) & 0x5555555555555555)
    nibbles = (pairs & 0x3333333333333333) + (shifted(pairs, 2) & 0x3333333333333333)
    sums = low_product((nibbles + shifted(nibbles, 4)) & 0x0F0F0F0F0F0F0F0F, _EACH_BYTE)
    place = 8 * _bytes_at_most(sums, n)
    spread = low_product(shifted(bits, place) & 255, _EACH_BYTE) & _DIAGONAL
    ones = shifted(spread + 0x7F7F7F7F7F7F7F7F, 7) & _EACH_BYTE
    return place + _bytes_at_most(low_product(ones, _EACH_BYTE), n - (shifted(sums << 8, place) & 255))


def _emit_nth(context: Any, builder: Any, sig: Any, args: Any) -> Any:
    _, processor, features = context.codegen().magic_tuple()
    if "+bmi2" not in features or processor in ("bdver4", "znver1", "znver2"):  # these emulate pdep, slowly
        return context.compile_internal(builder, portable_nth, sig, args)
    deposit = builder.module.declare_intrinsic("llvm.x86.bmi.pdep.64", fnty=ir.FunctionType(WORD, [WORD, WORD]))
    return builder.cttz(builder.call(deposit, [builder.shl(WORD(1), args[1]), args[0]]), ir.IntType(1)(0))


@primitive(int64, [int64, int64], _emit_nth)
def nth(bits: int, n: int) -> int:
    """The member of a set that has `n` smaller members."""
    for _ in range(n):
        bits &= bits - 1
    return lowest(bits)

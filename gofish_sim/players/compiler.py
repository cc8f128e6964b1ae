"""Turning a strategy into machine code that the game loop calls by address."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from types import CellType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba import int64, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.imputils import impl_ret_borrowed
from numba.extending import intrinsic, overload
from numpy.typing import NDArray

from gofish_sim.errors import InputError
from gofish_sim.game.asks import ASK_TYPE
from gofish_sim.game.loop import Ask
from gofish_sim.game.streams import RNG
from gofish_sim.game.view import VIEW
from gofish_sim.native.cache import compiled
from gofish_sim.players.diagnosis import explain_compile_error
from gofish_sim.players.reach import Reach, is_library, names_in, outer_values, own_function, reach_of
from gofish_sim.players.strategy import Strategy

NOT_AN_ASK = "a strategy must return (target, rank) as two whole numbers"


@dataclass(frozen=True)
class MachineCode:
    call: Any  # (view, mind record, rng) -> ask, from Python
    address: int  # the same, from the game loop
    needs: int


_in_memory: dict[str, MachineCode] = {}


def compile_strategy(strategy: Strategy) -> MachineCode:
    """The strategy's machine code. Parameters are data, so no setting of them compiles it again."""
    mind = compiled_mind(strategy, strategy.defaults).dtype
    reach = reach_of(strategy.function, salt=mind.descr)
    with global_compiler_lock:
        if reach.fingerprint not in _in_memory:
            _in_memory[reach.fingerprint] = _build(strategy, reach, mind)
        return _in_memory[reach.fingerprint]


def compiled_mind(strategy: Strategy, values: Mapping[str, Any]) -> NDArray[np.void]:
    """A mind as a NumPy record, in an array of one."""
    fields = {key: _field(strategy, key, value) for key, value in values.items()} or {"_": np.array(0)}
    mind = np.zeros(1, np.dtype([(key, array.dtype, array.shape) for key, array in fields.items()], align=True))
    for key, array in fields.items():
        mind[key][0] = array
    return mind


def _field(strategy: Strategy, key: str, value: Any) -> NDArray[Any]:
    try:
        array = np.asarray(value)
    except ValueError:
        array = np.asarray(None)
    if array.dtype.kind not in "bif" or array.size == 0:
        raise InputError(
            f"The strategy {strategy.name} cannot be compiled: its keyword {key} is a {type(value).__name__}, and a "
            "compiled mind holds only numbers, true or false, and fixed-size arrays of those. "
            "Use @strategy(compiled=False) to run it as ordinary Python."
        )
    return array


def as_ask(value: Any) -> Ask:
    """A strategy's answer as two integers. Nothing is rounded: 2.7 is not a rank."""
    if isinstance(value, (tuple, list, np.ndarray)) and len(value) == 2:
        target, rank = value
        if type(target) is int is type(rank):
            return target, rank
        if all(isinstance(number, (int, np.integer)) and not isinstance(number, bool) for number in value):
            return int(target), int(rank)
    raise TypeError(NOT_AN_ASK)


@overload(as_ask, strict=False, jit_options={"forceinline": True})
def _as_ask(value: Any) -> Any:
    def checked(value: Any) -> Ask:
        if value is None:
            raise TypeError(NOT_AN_ASK)
        pair = _present(value)
        if len(pair) != 2:
            raise TypeError(NOT_AN_ASK)
        return int64(pair[0]), int64(pair[1])

    def refused(value: Any) -> Ask:
        if NOT_AN_ASK:
            raise TypeError(NOT_AN_ASK)
        return -1, -1

    inner = value.type if isinstance(value, types.Optional) else value
    is_sequence = isinstance(inner, types.List) or (isinstance(inner, types.Array) and inner.ndim == 1)
    items = [inner.dtype] * 2 if is_sequence else list(inner) if isinstance(inner, types.BaseTuple) else []
    return checked if len(items) == 2 and all(isinstance(item, types.Integer) for item in items) else refused


@intrinsic
def _present(typing_context: Any, value: Any) -> Any:
    """An optional value that is known not to be None."""
    inner = value.type if isinstance(value, types.Optional) else value
    return inner(inner), lambda context, builder, sig, args: impl_ret_borrowed(context, builder, inner, args[0])


def _entry(view: Any, mind: Any, rng: Any) -> Ask:
    return as_ask(choose(view, mind, rng))  # type: ignore[name-defined]  # noqa: F821  (_build supplies it)


def _build(strategy: Strategy, reach: Reach, mind: np.dtype[Any]) -> MachineCode:
    signature = ASK_TYPE(VIEW, numba.from_dtype(mind), RNG)
    try:
        scope = {"__name__": __name__, "as_ask": as_ask, "choose": _compiled_copies(reach)[strategy.function]}
        entry = FunctionType(_entry.__code__, scope)
        entry.__qualname__ = f"strategy_{reach.fingerprint}"
        dispatcher = compiled(entry, signature, strategy.name, cache=reach.understood)
    except Exception as error:  # Numba reports unsupported code with errors of many kinds
        raise InputError(explain_compile_error(strategy, reach.functions, error)) from None
    result = dispatcher.overloads[signature.args]
    return MachineCode(dispatcher, result.library.get_pointer_to_function(result.fndesc.llvm_func_name), reach.needs)


def _compiled_copies(reach: Reach) -> dict[FunctionType, Any]:
    """Private, bounds-checked copies of the author's functions, which call each other.

    Each is renamed with the fingerprint, because machine code that shares a name is silently taken to be the same code.
    """
    copies: dict[FunctionType, Any] = {}
    for number, function in enumerate(reach.functions):
        cells = tuple(CellType() for _ in function.__closure__ or ())
        copy = FunctionType(function.__code__, {"__name__": __name__}, None, function.__defaults__, cells)
        copy.__qualname__ = f"{re.sub(r'[^a-zA-Z0-9_]', '', function.__name__)}_{number}_{reach.fingerprint}"
        copies[function] = numba.njit(
            boundscheck=True, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True
        )(copy)
    for function, dispatcher in copies.items():
        copy, names = dispatcher.py_func, names_in(function.__code__)
        values = {name: _linked(value, names, copies) for name, value in outer_values(function).items()}
        copy.__globals__.update(values)
        for name, cell in zip(copy.__code__.co_freevars, copy.__closure__ or (), strict=True):
            cell.cell_contents = values[name]
    return copies


def _linked(value: Any, names: tuple[str, ...], copies: dict[FunctionType, Any]) -> Any:
    if isinstance(value, ModuleType) and not is_library(value):
        module = ModuleType(value.__name__)
        for name in set(names) & set(vars(value)):
            setattr(module, name, _linked(vars(value)[name], tuple(set(names) - {name}), copies))
        return module
    function = own_function(value)
    return copies[function] if function else value

"""Turning a strategy into machine code that the game loop calls by address."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import CellType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.compiler_lock import global_compiler_lock
from numpy.typing import NDArray

from gofish_sim.errors import InputError, quoted
from gofish_sim.game.asks import ASK_TYPE
from gofish_sim.game.loop import Ask
from gofish_sim.game.streams import RNG
from gofish_sim.game.view import VIEW
from gofish_sim.native.cache import compiled
from gofish_sim.players.answers import as_ask
from gofish_sim.players.diagnosis import PLAIN_PYTHON, explain_compile_error, located
from gofish_sim.players.guards import guarded
from gofish_sim.players.reach import Reach, is_library, names_in, outer_values, own_function, reach_of
from gofish_sim.players.strategy import Strategy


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
        code = strategy.function.__code__
        raise InputError(
            f"The strategy {strategy.name} cannot be compiled: its keyword {key} is {quoted(value)}, and a "
            "compiled mind holds only 64-bit numbers, true or false, and fixed-size arrays of those.\n"
            f"{located(code.co_filename, code.co_firstlineno)}\n{PLAIN_PYTHON}"
        )
    return array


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
    """Private, bounds-checked copies of the author's functions, which call each other."""
    copies: dict[FunctionType, Any] = {}
    for number, function in enumerate(reach.functions):
        cells = tuple(CellType() for _ in function.__closure__ or ())
        copy = FunctionType(function.__code__, {"__name__": __name__}, None, function.__defaults__, cells)
        copy.__kwdefaults__ = function.__kwdefaults__
        copies[function] = guarded(copy, f"{number}_{reach.fingerprint}")
    for function, dispatcher in copies.items():
        copy, names = dispatcher.py_func, names_in(function.__code__)
        values = {name: _linked(value, names, copies) for name, value in outer_values(function).items()}
        copy.__globals__.update(values)
        for name, cell in zip(copy.__code__.co_freevars, copy.__closure__ or (), strict=True):
            cell.cell_contents = values.get(name)
    return copies


def _linked(value: Any, names: tuple[str, ...], copies: dict[FunctionType, Any]) -> Any:
    if isinstance(value, ModuleType) and not is_library(value):
        module = ModuleType(value.__name__)
        for name in set(names) & set(vars(value)):
            setattr(module, name, _linked(vars(value)[name], tuple(set(names) - {name}), copies))
        return module
    if isinstance(value, list):
        return _as_constant(value)
    function = own_function(value)
    return copies[function] if function else value


def _as_constant(items: list[Any]) -> tuple[Any, ...]:
    """A list from outside the function, which compiled code can read only as a tuple whose items are of one type."""
    if {type(item) for item in items} == {int, float}:
        return tuple(map(float, items))
    return tuple(_as_constant(item) if isinstance(item, list) else item for item in items)

"""The rest of a program that is being written: functions, memory, branches and loops."""

import contextlib
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from gofish_sim.engine.lanes.vectors import BITS, WORD, Function, Number, Value, constant, emit, some, writing


@dataclass(frozen=True)
class Place:
    """Memory for a number, or with `varies` for one in each lane."""

    pointer: str
    kind: str = WORD
    varies: bool = False
    steady: bool = False  # it does not change while this function runs

    @property
    def size(self) -> int:
        return BITS[self.kind] // 8 * (writing.get().width if self.varies else 1)

    def at(self, offset: Value | int, kind: str = WORD, *, varies: bool = False, steady: bool = False) -> "Place":
        """The place that lies some bytes after this one."""
        return Place(emit(f"getelementptr i8, ptr {self.pointer}, {constant(offset).to(WORD)}"), kind, varies, steady)

    def __getitem__(self, index: Value | int) -> "Place":
        """This place as the first of an array. All lanes share the index."""
        offset = index * self.size if isinstance(index, int) else index.to(WORD) * self.size
        return self.at(offset, self.kind, varies=self.varies, steady=self.steady)

    def lane(self, lane: Value | int) -> "Place":
        return Place(self.pointer, self.kind)[lane]

    def get(self) -> Value:
        kind = Value("", self.kind, self.varies).type
        return Value(emit(f"load {kind}, ptr {self.pointer}, align 1", repeatable=self.steady), self.kind, self.varies)

    def set(self, number: Number) -> None:
        write(f"store {constant(number, self.kind).to(self.kind, varies=self.varies)}, ptr {self.pointer}, align 1")

    def followed(self) -> "Place":
        """The place whose address is stored here."""
        return Place(emit(f"load ptr, ptr {self.pointer}", repeatable=self.steady))


def write(line: str) -> None:
    writing.get().lines.append(line)


def cell(first: Number, kind: str, *, varies: bool = True) -> Place:
    """A variable. LLVM keeps it in a register."""
    place = Place(writing.get().new_name(), kind, varies)
    writing.get().cells.append(f"{place.pointer} = alloca {Value('', kind, varies).type}")
    place.set(first)
    return place


def function_text(name: str, width: int, body: Callable[..., None]) -> list[str]:
    """A function of pointers, of which the first is the only way to its memory, and then the declarations it needs."""
    function, names = Function(width), [f"%{each}" for each in inspect.signature(body).parameters]
    token = writing.set(function)
    try:
        body(*map(Place, names))
    finally:
        writing.reset(token)
    head = f"define void @{name}(ptr noalias {', ptr '.join(names)}) nounwind {{"
    return ["\n".join([head, *function.cells, *function.lines, "ret void }"]), *sorted(function.declared)]


def call(function: str, *arguments: Place) -> None:
    write(f"call void {function}({', '.join(f'ptr {each.pointer}' for each in arguments)})")


@contextlib.contextmanager
def when(condition: Value, *, then_to: str = "") -> Iterator[None]:
    """A block that is skipped unless the condition holds in some lane. Its values may not be used after it."""
    function = writing.get()
    test, body, after = some(condition), function.new_name(), function.new_name()
    write(f"br {test}, label {body}, label {after}\n{body[1:]}:")
    results = function.results.copy()
    yield
    function.results = results
    write(f"br label {then_to or after}\n{after[1:]}:")


@contextlib.contextmanager
def while_some(condition: Callable[[], Value]) -> Iterator[Value]:
    """A block that is repeated while the condition holds in some lane. It is given the condition."""
    top = writing.get().new_name()
    write(f"br label {top}\n{top[1:]}:")
    holds = condition()
    with when(holds, then_to=top):
        yield holds


@contextlib.contextmanager
def counting(stop: Value | int, step: int = 1) -> Iterator[Value]:
    """A block that is run for each number in `range(0, stop, step)`. It is given the number."""
    counter = cell(0, WORD, varies=False)
    with while_some(lambda: counter.get() < stop):
        number = counter.get()
        yield number
        counter.set(number + step)


@contextlib.contextmanager
def set_aside() -> Iterator[list[str]]:
    """A block whose lines are left out of the program, and put in the list that it is given."""
    function = writing.get()
    lines, results = function.lines, function.results.copy()
    function.lines = []
    yield function.lines
    function.lines, function.results = lines, results

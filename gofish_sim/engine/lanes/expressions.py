"""Following the expressions in a strategy's source, to write the instructions that work them out in lanes."""

import ast
import functools
from collections.abc import Callable
from types import ModuleType
from typing import Any

from gofish_sim.engine.lanes.arguments import Argument
from gofish_sim.engine.lanes.arithmetic import OPERATORS, literal_power
from gofish_sim.engine.lanes.flow import NotInLanes, either, only, turn
from gofish_sim.engine.lanes.sequences import METHODS, Array, contains, equal, indexed, truth
from gofish_sim.engine.lanes.vectors import Value, constant

_COMPARISONS: dict[type[ast.AST], Callable[..., Value]] = {
    **OPERATORS,
    ast.Eq: equal,
    ast.NotEq: lambda a, b: ~equal(a, b),
    ast.In: lambda a, b: contains(b, a),
    ast.NotIn: lambda a, b: ~contains(b, a),
}


class Foreign:
    """Something that lanes cannot use. That matters only if the strategy goes on to use it."""

    def __init__(self, thing: Any) -> None:
        self.thing = thing


class Expressions:
    """The expressions of one call of a function."""

    def variable(self, name: str) -> Any:
        raise NotImplementedError

    def outside(self, thing: Any) -> Any:
        """A Python object, as it is in lanes."""
        raise NotImplementedError

    def inner_function(self, node: ast.Lambda) -> Any:
        raise NotImplementedError

    def value(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=thing):
                return self.outside(thing)
            case ast.Name(id=name):
                return self.variable(name)
            case ast.Tuple(elts=items) | ast.List(elts=items):
                return tuple(map(self.value, items))
            case ast.Attribute(value=owner, attr=name):
                return self.attribute(self.value(owner), name)
            case ast.Subscript(value=owner, slice=index):
                return indexed(self.value(owner), self.value(index))
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return ~self.condition(operand)
            case ast.UnaryOp(op=how, operand=operand):
                return OPERATORS[type(how)](self.value(operand))
            case ast.BinOp(left=base, op=ast.Pow(), right=ast.Constant(value=int(exponent))) if exponent < 64:
                return literal_power(self.value(base), exponent)
            case ast.BinOp(left=left, op=how, right=right):
                return OPERATORS[type(how)](self.value(left), self.value(right))
            case ast.BoolOp(op=how, values=operands):
                return self._logic(how, operands, self.value)
            case ast.Compare(left=left, ops=hows, comparators=others):
                return self._comparison(self.value(left), hows, others)
            case ast.IfExp(test=test, body=yes, orelse=no):
                return _choice(self.condition(test), lambda: self.value(yes), lambda: self.value(no))
            case ast.Lambda():
                return self.inner_function(node)
            case ast.Call():
                return self._call(node)
        raise NotInLanes(f"uses {excerpt(node)}")

    def condition(self, node: ast.expr) -> Value:
        if isinstance(node, ast.BoolOp):
            return truth(self._logic(node.op, node.values, self.condition))
        return truth(self.value(node))

    def attribute(self, owner: Any, name: str) -> Any:
        if isinstance(owner, Argument):
            return owner.attribute(name)
        if isinstance(owner, Foreign) and isinstance(owner.thing, ModuleType):
            return self.outside(getattr(owner.thing, name))
        if name in getattr(owner, "_fields", ()):
            return getattr(owner, name)
        if isinstance(owner, Array) and name in METHODS:
            return lambda: METHODS[name](owner)
        raise NotInLanes(f"uses .{name}")

    def _call(self, node: ast.Call) -> Any:
        function = self.value(node.func)
        if not callable(function):
            raise NotInLanes(f"uses {excerpt(node.func)}")
        arguments = [self.value(each) for each in node.args]
        return function(*arguments, **{str(each.arg): self.value(each.value) for each in node.keywords})

    def _logic(self, how: ast.boolop, operands: list[ast.expr], value: Callable[[ast.expr], Any]) -> Any:
        first = value(operands[0])
        if len(operands) == 1:
            return first
        goes_on = truth(first) if isinstance(how, ast.And) else ~truth(first)
        return _choice(goes_on, functools.partial(self._logic, how, operands[1:], value), lambda: first)

    def _comparison(self, left: Any, hows: list[ast.cmpop], others: list[ast.expr]) -> Any:
        right = self.value(others[0])
        if isinstance(hows[0], ast.Is | ast.IsNot):
            if right is not None:
                raise NotInLanes("uses `is`")
            holds = constant((left is None) == isinstance(hows[0], ast.Is))
        else:
            holds = _COMPARISONS[type(hows[0])](left, right)
        if len(hows) == 1:
            return holds
        return _choice(holds, lambda: self._comparison(right, hows[1:], others[1:]), lambda: constant(False))


def _choice(condition: Value, yes: Callable[[], Any], no: Callable[[], Any]) -> Any:
    if condition.known is not None:
        return yes() if condition.known else no()
    on = turn.get().on
    return either(condition, only(on & condition, yes), only(on & ~condition, no))


def excerpt(node: ast.AST) -> str:
    text = ast.unparse(node).partition("\n")[0]
    return f"`{text}`" if len(text) <= 50 else f"`{text[:47]}...`"

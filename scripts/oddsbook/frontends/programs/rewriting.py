"""Compiles a user's function again, so that its numbers are exact and no stand-in can be mistaken."""

import ast
import builtins
import copy
import sys
from fractions import Fraction
from itertools import count
from types import CodeType, GeneratorType
from typing import Any

import numpy as np

from oddsbook.frontends.programs.cards import Card, Derived, concrete, in_order, looked_at
from oddsbook.frontends.programs.generators import SORTABLE, NumPyRandom, PythonRandom
from oddsbook.frontends.programs.linear import Linear, in_rising_order
from oddsbook.frontends.programs.numbers import as_float, as_meant, divide, power
from oddsbook.frontends.programs.run import RUN

# The global through which rewritten code reaches a `Runtime`.
RUNTIME = "_oddsbook"
Definition = ast.FunctionDef | ast.Lambda
_SETS = set, frozenset
_NEED_A_VALUE = {"type", "isinstance", "id", "callable", "hasattr", "vars"}
_MAY_CHANGE_THINGS = ast.NamedExpr, ast.Starred, ast.Subscript, ast.Yield, ast.comprehension
_BLOCKS = ast.FunctionDef, ast.If, ast.For, ast.While, ast.Try, ast.With, ast.ExceptHandler, ast.match_case
_READERS = {"print", "str", "round", "len"}
_SHOW_AN_ORDER = {"list", "tuple", "iter", "enumerate", "zip", "map", "filter", "max", "min", "sorted"}


class Unbound:
    """A variable that has no value yet."""

    def _fail(self, *_: Any) -> Any:
        raise UnboundLocalError("a variable is read before it has a value")

    __bool__ = __eq__ = __hash__ = __repr__ = __add__ = __radd__ = __lt__ = __gt__ = __iter__ = _fail


class Runtime:
    """What rewritten code calls. The order of a set of words differs from run to run, so both are tried."""

    run, unbound = RUN, Unbound()
    concrete, looked_at, as_float, as_meant = map(staticmethod, (concrete, looked_at, as_float, as_meant))
    power, iter, next, abs = staticmethod(power), staticmethod(iter), staticmethod(next), staticmethod(abs)

    def __init__(self) -> None:
        self.numbers: list[Fraction] = []
        self.branches = count()
        self.reverses_sets = self.has_ordered_a_set = self.sorts_in_full = False
        # A state does not keep a set's order, so that of integers is trusted only while it always rises.
        self.int_sets_rise = True

    @staticmethod
    def divide(top: Any, bottom: Any) -> Any:
        return divide(looked_at(top), looked_at(bottom))

    @staticmethod
    def reached(value: Any, branch: int) -> Any:
        RUN.branches |= 1 << branch
        return value

    @staticmethod
    def as_held(thing: Any) -> Any:
        """The untouched function has a float where the rewritten one has a fraction."""
        return float(thing) if type(thing) is Fraction else thing

    @staticmethod
    def is_same(one: Any, other: Any) -> bool:
        """A state keeps a tuple's entries, but not which tuple it is."""
        one, other = looked_at(one), looked_at(other)
        if (
            isinstance(one, tuple | frozenset)
            and type(one) is type(other)
            and one is not other
            and one == other
        ):
            RUN.refuse("it asks whether two equal tuples are the same one", "Write `==` in place of `is`")
        return one is other

    @staticmethod
    def invert(thing: Any) -> Any:
        if type(thing := looked_at(thing)) is bool:
            RUN.refuse("`~` differs between Python's truth values and NumPy's", "Write `not`")
        return ~thing

    @staticmethod
    def gathered(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        return function, arguments, keywords

    @staticmethod
    def unordered(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        RUN.is_unordered = isinstance(getattr(function, "__self__", None), PythonRandom | NumPyRandom)
        try:
            return function(*arguments, **keywords)
        finally:
            RUN.is_unordered = False

    def ordered(self, things: Any) -> Any:
        if type(things) not in _SETS or len(things) < 2:
            return things
        if self.int_sets_rise and set(map(type, things)) == {int}:
            # Two that share a place in the set's table keep the order in which they came, which may be lost.
            places = max(8, 1 << len(things).bit_length())
            if len({own % places for own in things}) == len(things):
                return things
        self.has_ordered_a_set = True
        return in_order(list(map(looked_at, things)))[:: -1 if self.reverses_sets else 1]

    def to_be_sorted(self, things: Any, in_place: bool = False) -> Any:
        is_array = type(things) is np.ndarray and things.dtype == object and things.ndim == 1
        if self.sorts_in_full or not (
            is_array or type(things) in ((list,) if in_place else (list, tuple, GeneratorType))
        ):
            return things
        rising = in_rising_order(list(things))
        if not in_place:
            return np.fromiter(rising, object) if is_array else rising
        things[:] = rising
        return things

    @staticmethod
    def add_in_order(things: list[Any], thing: Any) -> None:
        things.append(thing)
        if set(map(type, things)) in SORTABLE:
            things.sort()

    def pop(self, things: Any) -> Any:
        if type(things) is list or (ordered := self.ordered(things)) is things:
            return things.pop()
        things.remove(ordered[0])
        return ordered[0]

    @staticmethod
    def caught() -> None:
        """Opens each `except`. A stand-in may have caused an error that its value would not."""
        error = sys.exception()
        if RUN.signal:
            raise RUN.signal
        names = (kind.__name__ for kind in (Linear, Fraction, Card, Derived))
        if isinstance(error, TypeError | AttributeError) and any(name in str(error) for name in names):
            RUN.refuse(f"it catches an error that an exact value caused ({error})")


def helper(name: str) -> ast.expr:
    return ast.Attribute(ast.Name(RUNTIME, ast.Load()), name, ast.Load())


def _call(name: str, *arguments: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Call(helper(name), list(arguments), []), arguments[0])


def is_builtin(node: ast.expr, taken: set[str]) -> str | None:
    """Its name, if the function's own names and globals leave it the built-in."""
    return (
        node.id
        if isinstance(node, ast.Name) and node.id not in taken and hasattr(builtins, node.id)
        else None
    )


class AsWritten(ast.NodeTransformer):
    def __init__(self, runtime: Runtime, taken: set[str], has_fractions: bool) -> None:
        self._runtime, self._taken, self._has_fractions = runtime, taken, has_fractions

    def _as_held(self, node: ast.expr) -> ast.expr:
        return node if self._has_fractions or isinstance(node, ast.Starred) else _call("as_held", node)

    def _branch(self, node: ast.expr) -> ast.expr:
        """Notes that a run came this way, so that the replay can come this way too."""
        return _call("reached", node, ast.Constant(next(self._runtime.branches)))

    def _mark(self, at: ast.AST) -> ast.stmt:
        return ast.Expr(self._branch(ast.copy_location(ast.Constant(None), at)))

    def _marked(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        return [own for statement in statements for own in (self._mark(statement), statement)]

    def generic_visit(self, node: Any) -> Any:
        """Marks every statement, and each part of an expression that a run may skip."""
        super().generic_visit(node)
        if isinstance(node, _BLOCKS):
            node.body = self._marked(node.body)
        match node:
            case ast.If(orelse=[]):
                node.orelse = [self._mark(node)]
            case ast.If() | ast.For() | ast.While() | ast.Try():
                node.orelse = self._marked(node.orelse)
            case ast.IfExp():
                node.body, node.orelse = self._branch(node.body), self._branch(node.orelse)
            case ast.BoolOp():
                node.values[1:] = map(self._branch, node.values[1:])
            case ast.Lambda():
                node.body = self._branch(node.body)
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
                node.elt = self._branch(node.elt)
            case ast.DictComp():
                node.value = self._branch(node.value)
        return node

    def visit_FormattedValue(self, node: ast.FormattedValue) -> ast.AST:
        self.generic_visit(node)
        node.value = self._as_held(node.value)
        return node

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        self.generic_visit(node)
        return _call("invert", node.operand) if isinstance(node.op, ast.Invert) else node

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        if type(node.value) is not float or node.value == float("inf"):
            return node
        self._runtime.numbers.append(Fraction(repr(node.value)))
        place = ast.Constant(len(self._runtime.numbers) - 1)
        return ast.copy_location(ast.Subscript(helper("numbers"), place, ast.Load()), node)

    def visit_MatchValue(self, node: ast.MatchValue) -> ast.pattern:
        return node

    def visit_Match(self, node: ast.Match) -> ast.AST:
        self.generic_visit(node)
        node.subject = _call("concrete", node.subject)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        match node:
            case ast.BinOp(ast.Constant(str()), ast.Mod(), ast.Tuple() as shown):
                shown.elts = list(map(self._as_held, shown.elts))
            case ast.BinOp(ast.Constant(str()), ast.Mod(), shown):
                node.right = self._as_held(shown)
        name = {ast.Div: "divide", ast.Pow: "power"}.get(type(node.op))
        return _call(name, node.left, node.right) if name else node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, ast.Div):
            node.value = _call("as_float", node.value)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        sides = node.left, *node.comparators
        if len(sides) == 2 and isinstance(node.ops[0], ast.Is | ast.IsNot):
            node.left, node.comparators = _call("is_same", *sides), [ast.Constant(True)]
        elif any(isinstance(test, ast.Is | ast.IsNot) for test in node.ops):
            node.left, *node.comparators = (_call("looked_at", side) for side in sides)
        elif sum(not isinstance(side, ast.Constant) for side in sides) > 1:  # A constant is no fraction.
            node.left, *node.comparators = (_call("as_meant", side) for side in sides)
        return node

    def _only_reads(self, node: ast.AST) -> bool:
        return all(
            is_builtin(part.func, self._taken) in _READERS or getattr(part.func, "attr", "") == "format"
            if isinstance(part, ast.Call)
            else not isinstance(part, _MAY_CHANGE_THINGS)
            for part in ast.walk(node)
        )

    def visit_Call(self, node: ast.Call) -> ast.AST:
        name, method = is_builtin(node.func, self._taken), getattr(node.func, "attr", None)
        if name == "print" and self._only_reads(node):  # Else it would ask for the value of a counter.
            return ast.copy_location(ast.Constant(None), node)
        self.generic_visit(node)
        is_numpys_sort = method == "sort" and ast.unparse(node.func) in ("np.sort", "numpy.sort")
        if name == "float":
            node.func = helper("as_float")
        elif "fabs" in (method, getattr(node.func, "id", None)):
            node.func = helper("abs")
        elif (name == "sorted" or is_numpys_sort) and len(node.args) == 1 and not node.keywords:
            node.args = [
                own if isinstance(own, ast.Starred) else _call("to_be_sorted", own) for own in node.args
            ]
        elif isinstance(node.func, ast.Attribute) and method == "sort" and not node.args + node.keywords:
            node.func.value = _call("to_be_sorted", node.func.value, ast.Constant(True))
        elif name in _NEED_A_VALUE and node.args and not isinstance(node.args[0], ast.Starred):
            node.args[0] = self._as_held(_call("concrete", node.args[0]))
        elif name in ("str", "repr", "format") or method == "format":
            node.args = list(map(self._as_held, node.args))
        elif name in _SHOW_AN_ORDER and (node.keywords or name not in ("max", "min", "sorted")):
            node.args = [
                own if isinstance(own, ast.Starred | ast.GeneratorExp) else _call("ordered", own)
                for own in node.args
            ]
        elif isinstance(node.func, ast.Attribute) and method == "pop" and not node.args + node.keywords:
            return _call("pop", node.func.value)
        elif method == "join" and len(node.args) == 1:
            node.args = [_call("ordered", node.args[0])]
        return node

    def visit_For(self, node: ast.For | ast.comprehension) -> ast.AST:
        self.generic_visit(node)
        node.iter = _call("ordered", node.iter)
        return node

    visit_comprehension = visit_For

    def visit_Starred(self, node: ast.Starred) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load):
            node.value = _call("ordered", node.value)
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.targets[0], ast.Tuple | ast.List) and not isinstance(node.value, ast.Tuple):
            node.value = _call("ordered", node.value)
        return node

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.AST:
        self.generic_visit(node)
        node.body.insert(0, ast.copy_location(ast.Expr(ast.Call(helper("caught"), [], [])), node))
        return node


def first_line(node: Definition) -> int:
    return min(own.lineno for own in (node, *getattr(node, "decorator_list", ())))


def name_of(node: Definition) -> str:
    return getattr(node, "name", "<lambda>")


def compiled(node: Definition, like: CodeType, free_names: tuple[str, ...]) -> CodeType:
    """The code of a definition. It stands in a function that has its free names, and in its class, if any."""
    statement = copy.copy(node) if isinstance(node, ast.FunctionDef) else ast.Expr(node)
    *_, owner = ["_", *(part for part in like.co_qualname.split(".")[:-1] if part.isidentifier())]
    outer = ast.parse(f"def outer({', '.join(free_names)}):\n class {owner}: pass")
    outer.body[0].body[0].body = [statement]  # type: ignore[attr-defined]
    if owner not in free_names:
        outer.body[0].body.insert(0, ast.Global([owner]))  # type: ignore[attr-defined]
    code = compile(ast.fix_missing_locations(outer), like.co_filename, "exec", dont_inherit=True)
    for _ in range(3):
        code = [own for own in code.co_consts if isinstance(own, CodeType)][-1]
    return code.replace(co_qualname=like.co_qualname)

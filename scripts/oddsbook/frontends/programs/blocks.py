"""Cuts a function into basic blocks, so that it can stop at the head of a loop and go on from there.

A call that may stop too is taken out of its expression, and a comprehension that calls anything becomes a
loop. Everything else stays as it was written, and so does all inside a `try`, a `with` or a `match`.
"""

import ast
import copy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from oddsbook.frontends.programs.rewriting import RUNTIME, is_builtin

COMPREHENSIONS = ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp
SCOPES = ast.FunctionDef, ast.Lambda, ast.ClassDef
# For a built-in over a comprehension: how the result `r` starts, how it takes in an item `x`, and its end.
_FOLDS = {
    "sorted list": ("[]", f"{RUNTIME}.add_in_order(r, x)", "r"),
    "sum": ("0", "r = r + x", "r"),
    "any": ("False", "if x:\n r = True\n break", "r"),
    "all": ("True", "if not x:\n r = False\n break", "r"),
    "max": ("()", "r = (max((*r, x)),)", "max(r)"),
    "min": ("()", "r = (min((*r, x)),)", "min(r)"),
    "len": ("0", "x; r = r + 1", "r"),
    "set": ("{*()}", "r.add(x)", "r"),
    "list": ("[]", "r.append(x)", "r"),
    "tuple": ("[]", "r.append(x)", "tuple(r)"),
}
CONSUMERS = frozenset([*_FOLDS, "sorted", "join"])
# The fields of an expression that are all worked out, in this order.
_OPERANDS: dict[type, tuple[str, ...]] = {
    ast.BinOp: ("left", "right"),
    ast.UnaryOp: ("operand",),
    ast.Compare: ("left", "comparators"),
    ast.Call: ("func", "args", "keywords"),
    ast.Subscript: ("value", "slice"),
    **dict.fromkeys((ast.Attribute, ast.NamedExpr), ("value",)),
    **dict.fromkeys((ast.Tuple, ast.List, ast.Set), ("elts",)),
}


class SortedListComp(ast.ListComp):
    """One whose order does not matter."""


@dataclass
class Jump(ast.stmt):
    block: int


@dataclass
class Stop(ast.stmt):
    """Where a state may be taken. It stands first in its block."""

    block: int


@dataclass
class Enter(ast.stmt):
    """A call that may stop. The function goes on in `block` with the result, or else returns it."""

    call: ast.Call
    block: int | None
    result: str = ""
    _fields = ("call",)


_MAKERS: dict[type, str] = {ast.ListComp: "list", SortedListComp: "sorted list", ast.SetComp: "set"}


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Without what is inside the functions and classes that it defines."""
    yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, SCOPES):
            yield from own_nodes(child)


def called_name(node: ast.AST) -> str | None:
    """None for the calls that rewriting added, unless they stand for one of the user's."""
    match node:
        case ast.Call(ast.Attribute(ast.Name(owner), name)) if owner == RUNTIME:
            return name if name in ("pop", "unordered") else None
        case ast.Call(function):
            return getattr(function, "id", None) or getattr(function, "attr", "")
    return None


class _Filling(ast.NodeTransformer):
    def __init__(self, parts: dict[str, Any]) -> None:
        self._parts = parts

    def visit_Name(self, node: ast.Name) -> Any:
        part = self._parts.get(node.id, node)
        return ast.copy_location(ast.Name(part, node.ctx), node) if isinstance(part, str) else part


def filled(template: str, at: ast.AST, **parts: Any) -> list[ast.stmt]:
    """Statements at the line of `at`. A part is an expression, or a variable's name."""
    tree = ast.parse(template)
    for node in ast.walk(tree):
        ast.copy_location(node, at)
    statements: list[ast.stmt] = _Filling(parts).visit(tree).body
    return statements


class _Exits(ast.NodeTransformer):
    """Turns the `break` and `continue` of the loop around a statement into jumps."""

    def __init__(self, head: int, after: int) -> None:
        self.visit_Continue, self.visit_Break = lambda _: Jump(head), lambda _: Jump(after)  # type: ignore[method-assign,assignment]

    def visit_For(self, node: ast.For | ast.While) -> ast.AST:
        node.orelse = list(map(self.visit, node.orelse))
        return node

    visit_While = visit_For


@dataclass
class Cutter:
    """`may_stop` has the names of the functions that can. `taken` has those that hide a built-in."""

    local_names: set[str]
    taken: set[str]
    may_stop: set[str]
    resolve: Callable[[ast.expr], Any]
    blocks: list[list[ast.stmt]] = field(default_factory=lambda: [[]])
    _at: int = 0
    _loops: list[tuple[int, int]] = field(default_factory=list)

    def _new_block(self) -> int:
        self.blocks.append([])
        return len(self.blocks) - 1

    def _emit(self, *statements: ast.stmt) -> None:
        self.blocks[self._at] += statements

    def _go_on_in(self, block: int, before: int | None = None) -> None:
        self._emit(Jump(block if before is None else before))
        self._at = block

    def _variable(self, hint: str = "") -> str:
        self.local_names.add(name := f"{hint}@{len(self.local_names)}")
        return name

    def _kept(self, value: ast.expr) -> ast.expr:
        """Worked out now, for use after a stop. No call changes a function's name, or a variable of ours."""
        name = getattr(value, "id", None)
        is_fixed = name and ("@" in name or name not in self.taken or callable(self.resolve(value)))
        if (
            isinstance(value, ast.Constant)
            or is_fixed
            or getattr(getattr(value, "value", None), "id", "") == RUNTIME
        ):
            return value
        self._emit(*filled("v = x", value, v=(name := self._variable()), x=value))
        return ast.copy_location(ast.Name(name, ast.Load()), value)

    def stop(self) -> int:
        self._go_on_in(block := self._new_block())
        self._emit(Stop(block))
        return block

    def _fold(self, node: ast.AST) -> tuple[str, Any] | None:
        """The built-in and the comprehension, if the node is to become a loop."""
        name, inner = _MAKERS.get(type(node)), node
        if isinstance(node, ast.Call) and len(node.args) == 1 and not node.keywords:
            name, inner = is_builtin(node.func, self.taken), node.args[0]
            is_lazy = isinstance(inner, ast.GeneratorExp)
            fits = (is_lazy and name != "len") or (
                isinstance(inner, ast.ListComp) and name not in ("any", "all")
            )
            if not fits or (name in ("any", "all") and len(inner.generators) > 1):  # type: ignore[attr-defined]
                return None
        if name not in _FOLDS or any(isinstance(part, ast.Lambda) for part in ast.walk(inner)):
            return None
        repeated = [inner.elt, *(test for loop in inner.generators for test in loop.ifs)]  # type: ignore[attr-defined]
        is_worth_it = name in ("sum", "any", "all", "len") or any(
            called_name(part) for own in repeated for part in ast.walk(own)
        )
        return (name, inner) if is_worth_it else None

    def can_stop(self, node: ast.AST) -> bool:
        return any(
            isinstance(part, ast.For | ast.While) or called_name(part) in self.may_stop or self._fold(part)
            for part in own_nodes(node)
        )

    def _as_loop(self, name: str, node: Any) -> ast.expr:
        (start, step, end), result = _FOLDS[name], self._variable()
        first = self._kept(self.expression(node.generators[0].iter))
        own = (
            part.id
            for loop in node.generators
            for part in ast.walk(loop.target)
            if isinstance(part, ast.Name)
        )
        node = _Filling({name: self._variable(name) for name in own}).visit(copy.deepcopy(node))
        node.generators[0].iter, body = first, filled(step, node, r=result, x=node.elt)
        for loop in reversed(node.generators):
            for test in reversed(loop.ifs):
                body = [ast.copy_location(ast.If(test, body, []), node)]
            body = [ast.copy_location(ast.For(loop.target, loop.iter, body, []), node)]
        self.statements(filled(f"r = {start}", node, r=result) + body)
        return filled(end, node, r=result)[0].value  # type: ignore[attr-defined,no-any-return]

    def _operands(self, nodes: Sequence[Any]) -> list[Any]:
        """Each that comes before a stop is worked out before it."""
        last = max((place for place, node in enumerate(nodes) if node and self.can_stop(node)), default=-1)
        done = []
        for place, node in enumerate(nodes):
            inner = node.value if isinstance(node, ast.keyword | ast.Starred) else node
            if place <= last and inner is not None and not isinstance(inner, ast.Slice):
                value = self.expression(inner)
                if place < last and isinstance(node, ast.Starred):  # The call may change what is unpacked.
                    value = filled("[*x]", node, x=value)[0].value  # type: ignore[attr-defined]
                value = self._kept(value) if place < last else value
                node = value if inner is node else type(node)(**vars(node) | {"value": value})
            done.append(node)
        return done

    def _with_operands(self, node: ast.expr) -> ast.expr:
        node, names = copy.copy(node), _OPERANDS[type(node)]
        groups = [own if isinstance(own := getattr(node, name), list) else [own] for name in names]
        done = iter(self._operands([each for group in groups for each in group]))
        for name, group in zip(names, groups, strict=True):
            own = [next(done) for _ in group]
            setattr(node, name, own if isinstance(getattr(node, name), list) else own[0])
        return node

    def expression(self, node: ast.expr) -> ast.expr:
        """What is left of it, once all that may stop has been emitted."""
        if not self.can_stop(node) or isinstance(node, ast.Lambda):
            return node
        if fold := self._fold(node):
            return self._as_loop(*fold)
        result = self._variable()
        if isinstance(node, ast.IfExp):
            self.statements(
                filled("if t: r = a\nelse: r = b", node, r=result, t=node.test, a=node.body, b=node.orelse)
            )
        elif isinstance(node, ast.BoolOp):
            rest = (
                node.values[1]
                if len(node.values) == 2
                else ast.copy_location(ast.BoolOp(node.op, node.values[1:]), node)
            )
            test = "r" if isinstance(node.op, ast.And) else "not r"
            self.statements(filled(f"r = a\nif {test}: r = b", node, r=result, a=node.values[0], b=rest))
        elif isinstance(node, ast.Dict):
            parts = self._operands(
                [part for pair in zip(node.keys, node.values, strict=True) for part in pair]
            )
            return ast.copy_location(ast.Dict(parts[::2], parts[1::2]), node)
        elif (
            type(node) not in _OPERANDS
            or (isinstance(node, ast.Compare) and len(node.ops) > 1)
            or called_name(node := self._with_operands(node)) not in self.may_stop
        ):
            return node
        elif called_name(node) == "decide":
            self.stop()
            return node
        else:
            assert isinstance(node, ast.Call)
            self._emit(ast.copy_location(Enter(node, block := self._new_block(), result), node))
            self._at = block
        return ast.copy_location(ast.Name(result, ast.Load()), node)

    def statements(self, nodes: Sequence[ast.stmt]) -> None:
        for node in nodes:
            if isinstance(node, ast.For | ast.While):
                self._loop(node)
            elif isinstance(node, ast.If) and self.can_stop(node):
                test, (other, after) = self.expression(node.test), (self._new_block(), self._new_block())
                self._emit(ast.copy_location(ast.If(test, [ast.Pass()], [Jump(other)]), node))
                self.statements(node.body)
                self._go_on_in(other, before=after)
                self.statements(node.orelse)
                self._go_on_in(after)
            elif (
                isinstance(node, ast.Return)
                and node.value
                and called_name(node.value) in self.may_stop - {"decide"}
            ):
                self._emit(ast.copy_location(Enter(self._with_operands(node.value), None), node))  # type: ignore[arg-type]
            elif (
                isinstance(node, ast.AugAssign)
                and self.can_stop(node.value)
                and getattr(node.target, "id", "") not in self.local_names
            ):
                self._update(node)
            elif (
                isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Expr | ast.Return)
                and node.value
            ):
                node = copy.copy(node)
                node.value = self.expression(node.value)  # type: ignore[arg-type]
                self._emit(node)
            elif not isinstance(node, ast.Global | ast.Nonlocal):
                self._emit(_Exits(*self._loops[-1]).visit(node) if self._loops else node)

    def _update(self, node: ast.AugAssign) -> None:
        """`scores[i] += f()` reads the old score before the call."""
        target, old = copy.copy(node.target), self._variable()
        for name in ("value", "slice"):
            if isinstance(part := getattr(target, name, None), ast.expr) and not isinstance(part, ast.Slice):
                setattr(target, name, self._kept(part))
        read = copy.copy(target)
        read.ctx = ast.Load()
        self._emit(*filled("v = x", node, v=old, x=read))
        self.statements(
            [ast.copy_location(ast.AugAssign(ast.Name(old, ast.Store()), node.op, node.value), node)]
        )
        self._emit(*filled("t = v", node, t=target, v=old))

    def _loop(self, node: ast.For | ast.While) -> None:
        if isinstance(node, ast.For):
            items, item = self._variable("loop"), self._variable()
            source = (
                node.iter.args[0]
                if isinstance(node.iter, ast.Call) and called_name(node.iter) is None
                else node.iter
            )
            if (
                isinstance(source, ast.Call)
                and self.resolve(source.func) is count
                and len(source.args) < 2
                and not source.keywords
            ):
                # As a variable, its count can be paid as rewards.
                self._emit(
                    *filled("i = x", node, i=items, x=source.args[0] if source.args else ast.Constant(0))
                )
                step = filled("t = i\ni += 1", node, t=node.target, i=items)
                return self._loop(
                    ast.copy_location(ast.While(ast.Constant(True), step + node.body, []), node)
                )
            self._emit(*filled(f"i = {RUNTIME}.iter(x)", node, i=items, x=self.expression(node.iter)))
        head, other, after = self.stop(), self._new_block(), self._new_block()
        if isinstance(node, ast.For):
            self._emit(*filled(f"v = {RUNTIME}.next(i, {RUNTIME})", node, v=item, i=items))
            test = filled(f"v is not {RUNTIME}", node, v=item)[0].value  # type: ignore[attr-defined]
        else:
            test = self.expression(node.test)
        if not (isinstance(test, ast.Constant) and test.value):
            self._emit(ast.copy_location(ast.If(test, [ast.Pass()], [Jump(other)]), node))
        self._emit(*(filled("t = v", node, t=node.target, v=item) if isinstance(node, ast.For) else ()))
        self._loops.append((head, after))
        self.statements(node.body)
        self._loops.pop()
        self._go_on_in(other, before=head)
        self.statements(node.orelse)
        self._go_on_in(after)
        return None

"""A user's function as one that can stop, and go on from the variables that are still live."""

import ast
import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import CellType, CodeType, FunctionType
from typing import Any, TypeAlias

from oddsbook.frontends.programs.blocks import (
    COMPREHENSIONS,
    CONSUMERS,
    SCOPES,
    Cutter,
    Enter,
    Jump,
    Stop,
    called_name,
    filled,
    own_nodes,
)
from oddsbook.frontends.programs.multisets import keep_sorted
from oddsbook.frontends.programs.rewriting import RUNTIME, compiled

# What the compiled function returns first.
STOPPED, CALLS, RETURNS = range(3)
_SEE_THEIR_FRAME = {"super", "locals", "vars", "dir", "eval", "exec"}


def _stored(node: ast.AST) -> set[str]:
    return {
        part.id for part in ast.walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)
    }


def _read(node: ast.AST) -> set[str]:
    if isinstance(node, ast.Name):
        return set() if isinstance(node.ctx, ast.Store) else {node.id}
    names = set().union(*map(_read, ast.iter_child_nodes(node)))
    if isinstance(node, COMPREHENSIONS):
        return names.difference(*(_stored(loop.target) for loop in node.generators)) | _read(
            node.generators[0].iter
        )
    return names | _stored(node.target) if isinstance(node, ast.AugAssign) else names


def _surely_stored(node: ast.expr) -> set[str]:
    """The names that `:=` sets, whichever way the expression comes out."""
    match node:
        case ast.NamedExpr(ast.Name(name), value):
            return {name} | _surely_stored(value)
        case ast.BinOp(left, _, right) | ast.Compare(left, _, [right, *_]):
            return _surely_stored(left) | _surely_stored(right)
        case ast.UnaryOp(_, first) | ast.BoolOp(_, [first, *_]) | ast.Call(_, [first, *_]):
            return _surely_stored(first)
    return set()


def _live_before(statements: Sequence[ast.stmt], after: set[str], at: list[set[str]]) -> set[str]:
    """`at` has the names that are live at the start of each block."""
    live = after
    for node in reversed(statements):
        if isinstance(node, Jump):
            live = at[node.block]
        elif isinstance(node, Enter):
            live = _read(node) | (set() if node.block is None else at[node.block] - {node.result})
        elif isinstance(node, ast.Return | ast.Raise):
            live = _read(node)
        elif isinstance(node, ast.If):
            later = _live_before(node.body, live, at) | _live_before(node.orelse, live, at)
            live = _read(node.test) | later - _surely_stored(node.test)
        elif isinstance(node, ast.Assign):
            live = live.difference(*map(_stored, node.targets)) | _read(node)
        else:
            live = live.union(
                _read(node), *(at[part.block] for part in ast.walk(node) if isinstance(part, Jump))
            )
    return live


def _captured(node: ast.FunctionDef) -> set[str]:
    """The names that an inner function, or a generator that may be kept, shares with it."""
    calls = (
        part
        for part in own_nodes(node)
        if (isinstance(part, ast.Call) and called_name(part) in CONSUMERS)
        or getattr(getattr(part, "func", 0), "attr", 0) == "to_be_sorted"
    )
    consumed = {id(argument) for call in calls for argument in call.args}  # type: ignore[attr-defined]
    names: set[str] = set()
    for part in own_nodes(node):
        for inner in ast.iter_child_nodes(part):
            if isinstance(inner, SCOPES) or (
                isinstance(inner, ast.GeneratorExp) and id(inner) not in consumed
            ):
                own = (
                    {each.arg for each in ast.walk(inner.args) if isinstance(each, ast.arg)}
                    if isinstance(inner, ast.Lambda)
                    else set()
                )
                names |= {each.id for each in ast.walk(inner) if isinstance(each, ast.Name)} - own
                if isinstance(inner, ast.Lambda):
                    names |= _read(inner.args)
    return names


def _counted(blocks: list[list[ast.stmt]]) -> set[str]:
    """The variables that something is added to."""
    names = set()
    for node in (part for block in blocks for statement in block for part in own_nodes(statement)):
        match node:
            case ast.AugAssign(ast.Name(name), ast.Add() | ast.Sub()):
                names.add(name)
            case ast.Assign([ast.Name(name)], ast.BinOp(op=ast.Add() | ast.Sub())) if name in _read(node):
                names.add(name)
    return names


# A function, a block, the values of the variables that are live there, and the cells that inner functions
# share.
Frame: TypeAlias = tuple["Resumable", int, Sequence[Any], tuple[CellType, ...]]


class _Finishing(ast.NodeTransformer):
    def __init__(self, live: list[tuple[str, ...]]) -> None:
        self._live = live

    def _values(self, block: int, but: str = "") -> ast.expr:
        return ast.Tuple(
            [ast.Constant(None) if own == but else ast.Name(own, ast.Load()) for own in self._live[block]],
            ast.Load(),
        )

    def visit_Jump(self, node: Jump) -> list[ast.stmt]:
        return [ast.Assign([ast.Name("@block", ast.Store())], ast.Constant(node.block)), ast.Continue()]

    def visit_Stop(self, node: Stop) -> list[ast.stmt]:
        template = (
            f"if not {RUNTIME}.run.patience: return {STOPPED}, {node.block}, values, "
            f"None\n{RUNTIME}.run.patience -= 1"
        )
        return filled(template, ast.Pass(lineno=1, col_offset=0), values=self._values(node.block))

    def visit_Enter(self, node: Enter) -> list[ast.stmt]:
        call = ast.copy_location(
            ast.Call(
                ast.Attribute(ast.Name(RUNTIME, ast.Load()), "gathered", ast.Load()),
                [node.call.func, *node.call.args],
                node.call.keywords,
            ),
            node,
        )
        values = ast.Constant(None) if node.block is None else self._values(node.block, node.result)
        return filled(f"return {CALLS}, {node.block}, values, call", node, values=values, call=call)

    def visit_Return(self, node: ast.Return) -> list[ast.stmt]:
        return filled(f"return {RETURNS}, {node.lineno}, None, x", node, x=node.value or ast.Constant(None))

    def visit_FunctionDef(self, node: ast.AST) -> ast.AST:
        return node

    visit_ClassDef = visit_FunctionDef


@dataclass(eq=False)
class Resumable:
    name: str
    code: CodeType
    namespace: dict[str, Any]
    # It returns the parameters' values, in the order of `parameters`.
    binder: CodeType
    parameters: tuple[str, ...]
    # For each block: the variables that are live at its start, and which cells are.
    live: list[tuple[str, ...]]
    live_cells: list[tuple[bool, ...]]
    counted: set[str]
    # For each block that follows a call: the variable that gets its result.
    results: dict[int | None, str]

    def __post_init__(self) -> None:
        self._plain = None if self.code.co_freevars else FunctionType(self.code, self.namespace)

    @classmethod
    def of(
        cls,
        node: ast.FunctionDef,
        function: FunctionType,
        taken: set[str],
        may_stop: set[str],
        resolve: Callable[[ast.expr], Any],
    ) -> "Resumable | None":
        """None if the function needs its own frame."""
        like, parts = function.__code__, list(own_nodes(node))
        is_odd = (
            isinstance(part, ast.Yield | ast.YieldFrom | ast.Await)
            or (isinstance(getattr(part, "ctx", 0), ast.Del) and isinstance(part, ast.Name))
            for part in parts
        )
        if any(is_odd) or _SEE_THEIR_FRAME & set(map(called_name, parts)):
            return None
        own = {*like.co_varnames, *like.co_cellvars}
        shared = (own & _captured(node)) | set(like.co_freevars)
        keep_sorted(node := copy.deepcopy(node), own - shared, taken)
        cutter = Cutter(own - shared, taken, may_stop, resolve)
        # A recursion comes back here, as a loop does to its head.
        if node.name in map(called_name, parts):
            cutter.stop()
        cutter.statements([*node.body, ast.Return(None, lineno=node.end_lineno or node.lineno, col_offset=0)])
        blocks, at = cutter.blocks, [set[str]() for _ in cutter.blocks]
        while at != (before := [_live_before(block, set(), at) for block in blocks]):
            at = before
        live = [
            tuple(sorted(names & cutter.local_names, key=lambda name: ("@" in name, name))) for names in at
        ]
        results = {part.block: part.result for block in blocks for part in block if isinstance(part, Enter)}
        code = compiled(_assembled(node, blocks, live, shared), like, tuple(shared))
        arguments = [each for each in ast.walk(node.args) if isinstance(each, ast.arg)]
        parameters = tuple(each.arg for each in arguments)
        binder = ast.Lambda(
            _without_defaults(node.args),
            ast.Tuple([ast.Name(name, ast.Load()) for name in parameters], ast.Load()),
        )
        # A cell that is written must stay the one that inner functions read.
        written = _stored(node) | {getattr(part, "name", "") for part in ast.walk(node) if part is not node}
        cells = [tuple(name in names | written for name in code.co_freevars) for names in at]
        return cls(
            like.co_qualname,
            code,
            function.__globals__,
            compiled(binder, like, ()),
            parameters,
            live,
            cells,
            _counted(blocks),
            results,
        )

    def entered(
        self, function: FunctionType, arguments: tuple[Any, ...], keywords: dict[str, Any], unbound: Any
    ) -> Frame:
        binder = FunctionType(self.binder, self.namespace, None, function.__defaults__)
        binder.__kwdefaults__ = function.__kwdefaults__
        given = dict(zip(self.parameters, binder(*arguments, **keywords), strict=True))
        outer = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        cells = (
            outer.get(name) or (CellType(given[name]) if name in given else CellType())
            for name in self.code.co_freevars
        )
        return (self, 0, tuple(given.get(name, unbound) for name in self.live[0]), tuple(cells))

    def resumed(self, block: int, values: Sequence[Any], cells: tuple[CellType, ...]) -> Any:
        return (self._plain or FunctionType(self.code, self.namespace, None, None, cells))(block, values)


def _without_defaults(arguments: ast.arguments) -> ast.arguments:
    bare = copy.deepcopy(arguments)
    bare.defaults, bare.kw_defaults = [], [None] * len(bare.kwonlyargs)
    for each in ast.walk(bare):
        if isinstance(each, ast.arg):
            each.annotation = None
    return bare


def _assembled(
    node: ast.FunctionDef, blocks: list[list[ast.stmt]], live: list[tuple[str, ...]], shared: set[str]
) -> ast.FunctionDef:
    """`def f(block, values)` unpacks the values, and then runs block after block."""

    def only_in(block: int, body: list[ast.stmt]) -> ast.stmt:
        test = ast.Compare(ast.Name("@block", ast.Load()), [ast.Eq()], [ast.Constant(block)])
        return ast.If(test, body, [])

    parts = [part for block in blocks for statement in block for part in ast.walk(statement)]
    entries = sorted({0, *(part.block for part in parts if isinstance(part, Stop | Enter) and part.block)})
    body: list[ast.stmt] = [part for part in own_nodes(node) if isinstance(part, ast.Global)]
    body += [ast.Nonlocal(sorted(shared))] if shared else []
    for block in entries:
        names = ast.Tuple([ast.Name(name, ast.Store()) for name in live[block]], ast.Store())
        body.append(only_in(block, [ast.Assign([names], ast.Name("@values", ast.Load()))]))
    loop = ast.While(
        ast.Constant(True), [only_in(number, block) for number, block in enumerate(blocks) if block], []
    )
    function = copy.copy(node)
    function.body, function.decorator_list, function.returns = [*body, _Finishing(live).visit(loop)], [], None
    function.args = ast.arguments([], [ast.arg("@block"), ast.arg("@values")], None, [], [], None, [])
    return function

"""What can be told from a rules file without running it."""

import ast
import warnings
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from inspect import Parameter, Signature

_Scope = ast.Module | ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


@dataclass(frozen=True)
class Outline:
    """`signatures` leaves out a function that is decorated or made in another way than by one `def`."""

    docstring: str
    names: frozenset[str]
    signatures: dict[str, Signature]
    lines: dict[str, int]

    def defines(self, name: str) -> bool:
        return name in self.names or "*" in self.names


def parse(name: str, source: str) -> ast.Module:
    """Raises ValueError with the cause."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, name)
            compile(tree, name, "exec", dont_inherit=True)
    except SyntaxError as error:
        raise ValueError(f"{place(name, source, error.lineno)}: not valid Python: {error.msg}") from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise ValueError(f"{name}: not valid Python: {error}") from None
    return tree


@lru_cache(maxsize=16)
def outline(name: str, source: str) -> Outline:
    """Raises ValueError with the cause."""
    tree = parse(name, source)
    bound = list(_bindings(tree))
    names = [bound_name for bound_name, _ in bound]
    signatures, lines = {}, {}
    for function, node in bound:
        is_sole = names.count(function) == 1 and "*" not in names
        if is_sole and isinstance(node, ast.FunctionDef) and not node.decorator_list:
            signatures[function], lines[function] = _signature(node.args), node.lineno
    return Outline(ast.get_docstring(tree) or "", frozenset(names), signatures, lines)


def place(name: str, source: str, line: int | None) -> str:
    """The file and line, with the line's text."""
    rows = source.split("\n")
    if not line or line > len(rows):
        return name
    return f"{name}, line {line} (`{rows[line - 1].strip()[:120]}`)"


@lru_cache(maxsize=16)
def essential_source(source: str, called: tuple[str, ...] | None) -> str:
    """The code without comments, docstrings and layout, or any function that those `called` never use."""
    try:
        tree = parse("", source)
    except ValueError:
        return source
    for node in ast.walk(tree):
        if isinstance(node, _Scope) and ast.get_docstring(node) is not None:
            del node.body[0]
    if called is not None:
        tree.body = _needed(tree.body, called)
    return ast.unparse(tree)


def _needed(statements: list[ast.stmt], called: Iterable[str]) -> list[ast.stmt]:
    """A plain function, or a name for a constant, counts only if it is used. Anything else may act."""
    optional = {node: name for node in statements if (name := _merely_defines(node))}
    kept = [node for node in statements if node not in optional or optional[node] in called]
    for statement in kept:
        used = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
        if used & {"globals", "eval", "vars", "locals"}:
            return statements
        kept += [node for node, name in optional.items() if name in used and node not in kept]
    return [node for node in statements if node in kept]


def _merely_defines(node: ast.stmt) -> str | None:
    if isinstance(node, ast.FunctionDef) and not node.decorator_list:
        return node.name
    if isinstance(node, ast.Assign) and len(node.targets) == 1 and isinstance(node.targets[0], ast.Name):
        has_call = any(isinstance(part, ast.Call | ast.NamedExpr) for part in ast.walk(node.value))
        if isinstance(node.value, ast.Lambda) or not has_call:
            return node.targets[0].id
    return None


def _bindings(scope: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    waiting = [scope]
    for node in waiting:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name, node
            continue
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id, node
        elif isinstance(node, ast.alias):
            yield node.asname or node.name, node
        waiting += ast.iter_child_nodes(node)


def _signature(arguments: ast.arguments) -> Signature:
    positional = [(argument, Parameter.POSITIONAL_ONLY) for argument in arguments.posonlyargs] + [
        (argument, Parameter.POSITIONAL_OR_KEYWORD) for argument in arguments.args
    ]
    required = len(positional) - len(arguments.defaults)
    listed = [
        Parameter(argument.arg, kind, default=Parameter.empty if index < required else ...)
        for index, (argument, kind) in enumerate(positional)
    ]
    if arguments.vararg:
        listed.append(Parameter(arguments.vararg.arg, Parameter.VAR_POSITIONAL))
    for argument, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True):
        listed.append(Parameter(argument.arg, Parameter.KEYWORD_ONLY, default=default or Parameter.empty))
    if arguments.kwarg:
        listed.append(Parameter(arguments.kwarg.arg, Parameter.VAR_KEYWORD))
    return Signature(listed)


def takes_any_name(signature: Signature) -> bool:
    return any(argument.kind is Parameter.VAR_KEYWORD for argument in signature.parameters.values())


def keywords(signature: Signature, leading: int) -> list[str]:
    """The parameters that a function asks for by name, after its `leading` arguments."""
    listed = list(signature.parameters.values())[leading:]
    return [one.name for one in listed if one.kind in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY)]


def passed_to(signature: Signature, leading: int, given: Collection[str]) -> list[str]:
    return [name for name in given if takes_any_name(signature) or name in keywords(signature, leading)]


def call_fault(
    function: str, signature: Signature, leading: Collection[str], given: Collection[str]
) -> str | None:
    """Why the function cannot be called with its `leading` arguments and the parameters that it names."""
    try:
        signature.bind(*leading, **dict.fromkeys(passed_to(signature, len(leading), given)))
    except TypeError as error:
        call = f"{function}({', '.join([*leading, 'name=value', '...'])})"
        return f"cannot call `{call}` with the given `parameters`: {error}"
    return None

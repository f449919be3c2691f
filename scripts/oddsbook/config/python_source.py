"""The text of a user's Python file. Nothing here runs it."""

import ast
import inspect
import re
import warnings
from functools import lru_cache
from importlib.util import decode_source
from pathlib import Path

from oddsbook.config.document import read_bytes

_Scope = ast.Module | ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_DECLARED_ENCODING = re.compile(r"\A((?:[ \t]*(?:#.*)?\n)??[ \t\f]*#.*?coding[:=][ \t]*)[-\w.]+")


def read_source(path: Path) -> str:
    """Decoded as Python decodes it. Raises ValueError with the cause."""
    content = read_bytes(path)
    try:
        text = decode_source(content)
    except (SyntaxError, UnicodeError, LookupError):
        raise ValueError(
            f"{path.name} is not in UTF-8, nor in an encoding that it declares. Save it as UTF-8"
        ) from None
    # Every copy is written in UTF-8.
    return _DECLARED_ENCODING.sub(r"\1utf-8", text)


def parse(name: str, source: str) -> ast.Module:
    """Raises ValueError with the cause."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, name)
            compile(tree, name, "exec", dont_inherit=True)
    except SyntaxError as error:
        advice = '. To keep backslashes as typed, write r"""..."""' if "unicodeescape" in error.msg else ""
        where = place(name, source, error.lineno)
        raise ValueError(f"{where}: not valid Python: {error.msg}{advice}") from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise ValueError(f"{name}: not valid Python: {error}") from None
    return tree


@lru_cache(maxsize=16)
def syntax_fault(name: str, source: str) -> str | None:
    """Cached, since each point of a sweep asks."""
    try:
        parse(name, source)
    except ValueError as error:
        return str(error)
    return None


@lru_cache(maxsize=16)
def defines(source: str, function: str) -> bool:
    """Whether it has that `def` at its top level. Without one, it may still import or assign the name."""
    return any(isinstance(node, ast.FunctionDef) and node.name == function for node in parse("", source).body)


def place(name: str, source: str, line: int | None) -> str:
    """The file and line, with the line's text."""
    rows = source.split("\n")
    if not line or line > len(rows):
        return name
    return f"{name}, line {line} (`{rows[line - 1].strip()[:120]}`)"


def docstring_of(source: str, function: str | None = None) -> str:
    r"""The file's, or one function's. TeX stays as typed, where Python reads \frac as a form feed and rac."""
    tree = parse("", source)
    named = [node for node in tree.body if isinstance(node, ast.FunctionDef) and node.name == function]
    scopes: list[ast.Module | ast.FunctionDef] = [*named] if function else [tree]
    if not scopes or ast.get_docstring(scopes[-1]) is None:
        return ""
    literal = ast.get_source_segment(source, scopes[-1].body[0]) or ""
    if literal[0] not in "rR":
        # \n and \t are a line break and a tab, except between dollar signs.
        literal = re.sub(r"\$[^$]+\$", lambda maths: _with_backslashes(maths[0], "nt"), literal)
        literal = _with_backslashes(literal, "abfrv")
    with warnings.catch_warnings(action="ignore"):
        return inspect.cleandoc(ast.literal_eval(f"({literal})"))


def _with_backslashes(literal: str, initials: str) -> str:
    """Doubles the single backslash before each word with one of these initials."""
    return re.sub(rf"\\\\|\\(?=[{initials}][a-zA-Z])", r"\\\\", literal)


@lru_cache(maxsize=16)
def essential_source(source: str, called: tuple[str, ...]) -> str:
    """The code without comments, docstrings and layout, or any function that those `called` never use."""
    tree = parse("", source)
    for node in ast.walk(tree):
        if isinstance(node, _Scope) and ast.get_docstring(node) is not None:
            del node.body[0]
    optional = {node: name for node in tree.body if (name := _merely_defines(node))}
    kept = [node for node in tree.body if node not in optional or optional[node] in called]
    for statement in kept:
        used = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
        if used & {"globals", "eval", "exec", "vars", "locals"}:
            return ast.unparse(tree)
        kept += [node for node, name in optional.items() if name in used and node not in kept]
    tree.body = [node for node in tree.body if node in kept]
    return ast.unparse(tree)


def _merely_defines(node: ast.stmt) -> str | None:
    """The name of a plain function or a constant. Any other statement may act."""
    if isinstance(node, ast.FunctionDef) and not node.decorator_list:
        return node.name
    if isinstance(node, ast.Assign) and len(node.targets) == 1 and isinstance(node.targets[0], ast.Name):
        has_call = any(isinstance(part, ast.Call | ast.NamedExpr) for part in ast.walk(node.value))
        if isinstance(node.value, ast.Lambda) or not has_call:
            return node.targets[0].id
    return None


@lru_cache(maxsize=16)
def arguments_of(source: str, called: tuple[str, ...]) -> set[str] | None:
    """The names that those functions take. None unless each that the file may have is one plain `def`."""
    tree = parse("", source)
    defined = [node for node in tree.body if isinstance(node, ast.FunctionDef) and node.name in called]
    others = {node.asname or node.name for node in ast.walk(tree) if isinstance(node, ast.alias)} | {
        node.id
        for statement in tree.body
        if not isinstance(statement, ast.FunctionDef)
        for node in ast.walk(statement)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef) and node.name in called]
    is_plain = all(node in defined and not (node.decorator_list or node.args.kwarg) for node in functions)
    if not defined or not is_plain or others & {"*", *called}:
        return None
    return {node.arg for function in defined for node in ast.walk(function.args) if isinstance(node, ast.arg)}

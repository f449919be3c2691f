"""What a user's `play` returns, as far as its text shows."""

import ast
from collections.abc import Iterator

from oddsbook.config.python_source import parse

_OWN_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)


def own_returns(function: ast.AST) -> Iterator[ast.Return]:
    """The function's own `return` statements, in the order of the text."""
    for node in ast.iter_child_nodes(function):
        if isinstance(node, ast.Return):
            yield node
        elif not isinstance(node, _OWN_SCOPES):
            yield from own_returns(node)


def keys_of(node: ast.AST | None) -> tuple[str, ...] | None:
    """Those of a dict that is written out with text keys."""
    if isinstance(node, ast.IfExp):
        return keys_of(node.body) or keys_of(node.orelse)
    if not isinstance(node, ast.Dict):
        return None
    keys = [key.value for key in node.keys if isinstance(key, ast.Constant) and isinstance(key.value, str)]
    return tuple(keys) if keys and len(keys) == len(node.keys) else None


def _may_make_dicts(tree: ast.AST) -> bool:
    names = {getattr(node, "id", None) or getattr(node, "attr", "") for node in ast.walk(tree)}
    has_maker = any("dict" in name.lower() or name in ("Counter", "locals", "vars") for name in names)
    return has_maker or any(isinstance(node, ast.Dict | ast.DictComp) for node in ast.walk(tree))


def written_names(source: str, function: str, has_own_files: bool) -> tuple[str, ...] | None:
    """The keys of the dict that it returns. Empty if it returns none, and None if only a game can tell."""
    tree = parse("", source)
    for node in reversed(tree.body):
        if isinstance(node, ast.FunctionDef) and node.name == function and not node.decorator_list:
            written = (keys_of(statement.value) for statement in own_returns(node))
            if keys := next(filter(None, written), None):
                return keys
    return None if has_own_files or _may_make_dicts(tree) else ()

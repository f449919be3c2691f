"""Keeps a list sorted where its order cannot matter, so that ten dice cost only their multisets."""

import ast

from oddsbook.frontends.programs.blocks import SortedListComp, called_name
from oddsbook.frontends.programs.rewriting import helper, is_builtin

_ORDER_FREE = {"sum", "len", "set", "frozenset", "sorted", "min", "max", "any", "all"}


def _is_order_free(use: ast.AST, parents: dict[ast.AST, ast.AST], taken: set[str]) -> bool:
    match parent := parents[use]:
        case ast.Call(function, [only], []) if only is use:
            is_added = called_name(parent) is None
            return (
                _is_order_free(parent, parents, taken)
                if is_added
                else is_builtin(function, taken) in _ORDER_FREE
            )
        case ast.Attribute(_, "count" | "append"):
            return getattr(parents[parent], "func", None) is parent
        case ast.Compare(_, [ast.In() | ast.NotIn()], [container]):
            return container is use
        case ast.Assign([target], ast.List() | ast.ListComp()):
            return target is use
        case ast.comprehension(_, source) if source is use:
            whole = parents[parent]
            is_pure = {called_name(part) for part in ast.walk(whole)} <= {None, "count"}
            is_pure &= not any(isinstance(part, ast.NamedExpr) for part in ast.walk(whole))
            return is_pure and not isinstance(whole, ast.DictComp) and _is_order_free(whole, parents, taken)
    return False


def keep_sorted(function: ast.FunctionDef, local_names: set[str], taken: set[str]) -> None:
    """Rewrites each local list that is only ever made, added to, and read as a whole."""
    parents = {child: node for node in ast.walk(function) for child in ast.iter_child_nodes(node)}
    uses = [node for node in parents if isinstance(node, ast.Name) and node.id in local_names]
    bound = {getattr(node, key, None) for node in parents for key in ("arg", "name", "asname", "rest")}
    ordered = bound | {use.id for use in uses if not _is_order_free(use, parents, taken)}
    for use in (use for use in uses if use.id not in ordered):
        match parent := parents[use]:
            case ast.Assign(_, ast.ListComp() as made):
                parent.value = ast.copy_location(SortedListComp(made.elt, made.generators), made)
            case ast.Attribute(_, "append") if isinstance(call := parents[parent], ast.Call):
                call.func, call.args = helper("add_in_order"), [use, *call.args]
    ast.fix_missing_locations(function)

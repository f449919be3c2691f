"""Keeps a list sorted where its order cannot matter, so that ten dice cost only their multisets."""

import ast

from oddsbook.frontends.programs.blocks import SortedListComp, called_name, own_nodes
from oddsbook.frontends.programs.rewriting import Definition, helper, is_builtin

_ORDER_FREE = {"sum", "len", "set", "frozenset", "sorted", "min", "max", "any", "all"}
_OF_AN_ARRAY = {"sum", "min", "max", "mean", "any", "all", "sort", "unique", "bincount", "count_nonzero"}
_MANY_DRAWS = {"choices", "choice", "randint", "integers"}


def _is_order_free(use: ast.AST, parents: dict[ast.AST, ast.AST], taken: set[str]) -> bool:
    match parent := parents[use]:
        case ast.Call(ast.Attribute(ast.Name("np" | "numpy"), name), [only], []) if only is use:
            return name in _OF_AN_ARRAY
        case ast.Call(_, [only], []) if only is use and called_name(parent) == "Counter":
            is_counted = getattr(parents[parent], "attr", "") == "values"
            return is_counted and _is_order_free(parents[parents[parent]], parents, taken)
        case ast.Call(function, [only], []) if only is use:
            is_added = called_name(parent) is None
            return (
                _is_order_free(parent, parents, taken)
                if is_added
                else is_builtin(function, taken) in _ORDER_FREE
            )
        case ast.Attribute(_, "count" | "append"):
            return getattr(parents[parent], "func", None) is parent
        case ast.Attribute(_, name) if name in _OF_AN_ARRAY - {"sort"}:
            return getattr(parents[parent], "func", None) is parent
        case ast.Compare(_, [ast.In() | ast.NotIn()], [container]):
            return container is use
        case ast.Compare(_, [_], [ast.Constant()]):
            return _is_order_free(parent, parents, taken)
        case ast.Assign([target], ast.List() | ast.ListComp()):
            return target is use
        case ast.comprehension(_, source) if source is use:
            whole = parents[parent]
            is_pure = {called_name(part) for part in ast.walk(whole)} <= {None, "count"}
            is_pure &= not any(isinstance(part, ast.NamedExpr) for part in ast.walk(whole))
            return is_pure and not isinstance(whole, ast.DictComp) and _is_order_free(whole, parents, taken)
    return False


def _parents(function: Definition) -> dict[ast.AST, ast.AST]:
    return {child: node for node in ast.walk(function) for child in ast.iter_child_nodes(node)}


def mark_unordered_draws(function: Definition, taken: set[str]) -> None:
    """Each draw such as `choices(die, k=10)` or `rand(10) < p` that is only read as a whole."""
    parents = _parents(function)
    shared = {name for node in parents if isinstance(node, ast.Global | ast.Nonlocal) for name in node.names}
    for result in list(own_nodes(function)):
        match result:
            case ast.Call(_, arguments, keywords) as call if called_name(call) in _MANY_DRAWS:
                if not keywords and len(arguments) <= 1 + (called_name(call) == "randint"):
                    continue
            case ast.Compare(
                ast.Call(_, [ast.Call() as call]) as side, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()]
            ) if (
                getattr(side.func, "attr", "") == "as_meant"
                and called_name(call) in ("rand", "random")
                and (call.args or call.keywords)
            ):
                pass
            case _:
                continue
        uses: list[ast.AST] = [result]
        match parents[result]:
            case ast.Assign([ast.Name(name) as target]) if name not in shared:
                uses = [node for node in parents if getattr(node, "id", "") == name and node is not target]
        if all(_is_order_free(use, parents, taken) for use in uses):
            call.func, call.args = helper("unordered"), [call.func, *call.args]


def keep_sorted(function: ast.FunctionDef, local_names: set[str], taken: set[str]) -> None:
    """Rewrites each local list that is only ever made, added to, and read as a whole."""
    parents = _parents(function)
    uses = [node for node in parents if isinstance(node, ast.Name) and node.id in local_names]
    bound = {getattr(node, key, None) for node in parents for key in ("arg", "name", "asname", "rest")}
    ordered = bound | {use.id for use in uses if not _is_order_free(use, parents, taken)}
    for node in parents:
        # A generator is run to its end only by the likes of `sorted`.
        is_sorted = getattr(getattr(parents[node], "func", None), "attr", "") == "to_be_sorted"
        is_whole = isinstance(node, ast.ListComp) or (isinstance(node, ast.GeneratorExp) and is_sorted)
        if is_whole and _is_order_free(node, parents, taken):
            node.__class__ = SortedListComp
    for use in (use for use in uses if use.id not in ordered):
        match parent := parents[use]:
            case ast.Assign(_, ast.ListComp() as made):
                made.__class__ = SortedListComp
            case ast.Attribute(_, "append") if isinstance(call := parents[parent], ast.Call):
                call.func, call.args = helper("add_in_order"), [use, *call.args]
    ast.fix_missing_locations(function)

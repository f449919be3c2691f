"""The names that a rules file gives to a state and to its parts, read from its source."""

import ast
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field


@dataclass
class PartNames:
    """`name` is empty where the rules have none. `unpacked[n]` names the parts of a tuple of length n."""

    name: str = ""
    unpacked: dict[int, list["PartNames"]] = field(default_factory=dict)
    # From lines such as `score = state[1]`.
    indexed: dict[int, str] = field(default_factory=dict)

    def parts(self, length: int) -> list["PartNames"] | None:
        """None if the rules never take apart a tuple of this length."""
        if length in self.unpacked:
            return self.unpacked[length]
        if not self.indexed:
            return None
        return [
            PartNames(self.indexed.get(index) or self.indexed.get(index - length, ""))
            for index in range(length)
        ]


def part_names(source: str) -> PartNames:
    """What `moves` calls its argument, and what it or a function that it hands it to unpacks it to."""
    functions = _functions(source)
    if "moves" not in functions or not (arguments := _arguments(functions["moves"])):
        return PartNames("state")
    names = PartNames(arguments[0])
    _read_uses(names, functions["moves"], names.name, functions)
    return names


def _arguments(function: ast.FunctionDef) -> list[str]:
    return [argument.arg for argument in function.args.posonlyargs + function.args.args]


def _is_variable(node: ast.AST, variable: str) -> bool:
    return isinstance(node, ast.Name) and node.id == variable


def _read_uses(
    names: PartNames, function: ast.FunctionDef, variable: str, helpers: dict[str, ast.FunctionDef]
) -> None:
    for pattern in _patterns(function, variable):
        for length, parts in _named_by(pattern).unpacked.items():
            known = names.unpacked.setdefault(length, parts)
            for old, new in zip(known, parts, strict=True):
                old.name = old.name or new.name
    for target, value in _assignments(function):
        match target, value:
            case ast.Name(id=name), ast.Subscript(value=whole, slice=at) if _is_variable(whole, variable):
                if (index := ast.unparse(at)).removeprefix("-").isdecimal():
                    names.indexed.setdefault(int(index), name)
    for parts in names.unpacked.values():
        for part in parts:
            if part.name and part.name != variable:
                for pattern in _patterns(function, part.name):
                    part.unpacked = _named_by(pattern).unpacked | part.unpacked
    for call in ast.walk(function):
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Name) and call.func.id in helpers:
            helper = helpers[call.func.id]
            others = {name: other for name, other in helpers.items() if other is not helper}
            for given, argument in zip(call.args, _arguments(helper), strict=False):
                if _is_variable(given, variable):
                    _read_uses(names, helper, argument, others)


def _assignments(function: ast.FunctionDef) -> Iterator[tuple[ast.expr, ast.expr]]:
    """Each target with its value. `a, b = x, y` counts as two."""
    for node in ast.walk(function):
        if isinstance(node, ast.Assign):
            for target in node.targets:
                if isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple):
                    yield from zip(target.elts, node.value.elts, strict=False)
                else:
                    yield target, node.value


def _patterns(function: ast.FunctionDef, variable: str) -> Iterator[ast.AST]:
    yield from (target for target, value in _assignments(function) if _is_variable(value, variable))
    for node in ast.walk(function):
        if isinstance(node, ast.Match) and _is_variable(node.subject, variable):
            yield from (case.pattern for case in node.cases)


def _named_by(pattern: ast.AST) -> PartNames:
    match pattern:
        case ast.Name(id=name) | ast.MatchAs(name=str(name)):
            return PartNames(name.strip("_"))
        case ast.Tuple(elts=parts) | ast.List(elts=parts) | ast.MatchSequence(patterns=parts):
            starred = [isinstance(part, ast.Starred | ast.MatchStar) for part in parts]
            if not any(starred):
                return PartNames(unpacked={len(parts): [_named_by(part) for part in parts]})
    return PartNames()


def view_names(source: str) -> list[str]:
    """If `sees` has one line such as `return cards[0], bets`, the names of those variables."""
    function = _functions(source).get("sees")
    returned = [node.value for node in ast.walk(function) if isinstance(node, ast.Return)] if function else []
    if not (function and len(returned) == 1 and isinstance(returned[0], ast.Tuple)):
        return []
    return ["" if (name := _name(part)) in _arguments(function) else name for part in returned[0].elts]


def _name(part: ast.expr) -> str:
    match part:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
        case ast.Subscript(value=whole):
            return _name(whole)
    return ""


def _functions(source: str) -> dict[str, ast.FunctionDef]:
    with warnings.catch_warnings(action="ignore"):
        return {node.name: node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)}

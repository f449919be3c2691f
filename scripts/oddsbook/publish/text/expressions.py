"""Works out what stands between << and >>. Jinja parses it, and it can reach only what is named here."""

import operator
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import jinja2
from jinja2 import meta
from jinja2.sandbox import SandboxedEnvironment

from oddsbook.config import citations
from oddsbook.config.formula import citable as with_formula
from oddsbook.exact.addresses import name_in
from oddsbook.publish.text import citable
from oddsbook.publish.text.blocks import Block, Blocks
from oddsbook.publish.text.citable import Names
from oddsbook.publish.text.cited import Cited
from oddsbook.publish.text.views import GameView
from oddsbook.support.errors import OddsbookError, did_you_mean

_TEXT = r"""("[^"]*"|'[^']*')"""
_OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "**": operator.pow,
}


class _Sandbox(SandboxedEnvironment):
    """No attribute of a Python object can be reached, and arithmetic is exact."""

    intercepted_binops = frozenset([*_OPERATORS, "//", "%"])

    def getattr(self, obj: Any, attribute: Any) -> Any:
        if not isinstance(obj, Cited | Names | _Game):
            advice = "Call it first, as in name(...)" if callable(obj) else "It has no parts"
            raise OddsbookError(f"what stands before {attribute!r} is no table. {advice}")
        return obj.entry(str(attribute))

    def getitem(self, obj: Any, argument: Any) -> Any:
        return self.getattr(obj, argument)

    def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
        if operator not in _OPERATORS:
            raise OddsbookError(f"expected one of {' '.join(_OPERATORS)}, found {operator}")
        if isinstance(right, Block):
            raise OddsbookError("put brackets around the arithmetic, as in (1 - value) | box")
        # Jinja gives the style in `a / b | percent` to b, and the writer means the result.
        left, right = _cited(left), _cited(right)
        styled = left if right.style == "auto" else right
        return _OPERATORS[operator](left, right).styled(styled.style, styled.places)


class _Game:
    def __init__(self, view: GameView, blocks: Blocks) -> None:
        self.view, self._blocks = view, blocks
        self.glossary = with_formula(view.spec.glossary) if view.formula else view.spec.glossary

    @property
    def names(self) -> list[str]:
        return [
            *(name for name in self.glossary if name in self.view.q or name == "formula"),
            *citations.MEMBERS,
        ]

    def entry(self, name: str) -> Any:
        view, blocks = self.view, self._blocks
        if name_in(self.glossary, name):
            is_formula = view.formula and name.lower() == "formula"
            return _Formula(view) if is_formula else citable.quantity(view, name)
        if name in ("rules", "answer", "strategy", "play", "section"):
            return getattr(blocks, name)(view)
        if name == "claims":
            claims = citable.claims(view).items()
            return Names(f"{view.name}.claims", {key: Names(f"the claim {key}", own) for key, own in claims})
        if name == "parameters":
            return citable.parameters(view)
        functions: dict[str, Callable[..., Any]] = {"sweep": citable.sweep_point, "state": citable.state}
        functions |= {"figure": blocks.figure, "table": blocks.table}
        if name not in functions:
            raise OddsbookError(f"{view.name} has no {name!r}. {did_you_mean(name, self.names, 60)}")
        return partial(functions[name], view)


class _Formula(_Game):
    """A formula of several pieces is no one value, so it is cited only when its parts are known."""

    def __init__(self, view: GameView, address: str = "formula") -> None:
        self.view, self.address = view, address

    def entry(self, name: str) -> Any:
        address = f"{self.address}.{name}"
        is_whole = not isinstance(self.view.at(address), list | dict)
        return citable.quantity(self.view, address) if is_whole else _Formula(self.view, address)

    def __call__(self, **at: Any) -> Cited:
        return citable.formula_at(self.view, **at)


def _require(condition: Any, words: Any = None) -> str:
    if not isinstance(condition, bool | Cited) or isinstance(Cited.of(condition).value, list | dict | str):
        raise OddsbookError("expected a condition, as in require(value > 1/2)")
    if not condition:
        raise OddsbookError(f"this is false for the config as it is{f': {words}' if words else ''}")
    return ""


def _cited(thing: Any) -> Cited:
    if isinstance(thing, _Formula):
        return citable.quantity(thing.view, thing.address)
    if isinstance(thing, _Game | Names):
        names = thing.names if isinstance(thing, _Game) else thing.things
        raise OddsbookError(f"expected one of its parts: {', '.join(names)}")
    if callable(thing) or isinstance(thing, Block | list | tuple | dict | jinja2.Undefined):
        raise OddsbookError(
            "it needs its brackets, as in name(...)" if callable(thing) else "expected one value"
        )
    return Cited.of(thing)


class Expressions:
    def __init__(self, games: Mapping[str, GameView], blocks: Blocks) -> None:
        self._games, self._blocks = {name: _Game(view, blocks) for name, view in games.items()}, blocks
        self._sandbox = sandbox = _Sandbox(undefined=jinja2.StrictUndefined, optimized=False)
        sandbox.globals.clear()
        sandbox.tests.clear()
        sandbox.filters = {style: partial(self._styled, style) for style in citations.STYLES} | {
            "box": lambda thing, label=None: blocks.box(_cited(thing), label),
            "abs": lambda thing: abs(_cited(thing)),
            "length": lambda table: len(_cited(table)),
            **{pick.__name__: partial(self._of_all, pick) for pick in (max, min, sum)},
        }

    @staticmethod
    def _styled(style: str, thing: Any, places: Any = None) -> Cited:
        if places is not None and style not in ("decimal", "percent", "odds"):
            raise OddsbookError("only `decimal`, `percent` and `odds` take a number of places")
        return _cited(thing).styled(style, places)

    @staticmethod
    def _of_all(pick: Callable[..., Any], things: Any) -> Any:
        return pick(map(_cited, things if isinstance(things, list | tuple) else _cited(things)))

    def value(self, match: re.Match[str], own_game: str | None) -> Cited | Block:
        """Raises OddsbookError, with the citation at the head of its message."""
        glossaries = {name: game.glossary for name, game in self._games.items()}
        plain = citations.resolve(match, glossaries, own_game)
        try:
            if plain:
                cited = citable.quantity(self._games[plain.game].view, plain.address)
                return self._blocks.box(cited) if plain.style == "box" else cited.styled(plain.style)
            found = self._evaluated(citations.expression_of(match), own_game)
            return found if isinstance(found, Block) else _cited(found)
        except (
            OddsbookError,
            jinja2.TemplateError,
            TypeError,
            ValueError,
            ArithmeticError,
            RecursionError,
        ) as error:
            # Python's own message names the function, which the writer never saw.
            fault = re.sub(r"^[\w.<>]+\(\) ", "it ", str(error))
            raise OddsbookError(f"{' '.join(match[0].split())}: {fault}") from None

    def _evaluated(self, expression: str, own_game: str | None) -> Any:
        own = self._games.get(own_game or "") or (
            next(iter(self._games.values())) if len(self._games) == 1 else None
        )
        # A citation in a caption becomes a part that is joined to the text around it.
        expression = re.sub(
            _TEXT,
            lambda text: re.sub("<<(.+?)>>", rf"{text[0][0]} ~ (\1) ~ {text[0][0]}", text[0]),
            expression,
        )
        # A game's name may be no name to Jinja.
        numbered = {name.lower(): f"game_{number}_" for number, name in enumerate(self._games)}
        names = "|".join(map(re.escape, sorted(numbered, key=len, reverse=True)))
        game = re.compile(rf"(?i)(?<![\w.])(?<!\w-)({names})(?=\s*(?:\.[^\W\d]|\[\s*[\"']))")
        parts = re.split(_TEXT, expression)
        parts[::2] = [
            game.sub(lambda name: numbered[name[1].lower()], part.replace("−", "-")) for part in parts[::2]
        ]
        known: dict[str, Any] = dict(zip(numbered.values(), self._games.values(), strict=True))
        known |= {"require": _require, "figure": partial(self._figure, own)}
        source = "".join(parts)
        compiled = self._sandbox.compile_expression(source, undefined_to_none=False)
        for name in meta.find_undeclared_variables(self._sandbox.parse(f"{{{{ {source} }}}}")) - known.keys():
            if name.lower() in numbered:
                known[name] = known[numbered[name.lower()]]
            elif own and name_in(own.names, name):
                known[name] = own.entry(name)
            else:
                choices = [*self._games, *(own.names if own else ()), "require", "figure"]
                raise OddsbookError(f"there is no {name!r}. {did_you_mean(name, dict.fromkeys(choices), 60)}")
        return compiled(known)

    def _figure(self, own: _Game | None, name: str, /, *arguments: Any, **options: Any) -> Block:
        """The writer's own or, if there is none of that name, the game's."""
        if own and name not in self._blocks.own_figures and name in (*own.view.figures, "strategies"):
            return self._blocks.figure(own.view, name, *arguments, **options)
        return self._blocks.own_figure(name, *arguments, **options)

"""A game's `formula`, the claims about it, and the names by which notes cite it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Annotated, Any, Generic, Self, TypeVar

from pydantic import Field, WithJsonSchema

from oddsbook.config import families, values
from oddsbook.config.claims import Claim, quantity_problem
from oddsbook.config.fields import NUMBER, TEXT, Flag, Line, Model, Number, parsed
from oddsbook.config.problems import ConfigError, Problem, refuse
from oddsbook.config.spec import Spec
from oddsbook.exact.addresses import name_in, steps
from oddsbook.exact.quantity import Glossary, Quantity

if TYPE_CHECKING:
    from oddsbook.config.custom import CustomSpec
    from oddsbook.exact.rational_function import RationalFunction

MOST_DIGITS_IN_AN_END = 30
MOST_LENGTH = 20_000

_QUANTITIES = (
    *("value", "player_values", "opening_worths", "variance", "expected_moves", "moves_variance"),
    *("reward_distribution", "states", "reached_states", "choice_states"),
)
_TOTAL = "-?[0-9]+(/[1-9][0-9]*)?"
S = TypeVar("S", bound=Spec)
_CITABLE = re.compile(
    r"formula(\.(maximum|minimum)\.(at|value)|\.roots(\.[0-9]+)?|\.pieces\.[0-9]+\.(from|to|expression))?"
)


@dataclass(frozen=True)
class Request:
    """The quantity at the address `of`, as a function of `parameter` from `low` to `high`."""

    parameter: str
    low: Fraction
    high: Fraction
    of: str
    equals: Fraction | None = None

    def record(self) -> dict[str, Any]:
        equals = None if self.equals is None else str(self.equals)
        between = [str(self.low), str(self.high)]
        return {"parameter": self.parameter, "between": between, "of": self.of, "equals": equals}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        low, high = map(Fraction, record["between"])
        equals = None if record["equals"] is None else Fraction(record["equals"])
        return cls(record["parameter"], low, high, record["of"], equals)

    @property
    def is_value(self) -> bool:
        return steps(self.of) == ["value"]

    @property
    def letter(self) -> str:
        """What the report writes for the parameter."""
        is_symbol = re.fullmatch(
            r"[A-Za-z]_?[0-9]*|alpha|beta|gamma|delta|epsilon|theta|mu|rho", self.parameter
        )
        initial = re.search("[A-Za-z]", self.parameter)
        return self.parameter if is_symbol else initial[0] if initial else "x"


@dataclass(frozen=True)
class Parameter(Generic[S]):
    """What a formula varies in one game. A built-in family that has formulas names its own as `PARAMETER`."""

    spec: S
    request: Request

    @property
    def words(self) -> str | None:
        """What the report calls it, where its name will not do."""
        return None

    def problems(self) -> Iterator[Problem]:
        """Why there is no such formula. A problem with no path is the game's, and not a key's."""
        yield Problem(
            (), f"the {self.spec.family} family has no formulas. Use `sweep`, or write a custom game"
        )

    @property
    def current(self) -> Fraction | None:
        """Its value in the game itself, if the config gives one."""
        raise NotImplementedError

    def at(self, value: Any) -> S:
        """The game at one value of it."""
        raise NotImplementedError


class _RulesParameter(Parameter["CustomSpec"]):
    def _name_problem(self) -> str | None:
        spec, name = self.spec, self.request.parameter
        if name.lower() in spec.swept_keys:
            return f"expected a parameter of the rules, found `{name}`"
        try:
            spec.varied(spec.record(), name, 0)
        except ValueError as error:
            return str(error).replace("`goal` or ", "")
        given = spec.parameters.get(name, 0)
        return None if type(given) in (int, Fraction) else f"expected a number, but `{name}` is {given!r:.40}"

    def problems(self) -> Iterator[Problem]:
        spec, address = self.spec, self.request.of
        if message := self._name_problem():
            yield Problem(("parameter",), message)
        if len(spec.players or ()) > 2:
            yield Problem((), "needs one player, or two opponents. Use `sweep`")
        if spec.proved_digits:
            yield Problem((), "is exact, and does not go with `proved_digits`")
        never_ends = any(question.long_run for question in spec.questions.values())
        offered = [*spec.questions, *(() if never_ends else _QUANTITIES)]
        if message := quantity_problem(spec.glossary, address):
            yield Problem(("of",), message)
        elif not name_in(offered, address):
            listed = ", ".join(name for name in offered if name in spec.glossary)
            yield Problem(("of",), f"{address} has no formula. Choose from: {listed}")
        elif name_in(["reward_distribution"], address) and not re.fullmatch(
            _TOTAL, ".".join(steps(address)[1:])
        ):
            yield Problem(
                ("of",), "expected a total such as reward_distribution.3 or reward_distribution.5/2"
            )

    @property
    def current(self) -> Fraction | None:
        given = self.spec.parameters.get(self.request.parameter)
        return None if given is None else Fraction(given)

    def at(self, value: Any) -> "CustomSpec":
        """Without the other questions, which may have no answer there."""
        spec, name = self.spec, name_in(self.spec.questions, self.request.of)
        asked = {name: spec.questions[name]} if name else None
        parameters = spec.parameters | {self.request.parameter: value}
        return spec.model_copy(update={"parameters": parameters, "ask": asked, "play": None})


def parameter_of(spec: Spec, request: Request) -> Parameter[Any]:
    own = getattr(families.load_part(spec.family, "spec"), "PARAMETER", Parameter)
    kind: type[Parameter[Any]] = _RulesParameter if spec.family == "custom" else own
    return kind(spec, request)


def _between(raw: Any) -> tuple[Fraction, Fraction]:
    ends = re.split(r"\.\.|,", raw.strip("[] ")) if isinstance(raw, str) else raw
    if not isinstance(ends, list | tuple) or len(ends) != 2:
        raise ValueError(
            f"expected the lowest and the highest value, as in [0, 1], found {values.shown(raw)}"
        )
    low, high = map(values.number, ends)
    if low >= high:
        raise ValueError(f"expected the lower end first, and two different ends, found {low} and {high}")
    if max(max(abs(end.numerator), end.denominator) for end in (low, high)) >= 10**MOST_DIGITS_IN_AN_END:
        raise ValueError(f"expected ends of at most {MOST_DIGITS_IN_AN_END} digits")
    return low, high


_ENDS = {"anyOf": [{"type": "array", "items": NUMBER, "minItems": 2, "maxItems": 2}, {"type": "string"}]}


class FormulaKeys(Model):
    parameter: Line = Field(description="A parameter of a custom game, or poker's `bets` or `ante`")
    between: Annotated[tuple[Fraction, Fraction], parsed(_between), WithJsonSchema(_ENDS)] = Field(
        description="Its lowest and highest value, as in `[0, 1]`"
    )
    of: Line | None = Field(None, description="The quantity or table entry. Default: the headline")
    equals: Number | None = Field(None, description="Find every value of the parameter that gives this")
    if_possible: Flag = Field(False, description="Leave the formula out if this game can have none")


def read_formula(spec: Spec, raw: Any) -> Request | None:
    keys = FormulaKeys.read(raw)
    parameter = re.sub(r"(?i)^parameters\.", "", keys.parameter)
    request = Request(parameter, *keys.between, keys.of or spec.headline, keys.equals)
    problems = list(parameter_of(spec, request).problems())
    if problems and keys.if_possible and not any(problem.path for problem in problems):
        return None
    if problems:
        raise ConfigError(problems)
    return request


class FormulaClaim(Claim):
    formula: Annotated[str, parsed(lambda raw: values.line(raw, most=MOST_LENGTH)), WithJsonSchema(TEXT)] = (
        Field(description="A published formula for the game's `formula`, such as `(1 + 3*steal)/4`")
    )


def published_function(text: str, request: Request) -> "RationalFunction":
    """Raises ValueError. The parameter goes by its name, or by the letter that the report gives it."""
    # Most configs are read without FLINT.
    from oddsbook.exact.expressions import evaluate, parse
    from oddsbook.exact.rational_function import VARIABLE

    expression, names = parse(text), dict.fromkeys([request.parameter, request.letter], VARIABLE)
    if unknown := sorted(expression.names - names.keys()):
        raise ValueError(f"expected a formula in {request.parameter} alone, found {values.shown(unknown[0])}")
    return evaluate(expression, names)


def read_formula_claim(raw: Any, request: Request | None, is_asked: bool) -> dict[str, Any]:
    """A formula that `is_asked` for has no `request` if it has problems of its own."""
    claim = FormulaClaim.read(raw)
    if not is_asked:
        raise refuse("formula", "needs the game's own `formula`, as in {parameter: p, between: [0, 1]}")
    try:
        if request:
            published_function(claim.formula, request)
    except ValueError as error:
        raise refuse("formula", str(error)) from None
    return {"formula": claim.formula} | ({"source": claim.source} if claim.source else {})


def is_formula_address(address: str) -> bool:
    return steps(address)[0] == "formula"


def citable(glossary: Glossary) -> Glossary:
    """A game's quantities, and its formula beside them."""
    return {**glossary, "formula": Quantity("The formula")}


def citation_problem(address: str) -> str | None:
    if _CITABLE.fullmatch(".".join(steps(address))):
        return None
    return "expected formula, or a part such as formula.maximum.at, formula.roots.0 or formula.pieces.0.to"

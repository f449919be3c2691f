"""A game's `formula`, the claims about it, and the names by which notes cite it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Any, Generic, Self, TypeVar

from pydantic import Field, WithJsonSchema

from oddsbook.config import families, values
from oddsbook.config.claims import Claim, quantity_problem
from oddsbook.config.fields import NUMBER, TEXT, Flag, Line, Model, Number, parsed
from oddsbook.config.problems import ConfigError, Problem, refuse
from oddsbook.config.spec import Spec
from oddsbook.config.sweep import read_sweep
from oddsbook.exact.addresses import name_in, steps
from oddsbook.exact.quantity import Glossary, Quantity

if TYPE_CHECKING:
    from oddsbook.config.custom import CustomSpec
    from oddsbook.exact.rational_function import RationalFunction

MOST_DIGITS_IN_AN_END = 30
MOST_LENGTH = 20_000
# A formula in a whole number is confirmed on at least so many values that it was not made from.
HELD_BACK = 10

# Those of a custom game that can have a proved formula.
_QUANTITIES = (
    *("value", "player_values", "opening_worths", "variance", "expected_moves", "moves_variance"),
    *("reward_distribution", "states", "reached_states", "choice_states"),
)
_TOTAL = "-?[0-9]+(/[1-9][0-9]*)?"
S = TypeVar("S", bound=Spec)
_CITABLE = re.compile(
    r"formula(\.(maximum|minimum)\.(at|value)|\.roots(\.[0-9]+)?|\.pieces\.[0-9]+\.(from|to|expression))?"
    r"|formula\.(expression|recurrence|limit|growth|label|holds_from|values(\.-?[0-9]+)?)"
)


def letter_of(parameter: str) -> str:
    """What the report writes for it."""
    is_symbol = re.fullmatch(r"[A-Za-z]_?[0-9]*|alpha|beta|gamma|delta|epsilon|theta|mu|rho", parameter)
    initial = re.search("[A-Za-z]", parameter)
    return parameter if is_symbol else initial[0] if initial else "x"


@dataclass(frozen=True)
class SequenceRequest:
    """The quantity at the address `of`, at each of some whole numbers. `points` are as in a sweep."""

    parameter: str
    of: str
    points: list[dict[str, Any]]

    def record(self) -> dict[str, Any]:
        return vars(self)


def stored_request(record: Mapping[str, Any]) -> "Request | SequenceRequest":
    return SequenceRequest(**record) if "points" in record else Request.from_record(record)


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
        return letter_of(self.parameter)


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
        yield Problem((), f"the {self.spec.family} family has formulas only in whole numbers. Use `over`")

    @property
    def current(self) -> Fraction | None:
        """Its value in the game itself, if the config gives one."""
        raise NotImplementedError

    def at(self, value: Any) -> S:
        """The game at one value of it."""
        raise NotImplementedError


class _RulesParameter(Parameter["CustomSpec"]):
    def problems(self) -> Iterator[Problem]:
        spec, name, address = self.spec, self.request.parameter, self.request.of
        if name.lower() in spec.swept_keys and name not in spec.parameters:
            yield Problem(("parameter",), f"expected a parameter of the rules, found `{name}`")
        elif type(given := spec.parameters.get(name, 0)) not in (int, Fraction):
            yield Problem(("parameter",), f"expected a number, but `{name}` is {given!r:.40}")
        if len(spec.players or ()) > 2:
            yield Problem((), "needs one player, or two opponents. Use `sweep`")
        if spec.proved_digits:
            yield Problem((), "is exact, and does not go with `proved_digits`")
        offered = [*spec.questions, *(() if spec.never_ends else _QUANTITIES)]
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


def _over(raw: Any) -> list[int]:
    numbers = values.list_of(raw, lambda item: values.whole(item, None))
    if len(numbers) < HELD_BACK + 2:
        raise ValueError(
            f"expected at least {HELD_BACK + 2} values, as in 1..40: {HELD_BACK} only confirm the formula"
        )
    if len(gaps := {high - low for low, high in pairwise(numbers)}) > 1 or min(gaps) < 1:
        raise ValueError("expected whole numbers that rise in even steps, as in 1..40")
    return numbers


class FormulaKeys(Model):
    parameter: Line = Field(description="A parameter of a custom game, or a key of a built-in family")
    between: Annotated[tuple[Fraction, Fraction], parsed(_between), WithJsonSchema(_ENDS)] | None = Field(
        None, description="For a proved formula: its lowest and highest value, as in `[0, 1]`"
    )
    over: Annotated[list[int], parsed(_over), WithJsonSchema({"type": ["string", "array"]})] | None = Field(
        None, description="For a formula in a whole number: the values to solve, as in `1..40`"
    )
    of: Line | None = Field(None, description="The quantity or table entry. Default: the headline")
    equals: Number | None = Field(None, description="With `between`: find every value that gives this")
    if_possible: Flag = Field(False, description="Leave the formula out if this game can have none")


def _read_sequence(spec: Spec, entry: dict[str, Any], keys: FormulaKeys, parameter: str) -> SequenceRequest:
    of = keys.of or spec.headline
    if keys.equals is not None:
        raise refuse("equals", "applies only to a formula with `between`")
    if spec.is_estimated or getattr(spec, "proved_digits", None):
        raise ConfigError([Problem((), "needs exact values, and this game has none. Use `sweep`")])
    if spec.known_glossary and (message := quantity_problem(spec.glossary, of)):
        raise refuse("of", message)
    if not parameter.isidentifier():
        raise refuse("parameter", f"expected one name, found {values.shown(parameter)}")
    try:
        # The rules may have a `goal` of their own, which is not the game's.
        key = f"parameters.{parameter}" if hasattr(spec, "parameters") else parameter
        sweep = read_sweep(type(spec), entry, {key: keys.over})
    except ConfigError as error:
        problems = [Problem(("parameter" if own.path else "over",), own.message) for own in error.problems]
        raise ConfigError(problems) from None
    points = [{"labels": point.labels, "spec": point.spec.record()} for point in sweep.points]
    return SequenceRequest(sweep.keys[0].removeprefix("parameters."), of, points)


def read_formula(spec: Spec, entry: dict[str, Any], raw: Any) -> Request | SequenceRequest | None:
    """`entry` is the game as it was typed."""
    keys = FormulaKeys.read(raw)
    parameter = re.sub(r"(?i)^parameters\.", "", keys.parameter)
    if bool(keys.between) == bool(keys.over):
        raise ConfigError(
            [Problem((), "expected either `between: [0, 1]`, or `over: 1..40` for whole numbers")]
        )
    if not keys.between:
        return _read_sequence(spec, entry, keys, parameter)
    request = Request(parameter, *keys.between, keys.of or spec.headline, keys.equals)
    problems = list(parameter_of(spec, request).problems())
    if not problems:
        return request
    if keys.if_possible and not any(problem.path for problem in problems):
        return None
    raise ConfigError(problems)


class FormulaClaim(Claim):
    formula: Annotated[str, parsed(lambda raw: values.line(raw, most=MOST_LENGTH)), WithJsonSchema(TEXT)] = (
        Field(description="A published formula for the game's `formula`, such as `(1 + 3*steal)/4`")
    )


def published_function(text: str, request: Request) -> "RationalFunction":
    """Raises ValueError. The parameter goes by its name, or by the letter that the report gives it."""
    # Most configs are read without FLINT.
    from oddsbook.exact.expressions import evaluate, parse
    from oddsbook.exact.rational_function import VARIABLE

    expression = parse(text, request.parameter)
    names = dict.fromkeys([request.parameter, request.letter], VARIABLE)
    if unknown := sorted(expression.names - names.keys()):
        raise ValueError(f"expected a formula in {request.parameter} alone, found {values.shown(unknown[0])}")
    return evaluate(expression, names)


def _require_known_names(text: str, parameter: str) -> None:
    from oddsbook.exact.expressions import FUNCTIONS, parse

    known = {parameter, letter_of(parameter), "pi", "π", "e", "E", "EulerGamma", "True"}
    if unknown := sorted(parse(text, parameter).names - known):
        raise ValueError(
            f"expected a formula in {parameter}, found {values.shown(unknown[0])}. It may use pi, e and the "
            f"functions {', '.join(sorted(FUNCTIONS.keys() - {'term'}, key=str.lower))}"
        )


def read_formula_claim(raw: Any, request: Request | SequenceRequest | None, is_asked: bool) -> dict[str, Any]:
    """A formula that `is_asked` for has no `request` if it has problems of its own."""
    claim = FormulaClaim.read(raw)
    if not is_asked:
        raise refuse("formula", "needs the game's own `formula`, as in {parameter: p, between: [0, 1]}")
    try:
        if isinstance(request, SequenceRequest):
            _require_known_names(claim.formula, request.parameter)
        elif request:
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
    return "expected formula, or a part such as formula.limit, formula.maximum.at or formula.roots.0"

"""What a formula may vary in a custom game, and what it may be of."""

from collections.abc import Iterator
from fractions import Fraction

from oddsbook.config.claims import quantity_problem
from oddsbook.config.formula import Request
from oddsbook.config.problems import Problem
from oddsbook.exact.addresses import name_in, steps
from oddsbook.families.custom.spec import CustomSpec

WORDS: dict[str, str] = {}
# The quantities that every optimal strategy gives the same value, and the others.
VALUES = ("value", "player_values", "opening_worths")
_OTHERS = ("variance", "expected_moves", "moves_variance", "reward_distribution")
_COUNTS = ("states", "reached_states", "choice_states")


def _parameter_problem(spec: CustomSpec, name: str) -> str | None:
    if name.lower() in spec.swept_keys:
        return f"expected a parameter of the rules, found `{name}`"
    try:
        spec.varied(spec.record(), name, 0)
    except ValueError as error:
        return str(error).replace("`goal` or ", "")
    given = spec.parameters.get(name, 0)
    return None if type(given) in (int, Fraction) else f"expected a number, but `{name}` is {given!r:.40}"


def problems(spec: CustomSpec, request: Request) -> Iterator[Problem]:
    if message := _parameter_problem(spec, request.parameter):
        yield Problem(("parameter",), message)
    if spec.kind == "hidden" or len(spec.players or ()) > 2:
        yield Problem((), "needs one player, or two opponents who see the whole state. Use `sweep`")
    if spec.proved_digits:
        yield Problem((), "is exact, and does not go with `proved_digits`")
    offered = [*spec.questions, *(() if spec.kind == "long_run" else (*VALUES, *_OTHERS, *_COUNTS))]
    if message := quantity_problem(spec.glossary, request.of):
        yield Problem(("of",), message)
    elif not name_in(offered, request.of):
        listed = ", ".join(name for name in offered if name in spec.glossary)
        yield Problem(("of",), f"{request.of} has no formula. Choose from: {listed}")


def current(spec: CustomSpec, request: Request) -> Fraction | None:
    given = spec.parameters.get(request.parameter)
    return None if given is None else Fraction(given)


def at(spec: CustomSpec, request: Request, value: Fraction) -> CustomSpec:
    """Without the other questions, which may have no answer there."""
    name = name_in(spec.questions, request.of)
    # Any headline but `value` gets every quantity solved. A table's entry may be missing at this value.
    headline = "value" if steps(request.of) == ["value"] else name if spec.kind == "long_run" else "states"
    return spec.model_copy(
        update={
            "parameters": spec.parameters | {request.parameter: value},
            "ask": {name: spec.questions[name]} if name else None,
            "headline": headline,
            "play": None,
        }
    )

"""A game's `claims`: published numbers here, strategies in each family's `claims` part."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Annotated, Any, ClassVar

from pydantic import Field, WithJsonSchema

from oddsbook import family
from oddsbook.config import values
from oddsbook.config.fields import NUMBER, Line, Model, PositiveCount, parsed
from oddsbook.config.problems import ConfigError, Problem, refuse
from oddsbook.config.spec import Spec
from oddsbook.errors import did_you_mean
from oddsbook.solution import steps

MOST_DIGITS = 100_000


def published_number(typed: str) -> tuple[Fraction, Fraction | None]:
    """The value, and the worth of its last typed digit. A fraction has no last digit."""
    scale = Fraction(1, 100) if typed.endswith("%") else Fraction(1)
    bare = values.without_separators(typed.removesuffix("%").strip(), whole_only=False)
    if parts := values.decimal_parts(bare, MOST_DIGITS):
        return parts[0] * scale, parts[1] * scale
    return values.number(bare, most_digits=MOST_DIGITS) * scale, None


def _as_typed(raw: Any) -> str:
    if not isinstance(raw, str):
        values.number(raw)
    typed = values.tidy(str(raw))
    published_number(typed)
    return typed


class Claim(Model):
    # The keys that depend on the game, as patterns with their JSON Schema.
    key_patterns: ClassVar[Mapping[str, Any]] = {}

    source: Line = Field("", description="Who published it")


class NumberClaim(Claim):
    quantity: Line = Field(description="A quantity, or a table entry such as `match_distribution.3`")
    published: Annotated[str, parsed(_as_typed), WithJsonSchema(NUMBER)] = Field(
        description="The number, with the digits that it was published with"
    )
    trials: PositiveCount | None = Field(None, description="The games simulated, if it is an estimate")


def quantity_problem(family_name: str, address: str) -> str | None:
    """Why an address can be no quantity of the family. Entries of tables are known only after solving."""
    known = family.part(family_name, "glossary").QUANTITIES
    name = steps(address)[0]
    return None if name in known else f"unknown quantity {values.shown(name)}. {did_you_mean(name, known)}"


def read_claim(spec: Spec, raw: Any) -> dict[str, Any]:
    """The claim in canonical JSON. Only a claim of a number has the key `quantity`."""
    keys = {str(key).strip().lower() for key in raw} if isinstance(raw, Mapping) else set()
    if keys & {"quantity", "published"} or not keys or not family.has_part(spec.family, "claims"):
        claim = NumberClaim.read(raw)
        if message := quantity_problem(spec.family, claim.quantity):
            raise refuse("quantity", message)
        simulated = family.part(spec.family, "glossary").SIMULATED
        if claim.trials and steps(claim.quantity)[0] not in simulated:
            message = f"applies only to an average over games: {', '.join(simulated)}"
            raise ConfigError([Problem(("trials",), message)])
        return {"quantity": ".".join(steps(claim.quantity))} | {
            key: value for key in ("published", "trials", "source") if (value := getattr(claim, key))
        }
    strategy: dict[str, Any] = family.part(spec.family, "claims").read(spec, raw)
    return strategy

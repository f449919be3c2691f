"""A payoff matrix typed into the config, and a claimed profile of strategies."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Annotated, Any

from pydantic import Field, WithJsonSchema

from oddsbook.config import values
from oddsbook.config.claims import Claim
from oddsbook.config.fields import parsed

# By row and then column, both players' payoffs.
Matrix = dict[str, dict[str, list[Fraction]]]


def _name(raw: Any) -> str:
    return str(raw).lower() if isinstance(raw, bool) else values.line(str(raw))


def _named(raw: Any, kind: str, prefix: str = "") -> dict[str, Any]:
    """Those in a list are numbered from 1, after the `prefix`."""
    named = {}
    if isinstance(raw, Mapping):
        named = {_name(name): entry for name, entry in raw.items()}
    elif isinstance(raw, list | tuple):
        named = {f"{prefix}{number}": entry for number, entry in enumerate(raw, 1)}
    if not named or "" in named:
        raise ValueError(f"expected {kind}, as a list or by name, found {values.shown(raw)}")
    if len({name.lower() for name in named}) < len(raw):
        raise ValueError(f"expected {kind} with names that differ by more than letter case")
    return named


def _cell(raw: Any) -> list[Fraction]:
    if isinstance(raw, str) and "," in raw:
        raise ValueError(f"found {values.shown(raw)}. Write two payoffs as [3, 2], and a decimal as 3.2")
    if isinstance(raw, str) and raw.strip().startswith("("):
        raise ValueError("expected two payoffs in square brackets, as in [3, 2]")
    if not isinstance(raw, list | tuple):
        return [values.number(raw), -values.number(raw)]
    if len(raw) != 2:
        raise ValueError(f"expected a payoff for each of two players, found {values.shown(raw)}")
    return list(map(values.number, raw))


def read_matrix(raw: Any) -> Matrix:
    """A cell with one number is what the column player pays the row player."""
    rows = {name: _named(row, "the cells of a row", "C") for name, row in _named(raw, "rows", "R").items()}
    columns = list(next(iter(rows.values())))
    if len(rows) < 2 or len(columns) < 2:
        raise ValueError("expected at least two rows and two columns, so that both players choose")
    for name, row in rows.items():
        if row.keys() != set(columns):
            raise ValueError(
                f"row {name} has the columns {', '.join(row)}, and the first row {', '.join(columns)}"
            )
    matrix = {name: {column: _cell(row[column]) for column in columns} for name, row in rows.items()}
    if len({isinstance(cell, list | tuple) for row in rows.values() for cell in row.values()}) > 1:
        raise ValueError("expected two payoffs in every cell, or one in every cell for a zero-sum game")
    return matrix


def read_mix(place: str, raw: Any) -> dict[str, str]:
    """One choice, or each with its chance."""
    listed = _named(raw, "choices") if isinstance(raw, Mapping) else {_name(raw): 1}
    chances = {choice: values.probability(chance) for choice, chance in listed.items()}
    if (total := sum(chances.values())) != 1:
        raise ValueError(f"the chances at {values.shown(place)} sum to {total}, not 1")
    return {choice: str(chance) for choice, chance in chances.items() if chance}


def _profile(raw: Any) -> dict[str, dict[str, str]]:
    if len(mixes := _named(raw, "the two players' strategies")) != 2:
        raise ValueError(
            "expected a strategy for each of two players, as in {A: Top, B: {Left: 1/3, Right: 2/3}}"
        )
    return {player: read_mix(player, mix) for player, mix in mixes.items()}


class ProfileClaim(Claim):
    profile: Annotated[
        dict[str, dict[str, str]], parsed(_profile), WithJsonSchema({"type": ["object", "array"]})
    ] = Field(description="A claimed equilibrium: each player's strategy, or `{strategy: chance}`")


def read_profile_claim(raw: Any) -> dict[str, Any]:
    claim = ProfileClaim.read(raw)
    return {"profile": claim.profile, "source": claim.source}

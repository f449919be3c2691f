"""The tables of chances in a custom game's section: its questions', and that of its total reward."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import cast

from oddsbook.exact.rational import to_float, to_fraction
from oddsbook.families.custom.meanings import counts_moves
from oddsbook.families.custom.spec import CustomSpec
from oddsbook.frontends.rules.features import spoken
from oddsbook.publish.figures.charts import Curves, Series, exact_and_simulated, visible_keys
from oddsbook.results.stored import StoredGame

MOST_ROWS = 16
_MOST_NAMED_BARS = 8
_MOST_BARS = 2_000
_NUMBER = re.compile(r"-?[0-9]{1,15}(/[1-9][0-9]{0,14})?")


@dataclass(frozen=True)
class ChanceTable:
    """`rows` has every entry, or else the likeliest first."""

    name: str
    rows: list[tuple[str, Fraction]]
    is_whole: bool
    likeliest: list[str]
    figure: str


def _chances(game: StoredGame) -> dict[str, Mapping[str, Fraction]]:
    """A total that is always the same, or always 0 or 1, needs no table."""
    quantities = game.solution.quantities
    names = [name for name, asked in cast(CustomSpec, game.spec).questions.items() if asked.is_table]
    if quantities.get("variance") and not quantities["is_probability"]:
        names.append("reward_distribution")
    return {name: quantities[name] for name in names if quantities.get(name)}


def chance_tables(game: StoredGame) -> dict[str, ChanceTable]:
    tables = {}
    for name, chances in _chances(game).items():
        ranked = sorted(chances.items(), key=lambda entry: -to_float(entry[1]))
        top = max(chance for _, chance in ranked[:MOST_ROWS])
        is_whole = len(chances) <= MOST_ROWS
        rows = list(chances.items()) if is_whole else ranked[: MOST_ROWS // 2]
        tables[name] = ChanceTable(
            name, rows, is_whole, [key for key, chance in ranked if chance == top], _figure_name(name)
        )
    return tables


def _figure_name(table: str) -> str:
    """Apart from the names of the other figures."""
    return table if table == "reward_distribution" else f"ask_{table}"


def chance_charts(game: StoredGame) -> dict[str, Curves]:
    charts = {}
    for name, chances in _chances(game).items():
        if len(chances) < 2 or (chart := _chart(game, name, chances)) is None:
            continue
        charts[_figure_name(name)] = chart
    return charts


def _chart(game: StoredGame, name: str, chances: Mapping[str, Fraction]) -> Curves | None:
    spec, quantity = cast(CustomSpec, game.spec), game.glossary[name]
    x_label = spoken(quantity.keys[0]).capitalize()
    if name == "reward_distribution":
        x_label = "Length in moves" if counts_moves(game.solution) else "Total reward"
    y_label = "Share of the visits" if spec.kind == "long_run" else "Chance"
    alt = f"A bar chart. {quantity.meaning}."
    # Long names would not all fit under the bars, and the table has them anyway.
    names_fit = len(chances) <= _MOST_NAMED_BARS and len(chances) * (max(map(len, chances)) + 2) <= 44
    # On a scale, the bars of two far numbers would be as wide as ranges.
    if all(_NUMBER.fullmatch(key) for key in chances) and not (len(chances) == 2 and names_fit):
        keys = visible_keys({key: chances[key] for key in sorted(chances, key=to_fraction)})
        series = exact_and_simulated(game, name, "bars", keys) if len(keys) <= _MOST_BARS else None
        return Curves(alt, x_label, y_label, series) if series else None
    if not names_fit:
        return None
    series = [Series("Exact", range(len(chances)), list(map(to_float, chances.values())), "bars")]
    points = {place: game.simulated.get(f"{name}.{key}") for place, key in enumerate(chances)}
    if played := {place: point for place, point in points.items() if point}:
        estimates, errors = (
            [p[figure] for p in played.values()] for figure in ("estimate", "standard_error")
        )
        series.append(Series("Simulated", list(played), estimates, "simulated", errors))
    return Curves(alt, x_label, y_label, series, list(chances))

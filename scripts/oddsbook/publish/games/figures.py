"""The figures of a game: its strategies, its diagrams, and the chances in its tables."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction

import numpy as np

from oddsbook.exact.rational import to_float, to_fraction
from oddsbook.frontends.rules.features import spoken
from oddsbook.model.solved import Solved
from oddsbook.publish.figures.charts import (
    Curves,
    Figure,
    MixGrid,
    MoveMap,
    Series,
    exact_and_simulated,
    visible_keys,
)
from oddsbook.publish.games.cases import case_table
from oddsbook.publish.games.diagrams import MOST_STATES, state_diagram, tree_diagram
from oddsbook.publish.games.handout import Handout
from oddsbook.publish.games.maps import BestMoves, move_map
from oddsbook.publish.games.tables import policy_name
from oddsbook.results.stored import StoredGame
from oddsbook.solve.short_rules.choices import Choices
from oddsbook.support.arithmetic import even_sample

_MOST_DOTS = 600
_MOST_BARS = 2_000
_MOST_NAMED = 8
_WORDS_OF_MIXES = 150
_NUMBER = re.compile(r"-?[0-9]{1,15}(/[1-9][0-9]{0,14})?")


def _mix_grid(solved: Solved, player: int) -> MixGrid | None:
    table = case_table(solved, player, _WORDS_OF_MIXES)
    bars = [
        (words, [{name: float(p) for name, p in cell} for cell in cells]) for words, cells in table.rows[:12]
    ]
    whose = f"{solved.model.players[player]}’s" if solved.model.players else "The"
    alt = f"{whose} strategy: the chance of each choice"
    alt += "." if table.is_whole and len(bars) == len(table.rows) else ", in common cases."
    choices = sorted({name for _, cells in bars for cell in cells for name in cell})
    caption = alt if table.has_mixes and len(bars) * (len(table.columns) or 1) > 2 else ""
    return MixGrid(alt, table.columns, bars, choices, caption=caption) if bars else None


def _value_chart(solved: Solved) -> Curves:
    """Against a number that tells the states apart, or else for the first states by name."""
    model, alt = solved.model, "The value of each state that is still in play."
    states = even_sample(np.flatnonzero(~model.is_over).tolist(), _MOST_DOTS) or [0]
    heights = [to_float(solved.values[state]) for state in states]
    for name, marks in model.features.items():
        levels = list(map(marks.at, states))
        if all(type(level) in (int, Fraction) for level in levels) and len(set(levels)) == len(states):
            series = [Series("Value", list(map(to_float, levels)), heights, "dots")]
            caption = f"The value, by {spoken(name)}." if len(set(heights)) > 2 else ""
            return Curves(alt, spoken(name).capitalize(), "Value", series, caption=caption)
    names = [model.words[state] for state in states[:_MOST_NAMED]]
    return Curves(
        alt, "State", "Value", [Series("Value", range(len(names)), heights[: len(names)], "dots")], names
    )


def _strategy_figures(solved: Solved) -> Iterator[tuple[str, Figure | None]]:
    model, colours = solved.model, dict[str, str]()
    is_best, is_mixed = solved.strategy.is_played(model), model.has_secrets or model.simultaneous
    for player in range(model.seats if solved.has_best_play else 0):
        figure: Figure | None = None
        if is_mixed:
            figure = _mix_grid(solved, player)
        elif len(choices := Choices(solved, player)):
            best = BestMoves(choices)
            figure, is_best, colours = move_map(best), is_best | choices.is_best, best.colours() | colours
        if figure is None and model.seats == 1 and not (is_mixed or model.never_ends):
            figure = _value_chart(solved)
        yield policy_name(model, player), figure
    if len(model) <= MOST_STATES and not is_mixed and model.explored is None:
        yield "states", state_diagram(model, is_best, colours)
    if model.players and solved.is_exact:
        yield "tree", tree_diagram(solved)


def _chance_chart(
    game: StoredGame, name: str, chances: Mapping[str, Fraction], y_label: str
) -> Curves | None:
    quantity = game.glossary[name]
    x_label = "Total reward" if name == "reward_distribution" else spoken(quantity.keys[0]).capitalize()
    # Long names would not all fit under the bars, and the table has them anyway.
    names_fit = len(chances) <= _MOST_NAMED and len(chances) * (max(map(len, chances)) + 2) <= 44
    # On a scale, the bars of two far numbers would be as wide as ranges.
    if all(map(_NUMBER.fullmatch, chances)) and not (len(chances) == 2 and names_fit):
        keys = visible_keys({key: chances[key] for key in sorted(chances, key=to_fraction)})
        if len(keys) > _MOST_BARS:
            return None
        series, names = exact_and_simulated(game, name, "bars", keys), []
    elif names_fit:
        names = list(chances)
        series = exact_and_simulated(game, name, "bars", names, range(len(names)))
    else:
        return None
    caption = f"{quantity.meaning}." + " Dots are simulated." * (len(series) > 1)
    is_telling = len(chances) > 2 and len(set(chances.values())) > 1
    return Curves(
        f"A bar chart. {quantity.meaning}.", x_label, y_label, series, names, caption=caption * is_telling
    )


def figures(game: StoredGame) -> dict[str, Figure]:
    solved = game.solution
    assert isinstance(solved, Solved)
    found = dict(_strategy_figures(solved))
    if handout := Handout.of(solved):
        found["best_replies"] = handout.best_reply_diagram()
    maps = {name: figure for name, figure in found.items() if isinstance(figure, MoveMap) and figure.caption}
    has_map_each = len(maps) == solved.model.seats > 1
    if has_map_each and len({tuple(map(tuple, own.rows())) for own in maps.values()}) == 1:
        shared = "Each player’s" + maps["policy_1"].caption.removeprefix(f"{solved.model.players[0]}’s")
        found |= {name: replace(figure, caption=shared) for name, figure in maps.items()}
    y_label = "Share of the visits" if solved.model.never_ends else "Chance"
    tables = {f"ask_{name}": name for name in solved.model.questions}
    if not solved.quantities.get("is_probability") and not solved.model.pays_means:
        tables["reward_distribution"] = "reward_distribution"
    for figure, name in tables.items():
        if isinstance(chances := solved.quantities.get(name), dict) and len(chances) > 1:
            found[figure] = _chance_chart(game, name, chances, y_label)
    return {name: figure for name, figure in found.items() if figure}

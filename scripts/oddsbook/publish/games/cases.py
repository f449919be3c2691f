"""A player's strategy as a reader meets it: the cases that they must be ready for, and a table of those."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from oddsbook.check.best_reply import best_reply
from oddsbook.exact.columns import Array
from oddsbook.exact.rational import to_fraction
from oddsbook.model import graphs
from oddsbook.model.model import Mix
from oddsbook.model.solved import Intervals, Solved
from oddsbook.solve import floats
from oddsbook.solve.short_rules.choices import Choices

_MOST_COLUMNS = 6
_MOST_CASES = 40
_BLANK = "none"
# Near the edge of an endless game's explored states, the bounds agree to fewer bits than this.
_TELLING_BITS = 10

# Each choice that is made, by name, with its chance.
Plays = tuple[tuple[str, Fraction], ...]


@dataclass(frozen=True)
class Case:
    """A state or, with secrets, an information set."""

    number: int
    words: str
    plays: Plays
    # How often a game comes here. It is exact with secrets, and otherwise only ranks the cases.
    chance: Fraction | float
    # The parts of what the player sees, by name.
    seen: Mapping[str, int | str]
    # What the player saw and chose before, if what they see now does not settle the mix.
    earlier: str = ""


@dataclass(frozen=True)
class CaseTable:
    """Each row has its words, and what is played in each column. Without `columns` it has one cell."""

    columns: list[str]
    rows: list[tuple[str, list[Plays]]]
    is_whole: bool

    @property
    def has_mixes(self) -> bool:
        return any(len(cell) > 1 for _, cells in self.rows for cell in cells)


def _plays(choices: Sequence[str], mix: Mix) -> Plays:
    return tuple((choices[index], to_fraction(chance)) for index, chance in sorted(mix.items()))


def is_telling(solved: Solved, states: Array) -> Array:
    """Marks the states whose stored move says something about the rules."""
    if solved.model.explored is None or not isinstance(values := solved.values, Intervals):
        return np.ones(len(states), bool)
    low, high = values.low[states].astype(object), values.high[states].astype(object)
    return np.asarray((high - low) << _TELLING_BITS <= np.maximum(np.abs(low), 1 << values.bits), bool)


def _open_cases(solved: Solved, player: int) -> tuple[list[Case], bool]:
    """The cases that play meets most often, and whether no play by the others can lead to any more."""
    model, choices = solved.model, Choices(solved, player)
    shares = choices.shares_with(choices.played)
    allowed = (shares > 0) | (model.chooser < 0)[model.owners]
    states = np.flatnonzero(graphs.reached(graphs.links(model, allowed)) & model.chooses(player))
    is_whole = len(states) <= _MOST_CASES and model.explored is None
    states = states[is_telling(solved, states)]
    visits = floats.visits(model, shares)
    cases = []
    for state in sorted(states[np.argsort(-visits[states].astype(np.float32), kind="stable")[:_MOST_CASES]]):
        menu, mix = model.menu(state), solved.strategy.own_mix(model, state, player)
        plays = _plays(menu.decisions[menu.choosers.index(player)].choices, mix)
        cases.append(Case(int(state), model.words[state], plays, float(np.float32(visits[state])), {}))
    return cases, is_whole


def hidden_cases(solved: Solved, player: int) -> list[Case]:
    """Every information set to which the player's own strategy can lead, in the order of play."""
    model, sets = solved.model, solved.model.information_sets
    behaviour = solved.strategy.behaviour(model)
    # The chance that the player's own choices allow each set, and that luck and the others do.
    own: dict[int, Fraction] = {}
    others = best_reply(model, behaviour, player).reach
    for number, known in enumerate(sets):
        if known.player == player and known.previous is None:
            own[number] = Fraction(1)
        elif known.player == player and known.previous:
            before, index = known.previous
            if before in own and index in behaviour[before]:
                own[number] = own[before] * to_fraction(behaviour[before][index])
    plays = {number: _plays(sets[number].choices, behaviour[number]) for number in own}
    by_sight = defaultdict(set)
    for number in own:
        by_sight[sets[number].words].add(plays[number])
    cases = []
    for number, share in own.items():
        known, chance = sets[number], share * to_fraction(others.get(number, 0))
        earlier = model.remembered(known) if len(by_sight[known.words]) > 1 else ""
        cases.append(Case(number, known.words, plays[number], chance, known.seen, earlier))
    return cases


def _said(name: str, part: int | str) -> str:
    return str(part) if re.fullmatch(r"part \d+", name) else f"{name}: {part}"


def _row_words(case: Case, column: str | None) -> str:
    """Blank parts go unsaid."""
    rest = (_said(name, part) for name, part in case.seen.items() if name != column and part != _BLANK)
    words = case.words if column is None else "; ".join(rest) or "at first"
    return f"{words} (earlier, {case.earlier})" if case.earlier else words


def _column(cases: Sequence[Case]) -> str | None:
    """The part of what is seen that leaves the fewest rows, which tends to be the player's secret."""
    if len({tuple(case.seen) for case in cases}) != 1 or len(cases[0].seen) < 2:
        return None
    parts = {name: {case.seen[name] for case in cases} for name in cases[0].seen}
    # What can be blank, such as the bets so far, is a stage of the game and belongs in the rows.
    fitting = [name for name, own in parts.items() if 1 < len(own) <= _MOST_COLUMNS and _BLANK not in own]
    return min(fitting, key=lambda name: len({_row_words(case, name) for case in cases}), default=None)


def case_table(solved: Solved, player: int, most_words: int) -> CaseTable:
    """In the order of play. If the rows do not all fit, it has those that play meets most often."""
    cases, is_whole = (
        (hidden_cases(solved, player), True) if solved.model.has_secrets else _open_cases(solved, player)
    )
    column = _column(cases)
    parts = list(dict.fromkeys(case.seen[column] for case in cases)) if column else []
    if all(isinstance(part, int) for part in parts):
        parts.sort()
    grouped: dict[tuple[str, int], dict[int, Case]] = defaultdict(dict)
    for case in cases:
        # Two cases can have the same words, and must not share a cell unless they are played alike.
        words, place = _row_words(case, column), parts.index(case.seen[column]) if column else 0
        is_apart = grouped[words, 0].get(place, case).plays != case.plays
        grouped[words, case.number + 1 if is_apart else 0][place] = case
    kept: set[tuple[str, int]] = set()
    for row in sorted(grouped, key=lambda row: -sum(case.chance for case in grouped[row].values())):
        cells = [case.plays for case in grouped[row].values()]
        most_words -= len(row[0].split())
        most_words -= sum(len(name.split()) + (len(cell) > 1) for cell in cells for name, _ in cell)
        if kept and most_words < 0:
            break
        kept.add(row)
    rows = [
        (row[0], [own[place].plays if place in own else () for place in range(len(parts) or 1)])
        for row, own in grouped.items()
        if row in kept
    ]
    return CaseTable(
        [_said(column or "", part) for part in parts], rows, is_whole and len(kept) == len(grouped)
    )

"""Picks the states that a reader should see, and works one step of the recursion in numbers."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from oddsbook.exact.rational import to_fraction
from oddsbook.frontends.rules.labels import sort_key
from oddsbook.model.flows import Floats, Indices
from oddsbook.publish.strategy.best_moves import BestMoves
from oddsbook.publish.strategy.playbook import Decision, Option, Playbook

MOST_ROWS_WHOLE = 24
ROWS_OF_A_SELECTION = 10
_MOVES_WITH_ROWS, _ROWS_FOR_EACH_MOVE = 3, 3
_CLOSEST = 4
# A close decision is worth showing if play meets it this often, beside the likeliest decision.
_LEAST_SHARE_MET = 1e-3
_MOST_OUTCOMES = 8
_SHORT = 1_000
_MOST_PARTS = 4


@dataclass(frozen=True)
class StateTable:
    """`columns` names the parts of the state. It is empty where the rows do not share a few."""

    rows: list[Decision]
    columns: list[str]
    is_whole: bool

    @property
    def has_ties(self) -> bool:
        return any(row.tied for row in self.rows)


def state_table(book: Playbook, states: Iterable[int], is_whole: bool) -> StateTable:
    """A whole table is in the order of its states. A selection keeps the order given."""
    listed = list(map(int, states))
    if is_whole:
        listed.sort(key=lambda state: sort_key(book.graph.states[state]))
    rows = list(map(book.decision, listed))
    shapes = {tuple(row.parts) for row in rows}
    columns = list(shapes.pop()) if len(shapes) == 1 else []
    return StateTable(rows, columns if len(columns) <= _MOST_PARTS else [], is_whole)


def highest(scores: Floats, count: int) -> Indices:
    """Floats that differ only by rounding keep their order, so that every machine shows the same rows."""
    return np.argsort(-scores.astype(np.float32), kind="stable")[:count]


def _margins(book: Playbook) -> Floats:
    """What the best of the worse moves loses in each choice, or 0 if none does."""
    losses = book.choices.losses
    margins: Floats = book.choices.over_moves(np.minimum, np.where(losses > 0, losses, np.inf))
    return np.where(np.isinf(margins), 0, margins)


def main_table(book: Playbook) -> StateTable:
    """Every decision, or those with the most at stake. Without choices, every state or the likeliest."""
    choices = book.choices
    states = choices.states if len(choices) else np.flatnonzero(~choices.flows.is_over)
    if len(states) <= MOST_ROWS_WHOLE:
        return state_table(book, states, is_whole=True)
    if not len(choices):
        return state_table(book, states[highest(book.state_visits[states], ROWS_OF_A_SELECTION)], False)
    stakes = choices.visits * _margins(book)
    scores = stakes / stakes.max() if stakes.any() else choices.visits
    ranked = highest(scores, int(np.count_nonzero(scores)))
    # The weightiest decisions often share one move, so each of the first few moves gets some rows.
    names = BestMoves(choices).name_numbers(ranked, choices.played[ranked])
    leading = names[np.sort(np.unique(names, return_index=True)[1])][:_MOVES_WITH_ROWS]
    places = [place for name in leading for place in np.flatnonzero(names == name)[:_ROWS_FOR_EACH_MOVE]]
    places = list(dict.fromkeys([*places, *range(len(ranked))[:ROWS_OF_A_SELECTION]]))[:ROWS_OF_A_SELECTION]
    return state_table(book, states[ranked[sorted(places)]], is_whole=False)


def closest_decisions(book: Playbook) -> StateTable:
    """Among the decisions that play often meets, those where a worse move loses least.

    In a game that is all but won or lost every gap in a chance is small, so it counts against what is open.
    """
    choices, margins = book.choices, _margins(book)
    rows = np.flatnonzero((margins > 0) & (choices.visits >= _LEAST_SHARE_MET * choices.visits.max()))
    gaps = margins[rows]
    if choices.values.min() >= 0 and choices.values.max() <= 1:
        chances = choices.values[choices.states[rows]]
        gaps = gaps / (gaps + np.minimum(chances, 1 - chances))
    ranked = rows[highest(-np.log(gaps), len(rows))]
    # States with the same gap would say one thing twice.
    _, firsts = np.unique(margins[ranked].astype(np.float32), return_index=True)
    shown = ranked[np.sort(firsts)[:_CLOSEST]]
    return state_table(book, choices.states[shown[np.argsort(margins[shown])]], is_whole=False)


@dataclass(frozen=True)
class Outcome:
    """With `count` above 1, it stands for several outcomes, and has their mean reward and value."""

    chance: Fraction
    words: str
    reward: Fraction
    value: Fraction
    count: int = 1

    @property
    def total(self) -> Fraction:
        return self.reward + self.value


@dataclass(frozen=True)
class WorkedStep:
    decision: Decision
    moves: list[tuple[Option, list[Outcome]]]

    @property
    def pays(self) -> bool:
        return any(outcome.reward for _, outcomes in self.moves for outcome in outcomes)


def worked_step(book: Playbook, candidates: list[Decision]) -> WorkedStep:
    """The move played and the best worse one, in the first candidate that is short but not trivial."""
    steps = []
    for decision in candidates:
        options = [decision.played, *filter(None, [decision.runner_up])]
        steps.append(WorkedStep(decision, [(o, _outcomes(book, decision.state, o.index)) for o in options]))

    def flaws(step: WorkedStep) -> tuple[bool, ...]:
        outcomes = [outcome for _, listed in step.moves for outcome in listed]
        return (
            step.decision.runner_up is None,
            len(outcomes) == len(step.moves) or not any(outcome.value for outcome in outcomes),
            not all(option.worth for option, _ in step.moves),
            any(outcome.count > 1 for outcome in outcomes),
            any(outcome.value.denominator > _SHORT for outcome in outcomes),
        )

    return min(steps, key=flaws)


def _outcomes(book: Playbook, state: int, move: int) -> list[Outcome]:
    chances: dict[tuple[int, Fraction], Fraction] = defaultdict(Fraction)
    for chance, target, reward in book.graph.move(state, move).outcomes():
        chances[target, to_fraction(reward)] += to_fraction(chance)
    values = book.choices.solved.values
    outcomes = [
        Outcome(chances[target, reward], book.words(target), reward, to_fraction(values[target]))
        for target, reward in sorted(chances, key=lambda key: (sort_key(book.graph.states[key[0]]), key[1]))
    ]
    if len(outcomes) <= _MOST_OUTCOMES + 1:
        return outcomes
    outcomes.sort(key=lambda outcome: -outcome.chance)
    shown, rest = outcomes[: _MOST_OUTCOMES - 1], outcomes[_MOST_OUTCOMES - 1 :]
    share = sum((outcome.chance for outcome in rest), Fraction(0))
    mean_reward = sum(outcome.chance * outcome.reward for outcome in rest) / share
    mean_value = sum(outcome.chance * outcome.value for outcome in rest) / share
    return [*shown, Outcome(share, "", mean_reward, mean_value, len(rest))]

"""What the players of a program know, and the game that remains once some plays are left out."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from oddsbook.check.equilibrium import q_value
from oddsbook.exact.columns import Array, objects
from oddsbook.model import graphs
from oddsbook.model.builder import narrowed
from oddsbook.model.model import Model, Refusal, firsts_of
from oddsbook.model.solved import Play
from oddsbook.model.strategy import alone

# No front end imports a solver, so it is handed one. What it finds is checked before it is relied on.
Solver: TypeAlias = Callable[[Model], Play]
_MOST_STEPS = 3_000_000


def knows_the_state(model: Model, views: Mapping[int, Hashable], games: Sequence[Hashable]) -> bool:
    """Whether, at each decision, what the player sees and remembers tells them the game that is left.

    By induction it does, if the decisions that can follow each of their choices all look different.
    """

    def are_told_apart(states: Sequence[int]) -> bool:
        return len({views[state] for state in states}) == len(
            {(views[state], games[state]) for state in states}
        )

    ends, targets, steps = model.first_outcome.tolist(), model.targets.tolist(), 0
    first_move, chooser = model.first_move.tolist(), model.chooser.tolist()
    for player in range(model.seats):
        own = [state for state in views if chooser[state] == player]
        if are_told_apart(own):
            continue
        moves = (move for state in own for move in range(first_move[state], first_move[state + 1]))
        for firsts in {(0,), *(tuple(targets[ends[move] : ends[move + 1]]) for move in moves)}:
            met, waiting = set(firsts), list(firsts)
            for state in waiting:
                if chooser[state] != player:
                    waiting += (
                        new := set(targets[ends[first_move[state]] : ends[first_move[state + 1]]]) - met
                    )
                    met |= new
            steps += len(met)
            if steps > _MOST_STEPS or not are_told_apart(
                [state for state in met if chooser[state] == player]
            ):
                return False
    return True


def _worths(model: Model, play: Play, states: Collection[int]) -> dict[int, tuple[Any, ...]]:
    """Of each move, to whoever chooses, and higher for a better one."""
    worths, values = {}, list(map(list, play.values))
    for player in range(model.seats):
        column, sign = model.aim(player)
        own = (state for state in states if model.chooser[state] == player)
        for state, moves in model.moves_by_state(own, column).items():
            worths[state] = tuple(sign * q_value(move, values[column]) for move in moves)
    return worths


def plays_by_sight(model: Model, views: Mapping[int, Hashable], solver: Solver, is_strict: bool) -> bool:
    """Whether the best play of those who see everything uses only what the real players do.

    If that `is_strict`, nothing unseen changes even what a move is worth.
    """
    try:
        play = solver(model)
    except Refusal:
        return False
    is_met = graphs.reached(graphs.links(model, play.strategy.is_played(model) if model.seats == 1 else None))
    alike, worths = defaultdict(list), _worths(model, play, views)
    for state, view in views.items():
        alike[view].append(state)
    for states in alike.values():
        rows = {worths[state] for state in states}
        # After a mistake too, one move must be best in all that look alike.
        best = set.intersection(*({move for move, own in enumerate(row) if own == max(row)} for row in rows))
        played = {play.strategy.policy[state] for state in states if is_met[state]}
        if not best or len(played) > 1 or (is_strict and len(rows) > 1):
            return False
    return True


def conditioned(model: Model, left_out: int, solver: Solver) -> tuple[Model, Array]:
    """The game, given that it does not end in `left_out`. Also the old number of each of its states.

    This is Doob's transform: an outcome's weight is multiplied by its chance of being kept.
    """
    is_kept = model.is_over & (np.arange(len(model)) != left_out)
    keeping = replace(
        model,
        payoffs=[(0,) * model.seats, (1,) * model.seats],
        payoff_of=is_kept[model.targets].astype(np.int8),
    )
    chances = objects(solver(alone(keeping, 0, 1)).values[0]) + is_kept.astype(int)
    if not chances[0]:
        raise Refusal("`play` returns None in every game.", 0)
    weights, ends = list[int](), model.first_outcome.tolist()
    for move, state in enumerate(model.owners.tolist()):
        own = slice(ends[move], ends[move + 1])
        shares = objects(model.weights[own]) * chances[model.targets[own]]
        if sum(shares) != chances[state] * sum(model.weights[own].tolist()):
            raise Refusal(
                "a choice changes the chance that `play` returns None, so the condition has no one meaning.",
                state,
            )
        scale = math.lcm(*(int(share.q) for share in shares))
        weights += (int((share * scale).p) for share in shares)
    is_possible, states = np.array(list(map(bool, weights))), np.flatnonzero(chances.astype(bool))
    counts = np.add.reduceat(is_possible.astype(np.int32), model.first_outcome[:-1])
    words = model.outcome_words
    return replace(
        model,
        menu_of=model.menu_of[states],
        first_outcome=firsts_of(counts[counts > 0]),
        targets=np.searchsorted(states, model.targets[is_possible]).astype(np.int32),
        weights=narrowed(list(filter(None, weights))),
        payoff_of=model.payoff_of[is_possible],
        outcome_words=words and replace(words, codes=words.codes[is_possible]),
    ), states

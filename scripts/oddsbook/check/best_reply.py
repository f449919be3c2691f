"""Proves strategies optimal in a game with secrets: no player's best reply gains anything."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from flint import fmpq

from oddsbook.check.equilibrium import BELLMAN, Disproved, exact, gaps, require_none
from oddsbook.check.wellformed import require, require_play
from oddsbook.model.model import Choice, Mix, Model
from oddsbook.model.solved import Play
from oddsbook.model.strategy import left_to

NO_REPLY = "No player's best reply gains anything"
_ZERO, _ONE = fmpq(0), fmpq(1)


class BestReply(NamedTuple):
    """`value` is the total that the replying player cares for: between opponents, the first player's."""

    value: fmpq
    # The index of a best choice, for each set of the replying player that the others' play can lead to.
    choices: dict[int, int]
    # For each of those sets, the chance that luck and the others lead to it.
    reach: Mapping[int, fmpq]
    # For each choice there, the rewards from then on, times that chance.
    gains: Mapping[Choice | None, fmpq]


def best_reply(tree: Model, behaviour: Sequence[Mix], player: int) -> BestReply:
    """Reads only the others' part of `behaviour`. Perfect recall lets later sets be settled first."""
    gains, met = _rewards_by_latest_choice(tree, behaviour, player)
    best_of, choices = max if tree.aim(player)[1] > 0 else min, {}
    for number in sorted(met, reverse=True):
        known = tree.information_sets[number]
        worths = [gains[number, index] for index in range(len(known.choices))]
        choices[number] = worths.index(best_of(worths))
        gains[known.previous] += worths[choices[number]]
    return BestReply(gains[None], choices, met, gains)


def _first_to_last(tree: Model) -> list[int]:
    """By Kahn's method: only a cycle keeps nodes from being removed, sources first."""
    entries = np.bincount(tree.targets, minlength=len(tree)).tolist()
    targets, ends = tree.targets.tolist(), tree.first_outcome[tree.first_move].tolist()
    removed = [] if entries[0] else [0]
    for node in removed:
        for target in targets[ends[node] : ends[node + 1]]:
            entries[target] -= 1
            if not entries[target]:
                removed.append(target)
    require(len(removed) == len(tree), "model: a game with secrets has a cycle")
    return removed


def _rewards_by_latest_choice(
    tree: Model, behaviour: Sequence[Mix], player: int
) -> tuple[dict[Choice | None, fmpq], dict[int, fmpq]]:
    """The rewards and the sets met, each weighted by the chance that luck and the others lead there."""
    assert tree.set_of is not None
    gains: dict[Choice | None, fmpq] = defaultdict(fmpq)
    met: dict[int, fmpq] = defaultdict(fmpq)
    reach, latest = {0: _ONE}, dict[int, Choice | None]({0: None})
    set_of, is_over = tree.set_of.tolist(), tree.is_over.tolist()
    moves = tree.moves_by_state(range(len(tree)), tree.aim(player)[0])
    for node in filter(reach.__contains__, _first_to_last(tree)):
        turns = list(zip(tree.menu(node).decisions, set_of[node], strict=False))
        for number in (number for decision, number in turns if decision.player == player):
            require(tree.information_sets[number].previous == latest[node], "model: a player forgets")
            met[number] += reach[node]
        for index, (targets, weights, scale, rewards) in enumerate(moves[node]):
            share, choice = reach[node], latest[node]
            for (chooser, _, picks), number in turns:
                if chooser == player:
                    choice = number, picks[index]
                else:
                    share *= behaviour[number].get(picks[index], _ZERO)
            for target, weight, reward in zip(targets, weights, rewards, strict=True) if share else ():
                chance = share if weight == scale else share * weight / scale
                if reward:
                    gains[choice] += chance * reward
                if not is_over[target]:
                    reach[target] = reach[target] + chance if target in reach else chance
                    if latest.setdefault(target, choice) != choice:
                        require(False, "model: a player forgets")
    return gains, met


def proved_behaviour(tree: Model, play: Play) -> list[Mix]:
    """The mix of each information set. Nobody may play by what they have not seen."""
    assert tree.set_of is not None
    require_play(tree, play)
    require(tree.set_of.ndim == 2 and len(tree.set_of) == len(tree), "model: expected sets for each node")
    behaviour: dict[int, Mix] = {}
    for node, numbers in enumerate(tree.set_of.tolist()):
        if decisions := tree.menu(node).decisions:
            require(len(decisions) <= len(numbers), "model: a decision is in no information set")
            for (player, choices, _), mix, number in zip(
                decisions, play.strategy.at(tree, node), numbers, strict=False
            ):
                known = tree.information_sets[number] if 0 <= number < len(tree.information_sets) else None
                if (
                    not known
                    or (known.player, known.choices) != (player, choices)
                    or (known.previous or (-1,))[0] >= number
                ):
                    require(False, "model: a decision does not fit its information set")
                if behaviour.setdefault(number, mix) != mix:
                    raise Disproved("Each player goes only by what they have seen", state=tree.label(node))
    require(len(behaviour) == len(tree.information_sets), "model: an information set has no node")
    return [behaviour[number] for number in range(len(behaviour))]


def prove_tree(tree: Model, play: Play) -> None:
    """Raises `Disproved` unless the values are those of the strategies, and nobody can do better."""
    behaviour, chain = proved_behaviour(tree, play), left_to(tree, play.strategy, None)
    for column, values in enumerate(play.values):
        require_none(BELLMAN, tree, chain.owners[gaps(chain, exact(values), column) != 0])
    for player in range(tree.seats):
        if gain := abs(best_reply(tree, behaviour, player).value - play.values[tree.aim(player)[0]][0]):
            raise Disproved(NO_REPLY, player=player + 1, exploitability=gain)

"""Proves a pair of strategies optimal in a game tree: neither opponent's best reply gains anything."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from flint import fmpq

from oddsbook.check.audit import Audit
from oddsbook.model.behaviour import played
from oddsbook.model.certificates import Column, UnreadableCertificate, read_certificate
from oddsbook.model.equilibrium import player_values
from oddsbook.model.game_tree import Behaviour, Choice, GameTree
from oddsbook.model.solved_game import SolvedGame

_ZERO, _ONE = fmpq(0), fmpq(1)


@dataclass(frozen=True)
class TreeCertificate:
    """For each information set, the chance of each choice. Zeros at the end are left out."""

    behaviour: list[Column]


class BestReply(NamedTuple):
    """`value` is the first player's total against the reply, whoever makes it."""

    value: fmpq
    # The index of a best choice, for each set of the replying player that the other's play can lead to.
    choices: dict[int, int]
    # For each of those sets, the chance that luck and the other player lead to it.
    reach: Mapping[int, fmpq]
    # For each choice there, the first player's rewards from then on, times that chance.
    gains: Mapping[Choice | None, fmpq]


def best_reply(tree: GameTree, behaviour: Behaviour, player: int) -> BestReply:
    """Reads only the other player's part of `behaviour`. Perfect recall lets later sets be settled first."""
    gains, met = _rewards_by_latest_choice(tree, behaviour, player)
    best_of = max if (player == 0) != tree.graph.minimises else min
    choices = {}
    for number in sorted(met, reverse=True):
        known = tree.information_sets[number]
        worths = [gains[number, index] for index in range(len(known.choices))]
        choices[number] = worths.index(best_of(worths))
        gains[known.previous] += worths[choices[number]]
    return BestReply(gains[None], choices, met, gains)


def _rewards_by_latest_choice(
    tree: GameTree, behaviour: Behaviour, player: int
) -> tuple[dict[Choice | None, fmpq], dict[int, fmpq]]:
    """The rewards and the sets met, each weighted by the chance that luck and the other player lead there."""
    gains: dict[Choice | None, fmpq] = defaultdict(fmpq)
    reach = {0: _ONE}
    latest: dict[int, Choice | None] = {0: None}
    met: dict[int, fmpq] = defaultdict(fmpq)
    for node in tree.order:
        if node not in reach:
            continue
        for turn in tree.turns[node]:
            if turn.player == player:
                met[turn.information_set] += reach[node]
        for index in range(len(tree.graph.menus[node].names)):
            weight, choice = reach[node], latest[node]
            for chooser, information_set, picks in tree.turns[node]:
                if chooser == player:
                    choice = information_set, picks[index]
                else:
                    weight *= behaviour[information_set].get(picks[index], _ZERO)
            if weight:
                targets, lottery = tree.graph.move(node, index)
                shares = [weight * chance for chance in lottery.chances] if len(targets) > 1 else [weight]
                for share, target, reward in zip(shares, targets, lottery.rewards, strict=True):
                    if reward:
                        gains[choice] += share * reward
                    if not tree.graph.is_over(target):
                        reach[target] = reach[target] + share if target in reach else share
                        latest[target] = choice
    return gains, met


def stored_behaviour(tree: GameTree, certificate: Mapping[str, Any]) -> Behaviour:
    stored, sets = read_certificate(TreeCertificate, certificate).behaviour, tree.information_sets
    if len(stored) != len(sets):
        raise UnreadableCertificate(f"behaviour: {len(stored):,} mixes for {len(sets):,} information sets")
    for number, (chances, known) in enumerate(zip(stored, sets, strict=True)):
        if len(chances) > len(known.choices) or sum(chances, _ZERO) != 1 or min(chances) < 0:
            raise UnreadableCertificate(f"behaviour.{number}: not a mix of {len(known.choices)} choices")
    return [{index: chance for index, chance in enumerate(chances) if chance} for chances in stored]


def prove_tree(tree: GameTree, certificate: Mapping[str, Any], audit: Audit) -> SolvedGame | None:
    """The game under the stored strategies, or None if either can be exploited."""
    behaviour = stored_behaviour(tree, certificate)
    solved = played(tree, behaviour)
    exploitability = sum(
        (abs(best_reply(tree, behaviour, player).value - solved.values[0]) for player in (0, 1)), _ZERO
    )
    audit.require(
        "Neither player's best reply gains anything against the other's strategy",
        exploitability == 0,
        ["value"],
        exploitability=exploitability,
        information_sets=len(behaviour),
        nodes=len(tree.graph),
    )
    if exploitability:
        return None
    audit.same(
        "Both strategies, played out over the whole tree",
        value=solved.values[0],
        player_values=player_values(solved),
        tie_states=None,
        tie_conflicts=0,
    )
    return solved

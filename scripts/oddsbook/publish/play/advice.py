"""For each decision of one player: what best play does there, and what each choice loses."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from flint import fmpq

from oddsbook.check.best_reply import best_reply
from oddsbook.exact.rational import to_fmpq
from oddsbook.model.behaviour import behaviour_of
from oddsbook.model.equilibrium import direction
from oddsbook.model.game_tree import GameTree
from oddsbook.model.replies import seat
from oddsbook.model.solved_game import SolvedGame
from oddsbook.model.strategy import Mix, worth

_ZERO = fmpq(0)
# A loss is printed to three digits, so it counts only if it is this many times the values' error.
_LEAST_LOSS = 10**4


@dataclass(frozen=True)
class Advice:
    """A loss is the player's own, on average, if the others keep to their strategies."""

    best: dict[Hashable, fmpq]
    losses: dict[Hashable, fmpq]


def _advice(
    choices: Sequence[Hashable], worths: Sequence[fmpq], mix: Mix, minimises: bool, noise: fmpq = _ZERO
) -> Advice:
    target = min(worths) if minimises else max(worths)
    losses = [loss if (loss := abs(target - own)) > noise else _ZERO for own in worths]
    if noise:
        # A mix that guarantees bounds leaves its own choices a little apart in worth.
        losses = [_ZERO if index in mix else loss for index, loss in enumerate(losses)]
    elif any(losses[index] for index in mix):
        # An optimal strategy may do anything after a mistake of its own, which it never makes.
        mix = {worths.index(target): fmpq(1)}
    best = {choices[index]: chance for index, chance in sorted(mix.items())}
    return Advice(best, dict(zip(choices, losses, strict=True)))


def _in_the_open(solved: SolvedGame, player: int) -> Iterator[tuple[int, Advice]]:
    own = seat(solved, player) if solved.graph.players else solved
    noise = to_fmpq(solved.error * _LEAST_LOSS)
    for state, menu in enumerate(own.graph.menus):
        if menu.choosers:
            worths = [worth(move, own.values) for move in own.graph.moves(state)]
            yield state, _advice(menu.names, worths, own.strategy.at(state), own.graph.minimises, noise)


def _in_the_dark(solved: SolvedGame, tree: GameTree, player: int) -> Iterator[tuple[int, Advice]]:
    """A choice is judged by what the player knows, and not by the hidden state."""
    behaviour, minimises = behaviour_of(solved), direction(tree.graph, player) < 0
    reply, by_set = best_reply(tree, behaviour, player), {}
    for number, reach in reply.reach.items():
        choices = tree.information_sets[number].choices
        worths = [reply.gains[number, index] / reach for index in range(len(choices))]
        by_set[number] = _advice(choices, worths, behaviour[number], minimises)
    for node, turns in enumerate(tree.turns):
        yield from ((node, by_set[turn.information_set]) for turn in turns if turn.information_set in by_set)


def advice_for(solved: SolvedGame, player: int) -> dict[int, Advice]:
    """By state. It may leave out states to which the others' strategies never lead."""
    return dict(_in_the_dark(solved, solved.tree, player) if solved.tree else _in_the_open(solved, player))

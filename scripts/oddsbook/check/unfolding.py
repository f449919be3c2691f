"""The checker's own unfolding of a hidden-information game, in which a memory is written out in full."""

from collections.abc import Hashable
from operator import itemgetter
from typing import cast

from oddsbook.model.game_tree import Choice, GameTree, HiddenGame, InformationSet, Turn, forward_order
from oddsbook.model.state_graph import Menu, StateGraph
from oddsbook.support.progress import Progress

# What a player saw and chose at each of their decisions, in turn.
_Memory = tuple[Hashable, ...]
_BLANK: tuple[_Memory, ...] = ((), ())


def _choosing(menu: Menu) -> dict[int, tuple[Hashable, ...]]:
    """For each player who has a choice, what they choose in each move."""
    if len(menu.choosers) < 2:
        return dict.fromkeys(menu.choosers, menu.names)
    columns = zip(*cast(tuple[tuple[Hashable, ...], ...], menu.names), strict=True)
    return {player: made for player, made in zip(menu.choosers, columns, strict=True) if len(set(made)) > 1}


class _Recall:
    def __init__(self) -> None:
        self.sets: list[InformationSet] = []
        self._numbers: dict[tuple[int, _Memory], int] = {}

    def turn(self, player: int, knows: _Memory, made: tuple[Hashable, ...]) -> Turn | None:
        """`knows` ends with what the player sees now. None if the same knowledge once had other choices."""
        number = self._numbers.setdefault((player, knows), len(self.sets))
        if number == len(self.sets):
            choices = tuple(dict.fromkeys(made))
            self.sets.append(InformationSet(player, knows[-1], choices, self._previous(player, knows)))
        choices = self.sets[number].choices
        if made == choices:
            return Turn(player, number, range(len(made)))
        return Turn(player, number, list(map(choices.index, made))) if set(made) == set(choices) else None

    def _previous(self, player: int, knows: _Memory) -> Choice | None:
        if len(knows) == 1:
            return None
        number = self._numbers[player, knows[:-2]]
        return number, self.sets[number].choices.index(knows[-2])


def unfold_plainly(game: HiddenGame) -> GameTree:
    graph, recall, progress = game.graph, _Recall(), Progress("nodes of the game tree, for the check")
    rank = {state: place for place, state in enumerate(forward_order(graph))}
    if len(rank) < len(graph):
        raise game.mistake(
            min(set(range(len(graph))).difference(rank)), "play can go on for ever before this"
        )
    unfolded, all_turns = StateGraph([], graph.players, graph.minimises), []
    nodes, numbers = [(0, _BLANK)], {(0, _BLANK): 0}
    for state, memories in nodes:
        choosing, turns, moves = _choosing(graph.menus[state]), [], []
        knows = list(memories)
        for player, made in choosing.items():
            knows[player] += (game.sees(state, player),)
            if not (turn := recall.turn(player, knows[player], made)):
                raise game.mistake(state, "the moves differ from those of a state that looks the same")
            turns.append(turn)
        for index, move in enumerate(graph.moves(state)):
            after = knows.copy()
            for player, made in choosing.items():
                after[player] += (made[index],)
            following = [
                (target, _BLANK if graph.is_over(target) else tuple(after)) for target in move.targets
            ]
            for node in sorted(following, key=itemgetter(0)):
                if numbers.setdefault(node, len(nodes)) == len(nodes):
                    nodes.append(node)
            moves.append(([numbers[node] for node in following], move.lottery))
        unfolded.add_state(graph.menus[state], moves)
        unfolded.states.append(graph.states[state])
        all_turns.append(tuple(turns))
        progress.reached(len(all_turns))
        if len(nodes) > game.most_nodes:
            raise game.mistake(state, f"the game tree has passed {game.most_nodes:,} nodes")
    order = sorted(range(len(nodes)), key=lambda node: rank[nodes[node][0]])
    return GameTree(unfolded, recall.sets, all_turns, order)

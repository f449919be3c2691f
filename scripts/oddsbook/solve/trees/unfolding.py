"""Unfolds a state graph by what each player remembers: what they saw and chose at their own decisions."""

from collections.abc import Hashable

from oddsbook.frontends.rules.labels import label
from oddsbook.model.game_tree import Choice, GameTree, HiddenGame, InformationSet, Turn, forward_order
from oddsbook.model.matrix_game import Decision, decisions_in
from oddsbook.model.state_graph import StateGraph
from oddsbook.support.errors import clipped
from oddsbook.support.progress import Progress

# A state, and each player's latest choice, which implies all their earlier ones.
_Node = tuple[int, Choice | None, Choice | None]


class _InformationSets:
    def __init__(self, game: HiddenGame) -> None:
        self.sets: list[InformationSet] = []
        self._game = game
        self._turns: dict[tuple[int, Hashable, Choice | None], Turn] = {}
        self._first_states: list[int] = []

    def turn(self, state: int, decision: Decision, previous: Choice | None) -> Turn:
        player, choices, picks = decision
        seen = self._game.sees(state, player)
        known = self._turns.get((player, seen, previous))
        if known is None:
            known = self._turns[player, seen, previous] = Turn(player, len(self.sets), picks)
            self.sets.append(InformationSet(player, seen, choices, previous))
            self._first_states.append(state)
        offered = self.sets[known.information_set].choices
        if offered != choices:
            if set(offered) != set(choices):
                raise self._game.mistake(state, self._unlike(known.information_set, choices))
            picks = [offered.index(choices[pick]) for pick in picks]
        return known if picks == known.picks else known._replace(picks=picks)

    def _unlike(self, number: int, choices: tuple[Hashable, ...]) -> str:
        graph, known = self._game.graph, self.sets[number]
        name, other = graph.players[known.player], graph.states[self._first_states[number]]
        here, there = (clipped(", ".join(map(label, names)), 200) for names in (choices, known.choices))
        return (
            f"{name} cannot tell this state from {label(other)}, since in both they see {label(known.seen)}, "
            f"but the moves differ: {here} here, and {there} there. Let `sees` show what decides the moves"
        )


def _ranks(game: HiddenGame) -> list[int]:
    """Each state's place in a forward order."""
    graph, order = game.graph, forward_order(game.graph)
    if len(order) < len(graph):
        fault = (
            "play can come back to this state, so the game has no sure end, and one with hidden information "
            "needs one. Count the rounds in the state, and stop after the last"
        )
        raise game.mistake(_state_on_a_cycle(graph, set(range(len(graph))).difference(order)), fault)
    ranks = [0] * len(graph)
    for rank, state in enumerate(order):
        ranks[state] = rank
    return ranks


def _state_on_a_cycle(graph: StateGraph, unordered: set[int]) -> int:
    """Each unordered state follows another, so going back must repeat."""
    before = {target: state for state in sorted(unordered) for target in graph.successors(state)}
    state, passed = min(unordered), set()
    while state not in passed:
        passed.add(state)
        state = before[state]
    return state


def unfold(game: HiddenGame) -> GameTree:
    graph, ranks, sets = game.graph, _ranks(game), _InformationSets(game)
    unfolded = StateGraph([], graph.players, graph.minimises)
    nodes: list[_Node] = [(0, None, None)]
    numbers = {nodes[0]: 0}
    decisions = {menu: decisions_in(menu) for menu in set(graph.menus)}
    all_turns, progress = [], Progress("nodes of the game tree")

    def number(state: int, latest: list[Choice | None]) -> int:
        node = (state, latest[0], latest[1]) if graph.menus[state].names else (state, None, None)
        if (known := numbers.setdefault(node, len(nodes))) == len(nodes):
            nodes.append(node)
        return known

    for state, *latest in nodes:
        menu, moves = graph.menus[state], []
        turns = tuple([sets.turn(state, decision, latest[decision.player]) for decision in decisions[menu]])
        for index, (targets, lottery) in enumerate(graph.moves(state)):
            for player, information_set, picks in turns:
                latest[player] = information_set, picks[index]
            # Sorted, because the rules may list the outcomes in the order of a set.
            numbered = {target: number(target, latest) for target in sorted(targets)}
            moves.append((map(numbered.__getitem__, targets), lottery))
        unfolded.add_state(menu, moves)
        unfolded.states.append(graph.states[state])
        all_turns.append(turns)
        progress.reached(len(all_turns))
        if len(nodes) > game.most_nodes:
            fault = (
                f"the game tree has passed {game.most_nodes:,} nodes, since a state is a node for each way "
                "in which the players can remember getting there. Shorten the game, or raise `max_states`"
            )
            raise game.mistake(state, fault)
    order = sorted(range(len(nodes)), key=lambda node: ranks[nodes[node][0]])
    return GameTree(unfolded, sets.sets, all_turns, order)

"""Unfolds a game with secrets by what each player remembers seeing and choosing at their own decisions."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from oddsbook.model import graphs
from oddsbook.model.model import Choice, InformationSet, Menu, Model, Refusal, spans
from oddsbook.model.normal_form import MOST_CELLS, NormalForm
from oddsbook.support.errors import clipped
from oddsbook.support.memory import require_room
from oddsbook.support.progress import Progress

_NODES_BETWEEN_LOOKS = 20_000
View = TypeVar("View", bound=Hashable)
# A state, and each player's latest choice, which implies all their earlier ones.
_Node = tuple[int, tuple[Choice | None, ...]]


class Tree(NamedTuple, Generic[View]):
    """A state is one node for each way in which the players can remember getting there.

    Plays that nobody can tell apart share a node, and nothing is remembered once the game is over.
    """

    model: Model
    # The state of each node, and the view of each information set.
    states: list[int]
    views: list[View]


def _real_decisions(menu: Menu) -> Menu:
    """One who has a single choice sees nothing."""
    decisions = tuple(decision for decision in menu.decisions if len(decision.choices) > 1)
    if len(decisions) == 1:
        return Menu.turn(decisions[0].player, decisions[0].choices)
    return Menu(menu.names, decisions)


def _require_small_matrix(game: Model, sets: list[InformationSet]) -> None:
    """The sets found so far give the least that the matrix can be."""
    if game.seats == 2 and not game.has_one_value:
        rows, columns = NormalForm(replace(game, information_sets=sets)).shape
        if rows * columns > MOST_CELLS:
            raise Refusal(
                "the players' totals have no constant sum, and their strategies make a matrix of at least "
                f"{min(rows, 10**9):,} by {min(columns, 10**9):,}. Every equilibrium is found only up to "
                f"{MOST_CELLS:,} cells. Make the game smaller.",
                0,
            )


def unfold(
    game: Model,
    sees: Callable[[int, int], View],
    describe: Callable[[View], tuple[str, dict[str, int | str]]],
    most_nodes: int,
) -> Tree[View]:
    """`sees` takes the numbers of a state and a player. `describe` gives a view's words and named parts."""
    for state in np.flatnonzero(graphs.on_cycles(graphs.links(game)))[:1].tolist():
        raise Refusal(
            "play can come back to this state, so the game has no sure end. One with secrets needs that, and "
            "so does one where players who are no opponents choose at once. "
            "Count the rounds in the state, and stop after the last.",
            state,
        )
    menus, blank = list(map(_real_decisions, game.menus)), (None,) * game.seats
    menu_of, is_over = game.menu_of.tolist(), game.is_over.tolist()
    moves = game.moves_by_state(range(len(game)))
    sets: list[InformationSet] = []
    # The state and the view with which each set was first met.
    firsts: list[tuple[int, View]] = []
    known: dict[tuple[int, View, Choice | None], int] = {}

    def set_number(state: int, player: int, choices: tuple[str, ...], previous: Choice | None) -> int:
        view = sees(state, player)
        if (number := known.setdefault((player, view, previous), len(sets))) == len(sets):
            sets.append(InformationSet(player, choices, previous, *describe(view)))
            firsts.append((state, view))
        elif sets[number].choices != choices:
            here, there = (clipped(", ".join(names), 200) for names in (choices, sets[number].choices))
            raise Refusal(
                f"{game.players[player]} cannot tell this state from {game.label(firsts[number][0])}, since "
                f"in both they see {sets[number].words}, but the moves differ: {here} here, and {there} "
                "there. Let what they see show what decides the moves.",
                state,
            )
        return number

    nodes: list[_Node] = [(0, blank)]
    numbers, targets, progress = {nodes[0]: 0}, list[int](), Progress("nodes of the game tree")
    width, set_of = max(1, *(len(menu.decisions) for menu in menus)), list[list[int]]()
    for state, memories in nodes:
        decisions, latest = menus[menu_of[state]].decisions, list(memories)
        own_sets = [set_number(state, player, choices, memories[player]) for player, choices, _ in decisions]
        for index, move in enumerate(moves[state]):
            for (player, _, picks), number in zip(decisions, own_sets, strict=True):
                latest[player] = number, picks[index]
            following = [(target, blank if is_over[target] else tuple(latest)) for target in move.targets]
            for node in following:
                if numbers.setdefault(node, len(nodes)) == len(nodes):
                    nodes.append(node)
            targets += map(numbers.__getitem__, following)
        set_of.append(own_sets + [-1] * (width - len(own_sets)))
        progress.reached(len(set_of))
        require_room(None, "unfolding its tree")
        if len(set_of) % _NODES_BETWEEN_LOOKS == 0:
            _require_small_matrix(game, sets)
        if len(nodes) > most_nodes:
            raise Refusal(
                f"the game tree has passed {most_nodes:,} nodes, since a state is a node for each way in "
                "which the players can remember getting there. Shorten the game, or raise `max_states`.",
                state,
            )
    states = [state for state, _ in nodes]
    kept, named = game.moves_in(np.array(states)), game.outcome_words
    tree = replace(
        game.with_moves(kept, menus, game.menu_of[states]),
        outcome_words=named and replace(named, codes=named.codes[spans(game.first_outcome, kept)]),
        targets=np.array(targets, np.int32),
        labels=[game.label(state) for state in states] if isinstance(game.labels, list) else (),
        words=[game.words[state] for state in states] if isinstance(game.words, list) else (),
        information_sets=sets,
        set_of=np.array(set_of, np.int32),
    )
    return Tree(tree, states, [view for _, view in firsts])

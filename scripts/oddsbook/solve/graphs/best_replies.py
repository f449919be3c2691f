"""Best-reply iteration on one strongly connected component, for players who are not opponents.

Each in turn takes a best reply to the others, and keeps a move as long as it is among the best. If nobody
changes, the moves are an equilibrium. Such a game may have several, or none without mixing.
"""

from collections.abc import Mapping, Sequence

from flint import fmpq

from oddsbook.solve.graphs import cycles
from oddsbook.solve.graphs.cycles import Graph

_MOST_ROUNDS = 200


class Unsettled(Exception):
    """Best replies go round in circles. The choice in `state` keeps changing."""

    def __init__(self, state: int) -> None:
        super().__init__(state)
        self.state = state


def settle_replies(
    steps: Sequence[Graph], owned: Sequence[Sequence[int]], values: Sequence[dict[int, fmpq]]
) -> dict[int, int]:
    """A move for each state, filling in each player's values. `owned[p]` lists where player p chooses."""
    every_move = {state: range(len(moves)) for state, moves in steps[0].items()}
    cycles.ending_choice(steps[0], every_move, "trapped")
    choice = cycles.ending_policy(steps[0], every_move)
    seen: list[Mapping[int, int]] = []
    while True:
        changed = [
            state for reply in zip(steps, owned, values, strict=True) for state in _reply(choice, *reply)
        ]
        if not changed:
            return choice
        if choice in seen or len(seen) == _MOST_ROUNDS:
            raise Unsettled(changed[0])
        seen.append(dict(choice))


def _reply(choice: dict[int, int], steps: Graph, owned: Sequence[int], values: dict[int, fmpq]) -> list[int]:
    """Policy iteration for one player, in place. Returns the states whose moves it changed."""
    changed: list[int] = []
    while True:
        cycles.evaluate_component({state: steps[state][move] for state, move in choice.items()}, values)
        better = {}
        for state in owned:
            worths = cycles.worths_at(steps, state, choice[state], values)
            if max(worths) > values[state]:
                better[state] = worths.index(max(worths))
        if not better:
            return changed
        choice |= better
        changed += better
        cycles.ending_choice(steps, cycles.only(choice), "gains")

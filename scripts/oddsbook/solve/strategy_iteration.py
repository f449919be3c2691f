"""Several players who take turns, on one strongly connected component.

Between opponents, the minimiser improves until no switch helps, and then the maximiser switches once
(Hoffman and Karp,
1966). Two additions cope with play that never ends. Each player may resign, at a cost beyond any value,
which gives a start from which no cycle traps them. And endless play that pays nothing is worth 0, so a
player who is behind, and whom no single switch helps, switches to stalling if they can force it.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import prod

from flint import fmpq

from oddsbook.solve import cycles
from oddsbook.solve.cycles import Allowed, EndlessPlay, Graph
from oddsbook.solve.linear.sparse_lu import ZERO

# Where resigning leads: no state of the game.
_RESIGNED = -1
_MOST_ROUNDS = 200


@dataclass(frozen=True)
class Contest:
    """`signs[s]` is 1 where the maximiser chooses, -1 where the minimiser does, and else 0.

    `values` holds those of the states outside, and gets those of the component.
    `pays(state, move)` says whether any outcome has a reward, which a mean of 0 can hide.
    """

    steps: Graph
    signs: Mapping[int, int]
    values: dict[int, fmpq]
    pays: Callable[[int, int], bool]

    def best_moves(self, choice: Mapping[int, int]) -> Allowed:
        """`values` must be those of the choice."""
        best: dict[int, list[int]] = {}
        for state, sign in self.signs.items():
            best[state] = [0]
            if sign:
                worths = cycles.worths_at(self.steps, state, choice[state], self.values)
                top = max(worths) if sign > 0 else min(worths)
                best[state] = [move for move, worth in enumerate(worths) if worth == top]
        return best

    def stalling_moves(self, allowed: Allowed, sign: int, is_harmless: Callable[[int], bool]) -> Allowed:
        """Where one player can keep play for ever, unpaid and in harmless states, with the moves that do."""
        free, own = {}, set()
        for state in filter(is_harmless, allowed):
            unpaid = [move for move in allowed[state] if not self.pays(state, move)]
            if self.signs[state] == sign and unpaid:
                free[state] = unpaid
                own.add(state)
            elif len(unpaid) == len(allowed[state]):
                free[state] = unpaid
        return cycles.escapes(self.steps, free, by_every_move=own)[1]


def solve_contest(contest: Contest, proposal: Mapping[int, int]) -> Allowed:
    """Fill in the values, and return each state's best moves. Raises `EndlessPlay` if there are none."""
    if not cycles.escapes(contest.steps, cycles.only(proposal))[1]:
        _evaluate(contest, proposal)
        best = contest.best_moves(proposal)
        if all(move in best[state] for state, move in proposal.items()) and _are_safe(contest, best):
            return best
    steps = contest.steps
    _, trapped = cycles.escapes(steps, {state: range(len(moves)) for state, moves in steps.items()})
    if any(contest.pays(state, move) for state, moves in trapped.items() for move in moves):
        cycles.ending_choice(steps, trapped, "trapped")
    with suppress(EndlessPlay):
        best = _iterate(contest, dict(proposal))
        if _are_safe(contest, best):
            return best
    return _iterate(
        contest, {state: len(steps[state]) if sign else 0 for state, sign in contest.signs.items()}
    )


def _are_safe(contest: Contest, best: Allowed) -> bool:
    return all(safe_moves(contest, best, sign) is not None for sign in (1, -1))


def _evaluate(contest: Contest, choice: Mapping[int, int]) -> None:
    cycles.evaluate_component(
        {state: contest.steps[state][move] for state, move in choice.items()}, contest.values
    )


def _with_resigning(contest: Contest) -> Contest:
    """Adds resigning as each chooser's last move, at a cost above what any play that ends is worth.

    Such play leaves the component within one step for each state, with a chance of at least 1 / tries.
    """
    steps, values = contest.steps, contest.values
    tries = prod(
        int(max(chance.q for chances, _, _ in moves for chance in chances)) for moves in steps.values()
    )
    largest_step = max(abs(reward) for moves in steps.values() for _, _, reward in moves)
    largest_exit = max((abs(value) for state, value in values.items() if state not in steps), default=0)
    cost = tries * len(steps) * largest_step + largest_exit + 1
    values[_RESIGNED] = ZERO
    return replace(
        contest,
        steps={
            state: [*steps[state], ([fmpq(1)], [_RESIGNED], -sign * cost)] if sign else steps[state]
            for state, sign in contest.signs.items()
        },
        pays=lambda state, move: move == len(steps[state]) or contest.pays(state, move),
    )


def _iterate(plain: Contest, choice: dict[int, int]) -> Allowed:
    contest, mover = _with_resigning(plain), 1
    while True:
        _evaluate_endless_too(contest, choice, mover)
        best = contest.best_moves(choice)
        replies = {state: [choice[state]] if contest.signs[state] > 0 else best[state] for state in choice}
        if switches := _switches(contest, choice, replies, -1):
            mover = -1
        elif switches := _switches(contest, choice, best, 1):
            mover = 1
        else:
            break
        choice |= switches
    if resigned := [state for state, move in choice.items() if move == len(plain.steps[state])]:
        raise EndlessPlay("gains", _forced_cycle(plain, choice, resigned))
    return plain.best_moves(choice)


def _switches(contest: Contest, choice: Mapping[int, int], best: Allowed, sign: int) -> dict[int, int]:
    own = [state for state in choice if contest.signs[state] == sign]
    if better := {state: best[state][0] for state in own if choice[state] not in best[state]}:
        return better
    stalling = contest.stalling_moves(best, sign, lambda state: sign * contest.values[state] < 0)
    return {state: stalling[state][0] for state in own if state in stalling}


def closed_classes(steps: Graph, choice: Mapping[int, int]) -> list[Allowed]:
    """The least sets of states that play never leaves."""
    stuck = cycles.escapes(steps, cycles.only(choice))[1]
    return [
        part
        for part in (cycles.components_among(steps, stuck) if stuck else ())
        if all(target in part for state in part for target in steps[state][choice[state]][1])
    ]


def _evaluate_endless_too(contest: Contest, choice: dict[int, int], mover: int) -> None:
    """A closed class that pays favours whoever just switched. The minimiser resigns from it if they can."""
    steps = contest.steps
    idle: set[int] = set()
    for part in closed_classes(steps, choice):
        paying = [state for state in part if contest.pays(state, choice[state])]
        resigning = {state: len(steps[state]) - 1 for state in part if contest.signs[state] < 0}
        if not paying:
            idle.update(part)
        elif mover > 0 and resigning:
            choice |= resigning
        else:
            raise EndlessPlay("gains", cycles.shortest_cycle(steps, part, paying[0], choice[paying[0]]))
    contest.values.update(dict.fromkeys(idle, ZERO))
    _evaluate(contest, {state: move for state, move in choice.items() if state not in idle})


def _forced_cycle(contest: Contest, choice: Mapping[int, int], resigned: list[int]) -> cycles.Cycle:
    """Playing on is even worse than resigning only where it can lead to resigning again."""
    playing_on = {state: moves[0] for state, moves in contest.best_moves(choice).items()}
    played = cycles.only({**choice, **{state: playing_on[state] for state in resigned}})
    for part in cycles.components_among(contest.steps, played):
        for state in sorted(part.keys() & resigned):
            if len(part) > 1 or state in contest.steps[state][playing_on[state]][1]:
                return cycles.shortest_cycle(contest.steps, part, state, playing_on[state])
    raise AssertionError("a player resigned with no cycle to fear")


def safe_moves(contest: Contest, best: Allowed, sign: int) -> Allowed | None:
    """Best moves by which one player denies the other any gain from endless play. None if there are none.

    Those are moves towards an end that the other cannot avoid, or else stalling where that costs nothing.
    """
    safe: dict[int, list[int]] = {}
    left = best
    while left:
        theirs = {state for state in left if contest.signs[state] != sign}
        forced, left = cycles.escapes(contest.steps, left, by_every_move=theirs)
        stalling = contest.stalling_moves(left, sign, lambda state: sign * contest.values[state] <= 0)
        if left and not stalling:
            return None
        safe |= {state: [move] for state, move in forced.items()}
        safe |= {state: list(moves) for state, moves in stalling.items()}
        left = {state: moves for state, moves in left.items() if state not in stalling}
    return {state: moves for state, moves in safe.items() if contest.signs[state] == sign}


class Unsettled(Exception):
    """Best replies go round in circles. The choice in `state` keeps changing."""

    def __init__(self, state: int) -> None:
        super().__init__(state)
        self.state = state


def settle_replies(
    steps: Sequence[Graph], owned: Sequence[Sequence[int]], values: Sequence[dict[int, fmpq]]
) -> dict[int, int]:
    """For players who are not opponents: a move for each state, filling in each one's values.

    Each in turn takes a best reply in the states that they own, and keeps a move while it is among the best.
    If nobody changes, the moves are an equilibrium. There may be several, or none without mixing.
    """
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

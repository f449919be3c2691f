"""The best play of a game without secrets, for any number of players.

Strongly connected components are solved from the last to the first. A lone state takes its chooser's best
move, or is a matrix game. A component with cycles takes policy iteration for one player, strategy iteration
between opponents, and best-reply iteration otherwise.
"""

import math
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

import numpy as np
from flint import fmpq

from oddsbook.exact.columns import Array, Column
from oddsbook.model import graphs
from oddsbook.model.model import Model, Move
from oddsbook.model.solved import Play
from oddsbook.model.strategy import Strategy
from oddsbook.solve import cost, cycles, refusals
from oddsbook.solve.chains import worth
from oddsbook.solve.components import Component, batches_last_first, states_of
from oddsbook.solve.cycles import Allowed, EndlessPlay
from oddsbook.solve.few_cuts import evaluate_by_cuts
from oddsbook.solve.floats import proposed_policy
from oddsbook.solve.linear.matrix_game import solve_matrix
from oddsbook.solve.strategy_iteration import (
    Contest,
    Unsettled,
    closed_classes,
    safe_moves,
    settle_replies,
    solve_contest,
)
from oddsbook.support.memory import TooLarge, require_room
from oddsbook.support.progress import Progress


def best_play(model: Model) -> Play:
    """Raises `refusals.NoValue` if endless play leaves the game without a value."""
    return Induction(model).solve()


class Induction:
    """There is a column of values for each total that someone cares for.

    `is_tied` marks the states with several best moves, and `is_conflict` those where they differ for
    another player.
    """

    def __init__(self, model: Model, max_megabytes: float = math.inf) -> None:
        self._max_megabytes, self._bits = max_megabytes, 0
        self.model, self.strategy = model, Strategy.first_moves(model)
        self.columns = [Column.zeros(len(model)) for _ in range(1 if model.has_one_value else model.seats)]
        self.is_tied, self.is_conflict = np.zeros((2, len(model)), bool)
        self._aims = [model.aim(player) for player in range(model.seats)]
        # The states that best play repeats for ever with nothing paid, each with its cycle.
        self._draws: dict[int, EndlessPlay] = {}
        # For each column: the moves of the states that are being solved in turn, and the values that they
        # need.
        self._moves: list[dict[int, list[Move]]] = []
        self._values: list[dict[int, fmpq]] = []

    def solve(self) -> Play:
        model, batches = self.model, batches_last_first(self.model)
        cyclic = [
            part for batch in batches if isinstance(batch, list) for part in batch if isinstance(part, list)
        ]
        refusals.require_solvable(model, cyclic)
        if any(len(states) > 1 for states in cyclic):
            cost.note_cycles(len(model))
        self._progress, self._done = Progress("states solved", len(model)), 0
        try:
            for batch in batches:
                if isinstance(batch, list):
                    self._solve_in_turn(batch)
                else:
                    self._solve_layer(batch)
            if self._draws:
                for state in graphs.breadth_first(
                    graphs.links(model, self.strategy.is_played(model))
                ).tolist():
                    if state in self._draws:
                        raise self._draws[state]
        except EndlessPlay as endless:
            raise refusals.no_value(model, endless) from None
        except Unsettled as unsettled:
            raise refusals.unsettled(model, unsettled.state) from None
        return Play(self.strategy, list(self.columns))

    def _note(self, states: int, denominator_bits: int) -> None:
        self._done += states
        self._progress.reached(self._done)
        cost.note_denominator(denominator_bits, len(self.model))
        require_room(None, "solving it")
        # Long columns go to disk, so the memory in use does not show their size.
        self._bits += 2 * denominator_bits * states
        if self._bits > self._max_megabytes * 8e6:
            raise TooLarge(
                f"the game is too large: its exact values take more than {self._max_megabytes:,} MB. "
                "Make the game smaller, give `proved_digits`, or raise `max_megabytes`."
            )

    def _solve_layer(self, states: Array) -> None:
        model = self.model
        block, counts = model.block(model.moves_in(states)), model.move_counts[states]
        worths = [
            block.mean(column.take(block.targets), rewards[block.payoff_of])
            for column, rewards in zip(self.columns, model.reward_ratios, strict=False)
        ]
        merits, firsts = worths[0].tops.copy(), np.cumsum(counts) - counts
        for player, (column, sign) in enumerate(self._aims):
            if (column, sign) != (0, 1):
                is_own = model.chooser[block.owners] == player
                merits[is_own] = worths[column].tops[is_own] * sign
        best = np.flatnonzero(merits == np.repeat(np.maximum.reduceat(merits, firsts), counts))
        places = np.searchsorted(best, firsts)
        played, rivals = best[places], np.diff(places, append=len(best))
        self.strategy.policy[states], self.is_tied[states] = played - firsts, rivals > 1
        for values, own in zip(self.columns, worths, strict=True):
            values.put(states, solved := own[played].reduced())
            if len(worths) > 1:
                self.is_conflict[
                    block.owners[best[own.tops[best] != np.repeat(own.tops[played], rivals)]]
                ] = True
        self._note(len(states), solved.bottom.bit_length())

    def _solve_in_turn(self, components: list[Component]) -> None:
        states = [state for component in components for state in states_of(component)]
        self._moves = [self.model.moves_by_state(states, column) for column in range(len(self.columns))]
        needed = self.model.block(self.model.moves_in(np.array(states))).targets
        self._values = [column.by_state(needed) for column in self.columns]
        for component in components:
            if isinstance(component, int):
                self._solve_state(component)
            elif self.model.seats == 1:
                self._solve_alone(component)
            elif self.model.has_one_value:
                self._solve_contest(component)
            else:
                self._settle_replies(component)
            self._note(len(states_of(component)), self._values[0][states_of(component)[0]].q.bit_length())
        for column, values in zip(self.columns, self._values, strict=True):
            column.put_each(states, map(values.__getitem__, states))
        if len(self.columns) > 1:
            self.is_conflict[
                [state for state in states if self.is_tied[state] and self._conflicts(state)]
            ] = True

    def _worths(self, state: int, column: int) -> list[fmpq]:
        return [worth(move, self._values[column]) for move in self._moves[column][state]]

    def _conflicts(self, state: int) -> bool:
        results = list(
            zip(*(self._worths(state, column) for column in range(len(self.columns))), strict=True)
        )
        played, chooser = results[self.strategy.policy[state]], self.model.chooser[state]
        return any(result[chooser] == played[chooser] and result != played for result in results)

    def _solve_state(self, state: int) -> None:
        menu = self.model.menu(state)
        column, sign = self._aims[min(menu.choosers, default=0)]
        worths = self._worths(state, column)
        if len(menu.decisions) > 1:
            value, *mixes = solve_matrix([[sign * worths[move] for move in row] for row in menu.matrix()])
            self._values[0][state] = sign * value
            self.strategy.set(self.model, state, [mixes[player] for player in menu.choosers])
            return
        best = max(worths) if sign > 0 else min(worths)
        self.strategy.policy[state] = move = worths.index(best)
        self.is_tied[state] = worths.count(best) > 1
        for other, values in enumerate(self._values):
            values[state] = best if other == column else worth(self._moves[other][state][move], values)

    def _component(
        self, states: list[int], column: int, sign: int = 1
    ) -> tuple[cycles.Graph, dict[int, fmpq]]:
        """Its moves and the values of where they lead, times `sign`."""
        moves = {state: self._moves[column][state] for state in states}
        targets = {target for own in moves.values() for move in own for target in move.targets}
        return cycles.steps_among(moves, sign), {
            target: sign * self._values[column][target] for target in targets
        }

    def _pays(self, state: int, move: int, column: int = 0) -> bool:
        return any(self._moves[column][state][move].rewards)

    def _play(self, choice: Mapping[int, int]) -> None:
        self.strategy.policy[list(choice)] = list(choice.values())

    def _require_no_stalling(self, player: int, steps: cycles.Graph, best: Allowed) -> None:
        """The player, whose best moves are in `best`, must gain nothing by endless play.

        Also notes their ties.
        """
        (column, sign), policy, chooser = self._aims[player], self.strategy.policy, self.model.chooser
        replies = {s: moves if chooser[s] == player else [int(policy[s])] for s, moves in best.items()}
        if tied := [state for state, moves in replies.items() if len(moves) > 1]:
            self.is_tied[tied] = True
            gains = {state: sign * self._values[column][state] for state in best}
            cycles.require_no_stalling(
                steps, replies, gains, lambda state, move: self._pays(state, move, column)
            )

    def _solve_alone(self, states: list[int]) -> None:
        _, sign = self._aims[0]
        steps, gains = self._component(states, 0, sign)
        best = cycles.solve_component(steps, states, gains)
        self._values[0].update((state, sign * gains[state]) for state in states)
        self._play(cycles.ending_policy(steps, best))
        self._require_no_stalling(0, steps, best)

    def _settle_replies(self, states: list[int]) -> None:
        players = range(self.model.seats)
        steps, values = zip(*(self._component(states, player) for player in players), strict=True)
        owned = [[state for state in states if self.model.chooser[state] == player] for player in players]
        self._play(choice := settle_replies(steps, owned, values))
        for player in players:
            self._values[player].update(values[player])
            best = dict(cycles.only(choice))
            for state in owned[player]:
                worths = cycles.worths_at(steps[player], state, choice[state], values[player])
                best[state] = [move for move, own in enumerate(worths) if own == values[player][state]]
            self._require_no_stalling(player, steps[player], best)

    @cached_property
    def _signs(self) -> list[int]:
        """Between opponents: 1 where the maximiser chooses, -1 where the minimiser does, and else 0."""
        return list(np.array([*(sign for _, sign in self._aims), 0])[self.model.chooser].tolist())

    @cached_property
    def _proposal(self) -> list[int]:
        return proposed_policy(self.model, np.array([sign or 1 for sign in self._signs], float))

    def _solve_contest(self, states: list[int]) -> None:
        proposal = {state: self._proposal[state] for state in states}
        played = {state: self._moves[0][state][move] for state, move in proposal.items()}
        # Without ties, every endless play keeps making worse moves, so the values are the true ones.
        if evaluate_by_cuts(played, self._values[0]) and all(map(self._has_no_rival, states)):
            self._play(proposal)
            return
        steps, values = self._component(states, 0)
        contest = Contest(steps, {state: self._signs[state] for state in states}, values, self._pays)
        best = solve_contest(contest, proposal)
        self._values[0].update((state, values[state]) for state in states)
        with suppress(EndlessPlay):
            cycles.ending_choice(steps, best, "stalls")
            self._choose(contest, best, best)
            return
        # The first best moves let a player stall. Where no others stop that, `_choose` finds the cycle.
        self._choose(
            contest,
            best,
            {**best, **(safe_moves(contest, best, 1) or {}), **(safe_moves(contest, best, -1) or {})},
        )

    def _has_no_rival(self, state: int) -> bool:
        """Whether every move but the one proposed is worse than the state's value."""
        values, sign = self._values[0], self._signs[state]
        for index, move in enumerate(self._moves[0][state]):
            if index != self._proposal[state] and sign * (worth(move, values) - values[state]).p >= 0:
                return False
        return True

    def _choose(self, contest: Contest, best: Allowed, allowed: Allowed) -> None:
        """Opponents may draw by repetition, where play from the start never goes."""
        steps, ending = contest.steps, cycles.ending_policy(contest.steps, allowed)
        endless = {state: moves[0] for state, moves in allowed.items() if state not in ending}
        for part in closed_classes(steps, endless):
            can_leave = any(
                t not in part for state in part for _, targets, _ in steps[state] for t in targets
            )
            cycle = cycles.shortest_cycle(steps, part, min(part), endless[min(part)])
            draw = EndlessPlay("stalls" if can_leave else "trapped", cycle)
            # Where they share a prize, both lose it by a draw, and they are no longer opponents.
            if any(self.model.remaining_sums or ()) or any(
                contest.values[s] or self._pays(s, endless[s]) for s in part
            ):
                raise draw
            self._draws |= dict.fromkeys(part, draw)
        self._play(ending | endless)
        for player in (0, 1):
            self._require_no_stalling(player, steps, best)

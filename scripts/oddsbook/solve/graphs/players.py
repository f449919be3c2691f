"""Solves a game of several players in which nothing is hidden.

Strongly connected components are solved from the last to the first. A lone state takes its chooser's
best move, or is a matrix game. A component with cycles takes strategy iteration between opponents, and
best-reply iteration otherwise. Opponents may draw by repetition, where play from the start never goes.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from flint import fmpq

from oddsbook.model.equilibrium import Equilibrium, direction, largest_rewards, player_values
from oddsbook.model.matrix_game import MatrixGame
from oddsbook.model.opponents import remaining_sums
from oddsbook.model.state_graph import StateGraph
from oddsbook.solve.best_play import BestPlay
from oddsbook.solve.graphs import cost, cycles
from oddsbook.solve.graphs.best_replies import Unsettled, settle_replies
from oddsbook.solve.graphs.components import components_last_first
from oddsbook.solve.graphs.cycles import Allowed, EndlessPlay, Graph
from oddsbook.solve.graphs.few_cuts import evaluate_by_cuts
from oddsbook.solve.graphs.induction import worth
from oddsbook.solve.graphs.player_refusals import endless_refusal, require_solvable, unsettled_refusal
from oddsbook.solve.graphs.strategy_iteration import Contest, closed_classes, safe_moves, solve_contest
from oddsbook.solve.linear.matrix_game import solve_matrix
from oddsbook.solve.linear.sparse_lu import ZERO
from oddsbook.support.progress import Progress


def solve_open(graph: StateGraph) -> BestPlay:
    """Raises `Refusal` for a game of another kind, or one whose endless play leaves it without a value."""
    are_opponents, components = remaining_sums(graph) is not None, components_last_first(graph)
    require_solvable(graph, components, are_opponents)
    size, players = len(graph), range(len(graph.players))
    paid = [graph] if are_opponents else [graph.paying(player) for player in players]
    play = Equilibrium([[ZERO] * size for _ in paid], [0] * size, [0] * size, [[0] * size for _ in players])
    solver = _Opponents(paid, play) if are_opponents else _EachForThemselves(paid, play)
    progress, done = Progress("states solved", size), 0
    try:
        for component in components:
            if isinstance(component, int):
                solver.solve_state(component)
                for heights in (play.ranks, *play.levels):
                    heights[component] = done
                done += 1
            else:
                solver.solve_cycles(component, done)
                done += len(component)
                cost.note_value(play.values[0][component[0]], size)
            progress.reached(done)
        game = play.solved(graph)
        for state in game.chain.reached if solver.draws else ():
            if state in solver.draws:
                raise solver.draws[state]
    except EndlessPlay as endless:
        raise endless_refusal(graph, endless, are_opponents) from None
    except Unsettled as unsettled:
        raise unsettled_refusal(graph, unsettled.state) from None
    quantities = {
        "value": game.values[0],
        "player_values": player_values(game),
        "tie_states": len(solver.tied),
        "tie_conflicts": 0 if are_opponents else sum(map(solver.is_conflict, solver.tied)),
    }
    return BestPlay(game, quantities, play.certificate() | {"largest_rewards": largest_rewards(game)})


@dataclass
class _Solver:
    """`paid[c]` is the game with the rewards that `play.values[c]` counts."""

    paid: Sequence[StateGraph]
    play: Equilibrium
    tied: set[int] = field(default_factory=set)
    # The states that best play repeats for ever with nothing paid, each with its cycle.
    draws: dict[int, EndlessPlay] = field(default_factory=dict)

    def worths(self, state: int, column: int) -> list[fmpq]:
        return [worth(*move, self.play.values[column]) for move in self.paid[column].moves(state)]

    def pick(self, state: int, worths: list[fmpq], best: fmpq) -> None:
        self.play.policy[state] = worths.index(best)
        if worths.count(best) > 1:
            self.tied.add(state)

    def is_conflict(self, state: int) -> bool:
        """Whether the chooser's best moves differ in what they give another player."""
        results = list(zip(*(self.worths(state, column) for column in range(len(self.paid))), strict=True))
        played, (chooser,) = results[self.play.policy[state]], self.paid[0].menus[state].choosers
        return any(result[chooser] == played[chooser] and result != played for result in results)

    def local(self, states: Sequence[int], column: int) -> tuple[Graph, dict[int, fmpq]]:
        """A component's moves, and the values of where they lead."""
        graph, values = self.paid[column], self.play.values[column]
        known = {target: values[target] for state in states for target in graph.successors(state)}
        return cycles.steps_among(graph, states), known

    def store(self, order: Mapping[int, int], done: int, values: Sequence[Mapping[int, fmpq]] = ()) -> None:
        """Each state of `order` can step to an earlier one by its move."""
        for rank, (state, move) in enumerate(order.items(), done):
            self.play.policy[state] = move
            for heights in (self.play.ranks, *self.play.levels):
                heights[state] = rank
        for column, solved in zip(self.play.values, values, strict=False):
            for state in order:
                column[state] = solved[state]

    def level(self, player: int, column: int, sign: int, steps: Graph, best: Allowed, done: int) -> None:
        """Show that the player, whose best moves are in `best`, gains nothing by endless play."""
        graph, play = self.paid[column], self.play
        replies = {
            state: moves if graph.menus[state].choosers == (player,) else [play.policy[state]]
            for state, moves in best.items()
        }
        if not (tied := [state for state, moves in replies.items() if len(moves) > 1]):
            return
        self.tied.update(tied)
        gains = {state: sign * play.values[column][state] for state in best}
        for level, group in enumerate(cycles.levels_of(steps, replies, gains, cycles.pays_in(graph)), done):
            for state in group:
                play.levels[player][state] = level


class _Opponents(_Solver):
    @cached_property
    def signs(self) -> list[int]:
        graph = self.paid[0]
        directions = direction(graph, 0), direction(graph, 1)
        return [directions[menu.choosers[0]] if menu.choosers else 0 for menu in graph.menus]

    @cached_property
    def shares_a_prize(self) -> bool:
        """Then both lose it by a draw, and they are no longer opponents."""
        return any(remaining_sums(self.paid[0]) or ())

    @cached_property
    def proposal(self) -> list[int]:
        # It needs SciPy, which is slow to import, and games without cycles do without it.
        from oddsbook.solve.graphs.value_iteration import proposed_policy

        return proposed_policy(self.paid[0], [sign or 1 for sign in self.signs])

    def solve_state(self, state: int) -> None:
        graph, worths, values = self.paid[0], self.worths(state, 0), self.play.values[0]
        if len(graph.menus[state].choosers) > 1:
            sign, shape = direction(graph, 0), MatrixGame.of(graph.menus[state])
            value, rows, columns = solve_matrix(shape.payoffs([sign * worth for worth in worths]))
            values[state], self.play.mixes[state] = sign * value, (rows, columns)
            self.play.policy[state] = shape.moves[min(rows)][min(columns)]
        elif worths:
            values[state] = max(worths) if self.signs[state] > 0 else min(worths)
            self.pick(state, worths, values[state])

    def solve_cycles(self, states: Sequence[int], done: int) -> None:
        graph, proposal = self.paid[0], self.proposal
        order = evaluate_by_cuts(
            {state: graph.move(state, proposal[state]) for state in states}, self.play.values[0]
        )
        # Without ties, every endless play keeps making worse moves, so the values are the true ones.
        if order and all(map(self._has_no_rival, states)):
            self.store({state: proposal[state] for state in order}, done)
            return
        steps, values = self.local(states, 0)
        signs = {state: self.signs[state] for state in states}
        contest = Contest(steps, signs, values, cycles.pays_in(self.paid[0]))
        best = solve_contest(contest, {state: self.proposal[state] for state in states})
        with suppress(EndlessPlay):
            cycles.ending_choice(steps, best, "stalls")
            self._choose(contest, best, best, done)
            return
        # The first best moves let a player stall. Where no others stop that, `level` finds the cycle.
        safe = {**best, **(safe_moves(contest, best, 1) or {}), **(safe_moves(contest, best, -1) or {})}
        self._choose(contest, best, safe, done)

    def _has_no_rival(self, state: int) -> bool:
        """Whether every move but the one proposed is worse than the state's value."""
        graph, values, sign = self.paid[0], self.play.values[0], self.signs[state]
        for move in range(len(graph.menus[state].names)):
            if (
                move != self.proposal[state]
                and sign * (worth(*graph.move(state, move), values) - values[state]).p >= 0
            ):
                return False
        return True

    def _choose(self, contest: Contest, best: Allowed, allowed: Allowed, done: int) -> None:
        order = cycles.ending_policy(contest.steps, allowed)
        endless = {state: moves[0] for state, moves in allowed.items() if state not in order}
        drawn = self._draws(contest, endless)
        leading_there = {state: move for state, move in endless.items() if state not in drawn}
        order = drawn | order | cycles.ending_policy(contest.steps, cycles.only(leading_there))
        self.store(order, done, [contest.values])
        for state in drawn:
            for heights in (self.play.ranks, *self.play.levels):
                heights[state] = done
        for player in (0, 1):
            self.level(player, 0, direction(self.paid[0], player), contest.steps, best, done)

    def _draws(self, contest: Contest, endless: Mapping[int, int]) -> dict[int, int]:
        """Notes the states that these moves repeat, and returns them with their moves."""
        steps = contest.steps
        drawn: dict[int, int] = {}
        for part in closed_classes(steps, endless):
            first = min(part)
            can_leave = any(
                t not in part for state in part for _, targets, _ in steps[state] for t in targets
            )
            cycle = cycles.shortest_cycle(steps, part, first, endless[first])
            draw = EndlessPlay("stalls" if can_leave else "trapped", cycle)
            if self.shares_a_prize or any(contest.values[s] or contest.pays(s, endless[s]) for s in part):
                raise draw
            self.draws |= dict.fromkeys(part, draw)
            drawn |= {state: endless[state] for state in part}
        return drawn


class _EachForThemselves(_Solver):
    def solve_state(self, state: int) -> None:
        menu, play = self.paid[0].menus[state], self.play
        if menu.choosers:
            worths = self.worths(state, menu.choosers[0])
            self.pick(state, worths, max(worths))
        if menu.names:
            for graph, values in zip(self.paid, play.values, strict=True):
                values[state] = worth(*graph.move(state, play.policy[state]), values)

    def solve_cycles(self, states: Sequence[int], done: int) -> None:
        menus, players = self.paid[0].menus, range(len(self.paid))
        steps, values = zip(*(self.local(states, player) for player in players), strict=True)
        owned = [[state for state in states if menus[state].choosers == (player,)] for player in players]
        choice = settle_replies(steps, owned, values)
        self.store(cycles.ending_policy(steps[0], cycles.only(choice)), done, values)
        for player in players:
            best = dict(cycles.only(choice))
            for state in owned[player]:
                worths = cycles.worths_at(steps[player], state, choice[state], values[player])
                best[state] = [move for move, worth in enumerate(worths) if worth == values[player][state]]
            self.level(player, player, 1, steps[player], best, done)

"""What the stored play amounts to: its length, its variance and the answers to the game's questions.

Each is put together from totals along the chain of play, which go into the certificate.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq

from oddsbook.exact.columns import Array, Column, Ratios
from oddsbook.model import graphs
from oddsbook.model.model import Question, Reward
from oddsbook.model.quantities import SPREAD_OF_THE_TOTAL
from oddsbook.model.solved import Distribution, Solved
from oddsbook.solve.chains import Flow, Gains, Totals, long_run_shares, worth
from oddsbook.solve.distribution import reward_distribution
from oddsbook.solve.linear.sparse_lu import ZERO


class Quantities:
    def __init__(self, solved: Solved) -> None:
        self._solved, self._model, self._chain = solved, solved.model, solved.chain
        self.columns: dict[str, Column] = {}
        self.distribution: Distribution | None = None

    @cached_property
    def _along_play(self) -> Totals:
        return Totals(self._chain)

    def _column(self, name: str, solve: Callable[[], Column]) -> Column:
        if name not in self.columns:
            self.columns[name] = solve()
        return self.columns[name]

    def _total(self, name: str, gains: Gains, at_ends: bool = True, stops: Array | None = None) -> Column:
        totals = self._along_play if stops is None else Totals(self._chain.stopped(stops))
        return self._column(name, lambda: totals.of(gains, at_ends))

    def counts(self) -> dict[str, Any]:
        return {
            "states": len(self._model),
            "reached_states": int(self._solved.reached.sum()),
            "choice_states": int((self._model.move_counts > 1).sum()),
            "has_cycles": bool(graphs.on_cycles(graphs.links(self._model)).any()),
        }

    def of_play(self, values: Column) -> dict[str, Any]:
        lengths = self._total("lengths", lambda states: Ratios(np.ones(len(states), object)), at_ends=False)
        # A length T is 1 + T', so T^2 = (2 T - 1) + T'^2.
        squared = self._total("squared_lengths", lambda states: lengths.take(states) * 2 - 1, at_ends=False)
        opening = self._model.moves(0)
        after = values.by_state(target for move in opening for target in move.targets)
        return self._of_total(values) | {
            "expected_moves": lengths[0],
            "moves_variance": squared[0] - lengths[0] ** 2,
            "opening_worths": [worth(move, after) for move in opening],
        }

    def _of_total(self, values: Column) -> dict[str, Any]:
        chain, value = self._chain, values[0]
        if chain.pays_means:
            return dict.fromkeys(SPREAD_OF_THE_TOTAL)
        if 0 <= value <= 1 and self._totals_zero_or_one():
            return {
                "variance": value * (1 - value),
                "is_probability": True,
                "reward_distribution": {total: p for total, p in (("0", 1 - value), ("1", value)) if p},
                "reward_remainder": 0,
                "reward_median": int(2 * value > 1),
            }

        def square_gains(states: Array) -> Ratios:
            """A total X is r + X', so X^2 = r (r + 2 X') + X'^2."""
            block = chain.block(chain.first_move[states])
            paid = chain.reward_ratios[0][block.payoff_of]
            return block.mean(paid * paid, values.take(block.targets) * (paid * 2))

        variance = self._total("squares", square_gains, at_ends=False)[0] - value**2
        quantities, self.distribution = reward_distribution(chain, self._solved.reached)
        return {"variance": variance, "is_probability": False} | quantities

    def _totals_zero_or_one(self) -> bool:
        """Carry each total so far forwards. Three at one state would end as three different results."""
        chain = self._chain
        if (
            (chain.rewards[0] == 0)[chain.payoff_of]
            | (chain.rewards[0] == 1)[chain.payoff_of] & chain.is_over[chain.targets]
        ).all():
            return True
        totals: list[tuple[Reward, ...]] = [(0,), *[()] * (len(chain) - 1)]
        waiting: list[tuple[int, Reward]] = [(0, 0)]
        while waiting:
            state, total = waiting.pop()
            if not (moves := chain.moves(state)) and total not in (0, 1):
                return False
            for target, reward in zip(moves[0].targets, moves[0].rewards, strict=True) if moves else ():
                if (later := total + reward) not in totals[target]:
                    if len(totals[target]) == 2:
                        return False
                    totals[target] += (later,)
                    waiting.append((target, later))
        return True

    def _chances_to_meet(self, name: str, event: Array) -> Column:
        return self._total(f"meeting {name}", lambda states: Ratios.of(event[states] * 1), stops=event)

    def answer(self, name: str, question: Question) -> fmpq | dict[str, fmpq]:
        solved, given, condition = self._solved, self._solved.condition(question), fmpq(1)
        if given is not None:
            meeting = self._chances_to_meet(f"{question.given}", given)
            condition = meeting[0]
        if question.kind == "chance":
            event = solved.marked(question).astype(bool)
            chance = self._chances_to_meet(question.function, event)[0]
            if given is None:
                return chance
            either = self._chances_to_meet(f"{question.function} or {question.given}", event | given)[0]
            return (chance + condition - either) / condition
        if question.kind == "total":
            amounts = Ratios.of(solved.marked(question))
            total = self._sum(name, amounts, amounts.__getitem__)
            if given is not None:
                # Take off the games that never meet the condition.
                total -= self._sum(
                    f"{name} in vain", amounts, lambda s: amounts[s] * (meeting.take(s) - 1) * -1, given
                )
            return total / condition
        visits = self._visits("visits", np.zeros(len(self._chain), bool))
        unmet = None if given is None else self._visits(f"visits until {question.given}", given)
        table = {}
        for key, states in solved.table(question).items():
            chance = sum(visits.by_state(states).values(), ZERO)
            if unmet and given is not None:
                chance -= sum(unmet.by_state(states[~given[states]]).values(), ZERO)
            if chance:
                table[key] = chance / condition
        return table

    def _sum(self, name: str, amounts: Ratios, gains: Gains, stops: Array | None = None) -> fmpq:
        """Also its mean square, by which a simulation is judged.

        X = f + X' has the square f (2 X - f) + X'^2.
        """
        sums = self._total(f"sum of {name}", gains, stops=stops)
        self._total(f"square of {name}", lambda s: amounts[s] * (sums.take(s) * 2 - gains(s)), stops=stops)
        return fmpq(sums[0])

    def _visits(self, name: str, stops: Array) -> Column:
        def solve() -> Column:
            visits = Flow.along(self._chain.stopped(stops)).visits({0: fmpq(1)})
            column = Column.zeros(len(stops))
            column.put_each(list(visits), visits.values())
            return column

        return self._column(name, solve)

    def in_the_long_run(self) -> dict[str, Any]:
        shares, surplus = long_run_shares(self._chain)
        self.columns |= {"shares": Column.of(shares), "surplus": Column.of(surplus)}
        return {
            name: {
                key: sum(shares[state] for state in states)
                for key, states in self._solved.table(question).items()
            }
            for name, question in self._model.questions.items()
        }

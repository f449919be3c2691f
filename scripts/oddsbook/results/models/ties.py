"""What a solved model's quantities can be under the other optimal strategies.

The optimal moves make a smaller game. With a memory of what the quantity needs, its least and its most
are the values of two games of one player, whose best plays are stored with the verdict as witnesses.
"""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial
from graphlib import TopologicalSorter
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

from oddsbook.check.equilibrium import q_value
from oddsbook.config.spec import Spec
from oddsbook.exact.addresses import resolve
from oddsbook.exact.rational import to_fmpq, to_fraction
from oddsbook.exact.values import Bounds
from oddsbook.model import graphs
from oddsbook.model.builder import Builder
from oddsbook.model.model import Marks, Menu, Model, Move, Question, Reward, as_reward
from oddsbook.model.solved import Solved
from oddsbook.model.strategy import left_to
from oddsbook.results.models.strategies import found_play, proved_play
from oddsbook.results.verdicts import Optima, Published, Witnesses

# Pairs of a state and a memory, beyond the game's own states, past which the search gives up.
MOST_MEMORIES = 200_000

_OF_THE_RULES = (
    *("states", "choice_states", "has_cycles", "explored_states", "undecided_states"),
    *("simple_rule_value", "simple_rule_tests"),
)
_OF_THE_VALUES = ("value", "player_values", "opening_worths", "tie_states", "tie_conflicts")
_NEVER_NEGATIVE = ("variance", "expected_moves", "moves_variance", "reached_states", "reward_remainder")

# The least and the most. None for one that is not known.
Extremes = tuple[Fraction | None, Fraction | None]
_UNKNOWN: Extremes = None, None
# From what is remembered, the state left (None at the start), the state entered and the reward on the way:
# what is remembered next, and what the step adds to the quantity.
Step = Callable[[Any, int | None, int, Reward], tuple[Hashable, Reward]]


def optima(spec: Spec, solved: Solved, address: str, near: Published, witnesses: Witnesses) -> Optima | None:
    model = solved.model
    if not solved.is_exact and address == "variance":
        # It is not stored, but follows from the value if every play totals 0 or 1.
        return None if _always_totals_0_or_1(model) else Optima(possible=None)
    (name, *entry), stored = resolve(solved.numbers, address)
    if not may_differ(solved, name):
        return None
    extremes, is_tight = _UNKNOWN, False
    if not model.has_one_value:
        if name in ("value", "player_values"):
            extremes = _value_range(model, model.players.index(entry[0]) if entry else 0)
    elif solved.is_exact:
        play = TiedPlay.of(solved, witnesses)
        if all(len(moves) <= 1 for moves in play.moves.values()):
            return None
        if isinstance(stored, Fraction):
            question = model.questions.get(name)
            extremes, is_tight = (
                play.of_question(question, entry) if question else play.of_quantity(name, entry)
            )
            is_tight = is_tight and play.is_tight
    least, most = extremes
    attained = [end for end in (*extremes, stored) if isinstance(end, Fraction)] if is_tight else []
    spans = [Bounds(min(attained), max(attained))] if attained else []
    is_chance = spec.quantity(name).is_chance
    if least is None and (is_chance or name in _NEVER_NEGATIVE):
        least = Fraction(0)
    if most is None and is_chance:
        most = Fraction(1)
    if least is not None and most is not None:
        return Optima(spans, [Bounds(least, most)])
    if least is not None and near.high < least:
        return Optima(spans, [Bounds(least, least)])
    if most is not None and near.low > most:
        return Optima(spans, [Bounds(most, most)])
    return Optima(spans, None)


def rests_on_perfection(solved: Solved, name: str) -> bool:
    """Whether an equilibrium with threats, which backward induction never finds, may give another number."""
    model = solved.model
    if model.has_one_value or "equilibria" in solved.quantities or name in _OF_THE_RULES:
        return False
    return len(np.unique(model.chooser[model.move_counts > 1])) > 1


def may_differ(solved: Solved, name: str) -> bool:
    """False where it is clear, with no search, that all optimal play gives the stored number."""
    model, quantities = solved.model, solved.quantities
    if name in _OF_THE_RULES or not (model.move_counts > 1).any() or quantities.get("undecided_states") == 0:
        return False
    if not model.has_one_value:
        # With cycles, players who are not opponents can have several equilibria, and no tie in any.
        # A point of a formula has not counted its ties.
        has_ties = quantities.get("tie_conflicts" if name in _OF_THE_VALUES else "tie_states", True)
        return bool(has_ties or graphs.on_cycles(graphs.links(model)).any())
    if name in _OF_THE_VALUES:
        # With secrets, a move's worth rests on the strategies that follow it.
        return name == "opening_worths" and quantities.get("tie_states") is None
    return model.seats > 1 or quantities.get("tie_states") != 0


def _always_totals_0_or_1(model: Model) -> bool:
    """Whether the only reward of any move is a 1 at the end."""
    rewards = model.rewards[0][model.payoff_of]
    return bool(np.all((rewards == 0) | ((rewards == 1) & model.is_over[model.targets])))


def _value_range(model: Model, player: int) -> Extremes:
    """Between players who are not opponents, by backward induction on intervals.

    A move may be made unless the most that it can give its chooser is below the least of another.
    """
    if graphs.on_cycles(links := graphs.links(model)).any():
        return _UNKNOWN
    seats = range(model.seats)
    lows, highs = ([[fmpq(0)] * len(model) for _ in seats] for _ in range(2))
    after = dict(enumerate(part.tolist() for part in np.split(links.indices, links.indptr[1:-1])))
    for state in (state for state in TopologicalSorter(after).static_order() if after[state]):
        moves, chooser = [model.moves(state, seat) for seat in seats], max(0, model.chooser[state])
        least, most = (
            [[q_value(move, ends[s]) for move in moves[s]] for s in seats] for ends in (lows, highs)
        )
        assured = max(least[chooser])
        made = [move for move, worth in enumerate(most[chooser]) if worth >= assured]
        for seat in seats:
            lows[seat][state] = assured if seat == chooser else min(least[seat][move] for move in made)
            highs[seat][state] = max(most[seat][move] for move in made)
    return to_fraction(lows[player][0]), to_fraction(highs[player][0])


def _has_one_optimal_mix(solved: Solved, state: int, player: int) -> bool:
    """An optimal mix uses only best replies, and holds each choice that the opponent uses to the value."""
    model, values = solved.model, solved.values
    worths = [q_value(m, values) for m in model.moves(state)]
    theirs = solved.strategy.own_mix(model, state, 1 - player)
    rows = [[worths[row[column]] for column in theirs] for row in model.menu(state).matrix(player)]
    replies = [[1, *row] for row in rows if sum(map(fmpq.__mul__, row, theirs.values())) == values[state]]
    return bool(fmpq_mat(replies).rank() == len(replies))


@dataclass(frozen=True)
class TiedPlay:
    """`moves` holds each state that optimal play may meet. With `is_tight`, any choice is optimal."""

    solved: Solved
    moves: dict[int, list[Move]]
    is_tight: bool
    witnesses: Witnesses

    @classmethod
    def of(cls, solved: Solved, witnesses: Witnesses) -> "TiedPlay":
        """For one player or two opponents, with exact values."""
        model, values, is_tight = solved.model, solved.values, not solved.model.has_secrets
        played = cache(partial(left_to, model, solved.strategy, None))
        allowed: dict[int, list[Move]] = {}
        waiting, met = [0], {0}
        for state in waiting:
            moves = model.moves(state)
            if not model.has_secrets and len(model.menu(state).decisions) < 2:
                moves = [move for move in moves if q_value(move, values) == values[state]]
            elif not model.has_secrets and all(_has_one_optimal_mix(solved, state, p) for p in (0, 1)):
                moves = played().moves(state)
            else:
                is_tight = False
            # Moves that differ only in name are one move.
            allowed[state] = list({tuple(move.outcomes()): move for move in moves}.values())
            for target in (target for move in moves for target in move.targets):
                if target not in met:
                    met.add(target)
                    waiting.append(target)
        return cls(solved, allowed, is_tight, witnesses)

    def of_quantity(self, name: str, entry: list[str]) -> tuple[Extremes, bool]:
        """The least and the most, and whether they are attained or only bounds."""
        values = self.solved.values
        if name == "expected_moves":
            return self._extremes(lambda _, left, *__: (None, int(left is not None))), True
        if name == "variance" and not self.solved.model.has_secrets:
            # The total so far plus the value of the rest is a martingale, so the squares of its steps add up.
            def surprise(_: None, left: int | None, entered: int, reward: Reward) -> tuple[None, Reward]:
                return None, 0 if left is None else (reward + values[entered] - values[left]) ** 2

            return self._extremes(surprise), True
        if name == "variance":
            return self._of_total(lambda total: (total - values[0]) ** 2), True
        if name == "reward_distribution":
            amount = to_fmpq(entry[0])
            return self._of_total(lambda total: int(total == amount)), True
        if name == "moves_variance":
            (shortest, longest), _ = self.of_quantity("expected_moves", [])
            least, most = self._of_total(lambda moves: moves**2, counts_moves=True)
            if shortest is not None and longest is not None and least is not None and most is not None:
                return (max(Fraction(0), least - longest**2), most - shortest**2), shortest == longest
        if name == "reward_median":
            # A median is within one standard deviation of the mean.
            (_, widest), _ = self.of_quantity("variance", [])
            if widest is not None:
                mean, reach = to_fraction(values[0]), math.isqrt(math.ceil(widest)) + 1
                return (mean - reach, mean + reach), False
        if name == "reached_states":
            return (Fraction(1), Fraction(len(self.moves))), False
        return _UNKNOWN, False

    def of_question(self, question: Question, entry: list[str]) -> tuple[Extremes, bool]:
        asked = [state for state, moves in self.moves.items() if question.kind != "final" or not moves]
        answers = _answers(question.marks, asked)
        given = _answers(question.given_marks, list(self.moves)) if question.given_marks else {}
        # A function need not have been written for the states that only other strategies meet.
        if answers is None or given is None or (given and question.kind == "total"):
            return _UNKNOWN, False
        if question.kind == "total":
            return self._extremes(lambda _, __, entered, ___: (None, as_reward(answers[entered] + 0))), True
        event = {s for s, mark in answers.items() if (str(mark) == entry[0] if entry else mark)}
        if not given:
            return self._of_visiting(event), True
        condition = {state for state, mark in given.items() if mark}
        (least, most), (rarest, commonest) = self._of_visiting(event, condition), self._of_visiting(condition)
        if least is None or most is None or rarest is None or not commonest:
            return _UNKNOWN, False
        return (least / commonest, min(Fraction(1), most / rarest) if rarest else None), rarest == commonest

    def _of_total(self, worth: Callable[[Reward], Reward], counts_moves: bool = False) -> Extremes:
        """Of the mean of a function of the total reward, or of the number of moves."""

        def step(total: Any, left: int | None, entered: int, reward: Reward) -> tuple[Hashable, Reward]:
            total += int(left is not None) if counts_moves else reward
            return (to_fmpq(total), 0) if self.moves[entered] else (None, worth(total))

        return self._extremes(step, 0)

    def _of_visiting(self, *events: set[int]) -> Extremes:
        """Of the chance that play visits a state of each event."""

        def step(seen: Any, _: int | None, entered: int, __: Reward) -> tuple[Hashable, Reward]:
            now = tuple(was or entered in event for was, event in zip(seen, events, strict=True))
            return now, int(all(now) and not all(seen))

        return self._extremes(step, (False,) * len(events))

    def _extremes(self, step: Step, memory: Hashable = None) -> Extremes:
        """Of the expected sum of the steps."""
        least, most = (self._value(self._with_memory(step, memory, minimises)) for minimises in (True, False))
        return least, most

    def _value(self, game: Model | None) -> Fraction | None:
        if game is None or (witness := self.witnesses.next(partial(found_play, game))) is None:
            return None
        play = proved_play(game, witness)
        assert play
        return to_fraction(play.values[0][0])

    def _with_memory(self, step: Step, memory: Hashable, minimises: bool) -> Model | None:
        builder, numbers = Builder(minimises=minimises), dict[tuple[int, Hashable], int]()
        pairs: list[tuple[int | None, Hashable]] = [(None, memory)]
        for state, held in pairs:
            moves = [Move([0], [1], 1, [0])] if state is None else self.moves[state]
            for move in moves:
                steps = [
                    step(held, state, *outcome) for outcome in zip(move.targets, move.rewards, strict=True)
                ]
                after = [(target, kept) for target, (kept, _) in zip(move.targets, steps, strict=True)]
                for pair in after:
                    if numbers.setdefault(pair, len(pairs)) == len(pairs):
                        pairs.append(pair)
                builder.add_move(move.weights, map(numbers.__getitem__, after), (gain for _, gain in steps))
            builder.end_state(Menu.turn(0, map(str, range(len(moves)))))
            if len(pairs) > len(self.moves) + MOST_MEMORIES:
                return None
        return builder.model()


def _answers(marks: Marks, states: list[int]) -> dict[int, Any] | None:
    """None unless the function answered in all of the states."""
    return None if (marks.codes[states] < 0).any() else {state: marks.at(state) for state in states}

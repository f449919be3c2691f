"""Checks a custom game's certificate against the rules, with no code of the solver.

The Bellman equations alone can have false solutions where there are cycles. Two more facts make
the stored numbers the values. Best moves can end the game, so the numbers are attained. And play
that never ends either keeps making worse moves, and loses without bound, or settles where nothing
is paid and ending would have been worth at least 0.
"""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from flint import fmpq

from oddsbook.audit import Audit
from oddsbook.games.custom import check_play
from oddsbook.games.custom.certificate import MOST_DIAGRAM_STATES, MOST_TABLE_MOVES, MOST_TABLE_STATES
from oddsbook.games.custom.labels import label
from oddsbook.games.custom.memory import collector_paused
from oddsbook.games.custom.rules import Rules
from oddsbook.games.custom.spec import CustomSpec
from oddsbook.games.custom.survey import Step, Survey
from oddsbook.rational import to_fmpq, to_fraction
from oddsbook.solution import Solution, steps
from oddsbook.spread import Spread

_BELLMAN = "The Bellman equations at every state"
_ENDS = "Best play ends"
_NO_BETTER = "Endless play does no better"
_POLICY = "The stored policy makes best moves, and ends"
_MOMENTS = "The length and the variance of the best play"
_TABLE = "The policy table and the diagram follow the rules"

# A game outlasts this many stretches (see `spread`) with a chance below e^-70, or 4e-31.
_STRETCHES = 70
_ABOVE_E = Fraction(2719, 1000)


def _worth(step: Step, values: Sequence[fmpq]) -> fmpq:
    total = fmpq(0)
    for target, chance, reward in zip(step.targets, step.chances, step.rewards, strict=True):
        total += chance * (values[target] + to_fmpq(reward) if reward else values[target])
    return total


class _Proof:
    """Checks the values. If `holds`, `best[s]` lists the best moves of state s."""

    def __init__(self, spec: CustomSpec, certificate: Mapping[str, Any], audit: Audit) -> None:
        self.values = [to_fmpq(value) for value in certificate["values"]]
        self.ranks = certificate["ranks"]
        self._levels = certificate["levels"] or self.ranks
        self.survey = Survey(Rules(spec), len(self.values))
        self.best: list[list[int]] = []
        self._spec, self._audit = spec, audit
        sizes = {"stored": len(self.values), "found": len(self.survey.states)}
        is_whole = self.survey.is_complete and len(self.ranks) == len(self._levels) == len(self.values)
        audit.require("The certificate has every state of the rules", is_whole, [], **sizes)
        self.holds = is_whole and self._bellman() and self._ending()
        if self.holds:
            audit.same("The value is that of the start state", value=self.values[0])

    def _bellman(self) -> bool:
        pick = min if self._spec.lower_is_better else max
        for state, moves in enumerate(self.survey.steps):
            worths = [_worth(step, self.values) for step in moves]
            value = pick(worths, default=fmpq(0))
            if value != self.values[state]:
                figures = {"stored": self.values[state], "recomputed": value}
                return self.fail(_BELLMAN, state, **figures, difference=self.values[state] - value)
            self.best.append([move for move, worth in enumerate(worths) if worth == value])
        self._audit.require(_BELLMAN, True, ["value"], states=len(self.values))
        return True

    def _ending(self) -> bool:
        levels, idle_moves = self._levels, 0
        for state, best in enumerate(self.best):
            if best and not any(self.descends(state, move) for move in best):
                return self.fail(_ENDS, state)
            for move in best:
                step = self.survey.steps[state][move]
                if any(levels[target] < levels[state] for target in step.targets):
                    continue
                gain = -self.values[state] if self._spec.lower_is_better else self.values[state]
                stays = all(levels[target] == levels[state] for target in step.targets)
                if not stays or any(step.rewards) or gain < 0:
                    return self.fail(_NO_BETTER, state, move=label(step.name))
                idle_moves += 1
        self._audit.require(_ENDS, True, ["value"], states=len(self.values))
        self._audit.require(_NO_BETTER, True, ["value"], idle_moves=idle_moves)
        return True

    def descends(self, state: int, move: int) -> bool:
        return any(
            self.ranks[target] < self.ranks[state] for target in self.survey.steps[state][move].targets
        )

    def plays_well(self, state: int, move: int) -> bool:
        return move in self.best[state] and self.descends(state, move)

    def fail(self, name: str, state: int, **figures: Any) -> bool:
        self._audit.require(name, False, ["value"], state=label(self.survey.states[state]), **figures)
        return False


@collector_paused()
def check_answer(spec: CustomSpec, solution: Solution, audit: Audit) -> None:
    _Proof(spec, solution.certificate, audit)


@collector_paused()
def check(spec: CustomSpec, solution: Solution, audit: Audit) -> None:
    certificate = solution.certificate
    proof = _Proof(spec, certificate, audit)
    if not proof.holds:
        return
    survey, values = proof.survey, proof.values
    chosen, reached = check_play.follow(survey, certificate["play"])
    for state, move in chosen.items():
        if not proof.plays_well(state, move):
            proof.fail(_POLICY, state, move=label(survey.steps[state][move].name))
            return
    audit.require(_POLICY, True, [], states=len(chosen))
    has_cycles = survey.has_cycles()
    audit.same(
        "The states, counted again",
        states=len(values),
        reached_states=len(reached),
        choice_states=sum(len(moves) > 1 for moves in survey.steps),
        tie_states=sum(len(best) > 1 for best in proof.best),
        has_cycles=has_cycles,
    )
    audit.same("The worth of each first move", opening_worths=[_worth(s, values) for s in survey.steps[0]])
    played = {state: survey.steps[state][move] for state, move in chosen.items()}
    order = None if has_cycles else check_play.last_first(played)
    moments = check_play.Moments(played, values, certificate["moments"], order)
    for name, state in moments.faults[:1]:
        proof.fail(_MOMENTS, state, column=name)
    audit.same(
        _MOMENTS,
        expected_moves=moments.lengths[0],
        moves_variance=moments.squared_lengths[0] - moments.lengths[0] ** 2,
        variance=moments.squares[0] - values[0] ** 2,
        is_probability=check_play.totals_zero_or_one(played, reached),
    )
    bounds = {
        "longest_wait": max(moments.lengths.values()),
        "largest_step_reward": check_play.largest_reward(played, ends_game=False),
        "largest_last_reward": check_play.largest_reward(played, ends_game=True),
    }
    bounds_hold = all(to_fmpq(certificate[name]) == bound for name, bound in bounds.items())
    audit.require("The bounds that the simulation is judged by", bounds_hold, [], **bounds)
    _check_table(proof, certificate, chosen, reached, audit)


def _check_table(
    proof: _Proof, certificate: Mapping[str, Any], chosen: dict[int, int], reached: set[int], audit: Audit
) -> None:
    survey, rows, listed = proof.survey, 0, 0
    is_small = len(survey.states) <= MOST_DIAGRAM_STATES
    while rows < min(len(survey.states), MOST_TABLE_STATES) and (is_small or listed < MOST_TABLE_MOVES):
        moves, row = survey.steps[rows], certificate["table"][rows]
        expected = {
            "state": label(survey.states[rows]),
            "moves": [label(step.name) for step in moves],
            "worths": [str(_worth(step, proof.values)) for step in moves],
            "played": chosen.get(rows, row["played"]) if moves else None,
            "reached": rows in reached,
        }
        if row != expected or (moves and not proof.plays_well(rows, row["played"])):
            proof.fail(_TABLE, rows)
            return
        rows, listed = rows + 1, listed + len(moves)
    edges = None
    if is_small:
        edges = [
            [state, move, target, str(chance), str(to_fmpq(reward))]
            for state, moves in enumerate(survey.steps)
            for move, step in enumerate(moves)
            for target, reward, chance in sorted(zip(step.targets, step.rewards, step.chances, strict=True))
        ]
    holds = len(certificate["table"]) == rows and certificate["edges"] == edges
    audit.require(_TABLE, holds, [], rows=rows, edges=len(edges or ()))


def spread(spec: CustomSpec, solution: Solution, address: str) -> Spread:
    """Bounds for a game that is cut off after so many moves that no simulation gets there.

    No state expects more than H further moves, so by Markov's inequality a game outlasts each
    stretch of e H moves with a chance of at most 1/e. Cut off, it is paid the value of its state.
    That keeps the mean, cannot raise the variance, and bounds the result.
    """
    found, certificate = solution.quantities, solution.certificate
    wait = to_fraction(certificate["longest_wait"])
    moves = _STRETCHES * math.ceil(_ABOVE_E * wait)
    if not found["has_cycles"]:
        moves = min(moves, found["reached_states"])
    if steps(address) == ["expected_moves"]:
        return Spread(found["moves_variance"], moves + wait)
    if found["is_probability"]:
        return Spread.of_event(found["value"])
    step, last = (to_fraction(certificate[f"largest_{kind}_reward"]) for kind in ("step", "last"))
    # The last move, or the value paid at the cut, is worth at most H steps and one last reward.
    return Spread(found["variance"], (moves + wait) * step + last + abs(found["value"]))

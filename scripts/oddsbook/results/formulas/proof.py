"""A formula's certificate, and its proof. It loads no solver, and runs no rules.

Each play is best on an open interval around its point, and the intervals must cover the range. Where two
meet, the value is their limit, unless the game there can differ: then it is solved as any other.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from oddsbook.check.audit import Audit
from oddsbook.check.games import check_solved
from oddsbook.check.parametric import NotProved, Signs, equilibrium_value, require
from oddsbook.check.parametric_quantities import prove_quantity, require_symbolic_game
from oddsbook.config.families import load_part
from oddsbook.config.formula import Request, parameter_of
from oddsbook.config.spec import Spec
from oddsbook.exact.addresses import name_in
from oddsbook.exact.algebraic import Algebraic, ValueAt
from oddsbook.exact.piecewise import Piece, Piecewise
from oddsbook.exact.rational import to_fmpq
from oddsbook.exact.rational_function import RationalFunction, as_function
from oddsbook.model.certificates import Rational
from oddsbook.model.model import Model
from oddsbook.model.parametric import VALUES, Function, ParametricPlay, SequenceGame, Vector, model_at
from oddsbook.model.solution import Solution
from oddsbook.model.solved import Solved
from oddsbook.model.strategy import Strategy
from oddsbook.support.errors import OddsbookError
from oddsbook.support.progress import Progress

# What is played in each situation that play can reach.
Words = dict[str, str]


@dataclass(frozen=True)
class SolvedPoint:
    """`model` is what the rules gave, if they were run there. A game that was refused has no `solution`."""

    at: Rational
    model: Model | None
    solution: dict[str, Any] | None


@dataclass(frozen=True)
class Certificate:
    """The plays are in the order found. At a root of `exceptions`, the rules may not give `model`."""

    plays: list[ParametricPlay]
    model: Model | None = None
    exceptions: list[Function] = field(default_factory=list)
    points: list[SolvedPoint] = field(default_factory=list)


class ProvedFormula(NamedTuple):
    """`plays` holds the play just after the start and just before the end of each piece."""

    curve: Piecewise
    plays: list[tuple[Words, Words]]


class _Interval(NamedTuple):
    piece: Piece
    policy: list[int]
    words: Words


def quantity_in(spec: Spec, solution: Solution, address: str) -> Fraction | None:
    """A table of chances leaves out the entries that cannot occur."""
    try:
        value = solution.at(address)
    except OddsbookError:
        table = solution.quantities.get(name_in(solution.quantities, address) or "")
        is_whole = isinstance(table, dict) and spec.quantity(address).is_chance and sum(table.values()) == 1
        return Fraction(0) if is_whole else None
    return value if isinstance(value, Fraction) else None


def _mix_in_words(choices: Iterable[str]) -> str:
    *others, last = choices
    return f"a mix of {', '.join(others)} and {last}" if others else last


def _strategy_in_words(model: Model, strategy: Strategy, states: Iterable[int]) -> Words:
    words = {}
    for state in states:
        for (player, choices, _), mix in zip(
            model.menu(state).decisions, strategy.at(model, state), strict=True
        ):
            who = f"{model.players[player]} at" if model.players else "At"
            words[f"{who} {model.words[state]}"] = _mix_in_words(choices[choice] for choice in sorted(mix))
    return words


def _plans_in_words(tree: Model, game: SequenceGame, plans: list[Vector]) -> Words:
    words = {}
    for player, plan in enumerate(plans[: tree.seats]):
        so_far = {0: tree.players[player]}
        for parent, children in (own for own in game.sets[player] if plan[own.parent]):
            known = tree.information_sets[game.names[player][children[0] - 1][0]]
            situation = f"{so_far[parent]} at {known.words}"
            choices = dict(zip(children, known.choices, strict=True))
            words[situation] = _mix_in_words(choices[child] for child in children if plan[child])
            so_far |= {child: f"{situation}: {choice}, then" for child, choice in choices.items()}
    return words


class Proof:
    """Takes plays one by one, until no `gaps` are left. A family without a model has a part `formula`."""

    def __init__(
        self, spec: Spec, request: Request, model: Model | None, exceptions: list[RationalFunction]
    ) -> None:
        require(spec.has_model == (model is not None), "the certificate is of another kind of game")
        self.spec, self.request, self.model, self.exceptions = spec, request, model, exceptions
        self.gaps = [(Algebraic.of(to_fmpq(request.low)), Algebraic.of(to_fmpq(request.high)))]
        self.intervals: list[_Interval] = []
        self._ends, self._singular = self.gaps[0], set(exceptions)
        self.game: SequenceGame | None = None
        if model is None:
            family = load_part(spec.family, "formula")
            self.game = family.sequence_form(parameter_of(spec, request))
            self._in_words = family.plans_in_words
            return
        require_symbolic_game(model)
        poles = (
            RationalFunction(as_function(reward).bottom) for payoff in model.payoffs for reward in payoff
        )
        self._singular |= {*model.weights, *poles}
        if model.has_secrets:
            require(request.is_value, "with secrets, only the value has a formula")
            self.game, self._in_words = SequenceGame.of_tree(model), partial(_plans_in_words, model)

    def add(self, play: ParametricPlay) -> None:
        """Raises NotProved, and changes nothing, unless the play is best around its point."""
        signs, point = Signs(play.point), Algebraic.of(play.point)
        place = next((place for place, (low, high) in enumerate(self.gaps) if low < point < high), -1)
        require(place >= 0, f"the point {play.point} is outside the range, or has another play")
        for function in self._singular:
            signs.of(function)
        if self.model:
            require(all(signs.of(chance) > 0 for chance in set(self.model.weights)), "a chance is negative")
        if self.game:
            value = equilibrium_value(self.game, play.plans, signs) * self.game.direction
            require(play.function == value, "the formula is not the value of the plans")
            policy, words = [], self._in_words(self.game, play.plans)
        else:
            assert self.model
            states = prove_quantity(self.model, self.request.of, play, signs)
            assert play.strategy
            policy = play.strategy.policy.tolist()
            words = _strategy_in_words(self.model, play.strategy, states)
        signs.finite(play.function)
        start, stop = self.gaps[place]
        low, high = signs.extent(start, stop)
        self.gaps[place : place + 1] = [gap for gap in ((high, stop), (start, low)) if gap[0] != gap[1]]
        self.intervals.append(_Interval(Piece(low, high, play.function), policy, words))

    @property
    def cuts(self) -> list[Algebraic]:
        return [self._ends[0], *sorted(interval.piece.high for interval in self.intervals)]

    def is_singular(self, cut: Algebraic) -> bool:
        """Whether the game can be unlike those beside it. Comparisons were settled only between the ends."""
        return self.model is not None and (
            cut in self._ends or any(cut.is_root_of(f.top) for f in self._singular)
        )

    def needs_solving(self, cut: Algebraic) -> bool:
        """Elsewhere an optimal strategy on either side stays optimal, and gives the quantity as a limit."""
        has_choices = self.model is not None and any(menu.decisions for menu in self.model.menus)
        depends_on_strategy = has_choices and not name_in(VALUES, self.request.of)
        return cut.rational is not None and (depends_on_strategy or self.is_singular(cut))

    def _solved_value(self, cut: Algebraic, points: list[SolvedPoint]) -> ValueAt | None:
        stored = [point for point in points if point.at == cut.low]
        require(len(stored) == 1, f"expected one solution for the point {cut.low}")
        if (record := stored[0].solution) is None:
            return None
        model = stored[0].model if self.is_singular(cut) else self.model and model_at(self.model, cut.low)
        if model is None or not record.keys() >= {"quantities", "certificate"}:
            raise NotProved(f"the point {cut.low} lacks a part")
        solved = Solved.of(model, Solution.from_record(record))
        check_solved(solved, audit := Audit(solved), value_only=self.request.is_value)
        audit.close()
        audit.raise_on_failure(f"the answer at {self.request.parameter} = {cut.low}")
        value = quantity_in(self.spec, solved, self.request.of)
        return None if value is None else ValueAt(as_function(value), cut)

    def formula(self, points: list[SolvedPoint]) -> ProvedFormula:
        require(not self.gaps, "an inequality fails before the next piece starts")
        intervals = sorted(self.intervals, key=lambda interval: interval.piece.low)
        values: list[ValueAt | None] = []
        for index, cut in enumerate(self.cuts):
            if self.needs_solving(cut):
                values.append(self._solved_value(cut, points))
            else:
                # Of two strategies that tie, the one with the earlier move is played.
                side = min(intervals[max(index - 1, 0) : index + 1], key=lambda interval: interval.policy)
                values.append(None if self.is_singular(cut) else side.piece.limit(cut))
        curve = Piecewise([interval.piece for interval in intervals], values).merged()
        after = {own.piece.low: own.words for own in intervals}
        before = {own.piece.high: own.words for own in intervals}
        return ProvedFormula(curve, [(after[piece.low], before[piece.high]) for piece in curve.pieces])


def prove(spec: Spec, request: Request, certificate: Certificate) -> ProvedFormula:
    proof = Proof(spec, request, certificate.model, certificate.exceptions)
    progress = Progress("intervals of the formula proved", len(certificate.plays))
    for play in certificate.plays:
        proof.add(play)
        progress.reached(len(proof.intervals))
    return proof.formula(certificate.points)

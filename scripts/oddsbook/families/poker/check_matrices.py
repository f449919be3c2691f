"""Checks the payoff matrices of a small game."""

import math
from itertools import product

from flint import fmpq

from oddsbook.check.audit import Audit
from oddsbook.exact.rational import to_fmpq
from oddsbook.families.poker.certificate import Certificate, PureStrategy
from oddsbook.families.poker.plain_game import PlainGame, Position, Strategy
from oddsbook.families.poker.spec import MOST_PURE_STRATEGIES
from oddsbook.model.certificates import UnreadableCertificate


def _pure_count(position: Position, player: int) -> int:
    below = [_pure_count(following, player) for following in position.moves.values()]
    return sum(below) if below and position.mover == player else math.prod(below)


def _as_behaviour(plain: PlainGame, player: int, mix: list[PureStrategy]) -> Strategy:
    """A mix of pure strategies as chances at each decision (Kuhn's theorem)."""
    if any(len(pure.lines) != plain.spec.hands for pure in mix):
        raise UnreadableCertificate("mixes: expected a line of play for each hand")
    stored: Strategy = {}
    for position in plain.decisions(player):
        stored[position.history] = {action: [] for action in position.moves}
        for hand in range(plain.spec.hands):
            weights = dict.fromkeys(position.moves, fmpq(0))
            for pure in mix:
                if (action := pure.lines[hand].get(position.history, "")) in weights:
                    weights[action] += pure.weight
            total = sum(weights.values())
            for action, weight in weights.items():
                stored[position.history][action].append(weight / total if total else fmpq(1, len(weights)))
    return plain.strategy(player, stored)


def check_full_matrix(plain: PlainGame, certificate: Certificate, audit: Audit) -> None:
    name = "The normal-form payoff matrix"
    a, b = (_pure_count(plain.start, player) ** min(plain.spec.hands, 8) for player in (0, 1))
    if max(a, b) > MOST_PURE_STRATEGIES:
        audit.same(name, normal_form_value=None, pure_strategies=None)
        return
    if certificate.mixes is None:
        raise UnreadableCertificate("mixes: they are missing")
    first, second = (_as_behaviour(plain, player, certificate.mixes[player]) for player in (0, 1))
    least, most = plain.guarantee(0, first), -plain.guarantee(1, second)
    audit.same(name, normal_form_value=least, value=most, pure_strategies={"a": a, "b": b})


def check_threshold_matrix(plain: PlainGame, certificate: Certificate, audit: Audit) -> None:
    name, spec = "The threshold matrix, deal by deal", plain.spec
    if not spec.has_threshold_matrix:
        audit.same(name, payoff_matrix=None, payoff_matrix_value=None)
        return
    hands, ante, bet = range(1, spec.hands + 1), to_fmpq(spec.ante), to_fmpq(spec.bets[0])
    deals = {
        (a, b): plain.weights[0][a - 1] * (plain.weights[1][b - 1] - int(spec.deal == "cards" and a == b))
        for a, b in product(hands, hands)
    }

    def won(a: int, b: int, bets: bool, calls: bool) -> fmpq:
        sign = (a > b) - (a < b)
        if bets:
            return sign * (ante + bet) if calls else ante
        return sign * ante if spec.may_check else -ante

    matrix: dict[str, dict[str, fmpq]] = {}
    for bets in product((False, True), repeat=spec.hands):
        row = matrix["+".join(str(hand) for hand in hands if bets[hand - 1]) or "none"] = {}
        for lowest in range(1, spec.hands + 2):
            total = sum(weight * won(a, b, bets[a - 1], b >= lowest) for (a, b), weight in deals.items())
            row[str(lowest) if lowest in hands else "never"] = total / sum(deals.values())
    rows, columns = certificate.betting_sets, certificate.thresholds
    if not (rows.keys() <= matrix.keys() and columns.keys() <= matrix["none"].keys()):
        raise UnreadableCertificate("betting_sets or thresholds: expected rows and columns of the matrix")
    least = min(
        sum(weight * matrix[row][column] for row, weight in rows.items()) for column in matrix["none"]
    )
    most = max(sum(weight * row[column] for column, weight in columns.items()) for row in matrix.values())
    if least != most or any(sum(mix.values()) != 1 or min(mix.values()) < 0 for mix in (rows, columns)):
        audit.require(name, False, ["payoff_matrix_value"], at_least=least, at_most=most)
    audit.same(name, payoff_matrix=matrix, payoff_matrix_value=least)

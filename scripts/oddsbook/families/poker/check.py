"""Accepts a poker solution only if exact best replies confirm it."""

from collections.abc import Sequence
from fractions import Fraction

from flint import fmpq

from oddsbook.check.audit import Audit
from oddsbook.exact.rational import to_fmpq
from oddsbook.exact.values import Spread
from oddsbook.families.poker.certificate import (
    Answer,
    AnswerCertificate,
    Certificate,
    Equilibrium,
    StoredStrategy,
)
from oddsbook.families.poker.check_formulas import check_formulas
from oddsbook.families.poker.check_indifference import check_indifference
from oddsbook.families.poker.check_matrices import check_full_matrix, check_threshold_matrix
from oddsbook.families.poker.check_ranges import check_ranges
from oddsbook.families.poker.plain_game import PlainGame, Strategy, Vector, best, dot, following
from oddsbook.families.poker.spec import PokerSpec
from oddsbook.model.certificates import read_certificate
from oddsbook.model.solution import Solution


def _check_equilibrium(
    plain: PlainGame, value: fmpq, stored: Sequence[StoredStrategy], audit: Audit, keys: list[str]
) -> list[Strategy]:
    strategies = [plain.strategy(player, stored[player]) for player in (0, 1)]
    for name, to_a in (
        ("B's best reply holds A to the value", plain.guarantee(0, strategies[0])),
        ("A's best reply wins only the value", -plain.guarantee(1, strategies[1])),
    ):
        audit.require(name, to_a == value, ["value", *keys], value=value, against_best_reply=to_a)
    return strategies


def check_answer(spec: PokerSpec, solution: Solution, audit: Audit) -> None:
    value = read_certificate(Answer, solution.quantities).value
    strategies = read_certificate(AnswerCertificate, solution.certificate).equilibrium
    _check_equilibrium(PlainGame(spec), value, strategies, audit, [])


def check(spec: PokerSpec, solution: Solution, audit: Audit) -> None:
    stored = read_certificate(Equilibrium, solution.quantities)
    certificate = read_certificate(Certificate, solution.certificate)
    plain, keys = PlainGame(spec), ["strategy_a", "strategy_b"]
    strategies = _check_equilibrium(plain, stored.value, [stored.strategy_a, stored.strategy_b], audit, keys)
    gap = -sum(plain.guarantee(player, strategies[player]) for player in (0, 1))
    audit.same("Neither player can be exploited", exploitability=gap)
    _check_play(plain, strategies, audit)
    _check_no_bluff(plain, stored.value, certificate, audit)
    check_indifference(plain, strategies, certificate, audit)
    check_formulas(audit)
    check_full_matrix(plain, certificate, audit)
    check_threshold_matrix(plain, certificate, audit)
    check_ranges(plain, 0, stored.value, certificate.ranges_a, audit)
    check_ranges(plain, 1, stored.value, certificate.ranges_b, audit)


def _check_play(plain: PlainGame, strategies: list[Strategy], audit: Audit) -> None:
    endings, squares = {}, fmpq(0)
    for ending in plain.positions:
        if not ending.moves:
            own, other = (plain.arrival(player, strategies[player], ending) for player in (0, 1))
            met, paid = plain.meetings(0, ending, other)
            endings[ending.history] = dot(own, met)
            squares += to_fmpq(min(ending.pot)) ** 2 * dot(own, paid)
    mean = plain.expected(0, strategies[1], following(strategies[0]))
    audit.same("Playing both strategies out", value=mean, endings=endings, variance=squares - mean**2)


def _check_no_bluff(plain: PlainGame, value: fmpq, certificate: Certificate, audit: Audit) -> None:
    weaker, _, stronger = plain.odds(0, [fmpq(1)] * plain.spec.hands)
    underdogs = sum(beats < loses for beats, loses in zip(weaker, stronger, strict=True))
    honest, reply = (plain.strategy(player, certificate.no_bluff[player]) for player in (0, 1))

    def best_honest(history: str, worths: dict[str, Vector]) -> Vector:
        passive = {action: worth for action, worth in worths.items() if action in ("check", "fold", "call")}
        return best(history, passive)[:underdogs] + best(history, worths)[underdogs:]

    bluffs = sum(
        sum(chances[:underdogs])
        for actions in honest.values()
        for action, chances in actions.items()
        if action not in ("check", "fold", "call")
    )
    least, most = plain.guarantee(0, honest), plain.expected(0, reply, best_honest)
    name = "Best replies in the game without bluffs"
    if bluffs or least != most:
        audit.require(name, False, ["no_bluff_value"], at_least=least, at_most=most, bluffs=bluffs)
    audit.same(name, no_bluff_value=least, underdog_hands=underdogs, bluff_gain=value - least)


def spread(spec: PokerSpec, solution: Solution, address: str) -> Spread:
    if address != "value":
        return Spread.of_event(solution.at(address))
    most: Fraction = spec.ante + spec.bets[-1] * (spec.raises + 1)
    return Spread.within(-most, most, solution.quantities["value"], solution.quantities["variance"])

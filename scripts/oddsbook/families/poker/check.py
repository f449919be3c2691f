"""Accepts a poker solution only if exact best replies confirm it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import product

from flint import fmpq

from oddsbook.check.audit import Audit
from oddsbook.check.stored_formulas import Test, prove_formulas
from oddsbook.exact.expressions import Expression, evaluate
from oddsbook.exact.rational import to_fmpq
from oddsbook.exact.rational_function import VARIABLE
from oddsbook.exact.values import Spread
from oddsbook.families.poker.certificate import (
    Answer,
    AnswerCertificate,
    Certificate,
    Equilibrium,
    MixedHand,
    PureStrategy,
    StoredStrategy,
)
from oddsbook.families.poker.check_ranges import check_ranges
from oddsbook.families.poker.plain_game import PlainGame, Position, Strategy, Vector, best, dot, following
from oddsbook.families.poker.spec import MOST_EQUATIONS_TRIED, MOST_PURE_STRATEGIES, PokerSpec
from oddsbook.model.certificates import UnreadableCertificate, read_certificate
from oddsbook.model.solution import Solution

_INDIFFERENCE = "The indifference equations"
_PASSIVE = ("check", "fold", "call")
# The worth of each of the opponent's actions, by history and hand.
Worths = dict[str, dict[str, Vector]]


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
    _check_indifference(plain, strategies, certificate, audit)
    _check_full_matrix(plain, certificate, audit)
    _check_threshold_matrix(plain, certificate, audit)
    check_ranges(plain, 0, stored.value, certificate.ranges_a, audit)
    check_ranges(plain, 1, stored.value, certificate.ranges_b, audit)


def _check_play(plain: PlainGame, strategies: list[Strategy], audit: Audit) -> None:
    endings, squares = {}, fmpq(0)
    for ending in plain.endings:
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
        passive = {action: worth for action, worth in worths.items() if action in _PASSIVE}
        return best(history, passive)[:underdogs] + best(history, worths)[underdogs:]

    bluffs = sum(
        sum(chances[:underdogs])
        for actions in honest.values()
        for action, chances in actions.items()
        if action not in _PASSIVE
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


def _check_indifference(
    plain: PlainGame, strategies: list[Strategy], certificate: Certificate, audit: Audit
) -> None:
    mixes = [list(_mixed_hands(plain, player, strategies[player])) for player in (0, 1)]
    equations: dict[str, dict[str, list[fmpq] | fmpq | None]] = {}
    for letter, place in certificate.indifference.items():
        player, own = "ab".index(letter), place.own
        if own not in mixes[player] or place.opposing not in mixes[1 - player]:
            raise UnreadableCertificate(f"indifference.{letter}: expected two hands that mix their actions")
        bold, meek = _worth_lines(_worths_at_ends(plain, strategies, player, own), place.opposing)
        root = (meek[0] - bold[0]) / (bold[1] - meek[1]) if bold[1] != meek[1] else None
        played = strategies[player][own.history][own.bold][own.hand - 1]
        if root != played:
            audit.require(_INDIFFERENCE, False, ["indifference"], root=root, played=played)
        equations[letter] = {"bold": bold, "meek": meek, "probability": root}
    for player, name in enumerate("ab"):
        if name not in equations and _has_equation(plain, strategies, player, mixes):
            audit.require(_INDIFFERENCE, False, ["indifference"], missing=f"the equation for {name.upper()}")
    audit.same(_INDIFFERENCE, indifference=equations)
    if audit.passed:
        proved, unknown = audit.solution.quantities.get("indifference", {}), {"a": "q", "b": "c"}
        tests: dict[str, Test] = {
            f"indifference_{p}": partial(_is_equation, unknown[p], proved[p]) for p in proved
        }
        prove_formulas(audit, tests)


def _has_equation(
    plain: PlainGame, strategies: list[Strategy], player: int, mixes: list[list[MixedHand]]
) -> bool:
    if not mixes[1 - player]:
        return False
    for own in mixes[player][:MOST_EQUATIONS_TRIED]:
        ends = _worths_at_ends(plain, strategies, player, own)
        lines = (_worth_lines(ends, opposing) for opposing in mixes[1 - player])
        if any(bold[1] != meek[1] for bold, meek in lines):
            return True
    return False


def _mixed_hands(plain: PlainGame, player: int, strategy: Strategy) -> Iterator[MixedHand]:
    for position in plain.start.depth_first():
        if position.moves and position.mover == player:
            chances = strategy[position.history]
            for hand in plain.hands_at(player, strategy, position):
                used = [action for action in position.moves if chances[action][hand]]
                if len(used) > 1:
                    yield MixedHand(position.history, hand + 1, used[-1], used[0])


def _worth_lines(ends: list[Worths], opposing: MixedHand) -> list[list[fmpq]]:
    """The worth of the opponent's bold and meek action, each as [constant, slope]."""
    lines = []
    for action in (opposing.bold, opposing.meek):
        never, always = (worths[opposing.history][action][opposing.hand - 1] for worths in ends)
        lines.append([never, always - never])
    return lines


def _worths_at_ends(
    plain: PlainGame, strategies: list[Strategy], player: int, own: MixedHand
) -> list[Worths]:
    """When the player's mixed hand is never bold, and when it always is."""
    return [_worths(plain, strategies, player, own, chance) for chance in (0, 1)]


def _worths(plain: PlainGame, strategies: list[Strategy], player: int, own: MixedHand, chance: int) -> Worths:
    changed = {action: list(chances) for action, chances in strategies[player][own.history].items()}
    hand = own.hand - 1
    changed[own.meek][hand] += changed[own.bold][hand] - chance
    changed[own.bold][hand] = fmpq(chance)
    seen: Worths = {}

    def observe(history: str, worths: dict[str, Vector]) -> Vector:
        seen[history] = worths
        return following(strategies[1 - player])(history, worths)

    plain.expected(1 - player, strategies[player] | {own.history: changed}, observe)
    return seen


def _is_equation(unknown: str, lines: Mapping[str, Sequence[Fraction]], formula: Expression) -> bool:
    expected = [VARIABLE * slope + constant for constant, slope in (lines["bold"], lines["meek"])]
    return (
        formula.kind == "Eq" and [evaluate(side, {unknown: VARIABLE}) for side in formula.parts] == expected
    )


def _pure_count(position: Position, player: int) -> int:
    below = [_pure_count(after, player) for after in position.moves.values()]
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


def _check_full_matrix(plain: PlainGame, certificate: Certificate, audit: Audit) -> None:
    name = "The normal-form payoff matrix"
    # Eight hands are past the limit already, and a higher power would be enormous.
    a, b = (_pure_count(plain.start, player) ** min(plain.spec.hands, 8) for player in (0, 1))
    if max(a, b) > MOST_PURE_STRATEGIES:
        audit.same(name, normal_form_value=None, pure_strategies=None)
        return
    if certificate.mixes is None:
        raise UnreadableCertificate("mixes: they are missing")
    first, second = (_as_behaviour(plain, player, certificate.mixes[player]) for player in (0, 1))
    least, most = plain.guarantee(0, first), -plain.guarantee(1, second)
    audit.same(name, normal_form_value=least, value=most, pure_strategies={"a": a, "b": b})


def _check_threshold_matrix(plain: PlainGame, certificate: Certificate, audit: Audit) -> None:
    name, spec = "The threshold matrix, deal by deal", plain.spec
    if not spec.has_threshold_matrix:
        audit.same(name, payoff_matrix=None, payoff_matrix_value=None)
        return
    hands, ante, bet = range(1, spec.hands + 1), to_fmpq(spec.ante), to_fmpq(spec.bets[0])

    def won(a: int, b: int, bets: bool, calls: bool) -> fmpq:
        sign = (a > b) - (a < b)
        if bets:
            return sign * (ante + bet) if calls else ante
        return sign * ante if spec.may_check else -ante

    matrix: dict[str, dict[str, fmpq]] = {}
    for bets in product((False, True), repeat=spec.hands):
        row = matrix["+".join(str(hand) for hand in hands if bets[hand - 1]) or "none"] = {}
        for lowest in range(1, spec.hands + 2):
            mean = sum(chance * won(a, b, bets[a], b + 1 >= lowest) for (a, b), chance in plain.deals.items())
            row[str(lowest) if lowest in hands else "never"] = mean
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

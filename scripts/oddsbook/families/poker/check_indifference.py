"""Checks each player's indifference equation, or that the strategies give none."""

from collections.abc import Iterator
from itertools import islice

from flint import fmpq

from oddsbook.check.audit import Audit
from oddsbook.families.poker.certificate import Certificate, MixedHand
from oddsbook.families.poker.plain_game import PlainGame, Strategy, Vector, following
from oddsbook.families.poker.spec import MOST_EQUATIONS_TRIED
from oddsbook.model.certificates import UnreadableCertificate

_NAME = "The indifference equations"
# The worth of each of the opponent's actions, by history and hand.
Worths = dict[str, dict[str, Vector]]


def check_indifference(
    plain: PlainGame, strategies: list[Strategy], certificate: Certificate, audit: Audit
) -> None:
    mixes = [list(_mixed_hands(plain, player, strategies[player])) for player in (0, 1)]
    equations: dict[str, dict[str, list[fmpq] | fmpq | None]] = {}
    for letter, place in certificate.indifference.items():
        player, own = "ab".index(letter), place.own
        if own not in mixes[player] or place.opposing not in mixes[1 - player]:
            raise UnreadableCertificate(f"indifference.{letter}: expected two hands that mix their actions")
        bold, meek = _lines(_worths_at_ends(plain, strategies, player, own), place.opposing)
        root = (meek[0] - bold[0]) / (bold[1] - meek[1]) if bold[1] != meek[1] else None
        played = strategies[player][own.history][own.bold][own.hand - 1]
        if root != played:
            audit.require(_NAME, False, ["indifference"], root=root, played=played)
        equations[letter] = {"bold": bold, "meek": meek, "probability": root}
    for player, name in enumerate("ab"):
        if name not in equations and _has_equation(plain, strategies, player, mixes):
            audit.require(_NAME, False, ["indifference"], missing=f"the equation for {name.upper()}")
    audit.same(_NAME, indifference=equations)


def _has_equation(
    plain: PlainGame, strategies: list[Strategy], player: int, mixes: list[list[MixedHand]]
) -> bool:
    if not mixes[1 - player]:
        return False
    for own in islice(mixes[player], MOST_EQUATIONS_TRIED):
        ends = _worths_at_ends(plain, strategies, player, own)
        if any(bold[1] != meek[1] for bold, meek in (_lines(ends, other) for other in mixes[1 - player])):
            return True
    return False


def _mixed_hands(plain: PlainGame, player: int, strategy: Strategy) -> Iterator[MixedHand]:
    for position in plain.start.depth_first():
        if position.moves and position.mover == player:
            chances = strategy[position.history]
            for hand, arrival in enumerate(plain.arrival(player, strategy, position)):
                used = [action for action in position.moves if chances[action][hand]]
                if len(used) > 1 and arrival and plain.weights[player][hand]:
                    yield MixedHand(position.history, hand + 1, used[-1], used[0])


def _lines(ends: list[Worths], opposing: MixedHand) -> list[list[fmpq]]:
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

"""Checks each bound on a probability: an optimal strategy attains it, and none passes it."""

from dataclasses import dataclass, field

from flint import fmpq

from oddsbook.check.audit import Audit
from oddsbook.families.poker.certificate import BoundProof, RangeProofs
from oddsbook.families.poker.plain_game import PlainGame, Position, Strategy, Vector, best
from oddsbook.families.poker.spec import MOST_CHOICES_FOR_RANGES
from oddsbook.model.certificates import UnreadableCertificate


def check_ranges(
    plain: PlainGame, player: int, value: fmpq, stored: RangeProofs | None, audit: Audit
) -> None:
    """`value` is the game's, to A."""
    letter = "ab"[player]
    name = f"Witnesses and dual bounds for {letter.upper()}'s ranges"
    if plain.spec.choices > MOST_CHOICES_FOR_RANGES:
        audit.same(name, **{f"ranges_{letter}": None, f"unique_{letter}": None})
        return
    if stored is None:
        raise UnreadableCertificate(f"ranges_{letter}: the proofs are missing")
    prover = _Prover(plain, player, -value if player else value, stored)
    ranges: dict[str, dict[str, dict[int, list[fmpq] | None]]] = {}
    unique = True
    for position in plain.decisions(player):
        ranges[position.history] = {action: {} for action in position.moves}
        for hand in range(plain.spec.hands):
            never_there = prover.never_arrives(position, hand)
            for action in position.moves:
                bounds = (
                    None if never_there else [prover.bound(position, hand, action, sign) for sign in (-1, 1)]
                )
                ranges[position.history][action][hand + 1] = bounds
                unique = unique and (bounds is None or bounds[0] == bounds[1])
    audit.same(name, **{f"ranges_{letter}": ranges, f"unique_{letter}": unique})


@dataclass
class _Prover:
    """Raises `UnreadableCertificate` at a proof that does not hold."""

    plain: PlainGame
    player: int
    value: fmpq
    stored: RangeProofs
    witnesses: dict[int | None, Strategy] = field(default_factory=dict)

    def _strategy(self, player: int, number: int | None) -> Strategy:
        if number is None or not 0 <= number < len(self.stored.strategies):
            raise UnreadableCertificate(
                f"a proof of a range names the strategy {number}, which is not stored"
            )
        return self.plain.strategy(player, self.stored.strategies[number])

    def _witness(self, number: int | None) -> Strategy:
        if number not in self.witnesses:
            strategy = self._strategy(self.player, number)
            if (made := self.plain.guarantee(self.player, strategy)) != self.value:
                raise UnreadableCertificate(
                    f"witness {number} guarantees {made}, and the value is {self.value}"
                )
            self.witnesses[number] = strategy
        return self.witnesses[number]

    def never_arrives(self, position: Position, hand: int) -> bool:
        if not self.plain.weights[self.player][hand]:
            return True
        if proof := self.stored.proofs.get(f"{position.history}.{hand + 1}"):
            self._refute(proof, position, hand, dict.fromkeys(position.moves, fmpq(1)))
        return proof is not None

    def bound(self, position: Position, hand: int, action: str, sign: int) -> fmpq:
        key = f"{position.history}.{hand + 1}.{action}.{'highest' if sign > 0 else 'lowest'}"
        if (proof := self.stored.proofs.get(key)) is None:
            raise UnreadableCertificate(f"the proof of {key} is missing")
        witness = self._witness(proof.witness)
        if not self.plain.arrival(self.player, witness, position)[hand]:
            raise UnreadableCertificate(f"witness {proof.witness} never reaches {position.history!r}")
        chance = witness[position.history][action][hand]
        if chance != int(sign > 0):
            excess = {other: sign * (int(other == action) - chance) for other in position.moves}
            self._refute(proof, position, hand, excess)
        return chance

    def _refute(self, proof: BoundProof, position: Position, hand: int, excess: dict[str, fmpq]) -> None:
        """Optimal play makes the value against anyone. If a bonus adds nothing, it never earns the bonus."""
        if proof.bonus is None or proof.bonus <= 0:
            raise UnreadableCertificate(f"the proof at {position.history!r} has no bonus above 0")
        bonus = proof.bonus / self.plain.chance_of_hand(self.player, hand)

        def with_bonus(history: str, worths: dict[str, Vector]) -> Vector:
            if history == position.history:
                for action, worth in worths.items():
                    worth[hand] += bonus * excess[action]
            return best(history, worths)

        made = self.plain.expected(self.player, self._strategy(1 - self.player, proof.opponent), with_bonus)
        if made > self.value:
            raise UnreadableCertificate(
                f"a bonus at {position.history!r} lifts the value from {self.value} to {made}"
            )

"""What the other equilibria of a poker game give.

An ending's chance and the variance are linear in each player's plan, with no negative term. So they
are bounded by one player's extreme optimal plan against bounds on the other's chances, and exactly so
where that other player has only one optimal strategy.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from flint import fmpq

from oddsbook.exact.addresses import resolve
from oddsbook.exact.rational import to_fmpq, to_fraction
from oddsbook.exact.values import Bounds
from oddsbook.families.poker.extreme_plans import Gains, extreme_strategy
from oddsbook.families.poker.plain_game import PlainGame, Position, Strategy, Vector, best, dot
from oddsbook.families.poker.spec import PokerSpec
from oddsbook.model.solution import Solution
from oddsbook.results.verdicts import Optima, Published, Witnesses

_ADVICE = "Claim the whole strategy to have it judged."
_NEVER = [Fraction(0), Fraction(0)]


def optima(
    spec: PokerSpec, solution: Solution, address: str, _near: Published, witnesses: Witnesses
) -> Optima | None:
    name, *entry = resolve(solution.numbers, address)[0]
    equilibria = _Equilibria(PlainGame(spec), solution, witnesses)
    if name in ("strategy_a", "strategy_b"):
        return equilibria.chance("ab".index(name[-1]), entry[0], entry[1], int(entry[2]))
    if name == "indifference":
        # Past one bet and its answer, the worth of an action rests on both players' later choices.
        letters = "ab" if spec.decision_points > 2 else entry[0]
        return None if all(solution.quantities[f"unique_{p}"] for p in letters) else Optima(possible=None)
    if name in ("endings", "variance") and not all(solution.quantities[f"unique_{p}"] for p in "ab"):
        return equilibria.of_play(entry[0] if entry else None)
    return None


@dataclass
class _Equilibria:
    plain: PlainGame
    solution: Solution
    witnesses: Witnesses

    @cached_property
    def stored(self) -> list[Strategy]:
        return [self.plain.strategy(p, self.solution.quantities[f"strategy_{'ab'[p]}"]) for p in (0, 1)]

    def _ranges(self, player: int) -> dict[str, dict[str, dict[str, list[Fraction] | None]]] | None:
        return self.solution.quantities[f"ranges_{'ab'[player]}"]  # type: ignore[no-any-return]

    def limits(self, player: int) -> tuple[Strategy, Strategy]:
        """Below and above each chance of every optimal strategy that comes to the decision."""
        low: Strategy = {}
        high: Strategy = {}
        for history, actions in (self._ranges(player) or {}).items():
            ends = {action: [pair or _NEVER for pair in hands.values()] for action, hands in actions.items()}
            low[history] = {action: [to_fmpq(pair[0]) for pair in pairs] for action, pairs in ends.items()}
            high[history] = {action: [to_fmpq(pair[1]) for pair in pairs] for action, pairs in ends.items()}

        def note_best_replies(history: str, worths: dict[str, Vector]) -> Vector:
            most = best(history, worths)
            high[history] = {
                action: [fmpq(int(own == top)) for own, top in zip(worth, most, strict=True)]
                for action, worth in worths.items()
            }
            counts = [sum(flags) for flags in zip(*high[history].values(), strict=True)]
            low[history] = {
                action: [flag if count == 1 else fmpq(0) for flag, count in zip(flags, counts, strict=True)]
                for action, flags in high[history].items()
            }
            return most

        if not low:
            # Too large for ranges. An optimal strategy still takes only best replies to the stored opponent.
            self.plain.expected(player, self.stored[1 - player], note_best_replies)
        return low, high

    def chance(self, player: int, history: str, action: str, hand: int) -> Optima:
        position = next(at for at in self.plain.positions if at.history == history)
        ranges = self._ranges(player)
        if ranges and (pair := ranges[history][action][str(hand)]):
            doubt = f"optimal strategies have any chance from {pair[0]} to {pair[1]} here. {_ADVICE}"
            return Optima(possible=[Bounds(*pair)], doubt=doubt)
        limits = Bounds(Fraction(0), Fraction(1))
        arrival = self.plain.arrival(player, self.stored[player], position)[hand - 1]
        if arrival and self.plain.weights[player][hand - 1]:
            limits = Bounds(*(to_fraction(side[history][action][hand - 1]) for side in self.limits(player)))
        return Optima(possible=[limits], doubt=f"other optimal strategies may have this chance. {_ADVICE}")

    def _gains(self, player: int, opponent: Strategy, history: str | None) -> Gains:
        """The chance of one ending or, with None, the mean square of the winnings."""
        gains: list[tuple[Position, Vector]] = []
        for ending in self.plain.positions:
            if not ending.moves and history in (None, ending.history):
                met, paid = self.plain.meetings(
                    player, ending, self.plain.arrival(1 - player, opponent, ending)
                )
                square = to_fmpq(min(ending.pot)) ** 2
                gains.append((ending, met if history else [square * chance for chance in paid]))
        return gains

    def _mean(self, pair: Sequence[Strategy], history: str | None) -> fmpq:
        gains = self._gains(0, pair[1], history)
        return sum((dot(self.plain.arrival(0, pair[0], ending), gain) for ending, gain in gains), fmpq(0))

    def _extreme(self, sign: int, history: str | None) -> tuple[fmpq, fmpq]:
        """The lowest or highest that an equilibrium was found to give, and a bound that none passes."""
        limits = [self.limits(player)[sign > 0] for player in (0, 1)]
        if self._ranges(0) is None:
            return self._mean(self.stored, history), self._mean(limits, history)
        value = to_fmpq(self.solution.quantities["value"])
        first, second = (
            extreme_strategy(
                self.plain,
                player,
                value,
                self._gains(player, limits[1 - player], history),
                sign,
                self.witnesses,
            )
            for player in (0, 1)
        )
        bounds = [self._mean([first, limits[1]], history), self._mean([limits[0], second], history)]
        return self._mean([first, second], history), min(bounds) if sign > 0 else max(bounds)

    def of_play(self, history: str | None) -> Optima:
        """Equilibria form a connected set, so all between two of their numbers is attained too."""
        shift = 0 if history else self.solution.quantities["value"] ** 2
        (lowest, floor), (highest, ceiling) = (self._extreme(sign, history) for sign in (-1, 1))
        attained = [to_fraction(mean) - shift for mean in (lowest, highest, self._mean(self.stored, history))]
        low, high = (max(Fraction(0), to_fraction(bound) - shift) for bound in (floor, ceiling))
        possible = Bounds(low, min(high, Fraction(1)) if history else high)
        return Optima([Bounds(min(attained), max(attained))], [possible])

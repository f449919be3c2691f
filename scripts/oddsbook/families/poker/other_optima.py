"""What the other equilibria of a poker game give.

An ending's chance and the variance are linear in each player's plan, with no negative term. So they
are bounded by one player's extreme optimal plan against bounds on the other's chances, and exactly so
where that other player has only one optimal strategy.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from flint import fmpq

from oddsbook.exact.addresses import resolve
from oddsbook.exact.rational import to_fmpq, to_fraction
from oddsbook.exact.values import Bounds
from oddsbook.families.poker.certificate import ExtremeProof
from oddsbook.families.poker.plain_game import PlainGame, Position, Strategy, Vector, best, dot, following
from oddsbook.families.poker.spec import PokerSpec
from oddsbook.model.certificates import read_certificate
from oddsbook.model.solution import Solution
from oddsbook.results.verdicts import Optima, Published, Witnesses
from oddsbook.support.errors import OddsbookError

_ADVICE = "Claim the whole strategy to have it judged."
_NEVER = [Fraction(0), Fraction(0)]
# Endings, each with what the aim gains when each of the player's hands plays towards it.
Gains = Sequence[tuple[Position, Vector]]
# The same by the player's last decision and action on the way there.
_Aim = dict[tuple[str, str], Vector]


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
        return [self.plain.solved_strategy(player, self.solution.quantities) for player in (0, 1)]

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
        if hand - 1 in self.plain.hands_at(player, self.stored[player], position):
            limits = Bounds(*(to_fraction(side[history][action][hand - 1]) for side in self.limits(player)))
        return Optima(possible=[limits], doubt=f"other optimal strategies may have this chance. {_ADVICE}")

    def _gains(self, player: int, opponent: Strategy, history: str | None) -> Gains:
        """The chance of one ending or, with None, the mean square of the winnings."""
        gains: list[tuple[Position, Vector]] = []
        for ending in self.plain.endings:
            if history in (None, ending.history):
                arriving = self.plain.arrival(1 - player, opponent, ending)
                met, paid = self.plain.meetings(player, ending, arriving)
                square = to_fmpq(min(ending.pot)) ** 2
                gains.append((ending, met if history else [square * chance for chance in paid]))
        return gains

    def _mean(self, pair: Sequence[Strategy], history: str | None) -> fmpq:
        gains = self._gains(0, pair[1], history)
        return sum((dot(self.plain.arrival(0, pair[0], ending), gain) for ending, gain in gains), fmpq(0))

    def _aim(self, player: int, opponent: Strategy, history: str | None, sign: int) -> _Aim:
        """With a `sign` of 1 the gains are to be maximised, and with -1 minimised."""
        aim: _Aim = defaultdict(lambda: [fmpq(0)] * self.plain.spec.hands)
        for ending, gain in self._gains(player, opponent, history):
            if choice := ending.last_choice(player):
                aim[choice] = [old + sign * new for old, new in zip(aim[choice], gain, strict=True)]
        return aim

    def _extreme(self, sign: int, history: str | None) -> tuple[fmpq, fmpq]:
        """The lowest or highest that an equilibrium was found to give, and a bound that none passes."""
        limits = [self.limits(player)[sign > 0] for player in (0, 1)]
        if self._ranges(0) is None:
            return self._mean(self.stored, history), self._mean(limits, history)
        value = to_fmpq(self.solution.quantities["value"])
        aims = [self._aim(player, limits[1 - player], history, sign) for player in (0, 1)]
        first, second = (_extreme_strategy(self.plain, p, value, aims[p], self.witnesses) for p in (0, 1))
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


def _solve(plain: PlainGame, player: int, aim: _Aim) -> dict[str, object]:
    # `verify` reads the stored witness, and loads no solver.
    from oddsbook.families.poker.ranges import optimal_plans
    from oddsbook.families.poker.tree import Tree, behaviour, by_history

    tree = Tree(plain.spec)
    plans = optimal_plans(tree, player)
    plays = plans.form.plays
    plans.push({variable: aim[choice][hand] for choice in plays for hand, variable in plays[choice].items()})
    own = by_history(behaviour(tree, player, plans.form.plan()))
    opponent = by_history(behaviour(tree, 1 - player, plans.form.opposing_plan()))
    return ExtremeProof(own=own, opponent=opponent, bonus=plans.bonus).model_dump()


def _extreme_strategy(
    plain: PlainGame, player: int, value: fmpq, aim: _Aim, witnesses: Witnesses
) -> Strategy:
    """The optimal strategy that does best by a second aim. An LP finds it, and best replies prove it.

    `value` is the game's, to A.
    """
    witness = read_certificate(ExtremeProof, witnesses.next(lambda: _solve(plain, player, aim)) or {})
    own, opponent = plain.strategy(player, witness.own), plain.strategy(1 - player, witness.opponent)

    def with_bonus(history: str, worths: dict[str, Vector]) -> dict[str, Vector]:
        for action, worth in worths.items():
            for hand, gain in enumerate(aim[history, action]):
                if gain:
                    worth[hand] += witness.bonus * gain / plain.chance_of_hand(player, hand)
        return worths

    # An optimal strategy makes the value or more against the opponent, so none can earn more bonus than this.
    value = -value if player else value
    most = plain.expected(
        player, opponent, lambda history, worths: best(history, with_bonus(history, worths))
    )
    made = plain.expected(
        player, opponent, lambda history, worths: following(own)(history, with_bonus(history, worths))
    )
    if not (
        witness.bonus > 0
        and made == most
        and plain.guarantee(player, own) == plain.expected(player, opponent, following(own)) == value
    ):
        raise OddsbookError("the extreme optimal strategy of a claim fails its proof.")
    return own

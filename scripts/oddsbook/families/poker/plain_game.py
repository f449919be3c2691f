"""The checker's own reading of the rules: exact values and best replies. Shares nothing with the solver."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import Any

from flint import fmpq

from oddsbook.exact.rational import to_fmpq
from oddsbook.families.poker.certificate import StoredStrategy
from oddsbook.families.poker.spec import PokerSpec, history_name
from oddsbook.model.certificates import UnreadableCertificate, read_certificate

Vector = list[fmpq]
# History, then action, then the chance for each hand.
Strategy = dict[str, dict[str, Vector]]
# Takes a decision's history and the worth of its actions, and returns the worth of the decision.
Chooser = Callable[[str, dict[str, Vector]], Vector]


@dataclass(frozen=True)
class Position:
    actions: tuple[str, ...]
    pot: tuple[Fraction, Fraction]
    moves: dict[str, "Position"]

    @property
    def history(self) -> str:
        return history_name(self.actions)

    @property
    def mover(self) -> int:
        return len(self.actions) % 2

    @property
    def folded(self) -> bool:
        """After a fold, `mover` takes the pot."""
        return self.actions[-1:] == ("fold",)

    def last_choice(self, player: int) -> tuple[str, str] | None:
        """The history at which the player last acted on the way here, and that action."""
        turns = range(player, len(self.actions), 2)
        return (history_name(self.actions[: turns[-1]]), self.actions[turns[-1]]) if turns else None

    def result(self, hands: tuple[int, int]) -> int:
        """At an ending: 1 if A takes the pot, -1 if B does, and 0 if they split it."""
        if self.folded:
            return -1 if self.mover else 1
        return (hands[0] > hands[1]) - (hands[0] < hands[1])

    def winnings(self, hands: tuple[int, int]) -> Fraction:
        """A's net gain at an ending."""
        return self.result(hands) * min(self.pot)

    def depth_first(self) -> Iterator["Position"]:
        yield self
        for after in self.moves.values():
            yield from after.depth_first()


def _position(spec: PokerSpec, actions: tuple[str, ...], pot: tuple[Fraction, Fraction]) -> Position:
    mover, last = len(actions) % 2, actions[-1] if actions else ""
    if last in ("fold", "call") or (last == "check" and (len(actions) == 2 or not spec.bet_after_check)):
        return Position(actions, pot, {})
    stakes: dict[str, Fraction]
    if pot[0] == pot[1]:
        stakes = {"check" if spec.may_check else "fold": pot[mover]}
        stakes |= {spec.wager_name("bet", size): pot[mover] + size for size in spec.bets}
    else:
        stakes = {"fold": pot[mover], "call": max(pot)}
        if sum(action.startswith("raise") for action in actions) < spec.raises:
            stakes |= {spec.wager_name("raise", size): max(pot) + size for size in spec.bets}
    moves = {}
    for action, stake in stakes.items():
        moves[action] = _position(spec, (*actions, action), (pot[0], stake) if mover else (stake, pot[1]))
    return Position(actions, pot, moves)


@dataclass
class PlainGame:
    spec: PokerSpec

    @cached_property
    def start(self) -> Position:
        return _position(self.spec, (), (self.spec.ante, self.spec.ante))

    @cached_property
    def positions(self) -> list[Position]:
        """Breadth first."""
        positions = [self.start]
        for position in positions:
            positions += position.moves.values()
        return positions

    @cached_property
    def endings(self) -> list[Position]:
        return [position for position in self.positions if not position.moves]

    @cached_property
    def weights(self) -> list[Vector]:
        return [list(map(to_fmpq, self.spec.weights_of(player))) for player in (0, 1)]

    @cached_property
    def deals(self) -> dict[tuple[int, int], fmpq]:
        """The chance of each pair of hands that can be dealt."""
        (first, second), one_deck = self.weights, self.spec.deal == "cards"
        weights = {
            (a, b): first[a] * (second[b] - int(one_deck and a == b))
            for a, b in product(range(self.spec.hands), repeat=2)
        }
        total = sum(weights.values())
        return {hands: weight / total for hands, weight in weights.items() if weight}

    @cached_property
    def _removed(self) -> Vector:
        """For each hand, the copies of it that holding it takes out of the opponent's reach."""
        return [fmpq(int(self.spec.deal == "cards" and weight > 0)) for weight in self.weights[0]]

    @cached_property
    def _others(self) -> Vector:
        """For each player, the weight of the hands that the opponent can hold."""
        return [sum(self.weights[1 - player]) - int(self.spec.deal == "cards") for player in (0, 1)]

    def decisions(self, player: int) -> list[Position]:
        return [position for position in self.positions if position.moves and position.mover == player]

    def chance_of_hand(self, player: int, hand: int) -> fmpq:
        return self.weights[player][hand] / sum(self.weights[player])

    def strategy(self, player: int, stored: Mapping[str, Any]) -> Strategy:
        """Raises `UnreadableCertificate` unless each decision and hand has a distribution."""
        listed, strategy = read_certificate(StoredStrategy, stored), {}
        for position in self.decisions(player):
            actions = {action: listed.get(position.history, {}).get(action, []) for action in position.moves}
            if any(len(chances) != self.spec.hands for chances in actions.values()) or any(
                sum(row) != 1 or min(row) < 0 for row in zip(*actions.values(), strict=True)
            ):
                raise UnreadableCertificate(
                    f"the chances at {position.history!r} are not a distribution for each hand"
                )
            strategy[position.history] = actions
        return strategy

    def solved_strategy(self, player: int, quantities: Mapping[str, Any]) -> Strategy:
        return self.strategy(player, quantities[f"strategy_{'ab'[player]}"])

    def odds(self, player: int, arriving: Vector) -> tuple[Vector, Vector, Vector]:
        """For each hand, the chance of meeting a weaker, an equal and a stronger one that plays to here."""
        weights, others = self.weights[1 - player], self._others[player]
        shares = [weight * chance / others for weight, chance in zip(weights, arriving, strict=True)]
        weaker, stronger = [], []
        low, high = fmpq(0), sum(shares)
        for share in shares:
            high -= share
            weaker.append(low)
            stronger.append(high)
            low += share
        equal = [
            s - r * chance / others for s, r, chance in zip(shares, self._removed, arriving, strict=True)
        ]
        return weaker, equal, stronger

    def payoff(self, player: int, ending: Position, arriving: Vector) -> Vector:
        outcomes = zip(*self.odds(player, arriving), strict=True)
        if not ending.folded:
            stake = to_fmpq(ending.pot[0])
            return [stake * (weaker - stronger) for weaker, _, stronger in outcomes]
        stake = to_fmpq(ending.pot[1 - player] if ending.mover == player else -ending.pot[player])
        return [stake * (weaker + equal + stronger) for weaker, equal, stronger in outcomes]

    def expected(self, player: int, opponent: Strategy, choose: Chooser) -> fmpq:
        """The player's mean payoff, when `choose` settles each of the player's decisions."""

        def worth(position: Position, arriving: Vector) -> Vector:
            if not position.moves:
                return self.payoff(player, position, arriving)
            branches = {}
            for action, after in position.moves.items():
                onward = arriving
                if position.mover != player:
                    onward = [
                        a * c for a, c in zip(arriving, opponent[position.history][action], strict=True)
                    ]
                branches[action] = worth(after, onward)
            if position.mover == player:
                return choose(position.history, branches)
            return [sum(amounts) for amounts in zip(*branches.values(), strict=True)]

        by_hand = zip(self.weights[player], worth(self.start, [fmpq(1)] * self.spec.hands), strict=True)
        return sum(weight * amount for weight, amount in by_hand) / sum(self.weights[player])

    def guarantee(self, player: int, strategy: Strategy) -> fmpq:
        """What the player makes against a best reply."""
        return -self.expected(1 - player, strategy, best)

    def arrival(self, player: int, strategy: Strategy, position: Position) -> Vector:
        """For each hand, the chance that the player's own actions lead to a position."""
        chances = [fmpq(1)] * self.spec.hands
        for turn in range(player, len(position.actions), 2):
            step = strategy[history_name(position.actions[:turn])][position.actions[turn]]
            chances = [earlier * now for earlier, now in zip(chances, step, strict=True)]
        return chances

    def hands_at(self, player: int, strategy: Strategy, position: Position) -> list[int]:
        """The hands that can be dealt, and that the player's own actions can lead to a position."""
        arrival = self.arrival(player, strategy, position)
        return [hand for hand, weight in enumerate(self.weights[player]) if weight and arrival[hand]]

    def meetings(self, player: int, ending: Position, arriving: Vector) -> tuple[Vector, Vector]:
        """For each hand, the chance that it is dealt and led to the ending, and that money then moves."""
        met, paid, total = [], [], sum(self.weights[player])
        for weight, weaker, equal, stronger in zip(
            self.weights[player], *self.odds(player, arriving), strict=True
        ):
            met.append(weight * (weaker + equal + stronger) / total)
            paid.append(met[-1] if ending.folded else weight * (weaker + stronger) / total)
        return met, paid


def dot(left: Vector, right: Vector) -> fmpq:
    return sum((a * b for a, b in zip(left, right, strict=True)), fmpq(0))


def best(_history: str, worths: dict[str, Vector]) -> Vector:
    return [max(amounts) for amounts in zip(*worths.values(), strict=True)]


def following(strategy: Strategy) -> Chooser:
    def choose(history: str, worths: dict[str, Vector]) -> Vector:
        weighted = [map(fmpq.__mul__, strategy[history][action], worth) for action, worth in worths.items()]
        return [sum(amounts) for amounts in zip(*weighted, strict=True)]

    return choose

"""What a handout shows of a two-player game: best replies, dominance, equilibria and their equations."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

from oddsbook.exact.rational import to_float, to_fmpq, to_fraction
from oddsbook.model.solved import Solved
from oddsbook.publish.figures.charts import Curves, Series

Mix = Mapping[str, Fraction]


class Dominated(NamedTuple):
    """`round` counts from 1. In a later one, the strategies that fell earlier are left out."""

    player: str
    strategy: str
    by: Mix
    is_strict: bool
    round: int


class Indifference(NamedTuple):
    """In that equilibrium, the mix makes each of the other's best replies pay the same."""

    number: int
    mixer: str
    mix: Mix
    replier: str
    # For each best reply, its payoff against each strategy of the mix.
    payoffs: Mapping[str, Sequence[Fraction]]
    payoff: Fraction


@dataclass(frozen=True)
class Handout:
    players: Sequence[str]
    matrix: Mapping[str, Mapping[str, Sequence[Fraction]]]
    equilibria: Sequence[Mapping[str, Any]]
    minimises: bool

    @classmethod
    def of(cls, solved: Solved) -> "Handout | None":
        found = solved.quantities
        if "equilibria" not in found:
            return None
        return cls(solved.model.players, found["payoff_matrix"], found["equilibria"], solved.model.minimises)

    @cached_property
    def names(self) -> tuple[list[str], list[str]]:
        return list(self.matrix), list(next(iter(self.matrix.values())))

    def payoff(self, player: int, own: str, other: str) -> Fraction:
        return (self.matrix[other][own] if player else self.matrix[own][other])[player]

    def _lead(self, player: int, own: str, rival: str, other: str) -> Fraction:
        """How much better the player does by `own` than by `rival`."""
        lead = self.payoff(player, own, other) - self.payoff(player, rival, other)
        return -lead if self.minimises else lead

    def is_best_reply(self, player: int, row: str, column: str) -> bool:
        own, other = (column, row) if player else (row, column)
        return all(self._lead(player, own, rival, other) >= 0 for rival in self.names[player])

    def mix(self, number: int, player: int) -> Mix:
        return {
            name: chance for name, chance in self.equilibria[number]["strategies"][player].items() if chance
        }

    @property
    def continua(self) -> list[list[int]]:
        """The numbers, from 1, of the extreme equilibria that join."""
        joined: dict[Fraction, list[int]] = {}
        for number, equilibrium in enumerate(self.equilibria, 1):
            joined.setdefault(equilibrium["component"], []).append(number)
        return [numbers for numbers in joined.values() if len(numbers) > 1]

    def _margins(self, player: int, mix: Mix, own: str, others: Sequence[str]) -> list[Fraction]:
        return [
            sum((p * self._lead(player, name, own, other) for name, p in mix.items()), Fraction(0))
            for other in others
        ]

    def _beating(self, player: int, own: str, left: Sequence[list[str]]) -> Mix | None:
        """A strategy, or else a mix, that does better against all that are left."""

        from oddsbook.solve.linear.matrix_game import solve_matrix  # `verify` loads no solver.

        rivals, others = [name for name in left[player] if name != own], left[1 - player]
        margins = [self._margins(player, {rival: Fraction(1)}, own, others) for rival in rivals]
        mixes: list[Mix] = [
            {rival: Fraction(1)} for rival, row in zip(rivals, margins, strict=True) if min(row) > 0
        ]
        if rivals and not mixes:
            best = solve_matrix([list(map(to_fmpq, row)) for row in margins]).row_mix
            mixes.append({rivals[index]: to_fraction(chance) for index, chance in best.items()})
        return next((mix for mix in mixes if min(self._margins(player, mix, own, others)) > 0), None)

    @cached_property
    def dominated(self) -> list[Dominated]:
        """By iterated strict dominance, and then those that are weakly dominated in the whole game."""
        left, found = [list(own) for own in self.names], list[Dominated]()
        while fallen := [
            (p, own, mix) for p in (0, 1) for own in left[p] if (mix := self._beating(p, own, left))
        ]:
            turn = found[-1].round + 1 if found else 1
            for player, own, mix in fallen:
                left[player].remove(own)
                found.append(Dominated(self.players[player], own, mix, True, turn))
        for player, own in ((p, own) for p in (0, 1) for own in left[p]):
            for rival in self.names[player]:
                margins = self._margins(player, {rival: Fraction(1)}, own, self.names[1 - player])
                if min(margins) == 0 < max(margins):
                    found.append(Dominated(self.players[player], own, {rival: Fraction(1)}, False, 1))
                    break
        return found

    def indifferences(self) -> Iterator[Indifference]:
        """Each mix once, in the first equilibrium that has it."""
        met = []
        for number, equilibrium in enumerate(self.equilibria):
            for mixer, replier in (0, 1), (1, 0):
                mix, payoff = self.mix(number, mixer), equilibrium["payoffs"][replier]
                if (mixer, mix) in met:
                    continue
                met.append((mixer, mix))
                payoffs = {
                    own: [self.payoff(replier, own, name) for name in mix] for own in self.names[replier]
                }
                best = {
                    own: row
                    for own, row in payoffs.items()
                    if sum(map(Fraction.__mul__, row, mix.values())) == payoff
                }
                if len(mix) > 1 and any(one != other for one, other in combinations(best.values(), 2)):
                    yield Indifference(
                        number + 1, self.players[mixer], mix, self.players[replier], best, payoff
                    )

    def _best_replies(self, player: int) -> tuple[list[float], list[float]] | None:
        """The corners of the curve: the other's chance of their first strategy, and the player's own."""
        (first, second), others = self.names[player], self.names[1 - player]
        # How far the first strategy leads the second, where the other's chance is 1 and where it is 0.
        at_one, at_zero = (self._lead(player, first, second, other) for other in others)
        if not at_one and not at_zero:
            return None
        # Whether the first is played at each end. A tie there goes against the lead at the other end.
        start, stop = (
            lead > 0 if lead else other < 0 for lead, other in ((at_zero, at_one), (at_one, at_zero))
        )
        turn = to_float(at_zero / (at_zero - at_one)) if start != stop else 0
        return [0, turn, turn, 1], [float(own) for own in (start, start, stop, stop)]

    def best_reply_diagram(self) -> Curves | None:
        if list(map(len, self.names)) != [2, 2]:
            return None
        series, caption = [], "Each player’s best replies. The equilibria are where they meet."
        for player, name in enumerate(self.players):
            if corners := self._best_replies(player):
                others, own = corners
                x, y = (others, own) if player else (own, others)
                series.append(Series(f"{name}’s best reply", x, y, "curve", colour=player))
            else:
                caption += f" For {name}, every mix is as good."
        x, y = ([to_float(own["strategies"][p][self.names[p][0]]) for own in self.equilibria] for p in (0, 1))
        across, up = (
            f"Chance that {name} plays {own[0]}" for name, own in zip(self.players, self.names, strict=True)
        )
        return Curves(caption, across, up, [*series, Series("Equilibrium", x, y, "best")], caption=caption)

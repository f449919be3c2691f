"""A function that is rational on each piece of an interval: its highest and lowest points, and its roots."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cmp_to_key
from itertools import zip_longest
from typing import NamedTuple

from flint import fmpq

from oddsbook.exact.algebraic import (
    Algebraic,
    ValueAt,
    rational_between,
    roots_between,
    sign,
    zeros_and_poles,
)
from oddsbook.exact.rational_function import RationalFunction, as_function


class Place(NamedTuple):
    """One point, or an interval with or without each of its ends."""

    low: Algebraic
    high: Algebraic
    has_low: bool = True
    has_high: bool = True


@dataclass(frozen=True)
class Piece:
    """`function` holds strictly between the two numbers, and has no pole there."""

    low: Algebraic
    high: Algebraic
    function: RationalFunction

    @property
    def interior(self) -> Place:
        return Place(self.low, self.high, has_low=False, has_high=False)

    def limit(self, end: Algebraic) -> ValueAt | None:
        """None at a pole."""
        return None if end.is_root_of(self.function.bottom) else ValueAt(self.function, end)

    def sign_near(self, end: Algebraic) -> int:
        cuts = [self.low, *zeros_and_poles(self.function, self.low, self.high), self.high]
        return sign(self.function(rational_between(*(cuts[:2] if end == self.low else cuts[-2:]))))


@dataclass(frozen=True)
class Extreme:
    """`value` is None if there is no bound. Where it is not attained, `places` are those that it nears."""

    value: ValueAt | None
    places: list[Place]
    is_attained: bool


def same_value(one: ValueAt | None, other: ValueAt | None) -> bool:
    return one is not None and other is not None and one.compare(other) == 0


def _joined(places: list[Place]) -> list[Place]:
    joined: list[Place] = []
    for place in places:
        if joined and joined[-1].high == place.low and (joined[-1].has_high or place.has_low):
            joined[-1] = joined[-1]._replace(high=place.high, has_high=place.has_high)
        else:
            joined.append(place)
    return joined


@dataclass(frozen=True)
class Piecewise:
    """`values` holds the value at each of the `cuts`, or None. A piece follows each cut but the last."""

    pieces: list[Piece]
    values: list[ValueAt | None]

    @property
    def cuts(self) -> list[Algebraic]:
        """The ends and the breakpoints."""
        return [self.pieces[0].low, *(piece.high for piece in self.pieces)]

    def at(self, point: fmpq) -> fmpq | None:
        number = Algebraic.of(point)
        for cut, value in zip(self.cuts, self.values, strict=True):
            if cut == number:
                return None if value is None else value.rational
        return next((piece.function(point) for piece in self.pieces if piece.low < number < piece.high), None)

    def merged(self) -> "Piecewise":
        """Without the cuts at which nothing happens."""
        pieces, values = self.pieces[:1], self.values[:1]
        for piece, value in zip(self.pieces[1:], self.values[1:], strict=False):
            if piece.function == pieces[-1].function and same_value(value, piece.limit(piece.low)):
                pieces[-1] = replace(pieces[-1], high=piece.high)
            else:
                pieces.append(piece)
                values.append(value)
        return Piecewise(pieces, [*values, self.values[-1]])

    def _candidates(self) -> Iterator[tuple[ValueAt, Place]]:
        """Each value that is attained and could be an extreme, from left to right."""
        for cut, value, piece in zip_longest(self.cuts, self.values, self.pieces):
            if value is not None:
                yield value, Place(cut, cut)
            if piece:
                if piece.function.constant is not None:
                    yield ValueAt(piece.function, piece.low), piece.interior
                for point in roots_between(piece.function.slope_numerator(), piece.low, piece.high):
                    yield ValueAt(piece.function, point), Place(point, point)

    def extreme(self, direction: int) -> Extreme:
        """The highest value for the direction 1, and the lowest for -1."""
        ends = [(piece, end, piece.limit(end)) for piece in self.pieces for end in (piece.low, piece.high)]
        poles = [end for piece, end, limit in ends if limit is None and piece.sign_near(end) == direction]
        if poles:
            return Extreme(None, _joined([Place(end, end) for end in poles]), is_attained=False)
        attained = list(self._candidates())
        neared = [(limit, Place(end, end)) for _, end, limit in ends if limit is not None]
        pick = max if direction > 0 else min
        best = pick((value for value, _ in attained + neared), key=cmp_to_key(ValueAt.compare))
        if places := [place for value, place in attained if same_value(value, best)]:
            return Extreme(best, _joined(places), is_attained=True)
        return Extreme(best, _joined([place for value, place in neared if same_value(value, best)]), False)

    def solutions(self, level: fmpq) -> list[Place]:
        """Everywhere that the function equals the level."""
        places = []
        for cut, value, piece in zip_longest(self.cuts, self.values, self.pieces):
            if same_value(value, ValueAt(as_function(level), cut)):
                places.append(Place(cut, cut))
            if piece:
                if gap := piece.function - level:
                    places += [Place(root, root) for root in roots_between(gap.top, piece.low, piece.high)]
                else:
                    places.append(piece.interior)
        return _joined(places)

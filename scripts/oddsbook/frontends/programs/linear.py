"""Linear forms in two kinds of unknown: uniform draws, and what counters held when the run began.

A uniform draw is an interval until it meets another in a comparison. Then they share a polytope.
A counter's past is never known: if the program asks for it, it goes back into the state.
"""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, NoReturn, TypeAlias

from oddsbook.exact.polytopes import HalfSpace, Mass, mass
from oddsbook.exact.rational import to_fraction
from oddsbook.frontends.programs.numbers import exact
from oddsbook.frontends.programs.run import RUN, Restart

MOST_LINKED_DRAWS = 7
_MOST_STEPS = 10_000
_WHOLE = 0, 1
_CURVED = "Uniform draws are exact where they are only added, scaled and compared"


class Counter(NamedTuple):
    """A variable, in the frame at this depth of the stack."""

    depth: int
    function: str
    name: str


class NotACounter(Restart):
    def __init__(self, counters: Iterable[Counter]) -> None:
        self.counters = list(counters)


# The sum of each uniform draw times its factor, plus a constant, is below 0.
Constraint: TypeAlias = tuple[tuple[tuple[int, Any], ...], Any]


def linked(draws: Iterable[int]) -> tuple[list[int], list[Constraint]]:
    """The draws, with all that constraints tie to them, and those constraints."""
    found = dict.fromkeys(draws)
    while True:
        own = [each for each in RUN.constraints if any(draw in found for draw, _ in each[0])]
        if all(draw in found for terms, _ in own for draw, _ in terms):
            return list(found), own
        found |= dict.fromkeys(draw for terms, _ in own for draw, _ in terms)


def _half_space(draws: Sequence[int], constraint: Constraint) -> HalfSpace:
    factors = dict(constraint[0])
    row = [Fraction(entry) for entry in (*(factors.get(draw, 0) for draw in draws), constraint[1])]
    scale = math.lcm(*(entry.denominator for entry in row))
    return tuple(int(entry * scale) for entry in row)


def _mass(draws: list[int], constraints: list[Constraint]) -> Mass:
    ends: list[Constraint] = []
    for draw in draws:
        low, high = RUN.intervals.get(draw, _WHOLE)
        ends += [(((draw, -1),), low)] * (low != 0) + [(((draw, 1),), -high)] * (high != 1)
    return mass(len(draws), tuple(_half_space(draws, each) for each in ends + constraints))


def _happens(chance: Any, truth: bool | None) -> bool:
    top, bottom = chance.as_integer_ratio() if type(chance) in (int, Fraction) else (chance, 1)
    return not RUN.weighted((top, bottom - top), bottom, None if truth is None else int(not truth))


def _is_below(draw: int, point: Any) -> bool:
    """Of a draw that is tied to no other."""
    low, high = RUN.intervals.get(draw, _WHOLE)
    if point <= low or point >= high:
        return bool(point >= high)
    truth = None if RUN.script is None else RUN.true_uniforms[draw] < point
    is_below = _happens((point - low) / (high - low) if draw in RUN.intervals else point, truth)
    RUN.intervals[draw] = (low, point) if is_below else (point, high)
    RUN.say(("below" if is_below else "above", point))
    return is_below


class Linear:
    """`terms` maps each unknown to its factor, and is never empty."""

    __slots__ = ("constant", "terms")

    def __init__(self, terms: dict[Any, Any], constant: Any = 0) -> None:
        self.terms, self.constant = terms, constant

    @classmethod
    def uniform(cls) -> "Linear":
        if RUN.script is not None:
            RUN.true_uniforms.append(RUN.scripted())
        RUN.uniforms += 1
        return cls({RUN.uniforms - 1: 1})

    @property
    def counters(self) -> list[Counter]:
        return [unknown for unknown in self.terms if type(unknown) is not int]

    def _require_no_counter(self) -> None:
        if counters := self.counters:
            RUN.stop(NotACounter(counters))

    def refuse(self, *_: Any) -> NoReturn:
        self._require_no_counter()
        RUN.refuse("a uniform draw is used other than linearly", _CURVED)

    def mean(self) -> Any:
        """Of its uniform draws and its constant, given all that the run has found out."""
        total, waiting = self.constant, [unknown for unknown in self.terms if type(unknown) is int]
        while waiting:
            draws, constraints = linked(waiting[:1])
            if constraints:
                centres = list(map(to_fraction, _mass(draws, constraints).centre))
            else:
                centres = [sum(RUN.intervals.get(draws[0], _WHOLE)) * Fraction(1, 2)]
            total += sum(
                self.terms.get(draw, 0) * centre for draw, centre in zip(draws, centres, strict=True)
            )
            waiting = [draw for draw in waiting if draw not in draws]
        return total

    def _is_negative(self) -> bool:
        self._require_no_counter()
        draws, constraints = linked(self.terms)
        if len(draws) == 1:
            factor = self.terms[draws[0]]
            return _is_below(draws[0], Fraction(-1, factor) * self.constant) == (factor > 0)
        if len(draws) > MOST_LINKED_DRAWS:
            RUN.refuse(f"more than {MOST_LINKED_DRAWS} uniform draws depend on one another")
        draws.sort()
        own: Constraint = tuple(sorted(self.terms.items())), self.constant
        chance = to_fraction(_mass(draws, [*constraints, own]).volume / _mass(draws, constraints).volume)
        if chance in (0, 1):
            return bool(chance)
        truth = None
        if RUN.script is not None:
            truth = sum(factor * RUN.true_uniforms[draw] for draw, factor in own[0]) + own[1] < 0
        is_negative = _happens(chance, truth)
        RUN.constraints.append(own if is_negative else (tuple((d, -f) for d, f in own[0]), -own[1]))
        return is_negative

    def _sign(self, other: Any) -> Any:
        """Of the difference. It is 0 only if the two are the same form, since a tie has no chance."""
        if type(other) is Fraction and not self.constant and not RUN.constraints and len(self.terms) == 1:
            ((unknown, factor),) = self.terms.items()
            if factor == 1 and type(unknown) is int:
                return -1 if _is_below(unknown, other) else 1
        if isinstance(other, float) and math.isinf(other):
            return -other
        gap = self - other
        return (-1 if gap._is_negative() else 1) if type(gap) is Linear else gap

    def __lt__(self, other: Any) -> Any:
        return self._sign(other) < 0

    def __le__(self, other: Any) -> Any:
        return self._sign(other) <= 0

    def __gt__(self, other: Any) -> Any:
        return self._sign(other) > 0

    def __ge__(self, other: Any) -> Any:
        return self._sign(other) >= 0

    def __eq__(self, other: Any) -> Any:
        if (gap := self.__add__(other, -1)) is NotImplemented:
            return gap
        return not gap if type(gap) is Linear else gap == 0

    def __bool__(self) -> bool:
        self._require_no_counter()
        return True

    def __add__(self, other: Any, sign: int = 1) -> Any:
        if type(other) is not Linear:
            number = exact(other)
            return NotImplemented if number is None else Linear(self.terms, self.constant + sign * number)
        terms = {
            key: self.terms.get(key, 0) + sign * other.terms.get(key, 0) for key in self.terms | other.terms
        }
        terms, constant = (
            {key: own for key, own in terms.items() if own},
            self.constant + sign * other.constant,
        )
        return Linear(terms, constant) if terms else constant

    def __mul__(self, other: Any) -> Any:
        if type(other) is Linear:
            other._require_no_counter()
            self.refuse()
        if (factor := exact(other)) is None:
            self._require_no_counter()
            return NotImplemented
        return factor and Linear(
            {key: own * factor for key, own in self.terms.items()}, self.constant * factor
        )

    def __truediv__(self, other: Any) -> Any:
        if type(other) is Linear:
            return self * other
        return NotImplemented if (number := exact(other)) is None else self * (Fraction(1) / number)

    def __sub__(self, other: Any) -> Any:
        return self.__add__(other, -1)

    def __rsub__(self, other: Any) -> Any:
        return (-self).__add__(other)

    def __neg__(self) -> Any:
        return self * -1

    def __pos__(self) -> "Linear":
        return self

    def __abs__(self) -> Any:
        return -self if self < 0 else self

    def __pow__(self, exponent: Any) -> Any:
        return self if exponent == 1 else self.refuse()

    def __floor__(self) -> int:
        self._require_no_counter()
        low = math.floor(self.constant + sum(min(factor, 0) for factor in self.terms.values()))
        high = math.ceil(self.constant + sum(max(factor, 0) for factor in self.terms.values()))
        if high - low > _MOST_STEPS:
            RUN.refuse(f"a uniform draw is rounded to more than {_MOST_STEPS:,} values")
        said = len(RUN.drawn)
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if self < middle else (middle, high)
        RUN.drawn[said:] = [low] * (len(RUN.drawn) > said)
        return int(low)

    def __ceil__(self) -> int:
        return math.floor(self) + 1

    def __trunc__(self) -> int:
        return (whole := math.floor(self)) + (whole < 0)

    def __round__(self, places: int | None = None) -> Any:
        self._require_no_counter()
        scale = 1 if places is None else Fraction(10) ** places
        whole = math.floor(self * scale + Fraction(1, 2))
        return whole if places is None else whole / scale

    def __floordiv__(self, other: Any) -> Any:
        return Fraction(math.floor(self / other))

    def __mod__(self, other: Any) -> Any:
        return self - (self // other) * exact(other)

    __radd__, __rmul__, __int__ = __add__, __mul__, __trunc__
    __float__ = __index__ = __rtruediv__ = __rfloordiv__ = __rmod__ = __rpow__ = refuse
    __hash__ = __repr__ = __str__ = __format__ = refuse  # type: ignore[assignment]

    def __getattr__(self, name: str) -> NoReturn:
        """Such as `sqrt`, for which NumPy asks."""
        if name.startswith("_"):
            raise AttributeError(name)
        self.refuse()

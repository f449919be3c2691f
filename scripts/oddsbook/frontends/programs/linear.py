"""Linear forms in two kinds of unknown: uniform draws, and what counters held when the run began.

A uniform draw is an interval until it meets another in a comparison. Then they share a polytope.
A counter's past is never known: if the program asks for it, it goes back into the state.
"""

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple, NoReturn, TypeAlias

from oddsbook.exact.polytopes import Mass, mass
from oddsbook.exact.rational import to_fraction
from oddsbook.frontends.programs.numbers import exact
from oddsbook.frontends.programs.run import RUN, Restart

MOST_LINKED_DRAWS = 7
_MOST_STEPS, _MOST_UNIFORMS = 10_000, 5_000
_WHOLE = 0, 1
_CURVED = "Uniform draws are exact where they are only added, scaled and compared"


class Counter(NamedTuple):
    """A variable. `callers` has the block in which each frame below its own will go on.

    A global, an attribute or an entry of a dict has no `function`, and `callers` has its number in the state.
    """

    callers: tuple[int, ...]
    function: str
    name: str


class NotACounter(Restart):
    def __init__(self, counters: Iterable[Counter]) -> None:
        self.counters = list(counters)


# The sum of each uniform draw times its factor, plus a constant, is below 0.
Constraint: TypeAlias = tuple[tuple[tuple[int, int], ...], int]


def linked(draws: Iterable[int]) -> tuple[list[int], list[Constraint]]:
    """The draws, with all that constraints tie to them, and those constraints."""
    found = dict.fromkeys(draws)
    if not RUN.retired.isdisjoint(found):
        RUN.stop(NeedsItsOrder())
    while True:
        own = [each for each in RUN.constraints if any(draw in found for draw, _ in each[0])]
        if all(draw in found for terms, _ in own for draw, _ in terms):
            return list(found), own
        found |= dict.fromkeys(draw for terms, _ in own for draw, _ in terms)


def _constraint(terms: dict[int, Any], constant: Any) -> Constraint:
    scale = math.lcm(constant.denominator, *(factor.denominator for factor in terms.values()))
    return tuple(sorted((draw, int(factor * scale)) for draw, factor in terms.items())), int(constant * scale)


def _with_intervals(draws: list[int], constraints: list[Constraint]) -> tuple[Constraint, ...]:
    ends = []
    for draw in RUN.intervals.keys() & draws:
        low, high = RUN.intervals[draw]
        ends += [_constraint({draw: -1}, low)] * (low != 0) + [_constraint({draw: 1}, -high)] * (high != 1)
    return *ends, *constraints


@lru_cache(maxsize=65536)
def _mass(draws: tuple[int, ...], constraints: tuple[Constraint, ...]) -> Mass:
    rows = ((dict(terms), constant) for terms, constant in constraints)
    return mass(
        len(draws), tuple((*(row.get(draw, 0) for draw in draws), constant) for row, constant in rows)
    )


def room_of(draw: int) -> tuple[Any, Any]:
    """An interval for a draw. If each draw lies in its own, they fit all that the run has found out."""
    draws, constraints = linked([draw])
    if not constraints or len(draws) > MOST_LINKED_DRAWS:  # So many are only sorted, which any values fit.
        return RUN.intervals.get(draw, _WHOLE)
    known = _with_intervals(draws := sorted(draws), constraints)
    centre = dict(zip(draws, map(to_fraction, _mass(tuple(draws), known).centre), strict=True))
    gaps = (
        -(constant + sum(factor * centre[own] for own, factor in terms)) / sum(abs(f) for _, f in terms)
        for terms, constant in known
    )
    gap = min(centre[draw], 1 - centre[draw], *gaps)
    return centre[draw] - gap, centre[draw] + gap


class NeedsItsOrder(Restart):
    """A draw is used after `in_rising_order` has stood in for it."""


def in_rising_order(items: list[Any]) -> list[Any]:
    """Swaps independent draws that are alike for rising ones, which spares a sort trying each order."""
    own = [item for item in items if type(item) is Linear]
    draws = [draw for item in own for draw in item.terms]
    shapes = {(*item.terms.values(), item.constant) for item in own}
    is_fresh = not any(
        type(draw) is not int or draw in RUN.intervals or draw in RUN.retired for draw in draws
    )
    if (
        not (2 < len(own) == len(set(draws)) == len(draws) and len(shapes) == 1 and is_fresh)
        or linked(draws)[1]
    ):
        return items
    (factor, constant), new = shapes.pop(), range(RUN.uniforms, RUN.uniforms + len(own))
    RUN.uniforms, RUN.retired = new.stop, RUN.retired | set(draws)
    RUN.constraints += ((((low, 1), (high, -1)), 0) for low, high in pairwise(new))
    if RUN.true_uniforms:
        RUN.true_uniforms += sorted(RUN.true_uniforms[draw] for draw in draws)
    return [item for item in items if type(item) is not Linear] + [
        Linear({draw: factor}, constant) for draw in new
    ]


def _happens(chance: Any, truth: bool | None) -> bool:
    top, bottom = chance.as_integer_ratio() if type(chance) in (int, Fraction) else (chance, 1)
    return not RUN.weighted((top, bottom - top), bottom, None if truth is None else int(not truth))


def _is_below(draw: int, point: Any) -> bool:
    """Of a draw that is tied to no other."""
    low, high = RUN.intervals.get(draw, _WHOLE)
    is_inside = (
        draw not in RUN.intervals and type(point) is Fraction and 0 < point.numerator < point.denominator
    )
    if not is_inside and (point <= low or point >= high):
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
        if RUN.uniforms >= _MOST_UNIFORMS:
            RUN.refuse(f"it makes over {_MOST_UNIFORMS:,} uniform draws at once")
        RUN.uniforms += 1
        return cls({RUN.uniforms - 1: 1})

    @property
    def counters(self) -> list[Counter]:
        return [unknown for unknown in self.terms if type(unknown) is not int]

    @property
    def draws(self) -> list[int]:
        return [unknown for unknown in self.terms if type(unknown) is int]

    def _require_no_counter(self) -> None:
        if counters := self.counters:
            RUN.stop(NotACounter(counters))

    def refuse(self, *_: Any) -> NoReturn:
        self._require_no_counter()
        RUN.refuse("a uniform draw is used other than linearly", _CURVED)

    def mean(self) -> Any:
        """Of its uniform draws and its constant, given all that the run has found out."""
        total, waiting = self.constant, self.draws
        while waiting:
            draws, constraints = linked(waiting[:1])
            if constraints:
                centres = list(
                    map(to_fraction, _mass(tuple(draws), _with_intervals(draws, constraints)).centre)
                )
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
            return _is_below(draws[0], Fraction(-1, factor) * self.constant) == bool(factor > 0)
        if len(draws) > MOST_LINKED_DRAWS:
            RUN.refuse(f"more than {MOST_LINKED_DRAWS} uniform draws depend on one another")
        own = _constraint(self.terms, self.constant)
        known = _with_intervals(draws, constraints)
        order = tuple(sorted(draws))
        chance = to_fraction(_mass(order, (*known, own)).volume / _mass(order, known).volume)
        RUN.work += 2 ** len(draws)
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
        if type(gap) is not Linear:
            return gap == 0
        gap._require_no_counter()
        linked(gap.terms)  # It notices a draw that was swapped in a sort.
        return False

    def __bool__(self) -> bool:
        self._require_no_counter()
        return True

    def __add__(self, other: Any, sign: int = 1) -> Any:
        if type(other) is not Linear:
            number = exact(other)
            return NotImplemented if number is None else Linear(self.terms, self.constant + sign * number)
        terms = dict(self.terms)
        for key, factor in other.terms.items():
            terms[key] = terms.get(key, 0) + sign * factor
            if not terms[key]:
                del terms[key]
        constant = self.constant + sign * other.constant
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

    __radd__, __rmul__, __int__, rint = __add__, __mul__, __trunc__, __round__
    __float__ = __index__ = __rtruediv__ = __rfloordiv__ = __rmod__ = __rpow__ = refuse
    __hash__ = __repr__ = __str__ = __format__ = refuse

    def __getattr__(self, name: str) -> NoReturn:
        """Such as `sqrt`, for which NumPy asks."""
        if name.startswith("_") or name == "dtype":
            raise AttributeError(name)
        self.refuse()

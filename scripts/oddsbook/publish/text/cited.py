"""A cited value, which remembers where it came from. Arithmetic keeps the weakest label of its parts."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product
from typing import Any, NamedTuple

from oddsbook.exact.addresses import children, resolve
from oddsbook.exact.decimals import rounded
from oddsbook.exact.values import Bounds, Estimate, Number, central
from oddsbook.publish.text.formula_view import EXACT_STYLES
from oddsbook.publish.text.numbers import Formatter
from oddsbook.publish.text.views import GameView
from oddsbook.publish.text.wording import Wording
from oddsbook.results.sweeps import TELLING_ERRORS
from oddsbook.support.errors import OddsbookError

_MOST_BITS = 10**7
_MOST_PLACES = 1000
_PLAIN = Formatter(6, "plain")


class Source(NamedTuple):
    """A key of one of a game's artifacts. In exact.json and formula.json it may be an `address`."""

    game: GameView
    artifact: str
    key: str
    is_address: bool = False


def _ends(number: Number, errors: int = 1) -> tuple[Fraction, Fraction]:
    if isinstance(number, Bounds):
        return number.low, number.high
    reach = errors * Fraction(number.standard_error) if isinstance(number, Estimate) else 0
    return central(number) - reach, central(number) + reach


def combined(operation: Callable[[Any, Any], Any], first: Number, second: Number) -> Number:
    """By interval arithmetic. Standard errors add, since two estimates may come from the same games."""
    low, high = _ends(second)
    if operation is operator.truediv and low <= 0 <= high:
        raise OddsbookError("it divides by 0" if low == high else "it divides by a number that may be 0")
    corners = [operation(*pair) for pair in product(_ends(first), (low, high))]
    if operation is operator.pow and _ends(first)[0] < 0 < _ends(first)[1]:
        corners.append(operation(Fraction(0), low))
    if estimates := [own for own in (first, second) if isinstance(own, Estimate)]:
        mean, error = operation(central(first), central(second)), (max(corners) - min(corners)) / 2
        trials, is_reliable = min(own.trials for own in estimates), all(own.is_reliable for own in estimates)
        return Estimate(float(mean), float(error), trials, is_reliable)
    is_exact = isinstance(first, Fraction) and isinstance(second, Fraction)
    return corners[0] if is_exact else Bounds(min(corners), max(corners))


def _arithmetic(operation: Callable[[Any, Any], Any], is_reflected: bool = False) -> Any:
    def method(self: "Cited", other: Any) -> "Cited":
        first, second = (Cited.of(other), self) if is_reflected else (self, Cited.of(other))
        if operation is operator.pow:
            power, size = second.number, sum(map(int.bit_length, _ends(first.number)[0].as_integer_ratio()))
            if not isinstance(power, Fraction) or power.denominator > 1 or abs(power) * size > _MOST_BITS:
                raise OddsbookError("expected a small whole number as the power")
        value = combined(operation, first.number, second.number)
        return Cited(value, "", tuple(dict.fromkeys(first.sources + second.sources)))

    return method


def _comparison(test: Callable[[Any, Any], bool]) -> Any:
    def method(self: "Cited", other: Any) -> bool:
        other = Cited.of(other)
        if not (self.is_number and other.is_number):
            if test not in (operator.eq, operator.ne):
                raise OddsbookError(f"only numbers have an order, and it compares {self} with {other}")
            return test(self.value, other.value)
        low, high = _ends(combined(operator.sub, self.number, other.number), TELLING_ERRORS)
        # The test must come out the same at both ends of the difference, and at its point nearest 0.
        answer, *others = {test(gap, 0) for gap in (low, high, min(max(low, Fraction(0)), high))}
        if others:
            raise OddsbookError(f"{self} and {other} are too close to tell apart")
        return answer

    return method


@dataclass(frozen=True, eq=False)
class Cited:
    """Any quantity or, with no `sources`, something typed. `style` and `places` say how to print it."""

    value: Any
    meaning: str = ""
    sources: tuple[Source, ...] = ()
    style: str = "auto"
    places: int | None = None
    # The digits of a value that is a formula for an irrational number.
    near: Bounds | None = None

    @classmethod
    def of(cls, thing: Any) -> "Cited":
        if isinstance(thing, Cited):
            return thing
        return cls(Fraction(str(thing)) if type(thing) in (int, float) else thing)

    @property
    def is_number(self) -> bool:
        return isinstance(self.near or self.value, Fraction | Bounds | Estimate)

    @property
    def number(self) -> Number:
        if not self.is_number:
            entries = ", ".join(list(children(self.value))[:8])
            raise OddsbookError(f"expected one number, found {f'a table of {entries}' if entries else self}")
        number: Number = self.near or self.value
        return number

    def entry(self, name: str) -> "Cited":
        (*_, key), value = resolve({"it": self.value}, f"it.{name}")
        if len(self.sources) != 1:
            return replace(self, value=value)
        game, _, address, is_address = source = self.sources[0]
        meaning = game.meaning(f"{address}.{key}") if is_address else f"{self.meaning} ({key})"
        return Cited(value, meaning, (source._replace(key=f"{address}.{key}"),))

    def styled(self, style: str, places: Any = None) -> "Cited":
        if places is not None and (type(places) is not int or not 0 <= places <= _MOST_PLACES):
            raise OddsbookError(f"expected a whole number of places, as in {style}(1)")
        return replace(self, style=style, places=places)

    def is_rounded(self, digits: int) -> bool:
        """Whether its style shows less than an exact value."""
        if self.style in EXACT_STYLES:
            return False
        if not isinstance(value := self.value, Fraction):
            return self.near is not None
        value = 1 / value if self.style == "odds" and value > 0 else value
        if self.places is not None:
            return (value * Fraction(10) ** (self.places + 2 * (self.style == "percent"))).denominator > 1
        return not rounded(value, digits)[1]

    def printed(self, wording: Wording, in_maths: bool = False) -> str:
        """As Markdown, or as LaTeX."""
        if self.places is not None:
            formatter = wording.tex if in_maths else wording.numbers
            return formatter.fixed(self.number, self.places, self.style)
        value = self.near if self.near and self.style not in EXACT_STYLES else self.value
        return str(wording.cited(value, self.style, in_maths))

    def __str__(self) -> str:
        """For a caption or a message."""
        if not self.is_number:
            return str(getattr(self.value, "text", self.value))
        if self.places is not None:
            return _PLAIN.fixed(self.number, self.places, self.style)
        return str(getattr(_PLAIN, "short" if self.style == "auto" else self.style)(self.number))

    def __iter__(self) -> Iterator["Cited"]:
        if not isinstance(self.value, list | dict):
            raise OddsbookError(f"expected a table, found {self}")
        return map(self.entry, children(self.value))

    def __len__(self) -> int:
        return len(list(iter(self)))

    def __bool__(self) -> bool:
        return bool(self != 0 if self.is_number else self.value)

    def __neg__(self) -> Any:
        return 0 - self

    def __abs__(self) -> Any:
        return -self if self < 0 else self

    __add__ = __radd__ = _arithmetic(operator.add)
    __mul__ = __rmul__ = _arithmetic(operator.mul)
    __sub__, __rsub__ = _arithmetic(operator.sub), _arithmetic(operator.sub, True)
    __truediv__, __rtruediv__ = _arithmetic(operator.truediv), _arithmetic(operator.truediv, True)
    __pow__, __rpow__ = _arithmetic(operator.pow), _arithmetic(operator.pow, True)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)

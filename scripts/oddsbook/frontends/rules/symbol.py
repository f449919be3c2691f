"""A parameter as a symbol: a `Fraction` that does arithmetic, and refuses whatever would reveal its value."""

import math
import numbers
import operator
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise
from typing import Any, NoReturn, Self

from oddsbook.exact.algebraic import Algebraic, ValueAt, rational_between, sign, zeros_and_poles
from oddsbook.exact.rational import to_fraction
from oddsbook.exact.rational_function import VARIABLE, RationalFunction, as_function
from oddsbook.exact.tidy import function_text, radical_text
from oddsbook.frontends.loading import LoadedRules
from oddsbook.model.parametric import MOST_DEGREE
from oddsbook.support.errors import OddsbookError

_MOST_WHOLE_NUMBERS = 20


@dataclass
class Domain:
    """The parameter's name, the open interval that it ranges over, and what the rules have done with it."""

    name: str
    low: Algebraic
    high: Algebraic
    program: LoadedRules | None = None
    # At a root of one of these, the rules may do something else than they did with the symbol.
    exceptions: dict[RationalFunction, None] = field(default_factory=dict)
    # The first, which stands even if the rules catch it.
    refusal: OddsbookError | None = None
    is_in_cache: bool = False
    _signs: dict[RationalFunction, dict[int, Algebraic]] = field(default_factory=dict)

    def signs(self, function: RationalFunction) -> dict[int, Algebraic]:
        """Each sign that the function takes, with a point where it does."""
        if function not in self._signs:
            cuts = zeros_and_poles(function, self.low, self.high)
            points = [rational_between(*ends) for ends in pairwise([self.low, *cuts, self.high])]
            signs = self._signs[function] = {sign(function(point)): Algebraic.of(point) for point in points}
            signs.update([(0, cut) for cut in cuts if cut.is_root_of(function.top)][:1])
        return self._signs[function]

    def text(self, function: RationalFunction) -> str:
        return function_text(function, self.name, rational_between(self.low, self.high))

    def at(self, point: Algebraic) -> str:
        return f"{self.name} = {radical_text(point) or ValueAt.of(point).decimal(10)}"

    def users_line(self) -> str | None:
        """None unless the user's code is running."""
        return self.program.innermost_place(sys._getframe()) if self.program else None

    def refuse(self, fault: str) -> NoReturn:
        if self.program and not self.refusal:
            self.refusal = OddsbookError(f"{self.users_line() or self.program.file.name}: {fault}.")
        raise TypeError(fault)

    def note_type_test(self) -> None:
        """The rules tell an int from a `Fraction`, and a config gives a whole number as an int."""
        wholes = range(int(self.low.low.floor()) + 1, int(self.high.low.ceil()))
        if wholes[_MOST_WHOLE_NUMBERS:]:
            self.refuse(
                f"the rules ask for the type of {self.name}, which is int at more than {_MOST_WHOLE_NUMBERS} "
                "values. Leave the test out, or narrow the formula's `between`"
            )
        self.exceptions |= dict.fromkeys(VARIABLE - whole for whole in wholes)

    def quotient(self, top: RationalFunction, bottom: RationalFunction) -> RationalFunction:
        """The divisor is noted, since it may cancel."""
        if bottom.top.degree() > 0:
            self.exceptions[RationalFunction(bottom.top)] = None
        return top / bottom


def exact_function(number: Any) -> RationalFunction | None:
    """None unless it is a symbol or an exact number."""
    if isinstance(number, Symbol):
        return number.function
    if isinstance(number, numbers.Rational):
        return as_function(Fraction(int(number.numerator), int(number.denominator)))
    is_flag = type(number).__name__ in ("bool", "bool_")  # NumPy's, which is no number to Python.
    return as_function(int(number)) if is_flag else None


def _arithmetic(combine: Callable[[Domain, RationalFunction, RationalFunction], RationalFunction]) -> Any:
    def method(self: "Symbol", other: Any) -> Any:
        if (function := self._operand(other)) is None:
            return NotImplemented
        return self._like(combine(self.domain, self.function, function))

    return method


def _comparison(test: Callable[[Any, Any], bool]) -> Any:
    def method(self: "Symbol", other: Any) -> Any:
        if isinstance(other, float) and not math.isfinite(other):
            return test(0, other)
        if (function := self._operand(Fraction(other) if isinstance(other, float) else other)) is None:
            return NotImplemented
        domain = self.domain
        signs = domain.signs(self.function - function)
        if len(answers := {test(side, 0) for side in signs}) > 1:
            turn = f" at {domain.at(signs[0])}" if 0 in signs else ""
            domain.refuse(
                f"the rules branch on {domain.name}, for this comparison changes{turn}. "
                "Keep the formula's `between` to one side of that, or use `sweep`"
            )
        return answers.pop()

    return method


class Symbol(Fraction):
    """An expression that depends on the parameter. One that does not is a plain `Fraction`."""

    __slots__ = ("domain", "function")
    domain: Domain
    function: RationalFunction

    def __new__(cls, function: RationalFunction, domain: Domain) -> Self:
        symbol = object.__new__(cls)
        symbol.function, symbol.domain = function, domain
        return symbol

    def __getattr__(self, name: str) -> NoReturn:
        """Every method that is left as `Fraction` has it comes here, for the numerator that was never set."""
        if hasattr(Fraction, name):
            self._refuse_number()
        raise AttributeError(f"'Fraction' object has no attribute {name!r}")

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        """A `match` statement asks for it too."""
        if self.domain.program and self.domain.program.place_of(sys._getframe(1), None):
            self.domain.note_type_test()
        return Fraction

    def _refuse_number(self) -> NoReturn:
        self.domain.refuse(
            f"a formula needs {self.domain.name} to enter only chances and rewards, through + - * / and "
            "whole powers. Here it is used as a count, a float or an exponent. Use `sweep` instead"
        )

    def _operand(self, other: Any) -> RationalFunction | None:
        if (function := exact_function(other)) is None and isinstance(other, numbers.Number):
            self.domain.refuse(
                f"the {type(other).__name__} {other} is not exact. Write Fraction(1, 2), not 0.5 or 1 / 2"
            )
        return function

    def _require_degree(self, degree: int) -> None:
        if degree > MOST_DEGREE:
            self.domain.refuse(f"the degree in {self.domain.name} passes the limit of {MOST_DEGREE}")

    def _like(self, function: RationalFunction) -> Fraction:
        self._require_degree(function.degree)
        return Symbol(function, self.domain) if function.constant is None else to_fraction(function.constant)

    __add__ = __radd__ = _arithmetic(lambda _, own, other: own + other)
    __mul__ = __rmul__ = _arithmetic(lambda _, own, other: own * other)
    __sub__ = _arithmetic(lambda _, own, other: own - other)
    __rsub__ = _arithmetic(lambda _, own, other: other - own)
    __truediv__ = _arithmetic(Domain.quotient)
    __rtruediv__ = _arithmetic(lambda domain, own, other: domain.quotient(other, own))
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)

    def __pow__(self, exponent: Any) -> Any:
        if not isinstance(exponent, numbers.Rational) or exponent.denominator != 1:
            self._refuse_number()
        self._require_degree(self.function.degree * (size := abs(int(exponent.numerator))))
        raised = self._like(self.function**size)
        return 1 / raised if exponent < 0 else raised

    def __neg__(self) -> Fraction:
        return Symbol(-self.function, self.domain)

    def __pos__(self, *_: Any) -> Self:
        return self

    __copy__ = __deepcopy__ = __pos__  # type: ignore[assignment]

    def __abs__(self) -> Fraction:
        return -self if set(self.domain.signs(self.function)) <= {-1, 0} or self < 0 else self

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __hash__(self) -> int:  # type: ignore[override]
        """A set would miss the value at which it holds the parameter. A cache may miss without harm."""
        if not self.domain.is_in_cache:
            self.domain.refuse(
                f"a formula cannot follow {self.domain.name} into a state, a move's name, a set or a "
                "dict's key. Use a list, or `functools.cache` in a rules file, or `sweep`"
            )
        return hash(repr(self.function))

    def __repr__(self, *_: Any) -> str:
        if self.domain.users_line():
            self.domain.refuse(
                f"a formula cannot follow {self.domain.name} into text. Leave it out, or use `sweep`"
            )
        return self.domain.text(self.function)

    __str__ = __format__ = __repr__

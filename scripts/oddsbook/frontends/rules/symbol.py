"""A parameter as a symbol. The rules use it as a `Fraction`, so long as they do not branch on it."""

import fractions
import numbers
import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise
from types import SimpleNamespace
from typing import Any, NoReturn

from oddsbook.exact.algebraic import Algebraic, rational_between, sign, zeros_and_poles
from oddsbook.exact.heights import Height
from oddsbook.exact.rational import to_fraction
from oddsbook.exact.rational_function import RationalFunction, as_function
from oddsbook.exact.tidy import function_text, radical_text
from oddsbook.frontends.loading import LoadedRules
from oddsbook.model.parametric import MOST_DEGREE


class FormulaError(TypeError):
    """The rules do something with the parameter that a formula cannot follow."""


@dataclass(frozen=True)
class Domain:
    """The parameter's name, and the open interval that it ranges over."""

    name: str
    low: Algebraic
    high: Algebraic
    _signs: dict[RationalFunction, dict[int, Algebraic]] = field(default_factory=dict)

    def signs(self, function: RationalFunction) -> dict[int, Algebraic]:
        """Each sign that the function takes, with a point where it does."""
        if function not in self._signs:
            cuts = zeros_and_poles(function, self.low, self.high)
            points = [rational_between(*ends) for ends in pairwise([self.low, *cuts, self.high])]
            zeros = [(0, cut) for cut in cuts if cut.is_root_of(function.top)]
            self._signs[function] = {sign(function(point)): Algebraic.of(point) for point in points} | dict(
                zeros[:1]
            )
        return self._signs[function]

    def text(self, function: RationalFunction) -> str:
        return function_text(function, self.name, rational_between(self.low, self.high))

    def at(self, point: Algebraic) -> str:
        return f"{self.name} = {radical_text(point) or Height.of(point).decimal(10)}"


def exact_function(number: Any) -> RationalFunction | None:
    """None unless it is a symbol or an exact number."""
    if isinstance(number, Symbol):
        return number.function
    if isinstance(number, numbers.Rational):
        return as_function(Fraction(int(number.numerator), int(number.denominator)))
    is_flag = type(number).__name__ in ("bool", "bool_")  # NumPy's, which is no number to Python.
    return as_function(int(number)) if is_flag else None


def _arithmetic(combine: Callable[[RationalFunction, RationalFunction], RationalFunction]) -> Any:
    def method(self: "Symbol", other: Any) -> Any:
        if isinstance(other, float):
            raise FormulaError(f"the float {other} is not exact. Write Fraction(1, 2), not 0.5 or 1 / 2")
        function = exact_function(other)
        return NotImplemented if function is None else self.like(combine(self.function, function))

    return method


def _comparison(test: Callable[[int, int], bool]) -> Any:
    def method(self: "Symbol", other: Any) -> Any:
        function = exact_function(Fraction(other) if isinstance(other, float) else other)
        if function is None:
            return NotImplemented
        signs = self.domain.signs(self.function - function)
        if len(answers := {test(side, 0) for side in signs}) > 1:
            turn = f" at {self.domain.at(signs[0])}" if 0 in signs else ""
            raise FormulaError(
                f"the rules branch on {self.domain.name}, for this comparison changes{turn}. "
                "Keep the formula's `between` to one side of that, or use `sweep`"
            )
        return answers.pop()

    return method


class Symbol:
    """An expression that depends on the parameter. One that does not is a `Fraction`."""

    __slots__ = ("domain", "function")

    def __init__(self, function: RationalFunction, domain: Domain) -> None:
        self.function, self.domain = function, domain

    def _require_degree(self, degree: int) -> None:
        if degree > MOST_DEGREE:
            raise FormulaError(f"the degree in {self.domain.name} passes the limit of {MOST_DEGREE}")

    def like(self, function: RationalFunction) -> "Symbol | Fraction":
        self._require_degree(function.degree)
        return Symbol(function, self.domain) if function.constant is None else to_fraction(function.constant)

    def _refuse(self, *_: Any) -> NoReturn:
        raise FormulaError(
            f"a formula needs {self.domain.name} to enter only chances and rewards, through + - * / and "
            "whole powers. Here it is used as a count, a float or an exponent. Use `sweep` instead"
        )

    __add__ = __radd__ = _arithmetic(operator.add)
    __mul__ = __rmul__ = _arithmetic(operator.mul)
    __sub__, __rsub__ = _arithmetic(operator.sub), _arithmetic(lambda own, other: other - own)
    __truediv__, __rtruediv__ = _arithmetic(operator.truediv), _arithmetic(lambda own, other: other / own)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)
    __int__ = __index__ = __float__ = __round__ = __floor__ = __ceil__ = __trunc__ = __rpow__ = _refuse
    __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = as_integer_ratio = limit_denominator = _refuse

    def __pow__(self, exponent: Any) -> "Symbol | Fraction":
        if not isinstance(exponent, numbers.Rational) or exponent.denominator != 1:
            self._refuse()
        self._require_degree(self.function.degree * abs(int(exponent.numerator)))
        return self.like(self.function ** int(exponent.numerator))

    def __neg__(self) -> "Symbol":
        return Symbol(-self.function, self.domain)

    def __pos__(self) -> "Symbol":
        return self

    def __abs__(self) -> "Symbol":
        return -self if set(self.domain.signs(self.function)) <= {-1, 0} or self < 0 else self

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __hash__(self) -> int:
        return hash(self.function)

    def __repr__(self) -> str:
        return self.domain.text(self.function)

    @property
    def numerator(self) -> NoReturn:
        self._refuse()

    denominator = numerator


class _LikeFraction(type):
    def __call__(cls, numerator: Any = 0, denominator: Any = None) -> Any:
        if isinstance(numerator, Symbol) or isinstance(denominator, Symbol):
            return numerator if denominator is None else numerator / denominator
        return Fraction(numerator, denominator)

    def __instancecheck__(cls, thing: Any) -> bool:
        return isinstance(thing, Fraction | Symbol)

    def __getattr__(cls, name: str) -> Any:
        return getattr(Fraction, name)


class _Fraction(metaclass=_LikeFraction):
    """`Fraction`, for rules that may hand it a symbol."""


def accept_symbols(program: LoadedRules) -> None:
    """Let `Fraction(p)` and `Fraction(p, 2)` work in the rules file and its own modules."""
    for namespace in map(vars, program.own_modules()):
        for name, thing in namespace.items():
            if thing is Fraction:
                namespace[name] = _Fraction
            elif thing is fractions:
                namespace[name] = SimpleNamespace(Fraction=_Fraction)

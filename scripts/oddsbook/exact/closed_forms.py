"""The value of a parsed formula with named functions, and what it does as its variable grows."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from fractions import Fraction
from typing import Any

import sympy
from sympy import Add, Mul, Rational, S, factorial, oo
from sympy.core.cache import clear_cache

from oddsbook.exact.expressions import FUNCTIONS, Expression
from oddsbook.exact.rational import to_fraction

_CONSTANTS = {
    "pi": S.Pi,
    "π": S.Pi,
    "e": S.Exp1,
    "E": S.Exp1,
    "EulerGamma": S.EulerGamma,
    "oo": oo,
    "True": True,
}
# The functions that take long on a large argument.
_COSTLY = FUNCTIONS.keys() - {"floor", "ceiling", "Abs", "Min", "Max", "Mod", "Eq", "sqrt"}
_MOST_ARGUMENT = 5_000
_MOST_BITS = 500_000
_MOST_STEPS = 100_000
# SymPy's work is counted in calls, so that it is cut off at the same place on a slow machine and a fast one.
_MOST_CALLS = 3_000_000


class TooLarge(ValueError):
    def __init__(self) -> None:
        super().__init__("the formula's numbers are too large to work out")


def in_sympy(expression: Expression, names: Mapping[str, Any]) -> Any:
    """Node by node, since SymPy's own reader runs text as Python. Raises ValueError."""
    steps = iter(range(_MOST_STEPS))

    def value(node: Expression, names: Mapping[str, Any]) -> Any:
        if next(steps, None) is None:
            raise TooLarge
        if node.kind == "number":
            return Rational(node.text)
        if node.kind == "name":
            if node.text not in (known := {**_CONSTANTS, **names}):
                raise ValueError(f"unknown name {node.text[:40]!r}")
            return sympy.sympify(known[node.text], strict=True)
        if node.kind == "Sum":
            term, (index, *ends) = node.parts[0], node.parts[1].parts
            low, high = (value(end, names) for end in ends)
            if (high - low).is_number:
                return Add(*(value(term, {**names, index.text: k}) for k in range(low, high + 1)))
            k = sympy.Symbol(index.text, integer=True, nonnegative=True)
            return sympy.Sum(value(term, {**names, index.text: k}), (k, low, high))
        parts = [value(part, names) for part in node.parts]
        return _applied(node.kind, parts, names.get("term"))

    try:
        return value(expression, names)
    except (TypeError, AttributeError, LookupError, ZeroDivisionError):
        raise ValueError("a function is given what it cannot take") from None


def _with_enough_places(number: Any) -> Any:
    """SymPy gives up on a floor of over 100 digits, such as that of n!/e."""
    if (size := abs(number.evalf())) > 10**_MOST_ARGUMENT:
        raise TooLarge
    places = int(size).bit_length() + 50
    return Rational(round((number * 10**places).evalf(2 * places)), 10**places)


def _applied(kind: str, parts: list[Any], term: Callable[[Any], Any] | None) -> Any:
    if kind == "power" and parts[1].is_number and parts[0] not in (-1, 0, 1):
        bits = sum(abs(own.p * own.q).bit_length() + 1 for own in parts[0].atoms(Rational)) or 2
        if bits * abs(parts[1]) > _MOST_BITS or (not parts[0].is_Rational and abs(parts[1]) > _MOST_ARGUMENT):
            raise TooLarge
    numbers = (own for own in parts if isinstance(own, sympy.Expr) and own.is_number)
    if kind in _COSTLY and any(abs(number) > _MOST_ARGUMENT for number in numbers):
        raise TooLarge
    if kind == "harmonic" and any(abs(order) > 10 for order in parts[1:]):
        raise TooLarge
    if kind in ("floor", "ceiling") and parts[0].is_number and parts[0].is_irrational is not False:
        parts = [_with_enough_places(parts[0])]
    operations: dict[str, Any] = {
        "sum": Add,
        "product": Mul,
        "power": sympy.Pow,
        "tuple": sympy.Tuple,
        "minus": lambda own: -own,
        "over": lambda own: 1 / own,
        "term": term,
    }
    return (operations[kind] if kind in operations else getattr(sympy, kind))(*parts)


def value_at(expression: Expression, names: Mapping[str, Any]) -> Any:
    """A `Fraction`, a SymPy number if it is irrational, or None where the formula has no value."""
    try:
        value = in_sympy(expression, names)
    except TooLarge:
        raise
    except ValueError:
        return None
    if isinstance(value, sympy.Expr) and not value.is_Rational:
        with _cut_off():
            value = sympy.expand(value)
    if not isinstance(value, sympy.Expr) or not value.is_number or not value.is_real:
        return None
    return Fraction(int(value.p), int(value.q)) if value.is_Rational else value


def near(number: Any) -> Fraction:
    """To more than 40 digits."""
    return number if isinstance(number, Fraction) else to_fraction(str(Rational(number.evalf(60))))


class _CutOff(BaseException):
    """No `except Exception` inside SymPy stops it."""


@contextmanager
def _cut_off() -> Iterator[None]:
    """Leaves the block, with no error, once it has made too many calls."""
    calls, before = iter(range(_MOST_CALLS)), sys.getprofile()

    def count(*_: Any) -> None:
        if next(calls, None) is None:
            raise _CutOff

    sys.setprofile(count)
    try:
        with suppress(_CutOff):
            yield
    finally:
        sys.setprofile(before)


def _stirling(argument: Any, n: Any) -> Any:
    """The factorial of a falling argument ends as a pole."""
    shift, rise = sympy.expand(argument).as_independent(n, as_Add=True)
    if (rate := rise / n) <= 0:
        return S.ComplexInfinity
    return sympy.sqrt(2 * S.Pi * rate * n) * rate**rise * n**rise * sympy.exp(-rise) * rise**shift


def _elementary(part: Any, n: Any) -> Any:
    """Each named function as powers and logarithms whose ratio to it tends to 1."""
    if not part.has(n):
        return part
    if part.is_rational_function(n):
        top, bottom = (sympy.LT(own, n) for own in sympy.together(part).as_numer_denom())
        return top / bottom
    match part:
        case sympy.factorial(args=[argument]):
            return _stirling(argument, n)
        case sympy.subfactorial(args=[argument]):
            return _stirling(argument, n) / S.Exp1
        case sympy.binomial(args=[top, bottom]):
            return _elementary(factorial(top) / factorial(bottom) / factorial(top - bottom), n)
        case sympy.RisingFactorial(args=[first, count]):
            return _stirling(first + count - 1, n) / sympy.gamma(first)
        case sympy.fibonacci(args=[argument]):
            return ((1 + sympy.sqrt(5)) / 2) ** argument / sympy.sqrt(5)
        case sympy.harmonic(args=[argument]):
            return sympy.log(_elementary(argument, n)) + S.EulerGamma
        case sympy.harmonic(args=[_, order]):
            return sympy.zeta(order)
        case sympy.Sum():
            total = part.xreplace({n: oo}).doit()
            if not total.is_finite or not total or total.has(sympy.Sum, sympy.hyper):
                raise NotImplementedError
            return total
        case sympy.Pow(args=[base, power]):
            return (_leading(base, n) if base.has(n) else base) ** power
        case Mul() if any(own.is_Add and _elementary(own, n) == 0 for own in part.args):
            # In 2^n (1 - Sum(...)), the limit rests on how fast the bracket tends to 0.
            raise NotImplementedError
        case Add() | Mul():
            return part.func(*(_elementary(own, n) for own in part.args))
    raise NotImplementedError


def _size(term: Any, n: Any) -> Any:
    """The term without its alternating signs: (-2)^n becomes 2^n."""
    return term.replace(lambda own: own.is_Pow and own.exp.has(n), lambda own: abs(own.base) ** own.exp)


def _leading(expression: Any, n: Any) -> Any:
    """The terms that outgrow all the others."""
    shapes: dict[Any, Any] = {}
    for term in Add.make_args(sympy.expand(_elementary(expression, n), power_base=False)):
        factor, shape = term.as_independent(n, as_Add=False)
        powers = [own for own in Mul.make_args(shape) if not own.as_base_exp()[0].has(n)]
        base = sympy.simplify(Mul(*powers).subs(n, 1))
        shape = Mul(*(own for own in Mul.make_args(shape) if own not in powers)) * base**n
        shapes[shape] = shapes.get(shape, 0) + factor
    first, *others = [shape for shape, factor in shapes.items() if sympy.simplify(factor) != 0] or [S.Zero]
    largest = [first]
    for shape in others:
        ratio = abs(sympy.limit(sympy.powsimp(_size(shape, n) / _size(largest[0], n)), n, oo))
        largest = [shape] if ratio == oo else largest if ratio == 0 else [*largest, shape]
    return Add(*(sympy.simplify(shapes.get(shape, 0)) * shape for shape in largest))


def limit_and_growth(expression: Expression, name: str) -> tuple[Any, Any]:
    """None for one that does not exist, or that SymPy cannot find. A limit other than 0 is its own growth."""
    n = sympy.Symbol(name, integer=True, positive=True)
    clear_cache()
    with _cut_off(), suppress(NotImplementedError, ValueError, TypeError, sympy.PoleError):
        whole = in_sympy(expression, {name: n})
        cases = [case for case, _ in whole.args] if isinstance(whole, sympy.Piecewise) else [whole]
        leading, limits = {_leading(case, n) for case in cases}, set()
        for own in leading:
            limit = sympy.limit(_size(own, n), n, oo)
            is_known = limit in (oo, -oo) or (limit.is_number and limit.is_real)
            limits.add(limit if is_known and (limit == 0 or _size(own, n) == own) else None)
        growth = leading.pop() if len(leading) == 1 else S.Zero
        has_growth = growth.has(n) and _size(growth, n) == growth
        return (limits.pop() if len(limits) == 1 else None), (growth if has_growth else None)
    return None, None

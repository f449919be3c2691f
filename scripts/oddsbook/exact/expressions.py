"""Reads a formula as mathematics. Nothing in it is ever run, and the work that it can cause is bounded."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass

from flint import fmpq, fmpz

from oddsbook.exact.rational_function import ONE, ZERO, RationalFunction, as_function

MOST_LENGTH = 2_000_000
MOST_DEPTH = 40
MOST_DEGREE = 2_000
# Terms times the bits of the largest coefficient: of one result, and of all in a formula together.
MOST_BITS = 8_000_000
MOST_WORK = 2_000_000_000
# A greatest common divisor takes about this much longer than a sum.
_COST_OF_CANCELLING = 50

# By SymPy's names, each with the numbers of arguments that it takes.
FUNCTIONS = {
    **dict.fromkeys(["factorial", "factorial2", "subfactorial", "fibonacci", "lucas", "catalan"], (1,)),
    **dict.fromkeys(["sqrt", "exp", "floor", "ceiling", "Abs", "gamma", "zeta", "term"], (1,)),
    **dict.fromkeys(
        ["binomial", "RisingFactorial", "FallingFactorial", "Min", "Max", "Mod", "Sum", "Eq"], (2,)
    ),
    **dict.fromkeys(["harmonic", "log"], (1, 2)),
    "Piecewise": (2, 3, 4),
}
_SPELLINGS = {name.lower(): name for name in FUNCTIONS} | {
    **dict.fromkeys(["choose", "comb"], "binomial"),
    **{"ln": "log", "ceil": "ceiling", "fib": "fibonacci"},
}
_TOKEN = re.compile(r"[0-9]+\.?[0-9]*(?:e[-+]?[0-9]{1,4}(?![0-9]))?|\.[0-9]+|[^\W\d]\w*|\*\*|\S")
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_SIGNS = str.maketrans("\u2212\u2013\u00d7\u00b7\u22c5\u00f7[]{}", "--***/()()")


@dataclass(frozen=True)
class Expression:
    """`kind` is number or name, with a `text`; or else sum, product, power, minus, over, tuple or a function.

    Minus stands for a negated term, and over for a factor that divides.
    """

    kind: str
    parts: tuple["Expression", ...] = ()
    text: str = ""

    @property
    def names(self) -> set[str]:
        if self.kind == "name":
            return {self.text}
        if self.kind == "Sum":
            index, *ends = self.parts[1].parts
            return (self.parts[0].names - index.names).union(*(end.names for end in ends))
        return {name for part in self.parts for name in part.names}


class _Parser:
    def __init__(self, tokens: list[str], variable: str | None) -> None:
        self._tokens, self._depth, self._variable = ["", *reversed(tokens)], 0, variable

    def _take(self, *tokens: str) -> str | None:
        return self._tokens.pop() if self._tokens[-1] in tokens else None

    def expect(self, token: str, wanted: str) -> None:
        if self._take(token) is None:
            raise ValueError(f"expected {wanted}, found {self._next_in_words()}")

    def _next_in_words(self) -> str:
        return repr(self._tokens[-1][:20]) if self._tokens[-1] else "the end of the formula"

    def sum(self) -> Expression:
        terms = []
        sign = self._take("+", "-") or "+"
        while sign:
            term = self._product()
            terms.append(Expression("minus", (term,)) if sign == "-" else term)
            sign = self._take("+", "-") or ""
        return terms[0] if len(terms) == 1 else Expression("sum", tuple(terms))

    def _product(self) -> Expression:
        factors = [self._power()]
        while True:
            if self._take("/"):
                factors.append(Expression("over", (self._power(),)))
            elif self._take("*"):
                factors.append(self._power())
            elif self._tokens[-1] == "(" or self._tokens[-1].isidentifier() or self._is_a_base():
                if factors[-1].kind == "over":
                    raise ValueError("a product after / can be read in two ways. Write a/(2p) or (a/2)p")
                factors.append(self._power())
            else:
                return factors[0] if len(factors) == 1 else Expression("product", tuple(factors))

    def _is_a_base(self) -> bool:
        """As the 4 in `n! 4^n`. Any other number after a factor is more likely a slip."""
        return self._tokens[-1].isdecimal() and self._tokens[-2] in ("^", "**", "!")

    def _power(self) -> Expression:
        self._depth += 1
        if self._depth > MOST_DEPTH:
            raise ValueError(f"expected at most {MOST_DEPTH} levels of brackets and powers")
        if self._take("-"):
            power = Expression("minus", (self._power(),))
        else:
            power = Expression("subfactorial", (self._atom(),)) if self._take("!") else self._atom()
            if self._take("!"):
                power = Expression("factorial2" if self._take("!") else "factorial", (power,))
            if self._take("^", "**"):
                power = Expression("power", (power, self._power()))
        self._depth -= 1
        return power

    def _bracketed(self) -> tuple[Expression, ...]:
        parts = [self.sum()]
        while self._take(","):
            parts.append(self.sum())
        self.expect(")", "a closing bracket")
        return tuple(parts)

    def _atom(self) -> Expression:
        if self._take("("):
            parts = self._bracketed()
            return parts[0] if len(parts) == 1 else Expression("tuple", parts)
        token = self._tokens[-1]
        if token != self._variable and (name := _SPELLINGS.get(token.lower())) and self._tokens[-2] == "(":
            del self._tokens[-2:]
            parts = self._bracketed()
            if name == "Sum" and (parts[-1].kind, len(parts[-1].parts)) != ("tuple", 3):
                raise ValueError("expected a sum as in Sum(1/k, (k, 1, n))")
            if len(parts) not in FUNCTIONS[name]:
                raise ValueError(
                    f"{token} takes {' or '.join(map(str, FUNCTIONS[name]))}, not {len(parts)} arguments"
                )
            return Expression(name, parts)
        if token.isidentifier() or re.match(r"\.?[0-9]", token):
            return Expression("name" if token.isidentifier() else "number", text=self._tokens.pop())
        raise ValueError(f"expected a number, a name or a bracket, found {self._next_in_words()}")


def parse(text: str, variable: str | None = None) -> Expression:
    """Takes what SymPy prints and what people write, such as `3p^2(1 - p)`. Raises ValueError."""
    if len(text) > MOST_LENGTH:
        raise ValueError(f"expected a formula of at most {MOST_LENGTH:,} characters")
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda raised: f"^({raised[0].translate(_RAISED)})", text)
    parser = _Parser(_TOKEN.findall(text.translate(_SIGNS)), variable)
    expression = parser.sum()
    parser.expect("", "an operator")
    return expression


def _number(text: str) -> fmpq:
    digits, _, exponent = text.partition("e")
    whole, _, decimals = digits.partition(".")
    return fmpz(whole + decimals) * fmpq(10) ** (int(exponent or 0) - len(decimals))


class _Evaluator:
    def __init__(self, values: Mapping[str, RationalFunction]) -> None:
        self._values, self._work = values, 0

    def _afford(self, degree: int, bits: int) -> None:
        self._work += (degree + 1) * (bits + 64)
        if degree > MOST_DEGREE:
            raise ValueError(f"expected a formula of degree {MOST_DEGREE:,} at most")
        if (degree + 1) * bits > MOST_BITS or self._work > MOST_WORK:
            raise ValueError("the formula's numbers are too large to work out")

    def _whole(self, expression: Expression, role: str) -> int:
        number = self.value(expression).constant
        if number is None or number.q != 1:
            raise ValueError(f"expected a whole number as {role}")
        return int(number.p)

    def _kept(self, function: RationalFunction) -> RationalFunction:
        self._afford(function.degree, function.bits)
        if not function.bottom.is_one():
            self._work += _COST_OF_CANCELLING * (function.degree + 1) * function.bits
        return function

    def value(self, expression: Expression) -> RationalFunction:
        parts = expression.parts
        match expression.kind:
            case "number":
                return self._kept(as_function(_number(expression.text)))
            case "name" if expression.text in self._values:
                return self._values[expression.text]
            case "name":
                raise ValueError(f"unknown name {expression.text[:40]!r}")
            case "minus":
                return -self.value(parts[0])
            case "over":
                return 1 / self.value(parts[0])
            case "sum" | "product":
                result = self.value(parts[0])
                for part in map(self.value, parts[1:]):
                    result = self._kept(result + part if expression.kind == "sum" else result * part)
                return result
            case "power":
                return self._power(self.value(parts[0]), self._whole(parts[1], "a power"))
            case "factorial":
                count = self._whole(parts[0], "a factorial's argument")
                self._afford(0, abs(count) * count.bit_length())
                return as_function(math.factorial(count))
            case "binomial":
                return self._binomial(self.value(parts[0]), self._whole(parts[1], "a binomial's lower part"))
        raise ValueError(f"expected a quotient of polynomials, found {expression.kind}")

    def _power(self, base: RationalFunction, exponent: int) -> RationalFunction:
        bits = max(int(sum(map(abs, part.coeffs())) - 1).bit_length() for part in (base.top, base.bottom))
        self._afford(base.degree * abs(exponent), max(bits, 1) * abs(exponent))
        return base**exponent

    def _binomial(self, top: RationalFunction, count: int) -> RationalFunction:
        if count < 0:
            return ZERO
        if (whole := top.constant) is not None and whole.q == 1 and whole >= 0:
            self._afford(0, min(count * top.bits, int(whole.p)))
            return as_function(fmpz.bin_uiui(int(whole.p), count))
        result = ONE
        for taken in range(count):
            result = self._kept(result * (top - taken) / (taken + 1))
        return result


def evaluate(expression: Expression, values: Mapping[str, RationalFunction]) -> RationalFunction:
    """The expression with its names replaced. Raises ValueError unless that is a rational function."""
    try:
        return _Evaluator(values).value(expression)
    except ZeroDivisionError:
        raise ValueError("the formula divides by zero") from None
    except OverflowError:
        raise ValueError("the formula's numbers are too large to work out") from None

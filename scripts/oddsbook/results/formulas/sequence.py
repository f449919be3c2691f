"""A formula in a whole number: guessed from the first values, and confirmed on the rest. It is no proof."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import sympy

from oddsbook.config.formula import HELD_BACK, letter_of
from oddsbook.exact.closed_forms import TooLarge, in_sympy, limit_and_growth, near, value_at
from oddsbook.exact.expressions import parse
from oddsbook.exact.rational import to_fmpq, to_fraction
from oddsbook.model.certificates import Rational, read_certificate
from oddsbook.results.verdicts import Verdict
from oddsbook.support.errors import OddsbookError

_MOST_EXCEPTIONS = 5
_MOST_FITTED = 64
_MOST_PERIOD = 4

Values = Mapping[int, Fraction]


@dataclass(frozen=True)
class SequenceRecord:
    """formula.json without its solved points. At most one of `expression` and `recurrence` is found.

    It holds for every value from `holds_from` on, and was made from none past `made_up_to`.
    """

    parameter: str
    of: str
    values: dict[int, Rational]
    expression: str | None = None
    recurrence: str | None = None
    holds_from: int | None = None
    made_up_to: int | None = None
    limit: str | None = None
    growth: str | None = None
    label: str | None = None

    @property
    def terms(self) -> Values:
        return {n: to_fraction(value) for n, value in self.values.items()}

    def value_at(self, n: int) -> Any:
        return _value(self.expression or self.recurrence or "", self.parameter, self.terms, n)


def read_sequence(record: Mapping[str, Any]) -> SequenceRecord:
    return read_certificate(SequenceRecord, record)


def _value(text: str, name: str, values: Values, n: int) -> Any:
    def term(at: Any) -> Any:
        return sympy.Rational(*values[int(at)].as_integer_ratio()) if at < n else sympy.nan

    formula, letter = parse(text, name), letter_of(name)
    # Beside the whole name `envelopes`, e is Euler's number.
    names = [name] if name in formula.names and letter in "eE" else [name, letter]
    return value_at(formula, {"term": term} | dict.fromkeys(names, n))


def _holds_from(text: str, name: str, values: Values) -> int | None:
    first = None
    for n in reversed(list(values)):
        if _value(text, name, values, n) != values[n]:
            break
        first = n
    return first


def _by_parity(formula: Any, n: Any) -> Any:
    """A sum with (-1)^n as a case for even n and one for odd n, if those are shorter."""
    signs = [own for own in formula.atoms(sympy.Pow) if own.base == -1 and (own.exp - n).is_Integer]
    even, odd = (formula.xreplace({own: own.subs(n, rest) for own in signs}) for rest in (0, 1))
    if not (signs and formula.is_Add and even.is_rational_function(n)):
        return formula
    even, odd = sympy.factor(even), sympy.factor(odd)
    is_shorter = sympy.count_ops([even, odd]) <= sympy.count_ops(formula)
    return sympy.Piecewise((even, sympy.Eq(n % 2, 0)), (odd, True)) if is_shorter else formula


def _guesses(values: Values, name: str) -> Iterator[tuple[str, Any]]:
    """Formulas, then those for odd and even n and the like, and at last recurrences."""
    from oddsbook.solve import guessing  # `verify` needs no solver.

    places, n = list(values), sympy.Symbol(name)
    step = places[1] - places[0]

    def terms(own: list[int], stride: int) -> dict[int, Any]:
        return {at // stride: to_fmpq(values[at]) for at in own}

    def in_n(formula: Any, own: list[int], stride: int) -> Any:
        # Sums run over k, unless that is the parameter.
        formula = formula.xreplace({sympy.Symbol("k"): sympy.Symbol("j")}) if name == "k" else formula
        formula = formula.xreplace({guessing.N: (n - own[0] % stride) / stride})
        for power in formula.atoms(sympy.Pow):  # 4^(n/2) is 2^n.
            if power.exp.has(n) and (root := sympy.root(power.base, stride)).is_Rational:
                formula = formula.xreplace({power: root ** (power.exp * stride)})
        return sympy.factor(formula) if stride > 1 and formula.is_rational_function(n) else formula

    starts = [places[skip:] for skip in (0, 2, _MOST_EXCEPTIONS) if len(places) > skip + 1]
    for own in starts:
        for guess in guessing.formulas(terms(own, step)):
            yield "expression", _by_parity(in_n(guess, own, step), n)
    for period, own in ((period, own) for period in range(2, _MOST_PERIOD + 1) for own in starts):
        cases, stride = [], period * step
        if len(own) < period:
            continue
        parts = [own[first::period] for first in range(period)]
        for part in sorted(parts, key=lambda part: part[0] % stride):
            if (guess := next(guessing.formulas(terms(part, stride)), None)) is None:
                break
            cases.append((in_n(guess, part, stride), sympy.Eq(sympy.Mod(n, stride), part[0] % stride)))
        else:
            yield "expression", sympy.Piecewise(*cases[:-1], (cases[-1][0], True))
    term = sympy.Function("term")
    for own in starts:
        if (guess := guessing.recurrence_of(terms(own, step))) is not None:
            recurrence = in_n(guess, own, step).replace(term, lambda k: term(k * step + places[0] % step))
            yield "recurrence", recurrence


def is_in_keeping(number: Any, values: Values) -> bool:
    """A formula about a deck ends with the deck. Past that it may leave the sign of its values, or 0 to 1."""
    least, most = min(values.values()), max(values.values())
    return not (least >= 0 > number or most <= 0 < number or (least >= 0 and most <= 1 < number))


def _reach(formula: Any) -> Any:
    """How far back a recurrence looks. 0 for any other formula."""
    earlier = formula.atoms(sympy.core.function.AppliedUndef)
    return max((-term.args[0].as_coeff_Add()[0] for term in earlier), default=0)


def _text(formula: Any) -> str:
    """As SymPy writes it, but with the nearest term of a recurrence first, or else one that needs no sign."""
    terms = sorted(formula.as_ordered_terms(), key=lambda own: (_reach(own), own.could_extract_minus_sign()))
    return " + ".join(map(str, terms)).replace(" + -", " - ")


def _consequences(name: str, values: Values, expression: str | None, holds_from: int) -> dict[str, Any]:
    limit, growth = limit_and_growth(parse(expression), name) if expression else (None, None)
    if limit is not None and not is_in_keeping(limit, values):
        limit = growth = None
    found = {key: None if own is None else str(own) for key, own in (("limit", limit), ("growth", growth))}
    places = list(values)
    steps = f" in steps of {step}" if (step := places[1] - places[0]) > 1 else ""
    return found | {"label": f"confirmed for {name} = {holds_from} to {places[-1]}{steps}"}


def fit(name: str, of: str, values: Values) -> dict[str, Any]:
    """What formula.json says."""
    known = dict(list(values.items())[: min(_MOST_FITTED, len(values) - HELD_BACK)])
    record = dict(vars(SequenceRecord(name, of, {})), values={str(n): own for n, own in values.items()})
    lowest, second, *_ = values
    for kind, guess in _guesses(known, name):
        # A recurrence needs its first terms.
        late = _MOST_EXCEPTIONS + _reach(guess) // (second - lowest)
        try:
            first = _holds_from(text := _text(guess), name, values)
        except TooLarge:
            continue
        if first is not None and first in list(known)[: late + 1]:
            found = _consequences(name, values, text if kind == "expression" else None, first)
            return record | found | {kind: text, "holds_from": first, "made_up_to": max(known)}
    return record


def confirm(stored: SequenceRecord) -> None:
    """Raises OddsbookError unless all that it says follows from its values."""
    text, name, values = stored.expression or stored.recurrence, stored.parameter, stored.terms
    expected = dict.fromkeys(["holds_from", "limit", "growth", "label"])
    try:
        if text:
            if (first := _holds_from(text, name, values)) is None:
                raise ValueError(f"it fails at {name} = {max(values)}")
            made_up_to = max(values) if stored.made_up_to is None else stored.made_up_to
            if sum(n >= first and n > made_up_to for n in values) < HELD_BACK:
                raise ValueError(f"it is not confirmed on {HELD_BACK} values that it was not made from")
            expected = _consequences(name, values, stored.expression, first) | {"holds_from": first}
        for key, again in expected.items():
            if again != (given := getattr(stored, key)) and not _is_same(key, again, given, name):
                raise ValueError(f"`{key}` is {again}, and not {given}")
    except ValueError as error:
        raise OddsbookError(f"the formula does not fit its values: {error}.") from None


def _is_same(key: str, one: str | None, other: str | None, name: str) -> bool:
    """Another version of SymPy may write a limit in another way."""
    if key not in ("limit", "growth") or not one or not other:
        return False
    first, second = (in_sympy(parse(text), {name: 7}) for text in (one, other))
    return bool(
        first.is_finite and second.is_finite and abs(near(first) - near(second)) <= abs(near(first)) / 10**30
    )


def judge_on_values(
    formula: str,
    stored: SequenceRecord,
    judge_at: Callable[[int, Fraction], Verdict] = lambda *_: Verdict("wrong"),
) -> Verdict:
    """A claim that holds at every point is only consistent with them.

    Where it gives another number, `judge_at` says whether other optimal play does too.
    """
    values, failures = stored.terms, {}
    for n, value in values.items():
        try:
            claimed = _value(formula, stored.parameter, values, n)
        except TooLarge as error:
            return Verdict("unjudged", reason=f"at {stored.parameter} = {n}, {error}.")
        if not _agrees(claimed, value):
            failures[n] = claimed
    doubt = None
    for at, claimed in failures.items():
        there = Verdict("wrong") if claimed is None else judge_at(at, near(claimed))
        if there.word == "wrong":
            figures = {"at": at, "exact": values[at], "claimed": claimed and near(claimed)}
            figures |= {"failures": len(failures), "is_rational": isinstance(claimed, Fraction)}
            return Verdict("wrong", figures | {"last_failure": max(failures)}, there.reason)
        if there.word == "unjudged":
            doubt = doubt or Verdict("unjudged", reason=f"at {stored.parameter} = {at}, {there.reason}")
    reason = "at some of those, it holds for other play that is just as good." if failures else None
    return doubt or Verdict("consistent", {"points": len(values)}, reason)


def _agrees(claimed: Any, value: Fraction) -> bool:
    if claimed is None or isinstance(claimed, Fraction):
        return claimed == value
    # SymPy does not reduce every rational, such as log(8)/log(2). A long fraction needs more digits: the
    # chance of no match among 50 cards is 1/e to 66 of them.
    return all(
        abs(sympy.Rational(claimed.evalf(digits + 10)) - value) * 10**digits <= abs(value) + 1
        for digits in (50, 50 + value.numerator.bit_length() + value.denominator.bit_length())
    )

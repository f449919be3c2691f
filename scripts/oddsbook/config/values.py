"""Numbers, lists and words as people type them. Each parser raises ValueError with the cause."""

import keyword
import numbers
import re
import unicodedata
from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import chain
from typing import Any, TypeAlias, TypeVar

from oddsbook.config.limits import count_entries, excess
from oddsbook.support.errors import clipped, did_you_mean

T = TypeVar("T")
MOST_DIGITS = 100
MOST_CHARACTERS = 300
_INVISIBLE = dict.fromkeys("\u200b\u200e\u200f\u2060\ufeff")
_FULL_WIDTH = {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
_TYPESET = str.maketrans(
    dict.fromkeys("−–—‐‑", "-") | {"⁄": "/", "∕": "/", "…": ".."} | _INVISIBLE | _FULL_WIDTH
)
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
_POWER_OF_TEN = re.compile(
    r"(?:([+-]?[0-9.]+) ?[x×*·] ?)?10 ?(?:(?:\^|\*\*) ?([+-]?[0-9]+)|([⁻⁺]?[⁰¹²³⁴-⁹]+))"
)
_VULGAR = re.compile(r"[+-]?[¼-¾⅐-⅞]")
_DIGITS = r"[0-9]+(?:_[0-9]+)*"
_DECIMAL = re.compile(rf"([+-]?) ?({_DIGITS})?(?:\.({_DIGITS})?)?(?:[eE]([+-]?[0-9]{{1,6}}))?")
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}([, '’])[0-9]{3}(?:\1[0-9]{3})*(?:\.[0-9]+)?")
_GROUPED_BY_POINTS = re.compile(r"[1-9][0-9]{0,2}(?:\.000|(?:\.[0-9]{3}){2,})")
_RANGE = re.compile(r"([^.]+?) ?\.\.\.? ?([^.]+)")


def shown(raw: Any) -> str:
    if raw is None:
        return "nothing"
    if isinstance(raw, Mapping | list | tuple):
        return "a mapping" if isinstance(raw, Mapping) else "a list"
    return repr(clipped(raw)) if isinstance(raw, str) else clipped(repr(raw))


def tidy(raw: str) -> str:
    return " ".join((raw if raw.isascii() else raw.translate(_TYPESET)).split())


def key_name(raw: Any) -> str:
    """A key or a word without its letter case and stray spaces."""
    return tidy(str(raw)).lower()


def decimal_parts(text: str, most_digits: int = MOST_DIGITS) -> tuple[Fraction, Fraction] | None:
    """A typed decimal's value and the worth of its last digit, or None if it is no decimal."""
    if power := _POWER_OF_TEN.fullmatch(text):
        text = f"{power[1] or 1}e{power[2] or power[3].translate(_RAISED)}"
    match = _DECIMAL.fullmatch(text)
    if not match or not (match[2] or match[3]):
        return None
    whole, places = (match[2] or "").replace("_", ""), (match[3] or "").replace("_", "")
    exponent = int(match[4] or 0)
    if len(whole + places) > most_digits or abs(exponent) > most_digits:
        raise ValueError(f"expected a number of at most {most_digits:,} digits, found {shown(text)}")
    unit = Fraction(10) ** (exponent - len(places))
    # Decimal converts past the 4,300 digits at which int() stops.
    return int(Decimal(match[1] + whole + places)) * unit, unit


def without_separators(text: str, whole_only: bool) -> str:
    # One comma may be a decimal comma (1,500), unless only a whole number makes sense.
    if (grouped := _GROUPED.fullmatch(text)) and (whole_only or text.count(",") != 1 or "." in text):
        return text.replace(grouped[1], "")
    if _GROUPED_BY_POINTS.fullmatch(text) and (whole_only or text.count(".") > 1):
        raise ValueError(
            f"{shown(text)} is ambiguous: a point may mark decimals or thousands. Write thousands as 1_000"
        )
    if re.fullmatch(r"[-+0-9./ ]*,[-+0-9./, ]*", text):
        raise ValueError(
            f"{shown(text)} is ambiguous: a comma may mark decimals, thousands or a list. "
            "Write 0.5, 1_500 or [1, 2]"
        )
    if re.fullmatch(r"[-+0-9. ]+:[-+0-9.: ]+", text):
        raise ValueError(
            f"{shown(text)} is ambiguous: a colon may mark odds, a ratio or a range. "
            "Write 1/2, 1..2, or {1: 2} with a space"
        )
    return text


def number(raw: Any, whole_only: bool = False, most_digits: int = MOST_DIGITS) -> Fraction:
    if isinstance(raw, str | float | Decimal):
        return _typed_number(str(raw), whole_only, most_digits)
    if not isinstance(raw, numbers.Rational) or isinstance(raw, bool):
        raise ValueError(_not_a_number(raw, whole_only))
    return _bounded(Fraction(int(raw.numerator), int(raw.denominator)), most_digits)


def _bounded(value: Fraction, most_digits: int) -> Fraction:
    """The bound is on lowest terms, in which a stored spec is read back."""
    longest = max(abs(value.numerator), value.denominator)
    if longest.bit_length() > 3 * most_digits and longest >= 10**most_digits:
        raise ValueError(f"expected a number of at most {most_digits:,} digits")
    return value


# Each point of a sweep reads the game's other keys again.
@lru_cache(maxsize=2**14)
def _typed_number(typed: str, whole_only: bool, most_digits: int) -> Fraction:
    text = without_separators(tidy(typed), whole_only)
    if _VULGAR.fullmatch(text):
        text = tidy(unicodedata.normalize("NFKC", text))
    parts = [decimal_parts(part.strip(), most_digits) for part in text.split("/", 2)]
    values = [part[0] for part in parts if part]
    if len(values) != len(parts) or len(parts) > 2:
        raise ValueError(_not_a_number(typed, whole_only))
    if values[1:] == [0]:
        raise ValueError(f"{shown(typed)} divides by zero")
    return _bounded(values[0] / values[1] if len(values) == 2 else values[0], most_digits)


def _not_a_number(raw: Any, whole_only: bool) -> str:
    return (
        f"expected {'a whole number' if whole_only else 'a number such as 3, 0.1 or 2/3'}, found {shown(raw)}"
    )


def intended_range(raw: Any) -> str | None:
    """`1..10`, for text such as `1-10` or `1 to 10`. For advice only."""
    ends = isinstance(raw, str) and re.fullmatch(
        r"(-?[0-9]+) ?(?:-|to|\.\.\.?) ?(-?[0-9]+)", tidy(clipped(raw))
    )
    return f"{ends[1]}..{ends[2]}" if ends and int(ends[1]) < int(ends[2]) else None


def whole(raw: Any, least: int | None = 0) -> int:
    if type(raw) is int and raw.bit_length() <= 3 * MOST_DIGITS and (least is None or raw >= least):
        return raw
    value = number(raw, whole_only=True)
    if value.denominator != 1 or (least is not None and value < least):
        bound = "" if least is None else f" of at least {least}"
        raise ValueError(f"expected a whole number{bound}, found {shown(raw)}")
    return int(value)


def digit_count(raw: Any, most: int) -> int:
    if (digits := whole(raw, 1)) > most:
        raise ValueError(f"expected at most {most:,} digits, found {digits}")
    return digits


def non_negative(raw: Any) -> Fraction:
    if (value := number(raw)) < 0:
        raise ValueError(f"expected a number of at least 0, found {shown(raw)}")
    return value


def positive(raw: Any) -> Fraction:
    if (value := number(raw)) <= 0:
        raise ValueError(f"expected a number above 0, found {shown(raw)}")
    return value


def probability(raw: Any) -> Fraction:
    is_percent = isinstance(raw, str) and raw.rstrip().endswith("%")
    value = number(raw.rstrip()[:-1]) / 100 if is_percent else number(raw)
    if not 0 <= value <= 1:
        raise ValueError(f"expected a probability from 0 to 1, found {shown(raw)}")
    return value


def as_range(raw: Any) -> range | None:
    """`1..10` as a range, not yet expanded."""
    if isinstance(raw, range):
        return raw
    match = _RANGE.fullmatch(tidy(raw)) if isinstance(raw, str) and len(raw) < 300 else None
    if not match:
        return None
    first, last = whole(match[1], None), whole(match[2], None)
    if first > last:
        raise ValueError(f"the range {shown(raw)} runs backwards. Did you mean {last}..{first}?")
    return range(first, last + 1)


def is_list(raw: Any) -> bool:
    return isinstance(raw, list | tuple) or as_range(raw) is not None


def list_of(raw: Any, parse: Callable[[Any], T]) -> list[T]:
    """A list, a range, a list that holds ranges, or one value for a list of one."""
    pieces = [
        [item] if (span := as_range(item)) is None else span
        for item in (raw if isinstance(raw, list | tuple) else [raw])
    ]
    # len() overflows on a long range.
    size = sum(max(0, -((p.start - p.stop) // p.step)) if isinstance(p, range) else 1 for p in pieces)
    if message := excess("list_length", size, "its length"):
        raise ValueError(message)
    if size <= 0:
        raise ValueError("expected at least one value, found an empty list")
    count_entries(size)
    parsed = []
    for item in chain.from_iterable(pieces):
        try:
            parsed.append(parse(item))
        except ValueError as error:
            meant = intended_range(item)
            raise ValueError(f"{error}. Did you mean the range {meant}?" if meant else str(error)) from None
    return parsed


def word(raw: Any, choices: tuple[str, ...]) -> str:
    typed = key_name(raw) if isinstance(raw, str) else ""
    if typed not in choices:
        hint = did_you_mean(typed, choices)
        hint = f". {hint}" if hint.startswith("Did") else ""
        raise ValueError(f"expected one of {', '.join(choices)}, found {shown(raw)}{hint}")
    return typed


def flag(raw: Any) -> bool:
    typed = key_name(raw) if isinstance(raw, str | bool) else ""
    if typed not in ("true", "yes", "on", "false", "no", "off"):
        raise ValueError(f"expected true or false, found {shown(raw)}")
    return typed in ("true", "yes", "on")


def text(raw: Any) -> str:
    if raw is None:
        raise ValueError("expected text, found nothing")
    if not isinstance(raw, str | int | float):
        raise ValueError(f"expected text, found {shown(raw)}. Put quotes around text that holds : [ or {{")
    if re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", str(raw)):
        raise ValueError("expected text, found a control character. Use single quotes around a backslash")
    return unicodedata.normalize("NFC", str(raw))


def line(raw: Any, most: int = MOST_CHARACTERS) -> str:
    if len(joined := " ".join(text(raw).split())) > most:
        raise ValueError(f"expected at most {most} characters, found {len(joined):,}")
    return joined


Parameter: TypeAlias = "bool | int | Fraction | str | tuple[Parameter, ...]"

# Text like this is meant as a number or a range, so a slip in it must not pass for a word.
_NUMERIC = re.compile(r"[-+. ]*[0-9](?:[-+0-9.,/:_ ]|[eE][-+]?[0-9])*%?")


def read_parameters(raw: Any) -> dict[str, Parameter]:
    """A rules file's `parameters`. What this returns reads back the same from a record."""
    if raw is None:
        return {}
    if not isinstance(raw, Mapping):
        raise ValueError(f"expected names and values, as in {{target: 20}}, found {shown(raw)}")
    parameters = {}
    for name, typed in raw.items():
        if not isinstance(name, str) or not name.isidentifier() or keyword.iskeyword(name):
            raise ValueError(f"expected a name that a Python argument can have, found {shown(name)}")
        try:
            parameters[name] = _parameter(typed)
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None
    return dict(sorted(parameters.items()))


def _is_range(raw: Any) -> bool:
    is_numeric = isinstance(raw, str) and bool(_NUMERIC.fullmatch(tidy(raw)))
    return isinstance(raw, range) or (is_numeric and as_range(raw) is not None)


def _parameter(raw: Any) -> Parameter:
    if raw is None or isinstance(raw, Mapping):
        raise ValueError(f"expected a number, a word, true, false or a list, found {shown(raw)}")
    if _is_range(raw):
        return tuple(list_of(raw, int))
    if isinstance(raw, list | tuple):
        entries: list[Parameter] = []
        for item in raw:
            entries += list_of(item, int) if _is_range(item) else [_parameter(item)]
        return tuple(entries)
    if isinstance(raw, bool) or (isinstance(raw, str) and not _NUMERIC.fullmatch(tidy(raw))):
        try:
            return flag(raw)
        except ValueError:
            return line(raw)
    (value,) = list_of(raw, number) if intended_range(raw) else [number(raw)]
    return value.numerator if value.denominator == 1 else value

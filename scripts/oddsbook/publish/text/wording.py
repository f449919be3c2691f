"""Turns values into Markdown for the templates. Text is escaped, so that it stays text."""

import heapq
import re
from collections.abc import Callable, Iterable, Mapping
from decimal import ROUND_CEILING
from fractions import Fraction
from itertools import islice
from typing import Any

from jinja2 import Undefined
from markupsafe import Markup

from oddsbook.exact.addresses import entries_of
from oddsbook.exact.decimals import rounded
from oddsbook.exact.rational import to_fraction, to_text
from oddsbook.exact.strength import strength_label
from oddsbook.exact.values import Bounds, Estimate, Formula, Number, central
from oddsbook.publish.text.formula_tex import formula_tex, printed_width
from oddsbook.publish.text.numbers import Formatter, is_short
from oddsbook.support.errors import OddsbookError

_MOST_CITED_ENTRIES = 24
_TEX_TEXT = str.maketrans(
    {"_": " ", "\\": "∖", "^": "ˆ", "~": "˜"} | {sign: "\\" + sign for sign in "{}$&#%"}
)
_NAMES = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def escaped(text: str) -> Markup:
    if isinstance(text, Markup):
        return text
    return Markup(re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", " ".join(text.split("\n"))))


def feature_words(feature: int | Fraction | bool | str) -> str:
    if isinstance(feature, bool):
        return "yes" if feature else "no"
    return feature if isinstance(feature, str) else to_text(feature).replace("-", "−")


def code(text: object) -> Markup:
    """Typewriter text. It is marked as a span, because backticks cannot hold every character."""
    return Markup(f"[{escaped(str(text))}]{{.code}}")


def flow(value: Any) -> str:
    """A value as a config would have it, on one line."""
    if isinstance(value, dict):
        keys = list(value)
        if (
            len(keys) > 2
            and all(count == 1 for count in value.values())
            and re.fullmatch(r"-?\d+", str(keys[0]))
        ):
            first = int(keys[0])
            if keys == [str(first + step) for step in range(len(keys))]:
                return f"{first}..{keys[-1]}"
        return "{" + ", ".join(f"{key}: {flow(entry)}" for key, entry in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(flow, value)) + "]"
    return str(value).lower() if isinstance(value, bool) else str(value)


def tex_text(text: str) -> str:
    """Text inside maths. A character that would act there is swapped for one that looks like it."""
    plain = " ".join(text.split()).translate(_TEX_TEXT)
    return rf"\text{{{plain}}}"


def exact(value: Any) -> Fraction:
    if isinstance(value, Undefined):
        value._fail_with_undefined_error()
    if isinstance(value, Bounds | Estimate | Formula):
        kind = "a formula" if isinstance(value, Formula) else f"a number that is only {strength_label(value)}"
        raise OddsbookError(f"expected a rational, found {kind}")
    if value is None or isinstance(value, bool | list | dict):
        raise OddsbookError(
            f"expected a number, found {'nothing' if value is None else type(value).__name__}"
        )
    return Fraction(repr(value)) if isinstance(value, float) else to_fraction(value)


def number(value: Any) -> Number:
    return value if isinstance(value, Bounds | Estimate) else exact(value)


def largest(table: Mapping[str, Any], most: int) -> list[tuple[str, Any]]:
    """The entries of a table in their order or, if there are too many, the largest first."""
    entries = list(table.items())
    return (
        entries if len(entries) <= most else heapq.nlargest(most, entries, key=lambda pair: central(pair[1]))
    )


class Wording:
    def __init__(self, digits: int, may_shorten: bool = True) -> None:
        self.numbers, self.tex = Formatter(digits), Formatter(digits, "tex", may_shorten)

    def printed(self, value: Any) -> Markup:
        """What `<< value >>` gives."""
        if isinstance(value, str):
            return escaped(value)
        if isinstance(value, Bounds | Estimate | Formula | list | dict):
            return self.cited(value)
        rational = exact(value)
        return Markup(self.numbers.auto(rational) if is_short(rational) else self.numbers.about(rational))

    def series(self, items: Iterable[Any], last: str = "and", most: int = 14, comma: str = ",") -> Markup:
        words = [str(escaped(i)) if isinstance(i, str) else self.numbers.given(number(i)) for i in items]
        if len(words) > most:
            return Markup(f"{comma} ".join([*words[: most - 3], "…", words[-1]]))
        if len(words) < 2 or not last:
            return Markup(f"{comma} ".join(words))
        return Markup(f"{f'{comma} '.join(words[:-1])} {last} {words[-1]}")

    def counted(self, count: Any, noun: str, plural: str = "") -> Markup:
        """ "one card", "52 cards"."""
        size = number(count)
        is_named = isinstance(size, Fraction) and size in range(len(_NAMES))
        amount = _NAMES[int(exact(size))] if is_named else self.numbers.given(size)
        return Markup(f"{amount} {noun if size == 1 else plural or noun + 's'}")

    def cited(self, value: Any, style: str = "auto", in_maths: bool = False) -> Markup:
        """Any quantity in a line: a number, a word, a list, or the first entries of a table."""
        word: Callable[[str], str] = tex_text if in_maths else escaped
        if isinstance(value, Fraction | Bounds | Estimate):
            return Markup(getattr(self.tex if in_maths else self.numbers, style)(value))
        if isinstance(value, Formula):
            return Markup(formula_tex(value.text) if in_maths else f"${formula_tex(value.text).strip()}$")
        if isinstance(value, str):
            return Markup(word(value))
        if not isinstance(value, list | dict) or not value:
            return Markup(word(str(value).lower() if isinstance(value, bool) else "none"))
        entries = []
        for keys, leaf in islice(entries_of(value), _MOST_CITED_ENTRIES + 1):
            key = "" if isinstance(value, list) else word(", ".join(keys) + ": ")
            entries.append(str(key) + str(self.cited(leaf, "short" if style == "auto" else style, in_maths)))
        if len(entries) > _MOST_CITED_ENTRIES:
            entries[-1] = word("…")
        return Markup((", " if isinstance(value, list) else "; ").join(entries))

    def filters(self) -> dict[str, Callable[..., Any]]:
        def on_numbers(style: Callable[..., str], in_maths: bool = False) -> Callable[..., Markup]:
            def styled(value: Any, *options: Any) -> Markup:
                if isinstance(value, Formula):
                    return self.cited(value, in_maths=in_maths)
                return Markup(style(number(value), *options))

            return styled

        styles = ("decimal", "about", "percent", "odds", "fraction", "short", "given", "relation")
        return {name: on_numbers(getattr(self.numbers, name)) for name in styles} | {
            "tex": on_numbers(self.tex.short, in_maths=True),
            "tex_decimal": on_numbers(self.tex.decimal, in_maths=True),
            "tex_fraction": on_numbers(self.tex.fraction, in_maths=True),
            "tex_relation": on_numbers(self.tex.relation, in_maths=True),
            "decimal_at_least": lambda value, digits: Markup(
                self.numbers.decimal(number(value), max(digits, self.numbers.digits))
            ),
            "rounded_up": lambda value: Markup(
                self.numbers.decimal(Fraction(rounded(value, 2, ROUND_CEILING)[0]), 2)
            ),
            "width": lambda formula: printed_width(formula.text),
            "largest": largest,
            "size": lambda value: abs(exact(value)),
            "number": number,
            "strength": strength_label,
            "estimate": lambda point: Estimate(point["estimate"], point["standard_error"], point["trials"]),
            "series": self.series,
            "counted": self.counted,
            "code": code,
            "flow": flow,
            "cited": self.cited,
            "sentence": lambda text: escaped(text[:1].upper() + text[1:]),
            "clause": lambda text: text if re.match(r"[A-Z]['’]s", text) else text[:1].lower() + text[1:],
        }

"""An answer as lines for a terminal, with how well it is known."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import islice
from typing import Any

from oddsbook.exact.addresses import entries_of
from oddsbook.exact.rational import to_text
from oddsbook.exact.strength import caveat, plain_forms, strength_label
from oddsbook.exact.values import Bounds, Estimate, Formula
from oddsbook.publish.text.numbers import Formatter

_MOST_ENTRIES = 6


def plain_answer(value: Any, digits: int) -> str:
    """Any value in one line. Of a table, that is its first entries."""
    if isinstance(value, Fraction | Bounds | Estimate):
        return Formatter(digits, "plain").auto(value)
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, list | dict):
        return str(plain_forms(value)[0])
    entries = [
        f"{'.'.join(keys)}: {plain_answer(leaf, digits)}"
        for keys, leaf in islice(entries_of(value), _MOST_ENTRIES + 1)
    ]
    if len(entries) > _MOST_ENTRIES:
        entries[-1] = "..."
    return "{" + ", ".join(entries) + "}"


def how_known(value: Any) -> str:
    """The label, and for an estimate what it rests on."""
    if not isinstance(value, Estimate):
        return strength_label(value)
    known, doubt = f"{strength_label(value)} from {value.trials:,} games", caveat(value, "")
    return f"{known}; {doubt}" if doubt else known


def answer_line(address: str, value: Any, digits: int) -> str:
    """As in `value = 0.54172 +/- 0.00016 (estimated from 10,000,000 games)`."""
    return f"{address} = {plain_answer(value, digits)} ({how_known(value)})"


def json_form(value: Any) -> object:
    """The `default` of `json.dumps`. An estimate has the keys of simulation.json."""
    if isinstance(value, Estimate):
        figures = {"estimate": value.mean, "standard_error": value.standard_error, "trials": value.trials}
        return figures | {"is_reliable": value.is_reliable, "known_as": strength_label(value)}
    if isinstance(value, Bounds):
        return {"bounds": [to_text(value.low), to_text(value.high)], "known_as": strength_label(value)}
    return value.text if isinstance(value, Formula) else to_text(value)


def sequence_lines(record: Mapping[str, Any]) -> Iterator[str]:
    """A formula in a whole number, from formula.json."""
    of, name, label = record["of"], record["parameter"], record["label"]
    if not label:
        yield f"No formula in {name} was found."
        yield from (f"{of} = {to_text(value)} at {name} = {n}" for n, value in record["values"].items())
        return
    yield f"{of} = {record['expression'] or record['recurrence']} ({label})"
    yield from (
        f"{key} = {record[key]} (of the formula {label})" for key in ("limit", "growth") if record[key]
    )

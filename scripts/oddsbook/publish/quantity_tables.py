"""A CSV file for each table of quantities, and one for the single numbers."""

from collections.abc import Sequence

from oddsbook.exact.addresses import entries_of
from oddsbook.exact.strength import caveat, plain_forms, strength, strength_label
from oddsbook.exact.values import Value
from oddsbook.results.stored import StoredGame
from oddsbook.support.sheets import CAVEAT, csv_bytes

# The cells that name a value, its address, and the value.
Row = tuple[list[str], str, Value]


def _table(game: StoredGame, first_columns: Sequence[str], rows: Sequence[Row]) -> bytes:
    """A table that is not all exact says how well each value is known, and then gives any caveats."""
    is_exact = strength([value for _, _, value in rows]) == "exact"
    lines = []
    for names, address, value in rows:
        point = game.simulated.get(address, {})
        cells = [*names, *plain_forms(value)]
        cells += [point.get("estimate"), point.get("standard_error")]
        lines.append(cells if is_exact else [*cells, None if value is None else strength_label(value)])
    columns = [*first_columns, "exact", "decimal", "simulated", "standard_error"]
    if is_exact:
        return csv_bytes(columns, lines)
    if not any(caveats := [caveat(value, game.spec.assumption) for _, _, value in rows]):
        return csv_bytes([*columns, "known_as"], lines)
    qualified = ([*line, words] for line, words in zip(lines, caveats, strict=True))
    return csv_bytes([*columns, "known_as", CAVEAT], qualified)


def quantity_tables(game: StoredGame) -> dict[str, bytes]:
    files = {}
    singles: list[Row] = []
    for name, value in game.solution.numbers.items():
        quantity = game.glossary[name]
        if not isinstance(value, list | dict):
            singles.append(([name, quantity.meaning], name, value))
        elif entries := list(entries_of(value)):
            depth = max(len(keys) for keys, _ in entries)
            rows = [([*keys, *[""] * depth][:depth], ".".join((name, *keys)), leaf) for keys, leaf in entries]
            files[f"{name}.csv"] = _table(game, [*quantity.keys, *["index"] * depth][:depth], rows)
    return files | {"quantities.csv": _table(game, ["quantity", "meaning"], singles)}

"""A CSV file for each table of quantities, and one for the single numbers."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from oddsbook.decimals import plain_decimal
from oddsbook.rational import to_text
from oddsbook.sheets import csv_bytes
from oddsbook.solution import leaves
from oddsbook.stored import StoredGame

_COLUMNS = ["exact", "decimal", "simulated", "standard_error"]


def _cells(game: StoredGame, address: str, value: Any) -> Iterator[object]:
    point = game.simulated.get(address, {})
    yield from (to_text(value), plain_decimal(value)) if isinstance(value, Fraction) else (value, None)
    yield from (point.get("estimate"), point.get("standard_error"))


def quantity_tables(game: StoredGame) -> dict[str, bytes]:
    files, singles = {}, []
    for name, value in game.solution.numbers.items():
        if not isinstance(value, list | dict):
            singles.append([name, game.glossary.QUANTITIES[name], *_cells(game, name, value)])
        elif entries := [(address.split(".")[1:], address, leaf) for address, leaf in leaves(value, name)]:
            depth = max(len(steps) for steps, _, _ in entries)
            keys = [*getattr(game.glossary, "TABLE_KEYS", {}).get(name, ()), *["index"] * depth][:depth]
            rows = ([*steps, *[""] * (depth - len(steps)), *_cells(game, *leaf)] for steps, *leaf in entries)
            files[f"{name}.csv"] = csv_bytes([*keys, *_COLUMNS], rows)
    return files | {"quantities.csv": csv_bytes(["quantity", "meaning", *_COLUMNS], singles)}

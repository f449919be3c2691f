"""A sweep as a table: a sample that fits the report, or all of it for a terminal."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from oddsbook.exact.strength import strength, strength_label
from oddsbook.exact.values import Value
from oddsbook.publish.text.answers import plain_answer
from oddsbook.results.sweeps import SolvedSweep

MOST_ROWS = 16
MOST_COLUMNS = 5


@dataclass(frozen=True)
class Cell:
    value: Value
    is_marked: bool = False
    limit: str | None = None


@dataclass(frozen=True)
class SweepTable:
    """`columns` is empty for one key and single numbers. Each row holds a label and its cells."""

    sweep: SolvedSweep
    row_key: str
    column_key: str | None
    columns: list[str]
    rows: list[tuple[str, list[Cell]]]
    limits: list[str] | None
    is_whole: bool
    has_peak: bool


def _sample(labels: list[str], most: int, kept: Collection[str]) -> list[str]:
    if len(labels) <= most:
        return labels
    steps = most - 2
    chosen = {labels[step * (len(labels) - 1) // steps] for step in range(steps + 1)} | set(kept)
    return [label for label in labels if label in chosen]


def _cells(sweep: SolvedSweep) -> dict[int, Cell]:
    """By the numbers in the sweep's grid."""
    marked = set(sweep.best) if len(sweep.best) < len(sweep.points) else set()
    pairs = zip(sweep.frame["point"], sweep.frame["value"], strict=True)
    cells = [Cell(value, point in marked, sweep.points[point]["limit"]) for point, value in pairs]
    return {-1: Cell(None)} | dict(enumerate(cells))


def has_peak(sweep: SolvedSweep) -> bool:
    """Whether the extreme is more than where the range of a key stops."""
    if not 0 < len(sweep.best) < len(sweep.points):
        return False
    for labels in zip(*(point["labels"] for point in sweep.points), strict=True):
        try:
            numbers = list(map(Fraction, labels))
        except (ValueError, ZeroDivisionError):
            return True
        if all(min(numbers) < numbers[point] < max(numbers) for point in sweep.best):
            return True
    return False


def sweep_table(record: Mapping[str, Any]) -> SweepTable:
    sweep = SolvedSweep(record["keys"], record["points"])
    grid, cells = sweep.grid(), _cells(sweep)
    is_first = grid.isin(sweep.best[:1])
    most_columns = 3 if strength(sweep.answers) == "estimated" else MOST_COLUMNS
    down = _sample(list(grid.index), MOST_ROWS, grid.index[is_first.any(axis="columns")])
    across = _sample(list(grid.columns), most_columns, grid.columns[is_first.any(axis="index")])
    rows = [(label, [cells[number] for number in grid.loc[label, across]]) for label in down]
    by_column = [{cells[number].limit for number in grid[column]} for column in across]
    shares_limits = all(len(limits) == 1 and None not in limits for limits in by_column)
    return SweepTable(
        sweep,
        row_key=sweep.keys[sweep.longer_key],
        column_key=sweep.keys[1 - sweep.longer_key] if len(sweep.keys) == 2 else None,
        columns=across if len(sweep.keys) == 2 or sweep.has_tables else [],
        rows=rows,
        limits=[str(limits.pop()) for limits in by_column] if shares_limits else None,
        is_whole=len(down) * len(across) == grid.size,
        has_peak=has_peak(sweep),
    )


def _setting(sweep: SolvedSweep, point: int) -> str:
    labels = sweep.points[point]["labels"]
    return ", ".join(f"{key} = {label}" for key, label in zip(sweep.keys, labels, strict=True))


def plain_table(sweep: SolvedSweep, digits: int) -> str:
    """Every setting with its answer, then the label and the extreme."""
    frame = sweep.frame[[*range(len(sweep.keys)), *(["entry"] if sweep.has_tables else [])]].copy()
    frame["answer"] = sweep.frame["value"].map(lambda value: plain_answer(value, digits))
    frame.columns = [*sweep.keys, *(["entry"] if sweep.has_tables else []), sweep.spec.headline]
    lines = [frame.to_string(index=False), f"All {strength_label(sweep.answers)}."]
    if 0 < len(sweep.best) < len(sweep.points):
        first, *ties = sweep.best
        lines.append(f"{sweep.extreme.capitalize()} at {_setting(sweep, first)}.")
        if ties:
            is_exact = all(isinstance(sweep.answers[point], Fraction) for point in sweep.best)
            others = "; ".join(_setting(sweep, point) for point in ties)
            lines.append(f"{'Tied' if is_exact else 'Too close to tell apart'}: {others}.")
    return "\n".join(lines)


def sweep_records(sweep: SolvedSweep) -> list[dict[str, object]]:
    """Each setting with its answer, for JSON."""
    return [
        {"setting": dict(zip(sweep.keys, point["labels"], strict=True)), sweep.spec.headline: answer}
        for point, answer in zip(sweep.points, sweep.answers, strict=True)
    ]

"""Runs the chosen rows and prints a Markdown table. Exits with 1 if a row fails or misses a target."""

import argparse
import os
import platform
import sys
from collections.abc import Iterator
from statistics import geometric_mean

from benchmarks.measure import Measurement, measure
from benchmarks.rows import MEANS, ROWS, Row

_HEADER = ["Work", "Oddsbook", "Baseline", "Its result", "Speed-up", "Peak memory of each", "Target"]
_MISSED = "MISSED"


def _in_turns(row: Row, rounds: int) -> list[Measurement | None]:
    """Each side's median round. Taking turns evens out a machine whose speed drifts."""
    runs = [[side and measure(side) for side in (row.ours, row.baseline)] for _ in range(rounds)]
    return [
        sorted(own, key=lambda run: run.seconds if run else 0)[rounds // 2] for own in zip(*runs, strict=True)
    ]


def _figure(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def _result(row: Row, found: Measurement) -> str:
    if not found.is_finished:
        return f"stopped at {found.seconds} s"
    if row.unit == "games":
        return f"{_figure(found.answer.units / found.seconds / 1e6)} M games/s"
    time = f"{_figure(found.seconds)} s" if found.seconds >= 1 else f"{_figure(found.seconds * 1e3)} ms"
    return f"{time} for {found.answer.units:,} {row.unit}" if row.unit else time


def _speedup(row: Row, ours: Measurement, theirs: Measurement) -> float:
    if row.is_same_game and ours.answer.contradicts(theirs.answer):
        raise RuntimeError(f"the answers differ: {ours.answer.value} and {theirs.answer.value}")
    return theirs.seconds / ours.seconds * (ours.answer.units / theirs.answer.units if row.unit else 1)


def _verdict(target: str, is_met: bool) -> str:
    return f"{target}: {'met' if is_met else _MISSED}"


def _verdicts(row: Row, ours: Measurement, speedup: float | None) -> Iterator[str]:
    if row.least_speedup and speedup:
        yield _verdict(f"{_figure(row.least_speedup)}x", speedup >= row.least_speedup)
    if row.most_megabytes:
        yield _verdict(f"under {row.most_megabytes} MB", ours.peak_bytes < row.most_megabytes * 1e6)
    if most := row.most_published_megabytes:
        published = ours.answer.published_bytes / 1e6
        yield _verdict(f"publishes {_figure(published)} MB, under {most}", published < most)


def _run(row: Row, rounds: int) -> tuple[list[str], float | None]:
    """Its cells, and its speed-up."""
    ours, theirs = _in_turns(row, rounds)
    assert ours
    compared, speedup = [row.baseline.label, "not installed", ""] if row.baseline else [""] * 3, None
    if theirs:
        speedup = _speedup(row, ours, theirs)
        compared[1:] = _result(row, theirs), f"{'' if theirs.is_finished else 'over '}{_figure(speedup)}x"
    peaks = ", ".join(f"{own.peak_bytes / 1e6:,.0f} MB" for own in (ours, theirs) if own and own.peak_bytes)
    return [row.work, _result(row, ours), *compared, peaks, "; ".join(_verdicts(row, ours, speedup))], speedup


def _table(names: list[str], rounds: int) -> Iterator[list[str]]:
    yield from (_HEADER, ["---"] * len(_HEADER))
    speedups: dict[str, float | None] = {}
    for name in names:
        try:
            cells, speedups[name] = _run(ROWS[name], rounds)
        except Exception as error:  # The other rows are still worth having.
            print(f"{name} failed: {error}", file=sys.stderr)
            cells = [ROWS[name].work, "failed", *[""] * 4, _MISSED]
        yield cells
    for mean in MEANS:
        if len(ratios := list(filter(None, map(speedups.get, mean.rows)))) == len(mean.rows):
            verdict = _verdict(f"{mean.least_speedup}x", geometric_mean(ratios) >= mean.least_speedup)
            yield [mean.work, "", "", "", f"{_figure(geometric_mean(ratios))}x", "", verdict]


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks", epilog=f"Rows: {' '.join(ROWS)}")
    parser.add_argument("rows", nargs="*", help="names of rows, or their beginnings. Default: all")
    parser.add_argument("--rounds", type=int, default=1, help="how often the two sides of a row take turns")
    options = parser.parse_args()
    wanted = tuple(options.rows) or ("",)
    if unknown := [start for start in wanted if not any(name.startswith(start) for name in ROWS)]:
        parser.error(f"no row begins with {unknown[0]!r}. Choose from: {', '.join(ROWS)}")
    print(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python "
        f"{platform.python_version()}\n"
    )
    os.environ["ODDSBOOK_PROGRESS_SECONDS"] = "inf"
    has_missed = False
    for cells in _table([name for name in ROWS if name.startswith(wanted)], options.rounds):
        print(f"| {' | '.join(cells)} |", flush=True)
        has_missed |= _MISSED in cells[-1]
    return int(has_missed)


if __name__ == "__main__":
    sys.exit(main())

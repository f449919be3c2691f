"""Runs the chosen rows and prints Markdown tables. Exits with 1 if answers disagree or a row fails."""

import argparse
import os
import platform
import sys
from collections.abc import Callable, Iterable
from functools import cache, partial

from benchmarks import estimates, formulas, hidden, players, proved, rows
from benchmarks.measure import Measurement, Side, Unfinished, measure
from benchmarks.rows import Race

RACES = rows.RACES | players.RACES | hidden.RACES | formulas.RACES | estimates.RACES | proved.RACES
LARGE = rows.LARGE | hidden.LARGE
GROWTH = rows.GROWTH | formulas.GROWTH | estimates.GROWTH

_measured = cache(measure)


def _in_turns(sides: tuple[Side, Side], rounds: int) -> list[Measurement | None]:
    """Each side's median round. Taking turns evens out a machine whose speed drifts."""
    runs = [[measure(side) for side in sides] for _ in range(rounds)]
    return [
        sorted(own, key=lambda run: run.seconds if run else 0)[rounds // 2] for own in zip(*runs, strict=True)
    ]


def _figure(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def _time(found: Measurement, per_game: bool = False) -> str:
    if per_game:
        return f"{_figure(found.answer.games / found.seconds / 1e6)} M games/s"
    return f"{_figure(found.seconds)} s" if found.seconds >= 1 else f"{_figure(found.seconds * 1e3)} ms"


def _memory(found: Measurement) -> str:
    return f"{found.peak_bytes / 1e6:,.0f} MB"


def _race(name: str, rounds: int) -> list[str]:
    race = RACES[name]
    if rounds > 1 and not race.baseline.most_seconds:
        return _compared(race, *_in_turns((race.ours, race.baseline), rounds))
    ours = _measured(race.ours)
    assert ours
    try:
        return _compared(race, ours, _measured(race.baseline))
    except Unfinished:
        stopped = race.baseline.most_seconds
        ending = [f"stopped at {stopped} s", f"over {_figure(stopped / ours.seconds)}x", _memory(ours)]
        return [race.work, _time(ours, race.per_game), race.baseline.label, *ending]


def _compared(race: Race, ours: Measurement | None, theirs: Measurement | None) -> list[str]:
    assert ours
    cells = [race.work, _time(ours, race.per_game), race.baseline.label]
    if not theirs:
        return [*cells, "not installed", "", _memory(ours)]
    if not ours.answer.agrees_with(theirs.answer):
        raise RuntimeError(f"the answers differ: {float(ours.answer.value)} and {float(theirs.answer.value)}")
    ratio = theirs.seconds / ours.seconds * (ours.answer.games / theirs.answer.games if race.per_game else 1)
    return [*cells, _time(theirs, race.per_game), f"{_figure(ratio)}x", f"{_memory(ours)}, {_memory(theirs)}"]


def _large(name: str) -> list[str]:
    large = _measured(LARGE[name])
    assert large
    return [LARGE[name].label, _time(large), _memory(large)]


def _growth(name: str) -> list[str]:
    usual, larger = map(_measured, GROWTH[name])
    assert usual and larger
    labels, growth = (side.label for side in GROWTH[name]), f"{_figure(larger.seconds / usual.seconds)}x"
    return [*labels, f"{_time(usual)}, {_time(larger)}", growth, f"{_memory(usual)}, {_memory(larger)}"]


def _tables(rounds: int) -> list[tuple[Iterable[str], Callable[[str], list[str]], str]]:
    race = partial(_race, rounds=rounds)
    return [
        (RACES, race, "Work | Oddsbook | Baseline | Its result | Speed-up | Peak memory of each"),
        (LARGE, _large, "Large work | Time | Peak memory"),
        (GROWTH, _growth, "Usual size | Ten times that | Times | Growth | Peak memory of each"),
    ]


def main() -> int:
    names = [*RACES, *LARGE, *GROWTH]
    parser = argparse.ArgumentParser("python -m benchmarks", epilog=f"Rows: {' '.join(names)}")
    parser.add_argument("rows", nargs="*", help="names of rows, or their beginnings. Default: all")
    parser.add_argument("--rounds", type=int, default=1, help="how often the two sides of a row take turns")
    options = parser.parse_args()
    wanted = tuple(options.rows) or ("",)
    if unknown := [start for start in wanted if not any(name.startswith(start) for name in names)]:
        parser.error(f"no row begins with {unknown[0]!r}. Choose from: {', '.join(names)}")
    print(
        f"{platform.system()} {platform.machine()}",
        f"{os.cpu_count()} cores",
        f"Python {platform.python_version()}",
        sep=", ",
    )
    os.environ["ODDSBOOK_PROGRESS_SECONDS"] = "inf"
    failed = False
    for table, cells, header in _tables(options.rounds):
        if chosen := [name for name in table if name.startswith(wanted)]:
            print(f"\n| {header} |\n{'|---' * (header.count('|') + 1)}|")
        for name in chosen:
            try:
                print(f"| {' | '.join(cells(name))} |", flush=True)
            except Exception as error:  # The other rows are still worth having.
                print(f"{name} failed: {error}", file=sys.stderr)
                failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())

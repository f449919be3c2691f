"""Ten proved digits, beside the least that any method must do: one walk of the rules, and a float solve."""

import runpy
from fractions import Fraction
from pathlib import Path
from typing import Any

from benchmarks.measure import Side
from benchmarks.rows import Race
from benchmarks.work import Answer, Work

_HERE = Path(__file__).resolve().parent
_GRID_RULES = _HERE / "rules/grid.py"
# The example makes its one Fraction once for each state, which halves a bare walk.
_PIG_RULES, _QUICK_PIG_RULES = _HERE / "rules/pig.py", _HERE.parent / "config/examples/rules/pig.py"
_TARGET, _SIDE = 100, 150
_GRID = {"rules": str(_GRID_RULES), "parameters": {"n": _SIDE}}
# Neller and Presser (2004) give its first four digits.
_PIG_VALUE = Answer(Fraction("0.5305927253"), 5e-11)


def ten_digits(game: dict[str, Any]) -> Work:
    import oddsbook
    import oddsbook.solve.bounds.sweeps  # A small game would not load it.

    entry = {"family": "custom", "proved_digits": 10}
    oddsbook.solve(entry | _GRID | {"parameters": {"n": 2}})

    def work() -> Answer:
        low, high = oddsbook.solve(entry | game).bounds["value"]
        return Answer(low, float(high - low))

    return work


def bare_walk(path: Path) -> Work:
    """It solves nothing, so it hands on the known value for Oddsbook's to be held to."""
    rules = runpy.run_path(str(path))

    def work() -> Answer:
        states = [rules["start"]()]
        seen = set(states)
        for state in states:
            for outcomes in rules["moves"](state, _TARGET).values():
                for _, target, _ in outcomes:
                    if target not in seen:
                        seen.add(target)
                        states.append(target)
        return _PIG_VALUE

    return work


def walk_and_solve() -> Work:
    from scipy.sparse import csc_array, eye_array
    from scipy.sparse.linalg import spsolve

    rules = runpy.run_path(str(_GRID_RULES))

    def work() -> Answer:
        states = [rules["start"](_SIDE)]
        numbers, rows, columns, chances, rewards = {states[0]: 0}, [], [], [], []
        for row, state in enumerate(states):
            rewards.append(0.0)
            for exact, target, reward in rules["moves"](state, _SIDE).get("step", ()):
                if target not in numbers:
                    numbers[target] = len(states)
                    states.append(target)
                rows.append(row)
                columns.append(numbers[target])
                chances.append(float(exact))
                rewards[row] += chances[-1] * reward
        steps = csc_array((chances, (rows, columns)), shape=(len(states), len(states)))
        return Answer.floating(spsolve(eye_array(len(states), format="csc") - steps, rewards)[0])

    return work


def _pig(work: str, path: Path) -> Race:
    game = {"rules": str(path), "players": ["A", "B"], "parameters": {"target": _TARGET}}
    return Race(
        work,
        Side("", "proved.ten_digits", game),
        Side("one bare walk of its rules", "proved.bare_walk", path),
    )


RACES = {
    "proved-pig": _pig(f"Pig to {_TARGET}, ten proved digits", _PIG_RULES),
    "proved-quick-pig": _pig("The same, with rules that make one Fraction for each state", _QUICK_PIG_RULES),
    "proved-grid": Race(
        f"A walk on a {_SIDE} by {_SIDE} board, ten proved digits",
        Side("", "proved.ten_digits", _GRID),
        Side("one walk and SciPy's solve in floats", "proved.walk_and_solve"),
    ),
}

"""The layout of a solved sweep, shared by the job that writes it, by the report and by `verify`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

from oddsbook.config.spec import Spec, stored_spec
from oddsbook.exact.addresses import entries_of, name_in
from oddsbook.exact.rational import to_text
from oddsbook.exact.strength import caveat, plain_forms, strength, strength_label
from oddsbook.exact.values import Bounds, Estimate, Number, central
from oddsbook.model.solution import Solution
from oddsbook.simulate.record import with_estimates
from oddsbook.support.errors import OddsbookError
from oddsbook.support.sheets import CAVEAT, csv_bytes

if TYPE_CHECKING:
    from pandas import DataFrame

Point = Mapping[str, Any]
# Two estimates that are closer than this many standard errors of their difference cannot be ranked.
TELLING_ERRORS = 3


def known_limit(spec: Spec) -> str | None:
    limit = spec.known_limit()
    return None if limit is None else to_text(limit)


def require_headline(spec: Spec, points: Sequence[Point]) -> None:
    """What an experiment returns may change with its parameters."""
    for point in (point for point in points if spec.is_estimated and "simulation" in point):
        if (first := point["simulation"]["quantity"]) != spec.headline:
            raise OddsbookError(
                f"sweep: at {', '.join(point['labels'])}, the first result of `play` is {first}, "
                f"not {spec.headline}. Return the same one first at every setting."
            )


def require_entry(key: str, address: str, points: Sequence[Point]) -> None:
    """An entry that no point has is misspelt. `key` is where the config gives it."""
    faults = []
    for point in points:
        try:
            Solution.from_record(point).at(address)
            return
        except OddsbookError as error:
            faults.append(error)
    raise OddsbookError(f"{key}: {faults[-1]}")


def _answer(spec: Spec, point: Point, address: str | None = None) -> Any:
    solution = Solution.from_record(point)
    # A program may be exact at one point, and estimated at another.
    spec = stored_spec(point["spec"]).as_solved(solution) if spec.may_be_estimated else spec
    if "simulation" in point:
        solution = with_estimates(spec, solution, point["simulation"])
    address = address or spec.headline
    try:
        answer = solution.at(address)
    except OddsbookError:  # A table has other entries at other settings.
        return Fraction(0) if spec.has_model and _lists_every_chance(spec, solution, address) else None
    count = solution.quantities.get("equilibrium_count")
    return f"{count} equilibria" if answer is None and count else answer


def values_of(parameter: str, address: str, points: Sequence[Point]) -> dict[int, Fraction]:
    """A quantity at each point of a formula in a whole number."""
    values = {}
    for point in points:
        value, n = _answer(stored_spec(point["spec"]), point, address), int(point["labels"][0])
        if not isinstance(value, Fraction) or name_in(point.get("approximations", ()), address):
            fault = (
                "differs among the equilibria" if "equilibria" in point["quantities"] else "is no rational"
            )
            raise OddsbookError(f"formula: at {parameter} = {n}, {address} {fault}. Change `of` or `over`.")
        values[n] = value
    return values


def _lists_every_chance(spec: Spec, solution: Solution, address: str) -> bool:
    """Whether it is an entry of a table that leaves out only what never happens."""
    name = name_in(solution.numbers, address)
    if name is None or spec.assumption or not isinstance(solution.numbers[name], dict):
        return False
    is_cut = name == "reward_distribution" and solution.numbers.get("reward_remainder")
    return spec.quantity(name).is_chance and not is_cut


def _may_equal(one: Number, other: Number) -> bool:
    if isinstance(one, Estimate) and isinstance(other, Estimate):
        error = math.hypot(one.standard_error, other.standard_error)
        return abs(one.mean - other.mean) <= TELLING_ERRORS * error
    first, second = (n if isinstance(n, Bounds) else Bounds(central(n), central(n)) for n in (one, other))
    return first.low <= second.high and second.low <= first.high


@dataclass(frozen=True)
class SolvedSweep:
    keys: Sequence[str]
    points: Sequence[Point]

    @cached_property
    def spec(self) -> Spec:
        """The first point's. All have its headline."""
        spec = stored_spec(self.points[0]["spec"]).as_solved(Solution.from_record(self.points[0]))
        require_headline(spec, self.points)
        return spec

    @cached_property
    def answers(self) -> list[Any]:
        """The headline at each point, of whatever kind."""
        return [_answer(self.spec, point) for point in self.points]

    @property
    def has_tables(self) -> bool:
        return any(isinstance(answer, list | dict) for answer in self.answers)

    @property
    def extreme(self) -> str:
        return "lowest" if self.spec.lower_is_better else "highest"

    @cached_property
    def best(self) -> list[int]:
        """The point with the extreme answer, then those that tie with it or cannot be told from it."""
        numbers = {
            index: answer
            for index, answer in enumerate(self.answers)
            if isinstance(answer, Fraction | Bounds | Estimate)
        }
        if not numbers:
            return []
        choose = min if self.spec.lower_is_better else max
        first = choose(numbers, key=lambda index: central(numbers[index]))
        return [first, *(i for i in numbers if i != first and _may_equal(numbers[i], numbers[first]))]

    @cached_property
    def frame(self) -> "DataFrame":
        """A row for each point, or for each entry of its table. Columns 0 and 1 hold the keys' labels."""
        # pandas is slow to import, and the jobs that solve the points do without it.
        import pandas as pd

        settings = pd.DataFrame([point["labels"] for point in self.points], dtype=object)
        entries = [
            (index, ".".join(keys), leaf)
            for index, answer in enumerate(self.answers)
            for keys, leaf in entries_of(answer)
        ]
        values = pd.DataFrame(entries, columns=["point", "entry", "value"], dtype=object)
        return values.astype({"point": int}).join(settings, on="point")

    def grid(self) -> "DataFrame":
        """The numbers of `frame`'s rows: the longer key runs down, and the other and any entries across.

        Both keep the order of the config. An entry that a point lacks is -1.
        """
        frame = self.frame.reset_index(names="row")
        frame["across"] = frame["entry"]
        if len(self.keys) == 2:
            other = frame[1 - self.longer_key]
            frame["across"] = other + ": " + frame["entry"] if self.has_tables else other
        grid = frame.pivot(index=self.longer_key, columns="across", values="row")
        in_order = grid.reindex(index=frame[self.longer_key].unique(), columns=frame["across"].unique())
        return in_order.fillna(-1).astype(int)

    @cached_property
    def longer_key(self) -> int:
        return max(range(len(self.keys)), key=lambda axis: self.frame[axis].nunique())

    def csv(self) -> bytes:
        values = self.frame["value"]
        columns = {key: self.frame[axis] for axis, key in enumerate(self.keys)}
        more = {"entry": self.frame["entry"]} if self.has_tables else {}
        more["exact"] = values.map(lambda value: plain_forms(value)[0] or "")
        more["decimal"] = values.map(lambda value: plain_forms(value)[1] or "")
        if strength(self.answers) == "estimated":
            more["standard_error"] = values.map(lambda value: getattr(value, "standard_error", ""))
            more["trials"] = values.map(lambda value: getattr(value, "trials", ""))
        if strength(self.answers) != "exact":
            more["known_as"] = values.map(strength_label)
        if any(caveats := [caveat(value, self.spec.assumption) for value in values]):
            more[CAVEAT] = caveats
        return csv_bytes([*columns, *more], zip(*columns.values(), *more.values(), strict=True))

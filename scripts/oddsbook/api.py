"""The Python interface: solve one game, or open the results of a build."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, partial
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from oddsbook.config.entry import read_entry
from oddsbook.config.game import Game
from oddsbook.exact.rational import to_fraction, to_text
from oddsbook.exact.values import Bounds, Estimate
from oddsbook.model.solution import Solution
from oddsbook.publish.text.answers import answer_line, sequence_lines
from oddsbook.results.answering import checked_answer, checked_in_full, solved_whole
from oddsbook.results.stored import StoredGame
from oddsbook.support.errors import OddsbookError, clipped

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

    from oddsbook.model.solved import Solved

__all__ = ["OddsbookError", "Result", "load", "solve"]

_CELL = "text-align: left; white-space: pre-wrap"
_EXTRAS = ("formula", "claims", "sweep")
_BOOKKEEPING = ("certificate", "made_from", "provenance", "files", "format", "digest")


@dataclass
class _Whole:
    """All of a game's results, found on first use. A pickle leaves them out, and finds them again."""

    find: Callable[[], StoredGame]
    found: StoredGame | None = None

    def __call__(self) -> StoredGame:
        self.found = self.found or self.find()
        return self.found

    def __reduce__(self) -> tuple[Any, ...]:
        return _Whole, (self.find,)

    def quantities(self) -> Mapping[str, Any]:
        return self().solution.quantities

    def bounds(self) -> Mapping[str, Any]:
        return _bounds(self().solution)


class _Quantities(Mapping[str, Any]):
    """The answer is ready at once. The tables, which can cost far more, are solved on first use."""

    def __init__(self, answer: Mapping[str, Any], everything: Callable[[], Mapping[str, Any]]) -> None:
        self._answer, self._everything = answer, everything

    def __getitem__(self, name: str) -> Any:
        return self._answer[name] if name in self._answer else self._everything()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._everything())

    def __len__(self) -> int:
        return len(self._everything())

    def __repr__(self) -> str:
        shown = (f"{name}={clipped(_text(value), 120)}" for name, value in self._answer.items())
        return f"Quantities({', '.join(shown)}, ...)"


def _text(value: Any) -> str:
    """Python's own text of a Fraction fails past 4,300 digits."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_text(entry)}" for key, entry in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_text, value)) + "]"
    return to_text(value) if isinstance(value, Fraction) else str(value)


@dataclass(frozen=True, repr=False)
class Result:
    """`quantities` maps names to a `Fraction`, a bool, None, or lists and dicts of them.

    One that is not known exactly is None there. It then stands in `bounds` as `(low, high)`, or in
    `estimates` with its `mean`, `standard_error`, `trials` and `is_reliable`. `headline` names the
    main quantity or table entry, and `spec` is the game with its defaults filled in.
    """

    family: str
    headline: str
    spec: Mapping[str, Any]
    quantities: Mapping[str, Any]
    bounds: Mapping[str, Any] = field(default_factory=dict)
    estimates: Mapping[str, Estimate] = field(default_factory=dict)
    # Why a program's answer is only estimated.
    reason: str | None = None
    _answer: Any = field(kw_only=True, repr=False, compare=False)
    _whole: _Whole = field(kw_only=True, repr=False, compare=False)

    def __getstate__(self) -> dict[str, Any]:
        return {name: part for name, part in vars(self).items() if name != "strategy"}

    @property
    def _game(self) -> StoredGame:
        return self._whole()

    @property
    def value(self) -> Any:
        """The headline: a `Fraction`, or else its entry in `bounds` or in `estimates`."""
        return _pairs(self._answer)

    @cached_property
    def strategy(self) -> Any:
        """The best play, as a mapping. None if the game has none, as with several equilibria."""
        game = self._game
        if not game.spec.has_model:
            return {name: game.solution.numbers[name] for name in game.spec.strategy_quantities} or None
        from oddsbook.publish.best_strategy import BestStrategy, SecretStrategy

        game.require_model()
        solved = cast("Solved", game.solution)
        if solved.model.never_ends or not solved.has_best_play:
            return None
        return (SecretStrategy if solved.model.has_secrets else BestStrategy)(solved, game.claims)

    @property
    def sweep(self) -> "DataFrame | None":
        """The headline at each point, indexed by the swept keys."""
        return self.table("sweep") if "sweep" in self._game.records else None

    @property
    def claims(self) -> "DataFrame | None":
        """Each claim's verdict, and a strategy's value and loss."""
        return self.table("claims") if self._game.claims else None

    @property
    def formula(self) -> dict[str, Any] | None:
        """What formula.json says. Its mathematics is text that SymPy reads."""
        record = self._game.records.get("formula")
        if record and "values" in record:
            values = {int(n): to_fraction(value) for n, value in record["values"].items()}
            record = {key: part for key, part in record.items() if key != "points"} | {"values": values}
        return record and {key: part for key, part in record.items() if key not in _BOOKKEEPING}

    def table(self, name: str) -> "DataFrame":
        """A quantity that has entries, or `quantities`, `policy`, `sweep` or `claims`."""
        from oddsbook.publish.frames import table_named

        if name in ("policy", "strategy") and name not in self.quantities:
            self._game.require_model()
        return table_named(self._game, name)

    def figure(self, name: str, **options: Any) -> "Figure":
        """A Matplotlib figure. It takes the options of a figure in a post, except `caption`."""
        from oddsbook.publish.figures import catalogue, drawing

        with drawing.styled():
            figure: Figure = drawing.drawn(catalogue.figure_named(self._game, name, **options))
        return figure

    def _lines(self) -> list[tuple[str, str]]:
        name, _, answer = answer_line(self.headline, self._answer, 6).partition(" = ")
        return [("family", self.family), (name, clipped(answer, 300))]

    def __repr__(self) -> str:
        return f"<Result of a {self.family} game: {' = '.join(self._lines()[1])}>"

    def _repr_html_(self) -> str:
        lines, game = self._lines(), self._game
        if hasattr(game.solution, "model") and self.strategy is not None:
            lines.append(("strategy", str(self.strategy)))
        if "equilibria" in game.solution.quantities:
            from oddsbook.publish.games.story import equilibrium_lines

            lines.append(("equilibria", "\n".join(equilibrium_lines(cast("Solved", game.solution)))))
        formula = self.formula or {}
        lines += [("formula", piece["expression"]) for piece in formula.get("pieces", ())]
        if "values" in formula:
            lines += [("formula", line) for line in sequence_lines(formula)][:3]
        rows = "".join(
            f'<tr><th>{escape(name)}</th><td style="{_CELL}">{escape(text)}</td></tr>'
            for name, text in lines
            if text
        )
        tables = [
            frame.drop(columns=["exact", "value", "loss", "true_value"], errors="ignore").dropna(
                axis=1, how="all"
            )
            for frame in (self.claims, self.sweep)
            if frame is not None
        ]
        return f"<table>{rows}</table>" + "".join(frame.to_html(max_rows=12, na_rep="") for frame in tables)


def _pairs(value: Any) -> Any:
    """With each `Bounds` in it as `(low, high)`."""
    if isinstance(value, dict):
        return {key: _pairs(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return list(map(_pairs, value))
    return (value.low, value.high) if isinstance(value, Bounds) else value


def _bounds(solution: Solution) -> dict[str, Any]:
    return {name: _pairs(solution.numbers[name]) for name in solution.bounds}


def solve(game: Mapping[str, Any] | Callable[..., Any], *, limits: Mapping[str, int] | None = None) -> Result:
    """Solve one config entry, or a function that plays one game, and check the result by another route.

    `limits` lifts size limits, as the config key does. Raises `OddsbookError` for a bad entry.
    """
    entry = read_entry({"rules": game} if callable(game) else game, limits)
    is_extended = entry.sweep or entry.claims or entry.formula
    answer = (checked_in_full if is_extended else checked_answer)(entry.spec, entry.claimed_functions)
    spec = entry.spec.as_solved(answer)
    whole = _Whole(partial(_solved_in_full, entry, answer.at(spec.headline)))
    if is_extended or spec.is_estimated:
        whole.found = solved_whole(entry, answer)
        return _result(whole)
    quantities = _Quantities(answer.quantities, whole.quantities)
    bounds = _Quantities(_bounds(answer), whole.bounds) if answer.bounds else {}
    parts = spec.family, spec.headline, spec.record(), quantities, bounds
    return Result(*parts, _answer=answer.at(spec.headline), _whole=whole)


def _solved_in_full(entry: Game, headline: object) -> StoredGame:
    """The rules run again, among files and variables that may have changed since they gave the headline."""
    solution = checked_in_full(entry.spec, entry.claimed_functions)
    again = solution.at(entry.spec.as_solved(solution).headline)
    if isinstance(headline, Bounds) and isinstance(again, Bounds):
        has_changed = again.high < headline.low or headline.high < again.low
    else:
        has_changed = again != headline
    if has_changed:
        raise OddsbookError("what the rules read has changed since they were solved. Solve them again.")
    return solved_whole(entry, solution)


def _result(whole: _Whole) -> Result:
    spec, solution = whole().spec, whole().solution
    estimates = {name: value for name, value in solution.numbers.items() if isinstance(value, Estimate)}
    parts = spec.family, spec.headline, spec.record(), solution.quantities, _bounds(solution), estimates
    reason = solution.certificate.get("reason") if spec.is_estimated else None
    return Result(*parts, reason, _answer=solution.at(spec.headline), _whole=whole)


def load(folder: str | Path = "results") -> dict[str, Result]:
    """Each game's stored results by name.

    It takes a build's folder, its results, its report or one game's.
    """
    from oddsbook.results.migration import opened

    root = Path(folder).absolute()
    for pattern in ("exact.json", "*/exact.json", "results/*/exact.json", "data/*/exact.json"):
        if games := sorted(path.parent for path in root.glob(pattern)):
            extras = {game: [name for name in _EXTRAS if (game / f"{name}.json").is_file()] for game in games}
            return {game.name: _result(_Whole(partial(opened, game, extras[game]))) for game in games}
    raise OddsbookError(f"{folder} holds no results. Expected a folder for each game, with an exact.json.")

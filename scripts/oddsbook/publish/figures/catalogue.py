"""Every figure of a game by name, and the changes that a writer can ask of one."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass, replace
from numbers import Real
from typing import Any

from oddsbook.exact.rational import to_float, to_fraction
from oddsbook.exact.values import central
from oddsbook.model.solved import Solved
from oddsbook.publish import parts
from oddsbook.publish.figures.charts import Bars, Figure, HeatMap, MoveMap, axis_label
from oddsbook.publish.figures.formula import formula_figure
from oddsbook.publish.figures.sweep import sweep_figure
from oddsbook.publish.text.claim_rows import strategy_name, worth_and_loss
from oddsbook.results.stored import StoredGame
from oddsbook.support.errors import OddsbookError, did_you_mean

_MOST_NUMBERED_CELLS, _MOST_PLACES = 400, 9


def figures_of(game: StoredGame) -> dict[str, Figure]:
    figures = parts.illustrator(game.spec).figures(game)
    if "sweep" in game.records and (figure := sweep_figure(game)):
        figures["sweep"] = figure
    if "formula" in game.records:
        figures["formula"] = formula_figure(game)
    return figures


def strategies_figure(game: StoredGame) -> Bars | None:
    """Each claimed strategy beside the best play, from the best down. None if no strategy is claimed."""
    claimants = dict.fromkeys(claim.get("player") for claim in game.claims)
    players = [player for player in claimants if _strategy_bars(game, player)]
    bars: list[tuple[str, float, bool]] = []
    for player in players:
        who = f"{player}: " if len(players) > 1 else ""
        bars += [(who + name, value, is_best) for name, value, is_best in _strategy_bars(game, player)]
    if not bars:
        return None
    solution = game.solution
    is_of_others = isinstance(solution, Solved) and players != list(solution.model.players[:1] or [None])
    # The game's `value` is the first player's, so its words do not fit the others' bars.
    if is_of_others or game.spec.strategy_quantities:
        is_chance = isinstance(solution, Solved) and solution.model.is_won_or_lost
        label = "Chance of winning" if is_chance else "Expected total"
    else:
        label = axis_label(game.glossary["value"].meaning.removesuffix(" under the best play"))
    alt = "What each claimed strategy is worth, beside the best play."
    return Bars(alt, label, bars, caption=alt)


def _strategy_bars(game: StoredGame, player: str | None) -> list[tuple[str, float, bool]]:
    """What the best play and each claimed strategy are worth to one player."""
    solution, claimed = game.solution, []
    for number, claim in enumerate(game.claims, 1):
        is_own = claim.keys() & {"strategy", "threshold", "draws"} and claim.get("player") == player
        if is_own and (told := worth_and_loss(claim, solution)):
            name = strategy_name(claim) or f"Claim {number}"
            claimed.append((central(told["loss"]), name, central(told["value"])))
    if not claimed:
        return []
    if isinstance(solution, Solved):
        seat = solution.model.players.index(player) if player else 0
        best, sign = solution.as_told(seat, to_fraction(solution.value_to(seat))), 1
    else:  # Poker stores every value as A's, also that of a strategy of B.
        best, sign = solution.at("value"), -1 if player == "B" else 1
    bars = [(name.rstrip("."), to_float(sign * value), False) for _, name, value in sorted(claimed)]
    return [("Best play", to_float(sign * best), True), *bars]


def _renamed(part: Any, labels: Mapping[str, str]) -> Any:
    if isinstance(part, str):
        return labels.get(part, part)
    if is_dataclass(part) and not isinstance(part, type):
        return replace(part, **{own.name: _renamed(getattr(part, own.name), labels) for own in fields(part)})
    if isinstance(part, dict):
        return {_renamed(key, labels): _renamed(entry, labels) for key, entry in part.items()}
    return type(part)(_renamed(entry, labels) for entry in part) if type(part) in (list, tuple) else part


def figure_named(
    game: StoredGame,
    name: str,
    xlabel: str | None = None,
    ylabel: str | None = None,
    labels: Mapping[str, str] | None = None,
    percent: bool = False,
    numbers: bool | int = False,
    contour: float | None = None,
    **unknown: Any,
) -> Figure:
    """docs/posts.md describes the options."""
    for option in unknown:
        known = ["caption", "xlabel", "ylabel", "labels", "percent", "numbers", "contour"]
        advice = "Only a post takes one" if option == "caption" else did_you_mean(option, known)
        raise OddsbookError(f"a figure has no option {option!r}. {advice}")
    if not isinstance(labels or {}, Mapping):
        raise OddsbookError('expected labels as in {"old": "new"}')
    if not isinstance(numbers, int) or not 0 <= numbers <= _MOST_PLACES:
        raise OddsbookError("expected numbers=true, or a few places, as in numbers=1")
    if not isinstance(contour, Real | None):
        raise OddsbookError("expected one level, as in contour=1/2")
    is_map = numbers is not False or contour is not None
    figures: dict[str, Figure | None] = {"strategies": strategies_figure(game)}
    if name == "sweep" and "sweep" in game.records:
        figures["sweep"] = sweep_figure(game, is_map)
    if not figures.get(name):
        game.require_model()
        figures |= figures_of(game)
    if not (figure := figures.get(name)):
        known = [name for name, figure in figures.items() if figure]
        raise OddsbookError(f"{game.name} has no figure {name!r}. {did_you_mean(name, known)}")
    if is_map:
        if not isinstance(figure, HeatMap):
            raise OddsbookError("`numbers` and `contour` need the figure of a sweep over two keys")
        if numbers is not False and len(figure.x_names) * len(figure.y_names) > _MOST_NUMBERED_CELLS:
            raise OddsbookError(f"`numbers` fit into at most {_MOST_NUMBERED_CELLS} cells")
        places = None if numbers is False else (0 if percent else 2) if numbers is True else numbers
        figure = replace(figure, places=places, contour=None if contour is None else float(contour))
    renames = {str(old): str(new) for old, new in (labels or {}).items()}
    for claim in game.claims if name == "strategies" else ():
        if claim.get("description") and claim["strategy"] in renames:
            renames[claim["description"].rstrip(".")] = renames.pop(claim["strategy"])
    for old, new in renames.items():
        if (renamed := _renamed(figure, {old: new})) == figure and old != new:
            raise OddsbookError(f"the figure has no label {old!r}")
        figure = renamed
    assert figure
    for axis, text in ("x", xlabel), ("y", ylabel):
        if text is not None and isinstance(figure, MoveMap):
            figure = replace(figure, **{axis: replace(getattr(figure, axis), label=str(text))})
        elif text is not None:
            if not hasattr(figure, f"{axis}_label"):
                raise OddsbookError(f"the figure has no {axis} axis to label")
            figure = replace(figure, **{f"{axis}_label": str(text)})
    return replace(figure, percent=percent)

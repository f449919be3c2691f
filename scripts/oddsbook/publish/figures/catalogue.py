"""Every figure of a game by name, and the changes that a writer can ask of one."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any

from oddsbook.exact.rational import to_float, to_fraction
from oddsbook.exact.values import central
from oddsbook.model.solved import Solved
from oddsbook.publish import parts
from oddsbook.publish.figures.charts import Bars, Figure, HeatMap, MoveMap
from oddsbook.publish.figures.formula import formula_figure
from oddsbook.publish.figures.sweep import sweep_figure
from oddsbook.publish.text.claim_rows import worth_and_loss
from oddsbook.results.stored import StoredGame
from oddsbook.support.errors import OddsbookError, did_you_mean

_MOST_NUMBERED_CELLS = 400


def figures_of(game: StoredGame) -> dict[str, Figure]:
    figures = parts.illustrator(game.spec).figures(game)
    if "sweep" in game.records and (figure := sweep_figure(game)):
        figures["sweep"] = figure
    if "formula" in game.records:
        figures["formula"] = formula_figure(game)
    return figures


def strategies_figure(game: StoredGame) -> Bars | None:
    """Each claimed strategy beside the best play, from the best down. None if no strategy is claimed."""
    solution, bars = game.solution, list[tuple[str, float, bool]]()
    players = list(dict.fromkeys(claim.get("player") for claim in game.claims if "strategy" in claim))
    for player in players:
        who, own = f"{player}: " if len(players) > 1 else "", []
        for number, claim in enumerate(game.claims, 1):
            if (
                "strategy" in claim
                and claim.get("player") == player
                and (told := worth_and_loss(claim, solution))
            ):
                name = claim["strategy"] if isinstance(claim["strategy"], str) else f"Claim {number}"
                own.append((central(told["loss"]), claim.get("description") or name, central(told["value"])))
        if own:
            best = _best_value(game, player)
            bars.append((f"{who}Best play", best, True))
            bars += [(who + name.rstrip("."), to_float(value), False) for _, name, value in sorted(own)]
    is_own = isinstance(solution, Solved) and players != list(solution.model.players[:1] or [None])
    label = game.glossary["value"].meaning.removeprefix("The ") if bars else ""
    if is_own or game.spec.strategy_quantities:
        is_chance = isinstance(solution, Solved) and solution.model.is_won_or_lost
        label = "Chance of winning" if is_chance else "Expected total"
    label = label.removesuffix(" under the best play")
    alt = "What each claimed strategy is worth, beside the best play."
    return Bars(alt, label[:1].upper() + label[1:], bars, caption=alt) if bars else None


def _best_value(game: StoredGame, player: str | None) -> float:
    solution = game.solution
    if not isinstance(solution, Solved):
        return to_float(solution.at("value")) * (-1 if player == "B" else 1)
    seat = solution.model.players.index(player) if player else 0
    return to_float(solution.as_told(seat, to_fraction(solution.value_to(seat))))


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
) -> Figure:
    """docs/posts.md describes the options."""
    is_map = numbers is not False or contour is not None
    figures: dict[str, Figure | None] = {"strategies": strategies_figure(game)}
    if name == "sweep" and "sweep" in game.records:
        figures["sweep"] = sweep_figure(game, is_map)
    if not (figure := figures.get(name) or (figures := figures | figures_of(game)).get(name)):
        known = [name for name, figure in figures.items() if figure]
        raise OddsbookError(f"{game.name} has no figure {name!r}. {did_you_mean(name, known)}")
    if is_map:
        if not isinstance(figure, HeatMap):
            raise OddsbookError("`numbers` and `contour` need the figure of a sweep over two keys")
        if numbers is not False and len(figure.x_names) * len(figure.y_names) > _MOST_NUMBERED_CELLS:
            raise OddsbookError(f"`numbers` fit into at most {_MOST_NUMBERED_CELLS} cells")
        places = None if numbers is False else (0 if percent else 2) if numbers is True else numbers
        figure = replace(figure, places=places, contour=contour)
    renames = dict(labels or {})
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
            figure = replace(figure, **{axis: replace(getattr(figure, axis), label=text)})
        elif text is not None:
            if not hasattr(figure, f"{axis}_label"):
                raise OddsbookError(f"the figure has no {axis} axis to label")
            figure = replace(figure, **{f"{axis}_label": text})
    return replace(figure, percent=percent)

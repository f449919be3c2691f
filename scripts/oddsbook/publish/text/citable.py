"""The numbers of a game that can be cited: its quantities, claims, sweep points and states."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from oddsbook.check.equilibrium import q_value
from oddsbook.config.formula import is_formula_address
from oddsbook.exact.rational import to_fraction
from oddsbook.exact.values import Bounds, Formula
from oddsbook.frontends.rules.features import spoken
from oddsbook.frontends.rules.labels import label
from oddsbook.model.solution import exact_tree
from oddsbook.model.solved import Intervals, Solved
from oddsbook.model.strategy import left_to
from oddsbook.publish.text.cited import Cited, Source
from oddsbook.publish.text.claim_rows import worth_and_loss
from oddsbook.publish.text.views import GameView
from oddsbook.publish.text.wording import exact, feature_words
from oddsbook.support.errors import OddsbookError, clipped, did_you_mean


@dataclass(frozen=True)
class Names:
    """Things by name. `subject` is what a message calls them all."""

    subject: str
    things: Mapping[str, Any]

    def entry(self, name: str) -> Any:
        for known, thing in self.things.items():
            if known.lower() == name.lower():
                return thing
        raise OddsbookError(f"{self.subject} has no {clipped(name)!r}. {did_you_mean(name, self.things)}")


def quantity(game: GameView, address: str) -> Cited:
    is_formula = game.formula and is_formula_address(address)
    value, digits = game.at(address), game.at(address, "decimal")
    near = digits if isinstance(value, Formula) and isinstance(digits, Bounds) else None
    source = Source(game, "formula" if is_formula else "exact", address, is_address=True)
    return Cited(value, game.meaning(address), (source,), near=near)


def parameters(game: GameView) -> Cited:
    """The game's own, which are no results."""
    given = getattr(game.spec, "parameters", {key: value for key, value in game.spec if value is not None})
    entries = {}
    for key, value in given.items():
        with suppress(TypeError, ValueError):
            entries[key] = value if isinstance(value, str) else exact_tree(value)
    if not entries:
        raise OddsbookError(f"the config gives {game.name} no `parameters`")
    return Cited(entries)


def claims(game: GameView) -> dict[str, dict[str, Cited]]:
    """By its function or its quantity, and by its place in the list."""
    found: dict[str, dict[str, Cited]] = {}
    for number, claim in enumerate(game.claims):
        name = next((own for key in ("strategy", "quantity") if isinstance(own := claim.get(key), str)), "")
        words = claim.get("description") or name or f"Claim {number + 1}"
        figures: dict[str, Any] = {"verdict": claim["verdict"]}
        figures |= {key: to_fraction(claim[key]) for key in ("difference", "ending_chance") if key in claim}
        figures |= {key: exact_tree(claim[key]) for key in ("payoffs", "gains") if key in claim}
        if "quantity" not in claim:
            figures |= worth_and_loss(claim, game.stored.solution)
        source = (Source(game, "claims", f"claims.{number}"),)
        found[str(number)] = entries = {
            key: Cited(value, f"{words.rstrip('.')}: its {spoken(key)}", source)
            for key, value in figures.items()
        }
        if "published" in claim:
            entries["published"] = Cited(claim["published"])
        if name:
            found.setdefault(
                f"{claim['player']}_{name}" if name in found and "player" in claim else name, entries
            )
    return found


def _is_same(typed: Any, stored: Any) -> bool:
    """2, 2.0 and "2" are one value, and so are True and "yes"."""
    typed = Cited.of(typed).value
    with suppress(ValueError, TypeError, ZeroDivisionError):
        return Fraction(typed) == Fraction(stored.replace("−", "-") if isinstance(stored, str) else stored)
    return str(stored).lower() in (str(typed).lower(), feature_words(typed))


def sweep_points(game: GameView) -> Iterator[tuple[dict[str, str], Cited]]:
    sweep = game.solved_sweep
    keys = [key.removeprefix("parameters.") for key in sweep.keys]
    for number, (point, answer) in enumerate(zip(sweep.points, sweep.answers, strict=True)):
        setting = dict(zip(keys, point["labels"], strict=True))
        words = " and ".join(f"{key} = {text}" for key, text in setting.items())
        meaning = f"{game.meaning(game.spec.headline)}, with {words}"
        yield setting, Cited(answer, meaning, (Source(game, "sweep", f"points.{number}"),))


def sweep_point(game: GameView, /, **wanted: Any) -> Cited:
    points = list(sweep_points(game))
    if wanted.keys() != (keys := points[0][0].keys()):
        raise OddsbookError(
            f"expected a value for each key, as in sweep({', '.join(map('='.join, points[0][0].items()))})"
        )
    for key in keys:
        labels = list(dict.fromkeys(setting[key] for setting, _ in points))
        if not (points := [point for point in points if _is_same(wanted[key], point[0][key])]):
            raise OddsbookError(
                f"the sweep has no {key} = {wanted[key]}. It has {clipped(', '.join(labels), 200)}"
            )
    return points[0][1]


def _only(found: list[int], words: Callable[[int], str], count: int, names: list[str]) -> int:
    """The one state that was found, of `count` in all."""
    if len(found) == 1:
        return found[0]
    examples = "; ".join(map(words, found[:3] or range(min(count, 3))))
    fault = f"{len(found):,} states fit, such as" if found else "no state fits. The first are"
    raise OddsbookError(
        f"{fault}: {examples}. Give a state as policy.csv writes it, or by: {', '.join(names)}"
    )


def _information_set(solved: Solved, seat: int | None, written: Any, seen: Mapping[str, Any]) -> int:
    sets = solved.model.information_sets
    found = [
        number
        for number, known in enumerate(sets)
        if seat in (None, known.player)
        and written in (None, known.words, number + 1)
        and all(
            any(spoken(n) == spoken(name) and _is_same(value, own) for n, own in known.seen.items())
            for name, value in seen.items()
        )
    ]
    behaviour = solved.strategy.behaviour(solved.model)
    names = {name for known in sets for name in known.seen}
    # Sets that differ only in what came before, and are played alike, count as one.
    if len({(sets[n].player, sets[n].choices, str(behaviour[n])) for n in found}) == 1:
        return found[0]
    return _only(found, lambda n: f"{n + 1} ({sets[n].words})", len(sets), ["player", *sorted(names)])


def _states(solved: Solved, seat: int | None, written: Any, features: Mapping[str, Any]) -> list[int]:
    """One state, or several of a program that look alike and are played alike."""
    model = solved.model
    if written is None and not features:
        return [0]
    fits, names = np.ones(len(model), bool), {spoken(name): marks for name, marks in model.features.items()}
    for name, value in features.items():
        marks = Names("a state", names).entry(spoken(name))
        fits &= np.isin(
            marks.codes, [code for code, level in enumerate(marks.levels) if _is_same(value, level)]
        )
    found = np.flatnonzero(fits).tolist()
    if written is not None:
        found = [state for state in found if label(written) in (model.labels[state], model.words[state])]
    if seat is not None:
        found = np.intersect1d(found, np.flatnonzero(model.chooses(seat))).tolist() or found
    # One decision may show all that another does and more, and could not be named otherwise.
    found = [state for state in found if len(model.features_at(state)) == len(features)] or found
    if len({model.words[state] for state in found}) == 1:
        for is_meant in model.move_counts > 1, solved.reached:
            found = [state for state in found if is_meant[state]] or found
        plays = {(model.menu_of[state], str(solved.strategy.moves_at(model, state))) for state in found}
        if len(plays) == 1:
            return found
    keys = ["player"] * (model.seats > 1) + [name.replace(" ", "_") for name in names]
    return [_only(found, model.label, len(model), keys)]


def state(game: GameView, written: Any = None, /, player: str | None = None, **features: Any) -> Names:
    """With secrets it is what a player knows, which has moves and no value."""
    if not isinstance(solved := game.stored.solution, Solved):
        raise OddsbookError(f"a {game.spec.family} game has no states to cite. Cite its tables")
    if not solved.has_best_play:
        raise OddsbookError(f"{game.name} has several equilibria. Cite one, as in equilibria.0.payoffs.0")
    model, source = solved.model, (Source(game, "exact", "certificate.play"),)
    seats = Names("the game", {name: seat for seat, name in enumerate(model.players)})
    seat: int | None = seats.entry(player) if player else None
    entries: dict[str, Any] = {}
    subject = "a state"
    if model.has_secrets:
        known = model.information_sets[number := _information_set(solved, seat, written, features)]
        words, choices, mix = known.words, known.choices, solved.strategy.behaviour(model)[number]
    else:
        number, *alike = _states(solved, seat, written, features)
        words, values, menu = model.words[number], solved.values, model.menu(number)
        has_value = all(values[other] == values[number] for other in alike)
        if not has_value:
            subject = "a state whose value rests on more than is shown"
        elif isinstance(values, Intervals):
            subject = "a state with proved digits"
            entries["value"] = Cited(values.at(number), f"The value at {words}", source)
        else:
            value = solved.as_told(seat or 0, to_fraction(solved.value_to(seat or 0, number)))
            entries["value"] = Cited(value, f"The value at {words}", source)
        if (chooser := min(menu.choosers, default=None) if seat is None else seat) not in menu.choosers:
            return Names("a state without a choice", entries)
        assert chooser is not None
        choices = menu.decisions[menu.choosers.index(chooser)].choices
        mix, column = solved.strategy.own_mix(model, number, chooser), model.aim(seat or 0)[0]

        def worth(move: Any) -> Cited:
            own = left_to(model, solved.strategy, chooser).moves(number, column)[place(move)]
            counted = q_value(own, solved.certificate.play.values[column])
            total = solved.as_told(seat or 0, to_fraction(solved.own_total(seat or 0, counted, number)))
            return Cited(total, f"The worth of {move} at {words}", source)

        if solved.is_exact and not alike:
            entries["worth"] = worth

    def place(move: Any) -> int:
        return int(Names("that state", {name: index for index, name in enumerate(choices)}).entry(str(move)))

    def chance(move: Any) -> Cited:
        return Cited(to_fraction(mix.get(place(move), 0)), f"The chance to play {move} at {words}", source)

    move = Cited(" or ".join(choices[index] for index in sorted(mix)), f"The best move at {words}", source)
    return Names(subject, entries | {"move": move, "chance": chance})


def formula_at(game: GameView, /, **at: Any) -> Cited:
    assert game.formula
    if list(at) != [name := game.formula.stored.parameter]:
        raise OddsbookError(f"expected one value, as in formula({name}=1)")
    point = exact(Cited.of(at[name]).value)
    meaning = f"{game.meaning(game.formula.stored.of)}, with {name} = {point}"
    return Cited(
        game.formula.value_at(point), meaning, (Source(game, "formula", "formula", is_address=True),)
    )

"""Writes play.json, which is all that the page's script knows of a game.

Whatever repeats is stored once in `shared`, and named by its place there. The script uses the
floats only to draw lots and to add up scores. Every exact number reaches it as finished text.
"""

import json
import re
from fractions import Fraction
from functools import cache

from flint import fmpq

from oddsbook.exact.rational import to_float, to_fraction, to_text
from oddsbook.exact.values import Bounds
from oddsbook.model.model import Menu
from oddsbook.model.strategy import Strategy
from oddsbook.publish.play.playable import MOST_OUTCOMES, MOST_STATES, Advice, Playable, advice_for
from oddsbook.publish.text.numbers import Formatter, is_short
from oddsbook.support.errors import OddsbookError

FILE_NAME = "play.json"
_RAISED = str.maketrans("−0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_BRIEF = Formatter(3)


class _Shared:
    def __init__(self) -> None:
        self.entries: list[object] = []
        self._places: dict[str, int] = {}

    def place(self, entry: object) -> int:
        place = self._places.setdefault(repr(entry), len(self.entries))
        if place == len(self.entries):
            self.entries.append(entry)
        return place


def as_text(markdown_number: str) -> str:
    return re.sub(r"\^(.*?)\^", lambda power: power[1].translate(_RAISED), markdown_number)


@cache
def _brief(number: fmpq, is_exact: bool = True) -> str:
    value = to_fraction(number)
    if not is_exact:
        return as_text(f"about {_BRIEF.decimal(value)}")
    return as_text(_BRIEF.fraction(value) if is_short(value, 6) else _BRIEF.about(value))


def _menu(menu: Menu) -> dict[str, object]:
    return {"choosers": [decision._asdict() for decision in menu.decisions], "first": menu.names[0]}


def _states(game: Playable, shared: _Shared) -> list[list[object]]:
    """Each is `[words]` or `[words, menu, best play, *moves]`. A move is `[lottery, *targets]`."""
    model = game.model
    strategy = game.play.strategy if game.play else Strategy.first_moves(model)
    first_move, ends = model.first_move.tolist(), model.first_outcome.tolist()
    targets, weights, payoff_of = model.targets.tolist(), model.weights.tolist(), model.payoff_of.tolist()
    menu_at = cache(lambda number: shared.place(_menu(model.menus[number])))

    @cache
    def lottery_at(weights: tuple[int, ...], payoffs: tuple[int, ...], words: tuple[str, ...]) -> int:
        rewards, scale = (
            [[to_float(own[payoff]) for payoff in payoffs] for own in model.rewards],
            sum(weights),
        )
        return shared.place({"chances": [w / scale for w in weights], "rewards": rewards, "words": words})

    states = []
    for state, words in enumerate(model.words):
        entry: list[object] = [words]
        if moves := range(first_move[state], first_move[state + 1]):
            mix = strategy.moves_at(model, state)
            entry.append(menu_at(int(model.menu_of[state])))
            entry.append(shared.place([to_float(mix.get(move, 0)) for move in range(len(moves))]))
        for move in moves:
            own, said = (
                slice(ends[move], ends[move + 1]),
                game.outcome_words[move] if game.outcome_words else (),
            )
            entry.append([lottery_at(tuple(weights[own]), tuple(payoff_of[own]), tuple(said)), *targets[own]])
        states.append(entry)
    return states


def _verdicts(advice: Advice, is_exact: bool) -> dict[str, object]:
    """`best` lists the choices of best play with their chances. A loss of nothing, or too little, is null."""
    best = [[choice, _brief(chance, is_exact)] for choice, chance in sorted(advice.best.items())]
    costs = [_brief(loss, is_exact) if loss else None for loss in advice.losses]
    return {"best": best, "losses": costs} | ({} if is_exact else {"bounded": True})


def _decisions(game: Playable, player: int, shared: _Shared) -> dict[int, list[int]]:
    """By state: `[verdicts]`, or with hidden information `[verdicts, what the player sees]`."""
    model, decisions = game.model, {}
    for state, advice in advice_for(model, game.play, player).items():
        decisions[state] = [shared.place(_verdicts(advice, game.is_exact))]
        if model.set_of is not None:
            number = model.set_of[state, model.menu(state).choosers.index(player)]
            decisions[state].append(shared.place(model.information_sets[number].words))
    return decisions


def _ends(value: Fraction | Bounds | None) -> list[str] | None:
    if value is None:
        return None
    return [to_text(value.low), to_text(value.high)] if isinstance(value, Bounds) else [to_text(value)]


def _require_checked_value(game: Playable) -> None:
    play, value = game.play, game.values[0]
    if (
        play
        and play.values
        and isinstance(value, Fraction)
        and game.is_exact
        and to_fraction(play.values[0][0]) != value
    ):
        raise OddsbookError("the game for the page does not have the checked value. Please report this")


def play_json(game: Playable | None) -> bytes:
    """Null for a game that is too large."""
    if not game or len(game.model) > MOST_STATES or len(game.model.targets) > MOST_OUTCOMES:
        return b"null"
    _require_checked_value(game)
    model, shared = game.model, _Shared()
    seats = [
        {"player": player, "value": _ends(worth), "decisions": _decisions(game, player, shared)}
        for player, worth in enumerate(game.values)
    ]
    data = {
        "players": model.players,
        "seats": [seat for seat in seats if seat["decisions"]] or seats[:1],
        "hidden": model.has_secrets,
        "deck": game.deck,
        "states": _states(game, shared),
        "shared": shared.entries,
    }
    return json.dumps(data, separators=(",", ":")).encode()

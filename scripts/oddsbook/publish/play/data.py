"""Writes play.json, which is all that the page's script knows of a game.

Whatever repeats is stored once in `shared`, and named by its place there. The script uses the
floats only to draw lots and to add up scores. Every exact number reaches it as finished text.
"""

import json
import re
from fractions import Fraction
from functools import cache

from flint import fmpq

from oddsbook.exact.decimals import rounded
from oddsbook.exact.rational import to_float, to_fraction, to_text
from oddsbook.exact.values import Bounds
from oddsbook.model.model import Model
from oddsbook.model.strategy import Strategy
from oddsbook.publish.play.playable import (
    MOST_OUTCOMES,
    MOST_STATES,
    TOO_LARGE,
    Advice,
    Playable,
    advice_for,
    won_and_lost,
)
from oddsbook.publish.text.numbers import Formatter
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
def _brief(number: fmpq) -> str:
    """Three digits, or fewer if they are all."""
    short, is_all = rounded(value := to_fraction(number), 3)
    return as_text(_BRIEF.decimal(value, len(short.normalize().as_tuple().digits) if is_all else 3))


def _state_words(model: Model) -> list[str]:
    """The writer's, or else the state's own, except for a lone ending or one that holds secrets."""
    endings = {model.words[state] for state in model.is_over.nonzero()[0].tolist()}
    is_mute = model.is_over & (model.has_secrets or len(endings) == 1)
    own = ["" if mute else words for words, mute in zip(model.words, is_mute, strict=True)]
    return [
        str((model.state_words and model.state_words.at(state)) or words) for state, words in enumerate(own)
    ]


def _states(game: Playable, shared: _Shared) -> list[list[object]]:
    """Each is `[words]` or `[words, menu, best play, *moves]`. A move is `[lottery, *targets]`."""
    model = game.model
    strategy = game.play.strategy if game.play else Strategy.first_moves(model)
    first_move, ends = model.first_move.tolist(), model.first_outcome.tolist()
    targets, weights, payoff_of = model.targets.tolist(), model.weights.tolist(), model.payoff_of.tolist()
    said = list(map(model.outcome_words.at, range(len(targets)))) if model.outcome_words else []

    @cache
    def menu_at(number: int, mover: object) -> int:
        choosers = [decision._asdict() for decision in model.menus[number].decisions]
        return shared.place({"choosers": choosers, "first": model.menus[number].names[0], "mover": mover})

    @cache
    def lottery_at(weights: tuple[int, ...], payoffs: tuple[int, ...], words: tuple[object, ...]) -> int:
        rewards = [[to_float(own[payoff]) for payoff in payoffs] for own in model.rewards]
        scale = sum(weights)
        return shared.place({"chances": [w / scale for w in weights], "rewards": rewards, "words": words})

    states, alone = [], 0 if model.seats == 1 and not model.has_secrets else None
    for state, words in enumerate(_state_words(model)):
        entry: list[object] = [words]
        if moves := range(first_move[state], first_move[state + 1]):
            mix = strategy.moves_at(model, state)
            entry.append(
                menu_at(int(model.menu_of[state]), model.movers.at(state) if model.movers else alone)
            )
            entry.append(shared.place([to_float(mix.get(move, 0)) for move in range(len(moves))]))
        for move in moves:
            own = slice(ends[move], ends[move + 1])
            entry.append(
                [lottery_at(tuple(weights[own]), tuple(payoff_of[own]), tuple(said[own])), *targets[own]]
            )
        states.append(entry)
    return states


def _verdicts(advice: Advice, is_exact: bool) -> dict[str, object]:
    """`best` lists the choices of best play with their chances. A loss of nothing, or too little, is null."""
    best = [
        [choice, to_text(chance) if is_exact and chance.q < 100 else _brief(chance)]
        for choice, chance in sorted(advice.best.items())
    ]
    return {
        "best": best,
        "losses": [_brief(loss) if loss else None for loss in advice.losses],
        "bounded": not is_exact,
    }


def _sights(model: Model, shared: _Shared) -> dict[int, list[int]]:
    """With secrets: by state, what each player who chooses there can see."""
    places = [
        shared.place("" if known.words == "nothing" else known.words) for known in model.information_sets
    ]
    sets = [] if model.set_of is None else model.set_of.tolist()
    return {
        state: [places[number] for number in own if number >= 0]
        for state, own in enumerate(sets)
        if own[0] >= 0
    }


def _seat(game: Playable, player: int, shared: _Shared) -> dict[str, object]:
    """In a game that is won or lost, `wins` is the total of a win, and `value` is of its chance."""
    value, advice = game.values[player], advice_for(game.model, game.play, player)
    ends = [] if value is None else [value.low, value.high] if isinstance(value, Bounds) else [value]
    wins, loses = won_and_lost(game.model, player) or (None, None)
    if wins is not None and loses is not None:
        ends = sorted((end - loses) / (wins - loses) for end in ends)
    return {
        "player": player,
        "wins": None if wins is None else float(wins),
        "value": list(map(to_text, ends)) or None,
        "decisions": {state: shared.place(_verdicts(own, game.is_exact)) for state, own in advice.items()},
    }


def _require_checked_value(game: Playable) -> None:
    play, value = game.play, game.values[0]
    is_comparable = game.is_exact and isinstance(value, Fraction)
    if is_comparable and play and play.values and to_fraction(play.values[0][0]) != value:
        raise OddsbookError("the game for the page does not have the checked value. Please report this")


def play_json(game: Playable | str) -> bytes:
    """For a game that cannot be played, it holds only the reason."""
    if isinstance(game, Playable) and (
        len(game.model) > MOST_STATES or len(game.model.targets) > MOST_OUTCOMES
    ):
        game = TOO_LARGE
    if isinstance(game, str):
        return json.dumps(game).encode()
    _require_checked_value(game)
    model, shared = game.model, _Shared()
    seats = [_seat(game, player, shared) for player in range(model.seats)]
    data = {
        "players": model.players or ["You"],
        "seats": [seat for seat in seats if seat["decisions"]] or seats,
        "hidden": model.has_secrets,
        # Whether what one player wins, the others lose.
        "stakes": not model.minimises and not any(map(sum, model.payoffs)),
        "deck": game.deck,
        "note": game.note,
        "sights": _sights(model, shared),
        "states": _states(game, shared),
        "shared": shared.entries,
    }
    return json.dumps(data, separators=(",", ":")).encode()

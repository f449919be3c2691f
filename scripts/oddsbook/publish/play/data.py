"""Writes play.json, which is all that the page's script knows of a game.

Whatever repeats is stored once in `shared`, and named by its place there. The script uses the
floats only to draw lots and to add up scores. Every exact number reaches it as finished text.
"""

import json
import re
from collections.abc import Hashable
from fractions import Fraction
from functools import cache
from typing import cast

from flint import fmpq

from oddsbook.exact.rational import to_float, to_fraction, to_text
from oddsbook.exact.values import Bounds
from oddsbook.frontends.rules.features import in_words
from oddsbook.model.deal import Deal
from oddsbook.model.lottery import Lottery
from oddsbook.model.solved_game import SolvedGame
from oddsbook.model.state_graph import Menu
from oddsbook.publish.play.advice import Advice, advice_for
from oddsbook.publish.play.playable import MOST_OUTCOMES, MOST_STATES, Playable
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


def _choices_made(menu: Menu, player: int) -> list[Hashable]:
    """What the player chooses in each of the menu's moves."""
    if len(menu.choosers) == 1:
        return list(menu.names)
    return [cast(tuple[Hashable, ...], name)[menu.choosers.index(player)] for name in menu.names]


def _menu(menu: Menu) -> list[object]:
    """For each move, each chooser's choice, by its place among that chooser's."""
    choosers: list[object] = []
    for player in menu.choosers:
        made = _choices_made(menu, player)
        places = {choice: place for place, choice in enumerate(dict.fromkeys(made))}
        picks = [places[choice] for choice in made]
        choosers.append({"player": player, "choices": list(map(in_words, places)), "picks": picks})
    return choosers


def _lottery(lottery: Lottery, players: int, words: tuple[str, ...]) -> dict[str, object]:
    rewards = [list(map(to_float, lottery.rewards_to(player))) for player in range(players)]
    return {
        "chances": [weight / lottery.scale for weight in lottery.weights],
        "rewards": rewards,
        "words": words,
    }


def _states(game: Playable, shared: _Shared) -> list[list[object]]:
    """Each is `[words]` or `[words, menu, best play, *moves]`. A move is `[lottery, *targets]`."""
    model, graph = game.model, game.model.graph
    menu_at = cache(lambda menu: shared.place({"choosers": _menu(menu), "first": in_words(menu.names[0])}))
    lottery_at = cache(lambda lottery, words: shared.place(_lottery(lottery, len(game.values), words)))
    states = []
    for state, menu in enumerate(graph.menus):
        entry: list[object] = [game.state_words(graph.states[state])]
        if menu.names:
            mix = model.strategy.at(state) if isinstance(model, SolvedGame) else {0: fmpq(1)}
            entry += [
                menu_at(menu),
                shared.place([to_float(mix.get(move, 0)) for move in range(len(menu.names))]),
            ]
        for move, (targets, lottery) in enumerate(graph.moves(state), graph.first_move[state]):
            words = tuple(game.outcome_words[move]) if game.outcome_words else ()
            entry.append([lottery_at(lottery, words), *targets])
        states.append(entry)
    return states


def _verdicts(advice: Advice, choices: list[Hashable], is_exact: bool) -> dict[str, object]:
    """`best` lists the choices of best play with their chances. A loss of nothing, or too little, is null."""
    best = [[choices.index(choice), _brief(chance, is_exact)] for choice, chance in advice.best.items()]
    losses = [advice.losses[choice] for choice in choices]
    costs = [_brief(loss, is_exact) if loss else None for loss in losses]
    return {"best": best, "losses": costs} | ({} if is_exact else {"bounded": True})


def _decisions(game: Playable, player: int, shared: _Shared) -> dict[int, list[int]]:
    """By state: `[verdicts]`, or with hidden information `[verdicts, what the player sees]`."""
    if not isinstance(solved := game.model, SolvedGame):
        return {}
    decisions = {}
    for state, advice in advice_for(solved, player).items():
        choices = list(dict.fromkeys(_choices_made(solved.graph.menus[state], player)))
        decisions[state] = [shared.place(_verdicts(advice, choices, solved.is_exact))]
        if solved.tree:
            number = next(turn.information_set for turn in solved.tree.turns[state] if turn.player == player)
            decisions[state].append(shared.place(game.seen_words(solved.tree.information_sets[number].seen)))
    return decisions


def _ends(value: Fraction | Bounds | None) -> list[str] | None:
    if value is None:
        return None
    return [to_text(value.low), to_text(value.high)] if isinstance(value, Bounds) else [to_text(value)]


def _require_checked_value(game: Playable) -> None:
    model, value = game.model, game.values[0]
    if isinstance(model, Deal) or not model.is_exact or not isinstance(value, Fraction):
        return
    if to_fraction(model.values[0]) != value:
        raise OddsbookError("the game for the page does not have the checked value. Please report this")


def play_json(game: Playable | None) -> bytes:
    """Null for a game that is too large."""
    if not game or len(game.model.graph) > MOST_STATES or len(game.model.graph.targets) > MOST_OUTCOMES:
        return b"null"
    _require_checked_value(game)
    model, shared = game.model, _Shared()
    seats = [
        {"player": player, "value": _ends(worth), "decisions": _decisions(game, player, shared)}
        for player, worth in enumerate(game.values)
    ]
    data = {
        "players": model.graph.players,
        "seats": [seat for seat in seats if seat["decisions"]] or seats[:1],
        "hidden": isinstance(model, SolvedGame) and model.tree is not None,
        "deck": model.copies if isinstance(model, Deal) else None,
        "states": _states(game, shared),
        "shared": shared.entries,
    }
    return json.dumps(data, separators=(",", ":")).encode()

"""Asks the rules who chooses in a state."""

from collections.abc import Hashable
from itertools import product
from typing import Any

from oddsbook.frontends.loading import described
from oddsbook.frontends.rules.game import Rules
from oddsbook.frontends.rules.labels import label
from oddsbook.support.errors import clipped


def choosers(rules: Rules, state: Any, names: tuple[Hashable, ...]) -> tuple[int, ...]:
    """The numbers of those who choose among the moves of these names."""
    if len(names) < 2:
        return ()
    if rules.player is None:
        return (0,)
    players, named = rules.settings.players, rules.player(state)
    if type(named) is str and named in players:
        return (players.index(named),)
    listed = list(named) if isinstance(named, tuple | list) else [named]
    spelt = [label(name) for name in listed]
    if not listed or len(set(spelt)) < len(spelt) or not set(spelt) <= set(players):
        expected = f"one of the `players` ({', '.join(players)}), or a tuple of different ones"
        raise rules.player.mistake(f"`player` returned {described(named)}. Expected {expected}", state)
    if len(listed) > 1:
        _require_every_combination(rules, state, names, spelt)
    return tuple(map(players.index, spelt))


def _require_every_combination(rules: Rules, state: Any, names: tuple[Any, ...], who: list[str]) -> None:
    together = f"{' and '.join(who)} choose at once"
    for name in names:
        if not isinstance(name, tuple) or len(name) != len(who):
            fault = f"{together}, so each move must be a tuple of {len(who)} choices"
            raise rules.moves.mistake(fault, state, move=name)
    offered = set(names)
    for combination in product(*map(dict.fromkeys, zip(*names, strict=True))):
        if combination not in offered:
            fault = f"{together}, but `moves` has no outcomes for the choices {clipped(label(combination))}"
            raise rules.moves.mistake(fault, state)

"""Gambit's strategic form: one state, in which all players choose at once."""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from flint import fmpq

from oddsbook.frontends.gambit.game_file import MOST_NODES, GameFile, read_heading
from oddsbook.frontends.gambit.tokens import Tokens, distinct
from oddsbook.model.builder import Builder
from oddsbook.model.model import OVER, Decision, Menu, Model


def _profiles(strategies: Sequence[Sequence[Hashable]]) -> Iterator[tuple[Hashable, ...]]:
    """In the file's order, where the first player's strategy changes fastest."""
    return (profile[::-1] for profile in product(*reversed(strategies)))


def _strategies(tokens: Tokens, players: int) -> list[tuple[str, ...]]:
    """Each player has a list of names, or only a count."""
    tokens.expect("{", "before the strategies")
    strategies: list[tuple[str, ...]] = []
    for _ in range(players):
        names = tokens.texts("a player's strategies") if tokens.next == "{" else []
        count = len(names) or tokens.whole("a player's strategies, or their number")
        if not count:
            raise tokens.broken("a player has no strategy")
        if count * math.prod(map(len, strategies)) > MOST_NODES:
            raise tokens.broken(f"there are more than {MOST_NODES:,} combinations of strategies")
        strategies.append(distinct(names or map(str, range(1, count + 1)), "strategy"))
    tokens.expect("}", "after the last player's strategies")
    return strategies


def _payoffs(tokens: Tokens, players: int, cells: int) -> list[tuple[fmpq, ...]]:
    """Either the payoffs themselves, or a list of outcomes and then their numbers."""
    if not tokens.accept("{"):
        return [tuple(tokens.number("a payoff").value for _ in range(players)) for _ in range(cells)]
    outcomes = [(fmpq(0),) * players]
    while not tokens.accept("}"):
        tokens.expect("{", "before an outcome")
        tokens.optional_text()
        outcomes.append(tokens.payoffs(players))
    payoffs = []
    for _ in range(cells):
        position, number = tokens.position, tokens.whole("the number of an outcome")
        if number >= len(outcomes):
            raise tokens.broken(f"there is no outcome {number}", position)
        payoffs.append(outcomes[number])
    return payoffs


def read_nfg(tokens: Tokens) -> GameFile:
    title, players = read_heading(tokens, "NFG", "1")
    strategies = _strategies(tokens, len(players))
    comment = tokens.optional_text()
    cells = _payoffs(tokens, len(players), math.prod(map(len, strategies)))
    if tokens.next:
        raise tokens.unexpected("the end of the file after the last payoff")
    payoffs = dict(zip(_profiles(strategies), cells, strict=True))
    return GameFile(title, comment, strategic_form(players, strategies, payoffs))


def strategic_form(
    players: tuple[str, ...], strategies: Sequence[tuple[str, ...]], payoffs: Mapping[Any, tuple[fmpq, ...]]
) -> Model:
    profiles = tuple(product(*strategies))
    choosers = tuple(player for player, names in enumerate(strategies) if len(names) > 1)
    # A player with one strategy does not choose.
    names = tuple(", ".join(profile[player] for player in choosers) for profile in profiles)
    decisions = (
        Decision(player, strategies[player], tuple(picks))
        for player, picks in enumerate(zip(*product(*map(range, map(len, strategies))), strict=True))
        if player in choosers
    )
    builder, states = Builder(players), ["the start", "the end"]
    builder.add_state(Menu(names, tuple(decisions)), ([(1, 1, payoffs[profile])] for profile in profiles))
    builder.add_state(OVER)
    return builder.model(labels=states, words=states)

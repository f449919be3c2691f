"""Gambit's strategic form: one state, in which all players choose at once."""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import product

from flint import fmpq

from oddsbook.frontends.gambit.game_file import MOST_NODES, GameFile, read_heading
from oddsbook.frontends.gambit.tokens import Tokens, distinct, quoted
from oddsbook.model.lottery import Lottery
from oddsbook.model.matrix_game import choices_of
from oddsbook.model.state_graph import NO_MOVES, Menu, StateGraph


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
    profiles = tuple(product(*strategies))
    choosers = tuple(player for player, names in enumerate(strategies) if len(names) > 1)
    # A player with one strategy does not choose.
    names = tuple(tuple(profile[player] for player in choosers) for profile in profiles)
    menu = Menu(names, choosers) if len(choosers) > 1 else Menu(tuple(", ".join(n) for n in names), choosers)
    graph = StateGraph(["the start", "the end"], players)
    graph.add_state(menu, (([1], Lottery((1,), 1, payoffs[p][:1], (payoffs[p],))) for p in profiles))
    graph.add_state(NO_MOVES, ())
    return GameFile("nfg", title, comment, graph)


def write_nfg(graph: StateGraph, title: str, label: Callable[[Hashable], str]) -> str | None:
    """None unless the whole game is one simultaneous move of all the players. Chance is averaged out."""
    menu, players = graph.menus[0], range(len(graph.players))
    if not (1 < len(menu.choosers) == len(players) and all(map(graph.is_over, graph.successors(0)))):
        return None
    choices = dict(zip(menu.choosers, choices_of(menu), strict=True))
    strategies = [choices[player] for player in players]
    moves = dict(zip(menu.names, graph.moves(0), strict=True))
    lists = " ".join(
        f"{{ {' '.join(map(quoted, distinct(map(label, s), 'strategy')))} }}" for s in strategies
    )
    lines = [
        f"NFG 1 R {quoted(title)} {{ {' '.join(map(quoted, graph.players))} }}",
        f"{{ {lists} }}",
        '""',
        "",
    ]
    for profile in _profiles(strategies):
        lottery = moves[tuple(profile[player] for player in menu.choosers)].lottery
        means = (
            sum((c * r for c, r in zip(lottery.chances, lottery.rewards_to(player), strict=True)), fmpq(0))
            for player in players
        )
        lines.append(" ".join(str(-mean if graph.minimises else mean) for mean in means))
    return "\n".join([*lines, ""])

"""The section, the figures and the policy file of a game with proved digits."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, ROUND_FLOOR
from fractions import Fraction
from itertools import islice
from typing import cast

from oddsbook.exact.decimals import plain_decimal, rounded
from oddsbook.exact.rational import to_fraction
from oddsbook.exact.strength import caveat
from oddsbook.exact.values import Bounds
from oddsbook.families.custom.bounded.check import stored_game
from oddsbook.families.custom.bounded.findings import BoundedGame
from oddsbook.families.custom.spec import CustomSpec
from oddsbook.frontends.rules.answers import describer
from oddsbook.frontends.rules.features import Describe, Namer, in_words
from oddsbook.frontends.rules.labels import label
from oddsbook.model.bounds.play import LOW, ONE_MOVE
from oddsbook.model.choices import choices_of
from oddsbook.model.replies import own_choices, own_mix
from oddsbook.model.solved_game import SolvedGame
from oddsbook.model.state_graph import StateGraph
from oddsbook.model.strategy import Strategy
from oddsbook.publish.figures.charts import Figure
from oddsbook.publish.strategy.maps import BestMoveMap, best_move_map
from oddsbook.publish.strategy.playbook import Playbook
from oddsbook.publish.strategy.tables import main_table
from oddsbook.results.stored import StoredGame
from oddsbook.support.sheets import CAVEAT, csv_bytes

_MOST_ROWS = 8
_MOST_PLACES = 30
_MOST_DIGITS_IN_PROSE = 14
_ROWS_AT_A_TIME = 20_000
_LEAST_EXPLAINED = 0.5
# Near the edge of the explored states, wider bounds than this reflect the edge and not the rules.
_TELLING_BITS = 10


@dataclass(frozen=True)
class Row:
    """`moves` has, for each player who chooses, their name and each choice with its chance."""

    words: str
    moves: list[tuple[str, list[tuple[str, Fraction]]]]
    value: Bounds


@dataclass(frozen=True)
class Seat:
    """What is shown of one player's strategy, or of both where they choose at once."""

    name: str
    figure: str
    map: BestMoveMap | None
    rows: list[Row]
    # The other player, if the same map shows their moves too.
    alike: str = ""


@dataclass(frozen=True)
class BoundedStory:
    seats: list[Seat]
    has_choices: bool
    has_mixes: bool
    # Decimals that enclose the value's bounds, and have at most so many digits.
    low: Fraction
    high: Fraction
    digits: int


def _row(game: BoundedGame, solved: SolvedGame, state: int, words: str) -> Row:
    menu, names, moves = solved.graph.menus[state], solved.graph.players or ("",), []
    for player in sorted(menu.choosers):
        choices, mix = own_choices(menu, player), own_mix(solved, state, player)
        moves.append((names[player], [(in_words(choices[i]), to_fraction(mix[i])) for i in sorted(mix)]))
    return Row(words, moves, game.enclosure.at(state))


def _is_telling(game: BoundedGame, state: int) -> bool:
    low, high, unit = (
        int(game.enclosure.low[state]),
        int(game.enclosure.high[state]),
        1 << game.enclosure.bits,
    )
    return state < game.explored and (high - low) << _TELLING_BITS <= max(unit, abs(low))


def _own_turns(game: BoundedGame, solved: SolvedGame, player: int) -> SolvedGame:
    """The game in which only one player's choices are left, and of those only the telling ones."""
    if game.is_whole and not solved.graph.players:
        return solved
    graph, policy = solved.graph, list(solved.strategy.policy)
    own = StateGraph(graph.states)
    for state, menu in enumerate(graph.menus):
        if not menu.choosers or (menu.choosers == (player,) and (game.is_whole or _is_telling(game, state))):
            own.add_state(menu, graph.moves(state))
        else:
            own.add_state(ONE_MOVE, [graph.move(state, policy[state])])
            policy[state] = 0
    return replace(solved, graph=own, strategy=Strategy(policy))


def _seat(
    spec: CustomSpec, game: BoundedGame, solved: SolvedGame, player: int, describe: Describe
) -> Seat | None:
    choices = choices_of(_own_turns(game, solved, player), describe, in_words)
    if spec.players and not len(choices):
        return None
    book = Playbook(choices, Namer.of(spec.source), bool(spec.features and len(choices)))
    shown = [row for row in main_table(book).rows if _is_telling(game, row.state)][:_MOST_ROWS]
    rows, drawn = [_row(game, solved, row.state, row.words) for row in shown], best_move_map(book)
    if drawn and (
        drawn.explained < _LEAST_EXPLAINED or not drawn.is_readable or len(drawn.figure.shades) < 2
    ):
        drawn = None
    if spec.players:
        return Seat(spec.players[player], f"policy_{player + 1}", drawn, rows)
    return Seat("", "policy", drawn, rows)


def _merged(seats: list[Seat]) -> list[Seat]:
    maps = [(seat.map.features, list(seat.map.figure.rows())) for seat in seats if seat.map]
    return [replace(seats[0], alike=seats[1].name)] if len(maps) == 2 and maps[0] == maps[1] else seats


def facts(stored: StoredGame) -> BoundedStory:
    spec = cast(CustomSpec, stored.spec)
    with spec.running() as rules:
        game = stored_game(spec, rules, stored.solution.certificate)
        solved = game.play.solved(game.graphs[LOW], game.enclosure)
        graph, namer = solved.graph, Namer.of(spec.source)
        if game.play.mixes:
            met = (s for s in solved.chain.reached if graph.menus[s].choosers and _is_telling(game, s))
            rows = [_row(game, solved, s, namer.words(graph.states[s])) for s in islice(met, _MOST_ROWS)]
            seats = [Seat("", "", None, rows)]
        else:
            describe, players = describer(rules, spec.features), range(len(graph.players) or 1)
            seats = [seat for player in players if (seat := _seat(spec, game, solved, player, describe))]
    value, digits = game.enclosure.at(0), min((spec.proved_digits or 0) + 1, _MOST_DIGITS_IN_PROSE)
    low, high = rounded(value.low, digits, ROUND_FLOOR)[0], rounded(value.high, digits, ROUND_CEILING)[0]
    has_choices = any(menu.choosers for menu in graph.menus)
    return BoundedStory(
        _merged(seats), has_choices, bool(game.play.mixes), Fraction(low), Fraction(high), digits
    )


def figures(stored: StoredGame) -> dict[str, Figure]:
    return {seat.figure: seat.map.figure for seat in facts(stored).seats if seat.map}


def _decimal(units: int, places: int) -> str:
    whole, part = divmod(abs(units), 10**places)
    return f"{'-' if units < 0 else ''}{whole}.{part:0{places}d}"


def _sheet_rows(game: BoundedGame, places: int) -> Iterator[list[object]]:
    solved, enclosure = game.play.solved(game.graphs[LOW], game.enclosure), game.enclosure
    graph, policy = solved.graph, solved.strategy.policy
    for state, menu in enumerate(islice(graph.menus, game.explored)):
        low = _decimal(int(enclosure.low[state]) * 10**places >> enclosure.bits, places)
        high = _decimal(-(-int(enclosure.high[state]) * 10**places >> enclosure.bits), places)
        head = [state, label(graph.states[state])]
        if state in game.play.mixes:
            for player, name in enumerate(graph.players):
                for choice, share in game.play.mixes[state][player].items():
                    move = label(own_choices(menu, player)[choice])
                    yield [*head, name, move, plain_decimal(to_fraction(share)), low, high]
        elif menu.names:
            who = graph.players[menu.choosers[0]] if graph.players and menu.choosers else None
            yield [*head, who, label(menu.names[policy[state]]), 1, low, high]


def files(stored: StoredGame) -> dict[str, bytes]:
    """The moves played in each state, and its bounds, rounded outwards."""
    spec = cast(CustomSpec, stored.spec)
    with spec.running() as rules:
        game = stored_game(spec, rules, stored.solution.certificate)
    header = ["number", "state", "player", "move", "chance", "low", "high"]
    rows = _sheet_rows(game, min((spec.proved_digits or 0) + 1, _MOST_PLACES))
    if words := caveat(game.enclosure.at(0), spec.assumption):
        header, rows = [*header, CAVEAT], ([*row, words] for row in rows)
    heading, file = csv_bytes(header, []), io.BytesIO()
    file.write(heading)
    while batch := list(islice(rows, _ROWS_AT_A_TIME)):
        file.write(csv_bytes(header, batch)[len(heading) :])
    return {"policy.csv": file.getvalue()}

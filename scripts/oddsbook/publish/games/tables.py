"""The whole policy as a pandas frame, and the files that a game adds to `tables/`."""

from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from oddsbook.config.spec import Spec
from oddsbook.exact.columns import Array, Column, objects
from oddsbook.exact.decimals import plain_decimal
from oddsbook.exact.rational import to_float, to_fraction, to_text
from oddsbook.exact.strength import caveat
from oddsbook.frontends.gambit.writer import efg_text, nfg_text
from oddsbook.model.model import Model
from oddsbook.model.solved import Intervals, Solved
from oddsbook.model.strategy import left_to
from oddsbook.publish.games.cases import hidden_cases
from oddsbook.results.stored import StoredGame
from oddsbook.solve.short_rules.choices import Choices
from oddsbook.support.arithmetic import even_sample
from oddsbook.support.errors import OddsbookError
from oddsbook.support.sheets import CAVEAT, csv_bytes

if TYPE_CHECKING:
    from pandas import DataFrame

# Past this many moves, policy.csv has only those that are played, in at most so many states.
MOST_MOVES, MOST_STATES = 100_000, 50_000
MOST_EXACT_DIGITS = 8_000_000
_MOST_PLACES = 30

Columns = dict[str, Any]


def policy_name(model: Model, player: int) -> str:
    """Of the figure that shows a player's strategy."""
    if model.has_secrets or model.simultaneous:
        return f"strategy_{player + 1}"
    return f"policy_{player + 1}" if model.seats > 1 else "policy"


def source_name(spec: Spec) -> str:
    """What the user's own file is called among the results."""
    if spec.family != "gambit":
        return "rules.py"
    return "source.nfg" if getattr(spec, "source", "").lstrip().startswith("NFG") else "source.efg"


def states_in_file(solved: Solved) -> Array:
    """Marks the states of policy.csv. Decisions come first, and first of all those that best play meets."""
    model = solved.model
    if len(model.owners) <= MOST_MOVES:
        return np.asarray(~model.is_over)
    marks = np.zeros(len(model), bool)
    marks[np.lexsort((~solved.reached, model.move_counts < 2, model.is_over))[:MOST_STATES]] = True
    return np.asarray(marks & ~model.is_over)


def _worths(solved: Solved, game: Model, moves: Array, player: int, values: Column) -> Iterator[Fraction]:
    rewards = game.reward_ratios[solved.model.aim(player)[0]]
    for block in game.blocks(moves):
        yield from map(
            to_fraction, block.mean(values.take(block.targets), rewards[block.payoff_of]).rationals()
        )


def _own_rows(solved: Solved, player: int, is_listed: Array, only_played: bool) -> Columns:
    """A row for each of a player's choices, which is worth what it gets against the others' best play."""
    model, strategy = solved.model, solved.strategy
    game = left_to(model, strategy, player) if model.simultaneous else model
    moves = game.moves_in(np.flatnonzero(is_listed & model.chooses(player) if model.seats > 1 else is_listed))
    states = game.owners[moves]
    places = moves - game.first_move[states]
    chances = objects((places == strategy.policy[states]).astype(int))
    at_once = np.isin(states, [*model.simultaneous, *strategy.mixes])
    for row in np.flatnonzero(at_once):
        chances[row] = to_fraction(strategy.own_mix(model, states[row], player).get(places[row], 0))
    if only_played:
        moves, states, places, chances, at_once = (
            c[chances > 0] for c in (moves, states, places, chances, at_once)
        )
    menus = zip(game.menu_of[states].tolist(), places.tolist(), strict=True)
    rows: Columns = {"player": [model.players[player]] * len(states)} if model.players else {}
    rows |= {
        "number": states,
        "state": [model.label(state) for state in states.tolist()],
        "reached": solved.reached[states],
        "move": [game.menus[menu].names[place] for menu, place in menus],
    }
    if model.players or not solved.is_exact:
        rows["chance"] = chances
    values = solved.certificate.play.values[model.aim(player)[0]]
    if isinstance(values, Intervals):
        bounds = [values.at(state) for state in states.tolist()]
        return rows | {"low": objects(b.low for b in bounds), "high": objects(b.high for b in bounds)}
    worths, is_played = objects(_worths(solved, game, moves, player, values)), np.asarray(chances > 0, bool)
    is_best = is_played.copy()
    if len(rivals := np.flatnonzero(~is_best & ~at_once)):
        is_best[rivals] = Choices(solved, player).is_best[model.first_move[states[rivals]] + places[rivals]]
    for row in np.flatnonzero(at_once):
        is_best[row] = worths[row] == to_fraction(values[states[row]])
    decimals = np.array([_as_float(worth) for worth in worths])
    return rows | {"best": is_best, "exact": worths, "decimal": decimals, "played": is_played}


def _as_float(number: Fraction) -> float:
    """As `to_float`, which would first spend a gcd on a long number."""
    try:
        return float(number)
    except OverflowError:
        return to_float(number)


def _hidden_rows(solved: Solved, player: int) -> Iterator[Columns]:
    """A row for each choice that is made. `follows` is the situation of the player's last decision."""
    model, sets = solved.model, solved.model.information_sets
    shapes = {tuple(known.seen) for known in sets}
    has_parts = len(shapes) == 1 and len(shapes.pop()) > 1
    for case in hidden_cases(solved, player):
        last = sets[case.number].previous
        row: Columns = {
            "player": model.players[player] if model.players else None,
            "situation": case.number + 1,
        }
        row |= {"follows": last and last[0] + 1, "after choosing": last and sets[last[0]].choices[last[1]]}
        row |= (
            {f"sees {name}": part for name, part in case.seen.items()} if has_parts else {"sees": case.words}
        )
        for choice, chance in case.plays:
            yield row | {"choice": choice, "chance": chance, "chance of the situation": case.chance}


def policy_frame(solved: Solved, is_listed: Array | None = None, only_played: bool = False) -> "DataFrame":
    """Everyone's strategy, with exact numbers as `Fraction`. docs/strategies.md describes the columns."""
    # pandas is slow to import, and the report does without it.
    import pandas as pd

    model, players = solved.model, range(solved.model.seats)
    if not solved.has_best_play:
        raise OddsbookError(
            "the game has several equilibria, and so no one policy. See the table `equilibria`."
        )
    if model.has_secrets:
        rows = [row for player in players for row in _hidden_rows(solved, player)]
        frame = pd.DataFrame(
            rows, columns=None if rows else ["player", "situation", "follows", "choice", "chance"]
        )
        return frame.astype({"follows": "Int64"})
    listed = ~model.is_over if is_listed is None else is_listed
    parts = [pd.DataFrame(_own_rows(solved, p, listed, only_played or not solved.is_exact)) for p in players]
    frame = pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True)
    for name, marks in model.features.items():
        column = pd.Series(
            objects([*marks.levels, None])[marks.codes[frame["number"].to_numpy()]], dtype=object
        )
        is_whole = all(type(level) is int and abs(level) < 2**63 for level in marks.levels)
        frame[f"feature {name}" if name in frame else name] = column.astype("Int64") if is_whole else column
    return frame


def _outward(number: Fraction, places: int, sign: int) -> str:
    """A decimal that is no higher than the number or, with the sign -1, no lower."""
    units = sign * (sign * number.numerator * 10**places // number.denominator)
    whole, part = divmod(abs(units), 10**places)
    return f"{'-' if units < 0 else ''}{whole}.{part:0{places}d}"


def policy_csv(solved: Solved, spec: Spec) -> bytes:
    frame = policy_frame(solved, states_in_file(solved), len(solved.model.owners) > MOST_MOVES)
    columns = {name: frame[name].astype(object).where(frame[name].notna(), None).tolist() for name in frame}
    if not solved.model.has_secrets and isinstance(solved.values, Intervals):
        places = min(getattr(spec, "proved_digits", 0) + 1, _MOST_PLACES)
        for name, sign in ("low", 1), ("high", -1):
            columns[name] = [_outward(end, places, sign) for end in columns[name]]
        columns["chance"] = [plain_decimal(Fraction(chance)) for chance in columns["chance"]]
        if words := caveat(solved.values.at(0), spec.assumption):
            columns[CAVEAT] = [words] * len(frame)
    elif worths := columns.get("exact"):
        columns["decimal"], sample = list(map(plain_decimal, worths)), even_sample(worths, 200)
        if len(worths) * sum(len(to_text(worth)) for worth in sample) > MOST_EXACT_DIGITS * len(sample):
            columns["exact"] = [None] * len(worths)
    cells = ([to_text(cell) if type(cell) is Fraction else cell for cell in own] for own in columns.values())
    return csv_bytes(list(columns), zip(*cells, strict=True))


def files(game: StoredGame) -> dict[str, bytes]:
    """The strategy, the user's own file, and the game in Gambit's formats."""
    solved, spec = game.solution, game.spec
    assert isinstance(solved, Solved)
    model, title = solved.model, str(getattr(spec, "rules", None) or getattr(spec, "file", ""))
    texts = {source_name(spec): getattr(spec, "source", None)}
    texts |= {"game.efg": efg_text(model, title), "game.nfg": nfg_text(model, title)}
    written = {name: text.encode() for name, text in texts.items() if text}
    if model.never_ends or not solved.has_best_play:
        return written
    return written | {"strategy.csv" if model.has_secrets else "policy.csv": policy_csv(solved, spec)}

"""Estimates the mean of a user's own `play`. A first batch settles how many games follow, and their bins."""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import asdict, replace

import numpy as np

from oddsbook.check.audit import Audit
from oddsbook.config.experiment import ExperimentSpec, returned_names
from oddsbook.config.rules_file import RulesFile
from oddsbook.frontends.play import Draws, Play, Player, Results, Work
from oddsbook.model.model import Model
from oddsbook.model.solution import Solution
from oddsbook.simulate.blocks import BLOCK_GAMES, FEWEST_BY_DEFAULT, Block, OwnGames
from oddsbook.simulate.estimates import (
    MOST_FIRST_GAMES,
    Column,
    FirstBatch,
    column_of,
    first_batch_of,
    tally_of,
)
from oddsbook.simulate.record import KEPT_GAMES, OWN_PLAY
from oddsbook.simulate.tally import Tallies, Tally, add_into
from oddsbook.support.errors import OddsbookError

_FIRST_SEED = 0
# The default number of games rests on counts of lines and draws, so that it is the same on any machine.
_DEFAULT_SECONDS, _LINE_SECONDS, _DRAW_SECONDS = 15, 2e-7, 1e-8
# The clock decides only where those games would take this long, as with heavy work in a library.
_MOST_SECONDS = 40
_FIRST_BATCH_SHARE = 50
_MOST_RESULTS_AT_ONCE = 250_000
# A file that loads more quickly is loaded afresh for each block.
_SLOW_LOAD_SECONDS = 0.05


def _affordable_games(work: Work) -> int:
    """A round number, so that a small change to the file or the machine leaves it as it is."""
    games = _DEFAULT_SECONDS / ((1 + work.lines) * _LINE_SECONDS + work.draws * _DRAW_SECONDS)
    power = 10 ** math.floor(math.log10(games))
    games = max(digit * power for digit in (1, 2, 5) if digit * power <= games or digit == 1)
    if min(games, 10 * BLOCK_GAMES) * work.seconds > _MOST_SECONDS:
        games = 10 ** math.floor(math.log10(_DEFAULT_SECONDS / work.seconds))
    return max(FEWEST_BY_DEFAULT, int(games))


def _first_names(player: Player, most_games: int) -> tuple[str, ...]:
    """The keys of the first game that is not left out. Empty if it gives no dict."""
    player.seed(_FIRST_SEED)
    games = (player.returned(1)[0] for _ in range(min(most_games, BLOCK_GAMES)))
    result = next((result for result in games if result is not None), None)
    try:
        return tuple(returned_names(list(result))) if isinstance(result, Mapping) else ()
    except ValueError as error:
        raise OddsbookError(
            f"{player.hook.program.file.name}: in the dict that it returns: {error}."
        ) from None


def _are_flags(player: Player, games: int) -> list[bool]:
    player.seed(_FIRST_SEED)
    returned = [result for result in player.returned(games) if result is not None]
    rows = [[result[name] for result in returned] for name in player.names] or [returned]
    kinds = [set(map(type, row)) - {type(None)} for row in rows]
    return [bool(kind) and kind <= {bool, np.bool_} for kind in kinds]


def _are_same(ours: Results, theirs: Results) -> bool:
    return np.array_equal(ours, theirs, equal_nan=True)


def _unseeded(player: Player, where: str, sign: str) -> OddsbookError:
    return OddsbookError(
        f"{where}: `{player.hook.name}` takes randomness that Oddsbook cannot seed, for {sign}. Draw from "
        "`rng`, `random` or `numpy.random`, or make your own generator once, at the top of the file."
    )


def _unrepeatable(player: Player, seed: int | list[int], games: int) -> OddsbookError:
    return _unseeded(player, player.place_of_unseeded_draw(seed, games), "the same seed gave two results")


def _require_seeded(play: Play, results: Results) -> None:
    """For games that read what earlier ones left behind: a fresh copy must follow the seed, and only that."""
    games = results.shape[1]
    with play.loaded() as player:
        # A notebook's function has no fresh copy, so there only a draw that is seen counts.
        if not _are_same(results, player.played(_FIRST_SEED, games)) and (
            play.file.live is None or player.place_of_unseeded_draw(_FIRST_SEED, games) != play.file.name
        ):
            raise _unrepeatable(player, _FIRST_SEED, games)
    with play.loaded() as player:
        if _are_same(results, player.played(_FIRST_SEED + 1, games)):
            raise _unseeded(player, play.file.name, "its games vary, but not with the seed")


def first_batch(play: Play, learns_names: bool = False, is_whole_game: bool = False) -> FirstBatch:
    with play.loaded() as player:
        if is_whole_game:
            player.hook.program.require_parameters_used()
        affordable = _affordable_games(player.work())
        player.names = _first_names(player, affordable) if learns_names else play.names
        games = min(MOST_FIRST_GAMES, max(FEWEST_BY_DEFAULT, affordable // _FIRST_BATCH_SHARE))
        after_others, are_flags = player.played(_FIRST_SEED, games), _are_flags(player, games)
    play = replace(play, names=player.names)
    with play.loaded() as player:
        results = player.played(_FIRST_SEED, games)
    if has_memory := not _are_same(results, after_others):
        _require_seeded(play, results)
    columns = list(map(column_of, results, are_flags))
    return FirstBatch(games, columns, affordable, list(play.names), has_memory)


def _parts(batch: FirstBatch, block: Block) -> Iterator[tuple[list[int], int]]:
    """The seed and the size of each part that is played at once: few enough for memory and for Ctrl-C."""
    most = max(1, min(_MOST_RESULTS_AT_ONCE // len(batch.columns), batch.affordable_games // 50))
    for done in range(0, block.games, most):
        yield [block.entropy, *block.position, done], min(most, block.games - done)


def _loads_quickly(player: Player) -> bool:
    return not player.uses_numba and player.loading_seconds <= _SLOW_LOAD_SECONDS


def _play_blocks(play: Play, batch: FirstBatch, blocks: Iterable[Block]) -> Iterator[tuple[int, list[Tally]]]:
    """The games of each part, and a tally for each name. No block depends on those played before it."""
    with ExitStack() as stack:
        player = None
        for block in blocks:
            if not player or batch.has_memory or _loads_quickly(player):
                stack.close()
                player = stack.enter_context(play.loaded())
            for seed, games in _parts(batch, block):
                results = player.played(seed, games)
                # An unseeded draw may be too rare for the first batch to show it.
                is_tested = block.position[-1] == 0 and not batch.has_memory
                if is_tested and not _are_same(results, player.played(seed, games)):
                    raise _unrepeatable(player, seed, games)
                yield games, list(map(tally_of, results, batch.columns))


def _play_of(spec: ExperimentSpec) -> Play:
    return Play(spec.rules_file, "play", spec.names)


def solve(spec: ExperimentSpec) -> Solution:
    """An experiment has no exact quantity. Its certificate says how it is to be played."""
    batch = first_batch(_play_of(spec), learns_names=spec.returns is None, is_whole_game=True)
    solution = Solution(dict.fromkeys(batch.returns or ["value"]), asdict(batch))
    for problem in spec.as_solved(solution).unknown_meanings():
        raise OddsbookError(f"{'.'.join(map(str, problem.path))}: {problem.message}")
    return solution


answer = solve


def experiments(spec: ExperimentSpec, solution: Solution) -> list[OwnGames]:
    spec = spec.as_solved(solution)
    batch = first_batch_of(spec, solution)

    def play(blocks: Iterable[Block]) -> Tallies:
        totals = dict.fromkeys([KEPT_GAMES, *spec.glossary], Tally())
        for games, tallies in _play_blocks(_play_of(spec), batch, blocks):
            add_into(totals, {KEPT_GAMES: Tally.of_event(tallies[0].games, games)})
            add_into(totals, dict(zip(spec.glossary, tallies, strict=True)))
        return {name: tally for name, tally in totals.items() if tally.games}

    return [OwnGames(play, batch.affordable_games)]


def own_simulation(
    file: RulesFile, function: str, names: tuple[str, ...] = (), must_keep: bool = True
) -> OwnGames:
    """The `play` key of a custom game: the user's own simulation, as a test of their states and moves."""
    own = Play(file, function, names)
    batch = first_batch(own)

    def play(blocks: Iterable[Block]) -> Tallies:
        parts = list(_play_blocks(own, batch, blocks))
        games, tally = sum(games for games, _ in parts), sum((tallies[0] for _, tallies in parts), Tally())
        if not tally.games and games >= batch.first_games and must_keep:
            raise OddsbookError(f"{file.name}: `{function}` returned None in all of {games:,} games.")
        return {OWN_PLAY: tally} if tally.games else {}

    return OwnGames(play, min(BLOCK_GAMES, batch.affordable_games))


def simulation_of_a_program(file: RulesFile, model: Model) -> OwnGames | None:
    """None if it cannot be played as an experiment, as when it has decisions or makes its own generator."""
    if not model.replayed or (model.move_counts > 1).any():
        return None
    try:
        return own_simulation(file, "play", model.returns, must_keep=False)
    except OddsbookError:
        return None


def _is_same_column(stored: Column, again: Column) -> bool:
    """On another machine, functions such as exp may differ in their last bit."""
    is_near = math.isclose(stored.mean, again.mean, rel_tol=1e-9, abs_tol=1e-9 * again.width)
    return is_near and replace(again, mean=stored.mean, centre=stored.centre) == stored


def replay(spec: ExperimentSpec, solution: Solution, audit: Audit) -> None:
    """Run the stored function, and confirm that it gives the stored first batch."""
    spec = spec.as_solved(solution)
    batch = first_batch_of(spec, solution)
    generator = np.random.Generator(np.random.SFC64()) if batch.plain_generator else Draws()
    with _play_of(spec).loaded(generator) as player:
        results = player.played(_FIRST_SEED, batch.first_games)
    for name, stored, row in zip(spec.glossary, batch.columns, results, strict=True):
        again = column_of(row, stored.is_chance)
        figures = {"games": batch.first_games, "stored_mean": stored.mean, "mean_again": again.mean}
        audit.require(
            "The same draws give the same results again", _is_same_column(stored, again), [name], **figures
        )

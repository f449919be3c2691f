"""Plays the stored strategy on the stored model: the one simulation of every game that has a model."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from oddsbook.config.custom import CustomSpec
from oddsbook.config.spec import Spec
from oddsbook.exact.addresses import name_in
from oddsbook.exact.columns import objects
from oddsbook.exact.rational import to_fraction
from oddsbook.exact.values import central
from oddsbook.model.model import Model, Question, firsts_of
from oddsbook.model.solved import Solved
from oddsbook.simulate.blocks import OwnGames, most_simulated_games
from oddsbook.simulate.play import Experiment
from oddsbook.simulate.stream import U64, Array, advance, compiled, cut_points
from oddsbook.simulate.tally import Tallies, Tally, add_into

_MOST_QUESTION_GAMES = 2_000_000
_MOST_PLAYER_GAMES = 1_000_000
_MOST_KEYS = 200
_LONG_RUN_MOVES = 100
# Rewards are split into digits of this many bits, so a 64-bit sum of one digit lasts 2^36 moves.
_DIGIT_BITS = 27
_BATCH_CELLS = 2**21
# Ctrl-C is noticed only between batches.
_BATCH_MOVES = 10**8
_MOVES_LAID_OUT_AT_ONCE = 2**15
_EVENT, _CONDITION = 1, 2


@compiled
def _play(
    stream: Array,
    firsts: Array,
    cuts: Array,
    targets: Array,
    prizes: Array,
    digits: Array,
    marks: Array,
    most_moves: int,
    states: Array,
    lengths: Array,
    totals: Array,
    seen: Array,
) -> None:
    """Play on from each of `states`. State s has the outcomes from `firsts[s]` up to `firsts[s + 1]`."""
    a, b, c, counter = stream[0], stream[1], stream[2], stream[3]
    width = digits.shape[1]
    for game in range(len(states)):
        state, length, lowest = states[game], 0, 0
        outcome, met = firsts[state], marks[state]
        count = firsts[state + U64(1)] - outcome
        while count and length != most_moves:
            word, a, b, c, counter = advance(a, b, c, counter)
            draw = word >> U64(1)
            # A bisection without a branch, which the processor could not predict.
            while count > 1:
                half = count >> 1
                outcome += half * np.int64(draw >= cuts[U64(outcome + half - 1)])
                count -= half
            prize, state = prizes[U64(outcome)], targets[U64(outcome)]
            lowest += digits[prize, 0]
            for place in range(1, width):
                totals[game, place] += digits[prize, place]
            met |= marks[state]
            outcome = firsts[state]
            count = firsts[state + U64(1)] - outcome
            length += 1
        states[game], lengths[game], totals[game, 0], seen[game] = state, length, lowest, met
    stream[0], stream[1], stream[2], stream[3] = a, b, c, counter


class Games(NamedTuple):
    """Of each game played: its last state, its length, the digits of its total, and the marks that it met."""

    last_states: Array
    lengths: Array
    totals: Array
    marks: Array


@dataclass(frozen=True)
class Board:
    """A Markov chain for the kernel. An outcome pays the row `prizes[outcome]` of `digits`, times `unit`."""

    firsts: Array
    cuts: Array
    targets: Array
    prizes: Array
    digits: Array
    unit: Fraction
    # For each state, bits that a game collects when it visits it.
    marks: Array
    mean_length: Fraction

    @classmethod
    def of(cls, chain: Model, mean_length: Fraction) -> "Board":
        """It pays nothing yet."""
        firsts = chain.first_outcome[chain.first_move].astype(np.int32)
        targets = chain.targets.astype(np.uint32)
        unpaid = np.zeros(len(targets), np.uint32), *_digits([0])
        return cls(firsts, _cuts(chain), targets, *unpaid, np.zeros(len(chain), np.uint8), mean_length)

    def paying(self, amounts: Array, amount_of: Array) -> "Board":
        """Outcome i pays `amounts[amount_of[i]]`."""
        is_paid = np.zeros(len(amounts), bool)
        is_paid[amount_of] = True
        prizes = (np.cumsum(is_paid) - 1).astype(np.uint32)[amount_of]
        digits, unit = _digits([*amounts[is_paid], 0])
        return replace(self, prizes=prizes, digits=digits, unit=unit)

    def batches(self, stream: Array, games: int) -> Iterator[Games]:
        by_moves = _BATCH_MOVES // (1 + self.mean_length)
        size = max(1, min(_BATCH_CELLS // self.digits.shape[1], by_moves))
        for played in range(0, games, size):
            yield self.play(stream, np.zeros(min(size, games - played), np.uint32))

    def play(self, stream: Array, starts: Array, most_moves: int = -1) -> Games:
        count = len(starts)
        totals = np.zeros((count, self.digits.shape[1]), np.int64)
        games = Games(starts.astype(np.uint32), np.zeros(count, np.int64), totals, np.zeros(count, np.uint8))
        layout = self.firsts, self.cuts, self.targets, self.prizes, self.digits, self.marks
        _play(stream, *layout, most_moves, *games)
        return games


def _cuts(chain: Model) -> Array:
    """For each outcome, the chance of it and of those before it in its move, out of 2^63 and rounded down."""
    cuts = np.empty(len(chain.targets), U64)
    for first in range(0, len(chain.first_outcome) - 1, _MOVES_LAID_OUT_AT_ONCE):
        ends = chain.first_outcome[first : first + _MOVES_LAID_OUT_AT_ONCE + 1]
        own, counts = slice(ends[0], ends[-1]), np.diff(ends)
        is_short = int(chain.weights[own].max()) * int(counts.max()) < 2**31
        weights = chain.weights[own].astype(U64) if is_short else objects(chain.weights[own])
        running, starts = np.cumsum(weights), firsts_of(counts)[:-1]
        below = running - np.repeat((running - weights)[starts], counts)
        scales = np.repeat(np.add.reduceat(weights, starts), counts)
        # Long division in two steps, so that short weights stay within 64 bits.
        cuts[own] = ((below << 31) // scales << 32) + (((below << 31) % scales) << 32) // scales
    return cuts


def _digits(rewards: Sequence[Any]) -> tuple[Array, Fraction]:
    """One row for each reward, lowest digit first, and their unit. Every digit has the reward's sign."""
    scale = math.lcm(*{int(reward.denominator) for reward in rewards})
    amounts = objects(int(reward.numerator) * (scale // int(reward.denominator)) for reward in rewards)
    sizes, signs = objects(map(abs, amounts)), np.where(amounts < 0, -1, 1)
    shifts = range(0, max(1, sizes.max().bit_length()), _DIGIT_BITS)
    digits = [(sizes >> shift & 2**_DIGIT_BITS - 1).astype(np.int64) * signs for shift in shifts]
    return np.column_stack(digits), Fraction(1, scale)


def _counted(rows: Array) -> list[tuple[int, int]]:
    """Each different number among rows of digits, with how often it occurs."""
    if rows.shape[1] == 1:
        numbers, times = np.unique(rows, return_counts=True)
        return list(zip(numbers.tolist(), times.tolist(), strict=True))
    counted = []
    for packed, count in Counter(rows.view(f"V{8 * rows.shape[1]}").ravel().tolist()).items():
        digits = memoryview(packed).cast("q")
        counted.append((sum(digit << _DIGIT_BITS * place for place, digit in enumerate(digits)), count))
    return counted


def _tallied(board: Board, tallies_of: Callable[[Games], Tallies], stream: Array, games: int) -> Tallies:
    tallies: Tallies = {}
    for batch in board.batches(stream, games):
        add_into(tallies, tallies_of(batch))
    return tallies


def _total(board: Board, games: Games) -> Tally:
    return Tally.of_results(_counted(games.totals), len(games.lengths), board.unit)


def _value_and_length(solved: Solved, board: Board, games: Games) -> Tallies:
    lengths = Tally.of_results(_counted(games.lengths[:, None]), len(games.lengths))
    tallies = {"value": _total(board, games), "expected_moves": lengths}
    return {name: tally for name, tally in tallies.items() if solved.is_exact or name in solved.bounds}


def _player_total(name: str, board: Board, games: Games) -> Tallies:
    return {f"player_values.{name}": _total(board, games)}


def _key_counter(solved: Solved, name: str, question: Question) -> Callable[[Array], Tallies]:
    """From the last states of some games to the tallies of a table's likeliest keys."""
    chances: Mapping[str, Any] = solved.numbers[name]
    likeliest = set(sorted(chances, key=lambda key: central(chances[key]), reverse=True)[:_MOST_KEYS])
    keys, table = [key for key in chances if key in likeliest], solved.table(question)
    numbers = np.full(len(solved.model), len(keys), np.uint8)
    for number, key in enumerate(keys):
        numbers[table.get(key, [])] = number

    def tallies_of(states: Array) -> Tallies:
        times = np.bincount(numbers[states], minlength=len(keys))
        return {f"{name}.{key}": Tally.of_event(times[n], len(states)) for n, key in enumerate(keys)}

    return tallies_of


def _question(solved: Solved, board: Board, name: str) -> Callable[[Array, int], Tallies]:
    """Only the games that meet the question's condition count."""
    question, start = solved.model.questions[name], Fraction(0)
    given = solved.condition(question)
    marks = np.full(len(board.marks), _CONDITION, np.uint8) * (given is None or given)
    if question.kind == "chance":
        marks[solved.marked(question).astype(bool)] |= _EVENT
    elif question.kind == "total":
        by_state = solved.marked(question)
        # States with one code have one amount, or 0 where play does not ask.
        codes = np.where(by_state.astype(bool), question.marks.codes.astype(np.int32) + 1, 0)
        amounts = np.zeros(codes.max() + 1, object)
        amounts[codes] = by_state
        board, start = board.paying(amounts, codes[board.targets]), to_fraction(by_state[0])
    else:
        count_keys = _key_counter(solved, name, question)

    def tallies_of(games: Games) -> Tallies:
        kept = (games.marks & _CONDITION) > 0
        if not (count := int(kept.sum())):
            return {}
        if question.kind == "chance":
            return {name: Tally.of_event(int(np.count_nonzero(games.marks[kept] & _EVENT)), count)}
        if question.kind == "total":
            results = [(total * board.unit + start, times) for total, times in _counted(games.totals[kept])]
            return {name: Tally.of_results(results, count)}
        return count_keys(games.last_states[kept])

    return partial(_tallied, replace(board, marks=marks), tallies_of)


def _long_run(solved: Solved) -> Experiment:
    """Start each game in a state drawn by the stored shares, and see where it is after many moves.

    If the shares are right they stay as they are, and the games are independent, as one long game is not.
    """
    board = Board.of(solved.chain, Fraction(_LONG_RUN_MOVES))
    cuts = np.array(cut_points(list(map(to_fraction, solved.certificate.totals["shares"]))), U64)
    counters = [_key_counter(solved, name, question) for name, question in solved.model.questions.items()]

    def play(stream: Array, games: int) -> Tallies:
        draws = np.random.default_rng(stream).integers(2**63, size=games, dtype=U64)
        ends = board.play(stream, np.searchsorted(cuts, draws, side="right"), _LONG_RUN_MOVES).last_states
        return {address: tally for count_keys in counters for address, tally in count_keys(ends).items()}

    return Experiment(play, _MOST_QUESTION_GAMES)


def _on_the_model(solved: Solved, headline: str) -> Iterator[Experiment]:
    if solved.model.never_ends:
        yield _long_run(solved)
        return
    if not solved.has_best_play or (most_games := most_simulated_games(solved)) == 0:
        return

    def capped(cap: int) -> int:
        return min(most_games or cap, cap)

    chain = solved.chain
    board = Board.of(chain, to_fraction(solved.certificate.totals["lengths"][0]))
    first = board.paying(chain.rewards[0], chain.payoff_of)
    yield Experiment(partial(_tallied, first, partial(_value_and_length, solved, first)), most_games)
    for name in chain.questions:
        is_headline = name == name_in(chain.questions, headline)
        yield Experiment(
            _question(solved, board, name), most_games if is_headline else capped(_MOST_QUESTION_GAMES)
        )
    for player, name in enumerate(chain.players if solved.is_exact else ()):
        own = board.paying(chain.rewards[player], chain.payoff_of)
        yield Experiment(
            partial(_tallied, own, partial(_player_total, name, own)), capped(_MOST_PLAYER_GAMES)
        )


def experiments(spec: Spec, solved: Solved) -> Iterator[Experiment | OwnGames]:
    """One at a time, so that only one question's layout is in memory."""
    yield from _on_the_model(solved, spec.headline)
    if isinstance(spec, CustomSpec) and spec.play:
        from oddsbook.simulate.experiments import own_simulation  # Only this runs the user's code.

        yield own_simulation(spec.rules_file, spec.play)
    elif isinstance(spec, CustomSpec) and solved.model.replayed:
        from oddsbook.simulate.experiments import simulation_of_a_program

        yield from filter(None, [simulation_of_a_program(spec.rules_file, solved.model)])

"""The one kernel for every game that is a Markov chain once its strategies are fixed."""

import math
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from oddsbook.exact.rational import to_fraction
from oddsbook.model.lottery import Reward
from oddsbook.model.strategy import Chain
from oddsbook.simulate.stream import U64, Array, advance, compiled
from oddsbook.simulate.tally import Tallies, Tally
from oddsbook.support.progress import Progress

# Rewards are split into digits of this many bits, so a 64-bit sum of one digit lasts 2^36 moves.
_DIGIT_BITS = 27
_BATCH_CELLS = 2**21
# Ctrl-C is noticed only between batches.
_BATCH_MOVES = 10**8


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
            if width > 1 and prize:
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
    """A chain as arrays. An outcome pays the row `prizes[outcome]` of `digits`, in units of `unit`."""

    firsts: Array
    cuts: Array
    targets: Array
    prizes: Array
    digits: Array
    unit: Fraction
    # For each state, bits that a game collects when it visits it.
    marks: Array
    mean_length: Fraction

    def batches(self, stream: Array, games: int) -> Iterator[Games]:
        by_moves = _BATCH_MOVES // (1 + self.mean_length)
        size = max(1, min(_BATCH_CELLS // self.digits.shape[1], by_moves))
        for played in range(0, games, size):
            yield self.play(stream, np.zeros(min(size, games - played), np.uint32))

    def play(self, stream: Array, starts: Array, most_moves: int = -1) -> Games:
        count = len(starts)
        totals = np.zeros((count, self.digits.shape[1]), np.int64)
        games = Games(starts.astype(np.uint32), np.zeros(count, np.int64), totals, np.zeros(count, np.uint8))
        _play(
            stream,
            self.firsts,
            self.cuts,
            self.targets,
            self.prizes,
            self.digits,
            self.marks,
            most_moves,
            *games,
        )
        return games

    def paying_on_arrival(self, amounts: Sequence[Reward]) -> "Board":
        """The same chain, in which entering a state pays its amount."""
        numbers: dict[Reward, int] = {0: 0}
        by_state = np.array([numbers.setdefault(amount, len(numbers)) for amount in amounts], np.uint32)
        digits, unit = _digits(list(numbers))
        return replace(self, prizes=by_state[self.targets], digits=digits, unit=unit)


def board_of(chain: Chain, mean_length: Fraction) -> Board:
    graph, progress = chain.graph, Progress("states laid out", len(chain.graph))
    cuts, targets, prizes = array("Q"), array("I"), array("I")
    prize_numbers: dict[Reward, int] = {0: 0}
    for state in chain.unfinished:
        following, lottery = chain.step(state)
        below = 0
        # Sorted, because the rules may list the outcomes in the order of a set.
        for target, reward, weight in sorted(zip(following, lottery.rewards, lottery.weights, strict=True)):
            below += weight
            cuts.append((below << 63) // lottery.scale)
            targets.append(target)
            prizes.append(prize_numbers.setdefault(reward, len(prize_numbers)))
        progress.reached(state)
    firsts = np.asarray(graph.first_outcome)[np.asarray(graph.first_move)]
    digits, unit = _digits(list(prize_numbers))
    arrays = np.asarray(cuts, U64), np.asarray(targets, np.uint32), np.asarray(prizes, np.uint32)
    return Board(firsts, *arrays, digits, unit, np.zeros(len(graph), np.uint8), mean_length)


def _digits(rewards: list[Reward]) -> tuple[Array, Fraction]:
    """One row for each reward, lowest digit first, and their unit. Every digit has the reward's sign."""
    exact = list(map(to_fraction, rewards))
    scale = math.lcm(*(reward.denominator for reward in exact))
    amounts = [int(reward * scale) for reward in exact]
    bits, mask = max(1, *(amount.bit_length() for amount in amounts)), 2**_DIGIT_BITS - 1
    rows = [
        [(abs(amount) >> shift & mask) * (-1 if amount < 0 else 1) for shift in range(0, bits, _DIGIT_BITS)]
        for amount in amounts
    ]
    return np.array(rows, np.int64), Fraction(1, scale)


def counted(rows: Array) -> list[tuple[int, int]]:
    """Each different number among rows of digits, with how often it occurs."""
    if rows.shape[1] == 1:
        numbers, times = np.unique(rows, return_counts=True)
        return list(zip(numbers.tolist(), times.tolist(), strict=True))
    counted = []
    for packed, count in Counter(rows.view(f"V{8 * rows.shape[1]}").ravel().tolist()).items():
        digits = memoryview(packed).cast("q")
        counted.append((sum(digit << _DIGIT_BITS * place for place, digit in enumerate(digits)), count))
    return counted


def play_for_value(board: Board, stream: Array, games: int) -> Tallies:
    value = moves = Tally()
    for batch in board.batches(stream, games):
        value += Tally.of_results(counted(batch.totals), len(batch.lengths), board.unit)
        moves += Tally.of_results(counted(batch.lengths[:, None]), len(batch.lengths))
    return {"value": value, "expected_moves": moves}

"""Deals hands and plays the stored strategies against each other."""

import math
from fractions import Fraction
from itertools import accumulate
from typing import Any

import numpy as np

from oddsbook.families.poker.plain_game import PlainGame
from oddsbook.families.poker.spec import PokerSpec
from oddsbook.model.solution import Solution
from oddsbook.simulate.play import Experiment
from oddsbook.simulate.stream import (
    OUTPUT,
    U64,
    WORDS_AT_ONCE,
    Array,
    compiled,
    cut_points,
    fill_below,
    pieces_of,
    renew_words,
)
from oddsbook.simulate.tally import Tallies, Tally
from oddsbook.support.kernels import kernel_part

_BATCH = WORDS_AT_ONCE


@kernel_part
def _name_hands(cards: Array, ends: Array, count: Any) -> None:
    """Replace each card by its hand. `ends` holds the running totals of the weights."""
    for game in range(count):
        low, high = 0, len(ends) - 1
        while low < high:
            middle = (low + high) >> 1
            low, high = (low, middle) if cards[game] < ends[middle] else (middle + 1, high)
        cards[game] = low


@kernel_part
def _act(
    stream: Array, hands: Array, cuts: Array, first_child: Array, places: Array, cells: Array, count: Any
) -> None:
    """One turn in every game. An ending is its own first child and passes no cut, so no game branches."""
    renew_words(stream, np.int64(count))
    words, cut = stream[OUTPUT:], cuts[0]
    size = U64(len(cut) // len(first_child))
    for game in range(count):
        place = places[game]
        cells[game] = cell = place * size + hands[game]
        places[game] = first_child[place] + U64(words[game] >> U64(1) >= cut[cell])
    for action in range(1, len(cuts)):
        cut = cuts[action]
        for game in range(count):
            places[game] += U64(words[game] >> U64(1) >= cut[cells[game]])


@compiled
def _play(
    stream: Array,
    pieces: Array,
    games: int,
    ends: Array,
    one_of_each: bool,
    one_deck: bool,
    cuts: Array,
    first_child: Array,
    turns: int,
    scratch: Array,
    counts: Array,
) -> None:
    """Count how often each position ends a game with A's hand lower, equal and higher."""
    first, second, places = scratch[0], scratch[1], scratch[2]
    for played in range(0, games, _BATCH):
        count = U64(min(_BATCH, games - played))
        fill_below(stream, pieces, ends[0, -1], first, count)
        fill_below(stream, pieces, ends[1, -1] - U64(one_deck), second, count)
        if one_deck:
            for game in range(count):
                second[game] += U64(second[game] >= first[game])
        if not one_of_each:
            _name_hands(first, ends[0], count)
            _name_hands(second, ends[1], count)
        for turn in range(turns):
            _act(stream, scratch[turn % 2], cuts, first_child, places, scratch[3], count)
        for game in range(count):
            counts[places[game], U64(first[game] > second[game]) + U64(first[game] >= second[game])] += 1
            places[game] = 0


def _card_ends(weights: list[Fraction]) -> list[int]:
    scale = math.lcm(*(weight.denominator for weight in weights))
    if sum(weights) * scale < 2**63:
        return list(accumulate(int(weight * scale) for weight in weights))
    total = sum(weights)
    return cut_points([weight / total for weight in weights])


def experiments(spec: PokerSpec, solution: Solution) -> list[Experiment]:
    positions = PlainGame(spec).positions
    number = {position.history: index for index, position in enumerate(positions)}
    widest = max(len(position.moves) for position in positions)
    cuts = np.full((widest - 1, len(positions), spec.hands), 2**63, dtype=U64)
    # The positions are in breadth-first order, so those after one decision are neighbours.
    first_child = np.arange(len(positions), dtype=U64)
    for index, position in enumerate(positions):
        if position.moves:
            chances = solution.quantities[f"strategy_{'ab'[position.mover]}"][position.history]
            first_child[index] = min(number[after.history] for after in position.moves.values())
            for hand in range(spec.hands):
                points = cut_points([chances[action][str(hand + 1)] for action in position.moves])
                cuts[: len(points) - 1, index, hand] = np.array(points[:-1], dtype=U64)
    flat_cuts = cuts.reshape(widest - 1, -1)
    ends = np.array([_card_ends(spec.weights_of(player)) for player in (0, 1)], dtype=U64)
    one_of_each = bool((ends == np.arange(1, spec.hands + 1)).all())
    turns = max(len(position.actions) for position in positions)

    def play(stream: Array, games: int) -> Tallies:
        scratch, counts = np.zeros((4, _BATCH), dtype=U64), np.zeros((len(positions), 3), dtype=int)
        pieces, one_deck = pieces_of(stream), spec.deal == "cards"
        _play(
            stream, pieces, games, ends, one_of_each, one_deck, flat_cuts, first_child, turns, scratch, counts
        )
        results, endings = [], {}
        for position, (lower, equal, higher) in zip(positions, counts.tolist(), strict=True):
            if not position.moves:
                paid_by_a, paid_by_b = position.pot
                if position.folded:
                    results.append((-paid_by_a if position.mover else paid_by_b, lower + equal + higher))
                else:
                    results += [(-paid_by_a, lower), (paid_by_b, higher)]
                endings[f"endings.{position.history}"] = Tally.of_event(lower + equal + higher, games)
        return {"value": Tally.of_results(results, games)} | endings

    return [Experiment(play)]

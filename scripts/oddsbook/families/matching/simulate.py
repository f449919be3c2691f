"""Deals one card at a time. Small decks are dealt in batches, and large ones singly."""

from typing import Any

import numpy as np

from oddsbook.families.matching.spec import MatchingSpec
from oddsbook.model.solution import Solution
from oddsbook.simulate.play import Experiment, curve_games
from oddsbook.simulate.stream import (
    OUTPUT,
    PIECES_AT_ONCE,
    U16,
    U32,
    U64,
    WORDS_AT_ONCE,
    Array,
    aligned_zeros,
    compiled,
    pieces_of,
    renew_pieces,
    renew_words,
)
from oddsbook.simulate.tally import Tallies, Tally
from oddsbook.support.kernels import kernel_part

U8 = np.uint8
_MOST_SORTED_RANKS = 32
# A multiple of the cache line, but no power of two, so that the rows use different cache sets.
_SORTED_BATCH = PIECES_AT_ONCE - 64


@compiled
def _deal_shuffled(
    stream: Array, games: int, deck: Array, chant: Array, to_the_end: bool, counts: Array
) -> None:
    """Count games by the card of their first match (0 for none), or `to_the_end` by their matches.

    One deck stays in the processor's cache. The Fisher-Yates shuffle is uniform from any starting
    order, so it needs no sorting between games.
    """
    renew_words(stream, WORDS_AT_ONCE)
    pieces, used = stream[OUTPUT:].view(U32), 0
    for _ in range(games):
        place = result = 0
        while place < len(chant):
            if used == len(pieces):
                renew_words(stream, WORDS_AT_ONCE)
                used = 0
            left = U64(len(deck) - place)
            product, used = pieces[U64(used)] * left, used + 1
            if U32(product) < left and U32(product) < U64(2**32) % left:
                continue  # Lemire's rejection, as in `renew_pieces`.
            top, drawn = U64(place), U64(place) + (product >> U64(32))
            card = deck[drawn]
            deck[drawn], deck[top] = deck[top], card
            place += 1
            if card == chant[top]:
                result = result + 1 if to_the_end else place
                if not to_the_end:
                    break
        counts[result] += U64(1)


@compiled
def _deal_sorted(
    stream: Array,
    pieces: Array,
    games: int,
    deck: Array,
    chant: Array,
    to_the_end: bool,
    scratch: Array,
    kept: Array,
    counts: Array,
) -> None:
    """The same, by taking a random card from a sorted deck. Small decks do that in vector instructions.

    `deck[r]` counts the cards below rank r. Row r of `left` does so for the cards left in each game.
    """
    draws, matches, left = scratch[0], scratch[1], scratch[2:]
    for played in range(0, games, len(draws)):
        held = alive = min(len(draws), games - played)
        for rank in range(len(deck)):
            row, cards = left[rank], deck[rank]
            for game in range(held):
                row[game] = cards
        for game in range(held):
            matches[game] = 0
        for place in range(len(chant)):
            undealt = U32(U16(deck[-1] - place))
            renew_pieces(stream, pieces, undealt, held)
            for game in range(held):
                draws[game] = U16(U32(pieces[game] * undealt) >> U32(16))
            low, high, unmatched = left[chant[place]], left[chant[place] + 1], U16(0)
            for game in range(held):
                matches[game] = so_far = U8(
                    matches[game] + U8((low[game] <= draws[game]) & (draws[game] < high[game]))
                )
                unmatched = U16(unmatched + U16(so_far == 0))
            for rank in range(1, len(deck)):
                for game in range(held):
                    left[rank, game] -= U8(draws[game] < left[rank, game])
            if to_the_end:
                continue
            counts[place + 1] += U64(alive - unmatched)
            alive = int(unmatched)
            if 3 * alive < held:
                held = _drop_the_lost(left, matches, kept, held)
                if not held:
                    break
        if to_the_end:
            for game in range(held):
                counts[matches[game]] += U64(1)
        else:
            counts[0] += U64(alive)


@kernel_part
def _drop_the_lost(left: Array, matches: Array, kept: Array, held: int) -> Any:
    alive = U64(0)
    for game in range(held):
        kept[alive] = game
        alive += U64(matches[game] == 0)
        matches[game] = 0
    for rank in range(1, len(left)):
        row = left[rank]
        for slot in range(alive):
            row[slot] = row[kept[slot]]
    return np.int64(alive)


def experiments(spec: MatchingSpec, _solution: Solution | None) -> list[Experiment]:
    # Jokers are rank 0.
    rank_type, copies = np.min_scalar_type(spec.ranks), [spec.jokers, *spec.copies_by_rank.values()]
    chant = np.resize(np.array(spec.verse, dtype=rank_type), spec.dealt)

    def count(stream: Array, games: int, to_the_end: bool) -> list[int]:
        counts = np.zeros(spec.dealt + 1, dtype=U64)
        if spec.deck < 2**8 and spec.ranks <= _MOST_SORTED_RANKS:
            below = np.cumsum([0, *copies]).astype(U8)
            scratch = aligned_zeros((2 + len(below)) * _SORTED_BATCH, U8).reshape(-1, _SORTED_BATCH)
            pieces, kept = pieces_of(stream), np.zeros(_SORTED_BATCH, U16)
            _deal_sorted(stream, pieces, games, below, chant, to_the_end, scratch, kept, counts)
        else:
            deck = np.repeat(np.arange(len(copies), dtype=rank_type), copies)
            _deal_shuffled(stream, games, deck, chant, to_the_end, counts)
        return list(map(int, counts))

    def stop_at_a_match(stream: Array, games: int) -> Tallies:
        counts, cards = count(stream, games, to_the_end=False), range(1, spec.first_match_rows + 1)
        curve = {f"first_match.{card}": Tally.of_event(counts[card], games) for card in cards}
        return {"win_probability": Tally.of_event(counts[0], games)} | curve

    def count_all_matches(stream: Array, games: int) -> Tallies:
        counts, rows = count(stream, games, to_the_end=True), range(spec.distribution_rows)
        curve = {f"match_distribution.{matches}": Tally.of_event(counts[matches], games) for matches in rows}
        return {"mean_matches": Tally.of_results(enumerate(counts), games)} | curve

    return [Experiment(stop_at_a_match), Experiment(count_all_matches, curve_games(spec.dealt))]

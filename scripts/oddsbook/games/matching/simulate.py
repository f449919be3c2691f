"""Shuffles and deals, one card at a time.

A batch of decks advances together, so no loop branches on a card. The Fisher-Yates shuffle is
uniform from any starting order, so a deck needs no sorting between games.
"""

import numpy as np

from oddsbook.games.matching.spec import MatchingSpec
from oddsbook.simulation.play import Experiment, curve_games
from oddsbook.simulation.stream import SPARE, U64, Array, compiled, fill_below
from oddsbook.simulation.tally import Tallies, Tally
from oddsbook.solution import Solution


@compiled
def _play(
    stream: Array, games: int, decks: Array, chant: Array, to_the_end: bool, scratch: Array, counts: Array
) -> None:
    """Count games by the card of their first match (0 for none), or `to_the_end` by their matches."""
    draws, starts, matches = scratch[0], scratch[1], scratch[2]
    batch = len(draws) - SPARE
    size = len(decks) // batch
    for played in range(0, games, batch):
        alive = U64(min(batch, games - played))
        for game in range(alive):
            starts[game], matches[game] = game * size, 0
        for place in range(len(chant)):
            fill_below(stream, U64(size - place), draws, alive)
            undealt, called, survivors = decks[place:], chant[place], U64(0)
            if to_the_end:
                for game in range(alive):
                    top, drawn = U64(starts[game]), U64(starts[game]) + draws[game]
                    card = undealt[drawn]
                    undealt[drawn], undealt[top] = undealt[top], card
                    matches[game] += card == called
                continue
            for game in range(alive):
                top, drawn = U64(starts[game]), U64(starts[game]) + draws[game]
                card = undealt[drawn]
                undealt[drawn], undealt[top] = undealt[top], card
                starts[survivors] = top
                survivors += U64(card != called)
            counts[place + 1] += alive - survivors
            alive = survivors
            if not alive:
                break
        for game in range(alive):
            counts[matches[game]] += U64(1)


def experiments(spec: MatchingSpec, _solution: Solution | None) -> list[Experiment]:
    rank_type = np.min_scalar_type(spec.ranks)
    deck = np.repeat(np.arange(spec.ranks + 1, dtype=rank_type), [spec.jokers, *spec.copies_by_rank.values()])
    chant = np.resize(np.array(spec.verse, dtype=rank_type), spec.dealt)
    # The decks of a batch should stay in the processor's cache.
    batch = min(768, max(16, 2**19 // deck.nbytes))

    def count(stream: Array, games: int, to_the_end: bool) -> list[int]:
        scratch, counts = np.zeros((3, batch + SPARE), dtype=np.uint32), np.zeros(spec.dealt + 1, dtype=U64)
        _play(stream, games, np.tile(deck, batch), chant, to_the_end, scratch, counts)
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

"""A matching game as a deal: the state is only the number of cards that were turned over."""

from typing import cast

from oddsbook.families.matching.spec import MatchingSpec
from oddsbook.model.deal import Deal
from oddsbook.model.lottery import Lottery
from oddsbook.model.state_graph import NO_MOVES, Menu, StateGraph
from oddsbook.publish.play.playable import MOST_OUTCOMES, MOST_STATES, Playable
from oddsbook.results.stored import StoredGame

_DEAL = Menu(("Deal",))


def playable(game: StoredGame) -> Playable | None:
    spec = cast(MatchingSpec, game.spec)
    deck = {str(rank): copies for rank, copies in spec.copies_by_rank.items() if copies}
    if spec.jokers:
        deck["joker"] = spec.jokers
    if spec.dealt > MOST_STATES or spec.dealt * len(deck) > MOST_OUTCOMES:
        return None
    graph, words, verse = StateGraph(), [], spec.verse
    won, lost = spec.dealt, spec.dealt + 1
    for place in range(spec.dealt):
        call = str(verse[place % len(verse)])
        targets = [lost if card == call else place + 1 for card in deck]
        rewards = tuple(int(target == won) for target in targets)
        graph.add_state(_DEAL, [(targets, Lottery(tuple(deck.values()), spec.deck, rewards))])
        graph.states.append(f"Card {place + 1} of {spec.dealt}: you call “{call}”.")
        words.append([f"called {call}, dealt {card}" for card in deck])
    for ending in ("No card matched: you win.", "A match: you lose."):
        graph.add_state(NO_MOVES, ())
        graph.states.append(ending)
    value = game.solution.at("win_probability")
    return Playable(Deal(graph, list(deck.values())), [value], str, outcome_words=words)

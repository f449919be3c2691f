"""A matching game as a deal: the state is only the number of cards that were turned over."""

from typing import cast

from oddsbook.families.matching.spec import MatchingSpec
from oddsbook.model.builder import Builder, Named
from oddsbook.model.model import OVER, Menu
from oddsbook.publish.play.playable import MOST_OUTCOMES, MOST_STATES, TOO_LARGE, Playable
from oddsbook.results.stored import StoredGame

_DEAL = Menu(("Deal",))


def playable(game: StoredGame) -> Playable | str:
    spec = cast(MatchingSpec, game.spec)
    deck = {str(rank): copies for rank, copies in spec.copies_by_rank.items() if copies}
    if spec.jokers:
        deck["joker"] = spec.jokers
    if spec.dealt > MOST_STATES or spec.dealt * len(deck) > MOST_OUTCOMES:
        return TOO_LARGE
    builder, states, verse = Builder(), [], spec.verse
    lost = spec.dealt + 1
    for place in range(spec.dealt):
        call, is_last = str(verse[place % len(verse)]), place + 1 == spec.dealt
        targets = [lost if card == call else place + 1 for card in deck]
        rewards = [Named(int(is_last and card != call), f"called {call}, dealt {card}") for card in deck]
        builder.add_move(list(deck.values()), targets, rewards)
        builder.end_state(_DEAL)
        states.append(f"Card {place + 1} of {spec.dealt}: you call “{call}”.")
    for ending in ("No card matched.", "That card matches your call."):
        builder.end_state(OVER)
        states.append(ending)
    value = game.solution.at("win_probability")
    return Playable(builder.model(words=states), None, [value], list(deck.values()))

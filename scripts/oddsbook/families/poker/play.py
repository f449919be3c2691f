"""A poker game as a game tree, with the stored strategies."""

from itertools import product
from typing import cast

import numpy as np

from oddsbook.families.poker.article import situation
from oddsbook.families.poker.plain_game import PlainGame
from oddsbook.families.poker.spec import PokerSpec
from oddsbook.model.builder import Builder
from oddsbook.model.model import OVER, InformationSet, Marks, Menu, Model
from oddsbook.model.solved import Play
from oddsbook.model.strategy import Strategy
from oddsbook.publish.play.playable import MOST_STATES, TOO_LARGE, Playable, checked_values
from oddsbook.results.stored import StoredGame

# A player's hand, and the history.
_Seen = tuple[int, str]


def _information_sets(plain: PlainGame) -> dict[_Seen, InformationSet]:
    sets: dict[_Seen, InformationSet] = {}
    numbers: dict[_Seen, int] = {}
    for position in plain.positions:
        player = position.mover
        for hand in sorted({hands[player] for hands in plain.deals}) if position.moves else ():
            previous = None
            if choice := position.last_choice(player):
                history, action = choice
                previous = numbers[hand, history], sets[hand, history].choices.index(action)
            words = f"Holding {hand + 1}, {situation(position.actions)}."
            numbers[hand, position.history] = len(sets)
            sets[hand, position.history] = InformationSet(player, tuple(position.moves), previous, words, {})
    return sets


def _tree(plain: PlainGame, sets: dict[_Seen, InformationSet]) -> Model:
    """State 0 is the deal. Then comes the whole betting tree for each pair of hands."""
    places = list(product(plain.deals, plain.positions))
    states = {(hands, position.actions): state for state, (hands, position) in enumerate(places, 1)}
    numbers, builder = {seen: number for number, seen in enumerate(sets)}, Builder(("A", "B"))
    builder.add_state(Menu(("The deal",)), [[(p, states[hands, ()], 0) for hands, p in plain.deals.items()]])
    set_of, words, shown = [-1], [""], [""]
    for hands, position in places:
        for after in position.moves.values():
            builder.add_move(
                [1], [states[hands, after.actions]], [0 if after.moves else after.winnings(hands)]
            )
        builder.end_state(Menu.turn(position.mover, position.moves) if position.moves else OVER)
        set_of.append(numbers.get((hands[position.mover], position.history), -1))
        a, b = hands
        words.append(f"A holds {a + 1}, and B holds {b + 1}.")
        # A hand that ends in a fold is not shown.
        shown.append("" if position.moves or position.folded else f"A shows {a + 1}, and B shows {b + 1}.")
    return builder.model(
        words=words,
        information_sets=list(sets.values()),
        set_of=np.array(set_of)[:, None],
        state_words=Marks(list(shown), np.arange(len(shown))),
    )


def playable(game: StoredGame) -> Playable | str:
    plain = PlainGame(cast(PokerSpec, game.spec))
    if plain.spec.hands**2 * len(plain.positions) > MOST_STATES:
        return TOO_LARGE
    sets = _information_sets(plain)
    model = _tree(plain, sets)
    strategies = [plain.solved_strategy(player, game.solution.quantities) for player in (0, 1)]
    behaviour = []
    for (hand, history), known in sets.items():
        chances = [strategies[known.player][history][action][hand] for action in known.choices]
        behaviour.append({index: chance for index, chance in enumerate(chances) if chance})
    play = Play(Strategy.of_behaviour(model, behaviour), [])
    return Playable(model, play, checked_values(game.solution, model.players))

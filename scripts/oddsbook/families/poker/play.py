"""A poker game as a game tree, with the stored strategies."""

from typing import cast

import numpy as np

from oddsbook.families.poker.article import situation
from oddsbook.families.poker.exports import deals, winnings
from oddsbook.families.poker.plain_game import PlainGame
from oddsbook.families.poker.spec import PokerSpec, history_name
from oddsbook.model.builder import Builder
from oddsbook.model.model import OVER, Choice, InformationSet, Marks, Menu, Model
from oddsbook.model.solved import Play
from oddsbook.model.strategy import Strategy
from oddsbook.publish.play.playable import MOST_STATES, TOO_LARGE, Playable, checked_values
from oddsbook.results.stored import StoredGame

# A player's hand, and the actions so far.
_Seen = tuple[int, tuple[str, ...]]


def _information_sets(rules: PlainGame, hands: list[tuple[int, int]]) -> dict[_Seen, InformationSet]:
    sets: dict[_Seen, InformationSet] = {}
    # Each player's last choice on the way to a position, by their hand.
    latest: dict[tuple[int, _Seen], Choice | None] = {}
    for position in rules.positions:
        for player in (0, 1) if position.moves else ():
            for hand in sorted({pair[player] for pair in hands}):
                previous, is_turn = latest.get((player, (hand, position.actions))), player == position.mover
                is_turn &= len(position.moves) > 1
                for index, after in enumerate(position.moves.values()):
                    latest[player, (hand, after.actions)] = (len(sets), index) if is_turn else previous
                if is_turn:
                    words = f"Holding {hand + 1}, {situation(position.actions)}."
                    choices = tuple(map(str, position.moves))
                    sets[hand, position.actions] = InformationSet(player, choices, previous, words, {})
    return sets


def _tree(rules: PlainGame) -> tuple[Model, list[_Seen]]:
    """With what is seen in each information set."""
    chances = deals(rules.spec)
    places = [(hands, position) for hands in chances for position in rules.positions]
    nodes = {(hands, position.actions): node for node, (hands, position) in enumerate(places, 1)}
    sets = _information_sets(rules, list(chances))
    numbers, builder, set_of = {seen: number for number, seen in enumerate(sets)}, Builder(("A", "B")), [-1]
    builder.add_state(Menu(("The deal",)), [[(p, nodes[hands, ()], 0) for hands, p in chances.items()]])
    for hands, position in places:
        for after in position.moves.values():
            builder.add_move(
                [1], [nodes[hands, after.actions]], [0 if after.moves else winnings(after, hands)]
            )
        builder.end_state(Menu.turn(position.mover, map(str, position.moves)) if position.moves else OVER)
        set_of.append(numbers.get((hands[position.mover], position.actions), -1))
    words = ["", *(f"A holds {a + 1}, and B holds {b + 1}." for (a, b), _ in places)]
    # A hand that ends in a fold is not shown.
    shown = [
        "",
        *(
            f"A shows {a + 1}, and B shows {b + 1}." * (not at.moves and not at.folded)
            for (a, b), at in places
        ),
    ]
    known = {
        "information_sets": list(sets.values()),
        "set_of": np.array(set_of)[:, None],
        "state_words": Marks(list(shown), np.arange(len(shown))),
    }
    return builder.model(words=words, **known), list(sets)


def playable(game: StoredGame) -> Playable | str:
    rules = PlainGame(cast(PokerSpec, game.spec))
    if rules.spec.hands**2 * len(rules.positions) > MOST_STATES:
        return TOO_LARGE
    (model, sights), stored = _tree(rules), game.solution.quantities
    strategies = [rules.strategy(player, stored[f"strategy_{'ab'[player]}"]) for player in (0, 1)]
    behaviour = []
    for known, (hand, actions) in zip(model.information_sets, sights, strict=True):
        by_action = strategies[known.player][history_name(actions)]
        chances = [by_action[action][hand] for action in known.choices]
        behaviour.append({index: chance for index, chance in enumerate(chances) if chance})
    play = Play(Strategy.of_behaviour(model, behaviour), [])
    return Playable(model, play, checked_values(game.solution, model.players))

"""A poker game as a game tree, with the stored strategies."""

from collections.abc import Hashable
from typing import cast

from flint import fmpq

from oddsbook.check.unfolding import unfold_plainly
from oddsbook.exact.rational import to_fmpq
from oddsbook.families.poker.article import situation
from oddsbook.families.poker.exports import deals, winnings
from oddsbook.families.poker.plain_game import PlainGame
from oddsbook.families.poker.spec import PokerSpec, history_name
from oddsbook.model.behaviour import played
from oddsbook.model.game_tree import HiddenGame
from oddsbook.model.lottery import Lottery
from oddsbook.model.state_graph import NO_MOVES, Menu, StateGraph
from oddsbook.publish.play.playable import MOST_STATES, Playable, checked_values
from oddsbook.results.stored import StoredGame
from oddsbook.support.errors import OddsbookError

# Both hands, or the one that a player sees, with the actions so far. The state before the deal is None.
_State = tuple[tuple[int, int], tuple[str, ...]]
_Seen = tuple[int, tuple[str, ...]]


def _hidden_game(rules: PlainGame) -> HiddenGame:
    chances = deals(rules.spec)
    places = [(hands, position) for hands in chances for position in rules.positions]
    graph = StateGraph([None, *((hands, position.actions) for hands, position in places)], ("A", "B"))
    numbers = {state: number for number, state in enumerate(graph.states)}
    dealing = Lottery.of(list(map(to_fmpq, chances.values())), [0] * len(chances))
    graph.add_state(Menu(("The deal",)), [([numbers[hands, ()] for hands in chances], dealing)])
    for hands, position in places:
        moves = []
        for after in position.moves.values():
            reward = fmpq(0) if after.moves else to_fmpq(winnings(after, hands))
            moves.append(([numbers[hands, after.actions]], Lottery((1,), 1, (reward,))))
        graph.add_state(Menu(tuple(position.moves), (position.mover,)) if moves else NO_MOVES, moves)

    def sees(state: int, player: int) -> _Seen:
        hands, actions = graph.states[state]
        return hands[player], actions

    return HiddenGame(graph, sees, lambda _, fault: OddsbookError(fault), len(graph))


def _state_words(state: _State | None) -> str:
    return f"A holds {state[0][0] + 1}, and B holds {state[0][1] + 1}." if state else ""


def _seen_words(seen: Hashable) -> str:
    hand, actions = cast(_Seen, seen)
    return f"You hold {hand + 1}, {situation(actions)}."


def playable(game: StoredGame) -> Playable | None:
    rules = PlainGame(cast(PokerSpec, game.spec))
    if rules.spec.hands**2 * len(rules.positions) > MOST_STATES:
        return None
    tree, stored = unfold_plainly(_hidden_game(rules)), game.solution.quantities
    strategies = [rules.strategy(player, stored[f"strategy_{'ab'[player]}"]) for player in (0, 1)]
    behaviour = []
    for known in tree.information_sets:
        hand, actions = cast(_Seen, known.seen)
        by_action = strategies[known.player][history_name(actions)]
        chances = [by_action[str(action)][hand] for action in known.choices]
        behaviour.append({index: chance for index, chance in enumerate(chances) if chance})
    # Only the deal has something to add to the action's own name.
    words = [() if move == 0 else ("",) for move in range(len(tree.graph.lotteries))]
    values = checked_values(game.solution, tree.graph.players)
    return Playable(played(tree, behaviour), values, _state_words, _seen_words, words)

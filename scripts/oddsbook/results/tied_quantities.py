"""What a solved game's quantities can be, over all the ways to settle its ties."""

import math
from collections.abc import Callable, Hashable
from fractions import Fraction
from typing import Any

from oddsbook.exact.addresses import resolve
from oddsbook.exact.quantity import Quantity
from oddsbook.exact.rational import to_fmpq, to_fraction
from oddsbook.exact.values import Bounds
from oddsbook.model.lottery import Reward
from oddsbook.model.questions import Asked, Chance, Total
from oddsbook.model.solution import Solution
from oddsbook.model.solved_game import SolvedGame
from oddsbook.model.strategy import Chain
from oddsbook.results.tie_breaks import value_range
from oddsbook.results.tied_play import Solve, TiedPlay, tied_play
from oddsbook.results.verdicts import Optima, Published
from oddsbook.support.errors import OddsbookError

_OF_THE_RULES = (
    "states",
    "choice_states",
    "has_cycles",
    "explored_states",
    "undecided_states",
    "simple_rule_value",
    "simple_rule_tests",
)
_OF_THE_VALUES = ("value", "player_values", "opening_worths", "tie_states", "tie_conflicts")
_NEVER_NEGATIVE = ("variance", "expected_moves", "moves_variance", "reached_states", "reward_remainder")

Extremes = tuple[Fraction | None, Fraction | None]


def depends_on_play(solution: Solution, name: str) -> bool:
    """False where that is clear without the game. Ties move values only between non-opponents."""
    if name in _OF_THE_RULES or solution.quantities.get("choice_states") == 0:
        return False
    if name == "opening_worths" and solution.quantities.get("tie_states") is None:
        return True  # With hidden information, a move's worth rests on the opponent's strategy.
    return name not in _OF_THE_VALUES or bool(solution.quantities.get("tie_conflicts"))


def optima_of(
    game: SolvedGame,
    solution: Solution,
    address: str,
    quantity: Quantity,
    near: Published,
    solve: Solve,
    ask: Callable[[Chain], Asked] | None = None,
) -> Optima | None:
    """`ask` puts the quantity's question, if it is one, to the states of a chain."""
    (name, *entry), stored = resolve(solution.numbers, address)
    extremes: Extremes = (None, None)
    is_tight = False
    if not any(menu.choosers for menu in game.graph.menus):
        return None
    if game.player_values is not None and not solution.quantities.get("tie_states"):
        return None
    if game.is_exact and game.player_values is None:
        play = tied_play(game, solve)
        if play.is_unique:
            return None
        if isinstance(stored, Fraction):
            extremes, is_tight = _of_question(play, ask, entry) if ask else _of_quantity(play, name, entry)
            is_tight = is_tight and play.is_tight
    elif game.player_values is not None and name in ("value", "player_values"):
        extremes = value_range(game.graph, game.graph.players.index(entry[0]) if entry else 0)
    least, most = extremes
    attained = [end for end in (*extremes, stored) if isinstance(end, Fraction)] if is_tight else []
    spans = [Bounds(min(attained), max(attained))] if attained else []
    if least is None and (quantity.is_chance or name in _NEVER_NEGATIVE):
        least = Fraction(0)
    if most is None and quantity.is_chance:
        most = Fraction(1)
    if least is not None and most is not None:
        return Optima(spans, [Bounds(least, most)])
    if least is not None and near.high < least:
        return Optima(spans, [Bounds(least, least)])
    if most is not None and near.low > most:
        return Optima(spans, [Bounds(most, most)])
    return Optima(spans, None)


def _of_total(play: TiedPlay, worth: Callable[[Reward], Reward], counts_moves: bool = False) -> Extremes:
    """Of the mean of a function of the total reward, or of the number of moves."""

    def step(total: Any, left: int | None, entered: int, reward: Reward) -> tuple[Hashable, Reward]:
        total += int(left is not None) if counts_moves else reward
        return (to_fmpq(total), 0) if play.moves[entered] else (None, worth(total))

    return play.extremes(step, 0)


def _of_quantity(play: TiedPlay, name: str, entry: list[str]) -> tuple[Extremes, bool]:
    """The least and the most, and whether they are attained or only bounds."""
    values = play.game.values
    if name == "expected_moves":
        return play.extremes(lambda _, left, *__: (None, int(left is not None))), True
    if name == "variance" and play.game.tree is None:
        # The total so far plus the value of the rest is a martingale, so the squares of its steps add up.
        def surprise(_: Hashable, left: int | None, entered: int, reward: Reward) -> tuple[None, Reward]:
            return None, 0 if left is None else (reward + values[entered] - values[left]) ** 2

        return play.extremes(surprise), True
    if name == "variance":
        return _of_total(play, lambda total: (total - values[0]) ** 2), True
    if name == "reward_distribution":
        amount = to_fmpq(entry[0])
        return _of_total(play, lambda total: int(total == amount)), True
    if name == "moves_variance":
        (shortest, longest), _ = _of_quantity(play, "expected_moves", [])
        least, most = _of_total(play, lambda moves: moves**2, counts_moves=True)
        if shortest is not None and longest is not None and least is not None and most is not None:
            return (max(Fraction(0), least - longest**2), most - shortest**2), shortest == longest
    if name == "reward_median":
        # A median is within one standard deviation of the mean.
        (_, widest), _ = _of_quantity(play, "variance", [])
        if widest is not None:
            mean, reach = to_fraction(values[0]), math.isqrt(math.ceil(widest)) + 1
            return (mean - reach, mean + reach), False
    if name == "reached_states":
        return (Fraction(1), Fraction(len(play.moves))), False
    return (None, None), False


def _of_question(play: TiedPlay, ask: Callable[[Chain], Asked], entry: list[str]) -> tuple[Extremes, bool]:
    try:
        asked = ask(play.chain)
    except OddsbookError:  # The function was not written for the states that only other strategies meet.
        return (None, None), False
    if isinstance(asked, Total):
        if asked.given:
            return (None, None), False
        return play.extremes(lambda _, __, entered, ___: (None, asked.amounts.get(entered, 0))), True
    event = asked.event.states if isinstance(asked, Chance) else frozenset(asked.states[entry[0]])
    if asked.given is None:
        return _of_visiting(play, event), True
    least, most = _of_visiting(play, event, asked.given.states)
    rarest, commonest = _of_visiting(play, asked.given.states)
    if least is None or most is None or rarest is None or not commonest:
        return (None, None), False
    return (least / commonest, min(Fraction(1), most / rarest) if rarest else None), rarest == commonest


def _of_visiting(play: TiedPlay, *events: frozenset[int]) -> Extremes:
    """Of the chance that play visits a state of each event."""

    def step(seen: Any, _: int | None, entered: int, __: Reward) -> tuple[Hashable, Reward]:
        now = tuple(was or entered in event for was, event in zip(seen, events, strict=True))
        return now, int(all(now) and not all(seen))

    return play.extremes(step, (False,) * len(events))

"""Names each mistake in what `moves` returns, and puts its rarer forms in the usual one.

The usual form is a dict of lists of tuples, with ints and Fractions, and no outcome of chance 0.
"""

import math
import numbers
from collections.abc import Hashable, Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Any, cast

from oddsbook.exact.rational import to_fmpq, to_text
from oddsbook.frontends.loading import described
from oddsbook.frontends.rules.game import Rules
from oddsbook.frontends.rules.labels import move_key
from oddsbook.frontends.rules.states import state_fault
from oddsbook.model.lottery import Lottery, Reward
from oddsbook.support.errors import clipped

_OUTCOME = "(probability, next state, reward)"
# Of a generator: outcomes, each counted once more for every 64 bits of its chance.
_MOST_GENERATED = 2_000_000

Exact = int | Fraction
Outcome = tuple[Exact, Any, Exact | tuple[Exact, ...]]
Offered = dict[Hashable, list[Outcome]]


class _Mistake(Exception):
    """A fault in one move, before its place is known."""


def usual_form(rules: Rules, state: Any, offered: Any) -> Offered:
    if not isinstance(offered, Mapping):
        expected = "a dict from each move's name to its outcomes, or {} when the game is over"
        raise rules.moves.mistake(f"`moves` returned {described(offered)}. Expected {expected}", state)
    moves = {}
    for name in sorted(offered, key=move_key):
        try:
            moves[name] = _outcomes(_as_list(rules, state, offered[name]), len(rules.settings.players))
        except _Mistake as fault:
            raise rules.moves.mistake(str(fault), state, move=name) from None
    return moves


def asked_afresh(rules: Rules, state: Any) -> Offered:
    return usual_form(rules, state, rules.moves(state))


def _as_list(rules: Rules, state: Any, listed: Any) -> list[Any]:
    if isinstance(listed, list | tuple):
        return list(listed)
    if not isinstance(listed, Iterator):
        raise _Mistake(f"the outcomes are {described(listed)}. Expected a list of {_OUTCOME}")
    outcomes: list[Any] = []
    size = 0
    while size <= _MOST_GENERATED:
        try:
            outcome = next(listed)
        except StopIteration:
            return outcomes
        except (Exception, SystemExit) as error:
            raise rules.moves.raised(error, state) from None
        if not isinstance(outcome, tuple | list) or len(outcome) != 3:
            giver = f"the outcomes are the {type(listed).__name__}"
            raise _Mistake(f"{giver}, which gives {described(outcome)}. Expected {_OUTCOME}")
        outcomes.append(outcome)
        size += 1 + _exact(outcome[0], "probability").denominator.bit_length() // 64
    raise _Mistake("the outcomes seem to have no end. Give a state one toss, and let the next state go on")


def _outcomes(listed: list[Any], players: int) -> list[Outcome]:
    outcomes: list[Outcome] = []
    for outcome in listed:
        if not isinstance(outcome, tuple | list) or len(outcome) != 3:
            raise _Mistake(f"an outcome is {described(outcome)}. Expected a list of {_OUTCOME}")
        chance = _exact(outcome[0], "probability")
        if chance.numerator < 0:
            raise _Mistake(f"the probability {clipped(to_text(chance))} is negative")
        if chance:
            if fault := state_fault(outcome[1]):
                raise _Mistake(f"the next state {fault}")
            outcomes.append((chance, outcome[1], _reward(outcome[2], players)))
    if (total := sum(to_fmpq(chance) for chance, _, _ in outcomes)) != 1:
        raise _Mistake(f"the probabilities sum to {clipped(str(total))}, not 1")
    return outcomes


def _is_exact(number: Any) -> bool:
    """`Fraction` keeps NumPy's integers as they are, and then cannot be hashed."""
    if type(number) is Fraction:
        return type(number.numerator) is int and type(number.denominator) is int
    return type(number) is int


def _exact(number: Any, role: str) -> int | Fraction:
    if _is_exact(number):
        return cast(Exact, number)
    if isinstance(number, numbers.Rational):
        top, bottom = int(number.numerator), int(number.denominator)
        return top if bottom == 1 else Fraction(top, bottom)
    if type(number).__name__ in ("bool", "bool_"):  # NumPy's, which is no number to Python.
        return int(number)
    if isinstance(number, numbers.Real):
        raise _Mistake(f"the {role} {number} is a float, which is not exact. Write Fraction(1, 6), not 1 / 6")
    raise _Mistake(f"the {role} is {described(number)}. Expected an int or a Fraction, in {_OUTCOME}")


def _reward(reward: Any, players: int) -> Any:
    if not isinstance(reward, tuple | list):
        if (amount := _exact(reward, "reward")) and players > 2:
            raise _Mistake(
                f"the reward is one number. With {players} players, give a tuple with a number for each"
            )
        return amount
    if not players:
        raise _Mistake(f"the reward is {described(reward)}. A number for each player needs the key `players`")
    if len(reward) != players:
        raise _Mistake(
            f"the reward is {described(reward)}. Expected a number for each of the {players} players"
        )
    return tuple(_exact(share, "reward") for share in reward)


def as_reward(number: int | Fraction) -> Reward:
    return int(number.numerator) if number.denominator == 1 else to_fmpq(number)


def payoffs_of(rewards: Iterable[Any], players: int) -> tuple[tuple[Reward, ...], ...]:
    """Each player's share of each reward. One number is what the first gains and the second loses."""
    shares = (reward if type(reward) is tuple else (reward, *[-reward] * (players - 1)) for reward in rewards)
    return tuple(tuple(map(as_reward, payoff)) for payoff in shares)


def is_usual_reward(reward: Any, players: int) -> bool:
    if type(reward) is tuple:
        return len(reward) == players > 1 and all(map(_is_exact, reward))
    return _is_exact(reward) and (players <= 2 or not reward)


def on_one_scale(outcomes: Iterable[Outcome]) -> tuple[list[int], int]:
    """The chances above 0 as whole numbers, and their least common denominator."""
    ratios = [chance.as_integer_ratio() for chance, _, _ in outcomes]
    scale = math.lcm(*[denominator for _, denominator in ratios])
    return [numerator * (scale // denominator) for numerator, denominator in ratios if numerator], scale


def lottery_paying(weights: tuple[int, ...], rewards: tuple[Any, ...], players: int) -> Lottery:
    """With rewards in the usual form."""
    kinds = set(map(type, rewards))
    if players <= 2 and tuple not in kinds:
        return Lottery(weights, sum(weights), rewards if kinds == {int} else tuple(map(as_reward, rewards)))
    payoffs = payoffs_of(rewards, players)
    return Lottery(weights, sum(weights), tuple(payoff[0] for payoff in payoffs), payoffs)

"""Reads what the rules answer about a state's moves, and names each mistake in it."""

import math
import numbers
from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from itertools import product
from typing import Any, NamedTuple, Protocol

from oddsbook.exact.rational import to_fmpq, to_text
from oddsbook.frontends.loading import Hook, described
from oddsbook.frontends.rules.features import in_words
from oddsbook.frontends.rules.floats import SUSPECT, FloatWatch
from oddsbook.frontends.rules.labels import label
from oddsbook.model.builder import Named
from oddsbook.model.model import MOST_NAMED, Decision, Menu
from oddsbook.support.errors import clipped

_OUTCOME = "(probability, next state, reward)"
# Of a generator: outcomes, each counted once more for every 64 bits of its chance.
_MOST_GENERATED = 2_000_000
_NO_CHANCE = object()
_Lists = tuple[list[Any], list[Any], list[Any]]


class Mistake(Exception):
    """A fault in an answer of the user's, before its place is known."""


class Outcomes(NamedTuple):
    """Those that can happen. The weights of one move are in proportion to their chances."""

    weights: list[Any]
    targets: list[Any]
    rewards: list[Any]


class Reader(Protocol):
    """Takes in the numbers that the rules give. It raises `Mistake`."""

    def outcomes(self, state: Any, listed: Sequence[Any], /) -> _Lists:
        """The parts of `Outcomes`."""

    def amount(self, hook: Hook, state: Any, answer: Any, /) -> Any:
        """What the function of a `total` question gave."""


def _is_outcome(outcome: Any) -> bool:
    """A fourth part is the words for what happened."""
    return isinstance(outcome, tuple | list) and (
        len(outcome) == 3 or (len(outcome) == 4 and isinstance(outcome[3], str))
    )


def as_list(outcomes: Any) -> Sequence[Any]:
    """A generator runs the user's code only now, and may raise anything."""
    if isinstance(outcomes, list | tuple):
        return outcomes
    if not isinstance(outcomes, Iterator):
        raise Mistake(f"the outcomes are {described(outcomes)}. Expected a list of {_OUTCOME}")
    listed, size = [], 0
    for outcome in outcomes:
        if not _is_outcome(outcome):
            giver = f"the outcomes are the {type(outcomes).__name__}"
            raise Mistake(f"{giver}, which gives {described(outcome)}. Expected {_OUTCOME}")
        listed.append(outcome)
        size += 1 + (int(outcome[0].denominator).bit_length() // 64 if type(outcome[0]) is Fraction else 0)
        if size > _MOST_GENERATED:
            raise Mistake(
                "the outcomes seem to have no end. Give a state one toss, and let the next state go on"
            )
    return listed


def exact(number: Any, role: str) -> int | Fraction:
    """NumPy's integers and flags become Python's, inside a `Fraction` too."""
    if isinstance(number, numbers.Rational):
        top, bottom = int(number.numerator), int(number.denominator)
        return top if bottom == 1 else Fraction(top, bottom)
    if type(number).__name__ in ("bool", "bool_"):
        return int(number)
    if isinstance(number, numbers.Real):
        raise Mistake(f"the {role} {number} is a float, which is not exact. Write Fraction(1, 6), not 1 / 6")
    raise Mistake(f"the {role} is {described(number)}. Expected an int or a Fraction")


class ExactReader:
    def __init__(self, moves: Hook, players: int) -> None:
        self._moves, self._players = moves, players
        self._floats: dict[str, FloatWatch] = {}
        # The outcomes since the first that had words.
        self._named = 0

    def outcomes(self, state: Any, listed: Sequence[Any]) -> _Lists:
        try:
            return self._named_outcomes(state, listed) if self._named else self._usual_outcomes(state, listed)
        except (TypeError, ValueError, OverflowError):
            listed = self._in_usual_form(listed)
            is_named = any(len(outcome) == 4 for outcome in listed)
            return (self._named_outcomes if is_named else self._usual_outcomes)(state, listed)

    def amount(self, hook: Hook, state: Any, answer: Any) -> int | Fraction:
        if not isinstance(answer, numbers.Rational):
            raise Mistake(
                f"`{hook.name}` returned {described(answer)}. Expected an int, a Fraction, True or False"
            )
        self._watch(hook, state, (amount := exact(answer, "amount")).denominator)
        return amount

    def _usual_outcomes(self, state: Any, listed: Sequence[Any]) -> _Lists:
        """This runs for every outcome, so it only notices that something is amiss.

        `_in_usual_form` says what.
        """
        weights: list[int] = []
        targets, rewards, last, scale = [], [], _NO_CHANCE, 1
        for chance, target, reward in listed:
            if chance is not last:
                if type(last := chance) is not Fraction and type(chance) is not int:
                    raise TypeError("not an exact chance")
                top, bottom = chance.as_integer_ratio()
                if not weights:
                    scale = bottom
                elif scale % bottom:
                    scale *= (factor := bottom // math.gcd(scale, bottom))
                    weights = [factor * earlier for earlier in weights]
                if (weight := top * (scale // bottom)) < 0:
                    raise ValueError("not a probability")
            if weight:
                weights.append(weight)
                targets.append(target)
                rewards.append(
                    reward if type(reward) is int and self._players < 3 else self._reward(state, reward)
                )
        if type(total := sum(weights)) is not int or total != scale:
            raise ValueError("not probabilities")
        if not scale % SUSPECT:
            self._watch(self._moves, state, scale)
        return weights, targets, rewards

    def _named_outcomes(self, state: Any, listed: Sequence[Any]) -> _Lists:
        bare = [one[:3] if len(one) == 4 and type(one[3]) is str else one for one in listed]
        weights, targets, rewards = self._usual_outcomes(state, bare)
        self._named += len(weights)
        if self._named <= MOST_NAMED:
            possible = listed if len(listed) == len(weights) else [one for one in listed if one[0]]
            rewards = [
                Named(reward, one[3]) if len(one) == 4 else reward
                for one, reward in zip(possible, rewards, strict=True)
            ]
        return weights, targets, rewards

    def _in_usual_form(self, listed: Sequence[Any]) -> list[tuple[Any, ...]]:
        outcomes = []
        for outcome in listed:
            if not _is_outcome(outcome):
                is_long = isinstance(outcome, tuple | list) and len(outcome) > 3
                words = ". Only a str, the words for what happened, may follow the reward" if is_long else ""
                raise Mistake(f"an outcome is {described(outcome)}. Expected a list of {_OUTCOME}{words}")
            if (chance := exact(outcome[0], "probability")) < 0:
                raise Mistake(f"the probability {clipped(to_text(chance))} is negative")
            outcomes.append((chance, *outcome[1:3], *map(str, outcome[3:])))
        if (total := sum(to_fmpq(chance) for chance, *_ in outcomes)) != 1:
            raise Mistake(f"the probabilities sum to {clipped(str(total))}, not 1")
        return outcomes

    def _reward(self, state: Any, reward: Any) -> Any:
        if not isinstance(reward, tuple | list):
            if (amount := self._share(state, reward)) and self._players > 2:
                raise Mistake(
                    f"the reward is one number. With {self._players} players, give a tuple "
                    "with a number for each"
                )
            return amount
        if not self._players:
            raise Mistake(
                f"the reward is {described(reward)}. A number for each player needs the key `players`"
            )
        if len(reward) != self._players:
            raise Mistake(
                f"the reward is {described(reward)}. Expected a number for each of the "
                f"{self._players} players"
            )
        return tuple([self._share(state, share) for share in reward])

    def _share(self, state: Any, number: Any) -> int | Fraction:
        if type(number) is int:
            return number
        self._watch(self._moves, state, (amount := exact(number, "reward")).denominator)
        return amount

    def _watch(self, hook: Hook, state: Any, denominator: int) -> None:
        if not denominator % SUSPECT:
            self._floats.setdefault(hook.name, FloatWatch(hook)).inspect(state, [denominator])


def choosers(named: Any, players: Sequence[str]) -> tuple[int, ...]:
    """The numbers of those whom `player` named."""
    spelt = [label(name) for name in (named if isinstance(named, tuple | list) else [named])]
    if not spelt or len(set(spelt)) < len(spelt) or not set(spelt) <= set(players):
        expected = f"one of the `players` ({', '.join(players)}), or a tuple of different ones"
        raise Mistake(f"`player` returned {described(named)}. Expected {expected}")
    return tuple(map(players.index, spelt))


def _in_distinct_words(things: Sequence[Hashable]) -> tuple[str, ...]:
    """A repeat, as of 1 and "1", gains its place."""
    said: dict[str, None] = {}
    for place, thing in enumerate(things, 1):
        words = in_words(thing)
        said[f"{words} ({place})" if words in said else words] = None
    return tuple(said)


def own_choices(names: Sequence[Any], who: Sequence[int]) -> list[tuple[Any, ...]]:
    """What each of the choosers picks from, as the rules name it."""
    return [tuple(names)] if len(who) < 2 else [tuple(dict.fromkeys(own)) for own in zip(*names, strict=True)]


def menu_of(names: Sequence[Any], who: Sequence[int], players: Sequence[str]) -> Menu:
    if len(who) < 2:
        return Menu.turn(min(who, default=0), _in_distinct_words(names))
    together = f"{' and '.join(players[player] for player in who)} choose at once"
    for name in names:
        if not isinstance(name, tuple) or len(name) != len(who):
            raise Mistake(f'{together}, so the move "{label(name)}" must be a tuple of {len(who)} choices')
    choices, offered = own_choices(names, who), set(names)
    for combination in product(*choices):
        if combination not in offered:
            raise Mistake(
                f"{together}, but `moves` has no outcomes for the choices {clipped(label(combination))}"
            )
    decisions = [
        Decision(player, _in_distinct_words(own), tuple(own.index(name[place]) for name in names))
        for place, (player, own) in enumerate(zip(who, choices, strict=True))
    ]
    return Menu(_in_distinct_words(names), tuple(decisions))

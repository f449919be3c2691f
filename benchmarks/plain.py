"""Baselines in plain Python, as a puzzle writer would write them."""

import inspect
import math
import random
import runpy
import sys
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial
from typing import Any

from flint import fmpq

from benchmarks.measure import Answer, Work


def shuffle_loop(games: int) -> Work:
    def work() -> Answer:
        shuffle, chant, wins = random.Random(0).shuffle, list(range(13)) * 4, 0
        deck = list(chant)
        for _ in range(games):
            shuffle(deck)
            for card, call in zip(deck, chant, strict=True):
                if card == call:
                    break
            else:
                wins += 1
        return Answer.simulated(wins, wins, games)

    return work


def poker_loop(games: int) -> Work:
    """Baby poker, with an equilibrium typed in."""
    bets, calls = [2 / 3, 0, 0, 0, 1, 1], [0, 0, 2 / 3, 1, 1, 1]

    def work() -> Answer:
        source, total, squares = random.Random(0), 0, 0
        for _ in range(games):
            a, b = source.randrange(6), source.randrange(6)
            won = (a > b) - (a < b)
            if source.random() < bets[a]:
                won = 2 * won if source.random() < calls[b] else 1
            total += won
            squares += won * won
        return Answer.simulated(total, squares, games)

    return work


def stopping_loop(games: int) -> Work:
    """Riddler solitaire, stopping at 28. The joker is 0."""

    def work() -> Answer:
        shuffle, deck, total, squares = random.Random(0).shuffle, list(range(11)), 0, 0
        for _ in range(games):
            shuffle(deck)
            score = 0
            for card in deck:
                score = score + card if card else 0
                if not card or score >= 28:
                    break
            total += score
            squares += score * score
        return Answer.simulated(total, squares, games)

    return work


def rook_loop(ranks: int, copies: int) -> Work:
    """Inclusion and exclusion, with the rook polynomial multiplied out in `int`."""

    def work() -> Answer:
        factor = [(-1) ** i * math.comb(copies, i) * math.perm(copies, i) for i in range(copies + 1)]
        power, deck = [1], ranks * copies
        for _ in range(ranks):
            product = [0] * (len(power) + copies)
            for i, left in enumerate(power):
                for j, right in enumerate(factor):
                    product[i + j] += left * right
            power = product
        total = 0
        for matches, term in enumerate(power):
            total = total * (deck - matches + 1) + term
        return Answer(Fraction(total, math.factorial(deck)))

    return work


def threshold_loop(cards: int) -> Work:
    """Stop at half of the deck's sum. Each hand below that adds what one more card gains."""

    def work() -> Answer:
        total, hands = cards * (cards + 1) // 2, Counter({(0, 0): 1})
        for card in range(1, cards + 1):
            for (size, score), ways in list(hands.items()):
                if 2 * (score + card) < total:
                    hands[size + 1, score + card] += ways
        gains = Counter[int]()
        for (size, score), ways in hands.items():
            gains[size] += ways * (total - 2 * score)
        value = sum(
            Fraction(gain * math.factorial(k), math.perm(cards + 1, k + 1)) for k, gain in gains.items()
        )
        return Answer(Fraction(value))

    return work


def memoised_stopping(cards: list[int]) -> Work:
    """Any deck with one joker."""

    def work() -> Answer:
        @cache
        def value(left: tuple[int, ...], score: int) -> fmpq:
            onward = (value(left[:i] + left[i + 1 :], score + card) for i, card in enumerate(left))
            return max(fmpq(score), sum(onward, fmpq(0)) / (len(left) + 1))

        return Answer(Fraction(str(value(tuple(cards), 0))))

    return work


def start_and_moves(game: dict[str, Any]) -> list[Callable[..., Any]]:
    """Those two functions of its rules file, with their parameters filled in."""
    rules = runpy.run_path(game["rules"])

    def filled(function: Callable[..., Any]) -> Callable[..., Any]:
        wanted = inspect.signature(function).parameters.keys() & game["parameters"].keys()
        return (
            partial(function, **{name: game["parameters"][name] for name in wanted}) if wanted else function
        )

    return [filled(rules["start"]), filled(rules["moves"])]


def bare_walk(game: dict[str, Any]) -> Work:
    """The least that any method must do. It keeps only the states, and solves nothing."""
    start, moves = start_and_moves(game)

    def work() -> Answer:
        states = [start()]
        seen = set(states)
        for state in states:
            for outcomes in moves(state).values():
                for chance, target, _ in outcomes:
                    if target not in seen and chance:
                        seen.add(target)
                        states.append(target)
        return Answer(units=len(states))

    return work


def memoised_rules(game: dict[str, Any]) -> Work:
    """For the highest total, with whole rewards and no cycles."""
    start, moves = start_and_moves(game)
    sys.setrecursionlimit(10**7)

    def work() -> Answer:
        known: dict[Any, fmpq] = {}

        def value(state: Any) -> fmpq:
            if (found := known.get(state)) is None:
                worths = []
                for outcomes in moves(state).values():
                    worth = fmpq(0)
                    for chance, target, reward in outcomes:
                        if chance:
                            worth += fmpq(chance.numerator, chance.denominator) * (value(target) + reward)
                    worths.append(worth)
                found = known[state] = max(worths, default=fmpq(0))
            return found

        return Answer(Fraction(str(value(start()))))

    return work

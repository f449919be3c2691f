"""Baselines in plain Python, as a puzzle writer would write them."""

import math
import random
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks.custom_baseline import memoised_value
from benchmarks.work import Answer, Work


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


def schoolbook_powers(ranks: int, copies: int) -> Work:
    def work() -> Answer:
        terms = range(copies + 1)
        factor = [Fraction((-1) ** i * math.comb(copies, i), math.factorial(copies - i)) for i in terms]
        power, deck = [Fraction(1)], ranks * copies
        for _ in range(ranks):
            product = [Fraction(0)] * (len(power) + copies)
            for i, left in enumerate(power):
                for j, right in enumerate(factor):
                    product[i + j] += left * right
            power = product
        total = sum(math.factorial(deck - matches) * term for matches, term in enumerate(power))
        return Answer(total * Fraction(math.factorial(copies) ** ranks, math.factorial(deck)))

    return work


def memoised_stopping(cards: int) -> Work:
    def work() -> Answer:
        @cache
        def value(left: tuple[int, ...], score: int) -> Fraction:
            onward = (value(left[:i] + left[i + 1 :], score + card) for i, card in enumerate(left))
            return max(Fraction(score), sum(onward, Fraction(0)) / (len(left) + 1))

        return Answer(value(tuple(range(1, cards + 1)), 0))

    return work


def memoised_rules(game: dict[str, Any]) -> Work:
    return lambda: Answer(memoised_value(Path(game["rules"]), game.get("parameters"))[0])

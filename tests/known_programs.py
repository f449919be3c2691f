"""Simulations as people write them. `KNOWN` has each one's answer."""

import itertools
import math
import random
from dataclasses import dataclass
from fractions import Fraction
from random import choice, randint

import numpy as np

from oddsbook import decide


def coupons():
    seen, rolls = set(), 0
    while len(seen) < 6:
        seen.add(random.randint(1, 6))
        rolls += 1
    return rolls


def two_dice():
    return randint(1, 6) + randint(1, 6)


def craps():
    point = two_dice()
    if point in (7, 11, 2, 3, 12):
        return point in (7, 11)
    while True:
        roll = two_dice()
        if roll in (point, 7):
            return roll == point


def solitaire():
    deck = [*range(1, 11), "joker"]
    random.shuffle(deck)
    hand = set()
    while decide(["draw", "stop"], score=sum(hand)) == "draw":
        card = deck.pop()
        if card == "joker":
            return 0
        hand.add(card)
    return sum(hand)


def airplane(n=100):
    free = list(range(n))
    free.remove(random.choice(free))
    for passenger in range(1, n - 1):
        free.remove(passenger if passenger in free else random.choice(free))
    return free[0] == n - 1


def red_black(each=26):
    deck = [1] * each + [-1] * each
    random.shuffle(deck)
    score = 0
    while deck and decide(["draw", "stop"], score=score, left=len(deck)) == "draw":
        score += deck.pop()
    return score


def first_ace():
    deck = [(rank, suit) for rank in "A23456789TJQK" for suit in "SHDC"]
    random.shuffle(deck)
    for before, (rank, _) in enumerate(deck):
        if rank == "A":
            return before
    return None


def first_ace_by_number(rng):
    return next(place for place, card in enumerate(rng.permutation(52)) if card % 13 == 0)


def painted_balls():
    balls = [0, 1, 2, 3]
    for steps in itertools.count(1):
        first, second = random.sample(range(4), 2)
        balls[first] = balls[second]
        if len(set(balls)) == 1:
            return steps
    return None


def tuesday_boy():
    children = [(choice("BG"), np.random.randint(7)) for _ in range(2)]
    return all(sex == "B" for sex, _ in children) if ("B", 2) in children else None


def monty():
    car, first = random.randrange(3), decide([0, 1, 2])
    opened = random.choice([door for door in range(3) if door not in (car, first)])
    return decide([door for door in range(3) if door != opened], opened=opened) == car


def friends():
    return abs(random.uniform(0, 60) - random.uniform(0, 60)) < 15


def stick():
    left, right = sorted(np.random.random(2))
    return max(left, right - left, 1 - right) < 0.5


def coin_on_a_grid():
    x, y = random.random(), random.random()
    return min(x, y, 1 - x, 1 - y) > 3 / 8


def two_calls():
    a, b, c = (random.random() for _ in range(3))
    return (b > a) == (a < 0.5) and (c > b) == (b < 0.5)


def longest_piece():
    cuts = [0, *sorted(random.random() for _ in range(3)), 1]
    return max(right - left for left, right in itertools.pairwise(cuts))


def six_points():
    """All six lie within a half of a circle."""
    points = sorted(random.random() for _ in range(6))
    return max(b - a for a, b in zip(points, [*points[1:], points[0] + 1], strict=True)) > 0.5


def even_rolls():
    """Mossel's die: the rolls until a 6, given that all are even."""
    rolls = 1
    while (face := randint(1, 6)) != 6:
        if face % 2:
            return None
        rolls += 1
    return rolls


def heads_of_100():
    return sum(random.random() < 0.45 for _ in range(100))


def until_six():
    count = 1
    while randint(1, 6) != 6:
        count += 1
    return count


def helpers():
    return 2 * until_six() - sum(until_six() for _ in range(3))


@dataclass
class Walker:
    place: int = 0

    def walk_to(self, far):
        steps = 0
        while abs(self.place) < far:
            self.place += choice([-1, 1])
            steps = steps + 1
        return steps


def walker():
    return Walker().walk_to(4)


def serve(lead=0):
    if abs(lead) == 2:
        return lead > 0
    return serve(lead + (1 if random.random() < 2 / 3 else -1))


def pig(target=10):
    scores, turn = [0, 0], 0
    while True:
        total = 0
        while (
            decide(["roll", "hold"], "AB"[turn], own=scores[turn], other=scores[1 - turn], total=total)
            == "roll"
        ):
            face = randint(1, 6)
            total = 0 if face == 1 else total + face
            if scores[turn] + total >= target:
                return turn == 0
            if face == 1:
                break
        scores[turn] += total
        turn = 1 - turn


def kuhn():
    a, b = random.sample([1, 2, 3], 2)
    lead = 1 if a > b else -1
    if decide(["check", "bet"], player="A", card=a) == "bet":
        return 2 * lead if decide(["call", "fold"], player="B", card=b, facing="bet") == "call" else 1
    if decide(["check", "bet"], player="B", card=b, facing="check") == "check":
        return lead
    return 2 * lead if decide(["call", "fold"], player="A", card=a) == "call" else -1


def hidden_coin():
    coin = choice("HT")
    return decide("HT") == coin


def shown_without_a_choice():
    coin = choice("HT")
    decide(["look"], coin=coin)
    return decide("HT") == coin


def floored():
    return math.floor(6 * random.random()) + int(random.uniform(0, 2))


def dart():
    return random.random() ** 2 + random.random() ** 2 < 1


# Classics, and answers published by Frederick Mosteller (the first ace, the coin on a grid), Hector Pefo (the
# painted balls, the friends who meet) and Josh Silverman (the two calls), for The Riddler and The Fiddler.
KNOWN = {
    coupons: "147/10",
    craps: "244/495",
    solitaire: "10709/693",
    airplane: "1/2",
    red_black: "41984711742427/15997372030584",
    first_ace: "48/5",
    first_ace_by_number: "48/5",
    painted_balls: "9",
    tuesday_boy: "13/27",
    monty: "2/3",
    friends: "7/16",
    stick: "1/4",
    coin_on_a_grid: "1/16",
    two_calls: "13/24",
    longest_piece: "25/48",
    six_points: "3/16",
    even_rolls: "3/2",
    heads_of_100: "45",
    helpers: "-6",
    walker: "16",
    serve: "4/5",
    pig: "7776/10961",
    kuhn: "-1/18",
    hidden_coin: "1/2",
    shown_without_a_choice: "1",
    floored: "3",
}
KNOWN = {function: Fraction(answer) for function, answer in KNOWN.items()}

"""Games written as simulations: exploring them, and answering them, against rules files and plain runs."""

import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

import oddsbook
from benchmarks.measure import Answer, Work
from oddsbook import decide
from oddsbook.config.game import read_game
from oddsbook.frontends.models import exploring


def red_black(each: int) -> int:
    deck = [1] * each + [-1] * each
    random.shuffle(deck)
    score = 0
    while deck and decide(["draw", "stop"], score=score, left=len(deck)) == "draw":
        score += deck.pop()
    return score


def pig(target: int) -> bool:
    own, other, total, turn = 0, 0, 0, "A"
    while True:
        if total and decide(["roll", "hold"], turn, own=own, other=other, total=total) == "hold":
            own += total
        elif (face := random.randint(1, 6)) > 1:
            total += face
            if own + total >= target:
                return turn == "A"
            continue
        own, other, total, turn = other, own, 0, "B" if turn == "A" else "A"


def craps() -> bool:
    point = random.randint(1, 6) + random.randint(1, 6)
    if point in (7, 11, 2, 3, 12):
        return point in (7, 11)
    while (roll := random.randint(1, 6) + random.randint(1, 6)) not in (point, 7):
        pass
    return roll == point


def coupons() -> int:
    seen, rolls = set[int](), 0
    while len(seen) < 6:
        seen.add(random.randint(1, 6))
        rolls += 1
    return rolls


def solitaire(stops_at: int = 0) -> int:
    """A plain run needs a strategy."""
    deck = list(range(11))
    random.shuffle(deck)
    score = 0
    while score < stops_at if stops_at else decide(["draw", "stop"], score=score) == "draw":
        if not (card := deck.pop()):
            return 0
        score += card
    return score


def explored(game: dict[str, Any]) -> Work:
    """From the loaded file to the model's arrays, for a program or a rules file alike."""
    spec: Any = read_game("game", game, Path()).spec

    def work() -> Answer:
        with exploring(spec, described=False) as exploration:
            return Answer(units=len(exploration.model()))

    return work


def answered(play: Callable[[], Any]) -> Work:
    """Explored, replayed, solved and checked. One without decisions is also simulated."""
    oddsbook.solve(lambda: random.randint(1, 2))
    return lambda: Answer(oddsbook.solve(play).value)


def million_runs(play: Callable[..., Any], *arguments: Any) -> Work:
    def work() -> Answer:
        results = [play(*arguments) for _ in range(10**6)]
        return Answer.simulated(sum(results), sum(own * own for own in results), len(results))

    return work

"""A stopping game as a model, with the stored policy."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import cast

import numpy as np
from flint import fmpq

from oddsbook.exact.columns import Column
from oddsbook.exact.rational import to_text
from oddsbook.families.stopping.spec import StoppingSpec
from oddsbook.model.builder import Builder, Named
from oddsbook.model.model import OVER, Menu, Model
from oddsbook.model.solved import Play
from oddsbook.model.strategy import Strategy
from oddsbook.publish.play.playable import MOST_OUTCOMES, MOST_STATES, TOO_LARGE, Playable, checked_values
from oddsbook.results.stored import StoredGame

_DRAW_OR_STOP, _STOP = Menu.turn(0, ("draw", "stop")), Menu(("stop",))


def _written(number: Fraction) -> str:
    return to_text(number).replace("-", "−")


@dataclass(frozen=True)
class _Position:
    words: str
    score: Fraction
    is_best_to_draw: bool
    # For each number card that can come: its name, its copies, and the position's number after it.
    draws: list[tuple[str, int, int]]
    may_draw: bool


def _without_replacement(spec: StoppingSpec, policy: str) -> Iterator[_Position]:
    """In the order of the stored policy, in which the lowest card is the fastest digit."""
    names, copies = list(map(_written, spec.cards)), list(spec.cards.values())
    for number, digits in enumerate(product(*(range(count + 1) for count in reversed(copies)))):
        held, draws, stride, points = [], [], 1, 0
        for name, card, count, taken in zip(names, spec.points, copies, reversed(digits), strict=True):
            if taken:
                held.append(name if taken == 1 else f"{name} ({taken} times)")
            if taken < count:
                draws.append((name, count - taken, number + stride))
            stride, points = stride * (count + 1), points + card * taken
        score = Fraction(points, spec.scale)
        words = f"Score {_written(score)}, with {', '.join(held) or 'no card yet'}."
        yield _Position(words, score, policy[number] == "d", draws, bool(draws or spec.jokers))


def _with_replacement(spec: StoppingSpec, threshold: Fraction) -> Iterator[_Position]:
    """Scores have no end, so the page stops the reader far past the threshold."""
    for number in range(_score_count(spec)):
        score = Fraction(number * spec.step, spec.scale)
        if number * spec.step > spec.highest_points:
            yield _Position(
                f"Score {_written(score)}. The page goes no higher.", score, False, [], may_draw=False
            )
            continue
        cards = zip(spec.cards, spec.points.items(), strict=True)
        draws = [(_written(card), count, number + points // spec.step) for card, (points, count) in cards]
        yield _Position(f"Score {_written(score)}.", score, score < threshold, draws, may_draw=True)


def _score_count(spec: StoppingSpec) -> int:
    return (spec.highest_points + max(spec.points)) // spec.step + 1


def _values(model: Model, policy: list[int]) -> list[fmpq]:
    """A draw leads to a later state or, for a 0 that goes back into the deck, to the same one."""
    values = [fmpq(0)] * len(model)
    for state, moves in reversed(model.moves_by_state(range(len(model))).items()):
        if moves:
            move = moves[policy[state]]
            outcomes = zip(move.weights, move.targets, move.rewards, strict=True)
            leaving = [
                (weight, values[target] + reward) for weight, target, reward in outcomes if target != state
            ]
            values[state] = sum(weight * worth for weight, worth in leaving) / sum(w for w, _ in leaving)
    return values


def playable(game: StoredGame) -> Playable | str:
    spec = cast(StoppingSpec, game.spec)
    size = _score_count(spec) if spec.replace else spec.subsets
    if size > MOST_STATES or size * len(spec.cards) > 2 * MOST_OUTCOMES:
        return TOO_LARGE
    if spec.replace:
        positions = _with_replacement(spec, game.solution.at("threshold"))
    else:
        positions = _without_replacement(spec, game.solution.certificate["policy"])
    builder, policy, states = Builder(), [], []
    stopped, bust = size, size + 1
    for position in positions:
        if position.may_draw:
            cards = [*position.draws, ("a joker", spec.jokers, bust)] if spec.jokers else position.draws
            names, weights, targets = zip(*cards, strict=True)
            builder.add_move(weights, targets, [Named(0, name) for name in names])
        builder.add_move([1], [stopped], [position.score])
        builder.end_state(_DRAW_OR_STOP if position.may_draw else _STOP)
        states.append(position.words)
        policy.append(int(position.may_draw and not position.is_best_to_draw))
    for ending in ("You keep your score.", "A joker: you lose your score."):
        builder.end_state(OVER)
        states.append(ending)
        policy.append(0)
    model = builder.model(words=states)
    play = Play(Strategy(np.array(policy)), [Column.of(_values(model, policy))])
    return Playable(model, play, checked_values(game.solution, ()))

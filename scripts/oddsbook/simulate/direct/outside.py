"""Finds randomness that does not come from `rng`. With it, no seed repeats a run, and shards may overlap."""

import pickle
import random
from collections.abc import Sequence
from types import FrameType
from typing import Any

import numpy as np

from oddsbook.frontends.loading import Hook
from oddsbook.simulate.direct.calling import (
    Play,
    Results,
    new_generator,
    own_namespaces,
    played,
    returned_by,
    tracing,
)
from oddsbook.support.errors import OddsbookError

_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
_GAMES_TRACED = 100
_ADVICE = "Take every random number from `rng`, as in rng.random() or rng.integers(1, 7)."


def _other_generators(hook: Hook) -> list[Any]:
    own = [value for namespace in own_namespaces(hook) for value in namespace.values()]
    own += [getattr(value, "__self__", None) for value in own if callable(value)]
    own += getattr(getattr(hook.unguarded, "func", hook.unguarded), "__defaults__", None) or ()
    return [one for one in own if isinstance(one, _GENERATORS) and not isinstance(one, random.SystemRandom)]


def _states(generators: Sequence[Any]) -> bytes:
    return pickle.dumps([random.getstate(), np.random.get_state(), *generators])


def played_fairly(hook: Hook, names: Sequence[str], rng: np.random.Generator, games: int) -> Results:
    """As `played`, but a draw from any other generator that has a state is a mistake."""
    generators = _other_generators(hook)
    others, before = _states(generators), rng.bit_generator.state
    results = played(hook, names, rng, games)
    if _states(generators) == others:
        return results
    rng.bit_generator.state = before
    # Tracing is slow, so it starts only at the few games that hold the first such draw.
    for _ in range(0, games, _GAMES_TRACED):
        others, before = _states(generators), rng.bit_generator.state
        returned_by(hook, rng, min(games, _GAMES_TRACED))
        if _states(generators) != others:
            break
    rng.bit_generator.state = before
    where = _place_of_draw(hook, rng, min(games, _GAMES_TRACED), generators)
    raise OddsbookError(f"{where}: `{hook.name}` takes randomness from outside `rng`. {_ADVICE}")


def _place_of_draw(hook: Hook, rng: np.random.Generator, games: int, generators: Sequence[Any]) -> str:
    others, last_place = _states(generators), hook.program.file.name
    drawn_at: list[str] = []

    def on_step(frame: FrameType, event: str, _: Any) -> None:
        nonlocal last_place
        if not drawn_at and _states(generators) != others:
            drawn_at.append(last_place)
        last_place = str(hook.program.place_of(frame, frame.f_lineno))

    with tracing(hook, on_step):
        for _ in range(games):
            if not drawn_at:
                returned_by(hook, rng, 1)
    return drawn_at[0] if drawn_at else hook.program.file.name


def _steps(play: Play, seed: int, game: int) -> list[tuple[str, str]]:
    """Each line that one game comes to, with what its variables then hold."""
    steps, rng = [], new_generator(seed)
    with play.loaded() as hook:

        def on_step(frame: FrameType, event: str, returned: Any) -> None:
            texts = map(repr, [returned, *frame.f_locals.values()])
            held = " ".join(text for text in texts if " at 0x" not in text)
            steps.append((str(hook.program.place_of(frame, frame.f_lineno)), held))

        returned_by(hook, rng, game)
        with tracing(hook, on_step):
            returned_by(hook, rng, 1)
    return steps


def played_twice(play: Play, seed: int, games: int) -> Results:
    """The same draws must give the same results. This finds the clock, and self-seeded generators."""
    runs = []
    for _ in range(2):
        with play.loaded() as hook:
            runs.append(played_fairly(hook, play.names, new_generator(seed), games))
    differs = ~np.isclose(runs[0], runs[1], rtol=0, atol=0, equal_nan=True).all(axis=0)
    if not differs.any():
        return runs[0]
    where = play.file.name
    for game in np.flatnonzero(differs)[:20].tolist():
        ours, theirs = _steps(play, seed, game), _steps(play, seed, game)
        if parted := [
            step for step, pair in enumerate(zip(ours, theirs, strict=False)) if pair[0] != pair[1]
        ]:
            where = ours[max(0, parted[0] - 1)][0]
            break
    raise OddsbookError(
        f"{where}: `{play.function}` takes randomness from outside `rng`, for the same draws gave "
        f"two results. {_ADVICE}"
    )

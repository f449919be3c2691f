"""Calls a user's `play(rng)` as plain Python, and reads what it returns."""

import numbers
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from types import FrameType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oddsbook.config.rules_file import RulesFile
from oddsbook.frontends.loading import Hook, described, loaded
from oddsbook.support.errors import OddsbookError

# The fourth power of a result must fit a float.
LARGEST_RESULT = 1e70
_MOST_GAMES_FOR_NAMES = 100_000
_KINDS = (numbers.Real, np.bool_, type(None))

# A row for each name and a column for each game. NaN is a game that was left out.
Results = NDArray[np.float64]


@dataclass(frozen=True)
class Play:
    """A function of a rules file. `names` are the keys of the dict that it returns, if it returns one."""

    file: RulesFile
    function: str
    names: tuple[str, ...] = ()

    @property
    def width(self) -> int:
        return len(self.names) or 1

    @contextmanager
    def loaded(self) -> Iterator[Hook]:
        """A fresh copy, which no earlier game has changed. Its parameters are floats, as its draws are."""
        parameters = {name: _in_floats(value) for name, value in self.file.parameters.items()}
        with loaded(replace(self.file, parameters=parameters)) as program:
            yield program.hook(self.function, ("rng",))

    def first_names(self) -> tuple[Any, ...]:
        """The keys of the first game that is not left out. Empty if it gives no dict."""
        with self.loaded() as hook:
            rng = new_generator(0)
            for _ in range(_MOST_GAMES_FOR_NAMES):
                if (result := returned_by(hook, rng, 1)[0]) is not None:
                    return tuple(result) if isinstance(result, dict) else ()
        return ()


def _in_floats(value: Any) -> Any:
    if isinstance(value, tuple):
        entries = tuple(map(_in_floats, value))
        kinds = set(map(type, entries))
        return tuple(map(float, entries)) if kinds == {int, float} else entries
    return float(value) if isinstance(value, Fraction) else value


def new_generator(seed: Any) -> np.random.Generator:
    return np.random.Generator(np.random.SFC64(seed))


def draws_made(rng: np.random.Generator) -> int:
    """The last word of SFC64's state counts them."""
    return int(rng.bit_generator.state["state"]["state"][3])


@contextmanager
def tracing(hook: Hook, on_step: Callable[[FrameType, str, Any], None]) -> Iterator[None]:
    """Call `on_step` before each line of the user's code, and at each return from it."""

    def step(frame: FrameType, event: str, returned: Any) -> Any:
        on_step(frame, event, returned)
        return step

    previous = sys.gettrace()
    sys.settrace(lambda frame, *_: step if hook.program.place_of(frame, None) else None)
    try:
        yield
    finally:
        sys.settrace(previous)


def returned_by(hook: Hook, rng: np.random.Generator, games: int) -> list[Any]:
    function = hook.unguarded
    try:
        return [function(rng) for _ in range(games)]
    except (Exception, SystemExit) as error:
        raise hook.raised(error) from None


def _number_fault(result: Any) -> str | None:
    if not isinstance(result, _KINDS):
        return f"{described(result)}. Expected a number, True, False or None"
    if result is not None and not abs(result) <= LARGEST_RESULT:  # type: ignore[operator]
        shown = result if isinstance(result, float) else "a huge number"
        return f"{shown}. Expected a finite number, of a size up to {LARGEST_RESULT:g}"
    return None


def _fault(result: Any, names: Sequence[str]) -> str | None:
    if result is None or not names:
        return _number_fault(result)
    if not isinstance(result, dict) or result.keys() != set(names):
        return f"{described(result)}. Expected a dict with the keys {', '.join(names)} in every game, or None"
    return next((f"for {name}, {fault}" for name in names if (fault := _number_fault(result[name]))), None)


def _as_results(returned: list[Any], names: Sequence[str]) -> Results | None:
    """None if any has a fault. This is `_fault` for many games at once."""
    rows = [returned]
    if names:
        keys = set(names)
        if not all(game is None or (isinstance(game, dict) and game.keys() == keys) for game in returned):
            return None
        rows = [[None if game is None else game[name] for game in returned] for name in names]
    if not all(issubclass(kind, _KINDS) for row in rows for kind in set(map(type, row))):
        return None
    try:
        results = np.array(rows, dtype=float)
    except OverflowError:
        return None
    left_out = sum(1 for row in rows for result in row if result is None)
    return results if np.count_nonzero(~(np.abs(results) <= LARGEST_RESULT)) == left_out else None


def played(hook: Hook, names: Sequence[str], rng: np.random.Generator, games: int) -> Results:
    """Raises the first mistake, with the line that returned it."""
    before = rng.bit_generator.state
    returned = returned_by(hook, rng, games)
    if (results := _as_results(returned, names)) is not None:
        return results
    game, fault = next((game, fault) for game, one in enumerate(returned) if (fault := _fault(one, names)))
    rng.bit_generator.state = before
    returned_by(hook, rng, game)
    line = hook.program.last_line(partial(hook.unguarded, rng))
    raise OddsbookError(f"{hook.program.place(line)}: `{hook.name}` returned {fault}.")


def own_namespaces(hook: Hook) -> list[dict[str, Any]]:
    """The globals of the rules file and of its own modules."""
    return [hook.program.namespace, *map(vars, hook.program.own_modules()[1:])]

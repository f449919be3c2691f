"""Plays a user's `play` as Python runs it, with every source of chance seeded, and reads its results."""

import gc
import inspect
import numbers
import os
import random
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from pathlib import Path
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oddsbook.config.rules_file import RulesFile
from oddsbook.frontends.inputs import replaced
from oddsbook.frontends.loading import Hook, LoadedRules, described, loaded
from oddsbook.frontends.programs.decisions import chosen_by
from oddsbook.support.errors import OddsbookError

# The fourth power of a result must fit a float.
LARGEST_RESULT = 1e70
_KINDS = (numbers.Real, np.bool_, type(None))
_GENERATORS = (random.Random, np.random.BitGenerator, np.random.Generator, np.random.RandomState)
# The built-in functions that read the clock or the system's own randomness.
_UNSEEDED = ("time", "perf_counter", "monotonic", "process_time", "now", "urandom", "getrandom")
_TRACED_GAMES, _TRACED_LINES, _TRACED_SECONDS = 100, 100_000, 2
_TIMED_RUNS = 3

# A row for each name and a column for each game. NaN is a game that was left out.
Results = NDArray[np.float64]


NO_ESTIMATE = "A game with decisions needs an exact answer, and has no estimate."


class HasDecisions(OddsbookError):
    pass


def _no_choice(options: list[Any], *_: Any) -> int:
    if len(options) > 1:
        raise HasDecisions(NO_ESTIMATE)
    return 0


@contextmanager
def _seeded_and_quiet() -> Iterator[None]:
    """A generator that a game makes without a seed takes one from `random`, which has been seeded.

    What thousands of games print would bury the answer.
    """
    begin = random.Random.__init__

    def seeded(self: random.Random, x: Any = None) -> None:
        begin(self, random.getrandbits(128) if x is None else x)

    with (
        replaced(random.Random, "__init__", seeded),
        replaced(np.random.bit_generator, "randbits", random.getrandbits),
        Path(os.devnull).open("w", encoding="utf-8") as nowhere,
        redirect_stdout(nowhere),
    ):
        yield


def _plain(drawn: Any) -> Any:
    return drawn.item() if isinstance(drawn, np.generic) else drawn


class Draws(np.random.Generator):
    """`rng`. A single draw is one of Python's own numbers. The commonest use its quicker generator."""

    __slots__ = ("_bits", "_uniform", "python")

    def __init__(self) -> None:
        super().__init__(np.random.SFC64(0))
        self.python = random.Random(0)
        self._uniform, self._bits = self.python.random, self.python.getrandbits

    def random(self, size: Any = None, dtype: Any = None, out: Any = None) -> Any:
        if size is None and dtype is None and out is None:
            return self._uniform()
        return super().random(size, dtype or np.float64, out)

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        are_plain = size is None and type(low) in (int, float) and type(high) in (int, float)
        if are_plain and 0 <= high - low < LARGEST_RESULT:
            return low + (high - low) * self._uniform()
        return super().uniform(low, high, size)

    def integers(
        self, low: Any, high: Any = None, size: Any = None, dtype: Any = np.int64, endpoint: Any = False
    ) -> Any:
        start, stop = (0, low) if high is None else (low, high)
        if size is None and dtype is np.int64 and type(start) is int and type(stop) is int:
            largest = stop - start - (not endpoint)
            if largest >= 0:
                bits = largest.bit_length()
                while (drawn := self._bits(bits)) > largest:
                    pass
                return start + drawn
        return _plain(super().integers(low, high, size, dtype, endpoint))

    def choice(self, a: Any, *others: Any, **options: Any) -> Any:
        if not others and not options:
            if type(a) is int and a > 0:
                return self.integers(a)
            # NumPy converts a list of any other entries, and so does this.
            is_short = type(a) in (list, tuple, range) and len(a) < 100
            if is_short and set(map(type, a)) in ({int}, {float}, {str}):
                return a[self.integers(len(a))]
        return _plain(super().choice(a, *others, **options))


@dataclass(frozen=True)
class Play:
    """A function of a rules file. `names` are the keys of the dict that it returns, if it returns one."""

    file: RulesFile
    function: str
    names: tuple[str, ...] = ()

    @contextmanager
    def loaded(self, rng: np.random.Generator | None = None) -> Iterator["Player"]:
        """A fresh copy, which no earlier game has changed. Its parameters are floats, as its draws are."""
        rng = rng or Draws()
        parameters = {name: in_floats(value) for name, value in self.file.parameters.items()}
        states, started = (random.getstate(), np.random.get_state()), time.process_time()
        try:
            # What the file draws while it loads must be the same in every copy.
            random.seed(0)
            np.random.seed(0)
            with loaded(replace(self.file, parameters=parameters)) as program:
                hook, arguments = bound(program, self.function, rng)
                yield Player(hook, self.names, rng, arguments, time.process_time() - started)
        finally:
            random.setstate(states[0])
            np.random.set_state(states[1])


def bound(program: LoadedRules, name: str, rng: np.random.Generator) -> tuple[Hook, tuple[Any, ...]]:
    """The function gets `rng` if it names it, or if nothing else fills its first argument."""
    taken: list[inspect.Parameter] = []
    with suppress(KeyError, TypeError, ValueError):  # `hook` says what is wrong.
        taken = list(inspect.signature(program.namespace[name]).parameters.values())
    if any(one.name == "rng" and (place or one.kind is one.KEYWORD_ONLY) for place, one in enumerate(taken)):
        given = replace(program.file, parameters={**program.file.parameters, "rng": rng})
        return replace(program, file=given).hook(name, ()), ()
    is_first = any(one.name == "rng" or _is_unfilled(one, program.file) for one in taken[:1])
    return program.hook(name, ("rng",) * is_first), (rng,) * is_first


def _is_unfilled(argument: inspect.Parameter, file: RulesFile) -> bool:
    is_required = argument.default is argument.empty and argument.kind < argument.KEYWORD_ONLY
    return is_required and argument.name not in file.parameters


def in_floats(value: Any) -> Any:
    if isinstance(value, tuple):
        entries = tuple(map(in_floats, value))
        kinds = set(map(type, entries))
        return tuple(map(float, entries)) if kinds == {int, float} else entries
    return float(value) if isinstance(value, Fraction) else value


@dataclass(frozen=True)
class Work:
    """The mean of one game. Unlike its seconds, its lines and draws are the same on any machine."""

    lines: float
    draws: float
    seconds: float


@dataclass
class Player:
    """A loaded `Play`. `arguments` holds `rng` if the function takes it first."""

    hook: Hook
    names: tuple[str, ...]
    rng: np.random.Generator
    arguments: tuple[Any, ...]
    loading_seconds: float

    @cached_property
    def _held(self) -> list[Any]:
        """The generators and compiled functions that the function can reach through the user's own code."""
        function = self.hook.unguarded
        own = {module.__name__ for module in self.hook.program.own_modules()}
        own.add(getattr(getattr(function, "func", function), "__module__", ""))
        found, seen, waiting = [], {id(self.rng)}, [function]
        while waiting:
            if id(thing := waiting.pop()) not in seen:
                seen.add(id(thing))
                if isinstance(thing, _GENERATORS) or _is_compiled(thing):
                    found.append(thing)
                else:
                    waiting += (
                        part for part in _parts(thing, own) if not isinstance(part, str | int | float)
                    )
        return [one for one in found if not isinstance(one, random.SystemRandom)]

    @property
    def uses_numba(self) -> bool:
        return any(map(_is_compiled, self._held))

    def seed(self, seed: int | Sequence[int]) -> None:
        """Give every generator that the function can reach a stream of its own."""
        own = [self.rng.python] if isinstance(self.rng, Draws) else []
        self.rng.bit_generator.state = np.random.SFC64(seed).state
        shared = random.random.__self__, np.random.random.__self__  # type: ignore[attr-defined]
        generators = [*own, *shared, *(one for one in self._held if not _is_compiled(one))]
        children = np.random.SeedSequence(seed).spawn(len(generators))
        for generator, child in zip(generators, children, strict=True):
            if isinstance(generator, random.Random):
                generator.seed(child.generate_state(8).tobytes())
            elif isinstance(generator, np.random.RandomState):
                generator.seed(child.generate_state(8))
            else:
                bits = getattr(generator, "bit_generator", generator)
                bits.state = type(bits)(child).state
        if self.uses_numba:
            from oddsbook.frontends.compiled_play import seed_numba

            seed_numba(*np.random.SeedSequence(seed).generate_state(2).tolist())

    @cached_property
    def _call(self) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        """With the parameters by position if it takes them so. Keywords slow a short game by a third."""
        whole = self.hook.unguarded
        function, keywords = (whole.func, whole.keywords) if isinstance(whole, partial) else (whole, {})
        is_plain = isinstance(function, FunctionType) and not hasattr(function, "__wrapped__")
        if (is_plain or _is_compiled(function)) and not getattr(whole, "args", ()):
            call = inspect.signature(function).bind(*self.arguments, **keywords)
            call.apply_defaults()
            if not call.kwargs:
                return function, call.args
        return whole, self.arguments

    @_seeded_and_quiet()
    def returned(self, games: int) -> list[Any]:
        return self._returned(games)

    def _returned(self, games: int) -> list[Any]:
        function, arguments = self._call
        try:
            with chosen_by(_no_choice):
                return [function(*arguments) for _ in range(games)]
        except HasDecisions:
            raise
        except (Exception, SystemExit) as error:
            raise self.hook.raised(error) from None

    @cached_property
    def _compiled_loop(self) -> Callable[[int], Results | None] | None:
        function, arguments = self._call
        if self.names or not _is_compiled(function):
            return None
        from oddsbook.frontends.compiled_play import loop_of

        return loop_of(function, arguments, LARGEST_RESULT)

    @property
    def is_compiled(self) -> bool:
        return self._compiled_loop is not None

    def played(self, seed: int | Sequence[int], games: int) -> Results:
        """Raises the first mistake, with the line that made it."""
        if self._compiled_loop:
            self.seed(seed)
            if (results := self._compiled_loop(games)) is not None:
                return results
        self.seed(seed)
        returned = self.returned(games)
        if (results := _as_results(returned, self.names)) is not None:
            return results
        faults = (_fault(one, self.names) for one in returned)
        game, fault = next((game, fault) for game, fault in enumerate(faults) if fault)
        self.seed(seed)
        self.returned(game)
        raise OddsbookError(f"{self.hook.place(*self.arguments)}: `{self.hook.name}` returned {fault}.")

    @_seeded_and_quiet()
    def work(self) -> Work:
        lines = games = 0

        def count(frame: FrameType, event: str, _: Any) -> Any:
            nonlocal lines
            lines += 1
            return count

        # The first games may import and compile.
        self.seed(0)
        self.returned(1)
        previous, drawn = sys.gettrace(), self._draws_made()
        deadline = time.process_time() + _TRACED_SECONDS
        while games < _TRACED_GAMES and lines < _TRACED_LINES and time.process_time() < deadline:
            # Compiled code has no lines, and those that hand it its arguments do not run in a loop.
            sys.settrace(previous if self.is_compiled else count)
            try:
                games += len(self._returned(1))
            finally:
                sys.settrace(previous)
        drawn, seconds = self._draws_made() - drawn, list[float]()
        # The quickest of a few runs, since a busy machine can hold up any one.
        while len(seconds) < _TIMED_RUNS and sum(seconds) < _TRACED_SECONDS / 10:
            started = time.process_time()
            (self._compiled_loop or self._returned)(games)
            seconds.append(time.process_time() - started)
        return Work(lines / games, drawn / games, min(seconds) / games)

    def _draws_made(self) -> int:
        """The last word of SFC64's state counts them."""
        return int(self.rng.bit_generator.state["state"]["state"][3])

    def place_of_unseeded_draw(self, seed: int | Sequence[int], games: int) -> str:
        """For a message, once two runs have differed."""
        program, places = self.hook.program, list[str]()

        def note(frame: FrameType, event: str, called: Any) -> None:
            is_fresh_seed = frame.f_code is random.Random.seed.__code__ and frame.f_locals["a"] is None
            if is_fresh_seed or (event == "c_call" and called.__name__.removesuffix("_ns") in _UNSEEDED):
                places.append(program.innermost_place(frame) or program.file.name)
                sys.setprofile(None)

        self.seed(seed)
        previous = sys.getprofile()
        sys.setprofile(note)
        try:
            self.returned(games)
        finally:
            sys.setprofile(previous)
        return places[0] if places else program.file.name


def _is_compiled(thing: Any) -> bool:
    """Numba is slow to import, and a file that compiles a function has done so already."""
    return "numba" in sys.modules and bool(sys.modules["numba"].extending.is_jitted(thing))


def _names_in(code: CodeType) -> list[str]:
    inner = (one for one in code.co_consts if isinstance(one, CodeType))
    return [*code.co_names, *(name for one in inner for name in _names_in(one))]


def _parts(thing: Any, own_modules: set[str]) -> Iterable[Any]:
    """What an object holds. A library's modules, classes and globals are not entered."""
    if isinstance(thing, ModuleType):
        return vars(thing).values() if thing.__name__ in own_modules else ()
    if isinstance(thing, type):
        return [*vars(thing).values(), *thing.__bases__] if thing.__module__ in own_modules else ()
    if isinstance(thing, FunctionType):
        names = _names_in(thing.__code__) if thing.__globals__.get("__name__") in own_modules else ()
        used = map(thing.__globals__.get, names)
        return [thing.__closure__, thing.__defaults__, thing.__kwdefaults__, *used]
    return gc.get_referents(thing)


def _number_fault(result: Any) -> str | None:
    if not isinstance(result, _KINDS):
        is_dict = isinstance(result, dict)
        advice = ". If it returns a dict only rarely, list its keys under `returns`" if is_dict else ""
        return f"{described(result)}. Expected a number, True, False or None{advice}"
    if result is not None and not abs(result) <= LARGEST_RESULT:  # type: ignore[operator]
        shown = result if isinstance(result, float) else "a huge number"
        return f"{shown}. Expected a finite number, of a size up to {LARGEST_RESULT:g}"
    return None


def _fault(result: Any, names: Sequence[str]) -> str | None:
    if result is None or not names:
        return _number_fault(result)
    if not isinstance(result, Mapping) or result.keys() != set(names):
        return f"{described(result)}. Expected a dict with the keys {', '.join(names)} in every game, or None"
    return next((f"for {name}, {fault}" for name in names if (fault := _number_fault(result[name]))), None)


def _as_results(returned: list[Any], names: Sequence[str]) -> Results | None:
    """None if any has a fault. This is `_fault` for many games at once."""
    rows = [returned]
    if names:
        keys, kept = set(names), [game for game in returned if game is not None]
        if not all(issubclass(kind, Mapping) for kind in set(map(type, kept))):
            return None
        if not all(game.keys() == keys for game in kept):
            return None
        rows = [[None if game is None else game[name] for game in returned] for name in names]
    if not all(issubclass(kind, _KINDS) for row in rows for kind in set(map(type, row))):
        return None
    try:
        results = np.array(rows, dtype=float)
    except OverflowError:
        return None
    unfit = np.count_nonzero(~(np.abs(results) <= LARGEST_RESULT))
    return results if not unfit or unfit == sum(one is None for row in rows for one in row) else None

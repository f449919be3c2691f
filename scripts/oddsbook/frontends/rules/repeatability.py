"""Refuses exact rules that would give another game if they were run again.

Random draws are observed. A set's order shows in a second walk, by a process with another hash seed.
"""

import ast
import builtins
import dis
import gc
import hashlib
import os
import pickle
import random
import subprocess
import sys
import traceback
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from enum import EnumType
from functools import cache, partial
from itertools import filterfalse, islice, product
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

import numpy as np

from oddsbook.config.python_source import parse
from oddsbook.config.rules_file import RulesFile
from oddsbook.frontends.inputs import replaced
from oddsbook.frontends.loading import Hook, LoadedRules, loaded
from oddsbook.frontends.rules.exploration import Exploration, Wanted
from oddsbook.frontends.rules.labels import label
from oddsbook.frontends.rules.states import identity, reordered
from oddsbook.model import storage
from oddsbook.model.model import Model
from oddsbook.support.errors import OddsbookError
from oddsbook.support.memory import collector_paused
from oddsbook.support.paths import PACKAGE

_DRAWS = (
    "the rules draw a random number, so they have no exact answer. "
    "List each outcome with its probability, or write the game as an experiment"
)
_DIFFERENTLY = (
    "answered differently in a second run. The rules must not depend on the order of a set, "
    "on `hash`, on the clock or on random numbers. Write `sorted(cards)` where the order matters"
)
_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
# What a generator goes through if it has no state to compare, or is made for one call.
_FRESH_DRAWS = (
    (random.Random, "seed"),
    (random.SystemRandom, "random"),
    (random.SystemRandom, "getrandbits"),
    (np.random.bit_generator, "randbits"),
    (os, "urandom"),
)
_DRAWING_MODULES = "random", "secrets", "uuid"
_MOST_SEARCHED, _MOST_PARTS_SEARCHED, _MOST_REORDERED = 5_000, 100, 200
_SET_MAKERS = {"set", "frozenset", "hash", "id", "keys", "union", "intersection"}
# A draw from one of these while the file is loaded shows only in the game that it gives.
_GENERATOR_MAKERS = {"default_rng", "RandomState", "Random", "SystemRandom", "secrets", "urandom"}
# Two seeds put a set of two words in the same order half of the time.
SEEDS_FOR_SETS, _MOST_SEEDS_TRIED = 6, 32


def _state_of(generator: Any) -> bytes:
    if generator is np.random:
        return pickle.dumps(np.random.get_state())
    # SystemRandom has no state.
    with suppress(NotImplementedError):
        return pickle.dumps(random.getstate() if generator is random else generator)
    return b""


def shared_generators() -> list[bytes]:
    return [_state_of(random), _state_of(np.random)]


def _generators_held(rules: LoadedRules) -> Iterator[Any]:
    """By the user's modules, and by their classes, closures and containers."""
    namespaces = [rules.namespace, *map(vars, rules.own_modules())]
    own = {names.get("__name__") for names in namespaces}
    things = [thing for names in namespaces for name, thing in names.items() if name[:2] != "__"]
    # `from random import choice` leads to the shared generator.
    shared = [getattr(method, "__self__", None) for method in (random.choice, np.random.choice)]
    seen = set(map(id, [*namespaces, vars(builtins), *shared]))
    for thing in islice(things, _MOST_SEARCHED):
        is_code = isinstance(thing, type | FunctionType)
        if id(thing) in seen or isinstance(thing, ModuleType) or (is_code and thing.__module__ not in own):
            continue
        seen.add(id(thing))
        if isinstance(thing, _GENERATORS):
            yield thing
        else:
            things += filter(gc.is_tracked, gc.get_referents(thing)[:_MOST_PARTS_SEARCHED])


class Draws:
    """Watches the generators of `random` and `numpy.random`, the user's own, and the system's."""

    def __init__(self, rules: LoadedRules) -> None:
        own, self._fresh_draws = list(_generators_held(rules)), 0
        self._rules, self._generators = rules, [random, np.random, *own]
        self._before, self.has_own_generators = self._now(), bool(own)

    def _now(self) -> list[object]:
        return [self._fresh_draws, *map(_state_of, self._generators)]

    def _counted(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def spy(*arguments: Any, **keywords: Any) -> Any:
            frames = (frame for frame, _ in traceback.walk_stack(sys._getframe(1)))
            caller = next(own for own in frames if own.f_globals.get("__name__") not in _DRAWING_MODULES)
            self._fresh_draws += caller.f_code.co_filename in self._rules.sources
            return function(*arguments, **keywords)

        return spy

    @contextmanager
    def forbidden(self, hooks: Sequence[Hook], states: list[Any]) -> Iterator[None]:
        """After a draw in the block, the hooks are asked about the states again, to find its line."""
        with ExitStack() as stack:
            for owner, name in _FRESH_DRAWS:
                stack.enter_context(replaced(owner, name, self._counted(getattr(owner, name))))
            stack.callback(self._require_none, hooks, states)
            yield

    def _require_none(self, hooks: Sequence[Hook], states: list[Any]) -> None:
        if self._now() == self._before:
            return
        for state, hook in product(states, hooks):
            before = self._now()
            _call(hook, state)
            if self._now() != before and (where := self._drawing_line(partial(_call, hook, state))):
                raise OddsbookError(f"{where}: in state {label(state)}: {_DRAWS}.")
        raise OddsbookError(f"{self._rules.file.name}: {_DRAWS}.")

    def _drawing_line(self, call: Callable[[], object]) -> str | None:
        before, lines, found = self._now(), list[str](), list[str]()

        def trace(frame: FrameType, event: str, _: Any) -> Any:
            where = self._rules.place_of(frame, frame.f_lineno)
            if where and self._now() != before:
                found.extend(lines[-1:])
            if where and event == "line":
                lines.append(where)
            return trace if where and not found and len(lines) < 200 else None

        previous = sys.gettrace()
        sys.settrace(trace)
        try:
            call()
        finally:
            sys.settrace(previous)
        return found[0] if found else None


def _call(hook: Hook, state: Any) -> None:
    with suppress(Exception, SystemExit):
        hook.unguarded(state)


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


def may_use_sets(rules: LoadedRules) -> bool:
    """Only decides how hard to look. Rules that import modules of their own always get the closer look."""
    if len(rules.own_modules()) > 1:
        return True
    with warnings.catch_warnings(action="ignore"):
        whole = compile(rules.file.source, rules.file.name, "exec")
    return any(
        (_SET_MAKERS | _GENERATOR_MAKERS).intersection(code.co_names)
        or any(step.opname == "BUILD_SET" for step in dis.get_instructions(code))
        or any(isinstance(constant, frozenset) for constant in code.co_consts)
        for code in codes_in(whole)
    )


def pairs_of_words(rules: LoadedRules) -> tuple[tuple[str, ...], ...]:
    """Those that may become a set: written side by side, or held by a global name."""
    nodes = list(ast.walk(parse("", rules.file.source)))
    searched = {node.comparators[0] for node in nodes if isinstance(node, ast.Compare)}
    groups: list[Any] = [
        [getattr(part, "value", None) for part in node.elts]
        for node in nodes
        if isinstance(node, ast.Set | ast.Tuple | ast.List) and node not in searched
    ]
    for thing in rules.namespace.values():
        if isinstance(thing, set | frozenset | tuple | list | dict | EnumType):
            groups.append(getattr(thing, "__members__", thing))  # A member hashes as its name.
    return tuple({tuple(two) for two in groups if len(two) == 2 and all(type(one) is str for one in two)})


def require_any_order(moves: Hook, states: Sequence[Any]) -> None:
    """Equal sets are one state, though they may list their items differently. No hash seed shows that."""

    def offered(state: Any) -> Counter[Any]:
        """A name such as that of `combinations(hand, 2)` may follow the order, and change no number."""
        each = ((identity(tuple(one[:3])) for one in listed) for listed in moves.unguarded(state).values())
        return Counter(frozenset(Counter(outcomes).items()) for outcomes in each)

    ask = replace(moves, unguarded=offered)
    twins = ((state, reordered(state)) for state in states[:: 1 + len(states) // _MOST_REORDERED])
    for state, twin in islice((pair for pair in twins if pair[0] is not pair[1]), 3 + len(states) // 50):
        if ask(state) != ask(twin):
            raise moves.mistake(f"`moves` {_DIFFERENTLY}", state)


def digest(model: Model) -> str:
    """Of all that is stored of it, but for the words, which follow from its states."""
    text, arrays = storage.dumps(replace(model, words=()))
    total = hashlib.sha256(text.encode(errors="backslashreplace"))
    for make in arrays:
        total.update(np.ascontiguousarray(make()).data)
    return total.hexdigest()


class Request:
    """A walk for another process to repeat. If it `is_answered`, the other hooks are asked too."""

    def __init__(self, file: RulesFile, wanted: Wanted, most_states: int, is_answered: bool) -> None:
        self.file, self.wanted, self.most_states, self.is_answered = file, wanted, most_states, is_answered
        self.surroundings, self.in_full = (os.getcwd(), list(sys.path), dict(os.environ)), False  # noqa: PTH109

    def model(self, exploration: Exploration) -> Model:
        model = exploration.walked(self.most_states)
        return exploration.answered(model) if self.is_answered else model

    def repeat(self) -> tuple[str | Model, list[bytes]]:
        """Also each shared generator's state, if loading the file changed it."""
        folder, sys.path[:], environment = self.surroundings
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        before = shared_generators()
        with collector_paused(), loaded(self.file) as rules:
            drawn = [state for state in shared_generators() if state not in before]
            model = self.model(Exploration(rules, self.wanted))
            reply = replace(model, labels=list(model.labels), words=()) if self.in_full else digest(model)
            return reply, drawn


class _Process:
    def __init__(self, seed: str) -> None:
        code = f"import sys; sys.path.insert(0, sys.argv[1]); from {__name__} import serve; serve()"
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-c", code, str(PACKAGE.parent)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONHASHSEED": seed},
        )

    def ask(self, request: Request) -> Any:
        assert self._child.stdin and self._child.stdout
        try:
            pickle.dump(request, self._child.stdin)
            self._child.stdin.flush()
            return pickle.load(self._child.stdout)
        except BaseException as error:
            self._child.kill()
            _process.cache_clear()
            if isinstance(error, EOFError | OSError | pickle.UnpicklingError):
                raise OddsbookError(
                    "the second walk of the rules was killed, most likely for lack of memory."
                ) from None
            raise


@cache
def _process(seed: str, _owner: int) -> _Process:
    """It lasts as long as this process, since starting it takes longer than most walks."""
    return _Process(seed)


@cache
def _pairs_in_our_order(seed: str, pairs: tuple[tuple[str, ...], ...]) -> int:
    ours = [(pair, list(set(pair))) for pair in pairs]
    code = f"print(sum(order in ([*{{a, b}}], [*{{b, a}}]) for (a, b), order in {ours!a}))"
    command, environment = [sys.executable, "-S"], os.environ | {"PYTHONHASHSEED": seed}
    return int(subprocess.check_output(command, input=code.encode(), env=environment)) if pairs else 0


def others(count: int, pairs: tuple[tuple[str, ...], ...] = ()) -> list[_Process]:
    """Processes with other hash seeds. Only the first walks the whole game, so it turns the pairs round."""
    seeds = [own for own in map(str, range(1, _MOST_SEEDS_TRIED)) if own != os.environ.get("PYTHONHASHSEED")]
    unturned = partial(_pairs_in_our_order, pairs=pairs)
    first = next(filterfalse(unturned, seeds), None) or min(seeds, key=unturned)
    return [_process(seed, os.getpid()) for seed in list(dict.fromkeys([first, *seeds]))[:count]]


def serve() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 0), os.dup2(2, 1)
    while requests.peek(1):
        try:
            reply: Any = pickle.load(requests).repeat()
        except OddsbookError as error:
            reply = str(error)
        pickle.dump(reply, replies)
        replies.flush()


def require_repeated(
    exploration: Exploration, request: Request, model: Model, drawn: list[bytes], processes: list[_Process]
) -> None:
    """`model` is this process's answer to the request, and `drawn` what loading did to the generators."""
    name, own = exploration.rules.file.name, digest(model)
    for process in processes:
        if isinstance(reply := process.ask(request), str):
            raise OddsbookError(f"{name} ran without a fault once, and then not again: {reply}")
        if reply[1] != drawn:
            raise OddsbookError(
                f"{name} draws random numbers as it is loaded, so its game may differ from run to run. "
                'Seed the generator, or move that code under `if __name__ == "__main__":`.'
            )
        if reply[0] != own:
            request.in_full = True
            raise _difference(exploration, model, process.ask(request)[0])


def _difference(exploration: Exploration, ours: Model, theirs: Model) -> OddsbookError:
    def answer(model: Model, state: int) -> object:
        moves = ({(w, model.labels[to], paid) for w, to, paid in move} for move in model.moves_in_full(state))
        return model.menu(state), list(moves)

    is_comparable = isinstance(theirs, Model) and not ours.has_secrets
    for state in range(min(len(ours), len(theirs)) if is_comparable else 0):
        if answer(ours, state) != answer(theirs, state):
            return exploration.walk.moves.mistake(f"`moves` {_DIFFERENTLY}", exploration.walk.states[state])
    hook = exploration.walk.moves
    return OddsbookError(f"{hook.place(exploration.walk.states[0])}: one of the functions {_DIFFERENTLY}.")

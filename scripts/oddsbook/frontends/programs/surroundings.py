"""All that a program can reach from outside: its functions, its generators, and the data that it shares.

While the program is explored, those are swapped for rewritten functions and stand-ins. Shared data is taken
to be constant, and is compared after each run. What does change becomes part of the state.
"""

import ast
import builtins
import copy
import dis
import gc
import linecache
import os
import random
import sys
import traceback
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from enum import EnumType
from functools import cache, cached_property, partial
from operator import is_
from types import (
    CellType,
    CodeType,
    FunctionType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any, NamedTuple

import numpy as np

from oddsbook.frontends.inputs import is_installed
from oddsbook.frontends.loading import LoadedRules
from oddsbook.frontends.programs.blocks import called_name, own_nodes
from oddsbook.frontends.programs.cards import is_immutable
from oddsbook.frontends.programs.decisions import decide
from oddsbook.frontends.programs.generators import Generators, NumPyRandom
from oddsbook.frontends.programs.multisets import mark_unordered_draws
from oddsbook.frontends.programs.numbers import meant
from oddsbook.frontends.programs.resumable import Resumable
from oddsbook.frontends.programs.rewriting import (
    RUNTIME,
    AsWritten,
    Definition,
    Runtime,
    compiled,
    first_line,
    name_of,
)
from oddsbook.frontends.programs.run import RUN, UNREPEATABLE, OutOfReach, Signal
from oddsbook.frontends.rules.repeatability import codes_in

MISSING: Any = object()
_MOST_SHARED = 200_000


class Slot(NamedTuple):
    """A place that holds shared data. Without a `key` it is all that a container holds."""

    owner: Any
    key: Any = MISSING

    def get(self) -> Any:
        if self.key is MISSING:
            return copy.copy(self.owner)
        if type(self.owner) is dict:
            return self.owner.get(self.key, MISSING)
        if isinstance(self.owner, type):
            return vars(self.owner).get(self.key, MISSING)
        return getattr(self.owner, self.key, MISSING)

    def set(self, value: Any) -> None:
        owner = self.owner
        if self.key is MISSING:
            owner.clear()
            if isinstance(owner, dict):
                for key, entry in value.items():
                    owner[key] = entry
            else:
                (owner.update if isinstance(owner, set) else owner.extend)(value)
        elif type(owner) is dict:
            owner.pop(self.key, None) if value is MISSING else owner.update({self.key: value})
        elif value is not MISSING:
            (setattr if isinstance(owner, type) else object.__setattr__)(owner, self.key, value)
        elif self.get() is not MISSING:
            delattr(owner, self.key)


def _in_its_order(container: Any) -> Any:
    """Dicts are equal even if their keys come in another order."""
    return (container, list(container)) if isinstance(container, dict) else container


def _differs(one: Any, other: Any) -> bool:
    try:
        return bool(one != other)
    except (Signal, Exception):  # A stand-in has got into it.
        return True


def _named(function: FunctionType, name: ast.expr) -> Any:
    """What a global such as `helper` or `module.helper` stands for in the function, or else None."""
    if isinstance(name, ast.Attribute):
        module = _named(function, name.value)
        return getattr(module, name.attr, None) if isinstance(module, ModuleType) else None
    code = function.__code__
    if isinstance(name, ast.Name) and name.id not in code.co_varnames + code.co_cellvars + code.co_freevars:
        return function.__globals__.get(name.id)
    return None


def _exact(thing: Any) -> Any:
    return fraction if type(thing) is float and (fraction := meant(thing)) is not None else thing


def _from_the_system(urandom: Callable[[int], bytes], size: int) -> bytes:
    """Stands in for `urandom`, which other threads may still use."""
    if any(RUNTIME in frame.f_globals for frame, _ in traceback.walk_stack(sys._getframe())):
        RUN.refuse("it draws from the system's own randomness", UNREPEATABLE)
    return urandom(size)


class Surroundings:
    def __init__(self, rules: LoadedRules, roots: list[Any], generators: Generators) -> None:
        self._rules, self.generators, self.runtime = rules, generators, Runtime()
        # By id: all that was there before the game began.
        self.constants: dict[int, Any] = {
            id(each): each for each in (*generators.stand_ins, self.runtime.unbound)
        }
        self.changing: list[Slot] = []
        self._functions: list[FunctionType] = []
        self._slots: list[Slot] = []
        self._containers: list[Any] = []
        self._others: list[Any] = []
        self._trees = cache(self._tree)
        self._resumables: dict[CodeType, Resumable | None] = {}
        self._plain_classes: dict[type, bool] = {}
        self._find(roots)
        # A game may give a class or a module an attribute that it does not have yet.
        for own in self.constants.values():
            if isinstance(own, type | ModuleType) and self.is_own(own):
                self._slots += (Slot(own, name) for name in sorted(self._assigned - set(vars(own))))
        self._codes = {function: self._rewritten(function) for function in self._functions}

    def is_own(self, thing: Any) -> bool:
        """Of a function, a class or a module."""
        if isinstance(thing, FunctionType):
            path = thing.__code__.co_filename
            return thing is not decide and (path == self._rules.file.name or not is_installed(path))
        if isinstance(thing, ModuleType):
            return thing in self._rules.own_modules()
        names = {function.__module__ for function in self._functions}
        return thing.__module__ in names or thing.__module__ in {
            own.__name__ for own in self._rules.own_modules()
        }

    def is_plain_class(self, kind: type) -> bool:
        """One of the user's, whose objects hold nothing but their attributes."""
        if kind not in self._plain_classes:
            copying = ("__reduce_ex__", "__reduce__", "__getstate__", "__setstate__")
            self._plain_classes[kind] = self.is_own(kind) and all(
                getattr(kind, name, None) is getattr(object, name, None) for name in copying
            )
        return self._plain_classes[kind]

    def data(self) -> list[Any]:
        """The plain values that the games share, to compare with those after another loading."""
        held = [slot.get() for slot in self._slots]
        for own in self._containers:
            held += own.items() if isinstance(own, dict) else own
        return [
            *filter(is_immutable, held),
            *(own.tolist() for own in self._others if isinstance(own, np.ndarray)),
        ]

    def _find(self, waiting: list[Any]) -> None:
        while waiting:
            if id(thing := waiting.pop()) in self.constants or is_immutable(thing):
                continue
            self.constants[id(thing)], slots = thing, self._slots_of(thing, waiting)
            self._slots += slots
            waiting += (slot.get() for slot in slots)
            if len(self.constants) + len(waiting) > _MOST_SHARED:
                raise OutOfReach(f"it shares more than {_MOST_SHARED:,} objects between games")

    def _slots_of(self, thing: Any, waiting: list[Any]) -> list[Slot]:
        """Also adds what it holds in other ways to `waiting`."""
        if self.generators.stand_in(thing) is not thing:
            return []
        if isinstance(thing, FunctionType):
            is_own = self.is_own(thing)
            self._functions += [thing] * is_own
            waiting += thing.__closure__ or () if is_own else [getattr(thing, "__wrapped__", None)]
            names = dict.fromkeys(name for code in codes_in(thing.__code__) for name in code.co_names)
            own = [Slot(thing, name) for name in ("__defaults__", "__kwdefaults__", "__dict__")]
            return own + [Slot(thing.__globals__, name) for name in names] if is_own else []
        if isinstance(thing, type | ModuleType):
            if not self.is_own(thing):
                return []
            waiting += getattr(thing, "__bases__", ())
            waiting += map(vars, thing) if isinstance(thing, EnumType) else ()
            is_data = (
                name
                for name, own in vars(thing).items()
                if not name.startswith("__") and not hasattr(type(own), "__get__")
            )
            waiting += (
                own
                for own in vars(thing).values()
                if isinstance(own, FunctionType | property | staticmethod | classmethod)
            )
            return [Slot(thing, name) for name in is_data if not isinstance(thing, EnumType)]
        if isinstance(thing, CellType):
            return [Slot(thing, "cell_contents")] if gc.get_referents(thing) else []
        if isinstance(thing, list | dict | set | deque | bytearray):
            self._containers.append(thing)
            waiting += [*thing, *(thing.values() if isinstance(thing, dict) else ())]
        elif isinstance(thing, Iterator):
            raise OutOfReach(f"its games share a {type(thing).__name__}", "Make it inside `play`")
        elif isinstance(
            thing, tuple | frozenset | partial | MethodType | property | staticmethod | classmethod
        ):
            waiting += gc.get_referents(thing)
        elif isinstance(thing, np.ndarray) or hasattr(thing, "cache_clear"):
            self._others.append(thing)
            waiting.append(getattr(thing, "__wrapped__", None))
        if self.is_own(type(thing)) or isinstance(thing, SimpleNamespace):
            waiting += [type(thing), getattr(thing, "__dict__", None)]
            return [
                Slot(thing, name)
                for kind in type(thing).__mro__
                for name, own in vars(kind).items()
                if isinstance(own, MemberDescriptorType) and name != "__dict__"
            ]
        return []

    def _tree(self, path: str) -> list[Definition]:
        """The rewritten definitions of a file."""
        source = (
            self._rules.file.source if path == self._rules.file.name else "".join(linecache.getlines(path))
        )
        with suppress(SyntaxError), warnings.catch_warnings(action="ignore"):
            taken = self._taken(tree := ast.parse(source))
            AsWritten(self.runtime, taken, has_fractions="fractions" in source).visit(tree)
            definitions = [node for node in ast.walk(tree) if isinstance(node, Definition)]
            for node in definitions:
                mark_unordered_draws(node, taken)
            ast.fix_missing_locations(tree)
            return definitions
        return []

    def _taken(self, tree: ast.AST) -> set[str]:
        """The names that may hide a built-in."""
        names = {
            node.id
            for node in ast.walk(tree)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        }
        names |= {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
        names |= {node.name for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)}
        return names.union(*(function.__globals__ for function in self._functions)) - {"print"}

    def _definition(self, code: CodeType) -> Definition | None:
        place = code.co_name, code.co_firstlineno
        found = [node for node in self._trees(code.co_filename) if (name_of(node), first_line(node)) == place]
        return found[0] if len(found) == 1 else None

    def _rewritten(self, function: FunctionType) -> CodeType:
        code = function.__code__
        if not (node := self._definition(code)):
            return code
        again = compiled(node, code, code.co_freevars)
        return again if again.co_freevars == code.co_freevars else code

    @cached_property
    def _may_stop(self) -> set[str]:
        """The names of the functions that loop, decide or recur, or call one that does."""
        nodes = [node for own in self._functions for node in self._trees(own.__code__.co_filename)]
        calls: dict[str, set[str | None]] = {}
        for node in nodes:
            parts = list(own_nodes(node))
            loops = any(isinstance(part, ast.For | ast.While | ast.comprehension) for part in parts)
            calls.setdefault(name_of(node), set()).update(map(called_name, parts), ["decide"] * loops)
        names = {"decide", "geometric", *(name for name in calls if name in calls[name])}
        while more := {name for name in calls if calls[name] & names} - names:
            names |= more
        return names

    def added_to(self) -> set[str]:
        """The globals, attributes and keys that stand before a `+=` or a `-=`."""
        names = set[str]()
        for path in {own.__code__.co_filename for own in self._functions}:
            for node in (part for definition in self._trees(path) for part in own_nodes(definition)):
                match node:
                    case ast.AugAssign(
                        ast.Name(name) | ast.Attribute(_, name) | ast.Subscript(_, ast.Constant(str(name))),
                        ast.Add() | ast.Sub(),
                    ):
                        names.add(name)
        return names

    def resumable(self, function: Any) -> Resumable | None:
        if type(function) is not FunctionType:
            return None
        if (code := function.__code__) not in self._resumables:
            self._resumables[code] = None
            may_stop = self.is_own(function) or function is NumPyRandom.geometric
            if may_stop and isinstance(node := self._definition(code), ast.FunctionDef):
                taken = self._taken(node) | set(code.co_freevars)
                self._resumables[code] = Resumable.of(
                    node, function, taken, self._may_stop, partial(_named, function)
                )
        return self._resumables[code]

    @contextmanager
    def swapped(self, is_rewritten: bool) -> Iterator[None]:
        """Without `is_rewritten`, only the generators are swapped. Everything is put back afterwards."""

        def swap(thing: Any) -> Any:
            if type(thing) in (tuple, frozenset):
                parts = list(map(swap, thing))
                return thing if all(map(is_, parts, thing)) else type(thing)(parts)
            return self.generators.stand_in(_exact(thing) if is_rewritten else thing)

        with ExitStack() as undo:

            def put(slot: Slot, value: Any) -> None:
                undo.callback(slot.set, slot.get())
                slot.set(value)

            for slot in self._slots:
                if (new := swap(old := slot.get())) is not old:
                    put(slot, new)
            for container in self._containers:
                is_dict = isinstance(container, dict)
                if (new := swap(old := tuple(container.items() if is_dict else container))) is not old:
                    put(Slot(container), dict(new) if is_dict else new)
            put(Slot(NumPyRandom.geometric.__globals__, RUNTIME), self.runtime)
            for function, code in self._codes.items():
                put(Slot(function.__globals__, RUNTIME), self.runtime)
                if function.__globals__.get("print", print) is print:
                    put(Slot(function.__globals__, "print"), _silent)
                if is_rewritten:
                    put(Slot(function, "__code__"), code)
            for slot in Slot(os, "urandom"), Slot(random, "_urandom"):
                put(slot, partial(_from_the_system, slot.get()))
            self._import = builtins.__import__
            put(Slot(vars(builtins), "__import__"), self._own_import)
            for other in self._others:
                if isinstance(other, np.ndarray):
                    undo.callback(other.setflags, write=other.flags.writeable)
                    other.setflags(write=False)
            self.clear_caches()
            undo.callback(self.clear_caches)
            self._watch()
            undo.callback(self.restore)
            yield

    def clear_caches(self) -> None:
        for other in self._others:
            if not isinstance(other, np.ndarray):
                other.cache_clear()

    def _own_import(self, name: str, namespace: Any = None, *arguments: Any, **keywords: Any) -> Any:
        """An import inside one of the user's functions gets the stand-in too."""
        module = self._import(name, namespace, *arguments, **keywords)
        return self.generators.stand_in(module) if RUNTIME in (namespace or ()) else module

    def _watch(self) -> None:
        self._first = [(slot, slot.get()) for slot in (*self._slots, *map(Slot, self._containers))]
        self.watch_the_rest()

    def watch_the_rest(self) -> None:
        changing = {(id(slot.owner), slot.key) for slot in self.changing}
        self._watched = [
            (slot, first) for slot, first in self._first if (id(slot.owner), slot.key) not in changing
        ]
        self._held = [(slot, first) for slot, first in self._watched if slot.key in self._assigned]
        self._whole = [(slot, _in_its_order(first)) for slot, first in self._watched if slot.key is MISSING]

    @cached_property
    def _assigned(self) -> set[str]:
        """The names that the user's code can assign. Looking at just those after each run is quicker."""
        names = set[str]()
        for code in (code for function in self._functions for code in codes_in(function.__code__)):
            for step in dis.get_instructions(code):
                if step.opname.endswith(("_GLOBAL", "_ATTR", "_DEREF")) and "LOAD" not in step.opname:
                    names.add("cell_contents" if step.opname.endswith("_DEREF") else step.argval)
            if {"setattr", "globals", "exec"} & set(code.co_names):
                names |= {slot.key for slot in self._slots}
        return names

    def changed(self) -> list[Slot]:
        """Of the shared data that was taken to be constant."""
        slots = [slot for slot, first in self._held if slot.get() is not first] if self._held else []
        return slots + [slot for slot, first in self._whole if _differs(_in_its_order(slot.owner), first)]

    def name_of(self, slot: Slot) -> str:
        """For a message. A container goes by the name of what holds it."""
        keys = (slot.key, *(own.key for own in self._slots if own.get() is slot.owner))
        return next((key for key in keys if isinstance(key, str)), "shared data")

    def restore(self) -> None:
        """Puts the shared data back as it was before any game."""
        own = {(id(slot.owner), slot.key) for slot in (*self.changing, *self.changed())}
        for slot, first in self._first if own else ():
            if (id(slot.owner), slot.key) in own:
                slot.set(first)


def _silent(*_: Any, **__: Any) -> None:
    """Stands in for `print`."""

"""Turns all that the rest of a game can read into one hashable value, and back.

Two snapshots are equal only if their objects are alike in type, in content and in what is shared with what.
An int, a str and None stand for themselves. Anything else is a tuple, headed by the method that rebuilds it.
"""

import copyreg
import gc
import itertools
import warnings
from collections import Counter as Tally
from collections import OrderedDict, defaultdict, deque
from collections.abc import Hashable
from contextlib import nullcontext
from enum import Enum
from fractions import Fraction
from functools import partial
from operator import is_, length_hint
from types import (
    BuiltinFunctionType,
    CellType,
    CodeType,
    FunctionType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

import numpy as np

from oddsbook.frontends.programs.cards import PILE, Card, Derived, Pile, cards_of, is_immutable, looked_at
from oddsbook.frontends.programs.linear import Counter, Linear, NotACounter, linked
from oddsbook.frontends.programs.run import RUN
from oddsbook.frontends.programs.surroundings import MISSING, Surroundings

PLAIN = frozenset({int, str, type(None)})
AMOUNTS = int, Fraction, Linear
_DICT_VIEWS: dict[type, Any] = {type(iter(view({}))): view for view in (dict.values, dict.items)}
_LIST_ITERATOR: type = type(iter([]))
_RANGE_ITERATOR: type = type(iter(range(0)))
_ITERABLES: tuple[Any, ...] = (), "", "é", {}, set(), reversed([]), reversed(()), np.zeros(0)
# Python's pickling describes these in full.
_REDUCIBLE = frozenset(
    {
        Tally,
        OrderedDict,
        defaultdict,
        deque,
        SimpleNamespace,
        range,
        slice,
        enumerate,
        zip,
        map,
        filter,
        partial,
    }
    | {type(iter(each)) for each in _ITERABLES}
    | {itertools.chain, itertools.count, itertools.cycle, itertools.islice, itertools.repeat}
    | {itertools.combinations, itertools.permutations, itertools.product}
)


class Unfreezable(Exception):
    """No state can be taken here."""


class SharedList(Exception):
    """A list that a loop runs over is also held elsewhere, so the part that is done still matters."""


class Thaw:
    """Rebuilds one snapshot's objects."""

    def __init__(self, constants: dict[Hashable, Any]) -> None:
        self._constants, self._made, self.counters = constants, list[Any](), list[Counter]()

    def value(self, frozen: Any) -> Any:
        return frozen[0](self, *frozen[1:]) if type(frozen) is tuple else frozen

    def values(self, frozen: tuple[Any, ...]) -> Any:
        return frozen if tuple not in map(type, frozen) else [self.value(own) for own in frozen]

    def _new(self, thing: Any) -> Any:
        self._made.append(thing)
        return thing

    def atom(self, _kind: type, value: Any) -> Any:
        return value

    def constant(self, key: Hashable) -> Any:
        return self._constants[key]

    def again(self, number: int) -> Any:
        return self._made[number]

    def sequence(self, kind: Any, items: tuple[Any, ...]) -> Any:
        return tuple.__new__(kind, self.values(items))

    def listed(self, items: tuple[Any, ...]) -> Any:
        (made := self._new([])).extend(self.values(items))
        return made

    def counting(self, numbers: range) -> Any:
        return self._new(iter(numbers))

    def viewing(self, view: Any, mapping: Any, done: int) -> Any:
        made = self._new(iter(view(self.value(mapping))))
        deque(itertools.islice(made, done), maxlen=0)
        return made

    def counter(self, counter: Counter) -> Any:
        self.counters.append(counter)
        return Linear({counter: 1})

    def cards(self, pile: int, first: int, count: int) -> Any:
        return self._new(cards_of(pile, first + count)[first : first + count])

    def card(self, key: int) -> Any:
        return cards_of(key // PILE, key % PILE + 1)[key % PILE]

    def mapping(self, keys: tuple[Any, ...], entries: tuple[Any, ...]) -> Any:
        (made := self._new({})).update(zip(self.values(keys), self.values(entries), strict=True))
        return made

    def members(self, kind: type, items: frozenset[Any]) -> Any:
        made = kind(self.values(tuple(items)))
        return self._new(made) if kind is set else made

    def cell(self, *content: Any) -> Any:
        made = self._new(CellType())
        for own in content:
            made.cell_contents = self.value(own)
        return made

    def function(self, code: CodeType, namespace: Any, cells: tuple[Any, ...], *defaults: Any) -> Any:
        made = FunctionType(code, self.value(namespace), None, None, tuple(self.values(cells)))
        made.__defaults__, made.__kwdefaults__ = self.values(defaults)
        return self._new(made)

    def last(self, *frozen: Any) -> Any:
        return self.values(frozen)[-1]

    def linear(self, terms: tuple[Any, ...], constant: Any) -> Any:
        return Linear({draw: self.value(factor) for draw, factor in terms}, self.value(constant))

    def reduced(self, maker: Any, arguments: Any, *rest: Any) -> Any:
        made = self._new(self.value(maker)(*self.values(arguments)))
        state, items, pairs = self.values(rest)
        if hasattr(made, "__setstate__"):
            state is None or made.__setstate__(state)
        elif state:
            for own in filter(None, state if type(state) is tuple else [state]):
                for name, value in own.items():
                    object.__setattr__(made, name, value)
        for item in items or ():
            made.append(item)
        for key, value in pairs or ():
            made[key] = value
        return made

    def lazy(
        self,
        piles: tuple[Any, ...],
        classes: tuple[Any, ...],
        uniforms: int,
        intervals: Any,
        constraints: Any,
    ) -> None:
        """What is known of the cards and the uniform draws."""
        RUN.piles = [Pile(deck, deck.items or self.values(items), list(left)) for deck, items, left in piles]
        RUN.classes, RUN.uniforms, RUN.constraints = dict(classes), uniforms, list(constraints)
        RUN.intervals = {draw: tuple(self.values(ends)) for draw, ends in intervals}


class Freeze:
    """Takes one snapshot. Cards and uniform draws are numbered afresh, in the order in which they are met."""

    def __init__(
        self,
        surroundings: Surroundings,
        constants: dict[Hashable, Any],
        added_to: set[str],
        keeps_lists: bool,
    ) -> None:
        self._surroundings, self._constants, self._keeps_lists = surroundings, constants, keeps_lists
        # The names under which a number is taken for a counter, and each counter with what it holds.
        self._added_to, self.counted = added_to, list[tuple[Counter, Any]]()
        # By id: each mutable object's number. It is held, so that its id is not used again.
        self._met: dict[int, tuple[int, Any]] = {}
        self._looped: set[int] = set()
        self.uniforms: dict[int, int] = {}
        self.cards: dict[int, int] = {}
        # For each pile's old number: its new one, and how many of its cards have been met.
        self._piles: dict[int, list[int]] = {}

    def values(self, things: Any) -> tuple[Any, ...]:
        if PLAIN.issuperset(map(type, things)):
            RUN.work += len(things) >> 3
            return tuple(things)
        RUN.work += 2 * len(things)
        return tuple(map(self.value, things))

    def entries(self, pairs: Any) -> tuple[Any, ...]:
        """The values of pairs that each open with a name."""
        frozen = []
        for name, thing in pairs:
            if type(name) is str and name in self._added_to and type(thing) in AMOUNTS:
                counter = Counter((sum(not own.function for own, _ in self.counted),), "", name)
                self.counted.append((counter, thing))
                frozen.append((Thaw.counter, counter))
            else:
                frozen.append(self.value(thing))
        RUN.work += len(frozen)
        return tuple(frozen)

    def _constant(self, thing: Any, key: Hashable = None) -> Any:
        self._constants.setdefault(key := key or id(thing), thing)
        return Thaw.constant, key

    def _meet(self, thing: Any) -> None:
        if id(thing) in self._looped:
            raise SharedList
        self._met[id(thing)] = len(self._met), thing

    def value(self, thing: Any) -> Any:
        kind = type(thing)
        if kind in PLAIN:
            return thing
        if kind is bool or kind is Fraction or kind is bytes:
            return Thaw.atom, kind, thing
        if id(thing) in self._met:
            return Thaw.again, self._met[id(thing)][0]
        if id(thing) in self._surroundings.constants or thing is MISSING:
            return self._constant(thing)
        if kind is list:
            self._meet(thing)
            return (
                self._cards(thing) if thing and type(thing[0]) is Card else (Thaw.listed, self.values(thing))
            )
        if kind is tuple or (issubclass(kind, tuple) and not hasattr(thing, "__dict__")):
            return Thaw.sequence, kind, self.values(thing)
        if kind is set or kind is frozenset:
            if not PLAIN.issuperset(map(type, thing)) and not all(
                is_immutable(own := looked_at(item)) or id(own) in self._surroundings.constants
                for item in thing
            ):
                raise Unfreezable("a set of objects")
            kind is frozenset or self._meet(thing)  # type: ignore[func-returns-value]
            items, runtime = frozenset(self.values(thing)), self._surroundings.runtime
            if runtime.int_sets_rise and set(map(type, thing)) == {int}:
                runtime.int_sets_rise = list(thing) == list(kind(tuple(items))) == sorted(thing)
            return Thaw.members, kind, items
        if kind is dict:
            self._meet(thing)
            return Thaw.mapping, self.values(thing), self.entries(thing.items())
        if kind is _RANGE_ITERATOR:
            self._meet(thing)
            _, (numbers,), done = thing.__reduce__()
            return Thaw.counting, numbers[done:]
        return self._rarer(thing, kind)

    def _rarer(self, thing: Any, kind: Any) -> Any:
        if kind is Card and not self._is_known(thing):
            return Thaw.card, self._card_key(thing._key)
        if kind is Card or kind is Derived:
            return self.value(looked_at(thing))
        if kind is Linear:
            if thing.counters:
                RUN.stop(NotACounter(thing.counters))
            terms = (
                (self.uniforms.setdefault(draw, len(self.uniforms)), self.value(own))
                for draw, own in thing.terms.items()
            )
            return Thaw.linear, tuple(sorted(terms, key=lambda term: term[0])), self.value(thing.constant)
        if issubclass(kind, float | np.generic):
            return Thaw.atom, (kind, repr(thing)), thing
        if issubclass(kind, Fraction):  # A formula's parameter.
            return self._constant(thing, repr(thing.function))
        if kind in _DICT_VIEWS:
            # It must see later changes to its dict, which pickling would copy.
            mapping = next((own for own in gc.get_referents(thing) if isinstance(own, dict)), {})
            frozen = Thaw.viewing, _DICT_VIEWS[kind], self.value(mapping), len(mapping) - length_hint(thing)
            self._meet(thing)
            return frozen
        if kind is CellType:
            self._meet(thing)
            return Thaw.cell, *map(self.value, gc.get_referents(thing))
        owner = getattr(thing, "__self__", None) if kind is BuiltinFunctionType else None
        is_own = kind is FunctionType and self._surroundings.is_own(thing)
        if is_own and not vars(thing):
            cells = self.values(thing.__closure__ or ())
            if id(thing) in self._met:  # One of its cells leads back to it.
                return Thaw.last, *cells, self.value(thing)
            defaults = self.values((thing.__defaults__, thing.__kwdefaults__))
            self._meet(thing)
            return Thaw.function, thing.__code__, self._constant(thing.__globals__), cells, *defaults
        is_fixed = issubclass(kind, type | ModuleType | Enum | np.dtype | np.ufunc) or (
            kind is FunctionType and not is_own and not thing.__closure__
        )
        if (is_fixed and "<locals>" not in getattr(thing, "__qualname__", "")) or isinstance(
            owner, ModuleType
        ):
            return self._constant(thing)
        return self._reduced(thing, kind)

    def _reduced(self, thing: Any, kind: Any) -> Any:
        RUN.work += 20
        is_array = kind is np.ndarray and thing.base is None
        if not (
            kind in _REDUCIBLE
            or self._surroundings.is_plain_class(kind)
            or is_array
            or kind in (_LIST_ITERATOR, MethodType, BuiltinFunctionType)
        ):
            raise Unfreezable(f"a {kind.__name__}")
        try:
            # Pickling what `itertools` makes is deprecated in Python 3.12, and fails in 3.14.
            with (
                warnings.catch_warnings(action="ignore") if kind.__module__ == "itertools" else nullcontext()
            ):
                parts: tuple[Any, ...] = (*thing.__reduce_ex__(4), None, None, None)
        except TypeError:
            raise Unfreezable(f"a {kind.__name__}") from None
        maker, arguments, state, items, pairs = parts[:5]
        is_own_list = kind is _LIST_ITERATOR and state and not self._keeps_lists
        if is_own_list and not any(
            id(arguments[0]) in known for known in (self._met, self._surroundings.constants)
        ):
            self._looped.add(id(arguments[0]))
            arguments, state = (arguments[0][state:],), 0
        if maker is copyreg.__newobj__ and isinstance(state, dict):  # type: ignore[attr-defined]
            state = dict(state)
        frozen = Thaw.reduced, self.value(maker), self.values(arguments)
        self._meet(thing)
        return *frozen, *self.values([state, items and list(items), pairs and list(pairs)])

    def _is_known(self, card: Card) -> bool:
        number = RUN.classes.get(card._key)
        return number is not None and RUN.piles[card._key // PILE].deck.is_known[number]

    def _card_key(self, key: int) -> int:
        if key not in self.cards:
            pile = self._piles.setdefault(key // PILE, [len(self._piles), 0])
            self.cards[key] = pile[0] * PILE + pile[1]
            pile[1] += 1
        return self.cards[key]

    def _cards(self, things: list[Any]) -> Any:
        """A list that opens with a card. Most are a run of cards that nobody has looked at."""
        first, count = things[0]._key, len(things)
        keys, pile = range(first, first + count), self._piles.setdefault(first // PILE, [len(self._piles), 0])
        start = pile[0] * PILE + pile[1]
        run = cards_of(first // PILE, first % PILE + count)[first % PILE : first % PILE + count]
        if all(map(is_, things, run)) and not any(map(keys.__contains__, (*RUN.classes, *self.cards))):
            self.cards.update(zip(keys, range(start, start + count), strict=True))
            pile[1] += count
        elif (frozen := self.values(things)) != tuple(
            (Thaw.card, key) for key in range(start, start + count)
        ):
            return Thaw.listed, frozen
        return Thaw.cards, pile[0], start % PILE, count

    def lazy(self) -> Any:
        """Last of all: what is known of the cards and the uniform draws that were met.

        None if there are none.
        """
        if not self.cards and not self.uniforms:
            return None
        piles: list[Any] = []
        while len(piles) < len(self._piles):
            pile = RUN.piles[list(self._piles)[len(piles)]]
            piles.append((pile.deck, None if pile.deck.items else self.values(pile.items), tuple(pile.left)))
        classes = sorted(
            (self.cards[key], number) for key, number in RUN.classes.items() if key in self.cards
        )
        if not self.uniforms:
            return tuple(piles), tuple(classes), 0, (), ()
        draws, constraints = linked(self.uniforms)
        new = {draw: self.uniforms.setdefault(draw, len(self.uniforms)) for draw in draws}
        intervals = tuple(
            (new[draw], self.values(RUN.intervals[draw])) for draw in draws if draw in RUN.intervals
        )
        own = tuple(
            (tuple(sorted((new[draw], factor) for draw, factor in terms)), constant)
            for terms, constant in constraints
        )
        return tuple(piles), tuple(classes), len(draws), intervals, own

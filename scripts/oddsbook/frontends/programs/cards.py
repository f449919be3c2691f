"""Lazy shuffles. A shuffled list holds stand-ins, and a card is drawn only when the program looks at it.

Even then it is drawn only as far as its class. At first all the cards of a deck are one class. When the
program tells two of a class apart, the class is split and the search begins again. So `card % 13 == 0`
leaves two classes, aces and the rest.
"""

import math
import operator
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from types import BuiltinMethodType
from typing import Any

from oddsbook.frontends.programs.linear import Linear
from oddsbook.frontends.programs.run import RUN, Restart
from oddsbook.frontends.rules.labels import sort_key
from oddsbook.frontends.rules.states import identity

# A card's key is the number of its pile times this, plus its place among that pile's cards.
PILE = 1 << 20
_ATOMS = frozenset({int, str, bool, float, Fraction, bytes, type(None)})
_cards: dict[int, list["Card"]] = {}


def is_immutable(thing: Any) -> bool:
    if type(thing) in _ATOMS or issubclass(type(thing), Enum):
        return True
    return issubclass(type(thing), tuple | frozenset) and all(map(is_immutable, thing))


def in_order(items: Sequence[Any]) -> list[Any]:
    """The same for any order of the same values, so that the order of a set does not matter."""
    kinds = set(map(type, items))
    if kinds in ({int}, {str}):
        return sorted(items)
    return sorted(items, key=sort_key) if all(map(is_immutable, items)) else list(items)


def _key(thing: Any) -> Hashable:
    if type(thing) is int or type(thing) is str:
        return thing
    return identity(thing) if is_immutable(thing) else (id, id(thing))


class Deck:
    """The classes of so many cards, each as their indices. `items` is None if they may change."""

    def __init__(self, size: int, items: tuple[Any, ...] | None) -> None:
        self.items = items
        self._set([list(range(size))])

    def _set(self, classes: list[list[int]]) -> None:
        self.classes = classes
        self.class_of = {index: number for number, own in enumerate(classes) for index in own}
        self.is_known = [len({_key(self.items[i]) if self.items else i for i in own}) == 1 for own in classes]

    def split(self, number: int, keys: Sequence[Hashable]) -> None:
        parts: dict[Hashable, list[int]] = {}
        for index, key in zip(self.classes[number], keys, strict=True):
            parts.setdefault(key, []).append(index)
        self._set(sorted([*self.classes[:number], *parts.values(), *self.classes[number + 1 :]]))


@dataclass
class Pile:
    """One shuffle: how many cards of each class are not yet drawn."""

    deck: Deck
    items: Sequence[Any]
    left: list[int]


def cards_of(pile: int, count: int) -> list["Card"]:
    """A card holds nothing but its key, so every run uses the same ones."""
    own = _cards.setdefault(pile, [])
    while len(own) < count:
        own.append(Card(pile * PILE + len(own)))
    return own


def _plain_items(items: list[Any]) -> list[Any]:
    """All the undrawn cards of a pile are known as a whole, so a deck can be shuffled again."""
    hidden = {item._key for item in items if type(item) is Card and item._key not in RUN.classes}
    if hidden and min(hidden) // PILE == max(hidden) // PILE:
        pile = RUN.piles[min(hidden) // PILE]
        rest = [item for item in items if type(item) is not Card or item._key not in hidden]
        is_whole = sum(pile.left) == len(hidden) == len(items) - len(rest)
        classes = list(zip(pile.deck.classes, pile.deck.is_known, pile.left, strict=True))
        if is_whole and all(is_known or left in (0, len(own)) for own, is_known, left in classes):
            return [pile.items[index] for own, _, left in classes for index in own[:left]] + list(
                map(looked_at, rest)
            )
    return list(map(looked_at, items))


def dealt(items: Sequence[Any], count: int, decks: dict[Hashable, Deck]) -> list[Any]:
    """So many of the items, in a random order."""
    items, truth = in_order(_plain_items(list(items))), RUN.scripted()
    if len(items) < 2:
        return items[:count]
    RUN.work += 10 + len(items)
    is_fixed = all(map(is_immutable, items))
    key = identity(tuple(items)) if is_fixed else len(items)
    if key not in decks:
        decks[key] = Deck(len(items), tuple(items) if is_fixed else None)
    deck, number = decks[key], len(RUN.piles)
    RUN.piles.append(Pile(deck, deck.items or items, list(map(len, deck.classes))))
    if truth is not None:
        RUN.true_cards |= {
            number * PILE + place: index
            for place, index in enumerate(truth if isinstance(truth, list) else [])
        }
    return cards_of(number, count)[:count]


def looked_at(thing: Any) -> Any:
    """The plain value of a stand-in, and any other thing as it is."""
    return thing._value() if type(thing) is Card or type(thing) is Derived else thing


def _lazily(operation: Callable[..., Any], is_reflected: bool = False) -> Any:
    def method(self: "Lazy", *others: Any) -> Any:
        others = tuple(map(looked_at, others))
        return self._then(
            lambda own: operation(*others, own) if is_reflected else operation(own, *others), others
        )

    return method


def _at_once(operation: Callable[..., Any]) -> Any:
    lazily = _lazily(operation)
    return lambda self, *others: looked_at(lazily(self, *others))


def _on_its_value(operation: Callable[..., Any]) -> Any:
    return lambda self, *others: operation(self._value(), *others)


def _in_place(operations: tuple[Callable[..., Any], Callable[..., Any]]) -> Any:
    """`card += x` changes the card only if that is a list or the like."""
    changing, plain = operations

    def method(self: "Lazy", other: Any) -> Any:
        is_fixed = all(map(is_immutable, self._options()[2]))
        return plain(self, other) if is_fixed else changing(self._value(), other)

    return method


def _each(make: Callable[[Any], Any], *operations: Any) -> list[Any]:
    return list(map(make, operations))


class Lazy:
    """A value for each card of a class. It does what its value would, without choosing one if it can."""

    __slots__ = ()

    def _options(self) -> tuple[Deck, int, list[Any]]:
        """Its deck, its class, and its value for each card of that class, or just one if all are alike."""
        raise NotImplementedError

    def _value(self) -> Any:
        deck, number, values = self._options()
        if len(values) > 1:
            deck.split(number, list(map(_key, values)))
            RUN.stop(Restart())
        return values[0]

    def _then(self, operation: Callable[[Any], Any], others: Sequence[Any] = ()) -> Any:
        deck, number, values = self._options()
        if len(values) == 1 or not all(map(is_immutable, others)):
            return operation(self._value())
        RUN.work += len(values)
        try:
            results = list(map(operation, values))
        except Exception:
            return operation(self._value())
        if len(set(map(_key, results))) == 1:
            return results[0]
        # A list or a method belongs to one card, and using it may change that card.
        # A method of the user's may change anything, so it is not called for every card.
        is_safe = all(map(is_immutable, results)) or (
            set(map(type, results)) == {BuiltinMethodType} and all(map(is_immutable, values))
        )
        return Derived(deck, number, results) if is_safe else operation(self._value())

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self._then(operator.attrgetter(name))

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if type(self) is Card:
            return self._value()(*arguments, **keywords)
        return self._then(lambda own: own(*arguments, **keywords), (*arguments, *keywords.values()))

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        return looked_at(self._then(lambda own: type(own).__qualname__)) and type(self._options()[2][0])

    def __iter__(self) -> Any:
        """`rank, suit = card` need not look at the suit."""
        if all(type(own) is tuple for own in self._options()[2]):
            return iter([self[place] for place in range(len(self))])
        return iter(self._value())

    __getitem__, __neg__, __abs__ = _each(_lazily, operator.getitem, operator.neg, abs)
    __add__, __sub__, __mul__ = _each(_lazily, operator.add, operator.sub, operator.mul)
    __floordiv__, __mod__, __pow__, __divmod__ = _each(_lazily, operator.floordiv, operator.mod, pow, divmod)
    __and__, __or__, __xor__ = _each(_lazily, operator.and_, operator.or_, operator.xor)
    __radd__, __rsub__, __rmul__ = (
        _lazily(each, True) for each in (operator.add, operator.sub, operator.mul)
    )
    __rfloordiv__, __rmod__, __rpow__ = (
        _lazily(each, True) for each in (operator.floordiv, operator.mod, pow)
    )
    __eq__, __ne__, __lt__, __le__ = _each(_at_once, operator.eq, operator.ne, operator.lt, operator.le)
    __gt__, __ge__, __contains__ = _each(_at_once, operator.gt, operator.ge, operator.contains)
    __bool__, __len__, __int__, __index__ = _each(_at_once, bool, len, int, operator.index)
    __str__, __repr__, __format__ = _each(_on_its_value, str, repr, format)
    __float__, __round__, __floor__, __ceil__ = _each(_on_its_value, float, round, math.floor, math.ceil)
    __setattr__, __setitem__ = _each(_on_its_value, setattr, operator.setitem)
    __iadd__, __isub__ = _each(_in_place, (operator.iadd, operator.add), (operator.isub, operator.sub))
    __imul__ = _in_place((operator.imul, operator.mul))

    def __hash__(self) -> int:
        RUN.has_hashed_a_card = True
        return hash(self._value())

    def __copy__(self, *_: Any) -> Any:
        pile = RUN.piles[self._key // PILE] if type(self) is Card else None
        if pile and not pile.deck.items:
            RUN.refuse("a shuffled object is copied")
        return self

    __deepcopy__ = __copy__


class Card(Lazy):
    __slots__ = ("_key",)
    _key: int

    def __init__(self, key: int) -> None:
        object.__setattr__(self, "_key", key)

    def _options(self) -> tuple[Deck, int, list[Any]]:
        pile = RUN.piles[self._key // PILE]
        deck, is_new = pile.deck, self._key not in RUN.classes
        if is_new:
            truth = None if RUN.script is None else deck.class_of.get(RUN.true_cards.get(self._key, -1), -1)
            RUN.classes[self._key] = RUN.weighted(pile.left, sum(pile.left), truth)
        own = deck.classes[number := RUN.classes[self._key]]
        values = [pile.items[own[0]]] if deck.is_known[number] else [pile.items[index] for index in own]
        if is_new:
            pile.left[number] -= 1
            RUN.say(values[0] if len(values) == 1 else ("one of", tuple(values)))
        return deck, number, values


class Derived(Lazy):
    __slots__ = ("_known",)
    _known: tuple[Deck, int, list[Any]]

    def __init__(self, deck: Deck, number: int, values: list[Any]) -> None:
        object.__setattr__(self, "_known", (deck, number, values))

    def _options(self) -> tuple[Deck, int, list[Any]]:
        return self._known


def concrete(thing: Any) -> Any:
    """For `is`, `type` and the like, which no stand-in can answer."""
    if type(thing) is Linear:
        thing.refuse()
    return looked_at(thing)

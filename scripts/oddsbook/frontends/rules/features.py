"""Describes a user's states and moves to a reader: as features to test, and in words."""

import numbers
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from fractions import Fraction
from typing import Any, Self

from flint import fmpz

from oddsbook.exact.rational import to_text
from oddsbook.frontends.rules.labels import fields, label, sort_key
from oddsbook.frontends.rules.part_names import PartNames, part_names
from oddsbook.model.model import Feature
from oddsbook.support.errors import clipped

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_DEEPEST = 6
_LONGEST_WORDS = 200
_UNNAMED = PartNames()
_WHOLES = frozenset({int})
# Names of a whole state that say nothing about it.
_BLAND = frozenset({"", "state", "s", "st"})


def in_words(thing: Any) -> str:
    """A move's name or a part of a state, without Python's quotes and class names."""
    if type(thing) is tuple and thing:
        # ("bet", 3) reads as "bet 3".
        between = (
            " " if len(thing) == 2 and isinstance(thing[0], str) and not isinstance(thing[1], str) else ", "
        )
        return clipped(between.join(_written(part, _DEEPEST) for part in thing), _LONGEST_WORDS)
    return clipped(_written(thing, _DEEPEST), _LONGEST_WORDS)


def _written(thing: Any, depth: int) -> str:
    if isinstance(thing, Enum):
        return str(thing.name)
    if isinstance(thing, str):
        return thing or "blank"
    if isinstance(thing, bool):
        return "yes" if thing else "no"
    if isinstance(thing, int | Fraction):
        return to_text(thing).replace("-", "−")
    if thing is None:
        return "none"
    if isinstance(thing, tuple | frozenset) and not thing:
        return "empty"
    if not depth:
        return "…"
    if held := _named_fields(thing):
        return "(" + ", ".join(named(key, _written(part, depth - 1)) for key, part in held.items()) + ")"
    if isinstance(thing, frozenset):
        return "{" + ", ".join(_written(part, depth - 1) for part in sorted(thing, key=sort_key)) + "}"
    if isinstance(thing, tuple):
        return "(" + ", ".join(_written(part, depth - 1) for part in thing[:_LONGEST_WORDS]) + ")"
    return label(thing)


def spoken(name: str) -> str:
    """A Python name as prose has it."""
    return name.replace("_", " ").strip() or name


def named(name: str, words: str) -> str:
    """As in "score 3". A letter needs a sign, and a flag a colon: "n = 3", "is free: no"."""
    if len(name) <= 2:
        return f"{name} = {words}"
    return f"{spoken(name)}: {words}" if words in ("yes", "no") else f"{spoken(name)} {words}"


def described_parts(parts: Iterable[tuple[str, Any]]) -> str:
    """As in "flips left 3, score 2"."""
    return clipped(", ".join(named(name, _written(part, _DEEPEST)) for name, part in parts), _LONGEST_WORDS)


def described_view(seen: Any, names: Sequence[str]) -> tuple[str, dict[str, int | str]]:
    """As in "card: king; board: jack", and the parts by name. `names` are for those of a plain tuple."""
    parts = Namer(_UNNAMED).parts(seen).items()
    if type(seen) is tuple and seen:
        parts = zip(names if len(names) == len(seen) else [""] * len(seen), seen, strict=True)  # type: ignore[assignment]
    said, by_name = [], dict[str, int | str]()
    for place, (name, part) in enumerate(parts, 1):
        is_blank = part is None or (isinstance(part, str | tuple | frozenset) and not part)
        words = "none" if is_blank else in_words(part)
        by_name[spoken(name) if name and spoken(name) not in by_name else f"part {place}"] = (
            part if type(part) is int else words
        )
        if not is_blank:
            said.append(f"{spoken(name)}: {words}" if name else words)
    return "; ".join(said) or "nothing yet", by_name


def _named_fields(thing: Any) -> Mapping[str, Any]:
    if isinstance(thing, tuple):
        return dict(zip(getattr(thing, "_fields", ()), thing, strict=False))
    if thing is None or isinstance(thing, int | str | frozenset | Fraction):
        return {}
    return fields(thing)


def _part_name(index: int, whole: str) -> str:
    name = f"{_ORDINALS[index]} part" if index < len(_ORDINALS) else f"part {index + 1}"
    return name if whole in _BLAND else f"{name} of {whole}"


def _parts(thing: Any, names: PartNames, name: str, depth: int = _DEEPEST) -> Iterator[tuple[str, Any]]:
    """The parts that have a name. A collection that the rules do not take apart is one part."""
    if type(thing) is tuple and (listed := names.parts(len(thing))):
        for index, (part, inner) in enumerate(zip(thing, listed, strict=True)):
            inner_name = inner.name or _part_name(index, name)
            if type(part) is int or type(part) is str:
                yield inner_name, part
            else:
                yield from _parts(part, inner, inner_name, depth - 1)
    elif depth > 0 and (held := _named_fields(thing)):
        for key, part in held.items():
            yield from _parts(part, _UNNAMED, key if depth == _DEEPEST else f"{name} {key}", depth - 1)
    else:
        yield name, thing


def as_feature(thing: Any) -> Feature:
    """A number or a flag as it is, and anything else as a word."""
    if type(thing) in (int, bool, Fraction):
        return thing  # type: ignore[no-any-return]
    if isinstance(thing, numbers.Rational) and not isinstance(thing, Enum):
        return Fraction(int(thing.numerator), int(thing.denominator))
    return in_words(thing)


def collection_features(name: str, items: tuple[Any, ...] | frozenset[Any]) -> Iterator[tuple[str, Feature]]:
    whose = "" if name in _BLAND else f" of {name}"
    if all(isinstance(item, int | Fraction) for item in items):
        yield f"sum{whose}", sum(items)
    yield f"size{whose}", len(items)
    if isinstance(items, tuple) and len(items) <= len(_ORDINALS):
        yield from ((_part_name(index, name), as_feature(item)) for index, item in enumerate(items))


@dataclass(frozen=True)
class Namer:
    """Names any state from the state alone, with the names that the rules use."""

    names: PartNames
    # Most states are tuples of whole numbers. By its length: the names of such a tuple's parts, and their
    # words.
    _flat: dict[int, tuple[list[str], str]] = field(default_factory=dict)

    @classmethod
    def of(cls, source: str) -> Self:
        return cls(part_names(source))

    def parts(self, state: Any) -> dict[str, Any]:
        """The whole state, by the names of its parts. A state that is one word is called `state`."""
        if isinstance(state, str | Enum) and self.names.unpacked:
            return {"state": state}
        parts: dict[str, Any] = {}
        for name, part in _parts(state, self.names, self.names.name):
            parts[f"{name} {len(parts) + 1}" if name in parts else name] = part
        return parts

    def _flat_form(self, state: Any) -> tuple[list[str], str] | None:
        if (
            type(state) is not tuple
            or not _WHOLES.issuperset(map(type, state))
            or not self.names.parts(len(state))
        ):
            return None
        if len(state) not in self._flat:
            names = list(self.parts(state))
            self._flat[len(state)] = (
                names,
                ", ".join("{}" if name == "state" else named(name, "{}") for name in names),
            )
        return self._flat[len(state)]

    def words(self, state: Any) -> str:
        """As in "flips left 3, score 2"."""
        if flat := self._flat_form(state):
            return clipped(flat[1].format(*map(fmpz, state)).replace("-", "−"), _LONGEST_WORDS)
        if state is None or isinstance(state, str | Enum):
            return in_words(state)
        said = [
            _written(part, _DEEPEST) if name == "state" else named(name, _written(part, _DEEPEST))
            for name, part in self.parts(state).items()
        ]
        if isinstance(state, int | Fraction) and self.names.name == "state":
            return f"state {said[0]}"
        return clipped(", ".join(said), _LONGEST_WORDS)

    def features(self, state: Any) -> dict[str, Feature]:
        """Each named part, with a collection's size and sum in its place."""
        if flat := self._flat_form(state):
            return dict(zip(flat[0], state, strict=True))
        features: dict[str, Feature] = {}
        for name, part in self.parts(state).items():
            if type(part) is int:
                features[name] = part
            elif isinstance(part, tuple | frozenset):
                features.update(collection_features(name, part))
            else:
                features[name] = as_feature(part)
        return features

"""Reads what the user's other functions say of a state: features, questions, views and claimed strategies."""

import numbers
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from enum import Enum
from fractions import Fraction
from typing import Any, TypeVar

import numpy as np

from oddsbook.exact.addresses import steps
from oddsbook.exact.rational import to_fmpq
from oddsbook.frontends.loading import Hook, described
from oddsbook.frontends.rules.features import as_feature
from oddsbook.frontends.rules.floats import FloatWatch
from oddsbook.frontends.rules.labels import label, sort_key
from oddsbook.frontends.rules.moves import Mistake
from oddsbook.frontends.rules.states import identity, state_fault
from oddsbook.frontends.rules.walk import ONLY_ARGUMENTS
from oddsbook.model.model import Feature, Marks, Mix
from oddsbook.model.short_rule import is_number
from oddsbook.support.errors import OddsbookError, clipped, did_you_mean

T = TypeVar("T")
_EXPECTED_FEATURES = "Expected a dict from each feature's name to an int, a Fraction, a word or a flag"


def answer_of(hook: Hook, read: Callable[[Any], T], *arguments: Any) -> T:
    """Raises the message for a mistake."""
    answer = hook(*arguments)
    try:
        return read(_plain(answer))
    except Mistake as mistake:
        raise hook.mistake(str(mistake), *arguments) from None


def answer_if_any(hook: Hook, read: Callable[[Any], T], seen: Any) -> T | None:
    """A function need not be written for the states that play never meets, and those are not yet known."""
    try:
        return read(_plain(hook.unguarded(seen)))
    except (OddsbookError, MemoryError):
        raise
    except (Exception, SystemExit):
        return None


def _plain(answer: Any) -> Any:
    """NumPy's numbers and flags as Python's."""
    return answer.item() if isinstance(answer, np.generic) else answer


def read_features(function: str, answer: Any) -> dict[str, Feature]:
    if not isinstance(answer, Mapping):
        raise Mistake(f"`{function}` returned {described(answer)}. {_EXPECTED_FEATURES}")
    for name, feature in answer.items():
        if not isinstance(name, str) or not name.strip():
            raise Mistake(f"a feature's name is {described(name)}. {_EXPECTED_FEATURES}")
        if isinstance(feature, float):
            raise Mistake(
                f"the feature `{name}` is the float {feature}, which is not exact. Use a Fraction, or //"
            )
        if not isinstance(_plain(feature), int | str | numbers.Rational | Enum | None):
            raise Mistake(f"the feature `{name}` is {described(feature)}. {_EXPECTED_FEATURES}")
    return {name: as_feature(_plain(feature)) for name, feature in answer.items()}


def read_flag(function: str, answer: Any) -> bool:
    if not isinstance(answer, int) or answer not in (0, 1):
        raise Mistake(f"`{function}` returned {described(answer)}. Expected True or False")
    return bool(answer)


def read_key(function: str, answer: Any) -> tuple[str, Any]:
    """The key of a table, and the value that it stands for."""
    if answer is None or state_fault(answer):
        expected = "a word, an int, a Fraction, True, False or a tuple of them"
        raise Mistake(f"`{function}` returned {described(answer)}. Expected {expected}")
    if isinstance(answer, bool):
        return str(answer).lower(), answer
    key = answer if isinstance(answer, str) and not isinstance(answer, Enum) else label(answer)
    if steps(key) == [""] or not key.isprintable():
        raise Mistake(f"`{function}` returned {key!r}, which cannot be the key of a table")
    return str(key), answer


def key_marks(keyed: Iterable[tuple[str, Any] | None]) -> Marks:
    """In the order of the values. Two values with one key, such as Won(5) and Lost(5), stay two levels."""
    found: dict[Hashable, tuple[int, str, Any]] = {}

    def code_of(key: str, value: Any) -> int:
        level = key, value if is_number(value) else identity(value)
        return found.setdefault(level, (len(found), key, value))[0]

    codes = np.fromiter((code_of(*pair) if pair else -1 for pair in keyed), np.int32)
    in_order = sorted(found.values(), key=lambda entry: sort_key(entry[2]))
    return _ranked([key for _, key, _ in in_order], [code for code, _, _ in in_order], codes)


def marks_of(answers: Iterable[Any]) -> Marks:
    """None is no answer."""
    found: dict[Any, int] = {}
    codes = np.fromiter(
        (-1 if answer is None else found.setdefault(answer, len(found)) for answer in answers), np.int32
    )
    return _in_order(found, codes)


def feature_marks(
    described_states: Iterable[tuple[int, Mapping[str, Feature]]], size: int
) -> dict[str, Marks]:
    """From the features of some states, each with its number."""
    columns: dict[str, tuple[dict[Any, int], memoryview]] = {}
    for state, features in described_states:
        for name, feature in features.items():
            if name not in columns:
                columns[name] = {}, np.full(size, -1, np.int32).data
            found, codes = columns[name]
            codes[state] = found.setdefault(feature, len(found))
    return {name: _in_order(found, np.asarray(codes)) for name, (found, codes) in columns.items()}


def _in_order(found: Mapping[Any, int], codes: Any) -> Marks:
    levels = sorted(found, key=lambda level: (0, level) if is_number(level) else (1, str(level)))
    return _ranked(levels, [found[level] for level in levels], codes)


def _ranked(levels: list[Any], old_codes: list[int], codes: Any) -> Marks:
    """Renumbers the codes by the order of the levels. The spare last rank keeps -1 as it is."""
    ranks = np.full(len(levels) + 1, -1, np.int32)
    ranks[old_codes] = np.arange(len(levels))
    return Marks(levels, ranks[codes])


def read_mix(floats: FloatWatch, seen: Any, choices: Sequence[Hashable], answer: Any) -> Mix:
    """What a claimed strategy plays, by the index of each choice. It returns a move, or {move: chance}."""
    function, mix = floats.hook.name, {}
    for move, chance in answer.items() if isinstance(answer, Mapping) else [(answer, 1)]:
        if not isinstance(chance, int | Fraction) or chance < 0:
            fault = f'`{function}` gives {described(chance)} as the chance of "{label(move)}"'
            raise Mistake(f"{fault}. Expected an int or a Fraction, from 0 to 1")
        if chance:
            if not isinstance(move, Hashable) or move not in choices:
                hint = did_you_mean(label(move), map(label, choices)).rstrip(".?")
                raise Mistake(f"`{function}` returned {described(move)}, which is not a move there. {hint}")
            mix[choices.index(move)] = to_fmpq(chance + 0)
    if (total := sum(mix.values())) != 1:
        raise Mistake(f"the chances that `{function}` gives sum to {clipped(str(total))}, not 1")
    if len(mix) > 1:
        floats.inspect(seen, [int(chance.q) for chance in mix.values()])
    return dict(sorted(mix.items()))


class Views:
    """Numbers what the players see. Equal views are one, so they must not differ in a way that tells."""

    def __init__(self, sees: Hook, players: Sequence[str]) -> None:
        self.hook, self._players = sees, players
        self.seen: list[Any] = []
        self._numbers: dict[Any, int] = {}

    def number(self, state: Any, player: int) -> int:
        name = self._players[player]
        return answer_of(self.hook, lambda seen: self._number(state, name, seen), state, name)

    def _number(self, state: Any, name: str, seen: Any) -> int:
        if fault := state_fault(seen):
            raise Mistake(f"what {name} sees, {fault}")
        if (number := self._numbers.setdefault((name, seen), len(self.seen))) == len(self.seen):
            if _plain(self.hook(state, name)) != seen:
                raise Mistake(f"{name} sees something else when asked again. `sees` {ONLY_ARGUMENTS}")
            self.seen.append(seen)
        elif identity(seen) != identity(known := self.seen[number]) and _kinds(seen) != _kinds(known):
            raise Mistake(
                f"{name} sees {clipped(repr(seen))} here and {clipped(repr(known))} elsewhere. These are "
                "equal in Python, but of different kinds. Return the same value if they look the same, "
                "and else unequal ones"
            )
        return number


def _kinds(seen: Any) -> Hashable:
    """Its identity, but with a whole `Fraction` as the int that it looks like."""
    if type(seen) is tuple or type(seen) is frozenset:
        return type(seen)(map(_kinds, seen))
    return int(seen) if type(seen) is Fraction and seen.denominator == 1 else identity(seen)

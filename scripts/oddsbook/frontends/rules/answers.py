"""Reads what a user's `features` function or claimed strategy answers about a state."""

import numbers
from collections.abc import Hashable, Mapping, Sequence
from enum import Enum
from fractions import Fraction
from typing import Any

from flint import fmpq

from oddsbook.exact.rational import to_fmpq
from oddsbook.frontends.loading import Hook, described
from oddsbook.frontends.rules.features import Describe, Namer, as_feature
from oddsbook.frontends.rules.floats import FloatWatch
from oddsbook.frontends.rules.game import Rules
from oddsbook.frontends.rules.labels import label
from oddsbook.model.features import Feature, Features
from oddsbook.model.strategy import Mix
from oddsbook.support.errors import clipped, did_you_mean

_EXPECTED_FEATURES = "Expected a dict from each feature's name to an int, a Fraction, a word or a flag"


def describer(rules: Rules, function: str | None) -> Describe:
    """The features of a state with a choice: by the user's function, or else from its parts."""
    if function is None:
        return Namer.of(rules.program.file.source).features
    hook = rules.hook(function)
    return lambda state: _features(hook, state)


def _features(hook: Hook, state: Any) -> Features:
    answer = hook(state)
    if not isinstance(answer, Mapping):
        raise hook.mistake(f"`{hook.name}` returned {described(answer)}. {_EXPECTED_FEATURES}", state)
    features: dict[str, Feature] = {}
    for name, feature in answer.items():
        if not isinstance(name, str) or not name.strip():
            raise hook.mistake(f"a feature's name is {described(name)}. {_EXPECTED_FEATURES}", state)
        if isinstance(feature, float):
            fault = f"the feature `{name}` is the float {feature}, which is not exact. Use a Fraction, or //"
            raise hook.mistake(fault, state)
        if type(feature).__module__ == "numpy" and not feature.shape:
            features[name] = as_feature(feature.item())
        elif feature is None or isinstance(feature, int | str | numbers.Rational | Enum):
            features[name] = as_feature(feature)
        else:
            raise hook.mistake(f"the feature `{name}` is {described(feature)}. {_EXPECTED_FEATURES}", state)
    return features


def claimed_mix(hook: Hook, seen: Any, moves: Sequence[Hashable]) -> Mix:
    """What a claimed strategy plays, by the index of each move. It returns a move, or {move: chance}."""
    answer = hook(seen)
    mix: dict[int, fmpq] = {}
    for move, chance in answer.items() if isinstance(answer, Mapping) else [(answer, 1)]:
        if not isinstance(chance, int | Fraction) or chance < 0:
            fault = f"`{hook.name}` gives {described(chance)} as a chance. Expected an int or a Fraction"
            raise hook.mistake(f"{fault}, from 0 to 1", seen, move=move)
        if not chance:
            continue
        if not isinstance(move, Hashable) or move not in moves:
            hint = did_you_mean(label(move), map(label, moves)).removesuffix(".")
            fault = f"`{hook.name}` returned {described(move)}, which is not a move there. {hint}"
            raise hook.mistake(fault.removesuffix("?"), seen)
        mix[moves.index(move)] = to_fmpq(Fraction(chance))
    if (total := sum(mix.values(), fmpq(0))) != 1:
        raise hook.mistake(f"the chances that `{hook.name}` gives sum to {clipped(str(total))}, not 1", seen)
    if len(mix) > 1:
        FloatWatch(hook).inspect(seen, [int(chance.q) for chance in mix.values()])
    return mix

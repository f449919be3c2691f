"""`oddsbook solve` prints one checked answer, or a sweep's table, with no pipeline."""

import json
import sys
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

from oddsbook.api import read_entry
from oddsbook.config import values
from oddsbook.config.book import Settings
from oddsbook.config.document import parse_document
from oddsbook.config.game import Game, GameOptions, family_of
from oddsbook.config.problems import ConfigError
from oddsbook.exact.addresses import leaves, resolve
from oddsbook.exact.decimals import plain_decimal
from oddsbook.exact.rational import to_text
from oddsbook.exact.strength import strength, strength_label
from oddsbook.exact.values import Bounds, Estimate
from oddsbook.publish.text.answers import answer_line, json_form
from oddsbook.publish.text.numbers import Formatter
from oddsbook.publish.text.sweep_table import plain_table, sweep_records
from oddsbook.results.answering import (
    adviser,
    checked_answer,
    checked_in_full,
    estimates_of,
    sampling_of,
    solve_sweep,
)
from oddsbook.support.errors import OddsbookError

DEFAULT_DIGITS = 10
# Keys that a config has above its games.
_COMMAND_KEYS = ("digits", "seed", "limits")


def _typed(settings: Sequence[str]) -> dict[str, Any]:
    typed: dict[str, Any] = {}
    for setting in settings:
        key, equals, text = setting.partition("=")
        if not equals or key.strip() in typed or key.strip() == "family":
            raise OddsbookError(f"expected each key once, as key=value, found {setting!r}")
        if key.strip().lower() in ("claims", "notes"):
            raise OddsbookError(f"`{key}` needs the pipeline. Put it in a config, and use: oddsbook run")
        if (document := parse_document(text, key)).problems:
            raise ConfigError(document.problems)
        typed[key.strip()] = document.data
    return typed


def _entry(family_name: str, typed: dict[str, Any]) -> dict[str, Any]:
    """`sweep.x=` and `parameters.x=` set one entry. With a rules file, an unknown key is a parameter."""
    entry: dict[str, Any] = {"family": family_name}
    known = {*family_of(entry).model_fields, *GameOptions.model_fields}
    inner: list[tuple[str, str, Any]] = []
    for key, value in typed.items():
        outer, dot, name = key.partition(".")
        if dot and outer.lower() in ("sweep", "parameters", "formula"):
            inner.append((outer.lower(), name, value))
        elif key.lower() not in known and "parameters" in known:
            inner.append(("parameters", key, value))
        else:
            entry[key.lower() if key.lower() in ("sweep", "parameters") else key] = value
    for outer, name, value in inner:
        given = entry.get(outer) or {}
        if not isinstance(given, dict) or name in given:
            raise OddsbookError(f"{outer}.{name} is set twice, or `{outer}` holds no names. Give it once.")
        entry[outer] = given | {name: value}
    return _with_swept_parameters(entry) if "parameters" in known else entry


def _with_swept_parameters(entry: dict[str, Any]) -> dict[str, Any]:
    """Only the sweep is solved, so a swept parameter needs no value of its own."""
    sweep, given = entry.get("sweep"), entry.get("parameters") or {}
    if not isinstance(sweep, dict) or not isinstance(given, dict):
        return entry
    firsts = {}
    for key, listed in sweep.items():
        if key.lower() not in family_of(entry).model_fields:
            with suppress(ValueError):  # Reading the sweep reports it.
                firsts[key.removeprefix("parameters.")] = values.list_of(listed, lambda item: item)[0]
    return entry | {"parameters": firsts | given}


def _line(address: str, value: Any, digits: int | None) -> str:
    if isinstance(value, Bounds) and digits:
        return f"{address} = {Formatter(digits, 'plain').about(value)} ({strength_label(value)})"
    if isinstance(value, Bounds | Estimate):
        return answer_line(address, value, DEFAULT_DIGITS)
    if not isinstance(value, Fraction):
        return f"{address} = {json.dumps(value, default=json_form)}"
    decimal = f" ({plain_decimal(value, digits or DEFAULT_DIGITS)})" if value.denominator > 1 else ""
    return f"{address} = {to_text(value)}{decimal}"


def _print_answers(game: Game, seed: int, digits: int | None, everything: bool, as_json: bool) -> None:
    spec = game.spec
    solution = checked_in_full(spec) if everything else checked_answer(spec)
    numbers = solution.numbers | estimates_of(game, solution, seed)
    headline = spec.as_solved(solution).headline
    if everything:
        answers = {name: numbers[name] for name in solution.quantities}
    else:
        answers = {headline: resolve(numbers, headline)[1]}
    if as_json:
        print(json.dumps(answers, indent=1, default=json_form))
        return
    for name, answer in answers.items():
        for address, value in leaves(answer, name):
            print(_line(address, value, digits))
    if everything and (part := adviser(spec)):
        for line in part.rule_lines(spec, solution):
            print(line)
    if strength(answers) == "exact":
        # Scripts parse the lines of exact answers, so the label goes beside them.
        print("(exact)", file=sys.stderr)


def solve_command(family_name: str, settings: Sequence[str], everything: bool, as_json: bool) -> int:
    typed = _typed(settings)
    own = {key.lower(): typed.pop(key) for key in list(typed) if key.lower() in _COMMAND_KEYS}
    limits = own.pop("limits", None)
    options = Settings.read(own)
    digits = options.digits if "digits" in own else None
    game = read_entry(_entry(family_name, typed), limits)
    if game.formula:
        from oddsbook.commands.formula import print_formula  # It loads SciPy.

        print_formula(game.spec, game.formula, digits or DEFAULT_DIGITS, as_json)
        return 0
    if game.sweep is None:
        _print_answers(game, options.seed, digits, everything, as_json)
    else:
        sweep = solve_sweep(game.sweep, sampling_of(game, options.seed))
        if as_json:
            print(json.dumps(sweep_records(sweep), indent=1, default=json_form))
        else:
            print(plain_table(sweep, digits or DEFAULT_DIGITS))
    if game.spec.assumption:
        print(f"(only {game.spec.assumption})", file=sys.stderr)
    return 0

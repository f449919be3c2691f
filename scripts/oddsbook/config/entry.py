"""One game's entry with no config around it: from Python, or typed as KEY=VALUE."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from oddsbook.config import limits as size_limits
from oddsbook.config import values
from oddsbook.config.book import Settings, read_limits
from oddsbook.config.document import parse_document
from oddsbook.config.game import Game, GameOptions, family_of, read_game
from oddsbook.config.problems import ConfigError
from oddsbook.support.errors import OddsbookError

# Keys that a config has above its games.
_COMMAND_KEYS = ("digits", "seed", "limits")


def read_entry(game: Mapping[str, Any], limits: Any) -> Game:
    lifted, problems = read_limits(limits)
    if problems:
        raise ConfigError(problems)
    with size_limits.lifted(lifted):
        return read_game("game", game, Path())


def read_typed(family_name: str, settings: Sequence[str]) -> tuple[Game, Settings]:
    """A Python file may stand in the family's place."""
    if family_name.lower().endswith(".py"):
        family_name, typed = "custom", {"rules": family_name} | _typed(settings)
    else:
        typed = _typed(settings)
    own = {key.lower(): typed.pop(key) for key in list(typed) if key.lower() in _COMMAND_KEYS}
    limits = own.pop("limits", None)
    options = Settings.read(own)
    return read_entry(_entry(family_name, typed), limits), options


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

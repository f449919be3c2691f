"""One entry under `games`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, WithJsonSchema

from oddsbook import family
from oddsbook.config import values
from oddsbook.config.claims import read_claim
from oddsbook.config.fields import NUMBER, Line, Model, Text, named_entries, parsed
from oddsbook.config.limits import excess
from oddsbook.config.problems import ConfigError, Problem, refuse, under
from oddsbook.config.spec import Spec, spec_class
from oddsbook.config.sweep import Sweep, read_sweep

_DEVICES = re.compile(r"con|prn|aux|nul|com[0-9]|lpt[0-9]")


def _trials(raw: Any) -> int:
    if message := excess("trials", trials := values.whole(raw), "trials"):
        raise ValueError(message)
    return trials


Trials = Annotated[int, parsed(_trials), WithJsonSchema(NUMBER)]


class GameOptions(Model):
    """The keys that every game takes beside its rules."""

    title: Line | None = Field(None, description="The section's heading. Default: the game's name")
    credit: Line | None = Field(None, description="Where the puzzle comes from, printed under the heading")
    trials: Trials | None = Field(None, description="Games to simulate. Default: the config's `trials`")
    sweep: Any = Field(None, description="One or two keys, each with the values to try")
    claims: Any = Field(None, description="Published numbers and strategies to judge")
    notes: Text | None = Field(None, description="Your own Markdown, printed at the end of the section")


@dataclass(frozen=True)
class Game:
    name: str
    spec: Spec
    title: str
    credit: str
    trials: int | None
    sweep: Sweep | None
    claims: list[dict[str, Any]]
    notes: str


def name_problem(name: str) -> str | None:
    if not re.fullmatch(r"[^\W_][\w-]{0,59}", name) or _DEVICES.fullmatch(name.lower()):
        safe = re.sub(r"[\W_]+", "-", name).strip("-")[:50]
        hint = f" Did you mean {safe}?" if safe and safe != name else ""
        return (
            "not safe as a folder name. Expected up to 60 letters, digits, - and _, "
            f"starting with a letter or digit, and no device name. Use `title` for the heading.{hint}"
        )
    if name.lower() == "report":
        return "collides with the folder of the report. Choose another name"
    return None


def family_of(raw: Any) -> type[Spec]:
    if not isinstance(raw, Mapping):
        raise ConfigError(
            [Problem((), f"expected a game such as {{family: poker}}, found {values.shown(raw)}")]
        )
    entries, unknown = named_entries(raw, ["family"])
    if "family" not in entries:
        near = [problem for problem in unknown if not problem.message.startswith("unknown key. Choose")]
        raise ConfigError([*near, Problem(("family",), f"is required: one of {', '.join(family.names())}")])
    try:
        return spec_class(values.word(entries["family"], family.names()))
    except ValueError as error:
        raise refuse("family", str(error)) from None


def read_game(name: str, raw: Any, folder: Path) -> Game:
    model = family_of(raw)
    problems: list[Problem] = []
    options = spec = sweep = None
    try:
        options = GameOptions.read(raw, other_keys=["family", *model.model_fields])
    except ConfigError as error:
        problems += error.problems
    entry = named_entries(raw, model.model_fields)[0]
    extras = named_entries(raw, ["sweep", "claims"])[0]
    try:
        entry = model.with_files(entry, folder)
        spec = model.read(entry)
    except ConfigError as error:
        problems += error.problems
    if spec and extras.get("sweep") is not None:
        try:
            sweep = read_sweep(model, entry, extras["sweep"])
        except ConfigError as error:
            problems += under(("sweep",), error)
    claims, listed = [], extras.get("claims") or []
    for index, claim in enumerate(listed if isinstance(listed, list) else [listed]):
        try:
            claims += [read_claim(spec, claim)] if spec else []
        except ConfigError as error:
            problems += under(("claims", index), error)
    if problems or not (options and spec):
        raise ConfigError(problems)
    title = options.title or name[:1].upper() + re.sub(r"[-_]+", " ", name[1:])
    return Game(name, spec, title, options.credit or "", options.trials, sweep, claims, options.notes or "")

"""One entry under `games`."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, WithJsonSchema

from oddsbook.config import families, values
from oddsbook.config.claims import Reader, read_claims
from oddsbook.config.document import plain_values
from oddsbook.config.families import spec_class
from oddsbook.config.fields import NUMBER, UNKNOWN_KEY, Line, Model, Text, named_entries, parsed, picked
from oddsbook.config.formula import Request, SequenceRequest, read_formula, read_formula_claim
from oddsbook.config.limits import excess
from oddsbook.config.matrix import read_profile_claim
from oddsbook.config.problems import ConfigError, KeyPath, Problem, refuse, under
from oddsbook.config.spec import Spec
from oddsbook.config.sweep import Sweep, read_axes, read_sweep

# A game with one of these keys needs no `family`.
IMPLIED_FAMILIES = {"rules": "custom", "matrix": "gambit"}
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
    formula: Any = Field(None, description="The answer as a function of one parameter")
    claims: Any = Field(None, description="Published numbers, strategies and formulas to judge")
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
    formula: Request | SequenceRequest | None = None

    @property
    def claimed_functions(self) -> list[dict[str, Any]]:
        """What exploring needs of the claims: the rules file's strategies, which may take parameters."""
        claims = (
            claim for claim in self.claims if self.spec.has_model and isinstance(claim.get("strategy"), str)
        )
        return [
            {key: claim[key] for key in ("strategy", "player", "about") if key in claim} for claim in claims
        ]

    @property
    def sweep_points(self) -> list[dict[str, Any]]:
        claims = {"claims": self.claimed_functions} if self.claimed_functions else {}
        points = self.sweep.points if self.sweep else []
        return [{"labels": point.labels, "spec": point.spec.record(), **claims} for point in points]


def name_problem(name: str) -> str | None:
    if not re.fullmatch(r"[^\W_][\w-]{0,59}", name) or _DEVICES.fullmatch(name.lower()):
        safe = re.sub(r"[\W_]+", "-", name).strip("-")[:50]
        hint = f" Did you mean {safe}?" if safe and safe != name and not name_problem(safe) else ""
        return (
            "not safe as a folder name. Expected up to 60 letters, digits, - and _, "
            f"starting with a letter or digit, and no device name. The heading comes from `title`.{hint}"
        )
    if name.lower() == "report":
        return "collides with the folder of the report. Choose another name"
    return None


def title_of(name: str) -> str:
    return name[:1].upper() + re.sub(r"[-_]+", " ", name[1:])


def family_of(raw: Any) -> type[Spec]:
    if not isinstance(raw, Mapping):
        raise ConfigError(
            [Problem((), f"expected a game such as {{family: poker}}, found {values.shown(raw)}")]
        )
    entries = picked(raw, ["family", *IMPLIED_FAMILIES])
    if entries and "family" not in entries:
        return spec_class(IMPLIED_FAMILIES[next(iter(entries))])
    if "family" not in entries:
        near = [
            problem for problem in named_entries(raw, ["family"])[1] if "Choose from" not in problem.message
        ]
        raise ConfigError([*near, Problem(("family",), f"is required: one of {', '.join(families.names())}")])
    try:
        return spec_class(values.word(entries["family"], families.names()))
    except ValueError as error:
        raise refuse("family", str(error)) from None


def placed(problem: Problem, home: str) -> Problem:
    """The problem, saying where its key belongs if it is a family's. `home` takes the family's name."""
    if len(problem.path) != 1 or not problem.message.startswith(UNKNOWN_KEY):
        return problem
    key = values.key_name(problem.path[0])
    owners = [name for name in families.names() if key == "family" or key in spec_class(name).model_fields]
    if not owners:
        return problem
    return Problem(
        problem.path, f"{problem.message} `{key}` {home.format(' or '.join(owners))}.", problem.place
    )


def _with_sweep_advice(problem: Problem, game: Mapping[str, Any]) -> Problem:
    """For a range where one number belongs, if the sweep has room for it."""
    key = str(problem.path[0]) if len(problem.path) == 1 else ""
    given = picked(game, [key, "sweep"])
    meant, swept = values.intended_range(given.get(key)), given.get("sweep") or {}
    if not meant or not problem.message.endswith(values.shown(given[key])):
        return problem
    if not isinstance(swept, Mapping) or len(swept) > 1 or picked(swept, [key]):
        return problem
    return Problem(problem.path, f"{problem.message}. To try each value, move `{key}: {meant}` under `sweep`")


@contextmanager
def _collecting(problems: list[Problem], path: KeyPath = ()) -> Iterator[None]:
    try:
        yield
    except ConfigError as error:
        problems += under(path, error)


def read_game(name: str, raw: Any, folder: Path) -> Game:
    raw = plain_values(raw)
    problems: list[Problem] = []
    spec_type = options = spec = sweep = None
    with _collecting(problems):
        spec_type = family_of(raw)
    with _collecting(problems):
        # With no family, only the keys that every game takes can be checked.
        known = raw if spec_type else picked(raw, GameOptions.model_fields)
        options = GameOptions.read(
            known, other_keys=["family", *(spec_type.model_fields if spec_type else ())]
        )
    if spec_type is None:
        raise ConfigError(problems)
    problems = [placed(problem, "is a key of the family {}") for problem in problems]
    entry, extras = picked(raw, spec_type.model_fields), picked(raw, ["sweep", "formula", "claims"])
    file_problems: list[Problem] = []
    with _collecting(file_problems):
        entry = spec_type.with_files(entry, folder)
    spec_problems: list[Problem] = []
    with _collecting(spec_problems):
        spec = spec_type.read(entry)
    unread = {problem.path for problem in file_problems}
    problems += file_problems
    problems += [_with_sweep_advice(problem, raw) for problem in spec_problems if problem.path not in unread]
    if extras.get("sweep") is not None and not file_problems:
        with _collecting(problems, ("sweep",)):
            if spec:
                sweep = read_sweep(spec_type, entry, extras["sweep"])
            elif not spec_type.sweeps_other_keys:
                read_axes(spec_type, entry, extras["sweep"])
    formula = None
    if spec and extras.get("formula") is not None:
        with _collecting(problems, ("formula",)):
            formula = read_formula(spec, entry, extras["formula"])
    claims = []
    is_asked = bool(formula or (problems and extras.get("formula")))
    readers: dict[str, Reader] = {"formula": partial(read_formula_claim, request=formula, is_asked=is_asked)}
    readers |= {"profile": read_profile_claim} if spec_type.has_model else {}
    with _collecting(problems, ("claims",)):
        claims = read_claims(spec_type.family, spec, extras.get("claims"), folder, readers)
    if problems or not (options and spec):
        raise ConfigError(problems)
    title = options.title or title_of(name)
    credit, notes = options.credit or "", options.notes or ""
    return Game(name, spec, title, credit, options.trials, sweep, claims, notes, formula)

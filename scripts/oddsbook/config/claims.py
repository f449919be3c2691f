"""A game's `claims`: published numbers here, strategies in each family's `claims` part."""

import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import Field, WithJsonSchema

from oddsbook.config import families, values
from oddsbook.config.fields import NUMBER, Line, Model, parsed, picked
from oddsbook.config.limits import ENTRIES_PER_ITEM, count_entries
from oddsbook.config.problems import MOST_SHOWN, ConfigError, Problem, under
from oddsbook.config.spec import Spec
from oddsbook.exact.addresses import name_in, steps
from oddsbook.exact.quantity import Glossary
from oddsbook.support.errors import did_you_mean

MOST_DIGITS = 100_000
# The binomial test counts in floats, which hold whole numbers up to about this.
MOST_TRIALS = 10**15
# What can be published of a quantity that is no number.
WORDS = {"true": True, "false": False, "none": None}
_PUBLISHED = {"type": ["number", "string", "boolean"]}

Reader = Callable[[Any], dict[str, Any]]
# By the key that marks a claim of their kind.
Readers = Mapping[str, Reader]
_NO_READERS: Readers = {}


def published_number(typed: str, near: Fraction = Fraction(0)) -> tuple[Fraction, Fraction | None]:
    """The value, and the worth of its last typed digit. A fraction has no last digit.

    In "1 in 62" that digit is worth more upwards than downwards. `near` chooses the side.
    """
    if odds := re.fullmatch(r"1 in ([0-9][^a-df-z%]*)", typed):
        games, unit = published_number(values.without_separators(odds[1], whole_only=True))
        if games < 1:
            raise ValueError(f"expected a chance of at most 1 in 1, found {values.shown(typed)}")
        edge = games + (unit or 0) / Fraction(-2 if near * games > 1 else 2)
        return 1 / games, 2 * abs(1 / edge - 1 / games) or None
    scale = Fraction(1, 100) if typed.endswith("%") else Fraction(1)
    bare = values.without_separators(typed.removesuffix("%").strip(), whole_only=False)
    if parts := values.decimal_parts(bare, MOST_DIGITS):
        return parts[0] * scale, parts[1] * scale
    return values.number(bare, most_digits=MOST_DIGITS) * scale, None


def _as_typed(raw: Any) -> str:
    if raw is not None and values.key_name(raw) in WORDS:
        return values.key_name(raw)
    if raw is None:
        raise ValueError("expected a number, found nothing. Write `none` for a quantity that does not exist")
    if not isinstance(raw, str):
        values.number(raw)
    typed = values.tidy(str(raw))
    typed = re.sub(r"^[≈~]? ?([-+]?)[$€£]? ?", r"\1", typed) or typed
    published_number(typed)
    return typed


def _trials(raw: Any) -> int:
    if (trials := values.whole(raw, 1)) > MOST_TRIALS:
        raise ValueError(f"expected at most 10^15 games, found {values.shown(raw)}")
    return trials


class Claim(Model):
    # The keys that depend on the game, as patterns with their JSON Schema.
    key_patterns: ClassVar[Mapping[str, Any]] = {}

    source: Line = Field("", description="Who published it")
    about: Annotated[Any, WithJsonSchema({"type": ["object", "null"]})] = Field(
        None, description="The rules that it was published for. It is not judged if the game's differ"
    )


class NumberClaim(Claim):
    quantity: Line = Field(description="A quantity, or a table entry such as `match_distribution.3`")
    published: Annotated[str, parsed(_as_typed), WithJsonSchema(_PUBLISHED)] = Field(
        description="The number, with the digits that it was published with"
    )
    trials: Annotated[int, parsed(_trials), WithJsonSchema(NUMBER)] | None = Field(
        None, description="The games simulated, if it is an estimate"
    )


def quantity_problem(glossary: Glossary, address: str, tables_too: bool = False) -> str | None:
    """Why an address can be no quantity of the game. Entries of tables are known only after solving."""
    first, *entry = steps(address)
    if (name := name_in(glossary, address)) is None:
        return f"unknown quantity {values.shown(first)}. {did_you_mean(first, glossary)}"
    keys = glossary[name].keys
    is_long = len(entry) > len(keys) and not glossary[name].has_text_keys
    if keys and (is_long or (len(entry) < len(keys) and not tables_too)):
        hint = ". Write a key that is not whole as a fraction" if is_long else ""
        return f"expected one entry of the table, as {name}.{'.'.join(keys).upper()}{hint}"
    return None


def _number_claim(glossary: Glossary | None, raw: Any) -> dict[str, Any]:
    problems = []
    given = picked(raw, ["quantity", "published", "trials"])
    if glossary and isinstance(address := given.get("quantity"), str | int | float):
        simulated = [name for name, quantity in glossary.items() if quantity.is_average]
        if message := quantity_problem(glossary, str(address)):
            problems.append(Problem(("quantity",), message))
        elif given.get("trials") is not None and not name_in(simulated, str(address)):
            problems.append(
                Problem(("trials",), f"applies only to an average over games: {', '.join(simulated)}")
            )
    try:
        claim = NumberClaim.read(raw)
    except ConfigError as error:
        raise ConfigError(error.problems + problems) from None
    if claim.trials and claim.published in WORDS:
        problems.append(
            Problem(("published",), f"expected a number beside `trials`, found {claim.published}")
        )
    if problems:
        raise ConfigError(problems)
    return {"quantity": ".".join(steps(claim.quantity))} | {
        key: value for key in ("published", "trials", "source") if (value := getattr(claim, key))
    }


def _is_number_claim(raw: Any) -> bool:
    """One with no keys is taken for a number too, whose reader says what it lacks."""
    return not (isinstance(raw, Mapping) and raw) or bool(picked(raw, ["quantity", "published"]))


def _subject(spec: Spec, raw: Any, folder: Path) -> Spec:
    """The game that a claim is about."""
    if (about := picked(raw, ["about"]).get("about")) is None:
        return spec
    try:
        return spec.read(spec.with_files(dict(about), folder) if isinstance(about, Mapping) else about)
    except ConfigError as error:
        raise ConfigError(under(("about",), error)) from None


def read_claim(spec: Spec, raw: Any, folder: Path = Path(), readers: Readers = _NO_READERS) -> dict[str, Any]:
    """The claim in canonical JSON. Only a number has `quantity`, and only one about another game `about`."""
    subject = _subject(spec, raw, folder)
    reader = families.claim_reader(spec.family)
    if marks := list(picked(raw, readers)):
        claim = readers[marks[0]](raw)
    elif reader is None or _is_number_claim(raw):
        ours, theirs = spec.known_glossary, subject.known_glossary
        claim = _number_claim({**ours, **theirs} if ours and theirs else None, raw)
    else:
        claim = dict(reader.read(subject, raw))
    if subject is spec or spec.is_same_game(subject, claim):
        return claim
    return claim | {"about": subject.record()}


def _check_without_game(family_name: str, raw: Any) -> None:
    reader = families.claim_reader(family_name)
    if reader is None or _is_number_claim(raw):
        _number_claim(families.spec_class(family_name).fixed_glossary(), raw)
        return
    model = reader.StrategyClaim
    keys = map(values.key_name, raw)
    model.read(raw, other_keys=[key for key in keys if any(re.match(p, key) for p in model.key_patterns)])


def read_claims(
    family_name: str, spec: Spec | None, raw: Any, folder: Path, readers: Readers
) -> list[dict[str, Any]]:
    """A list of claims, or one. If the game's rules are bad, this checks what it can without them."""
    if raw is None:
        return []
    listed = raw if isinstance(raw, list) else [raw]
    try:
        count_entries(len(listed) * ENTRIES_PER_ITEM)
    except ValueError as error:
        raise ConfigError([Problem((), str(error))]) from None
    claims = []
    problems: list[Problem] = []
    for index, claim in enumerate(listed):
        try:
            if spec:
                claims.append(read_claim(spec, claim, folder, readers))
            elif not picked(claim, readers):
                _check_without_game(family_name, claim)
        except ConfigError as error:
            problems += under((index,) if listed is raw else (), error)
            if len(problems) > MOST_SHOWN:
                break
    if problems:
        raise ConfigError(problems)
    return claims

"""Writes the JSON Schema and the tables of the docs from the models: `python -m oddsbook.config.reference`.

The schema is for editors. It checks keys and shapes, and leaves values to the reader.
"""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from pydantic.fields import FieldInfo

from oddsbook.config import claims, document, families, values
from oddsbook.config.book import MOST_GAMES, Settings
from oddsbook.config.claims import NumberClaim
from oddsbook.config.custom import EVERY_QUANTITY
from oddsbook.config.families import spec_class
from oddsbook.config.fields import NUMBER, Model, any_case, schema_of_words
from oddsbook.config.formula import FormulaClaim, FormulaKeys
from oddsbook.config.game import IMPLIED_FAMILIES, GameOptions
from oddsbook.config.limits import LIMITS
from oddsbook.config.matrix import ProfileClaim
from oddsbook.config.rules_spec import RulesSpec
from oddsbook.config.spec import plain
from oddsbook.exact.quantity import Glossary
from oddsbook.support.files import write_file
from oddsbook.support.paths import HOME

PAGES = (HOME / "config" / "README.md", HOME / "docs" / "quantities.md")
_GENERATED = re.compile(r"(<!-- generated: (.+?) -->\n).*?(<!-- end -->)", re.S)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])


def _key_row(name: str, field: FieldInfo) -> list[str]:
    meaning, _, default = (field.description or "").partition(". Default: ")
    if field.is_required():
        default = "required"
    elif isinstance(field.default, bool):
        default = f"`{str(field.default).lower()}`"
    elif isinstance(field.default, int):
        default = f"`{field.default:_}`"
    elif field.default:
        typed = plain(field.default)
        default = f"`{', '.join(typed) if isinstance(typed, list) else typed}`"
    return [f"`{name}`", default or "none", meaning]


def _keys(model: type[Model], but: type[Model] = Model) -> str:
    own = (entry for entry in model.model_fields.items() if entry[0] not in but.model_fields)
    return _table(["Key", "Default", "Meaning"], (_key_row(*entry) for entry in own))


def _quantities(heading: str, glossary: Glossary) -> str:
    rows = [
        [
            f"`{'.'.join([name, *map(str.upper, quantity.keys)])}`{' †' * quantity.is_average}",
            quantity.meaning,
        ]
        for name, quantity in glossary.items()
    ]
    table = _table(["Quantity", "Meaning"], rows)
    return f"## {heading}\n\nThe headline is `{next(iter(glossary))}`.\n\n{table}"


def _fixed_limits() -> str:
    rows = [
        (document.MOST_BYTES, "bytes in a config or a rules file", "Use ranges"),
        (document.MOST_DEPTH, "levels of nesting", "Flatten it"),
        (document.MOST_VALUES, "YAML values, with aliases written out", "Use ranges, or fewer aliases"),
        (MOST_GAMES, "games", "Split the config"),
        (values.MOST_DIGITS, "digits in a numerator or a denominator", "Round the number"),
        (claims.MOST_DIGITS, "digits in a `published` number", "Round the number"),
        (values.MOST_CHARACTERS, "characters in a title, credit, source or name", "Use `notes`"),
    ]
    return _table(["Limit", "Counts", "Past it"], ([f"{most:,}", *rest] for most, *rest in rows))


def tables() -> dict[str, str]:
    limits = ([f"`{name}`", f"{default:,}", counted] for name, (default, counted) in LIMITS.items())
    glossaries: dict[str, Glossary] = {"Programs, rules files and Gambit files": EVERY_QUANTITY}
    glossaries |= {
        f"`{name}`": spec_class(name).family_glossary
        for name in families.names()
        if name not in families.GENERAL
    }
    found = {
        "settings": _keys(Settings),
        "every game": _keys(GameOptions),
        "number claim": _keys(claims.NumberClaim, claims.Claim),
        "limits": _table(["Key", "Default", "Counts"], limits),
        "fixed limits": _fixed_limits(),
        "quantities": "\n".join(_quantities(*entry) for entry in glossaries.items()),
    }
    for name in families.names():
        found[name] = _keys(spec_class(name), RulesSpec if name == "experiment" else Model)
        if reader := families.claim_reader(name):
            found[f"{name} claim"] = _keys(reader.StrategyClaim, claims.Claim)
    return found


def generated_files() -> dict[Path, str]:
    """What each file should hold. A page keeps its own text outside the marked parts."""
    parts = tables()
    files = {HOME / "config" / "schema.json": json.dumps(config_schema(), indent=2) + "\n"}
    for page in PAGES:
        written = page.read_text(encoding="utf-8")
        files[page] = _GENERATED.sub(lambda part: f"{part[1]}\n{parts[part[2]]}\n{part[3]}", written)
    return files


Schema = dict[str, Any]


def _key(field: FieldInfo) -> Schema:
    schema = TypeAdapter(field.rebuild_annotation()).json_schema() | {"description": field.description}
    if field.is_required() or field.default is None:
        return schema
    is_whole = getattr(field.default, "denominator", None) == 1 and not isinstance(field.default, bool)
    return schema | {"default": int(field.default) if is_whole else plain(field.default)}


def _mapping(model: type[Model], other_keys: Schema | None = None) -> Schema:
    schema = {
        "type": "object",
        "properties": {name: _key(field) for name, field in model.model_fields.items()} | (other_keys or {}),
        "additionalProperties": False,
    }
    required = [name for name, field in model.model_fields.items() if field.is_required()]
    return schema | ({"required": required} if required else {})


def _claim(name: str) -> Schema:
    glossary = spec_class(name).family_glossary
    quantities = {key: quantity.meaning for key, quantity in glossary.items()}
    number = _mapping(NumberClaim)
    number["properties"]["quantity"] = {
        "description": NumberClaim.model_fields["quantity"].description,
        "anyOf": [
            {"enum": list(quantities), "enumDescriptions": list(quantities.values())},
            {"type": "string", "pattern": rf"^({'|'.join(quantities)})[.\[]"},
        ],
    }
    if spec_class(name).names_quantities:
        number["properties"]["quantity"]["anyOf"].append({"type": "string"})
    if not (reader := families.claim_reader(name)):
        return number
    model = reader.StrategyClaim
    strategy = _mapping(model) | ({"patternProperties": model.key_patterns} if model.key_patterns else {})
    keys = {
        "properties": {
            key: {"description": entry["description"]}
            for key, entry in (number["properties"] | strategy["properties"]).items()
        }
    }
    is_number = {"anyOf": [{"required": [key]} for key in number["required"]]}
    if spec_class(name).has_model:
        strategy = {"if": {"required": ["profile"]}, "then": _mapping(ProfileClaim), "else": strategy}
    other = {"if": {"required": ["formula"]}, "then": _mapping(FormulaClaim), "else": strategy}
    return keys | {"if": is_number, "then": number, "else": other}


def _game(name: str) -> Schema:
    model = spec_class(name)
    options = _mapping(GameOptions)["properties"]
    options["sweep"] |= {"type": ["object", "null"], "minProperties": 1, "maxProperties": 2}
    if not model.sweeps_other_keys:
        swept = {key: {"description": f"The values of `{key}` to try"} for key in model.model_fields}
        options["sweep"] |= {"properties": swept, "additionalProperties": False}
    options["formula"] |= _mapping(FormulaKeys) | {"type": ["object", "null"]}
    claim = {"$ref": f"#/definitions/{name}-claim"}
    options["claims"] |= {
        "type": ["array", "object", "null"],
        "items": claim,
        "if": {"type": "object"},
        "then": claim,
    }
    return _mapping(model, options | {"family": {}})


def config_schema() -> Schema:
    names = families.names()
    game = {
        "type": "object",
        "anyOf": [{"required": [key]} for key in ("family", *IMPLIED_FAMILIES)],
        "properties": {
            "family": {"description": "The kind of game", **(schema_of_words(*names).json_schema or {})}
        },
        "allOf": [
            {
                "if": {"required": ["family"], "properties": {"family": {"pattern": f"^{any_case(name)}$"}}},
                "then": {"$ref": f"#/definitions/{name}"},
            }
            for name in names
        ]
        + [
            {
                "if": {"required": [key], "not": {"required": ["family"]}},
                "then": {"$ref": f"#/definitions/{name}"},
            }
            for key, name in IMPLIED_FAMILIES.items()
        ],
    }
    sections = {
        "$schema": {"type": "string", "description": "Where an editor finds this schema"},
        "games": {
            "description": "The games by name, in the order of the report. A name is also a folder's",
            "type": "object",
            "minProperties": 1,
            "maxProperties": MOST_GAMES,
            "additionalProperties": game,
        },
        "limits": {
            "description": "Lifts limits on size",
            "type": ["object", "null"],
            "properties": {
                name: NUMBER | {"description": f"The most {counted}", "default": default}
                for name, (default, counted) in LIMITS.items()
            },
            "additionalProperties": False,
        },
    }
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Oddsbook config",
        **_mapping(Settings, sections),
        "patternProperties": {"^x-": {"description": "Ignored: a place for YAML anchors"}},
        "definitions": {name: _game(name) for name in names}
        | {f"{name}-claim": _claim(name) for name in names},
    }


if __name__ == "__main__":
    for path, content in generated_files().items():
        write_file(path, content.encode())
        print(f"Wrote {path.relative_to(HOME)}")

"""Finds the families, and the parts of each that reading a config needs."""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any, Protocol, cast

from oddsbook.support.paths import PACKAGE

if TYPE_CHECKING:
    from oddsbook.config.claims import Claim
    from oddsbook.config.spec import Spec

_WITH_A_MODEL = {
    "solve": "results.models.solve",
    "check": "results.models.check",
    "simulate": "simulate.models",
    "judge": "results.models.strategies",
    "other_optima": "results.models.ties",
    "figures": "publish.games.figures",
    "story": "publish.games.story",
    "exports": "publish.games.tables",
    "play": "publish.play.playable",
}
# A built-in family keeps its parts in its folder. Those of a general family lie in their layers.
GENERAL: dict[str, dict[str, str]] = {
    "custom": dict.fromkeys(["spec", "claims"], "config.custom") | _WITH_A_MODEL,
    "experiment": {
        "spec": "config.experiment",
        **dict.fromkeys(["solve", "simulate"], "simulate.experiments"),
        "check": "simulate.estimates",
        **dict.fromkeys(["figures", "story", "exports"], "publish.experiment"),
    },
    "gambit": dict.fromkeys(["spec", "claims"], "config.gambit") | _WITH_A_MODEL,
}


class ClaimReader(Protocol):
    """The half of a family's `claims.py` that reads a claimed strategy from the config."""

    @property
    def StrategyClaim(self) -> "type[Claim]": ...

    def read(self, spec: "Spec", raw: Any, /) -> Mapping[str, Any]:
        """The claim in canonical JSON. Raises `ConfigError`."""


@cache
def names() -> tuple[str, ...]:
    built_in = {spec.parent.name for spec in (PACKAGE / "families").glob("*/spec.py")}
    return tuple(sorted(built_in | GENERAL.keys()))


def module_of(family: str, part: str) -> str:
    """A built-in family has `figures` and `story` in its article.py, and `judge` in its claims.py."""
    if part in ("figures", "story") and (PACKAGE / "families" / family / "article.py").is_file():
        part = "article"
    if part == "judge" and part not in GENERAL.get(family, {}):
        part = "claims"
    return f"oddsbook.{GENERAL.get(family, {}).get(part, f'families.{family}.{part}')}"


def load_part(family: str, part: str) -> ModuleType:
    """One module of a family. Parts load one by one, so a check never loads a solver."""
    return import_module(module_of(family, part))


def has_part(family: str, part: str) -> bool:
    path = PACKAGE.parent.joinpath(*module_of(family, part).split("."))
    return path.with_suffix(".py").is_file() or (path / "__init__.py").is_file()


def load_optional_part(family: str, part: str) -> ModuleType | None:
    return load_part(family, part) if has_part(family, part) else None


def spec_class(family: str) -> "type[Spec]":
    return cast("type[Spec]", load_part(family, "spec").SPEC)


def claim_reader(family: str) -> ClaimReader | None:
    return cast(ClaimReader | None, load_optional_part(family, "claims"))

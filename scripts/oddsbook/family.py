"""The contract of a family: one Protocol for each module of its folder, and a typed loader for each."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar, cast

from oddsbook.config.families import ClaimReader, load_optional_part, load_part
from oddsbook.config.spec import Spec
from oddsbook.model.solution import Solution

if TYPE_CHECKING:
    from oddsbook.check.audit import Audit
    from oddsbook.exact.values import Spread
    from oddsbook.publish.figures.charts import Figure
    from oddsbook.publish.play.playable import Playable
    from oddsbook.results.stored import StoredGame
    from oddsbook.results.verdicts import Optima, Published, Verdict, Witnesses
    from oddsbook.support.files import Content

S = TypeVar("S", bound=Spec, contravariant=True)


class Solver(Protocol[S]):
    """`solve.py`."""

    def solve(self, spec: S, /) -> Solution:
        """Every quantity, with its certificate."""

    def answer(self, spec: S, /) -> Solution:
        """At least the headline, as cheaply as it can be proved."""


class Checker(Protocol[S]):
    """`check.py`. It imports no solver."""

    def check(self, spec: S, solution: Solution, audit: "Audit", /) -> None:
        """Prove or recompute all that `solve` returns."""

    def check_answer(self, spec: S, solution: Solution, audit: "Audit", /) -> None:
        """The same for `answer`."""

    def spread(self, spec: S, solution: Solution, address: str, /) -> "Spread":
        """How far one game's result can stray from the average at the address."""


class Illustrator(Protocol):
    """`article.py`, or `figures.py`."""

    def figures(self, game: "StoredGame", /) -> "dict[str, Figure]":
        """Charts as plain data, by their file names."""


class Storyteller(Protocol):
    """`article.py`, or `story.py`."""

    def facts(self, game: "StoredGame", /) -> object:
        """What chooses the sentences of the family's template, where it is `game.story`."""


class ClaimJudge(ClaimReader[S], Protocol[S]):
    """`claims.py`, optional: claimed strategies. Claimed numbers need nothing."""

    def judge(self, spec: S, solution: Solution, claim: Mapping[str, Any], /) -> "Verdict":
        """The verdict on what `read` returned. From `verify`, the claim also holds its stored figures."""


class OtherOptima(Protocol[S]):
    """`other_optima.py`, for a family in which a quantity can depend on which optimal strategy is stored."""

    def optima(
        self, spec: S, solution: Solution, address: str, near: "Published", witnesses: "Witnesses", /
    ) -> "Optima | None":
        """None if all optimal strategies give the stored number. Only numbers `near` need be covered."""


class Exporter(Protocol):
    """`exports.py`, optional."""

    def files(self, game: "StoredGame", /) -> Mapping[str, "Content"]:
        """More files for `tables/`. Each table of quantities gets its CSV anyway."""


class Host(Protocol):
    """`play.py`, optional: the game that a reader plays in the page."""

    def playable(self, game: "StoredGame", /) -> "Playable | None":
        """One of the shared models, with its words. None if the game is too large."""


@dataclass(frozen=True)
class Parts(Generic[S]):
    solve: Solver[S]
    check: Checker[S]
    figures: Illustrator
    story: Storyteller
    claims: ClaimJudge[S] | None = None
    other_optima: OtherOptima[S] | None = None
    exports: Exporter | None = None
    play: Host | None = None


def solver(spec: Spec) -> Solver[Spec]:
    return cast(Solver[Spec], load_part(spec.family, "solve"))


def checker(spec: Spec) -> Checker[Spec]:
    return cast(Checker[Spec], load_part(spec.family, "check"))


def illustrator(spec: Spec) -> Illustrator:
    return cast(Illustrator, load_part(spec.family, "figures"))


def storyteller(spec: Spec) -> Storyteller:
    return cast(Storyteller, load_part(spec.family, "story"))


def claim_judge(spec: Spec) -> ClaimJudge[Spec] | None:
    return cast(ClaimJudge[Spec] | None, load_optional_part(spec.family, "claims"))


def other_optima(spec: Spec) -> OtherOptima[Spec] | None:
    return cast(OtherOptima[Spec] | None, load_optional_part(spec.family, "other_optima"))


def exporter(spec: Spec) -> Exporter | None:
    return cast(Exporter | None, load_optional_part(spec.family, "exports"))


def host(spec: Spec) -> Host | None:
    return cast(Host | None, load_optional_part(spec.family, "play"))

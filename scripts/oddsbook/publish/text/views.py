"""What a template sees of one game."""

from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from oddsbook.config.formula import is_formula_address
from oddsbook.exact.addresses import name_in, resolve, steps
from oddsbook.exact.strength import strength, strength_label
from oddsbook.publish import parts
from oddsbook.publish.text.claim_rows import ClaimRow, claim_row
from oddsbook.publish.text.formula_tex import formula_tex
from oddsbook.publish.text.formula_view import FormulaView
from oddsbook.publish.text.numbers import MOST_DIGITS_WHOLE, digit_counts
from oddsbook.publish.text.sweep_table import SweepTable, sweep_table
from oddsbook.publish.text.wording import flow
from oddsbook.results.formulas.record import read_record
from oddsbook.results.stored import StoredGame
from oddsbook.results.sweeps import SolvedSweep
from oddsbook.support.errors import OddsbookError, clipped

if TYPE_CHECKING:
    from oddsbook.publish.text.sequence_view import SequenceView


def _curly(text: str) -> str:
    return text.replace("'", "’")


def _formula_view(record: dict[str, Any]) -> "FormulaView | SequenceView":
    if "values" not in record:
        return FormulaView(read_record(record))
    # SymPy is slow to import.
    from oddsbook.publish.text.sequence_view import SequenceView
    from oddsbook.results.formulas.sequence import read_sequence

    return SequenceView(read_sequence(record))


@dataclass(frozen=True)
class Trace:
    """The appendix entry of one box."""

    anchor: str
    label: str
    artifact: str
    keys: list[str]
    provenance: dict[str, Any]
    checks: list[str]
    strength: str


class Origin(NamedTuple):
    """Where a result is stored, the checks that it passed, and how well it is known."""

    artifact: str
    keys: list[str]
    checks: list[str]
    strength: str


@dataclass(eq=False)
class GameView:
    stored: StoredGame
    anchor: str
    credit: str
    notes: str
    traces: list[Trace] = field(default_factory=list)

    def __post_init__(self) -> None:
        records = self.stored.records
        self.name, self.title, self.spec = self.stored.name, self.stored.title, self.stored.spec
        self.headline, self.q = self.stored.headline, self.stored.solution.numbers
        self.formulas = {name: formula_tex(text) for name, text in self.stored.solution.formulas.items()}
        self.simulation, self.checks = records["simulation"], records["checks"]
        self.figures, self.files = records["plots"]["figures"], records["plots"]["files"]
        self.captions = records["plots"].get("captions", {})
        self.is_playable = records["plots"].get("is_playable", False)
        self.claims = self.stored.claims
        judged = [claim for claim in self.claims if "about" not in claim]
        self.own_claims = [claim for claim in judged if "formula" not in claim]
        self.formula_claims = [claim for claim in judged if "formula" in claim]
        self.formula = _formula_view(records["formula"]) if "formula" in records else None
        self.other_claims = [claim for claim in self.claims if "about" in claim]
        self.sweep = records.get("sweep")

    @cached_property
    def story(self) -> Any:
        """The computed facts that choose the family's sentences."""
        return parts.storyteller(self.spec).facts(self.stored)

    def at(self, address: str, style: str = "auto") -> Any:
        if self.formula and is_formula_address(address):
            return self.formula.at(address, style)
        return self.stored.solution.at(address)

    def meaning(self, address: str) -> str:
        if self.formula and is_formula_address(address):
            return self.formula.meaning(address, self.meaning(self.formula.stored.of))
        quantity = self.stored.quantity(address)
        try:
            _, *entry = resolve(self.q, address)[0]
        except OddsbookError:  # A claim may name an entry that this game lacks.
            _, *entry = steps(address)
        return _curly(quantity.meaning_of(entry))

    def is_chance(self, address: str) -> bool:
        return not is_formula_address(address) and self.stored.quantity(address).is_chance

    def table_name(self, address: str) -> str:
        """The quantity to which an entry belongs."""
        return name_in(self.q, address) or steps(address)[0]

    def checks_of(self, *addresses: str) -> list[str]:
        names = set(map(self.table_name, addresses))
        passed = [_curly(check["name"]) for check in self.checks["checks"] if names & set(check["keys"])]
        if self.q.get("choice_states") == 0:
            passed = [name.replace("Best play", "Play").replace("the best play", "play") for name in passed]
        return list(dict.fromkeys(passed))

    @cached_property
    def exact_checks(self) -> list[str]:
        return [name for name in self.checks_of(self.headline) if not name.startswith("Simulation")]

    def _stored_key(self, artifact: str, address: str) -> str:
        if artifact == "simulation":
            return "estimate" if address == self.spec.headline else f"curves.{address}"
        name, solution = steps(address)[0], self.stored.solution
        if name == "formulas":
            return address
        sections = {
            "approximations": solution.approximations,
            "bounds": solution.bounds,
            "words": solution.words,
        }
        return next((key for key, held in sections.items() if name in held), "quantities") + f".{address}"

    def _origin(self, addresses: list[str], claim: int | None = None) -> Origin:
        if self.formula and is_formula_address(addresses[0]):
            whole = "pieces" if isinstance(self.formula, FormulaView) else "expression"
            keys = [".".join(steps(address)[1:]) or whole for address in addresses]
            return Origin("formula", keys, self.formula.checks, self.formula.strength)
        if addresses == ["strategy"]:
            known = self.how_known(self.at("value"))
            return Origin("exact", ["certificate.play.strategy"], self.checks_of("value"), known)
        if claim is not None:
            checks = ["An exact best reply, played out", *self.checks_of(self.spec.headline)]
            keys = [f"claims.{claim}.{address}" for address in addresses]
            return Origin("claims", keys, checks, self.how_known(self.at(self.spec.headline)))
        values = [self.at(address) for address in addresses if not address.startswith("formulas.")]
        artifact = "simulation" if strength(values) == "estimated" else "exact"
        keys = [self._stored_key(artifact, address) for address in addresses]
        return Origin(artifact, keys, self.checks_of(*addresses), self.how_known(values))

    def traced(self, artifact: str, key: str, is_address: bool) -> Origin:
        """Claims, the points of a sweep and the values of states pass the checks of the headline."""
        if is_address:
            return self._origin([key])
        return self._origin([self.spec.headline])._replace(artifact=artifact, keys=[key])

    def trace(self, label: str, addresses: list[str], claim: int | None = None) -> Trace:
        """Register a box. It fails for a key that is missing or unchecked."""
        return self.registered(label, *self._origin(addresses, claim))

    def registered(self, label: str, artifact: str, keys: list[str], checks: list[str], known: str) -> Trace:
        if not checks:
            raise OddsbookError(f"no check covers {', '.join(keys)}")
        anchor = f"{self.anchor}-{len(self.traces) + 1}"
        provenance = self.stored.records[artifact]["provenance"]
        self.traces.append(Trace(anchor, label, artifact, keys, provenance, checks, known))
        return self.traces[-1]

    def how_known(self, value: Any) -> str:
        """The label, with any assumption that it rests on."""
        rests = self.spec.assumption and strength(value) == "proved"
        return strength_label(value) + (f", {self.spec.assumption.replace('`', '')}" if rests else "")

    @property
    def origins(self) -> dict[str, Any]:
        """The provenance of each artifact that a box cites."""
        return {trace.artifact: trace.provenance for trace in self.traces}

    @property
    def versions(self) -> list[str]:
        programs = ({"Oddsbook": made["oddsbook"]} | made["libraries"] for made in self.origins.values())
        return list(dict.fromkeys(f"{name} {version}" for used in programs for name, version in used.items()))

    @cached_property
    def spec_entries(self) -> list[str]:
        entries = {key: flow(value) for key, value in self.spec.record().items()}
        return [
            f"{key}:\N{NO-BREAK SPACE}{clipped(text, 100)}"
            for key, text in entries.items()
            if text and "\n" not in text and not (key == "file" and "matrix" in entries)
        ]

    @cached_property
    def verdicts(self) -> Counter[str]:
        return Counter(claim["verdict"] for claim in self.own_claims)

    @cached_property
    def solved_sweep(self) -> SolvedSweep:
        if not self.sweep:
            raise OddsbookError(f"{self.name} has no `sweep` in the config")
        return SolvedSweep(self.sweep["keys"], self.sweep["points"])

    @cached_property
    def sweep_table(self) -> SweepTable:
        assert self.sweep is not None
        return sweep_table(self.sweep)

    @property
    def strength(self) -> str:
        """How well the headline is known."""
        return strength(self.at(self.spec.headline))

    def claim_row(self, claim: dict[str, Any]) -> ClaimRow:
        return claim_row(claim, self.stored.solution)

    def size_of(self, value: Fraction) -> dict[str, Any]:
        """How much room a boxed fraction takes."""
        top, bottom = digit_counts(value)
        longest = max(top, bottom)
        return {"top": top, "bottom": bottom, "long": longest > 12, "cut": longest > MOST_DIGITS_WHOLE}

"""All that is known of the results that other versions stored.

Format 1 has no models, so its rules are explored again; the states get the same numbers. The stored play
is put in today's form, and today's checker proves the stored quantities against it. Its first edition,
which has no `edition` key, also holds formulas as LaTeX and judged claims by stricter rules.
"""

import base64
import csv
import io
import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from typing import Any, cast

import numpy as np

from oddsbook import __version__
from oddsbook.check.audit import Audit
from oddsbook.check.games import check_solved
from oddsbook.config.claims import WORDS, published_number
from oddsbook.config.spec import Spec
from oddsbook.exact.addresses import leaves, name_in
from oddsbook.exact.columns import Column, from_bytes
from oddsbook.exact.rational import to_fraction
from oddsbook.exact.values import Bounds, Estimate
from oddsbook.model.certificates import Rational, UnreadableCertificate, Whole, read_certificate
from oddsbook.model.model import Model
from oddsbook.model.short_rule import ShortRule
from oddsbook.model.solution import Solution
from oddsbook.model.solved import Certificate, Play, Solved
from oddsbook.model.strategy import Strategy
from oddsbook.results.artifacts import FORMAT, Record
from oddsbook.results.checks import audit_solution
from oddsbook.results.claims import ClaimedNumber, NumberJudge, verdict_on
from oddsbook.results.stored import StoredGame
from oddsbook.results.sweeps import SolvedSweep
from oddsbook.results.verdicts import Published, Verdict
from oddsbook.results.verify import (
    FIGURES,
    PROOFS,
    Findings,
    Recheck,
    StoredCheck,
    difference,
    spec_in,
    verdict_difference,
)
from oddsbook.support.errors import OddsbookError

# Bounds are proved again to so many digits beyond the stored ones' unit.
_SPARE_DIGITS = 4


def recheck_of(folder: Path, records: dict[str, Record], run_rules: bool, findings: Findings) -> Recheck:
    is_current = all(
        record["format"] == FORMAT and _version(record) == __version__ for record in records.values()
    )
    return (Recheck if is_current else _OtherVersion)(folder, records, run_rules, findings)


def opened(folder: Path, extras: Sequence[str] = ()) -> StoredGame:
    """A game of any version, to be read. One of format 1 has its quantities, and no model."""
    game = StoredGame.read(folder, folder.name, extras)
    return replace(game, records={name: _without_latex(record) for name, record in game.records.items()})


def _version(record: Record) -> object:
    return record["provenance"].get("oddsbook") if isinstance(record.get("provenance"), dict) else None


def _is_first_edition(exact: Record) -> bool:
    return exact["format"] == 1 and "edition" not in exact


def _without_latex(record: Record) -> Record:
    if not _is_first_edition(record):
        return record
    points = record.get("points")
    if isinstance(points, list) and all(isinstance(point, dict) and "spec" in point for point in points):
        return record | {"points": [p if "edition" in p else p | {"formulas": {}} for p in points]}
    return record | {"formulas": {}}


class _OtherVersion(Recheck):
    """Its checks had other names, and its tables other words. Every number must still be true."""

    def run(self) -> StoredGame | None:
        exact = self.records.get("exact", {"format": FORMAT})
        if _is_first_edition(exact) and isinstance(formulas := exact.get("formulas"), dict) and formulas:
            where, names = self.folder / "exact.json", ", ".join(formulas)
            self.findings.unchecked.append(f"the formulas in {where} ({names}: stored as LaTeX)")
        self.records = {name: _without_latex(record) for name, record in self.records.items()}
        if not self.run_rules and _needs_rules(self.records):
            self.findings.needs_rules = True
            return None
        return super().run()

    def what_is_proved(self) -> list[str]:
        if self.spec.has_model and "model" not in self.records:  # The rules were explored again.
            return ["Proved: the answers for the stored rules."]
        return super().what_is_proved()

    def solution_in(self, spec: Spec, record: Record, model: object, answer_only: bool = False) -> Solution:
        if spec.is_estimated and "plain_generator" not in record["certificate"]:
            record = record | {"certificate": record["certificate"] | {"plain_generator": True}}
        if model is not None or not spec.has_model or "reason" in record["certificate"]:
            return super().solution_in(spec, record, model)
        if not self.run_rules:
            raise OddsbookError("it has no model.")
        claims = self.records.get("claims", {}).get("claims", [])
        try:
            stored = Solution.from_record(record)
            return _solved_again(spec, stored, claims, answer_only and _is_value_alone(spec, stored))
        except (TypeError, ValueError, LookupError, ZeroDivisionError, zlib.error) as error:
            raise OddsbookError(f"it does not fit the game of its rules: {error}") from None

    def audit(self, spec: Spec, solution: Solution, answer_only: bool = False) -> Audit:
        answer_only = answer_only and (not spec.has_model or _is_value_alone(spec, solution))
        if not isinstance(solution, _Rebounded):
            # It may lack the quantities that were added since, and its formulas if they were LaTeX.
            may_lack = {*spec.glossary, "formulas"} - {name_in(spec.glossary, spec.headline)}
            return audit_solution(spec, solution, answer_only, may_lack)
        audit = audit_solution(spec, solution.today, answer_only)
        today = dict(leaves(solution.today.numbers, ""))
        for address, stored in leaves(solution.numbers, ""):
            again = today.get(address, "absent")
            holds = _contains(stored, again) or address == ".undecided_states" or stored is None
            audit.require("It is proved again", holds, [], quantity=address[1:], stored=str(stored))
        return audit

    def compare_checks(self, checks: Sequence[StoredCheck], headline: Record, again: Record) -> None:
        if fault := difference(headline, again, ("quantity", "exact", "low", "high", "simulated", "trials")):
            raise OddsbookError(f"it gives the simulation's {fault}.")

    def check_formula(self, record: Record) -> None:
        if record["format"] == 1:
            from oddsbook.results.formulas.derivation import find_certificate
            from oddsbook.results.formulas.record import read_record

            record = record | {"certificate": find_certificate(self.spec, read_record(record).request)}
        super().check_formula(record)

    def fault_of_claim(self, claim: Record) -> str | None:
        if self.spec.has_model and self.records["claims"]["format"] == 1:
            claim = {key: part for key, part in claim.items() if key not in PROOFS}
        if "quantity" in claim and "about" not in claim and self._was_right_then(claim):
            return None
        verdict = verdict_on(self.game.spec, self.game.solution, claim, self.records.get("formula"))
        for name in {"value_bounds", "loss_bounds"} & claim.keys() & verdict.figures.keys():
            old, new = (
                Bounds(*map(to_fraction, each)) for each in (claim[name], cast(Any, verdict.figures[name]))
            )
            if old.low > new.high or new.low > old.high:
                return f"{name} that exclude the proved ones"
        # Which of several best replies is listed, and in what words, may have changed.
        but = ("description", "value_bounds", "loss_bounds", "reply", "reply_decisions")
        return verdict_difference(claim, verdict, but if self.spec.has_model else ())

    def _was_right_then(self, claim: Record) -> bool:
        """Earlier versions called a number wrong if the stored strategy does not give it."""
        judge = NumberJudge(self.game.spec, self.game.solution, read_certificate(ClaimedNumber, claim))
        is_first = _is_first_edition(self.records["exact"])
        if claim.get("verdict") == "unjudged":
            return (
                is_first and judge.claim.quantity.startswith("strategy_") and not claim.keys() & set(FIGURES)
            )
        try:
            stored = judge.solution.at(judge.claim.quantity)
        except OddsbookError:
            return False
        verdict: Verdict
        if judge.claim.published in WORDS or not isinstance(stored, Fraction | Bounds | Estimate):
            verdict = judge.against_word(stored)
        elif isinstance(stored, Estimate):
            verdict = judge.verdict()
            verdict = replace(verdict, word="wrong") if verdict.word == "disagrees" else verdict
        elif is_first and isinstance(stored, Fraction):
            # It held each number to its last digit.
            value, last_digit = published_number(judge.claim.published, stored)
            rounding = (last_digit or Fraction(0)) / 2
            if judge.claim.trials and 2 * rounding >= 1 and judge.spread().is_event:
                rounding = Fraction(0)
            verdict = judge.against(Published(value, rounding), stored)
        else:
            verdict = judge.against(judge.published(stored), stored)
        return not verdict_difference(claim, verdict)

    def compare_sweep(self, sweep: SolvedSweep, best: list[int]) -> None:
        # An entry that a point lacked was null, and is now 0 if it is a chance.
        has_gaps = any(answer == 0 for answer in sweep.answers) and sweep.spec.has_model
        super().compare_sweep(sweep, sweep.best if has_gaps else best)

    def is_same_table(self, path: Path, remade: bytes) -> bool | None:
        """Where both have the same rows, the columns that both have must agree, but for their words."""
        if path.read_bytes() == remade:
            return True
        if path.parent.name == "figures" or path.parent.parent.name == "figures":
            return None
        if path.suffix != ".csv":
            return None if self.spec.has_model else False
        try:
            (header, *rows), (names, *again) = map(_rows, (path.read_bytes(), remade))
        except (csv.Error, ValueError):
            return None
        # A feature may have had the name of a newer column, and long fractions are now left out sooner.
        filled = {name for row in again for name, cell in zip(names, row, strict=True) if cell}
        shared = [
            (header.index(name), names.index(name))
            for name in filled.intersection(_COMPARED, header)
            if (f"feature {name}" in header) == (f"feature {name}" in names)
        ]
        if header[:2] == names[:2] == ["player", "situation"]:  # They were not grouped by player.
            rows, again = (sorted(table, key=lambda row: row[:2]) for table in (rows, again))
        if not self.spec.has_model or path.stem in ("quantities", "sweep", *self.solution.numbers):
            shared = [(at, at) for at, name in enumerate(header[: len(names)]) if name not in _WORDS]
            if len(rows) != len(again):
                return False
        elif len(rows) != len(again) or not shared or self.solution.bounds:
            return None
        pairs = (
            (old[i : i + 1], new[j : j + 1]) for old, new in zip(rows, again, strict=True) for i, j in shared
        )
        return all(old == new or _is_same_decimal(*old, *new) for old, new in pairs)


_COMPARED = ("reached", "best", "played", "exact", "decimal", "chance", "probability")
_WORDS = ("meaning", "caveat")


def _is_value_alone(spec: Spec, point: Solution) -> bool:
    """With several players, a sweep's point also held their values and ties."""
    return spec.headline.lower() == "value" and "tie_states" not in point.quantities


def _rows(table: bytes) -> list[list[str]]:
    return list(csv.reader(io.StringIO(table.decode())))


def _is_same_decimal(old: str = "", new: str = "") -> bool:
    """The first edition let a chance round to 1, and a null entry of a sweep has become 0."""
    try:
        return (old, new) == ("", "0") or (
            "." in old + new and math.isclose(float(old), float(new), rel_tol=1e-14)
        )
    except ValueError:
        return False


def _needs_rules(records: dict[str, Record]) -> bool:
    """One file of format 1 is enough, since a formula's proof comes from the rules of exact.json."""
    is_old = any(record["format"] == 1 for record in records.values())
    return is_old and any(map(_has_rules, records.values()))


def _has_rules(record: Record) -> bool:
    points = None if "spec" in record else record.get("points")
    holder = points[0] if isinstance(points, list) and points and isinstance(points[0], dict) else record
    try:
        spec = spec_in(holder)
    except OddsbookError:
        return False
    return spec.has_model or spec.is_estimated


def _contains(stored: object, again: object) -> bool:
    if isinstance(stored, Bounds) and isinstance(again, Bounds):
        return stored.low <= again.low and again.high <= stored.high
    return stored == again


@dataclass(kw_only=True)
class _Rebounded(Solved):
    """Stored bounds. They hold if they contain `today`'s, which are narrower."""

    today: Solved


_Mix = list[tuple[Whole, Rational]]


@dataclass(frozen=True)
class _PlayerRule:
    rule: ShortRule


@dataclass(frozen=True)
class _Certificate:
    values: list[Rational] | list[list[Rational]] = field(default_factory=list)
    # With proved digits, it is packed as text.
    policy: list[Whole] | str | None = None
    mixes: list[tuple[Whole, _Mix, _Mix]] = field(default_factory=list)
    behaviour: list[list[Rational]] | None = None
    explored: Whole | None = None
    enclosure: dict[str, Any] = field(default_factory=dict)
    simple_rule: ShortRule | None = None
    player_rules: dict[str, _PlayerRule] = field(default_factory=dict)
    # The first edition's: the moves of the states that play reaches, and the first states' rows.
    play: list[Whole] | None = None
    table: list[dict[str, Any]] = field(default_factory=list)


def _solved_again(spec: Spec, stored: Solution, claims: Sequence[Any], value_only: bool) -> Solved:
    """The stored quantities, with today's model and today's certificate for the stored play."""
    from oddsbook.results.models import solve
    from oddsbook.solve.bounds.quantities import solve_bounded
    from oddsbook.solve.games import completed, played_out

    old = read_certificate(_Certificate, stored.certificate)
    tabled = [claim for claim in claims if isinstance(claim.get("strategy"), str)]
    model = solve.explored(spec, tabled, value_only, old.explored)
    if stored.bounds:
        digits = math.ceil(old.enclosure["bits"] * math.log10(2)) + _SPARE_DIGITS
        today = solve_bounded(model, digits, value_only, _strategy(model, old))
        return _Rebounded(model=model, today=today, **replace(stored, certificate=today.certificate).record())
    if model.never_ends or (value_only and not model.has_secrets):
        certificate = solve.solve_explored(spec, model, value_only).certificate
        return Solved.of(model, replace(stored, certificate=certificate))
    if model.has_secrets:
        play = played_out(model, _strategy(model, old))
    else:
        columns = cast(list[Any], old.values if isinstance(old.values[0], list) else [old.values])
        play = Play(_strategy(model, old), list(map(Column.of, columns)))
    solved = Solved.of(model, replace(stored, certificate=Certificate(play)))
    check_solved(solved, audit := Audit(solved), value_only=True)
    if value_only or not audit.passed:
        return solved
    rules = {model.players.index(name): stated.rule for name, stated in old.player_rules.items()}
    rules |= {0: old.simple_rule} if old.simple_rule else {}
    ties = {"tie_states": None, "tie_conflicts": 0}
    return replace(solved, certificate=completed(solved, ties, rules).certificate)


def _strategy(model: Model, old: _Certificate) -> Strategy:
    if old.behaviour is not None:
        return Strategy.of_behaviour(model, [{i: p for i, p in enumerate(mix) if p} for mix in old.behaviour])
    if old.policy is None:
        return _first_edition_strategy(model, old)
    policy = old.policy
    if isinstance(policy, str):
        # An endless game had one more state, to stand for all that was unexplored.
        policy = _unpacked(policy, len(model) + (model.explored is not None))[: len(model)]
    strategy = Strategy(np.array(policy, np.int32))
    for state, *mixes in old.mixes:
        strategy.set(model, state, list(map(dict, mixes)))
    return strategy


def _unpacked(text: str, count: int) -> list[int]:
    """Base64 of zlib of every number's lowest byte, then its next, and so on."""
    planes = np.frombuffer(zlib.decompress(base64.b64decode(text)), np.uint8)
    return list(from_bytes(np.ascontiguousarray(planes.reshape(-1, count).T)))


def _first_edition_strategy(model: Model, old: _Certificate) -> Strategy:
    """`play` lists the states that it reaches breadth first, the new ones of each move in sorted order."""
    from oddsbook.frontends.rules.labels import sort_key
    from oddsbook.solve.induction import best_play

    strategy, states = best_play(model).strategy, cast(Any, model.labels).states
    moves = list(reversed(old.play or ()))
    for state, row in enumerate(old.table):
        strategy.policy[state] = row.get("played") or 0
    waiting, reached = [0], {0}
    for state in waiting:
        if not model.is_over[state]:
            strategy.policy[state] = moves.pop()
            fresh = set(model.moves(state)[strategy.policy[state]].targets) - reached
            waiting += sorted(fresh, key=lambda target: sort_key(states[target]))
            reached |= fresh
    if moves:
        raise UnreadableCertificate("play: it has moves left over")
    return strategy

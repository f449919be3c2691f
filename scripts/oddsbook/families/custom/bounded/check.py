"""Proves a game's bounds, from the checker's own walk of the rules."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import Field

from oddsbook.check.audit import Audit
from oddsbook.check.bounds import FalseBound, StoredEnclosure, prove_guarantees, proved_totals, read_play
from oddsbook.exact.addresses import entries_of
from oddsbook.families.custom.bounded.findings import BoundedGame, Findings, findings_of
from oddsbook.families.custom.spec import CustomSpec
from oddsbook.frontends.rules.game import Rules
from oddsbook.frontends.rules.labels import label
from oddsbook.frontends.rules.plain_walk import plain_walk
from oddsbook.model.bounds.enclosure import Enclosure, shortfall
from oddsbook.model.bounds.flat_game import FlatGame
from oddsbook.model.bounds.play import HIGH, LOW, closed, closed_graphs
from oddsbook.model.certificates import UnreadableCertificate, Whole, read_certificate
from oddsbook.model.opponents import remaining_sums
from oddsbook.model.solution import Solution
from oddsbook.model.solved_game import SolvedGame
from oddsbook.model.state_graph import StateGraph

_SIDES = {LOW: "The lower bound holds at every state", HIGH: "The upper bound holds at every state"}
_ASSUMED = " explored, if the future rewards are as assumed"
_TOTALS = "Play ends, and the bounds on what it leads to hold at every state"


@dataclass(frozen=True)
class _Certificate:
    explored: Annotated[Whole, Field(ge=1)]
    enclosure: StoredEnclosure
    totals: list[StoredEnclosure] = field(default_factory=list)


def _walk(spec: CustomSpec, rules: Rules, stored: _Certificate, packs: bool) -> StateGraph:
    explored = plain_walk(rules, stored.explored)
    if len(explored) != stored.explored or (len(explored.states) > len(explored) and not spec.future_rewards):
        raise UnreadableCertificate(f"explored: the rules do not have {stored.explored:,} states")
    if packs and not spec.future_rewards:
        explored.pack_states()
    return explored


def stored_game(spec: CustomSpec, rules: Rules, raw: Mapping[str, Any], packs: bool = True) -> BoundedGame:
    """It fits the rules, but is not yet proved. With `packs`, a large game's states go to disk."""
    stored = read_certificate(_Certificate, raw)
    graphs = closed_graphs(_walk(spec, rules, stored, packs), spec.future_rewards, rules.moves)
    if spec.players and remaining_sums(graphs[LOW]) is None:
        raise UnreadableCertificate("the players are not two opponents")
    play, enclosure = read_play(graphs[LOW], raw), stored.enclosure.read(len(graphs[LOW]))
    return BoundedGame(graphs, stored.explored, play, enclosure)


def restore(spec: CustomSpec, rules: Rules, raw: Mapping[str, Any]) -> SolvedGame:
    """Beyond the explored states, an endless game pays the middle of `future_rewards` and stops."""
    stored = read_certificate(_Certificate, raw)
    graph = _walk(spec, rules, stored, packs=True)
    if spec.future_rewards:
        graph = closed(graph, (spec.future_rewards[0] + spec.future_rewards[1]) / 2, rules.moves)
    return read_play(graph, raw).solved(graph, stored.enclosure.read(len(graph)))


def check(spec: CustomSpec, rules: Rules, solution: Solution, audit: Audit, value_only: bool = False) -> None:
    game = stored_game(spec, rules, solution.certificate, packs=not value_only)
    states, keys = game.graphs[LOW].states, ["value", *(["player_values"] if spec.players else [])]
    try:
        prove_guarantees(game.graphs, game.play, game.enclosure)
    except FalseBound as false:
        audit.require(_SIDES[false.side], False, keys, state=label(states[false.state]))
        return
    for name in _SIDES.values():
        audit.require(name if game.is_whole else name + _ASSUMED, True, keys, states=game.explored)
    if spec.future_rewards:
        state = game.contradicted_state(spec)
        figures = {} if state is None else {"state": label(states[state])}
        audit.require(
            "No explored state contradicts the assumed future rewards", not figures, keys, **figures
        )
    findings = Findings({"value": game.enclosure.at(0)})
    if not value_only:
        try:
            findings = _proved_findings(spec, rules, game, solution.certificate)
        except FalseBound as false:
            audit.require(_TOTALS, False, [], state=label(states[false.state]))
            return
        audit.require(_TOTALS, True, [name for name in findings.bounded if name not in keys])
        holds = all(solution.certificate.get(key) == value for key, value in findings.extremes.items())
        audit.require("The bounds that a simulation is judged by", holds, [])
        audit.same("The states, counted again", **findings.exact)
    _check_stored_bounds(spec, solution, findings, audit)


def _proved_findings(spec: CustomSpec, rules: Rules, game: BoundedGame, raw: Mapping[str, Any]) -> Findings:
    stored = iter(read_certificate(_Certificate, raw).totals)

    def enclose(chain: FlatGame) -> Enclosure:
        if (enclosure := next(stored, None)) is None:
            raise UnreadableCertificate("totals: there are too few")
        return proved_totals(chain, enclosure)

    return findings_of(spec, rules, game, enclose)


def _check_stored_bounds(spec: CustomSpec, solution: Solution, findings: Findings, audit: Audit) -> None:
    assert spec.proved_digits
    audit.same("The stored bounds are those of the start state", **findings.bounded)
    ends = [bounds for tree in findings.bounded.values() for _, bounds in entries_of(tree)]
    are_close = all(bounds and not shortfall(bounds, spec.proved_digits) for bounds in ends)
    are_null = all(solution.quantities.get(name) is None for name in findings.bounded)
    name = "The bounds are as close as was asked, and stand for no exact number"
    audit.require(name, are_close and are_null, findings.bounded, digits=spec.proved_digits)

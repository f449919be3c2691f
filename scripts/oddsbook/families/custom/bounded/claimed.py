"""Bounds the worth of a claimed strategy, against an opponent's best reply if there is one.

That needs a solver once. The bounds are stored with the verdict, so `verify` proves them without one.
"""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from oddsbook.check.bounds import FalseBound, StoredEnclosure, prove_guarantees, read_play
from oddsbook.check.ending import endless_states
from oddsbook.check.strategy_worth import followed
from oddsbook.families.custom.bounded.check import stored_game
from oddsbook.families.custom.bounded.findings import own_bounds
from oddsbook.families.custom.spec import CustomSpec
from oddsbook.frontends.rules.answers import claimed_mix
from oddsbook.model.bounds.play import HIGH, LOW
from oddsbook.model.certificates import UnreadableCertificate, read_certificate
from oddsbook.model.equilibrium import direction
from oddsbook.model.replies import against, own_choices
from oddsbook.model.solution import Solution
from oddsbook.model.state_graph import StateGraph
from oddsbook.model.strategy import Mix, chain_under
from oddsbook.results.verdicts import Verdict


def judge(spec: CustomSpec, solution: Solution, claim: Mapping[str, Any]) -> Verdict:
    """Bounds can show that a strategy loses something, but never that it loses nothing."""
    with spec.running() as rules:
        game, hook = stored_game(spec, rules, solution.certificate), rules.hook(claim["strategy"])
        graph = game.graphs[LOW]
        solved, player = game.play.solved(graph, game.enclosure), 0
        if spec.players:
            player = spec.players.index(claim["player"])

        def mix_at(state: int) -> Mix:
            return claimed_mix(hook, graph.states[state], own_choices(graph.menus[state], player))

        if not spec.players and endless_states(chain_under(graph, followed(graph, mix_at))):
            return Verdict("suboptimal", {"may_never_end": True})
        low = high = against(solved, player, mix_at)
        if not game.is_whole:
            high = against(replace(solved, graph=game.graphs[HIGH]), player, mix_at)
    replies = {LOW: low, HIGH: high}
    if (certificate := claim.get("certificate") or _solved(spec, replies)) is None:
        return Verdict("unjudged", reason="against it, play can go on paying for ever, so it has no total.")
    enclosure = read_certificate(StoredEnclosure, certificate).read(len(graph))
    try:
        prove_guarantees(replies, read_play(low, certificate), enclosure)
    except FalseBound:
        raise UnreadableCertificate("the bounds on a claimed strategy do not hold") from None
    worth, best = enclosure.at(0), game.enclosure.at(0)
    above, below = (best, worth) if direction(graph, player) == HIGH else (worth, best)
    loss, own = (
        [max(Fraction(0), above.low - below.high), above.high - below.low],
        own_bounds(graph, player, worth),
    )
    figures = {"value_bounds": [own.low, own.high], "loss_bounds": loss, "certificate": certificate}
    return Verdict("suboptimal" if loss[0] else "consistent", figures)


def _solved(spec: CustomSpec, replies: Mapping[int, StateGraph]) -> dict[str, Any] | None:
    from oddsbook.solve.bounds.enclosing import enclose_game
    from oddsbook.solve.bounds.refinement import Unsettled
    from oddsbook.solve.graphs.cycles import EndlessPlay

    assert spec.proved_digits
    try:
        found = enclose_game(replies, spec.proved_digits)
    except (EndlessPlay, Unsettled):
        return None
    return found.play.record() | found.enclosure.record()

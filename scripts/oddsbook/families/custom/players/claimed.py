"""Judges one player's claimed strategy, which is a function of the state."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from oddsbook.families.custom.replay import restore
from oddsbook.families.custom.spec import CustomSpec
from oddsbook.frontends.rules.answers import claimed_mix
from oddsbook.frontends.rules.features import Namer
from oddsbook.model.solution import Solution
from oddsbook.model.state_graph import StateGraph
from oddsbook.publish.players.claimed import open_verdict
from oddsbook.results.verdicts import Verdict


def judge(spec: CustomSpec, solution: Solution, claim: Mapping[str, Any]) -> Verdict:
    with spec.running() as rules:
        game, claimed = restore(spec, rules, solution), partial(claimed_mix, rules.hook(claim["strategy"]))
        return open_verdict(game, claim, claimed, Namer.of(spec.source).words, _best_reply)


def _best_reply(reduced: StateGraph) -> dict[str, Any] | None:
    # `verify` has the stored reply, and loads no solver.
    from oddsbook.solve.graphs.player_rules import best_reply

    return best_reply(reduced)

"""Judges a claimed strategy, which is a function of what the player sees."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from oddsbook.families.custom.hidden.sight import part_names
from oddsbook.families.custom.replay import restore
from oddsbook.families.custom.spec import CustomSpec
from oddsbook.frontends.rules.answers import claimed_mix
from oddsbook.model.solution import Solution
from oddsbook.publish.players.claimed import hidden_verdict
from oddsbook.results.verdicts import Verdict


def judge(spec: CustomSpec, solution: Solution, claim: Mapping[str, Any]) -> Verdict:
    with spec.running() as rules:
        game, claimed = restore(spec, rules, solution), partial(claimed_mix, rules.hook(claim["strategy"]))
        return hidden_verdict(game, claim, claimed, part_names(spec.source))

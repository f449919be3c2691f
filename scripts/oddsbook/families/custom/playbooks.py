"""Rebuilds a one-player game from its checked solution, ready to be put in words."""

from oddsbook.check.short_rule import RuleCertificate
from oddsbook.families.custom.replay import restore
from oddsbook.families.custom.spec import CustomSpec
from oddsbook.frontends.rules.answers import describer
from oddsbook.frontends.rules.features import Namer, in_words
from oddsbook.model.certificates import read_certificate
from oddsbook.model.choices import choices_of
from oddsbook.model.solution import Solution
from oddsbook.publish.strategy.playbook import Playbook


def solo_playbook(spec: CustomSpec, solution: Solution) -> Playbook:
    with spec.running() as rules:
        choices = choices_of(restore(spec, rules, solution), describer(rules, spec.features), in_words)
    rule = read_certificate(RuleCertificate, solution.certificate).simple_rule
    return Playbook(choices, Namer.of(spec.source), bool(spec.features and len(choices)), rule)

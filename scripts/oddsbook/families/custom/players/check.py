"""Proves the best play of several players, from the checker's own walk of the rules."""

from collections.abc import Mapping
from typing import Any

from oddsbook.check.audit import Audit
from oddsbook.check.equilibrium import prove_equilibrium, read_equilibrium
from oddsbook.frontends.rules.game import Rules
from oddsbook.frontends.rules.plain_walk import plain_walk
from oddsbook.model.solved_game import SolvedGame


def prove(rules: Rules, certificate: Mapping[str, Any], audit: Audit) -> SolvedGame | None:
    return prove_equilibrium(plain_walk(rules), certificate, audit)


def restore(rules: Rules, certificate: Mapping[str, Any]) -> SolvedGame:
    graph = plain_walk(rules)
    return read_equilibrium(graph, certificate).solved(graph)

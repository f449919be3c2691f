"""Values a claimed strategy for a one-player game.

A strategy with cycles needs a solver once. Its values are then stored with the verdict as a certificate,
so that `verify` can prove them without one.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from flint import fmpq

from oddsbook.check.strategy_worth import endless_parts, followed, is_cyclic, proved_total
from oddsbook.families.custom.replay import restore
from oddsbook.families.custom.spec import CustomSpec
from oddsbook.frontends.rules.answers import claimed_mix
from oddsbook.model.certificates import Column, read_certificate
from oddsbook.model.solution import Solution
from oddsbook.model.strategy import Chain, chain_under
from oddsbook.results.verdicts import Verdict


@dataclass(frozen=True)
class _Stored:
    certificate: dict[str, Column] | None = None


def judge(spec: CustomSpec, solution: Solution, claim: Mapping[str, Any]) -> Verdict:
    with spec.running() as rules:
        game, hook = restore(spec, rules, solution), rules.hook(claim["strategy"])
        graph = game.graph
        strategy = followed(graph, lambda s: claimed_mix(hook, graph.states[s], graph.menus[s].names))
    chain = chain_under(graph, strategy)
    parts = endless_parts(chain)
    chains = {"value": parts.paying, "ending_chance": parts.ending} if parts else {"value": chain}
    certificate = read_certificate(_Stored, claim).certificate
    if certificate is None:
        certificate = {name: _solved(part) for name, part in chains.items() if part and is_cyclic(part)}
    totals = {name: proved_total(part, certificate.get(name)) for name, part in chains.items() if part}
    value, loss = totals.get("value"), None
    if value is not None:
        loss = value - game.values[0] if graph.minimises else game.values[0] - value
    figures = {"value": value, "loss": loss, "ending_chance": totals.get("ending_chance", fmpq(1))}
    return Verdict("suboptimal" if parts or loss else "optimal", figures | {"certificate": certificate})


def _solved(chain: Chain) -> list[fmpq]:
    from oddsbook.solve.graphs.chains import ChainSystem

    values = ChainSystem(chain).values()
    return [values[state] for state in chain.unfinished]

"""Proves long-run shares.

Let Q be the limit of the averages of the powers of the chain's matrix P, so that P Q = Q. If
x = x P and x = start + y P - y, then x = x Q = start Q: the shares of play from the start.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from flint import fmpq

from oddsbook.check.audit import Audit
from oddsbook.check.ending import first_to_last
from oddsbook.check.questions import inflow
from oddsbook.families.custom.asking import questions_of
from oddsbook.families.custom.spec import CustomSpec
from oddsbook.frontends.rules.game import Rules
from oddsbook.frontends.rules.plain_walk import plain_walk
from oddsbook.model.certificates import Column, read_certificate
from oddsbook.model.questions import Table
from oddsbook.model.solution import Solution
from oddsbook.model.solved_game import SolvedGame
from oddsbook.model.strategy import Strategy


@dataclass(frozen=True)
class Certificate:
    shares: Column
    surplus: Column


def restore(rules: Rules, certificate: Mapping[str, Any]) -> SolvedGame:
    """Such a game has no values, so zeros stand in for them."""
    graph = plain_walk(rules, len(certificate["shares"]))
    return SolvedGame(graph, Strategy([0] * len(graph)), [fmpq(0)] * len(graph))


def check(spec: CustomSpec, rules: Rules, solution: Solution, audit: Audit) -> None:
    certificate = read_certificate(Certificate, solution.certificate)
    shares, surplus = certificate.shares, certificate.surplus
    game = restore(rules, solution.certificate)
    graph = game.graph
    fits = len(graph.states) == len(shares) == len(surplus) and all(
        len(menu.names) == 1 for menu in graph.menus
    )
    audit.require(
        "The certificate has every state, and each has one move", fits, [], states=len(graph.states)
    )
    if not fits:
        return
    names = list(spec.questions)
    audit.require("One more move leaves every share as it is", inflow(game.chain, shares) == shares, names)
    from_start = [arriving - own for arriving, own in zip(inflow(game.chain, surplus), surplus, strict=True)]
    from_start[0] += 1
    audit.require("The shares are those of play from the start", from_start == shares, names)
    tables = {
        name: {key: sum(map(shares.__getitem__, states)) for key, states in asked.states.items()}
        for name, asked in questions_of(spec, rules, game.chain).items()
        if isinstance(asked, Table)
    }
    audit.same("The shares of the states, added up", **tables)
    size = len(graph)
    counts = {"states": size, "reached_states": size, "choice_states": 0, "tie_states": 0}
    counts["has_cycles"] = first_to_last(graph) is None
    # The rest belongs to games that end, and must be null.
    nulls = {name: None for name in spec.glossary if name not in tables}
    audit.same("The states, counted again", **nulls | counts)

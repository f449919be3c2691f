"""Checks every quantity of an exactly solved model, from its certificate alone."""

from functools import lru_cache

import numpy as np
from flint import fmpq

from oddsbook.check import quantities
from oddsbook.check.audit import Audit
from oddsbook.check.best_reply import NO_REPLY, prove_tree
from oddsbook.check.bimatrix import check_equilibria
from oddsbook.check.equilibrium import BELLMAN, ENDS, NO_BETTER, Disproved, prove_play, require_none
from oddsbook.check.wellformed import require, require_game, require_play
from oddsbook.exact.columns import Array
from oddsbook.model import graphs
from oddsbook.model.model import Model
from oddsbook.model.normal_form import NormalForm, is_matrix, needs_normal_form
from oddsbook.model.quantities import quantities_of
from oddsbook.model.solved import Solved, StatedRule
from oddsbook.model.strategy import against, as_claim
from oddsbook.support.memory import collector_paused

spread = quantities.spread
_SHARED = "The payoffs that all equilibria share"
_RULE_ENDS = "The short rule ends the game"


def check_solved(solved: Solved, audit: Audit, value_only: bool = False) -> None:
    """Adds the checks to the audit, up to the first that fails."""
    try:
        with collector_paused():
            require_game(solved.model)
            if solved.model.never_ends:
                _check_never_ending(solved, audit)
            else:
                _check_ending(solved, audit, value_only)
    except Disproved as disproved:
        audit.require(disproved.check, False, ["value"], **disproved.figures)


def _check_never_ending(solved: Solved, audit: Audit) -> None:
    require_play(solved.model, solved.certificate.play)
    quantities.check_long_run(solved, audit)
    quantities.check_counts(solved, audit)
    covered = {key for check in audit.checks for key in check.keys}
    nulls = dict.fromkeys(name for name in quantities_of(solved.model) if name not in covered)
    audit.same("A game that never ends has no total, and this one no ties", **nulls | {"tie_states": 0})


def _check_ending(solved: Solved, audit: Audit, value_only: bool) -> None:
    model, is_best = solved.model, None
    if model.has_secrets or needs_normal_form(model):
        prove_tree(tree := NormalForm.of(model).tree, solved.certificate.play)
        audit.require(NO_REPLY, True, ["value"], information_sets=len(tree.information_sets), nodes=len(tree))
        ties = {"tie_states": None, "tie_conflicts": 0}
    else:
        is_best, is_conflict = prove_play(model, solved.certificate.play)
        for check in (BELLMAN, ENDS, NO_BETTER):
            audit.require(check, True, ["value"], states=len(model))
        tie_states = int(np.count_nonzero(np.bincount(model.owners[is_best]) > 1))
        ties = {"tie_states": tie_states, "tie_conflicts": int(is_conflict.sum())}
    if needs_normal_form(model) or "equilibria" in solved.quantities:
        require(
            model.seats == 2 and (model.has_secrets or is_matrix(model)), "equilibria: this game lists none"
        )
        shared = check_equilibria(solved, audit)
        audit.same(_SHARED, value=shared[0], player_values=dict(zip(model.players, shared, strict=True)))
    if not solved.has_best_play:
        counts = {
            "states": len(model),
            "choice_states": int((model.move_counts > 1).sum()),
            "has_cycles": False,
        }
        audit.same("The states, counted again", **counts)
        nulls = set(quantities_of(model)) - {"value", "player_values", *counts}
        audit.same("What depends on the equilibrium is left out", **dict.fromkeys(sorted(nulls)))
        return
    audit.same("The value is that of the start state", value=solved.values[0])
    if value_only and not needs_normal_form(model):
        return

    def same(check: str, **recomputed: object) -> None:
        if wanted := {name: recomputed[name] for name in quantities_of(model) if name in recomputed}:
            audit.same(check, **wanted)

    same("Each player's value is that of the start state", player_values=solved.player_values())
    same("The ties, counted again", **ties)
    quantities.check_counts(solved, audit)
    quantities.check_moments(solved, audit)
    quantities.check_questions(solved, audit)
    worths: list[fmpq | None] = [None] * model.seats
    tests: list[int | None] = [None] * model.seats
    for stated in solved.certificate.rules:
        require(is_best is not None and not model.simultaneous, "rules: a short rule cannot mix")
        require(stated.player in range(model.seats), "rules: expected one of the players")
        assert is_best is not None
        worths[stated.player], tests[stated.player] = _worth_of(solved, stated, is_best), stated.rule.tests
    same(
        "The short rule, played from the start",
        simple_rule_value=worths[0],
        simple_rule_tests=tests[0],
        player_rule_values=dict(zip(model.players, worths, strict=False)),
        player_rule_tests=dict(zip(model.players, tests, strict=False)),
    )


def _decided(model: Model, stated: StatedRule) -> tuple[Array, Array]:
    """In each of the player's turns, the rule's move and the line that gives it, or -1."""
    conditions = [each for line in stated.rule.lines for each in line.conditions]
    tested = [
        name for name in model.features if any(name in (each.feature, each.other) for each in conditions)
    ]

    @lru_cache(maxsize=10_000)
    def decision(menu: int, *codes: int) -> tuple[int, int]:
        known = zip(tested, codes, strict=True)
        features = {name: model.features[name].levels[code] for name, code in known if code >= 0}
        return stated.rule.decide(features, model.menus[menu].names)

    states = np.flatnonzero(model.chooser == stated.player)
    columns = [model.menu_of, *(model.features[name].codes for name in tested)]
    moves, lines = decided = np.zeros((2, len(model)), np.int32)
    lines[:] = -1
    answers = map(decision, *(column[states].data for column in columns))
    decided[:, states] = np.fromiter(answers, (np.int32, 2), len(states)).T
    return moves, lines


def _worth_of(solved: Solved, stated: StatedRule, is_best: Array) -> fmpq:
    """Against an opponent's best reply, or else the others' best play."""
    model, (moves, lines) = solved.model, _decided(solved.model, stated)
    if model.seats == 1:
        is_made = np.zeros(len(model.owners), bool)
        is_made[(model.first_move[:-1] + moves)[~model.is_over]] = True
        is_met = graphs.reached(links := graphs.links(model, is_made))
        require_none(_RULE_ENDS, model, np.flatnonzero(is_met & ~graphs.can_reach(links, model.is_over)))
        require(
            set(lines[is_met]) >= set(range(len(stated.rule.lines))),
            "rules: play never uses one of the lines",
        )
        # Play that ends and makes only moves without loss attains the value.
        if not (is_made & ~is_best & (is_met & (model.chooser == 0))[model.owners]).any():
            return fmpq(solved.values[0])
    require(stated.reply, "rules: expected the values of a rule that may lose something")
    assert stated.reply
    prove_play(
        against(model, solved.strategy, as_claim("the short rule", stated.player, moves, len(model))),
        stated.reply,
    )
    return solved.own_total(stated.player, stated.reply.values[0][0])

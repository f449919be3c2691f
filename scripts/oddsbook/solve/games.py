"""Solves a model exactly. The method is chosen here, once, from the model."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from flint import fmpq

from oddsbook.exact.columns import Column
from oddsbook.model.model import Model, Refusal
from oddsbook.model.normal_form import NormalForm, lists_equilibria, needs_normal_form
from oddsbook.model.quantities import quantities_of
from oddsbook.model.short_rule import ShortRule
from oddsbook.model.solved import Certificate, Play, Solved, StatedRule
from oddsbook.model.strategy import Strategy, against, alone, as_claim, left_to
from oddsbook.solve import cost, refusals
from oddsbook.solve.bimatrix import solve_normal_form
from oddsbook.solve.induction import Induction, best_play
from oddsbook.solve.quantities import Quantities
from oddsbook.solve.sequence_form import solve_tree
from oddsbook.solve.short_rules.choices import Choices, RulePlayer
from oddsbook.solve.short_rules.finder import find_rule
from oddsbook.support.memory import collector_paused


def solve_model(model: Model, value_only: bool = False, max_megabytes: float = math.inf) -> Solved:
    """Every quantity, or only `value`, with its certificate."""
    with collector_paused():
        if model.never_ends:
            return _in_the_long_run(model)
        if needs_normal_form(model):
            return _with_equilibria(model)
        play, ties = _with_secrets(model) if model.has_secrets else _in_the_open(model, max_megabytes)
        solved = Solved(model=model, quantities={"value": play.values[0][0]}, certificate=Certificate(play))
        if value_only:
            return solved
        solved = completed(solved, ties)
        return (
            replace(solved, quantities=solved.quantities | solve_normal_form(model)[1])
            if lists_equilibria(model)
            else solved
        )


def _with_equilibria(model: Model) -> Solved:
    """With several, the game has only the quantities that they share."""
    refusals.require_goal(model)
    (first, *others), listed = solve_normal_form(model)
    form = NormalForm.of(model)
    play = played_out(model, Strategy.of_behaviour(form.tree, form.behaviour(first)))
    solved = Solved(model=model, quantities={"value": play.values[0][0]}, certificate=Certificate(play))
    if not others:
        solved = completed(solved, {"tie_states": None, "tie_conflicts": 0})
        return replace(solved, quantities=solved.quantities | listed)
    payoffs = ({own["payoffs"][player] for own in listed["equilibria"]} for player in (0, 1))
    shared = [own.pop() if len(own) == 1 else None for own in payoffs]
    known = Quantities(solved).counts() | {"reached_states": None}
    known |= {"value": shared[0], "player_values": dict(zip(model.players, shared, strict=True))}
    return replace(solved, quantities=dict.fromkeys(quantities_of(model)) | known | listed)


def _in_the_open(model: Model, max_megabytes: float) -> tuple[Play, dict[str, Any]]:
    induction = Induction(model, max_megabytes)
    with cost.watched(may_warn=model.has_one_value):
        play = induction.solve()
    return play, {
        "tie_states": int(induction.is_tied.sum()),
        "tie_conflicts": int(induction.is_conflict.sum()),
    }


def _with_secrets(model: Model) -> tuple[Play, dict[str, Any]]:
    if not model.has_one_value:
        raise refusals.too_many_players(model, "players choose at once or have secrets", 0)
    strategy = Strategy.of_behaviour(model, solve_tree(model))
    return played_out(model, strategy), {"tie_states": None, "tie_conflicts": 0}


def played_out(model: Model, strategy: Strategy) -> Play:
    """The values of a strategy that ends from every state, be it the best or not."""
    chain, columns = left_to(model, strategy, None), range(1 if model.has_one_value else model.seats)
    return Play(strategy, [best_play(alone(chain, column, 1)).values[0] for column in columns])


def completed(solved: Solved, known: dict[str, Any], rules: dict[int, ShortRule] | None = None) -> Solved:
    """With all that follows from its play, beside the quantities that are known.

    It finds short rules if given none.
    """
    # First, since the search takes the most memory.
    stated = [_stated_rule(solved, player, rules) for player in range(solved.model.seats)]
    model, values, found = solved.model, solved.values, Quantities(solved)
    assert isinstance(values, Column)
    quantities = solved.quantities | known | found.counts() | found.of_play(values)
    quantities |= {name: found.answer(name, question) for name, question in model.questions.items()}
    worths = [None if rule is None else _worth_of(solved, rule) for rule in stated]
    tests = [None if rule is None else rule.rule.tests for rule in stated]
    quantities |= {
        "player_values": solved.player_values(),
        "simple_rule_value": worths[0],
        "simple_rule_tests": tests[0],
        "player_rule_values": dict(zip(model.players, worths, strict=False)),
        "player_rule_tests": dict(zip(model.players, tests, strict=False)),
    }
    certificate = Certificate(
        solved.certificate.play, dict(found.columns), found.distribution, list(filter(None, stated))
    )
    return replace(
        solved, quantities={name: quantities[name] for name in quantities_of(model)}, certificate=certificate
    )


def _stated_rule(solved: Solved, player: int, given: dict[int, ShortRule] | None) -> StatedRule | None:
    """A rule cannot mix, so secrets and simultaneous moves get none."""
    model = solved.model
    if model.has_secrets or model.simultaneous or not model.features:
        return None
    playing = RulePlayer(Choices(solved, player))
    if (rule := find_rule(playing.choices) if given is None else given.get(player)) is None:
        return None
    moves, _ = playing.decided(rule)
    errs = (playing.mistakes(moves) & playing.follow(moves).is_met).any()
    if model.seats == 1 and not errs:
        return StatedRule(player, rule, None)
    choices = np.zeros(len(model), np.int32)
    choices[playing.choices.states] = moves
    try:
        reply = best_play(
            against(model, solved.strategy, as_claim("the short rule", player, choices, len(model)))
        )
    except refusals.NoValue:
        return None
    # Others who keep to their play may never put a bad rule to the test, and it would pass as optimal.
    if errs and not model.has_one_value and reply.values[0][0] == solved.value_to(player):
        return None
    return StatedRule(player, rule, reply)


def _worth_of(solved: Solved, stated: StatedRule) -> fmpq:
    return solved.own_total(stated.player, (stated.reply or solved.certificate.play).values[0][0])


def _in_the_long_run(model: Model) -> Solved:
    for state in np.flatnonzero(model.move_counts != 1)[:1].tolist():
        if model.is_over[state]:
            raise Refusal(
                "the game ends, and `long_run` needs one that never does. Ask `final` or `total`.", state
            )
        raise Refusal("there is a choice, and `long_run` needs a game without any.", state)
    play = Play(Strategy.first_moves(model), [Column.zeros(len(model))])
    found = Quantities(solved := Solved(model=model, quantities={}, certificate=Certificate(play)))
    quantities = (
        dict.fromkeys(quantities_of(model)) | found.counts() | {"tie_states": 0} | found.in_the_long_run()
    )
    return replace(solved, quantities=quantities, certificate=Certificate(play, dict(found.columns)))

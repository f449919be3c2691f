"""Solves a custom game: its kind finds the best play, and the rest is the same for every kind."""

from collections.abc import Callable

from oddsbook.families.custom.asking import questions_of
from oddsbook.families.custom.bounded import solve as bounded
from oddsbook.families.custom.hidden import solve as hidden
from oddsbook.families.custom.long_run import solve as long_run
from oddsbook.families.custom.players import solve as players
from oddsbook.families.custom.solo import solve as solo
from oddsbook.families.custom.spec import CustomSpec
from oddsbook.frontends.rules.answers import describer
from oddsbook.frontends.rules.game import Rules
from oddsbook.model.solution import Solution
from oddsbook.solve.best_play import BestPlay
from oddsbook.solve.graphs.player_rules import state_player_rules
from oddsbook.solve.graphs.questions import answer_questions
from oddsbook.solve.graphs.summary import summarise
from oddsbook.solve.short_rules.valuation import state_short_rule
from oddsbook.support.errors import OddsbookError

_BEST_PLAY: dict[str, Callable[[Rules], BestPlay]] = {
    "hidden": hidden.best_play,
    "solo": solo.best_play,
    "players": players.best_play,
}
_OWN_SOLVERS: dict[str, Callable[[CustomSpec, Rules], Solution]] = {
    "bounded": bounded.solve,
    "long_run": long_run.solve,
}


def best_play(spec: CustomSpec, rules: Rules) -> BestPlay:
    """The value, with a move for every state, and nothing more."""
    return solo.value_alone(rules) if spec.kind == "solo" else _BEST_PLAY[spec.kind](rules)


def answer(spec: CustomSpec) -> Solution:
    if spec.headline.lower() != "value":
        return solve(spec)
    with spec.running() as rules:
        if spec.kind == "bounded":
            return bounded.solve(spec, rules, value_only=True)
        return _without_game(best_play(spec, rules))


def _without_game(best: BestPlay) -> Solution:
    """Lets the graph go while the collector is paused, which would otherwise walk all of it."""
    return Solution(best.quantities, best.certificate)


def solve(spec: CustomSpec) -> Solution:
    with spec.running() as rules:
        solution = _OWN_SOLVERS.get(spec.kind, _solve_to_the_end)(spec, rules)
    try:
        headline = solution.at(spec.headline)
    except OddsbookError as error:
        raise OddsbookError(f"headline: {error}") from None
    if headline is None or isinstance(headline, bool):
        raise OddsbookError(f"headline: {spec.headline} is no number in this game. Choose another quantity.")
    return solution


def _solve_to_the_end(spec: CustomSpec, rules: Rules) -> Solution:
    best = _BEST_PLAY[spec.kind](rules)
    chain = best.game.chain
    parts = [
        answer_questions(chain, questions_of(spec, rules, chain)),
        summarise(best.game),
    ]
    if spec.kind == "players":
        parts.append(state_player_rules(best.game, describer(rules, spec.features)))
    if spec.kind == "solo":
        parts.append(state_short_rule(best.game, describer(rules, spec.features)))
    quantities, certificate = dict(best.quantities), dict(best.certificate)
    for more_quantities, more_certificate in parts:
        quantities |= more_quantities
        certificate |= more_certificate
    return Solution({name: quantities[name] for name in spec.glossary if name in quantities}, certificate)

"""Plays an experiment's first batch again in plain Python. The simulation is then tested against it."""

import math

from oddsbook.check.audit import Audit
from oddsbook.exact.values import Spread
from oddsbook.families.experiment.spec import ExperimentSpec
from oddsbook.model.certificates import UnreadableCertificate, read_certificate
from oddsbook.model.solution import Solution
from oddsbook.simulate.direct.calling import new_generator
from oddsbook.simulate.direct.method import FIRST_SEED, MOST_FIRST_GAMES, Column, Method, column_of
from oddsbook.simulate.direct.outside import played_fairly
from oddsbook.support.errors import OddsbookError


def _is_same(stored: Column, again: Column) -> bool:
    """On another machine, functions such as exp may differ in their last bit."""
    is_near = math.isclose(stored.mean, again.mean, rel_tol=1e-9, abs_tol=1e-9 * again.width)
    bins = [(one.kept, one.is_chance, one.start, one.width, one.counts) for one in (stored, again)]
    return is_near and bins[0] == bins[1]


def check(spec: ExperimentSpec, solution: Solution, audit: Audit) -> None:
    method, play = read_certificate(Method, solution.certificate), spec.play
    if len(method.columns) != play.width or not 0 < method.first_games <= MOST_FIRST_GAMES:
        raise UnreadableCertificate("the first batch does not fit this game")
    with play.loaded() as hook:
        results = played_fairly(hook, play.names, new_generator(FIRST_SEED), method.first_games)
    for name, stored, row in zip(spec.glossary, method.columns, results, strict=True):
        again = column_of(row, stored.is_chance)
        holds = _is_same(stored, again) and solution.numbers.get(name, "absent") is None
        figures = {"games": method.first_games, "stored_mean": stored.mean, "mean_again": again.mean}
        audit.require("The same draws give the same results again", holds, [name], **figures)


check_answer = check


def spread(spec: ExperimentSpec, solution: Solution, address: str) -> Spread:
    raise OddsbookError(f"{address} is an estimate, and has no proved spread.")

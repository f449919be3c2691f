"""Checks every simulated estimate against its exact quantity, or against its proved bounds."""

from collections.abc import Mapping
from dataclasses import asdict
from fractions import Fraction
from typing import Any

from oddsbook.check.audit import Audit
from oddsbook.config.families import load_part
from oddsbook.config.spec import Spec, stored_spec
from oddsbook.exact.addresses import name_in
from oddsbook.exact.values import Bounds, Spread
from oddsbook.model.solution import Solution
from oddsbook.simulate import significance
from oddsbook.simulate.estimates import check_estimates
from oddsbook.simulate.record import OWN_PLAY, simulated_points, stored_tallies
from oddsbook.simulate.tally import Tally

# A user's own simulation works in floats, and may be off by this share of its results' size.
_FLOAT_ERROR = Fraction(1, 10**10)


def _own_spread(tally: Tally, model: Spread) -> Spread:
    """The user's games may vary more than the model's, as when a move pays the mean of a lottery."""
    assert tally.histogram is not None
    least, most = Fraction(tally.histogram.least), Fraction(tally.histogram.most)
    if model.is_event and tally.total == tally.squares and least >= 0 and most <= 1:
        return model
    reach = most - least if tally.estimate().is_reliable else max(most - least, model.reach)
    return Spread(max(model.variance, tally.variance), reach)


def _test(spec: Spec, solution: Solution, address: str, tally: Tally) -> dict[str, Any]:
    """Against bounds, the test takes the number within them that is nearest to the simulated mean."""
    quantity = "value" if address == OWN_PLAY else address
    known, spread = solution.at(quantity), load_part(spec.family, "check").spread(spec, solution, quantity)
    bounds = known if isinstance(known, Bounds) else Bounds(known, known)
    slack = Fraction(0)
    if address == OWN_PLAY and tally.histogram:
        spread = _own_spread(tally, spread)
        if not spread.is_event:
            slack = _FLOAT_ERROR * Fraction(max(-tally.histogram.least, tally.histogram.most))
    nearest = min(max(tally.total / tally.games, bounds.low - slack), bounds.high + slack)
    verdict = significance.judge(tally.total, tally.squares, tally.games, nearest, spread)
    against = asdict(known) if isinstance(known, Bounds) else {"exact": known}
    figures = {"quantity": quantity, **against, "simulated": tally.estimate().mean, "trials": tally.games}
    return figures | asdict(verdict)


def check_simulation(spec: Spec, simulation: Mapping[str, Any], audit: Audit) -> dict[str, Any] | None:
    """Add one check for each simulated quantity, and return the figures of the headline's test."""
    spec = spec.as_solved(audit.solution)
    if stored_spec(simulation["spec"]).as_solved(audit.solution).play_record() != spec.play_record():
        audit.require("The simulation is of this game", False, [], simulated=str(simulation["spec"]))
        return None
    tallies, points = stored_tallies(simulation), simulated_points(simulation)
    for address, tally in tallies.items():
        stored, derived = points[address], tally.record()
        for name in ("estimate", "standard_error", "is_reliable"):
            if stored.get(name) != derived.get(name):
                figures = {"quantity": address, name: stored.get(name), "from_tallies": derived.get(name)}
                audit.require("The estimates follow from the tallies", False, [], **figures)
    if spec.is_estimated:
        check_estimates(spec, tallies, audit)
        return None
    level = significance.FALSE_ALARM_PER_GAME / max(1, len(tallies))
    tests = {address: _test(spec, audit.solution, address, tally) for address, tally in tallies.items()}
    own = tests.pop(OWN_PLAY, None)
    by_quantity: dict[str, list[dict[str, Any]]] = {}
    for address, test in tests.items():
        by_quantity.setdefault(name_in(spec.glossary, address) or address, []).append(test)
    for key, results in by_quantity.items():
        worst = min(results, key=lambda result: result["p_value"])
        is_informative = any(result["informative"] for result in results)
        name = "Simulation" if is_informative else "Simulation (uninformative)"
        audit.require(name, worst["p_value"] > level, [key], **worst, level=level, points=len(results))
    if own:
        name = "Simulation by the file's own play function"
        audit.require(name, own["p_value"] > level, ["value"], **own, level=level, played_by=OWN_PLAY)
    return tests.get(simulation["quantity"])

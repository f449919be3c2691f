"""Checks every simulated estimate against its exact quantity."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from oddsbook import family, gate
from oddsbook.audit import Audit
from oddsbook.config.spec import Spec
from oddsbook.simulation.record import simulated_points, stored_tallies
from oddsbook.solution import steps


def check_simulation(spec: Spec, simulation: Mapping[str, Any], audit: Audit) -> dict[str, Any] | None:
    """Add one check for each simulated quantity, and return the figures of the headline's."""
    if simulation["spec"] != spec.record():
        audit.require("The simulation is of this game", False, [], simulated=str(simulation["spec"]))
        return None
    tallies, points = stored_tallies(simulation), simulated_points(simulation)
    spread = family.part(spec.family, "check").spread
    tests: dict[str, list[dict[str, Any]]] = {}
    for address, tally in tallies.items():
        exact, stored, derived = audit.solution.at(address), points[address], tally.record()
        for name in ("estimate", "standard_error"):
            if stored[name] != derived[name]:
                figures = {"quantity": address, name: stored[name], "from_tallies": derived[name]}
                audit.require("The estimates follow from the tallies", False, [], **figures)
        verdict = gate.judge(
            tally.total, tally.squares, tally.games, exact, spread(spec, audit.solution, address)
        )
        figures = {"quantity": address, "exact": exact, "simulated": stored["estimate"]}
        tests.setdefault(steps(address)[0], []).append(figures | {"trials": tally.games} | asdict(verdict))
    for key, results in tests.items():
        level = gate.FALSE_ALARM_PER_GAME / len(tallies)
        worst = min(results, key=lambda result: result["p_value"])
        name = (
            "Simulation" if any(result["informative"] for result in results) else "Simulation (uninformative)"
        )
        audit.require(name, worst["p_value"] > level, [key], **worst, level=level, points=len(results))
    return tests[spec.headline][0] if tests else None

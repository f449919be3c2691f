"""The layout of simulation.json."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from oddsbook.config.spec import Spec
from oddsbook.exact.addresses import steps
from oddsbook.exact.values import Estimate
from oddsbook.model.solution import Solution
from oddsbook.simulate.tally import Tallies, Tally

# Two tallies that are of no quantity: a custom game's own `play`, and the games that an experiment kept.
OWN_PLAY = "play(rng)"
KEPT_GAMES = "games.kept"


def simulation_record(spec: Spec, seed: int, tallies: Tallies, headline: str = "") -> dict[str, Any]:
    """Give the `headline` where the spec may not know it: see `Spec.as_solved`."""
    headline = headline or spec.headline
    skipped = {"trials": 0, "estimate": None, "standard_error": None}
    headline = next((address for address in tallies if steps(address) == steps(headline)), headline)
    return {
        "spec": spec.record(),
        "seed": seed,
        "quantity": headline,
        **(tallies[headline].record() if headline in tallies else skipped),
        "curves": {address: tally.record() for address, tally in tallies.items() if address != headline},
    }


def simulated_points(record: Mapping[str, Any]) -> dict[str, Mapping[str, Any]]:
    """Every estimate by the address of its quantity, the headline first."""
    headline = {record["quantity"]: record} if record["trials"] else {}
    return {**headline, **record["curves"]}


def stored_tallies(record: Mapping[str, Any]) -> Tallies:
    return {address: Tally.from_record(point) for address, point in simulated_points(record).items()}


@dataclass
class _EstimatedSolution(Solution):
    estimates: dict[str, Estimate] = field(default_factory=dict)

    @property
    def numbers(self) -> dict[str, Any]:
        return super().numbers | self.estimates


def with_estimates(spec: Spec, solution: Solution, simulation: Mapping[str, Any]) -> Solution:
    """The solution, with an `Estimate` for each quantity that is known only from the simulation."""
    glossary = spec.as_solved(solution).glossary
    estimates = {
        name: tally.estimate()
        for name, tally in stored_tallies(simulation).items()
        if name in glossary and solution.numbers.get(name, False) is None
    }
    return _EstimatedSolution(**vars(solution), estimates=estimates) if estimates else solution

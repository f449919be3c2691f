"""An experiment has no exact quantity. Its certificate says how it is to be played."""

from dataclasses import asdict

from oddsbook.families.experiment.spec import ExperimentSpec
from oddsbook.model.solution import Solution
from oddsbook.simulate.direct.first_batch import first_batch


def solve(spec: ExperimentSpec) -> Solution:
    return Solution(dict.fromkeys(spec.glossary), asdict(first_batch(spec.play)))


answer = solve

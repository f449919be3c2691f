"""The gambler's ruin as a formula in the chance of winning a bet, against Storm's parametric mode."""

import tempfile
from fractions import Fraction
from pathlib import Path

from benchmarks.measure import Answer, Work

_RULES = Path(__file__).resolve().parent.parent / "config/examples/rules/ruin.py"
# Both formulas are compared at this chance.
_POINT = Fraction(9, 19)
_PRISM = """dtmc
const double p;
module ruin
  held : [0..{target}] init {chips};
  [bet] held > 0 & held < {target} -> p : (held' = held + 1) + (1 - p) : (held' = held - 1);
  [over] held = 0 | held = {target} -> true;
endmodule
"""


def ruin(chips: int) -> Work:
    """With the proof, the tidy form and the highest and lowest points, and without simulated points."""
    from oddsbook.config.entry import read_entry
    from oddsbook.exact.rational import to_fmpq, to_fraction
    from oddsbook.results.answering import checked_answer, formula_of
    from oddsbook.results.formulas.record import read_record
    from oddsbook.simulate.blocks import Sampling

    parameters = {"chips": chips, "target": 2 * chips, "heads": "1/2"}
    formula = {"parameter": "heads", "between": [0, 1]}
    game = read_entry(
        {"family": "custom", "rules": _RULES, "parameters": parameters, "formula": formula}, None
    )

    def work() -> Answer:
        assert game.formula
        stored = read_record(
            formula_of(game.spec, lambda: checked_answer(game.spec), game.formula, Sampling())
        )
        return Answer(to_fraction(stored.function(stored.pieces[0])(to_fmpq(_POINT))))

    return work


def storm(chips: int) -> Work:
    import stormpy

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "ruin.pm")
        path.write_text(_PRISM.format(chips=chips, target=2 * chips), encoding="utf-8")
        program = stormpy.parse_prism_program(str(path))
    properties = stormpy.parse_properties(f"P=? [F held = {2 * chips}]", program)

    def work() -> Answer:
        model = stormpy.build_model[stormpy.RationalFunction](program, properties)
        function = stormpy.model_checking(model, properties[0])[model.initial_states[0]]
        point = {
            name: stormpy.RationalFunctionCoefficient(str(_POINT))
            for name in model.collect_probability_parameters()
        }
        return Answer(Fraction(str(function.evaluate(point))))

    return work


def guessed(name: str) -> Work:
    """A formula in n and its limit, from 40 values that are given."""
    import sympy

    from oddsbook.results.formulas.sequence import fit

    values = {n: Fraction(str(sympy.sympify(name).subs("n", n).doit())) for n in range(1, 41)}

    def work() -> Answer:
        if not fit("n", "value", values)["limit"]:
            raise RuntimeError("no formula was found")
        return Answer()

    return work

"""Outside a build, a program's answer is set against some games of its own function."""

from oddsbook.check.audit import Audit
from oddsbook.config.custom import CustomSpec
from oddsbook.config.spec import Spec
from oddsbook.model.solved import Solved
from oddsbook.results.models.solve import solve_explored
from oddsbook.simulate.agreement import check_simulation
from oddsbook.simulate.blocks import Block
from oddsbook.simulate.experiments import simulation_of_a_program
from oddsbook.simulate.record import simulation_record
from oddsbook.support.errors import OddsbookError

_GAMES = 10_000


def require_simulation_agrees(spec: Spec, solved: Solved) -> None:
    assert isinstance(spec, CustomSpec)
    if own := simulation_of_a_program(spec.rules_file, solved.model):
        # The test needs the spread of the result.
        solved = solved if "expected_moves" in solved.numbers else solve_explored(spec, solved.model)
        tallies = own.play([Block(0, (0, 1), min(_GAMES, max(10, own.affordable_games // 50)))])
        check_simulation(spec, simulation_record(spec, 0, tallies), audit := Audit(solved))
        if not audit.passed:
            raise OddsbookError(
                f"{spec.rules}: many games in a row do not average the exact value of one "
                f"({audit.checks[-1]}). "
                "If something carries over from one game to the next, set it inside `play`."
            )

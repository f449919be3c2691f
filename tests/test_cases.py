"""The reference answers, by the whole solver, the short one and the simulation."""

import pytest

import oddsbook
from solving import CASES, as_stored, assert_simulation_agrees, solved, spec_of


@pytest.mark.parametrize("name", CASES)
def test_reference_case(name):
    game, expected = CASES[name]["game"], CASES[name]["expect"]
    spec = spec_of(game)
    solution, short = solved(spec), oddsbook.solve(game).quantities
    assert as_stored({key: solution.quantities[key] for key in expected}) == expected
    assert as_stored(short[spec.headline]) == expected[spec.headline]
    assert_simulation_agrees(spec, solution, 200_000)

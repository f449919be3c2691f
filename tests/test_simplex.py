"""The exact simplex method, whatever basis it is handed."""

import random
from fractions import Fraction as F

import highspy
import pytest
from flint import fmpq, fmpq_mat

from oddsbook.exact.rational import to_fraction
from oddsbook.frontends.rules.moves import menu_of
from oddsbook.solve.linear import simplex
from oddsbook.solve.linear.matrix_game import solve_by_program, solve_matrix
from oddsbook.solve.linear.simplex import Program
from oddsbook.solve.linear.sparse_lu import SparseLU


def program_of(rows, totals):
    program = Program()
    variables = [program.variable() for _ in rows[0]]
    for row, total in zip(rows, totals, strict=True):
        program.at_most(zip(variables, map(fmpq, row), strict=True), fmpq(total))
    return program


def assert_optimal(payoffs, solution):
    value, rows, columns = solution
    width = len(payoffs[0])
    assert sum(rows.values()) == sum(columns.values()) == 1
    assert min([*rows.values(), *columns.values()]) > 0
    assert min(sum(p * payoffs[row][column] for row, p in rows.items()) for column in range(width)) == value
    assert max(sum(p * row[column] for column, p in columns.items()) for row in payoffs) == value


@pytest.mark.parametrize("seed", range(40))
def test_any_basis_leads_to_a_saddle_point(seed, monkeypatch):
    """A random basis is mostly infeasible or singular."""
    chance = random.Random(seed)
    monkeypatch.setattr(
        simplex, "propose_basis", lambda lp, _: chance.sample(range(len(lp.columns)), len(lp.right_side))
    )
    entries = [fmpq(0), fmpq(1), fmpq(-1), fmpq(10**9), fmpq(1000001, 1000003)]
    width = chance.randint(1, 7)
    payoffs = [chance.choices(entries, k=width) for _ in range(chance.randint(1, 7))]
    assert_optimal(payoffs, solve_by_program(payoffs))


def test_a_tiny_game_is_solved_without_highs(monkeypatch):
    monkeypatch.setattr(simplex, "propose_basis", lambda *_: pytest.fail("HiGHS was started"))
    chance = random.Random(0)
    for _ in range(500):
        width, most = chance.randint(1, 6), chance.choice([1, 3, 10**20])
        payoffs = [
            [fmpq(chance.randint(-most, most)) for _ in range(width)] for _ in range(chance.randint(1, 6))
        ]
        assert_optimal(payoffs, solve_matrix(payoffs))


@pytest.mark.parametrize(("unit", "origin"), [(10**19, 0), (1, 10**19), (fmpq(1, 10**19), 0), (10**400, 1)])
def test_highs_finds_the_basis_at_any_scale(unit, origin, monkeypatch):
    monkeypatch.setattr(simplex.Simplex, "_pivot", lambda *_: pytest.fail("the proposal was not optimal"))
    chance = random.Random(1)
    payoffs = [[fmpq(chance.randint(-99, 99)) * unit + origin for _ in range(20)] for _ in range(20)]
    assert_optimal(payoffs, solve_matrix(payoffs))


def test_a_few_huge_payoffs_among_small_ones():
    chance = random.Random(2)
    entries = [*range(-9, 10), 10**19, -(10**19)]
    payoffs = [[fmpq(chance.choice(entries)) for _ in range(20)] for _ in range(20)]
    assert_optimal(payoffs, solve_matrix(payoffs))


def test_highs_is_shared_with_programs_on_other_numbers_of_threads():
    def run_on_two_threads():
        highs = highspy.Highs()
        highs.setOptionValue("output_flag", False)
        highs.setOptionValue("threads", 2)
        highs.addConstr(highs.addVariable() <= 1)
        return highs.run()

    assert run_on_two_threads() == highspy.HighsStatus.kOk
    assert simplex.propose_basis(program_of([[1, 1]], [1]), {0: fmpq(1), 1: fmpq(2)}) == [1]
    assert run_on_two_threads() == highspy.HighsStatus.kOk


def test_a_method_that_fails_gives_way_to_the_other(monkeypatch):
    run = highspy.Highs.run
    monkeypatch.setattr(highspy.Highs, "run", lambda highs: highs.getOptions().solver == "ipm" and run(highs))
    assert simplex.propose_basis(program_of([[1, 1]], [1]), {0: fmpq(1), 1: fmpq(2)}) == [1]


def test_the_first_player_has_the_rows_whoever_is_named_first():
    names = (("l", "up"), ("l", "down"), ("r", "up"), ("r", "down"))
    assert menu_of(names, (0, 1), "AB").matrix() == [[0, 1], [2, 3]]
    assert menu_of(names, (1, 0), "AB").matrix() == [[0, 2], [1, 3]]


def test_a_difference_that_floats_cannot_see_decides():
    tiny = fmpq(1, 10**30)
    for better in (0, 1):
        solver = simplex.Simplex(program_of([[1, 1]], [1]))
        assert solver.maximise({better: 1 + tiny, 1 - better: fmpq(1)}) == 1 + tiny
        assert solver.values == {better: 1}


def test_beales_degenerate_program_does_not_cycle():
    rows = [[fmpq(1, 4), -8, -1, 9], [fmpq(1, 2), -12, fmpq(-1, 2), 3], [0, 0, 1, 0]]
    objective = dict(enumerate([fmpq(3, 4), fmpq(-20), fmpq(1, 2), fmpq(-6)]))
    assert to_fraction(simplex.Simplex(program_of(rows, [0, 0, 1])).maximise(objective, propose=False)) == F(
        5, 4
    )


@pytest.mark.parametrize(("row", "total", "fault"), [([1], -1, "infeasible"), ([-1], 1, "unbounded")])
def test_a_program_without_a_maximum_is_named(row, total, fault):
    with pytest.raises(ArithmeticError, match=fault):
        simplex.Simplex(program_of([row], [total])).maximise({0: fmpq(1)})


@pytest.mark.parametrize("seed", range(20))
def test_sparse_elimination_agrees_with_a_dense_solver(seed):
    chance, size = random.Random(seed), 8
    dense = fmpq_mat(size, size, chance.choices([0, 0, 0, 0, 1, -1, 3], k=size * size))
    columns = [{row: dense[row, k] for row in range(size) if dense[row, k]} for k in range(size)]
    factors, side = SparseLU(columns), [fmpq(chance.randint(-5, 5)) for _ in range(size)]
    assert len(factors.unused_rows) == size - dense.rank()
    if not factors.unused_rows:
        expected = dense.solve(fmpq_mat(size, 1, side)).entries()
        assert factors.solve(side) == SparseLU(columns, most_fill=1).solve(side) == expected
        assert factors.solve_transposed(side) == dense.transpose().solve(fmpq_mat(size, 1, side)).entries()

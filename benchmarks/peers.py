"""Dice poker in Gambit and OpenSpiel. Loading the game is not timed."""

import io
from fractions import Fraction
from importlib import import_module
from itertools import count, product

from benchmarks.work import Answer, Work


def _game_file(hands: int) -> str:
    deals, outcomes = list(product(range(1, hands + 1), repeat=2)), count(1)
    chances = " ".join(f'"{a}-{b}" 1/{len(deals)}' for a, b in deals)
    lines = ['EFG 2 R "Dice poker" { "A" "B" }', f'c "" 1 "" {{ {chances} }} 0']

    def ending(won: int) -> str:
        return f't "" {(outcome := next(outcomes))} "{outcome}" {{ {won} {-won} }}'

    for a, b in deals:
        sign = (a > b) - (a < b)
        lines += [f'p "" 1 {a} "A{a}" {{ "check" "bet" }} 0', ending(sign)]
        lines += [f'p "" 2 {b} "B{b}" {{ "fold" "call" }} 0', ending(1), ending(2 * sign)]
    return "\n".join(lines) + "\n"


def gambit(hands: int) -> Work:
    import pygambit

    game = pygambit.read_efg(io.StringIO(_game_file(hands)))

    def work() -> Answer:
        profile = pygambit.nash.lp_solve(game, rational=True).equilibrium
        return Answer(Fraction(str(profile.payoffs["A"])))

    return work


def open_spiel(hands: int) -> Work:
    import pyspiel
    from open_spiel.python.algorithms import sequence_form_lp

    import_module("ecos")  # OpenSpiel's LP would miss it only once it runs.
    game = pyspiel.load_efg_game(_game_file(hands))
    return lambda: Answer.floating(sequence_form_lp.solve_zero_sum_game(game)[0])

"""Gambit and OpenSpiel. Loading the game is not timed."""

import io
from fractions import Fraction
from importlib import import_module
from itertools import count, product
from typing import Any

from benchmarks.measure import Answer, Work


def _dice_poker(hands: int) -> str:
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


def _gambit(text: str) -> Work:
    import pygambit

    game = pygambit.read_efg(io.StringIO(text))

    def work() -> Answer:
        profile = pygambit.nash.lp_solve(game, rational=True).equilibrium
        return Answer(Fraction(str(profile.payoffs["A"])))

    return work


def gambit(hands: int) -> Work:
    return _gambit(_dice_poker(hands))


def gambit_rules(game: dict[str, Any]) -> Work:
    """On Oddsbook's export of a rules file."""
    from oddsbook.config.entry import read_entry
    from oddsbook.frontends.gambit.writer import efg_text
    from oddsbook.frontends.models import explore

    text = efg_text(explore(read_entry(game, None).spec), "Exported")
    assert text
    return _gambit(text)


def _open_spiel_lp(game: Any) -> Work:
    from open_spiel.python.algorithms import sequence_form_lp

    import_module("ecos")  # OpenSpiel's LP would miss it only once it runs.
    return lambda: Answer.floating(sequence_form_lp.solve_zero_sum_game(game)[0])


def open_spiel(hands: int) -> Work:
    import pyspiel

    return _open_spiel_lp(pyspiel.load_efg_game(_dice_poker(hands)))


def open_spiel_leduc() -> Work:
    import pyspiel

    return _open_spiel_lp(pyspiel.load_game("leduc_poker"))


def open_spiel_pig(target: int, threshold: float) -> Work:
    """Like Oddsbook, it lists the states within its time."""
    import pyspiel
    from open_spiel.python.algorithms.value_iteration import value_iteration

    game = pyspiel.load_game("pig", {"winscore": target})

    def work() -> Answer:
        values = value_iteration(game, depth_limit=-1, threshold=threshold, cyclic_game=True)
        # A loss pays -1 there, and 0 here.
        return Answer.floating((values[str(game.new_initial_state())] + 1) / 2)

    return work

"""Games of hidden information, beside OpenSpiel and Gambit. Loading the game is not timed for the peers."""

import io
from fractions import Fraction
from importlib import import_module
from pathlib import Path

from benchmarks.measure import Side
from benchmarks.rows import Race
from benchmarks.work import Answer, Work

_RULES = Path(__file__).resolve().parent / "rules"
_LEDUC = {"family": "custom", "rules": str(_RULES / "leduc_suits.py"), "players": ["A", "B"]}
_LIARS_DICE = _LEDUC | {"rules": str(_RULES / "liars_dice.py")}


def open_spiel_leduc() -> Work:
    import pyspiel
    from open_spiel.python.algorithms import sequence_form_lp

    import_module("ecos")  # OpenSpiel's LP would miss it only once it runs.
    game = pyspiel.load_game("leduc_poker")
    return lambda: Answer.floating(sequence_form_lp.solve_zero_sum_game(game)[0])


def liars_dice() -> Work:
    """Too slow for the tests, so its known value is held here."""
    from benchmarks.ours import answer

    solve = answer(_LIARS_DICE)

    def work() -> Answer:
        if (result := solve()).value != Fraction(-7, 258):
            raise RuntimeError(f"the value is {result.value}, and not -7/258")
        return result

    return work


def gambit_leduc() -> Work:
    import pygambit

    from oddsbook.config.game import read_game
    from oddsbook.families.custom.hidden.solve import best_play
    from oddsbook.families.custom.spec import CustomSpec
    from oddsbook.frontends.gambit.efg_writer import write_efg

    spec = read_game("game", _LEDUC, Path()).spec
    assert isinstance(spec, CustomSpec)
    with spec.running() as rules:
        solved = best_play(rules).game
    game = pygambit.read_efg(io.StringIO(write_efg(solved.graph, solved.tree, "Leduc poker", str)))

    def work() -> Answer:
        profile = pygambit.nash.lp_solve(game, rational=True).equilibrium
        return Answer(Fraction(str(profile.payoffs["A"])))

    return work


_OURS = Side("", "ours.answer", _LEDUC)
_GAMBIT = Side("Gambit, rational LP", "hidden.gambit_leduc", most_seconds=150)

RACES = {
    "hidden-leduc-openspiel": Race(
        "Leduc poker", _OURS, Side("OpenSpiel, float LP", "hidden.open_spiel_leduc")
    ),
    "hidden-leduc-gambit": Race("Leduc poker", _OURS, _GAMBIT),
}
LARGE = {"hidden-liars-dice": Side("Liar's dice, one die each, checked", "hidden.liars_dice")}

"""Every row of the benchmark, with its targets."""

from pathlib import Path
from typing import Any, Literal, NamedTuple

from benchmarks import programs
from benchmarks.measure import Side

_RULES = Path(__file__).resolve().parent / "rules"


class Row(NamedTuple):
    """With a `unit`, the sides are compared by their time for each.

    For the same game, their answers must agree.
    """

    work: str
    ours: Side
    baseline: Side | None = None
    unit: Literal["games", "states"] | None = None
    is_same_game: bool = True
    least_speedup: float = 0
    most_megabytes: int = 0
    most_published_megabytes: int = 0


class Mean(NamedTuple):
    """A target for the geometric mean of some rows' speed-ups."""

    work: str
    rows: list[str]
    least_speedup: float


def _matching(ranks: int, copies: int) -> dict[str, Any]:
    return {"family": "matching", "ranks": ranks, "copies": copies}


def _poker(hands: int) -> dict[str, Any]:
    return {"family": "poker", "hands": hands}


def _stopping(cards: int) -> dict[str, Any]:
    return {"family": "stopping", "cards": f"1..{cards}"}


def _red_black(each: int) -> dict[str, Any]:
    return {"family": "stopping", "cards": {1: each, -1: each}, "jokers": 0}


def _custom(name: str, **parameters: int) -> dict[str, Any]:
    goal = "min" if name == "chutes" else "max"
    return {"family": "custom", "rules": str(_RULES / f"{name}.py"), "parameters": parameters, "goal": goal}


def _simulating(work: str, game: dict[str, Any], baseline: Side) -> Row:
    return Row(f"Simulating {work}", Side("", "ours.simulation", game, 20_000_000), baseline, "games")


def _solving(work: str, game: dict[str, Any], baseline: Side | None, least_speedup: float = 0) -> Row:
    return Row(work, Side("", "ours.answer", game), baseline, least_speedup=least_speedup)


def _against_storm(work: str, name: str, size: dict[str, int]) -> Row:
    game = _custom(name, **size)
    return _solving(work, game, Side("Storm, exact", "storm.exact", name, *size.values(), game["goal"]), 1)


def _against_recursion(work: str, game: dict[str, Any]) -> Row:
    return _solving(work, game, Side("memoised recursion in FLINT, unchecked", "plain.memoised_rules", game))


def _bare_walk(game: dict[str, Any]) -> Side:
    return Side("one bare walk of its rules", "plain.bare_walk", game)


def _build(game: dict[str, Any], label: str = "") -> Side:
    return Side(label, "pipeline.cold_build", game, 100_000)


def _million(work: str, game: dict[str, Any], tenth: dict[str, int]) -> Row:
    smaller = _build(game | {"parameters": tenth}, "the same game, smaller")
    return Row(
        f"Build: {work}", _build(game), smaller, "states", False, least_speedup=1 / 2, most_megabytes=500
    )


def _large(work: str, game: dict[str, Any]) -> Row:
    return Row(f"Build: {work}", Side("", "pipeline.cold_build", game))


def _growth(work: str, function: str, usual: Any, larger: Any) -> Row:
    return Row(
        work, Side("", function, larger), Side("a tenth of the size", function, usual), is_same_game=False
    )


def _exploring(work: str, play: Any, rules: dict[str, Any]) -> Row:
    program, walk = (
        Side("", "programs.explored", rules | {"rules": play}),
        Side("hand-written rules", "programs.explored", rules),
    )
    return Row(f"Exploring a program: {work}", program, walk, least_speedup=1 / 3)


def _answering(work: str, play: Any, *arguments: Any) -> Row:
    runs = Side("a million runs of it", "programs.million_runs", play, *arguments)
    return Row(
        f"A program, exact and checked: {work}", Side("", "programs.answered", play), runs, least_speedup=1
    )


def _equilibria(work: str, size: int) -> Row:
    theirs = Side("Gambit, exact `enummixed`", "equilibria.gambit", size)
    return Row(
        f"Every equilibrium, checked: {work}", Side("", "equilibria.ours", size), theirs, least_speedup=1
    )


_TWO = {"players": ["A", "B"]}
_LEDUC, _PIG = _custom("leduc_suits") | _TWO, _custom("pig", target=100) | _TWO | {"proved_digits": 10}
_GRID = _custom("grid", n=150) | {"proved_digits": 10}
_EXPERIMENT_LOOP = Side("the same function on `random.Random`", "estimates.plain_loop", 10**6)
_MIXED_CARDS = [-3, *range(1, 16)]
_KUHN = _poker(100) | {"deal": "cards", "bet_after_check": True, "bets": [1, 2], "raises": 1}
_DEALS = Side("500,000 `random.shuffle` deals", "plain.shuffle_loop", 500_000)

ROWS = {
    "simulate-matching-loop": _simulating(
        "frustration solitaire",
        _matching(13, 4),
        Side("`random.shuffle` loop", "plain.shuffle_loop", 100_000),
    ),
    "simulate-matching-numpy": _simulating(
        "frustration solitaire",
        _matching(13, 4),
        Side("vectorised NumPy", "floats.vectorised_deals", 1_000_000),
    ),
    "simulate-poker": _simulating(
        "baby poker", _poker(6), Side("Python loop", "plain.poker_loop", 1_000_000)
    ),
    "simulate-stopping": _simulating(
        "Riddler solitaire", _stopping(10), Side("Python loop", "plain.stopping_loop", 300_000)
    ),
    "solve-poker-gambit": _solving(
        "Dice poker, 20 hands", _poker(20), Side("Gambit, rational LP", "peers.gambit", 20)
    ),
    "solve-poker-openspiel": _solving(
        "Dice poker, 200 hands", _poker(200), Side("OpenSpiel, float LP", "peers.open_spiel", 200)
    ),
    "solve-poker-highs": _solving(
        "Dice poker, 10,000 hands",
        _poker(10_000),
        Side("HiGHS alone, in floats", "floats.highs_alone", 10_000),
    ),
    "solve-matching": _solving(
        "Matching, 200 ranks of 8",
        _matching(200, 8),
        Side("a loop in `int`", "plain.rook_loop", 200, 8),
    ),
    "solve-stopping-theorem": _solving(
        "Stopping 1..16, threshold theorem",
        _stopping(16),
        Side("the theorem in a loop", "plain.threshold_loop", 16),
    ),
    "solve-stopping-induction": _solving(
        "Stopping, 16 cards, one negative",
        {"family": "stopping", "cards": _MIXED_CARDS},
        Side("memoised recursion in FLINT, unchecked", "plain.memoised_stopping", _MIXED_CARDS),
    ),
    "storm-red-black": _against_storm("Red-black, 315 of each", "red_black", {"each": 315}),
    "storm-duel": _against_storm("Dice duel, 26 turns", "dice_duel", {"turns": 26}),
    "storm-chutes": _against_storm("Chutes, 2,200 squares", "chutes", {"squares": 2200}),
    "custom-red-black": _against_recursion("Red-black, 315 of each", _custom("red_black", each=315)),
    "custom-duel": _against_recursion("Dice duel, 26 turns", _custom("dice_duel", turns=26)),
    "players-pig": _solving(
        "Pig to 20",
        _custom("pig", target=20) | _TWO,
        Side("OpenSpiel, value iteration in floats to 1e-9", "peers.open_spiel_pig", 20, 1e-9),
        least_speedup=10,
    ),
    "hidden-leduc-openspiel": _solving(
        "Leduc poker", _LEDUC, Side("OpenSpiel, float LP", "peers.open_spiel_leduc")
    ),
    "hidden-leduc-gambit": _solving(
        "Leduc poker", _LEDUC, Side("Gambit, rational LP", "peers.gambit_rules", _LEDUC, most_seconds=150)
    ),
    "hidden-liars-dice": Row(
        "Liar's dice, one die each", Side("", "ours.answer", _custom("liars_dice") | _TWO, "-7/258")
    ),
    "program-red-black": _exploring(
        "red-black, 100 of each", programs.red_black, _custom("red_black", each=100)
    ),
    "program-pig": _exploring("Pig to 30", programs.pig, _custom("pig", target=30) | _TWO),
    "program-craps": _answering("craps", programs.craps),
    "program-coupons": _answering("six coupons", programs.coupons),
    "program-solitaire": _answering("Riddler solitaire", programs.solitaire, 28),
    "equilibria-75": _equilibria("6 by 6, with 75", 6),
    "equilibria-random": _equilibria("three random games of 10 by 10", 10),
    "formula-harmonic": Row("Finding n H(n) from 40 values", Side("", "formulas.guessed", "n*harmonic(n)")),
    "formula-ruin": Row(
        "The gambler's ruin from 50 to 100, as a proved formula",
        Side("", "formulas.ruin", 50),
        Side("Storm's parametric mode", "formulas.storm", 50),
    ),
    "experiment": Row(
        "An experiment: two calls of higher or lower",
        Side("", "estimates.experiment", 10**7),
        _EXPERIMENT_LOOP,
        "games",
    ),
    "experiment-compiled": Row(
        "The same, compiled by its author with Numba",
        Side("", "estimates.compiled_experiment", 10**8),
        _EXPERIMENT_LOOP,
        "games",
    ),
    # Neller and Presser (2004) give the first four digits.
    "proved-pig": Row(
        "Pig to 100, ten proved digits",
        Side("", "ours.answer", _PIG, "0.5305927253", 5e-11),
        _bare_walk(_PIG),
    ),
    "proved-grid": _solving(
        "A walk on a 150 by 150 board, ten proved digits",
        _GRID,
        Side("one walk and SciPy's solve in floats", "floats.walk_and_solve", _GRID),
    ),
    "pipeline-cold": Row(
        "The default build, cold, compiling its kernels", Side("", "pipeline.cold_build"), _DEALS
    ),
    "pipeline-compiled": Row(
        "The default build, cold, kernels compiled before", Side("", "pipeline.rebuild"), _DEALS
    ),
    "pipeline-idle": Row(
        "A run with nothing to do",
        Side("", "pipeline.nothing_to_do", False),
        Side("an empty workflow", "pipeline.nothing_to_do", True),
    ),
    "build-red-black": Row(
        "Build: red-black, 450 of each",
        _build(_custom("red_black", each=450)),
        _bare_walk(_custom("red_black", each=450)),
        least_speedup=1 / 30,
    ),
    "build-coins": Row(
        "Build: the README's coin game, 316 flips",
        _build(_custom("coins")),
        unit="states",
        most_published_megabytes=15,
    ),
    "million-duel": _million("dice duel, 56 turns", _custom("dice_duel"), {"turns": 26}),
    "million-red-black": _million("red-black, 1,000 of each", _custom("red_black"), {"each": 315}),
    "million-pig": _million("Pig to 100, ten proved digits", _PIG, {"target": 47}),
    "large-poker": _large("dice poker, 10,000 hands", _poker(10_000)),
    "large-kuhn": _large("100-card Kuhn poker, two bet sizes, a raise", _KUHN),
    "large-matching": _large("matching, 1,000 ranks of 10", _matching(1000, 10)),
    "large-stopping": _large("stopping 1..200", _stopping(200)),
    "large-red-black": _large("red-black by `stopping`, 500 of each", _red_black(500)),
    "growth-matching": _growth(
        "Matching, 130 ranks of 4", "ours.everything", _matching(13, 4), _matching(130, 4)
    ),
    "growth-poker": _growth("Dice poker, 60 hands", "ours.everything", _poker(6), _poker(60)),
    "growth-poker-large": _growth(
        "Dice poker, 10,000 hands", "ours.everything", _poker(1000), _poker(10_000)
    ),
    "growth-stopping": _growth("Stopping 1..100", "ours.everything", _stopping(10), _stopping(100)),
    "growth-red-black": _growth("Red-black, 260 of each", "ours.everything", _red_black(26), _red_black(260)),
    "growth-formula": _growth("A formula for the gambler's ruin, of degree 200", "formulas.ruin", 10, 100),
    "growth-experiment": _growth("An experiment, 10,000,000 games", "estimates.experiment", 10**6, 10**7),
}

MEANS = [Mean("Against Storm, the geometric mean", ["storm-red-black", "storm-duel", "storm-chutes"], 2)]

"""The comparisons of the built-in families, the engine and the build."""

from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.measure import Side

_RULES = Path(__file__).resolve().parent / "rules"


class Race(NamedTuple):
    """With `per_game`, the two sides are compared by their games a second."""

    work: str
    ours: Side
    baseline: Side
    per_game: bool = False


def _matching(ranks: int, copies: int) -> dict[str, Any]:
    return {"family": "matching", "ranks": ranks, "copies": copies}


def _poker(hands: int) -> dict[str, Any]:
    return {"family": "poker", "hands": hands}


def _stopping(cards: int) -> dict[str, Any]:
    return {"family": "stopping", "cards": f"1..{cards}"}


def _red_black(each: int) -> dict[str, Any]:
    return {"family": "stopping", "cards": {1: each, -1: each}, "jokers": 0}


def _simulating(work: str, game: dict[str, Any], baseline: Side) -> Race:
    return Race(f"Simulating {work}", Side("", "ours.simulation", game, 20_000_000), baseline, True)


def _solving(work: str, game: dict[str, Any], baseline: Side) -> Race:
    return Race(work, Side("", "ours.answer", game), baseline)


def _custom(name: str, **parameters: int) -> dict[str, Any]:
    goal = "min" if name == "chutes" else "max"
    return {"family": "custom", "rules": str(_RULES / f"{name}.py"), "parameters": parameters, "goal": goal}


def _against_storm(work: str, name: str, **size: int) -> Race:
    game = _custom(name, **size)
    return _solving(work, game, Side("Storm, exact", "storm.exact", name, *size.values(), game["goal"]))


def _against_recursion(work: str, game: dict[str, Any]) -> Race:
    return _solving(work, game, Side("memoised recursion in FLINT, unchecked", "plain.memoised_rules", game))


_MIXED_CARDS = [-3, *range(1, 16)]
_KUHN = _poker(100) | {"deal": "cards", "bet_after_check": True, "bets": [1, 2], "raises": 1}
_DEALS = Side("500,000 `random.shuffle` deals", "plain.shuffle_loop", 500_000)

RACES = {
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
    "storm-red-black": _against_storm("Red-black, 315 of each", "red_black", each=315),
    "storm-duel": _against_storm("Dice duel, 26 turns", "dice_duel", turns=26),
    "storm-chutes": _against_storm("Chutes, 2,200 squares", "chutes", squares=2200),
    "custom-red-black": _against_recursion("Red-black, 315 of each", _custom("red_black", each=315)),
    "custom-duel": _against_recursion("Dice duel, 26 turns", _custom("dice_duel", turns=26)),
    "pipeline-cold": Race(
        "The default build, cold, compiling its kernels", Side("", "pipeline.cold_build"), _DEALS
    ),
    "pipeline-compiled": Race(
        "The default build, cold, kernels compiled before", Side("", "pipeline.rebuild"), _DEALS
    ),
    "pipeline-idle": Race(
        "A run with nothing to do",
        Side("", "pipeline.nothing_to_do", False),
        Side("an empty workflow", "pipeline.nothing_to_do", True),
    ),
}

LARGE = {
    "large-poker": Side("Build: dice poker, 10,000 hands", "pipeline.cold_build", _poker(10_000)),
    "large-kuhn": Side("Build: 100-card Kuhn poker, two bet sizes, a raise", "pipeline.cold_build", _KUHN),
    "large-matching": Side("Build: matching, 1,000 ranks of 10", "pipeline.cold_build", _matching(1000, 10)),
    "large-stopping": Side("Build: stopping 1..200", "pipeline.cold_build", _stopping(200)),
    "large-red-black": Side("Build: red-black, 500 of each", "pipeline.cold_build", _red_black(500)),
    "million-duel": Side("Build: dice duel, a million states", "pipeline.cold_build", _custom("dice_duel")),
    "million-red-black": Side(
        "Build: red-black, a million states", "pipeline.cold_build", _custom("red_black")
    ),
    "million-pig": Side(
        "Build: Pig to 100, ten proved digits",
        "pipeline.cold_build",
        _custom("pig", target=100) | {"players": ["A", "B"], "proved_digits": 10},
    ),
}

GROWTH = {
    "growth-matching": [
        Side(f"Matching, {n} ranks of 4", "ours.everything", _matching(n, 4)) for n in (13, 130)
    ],
    "growth-poker": [Side(f"Dice poker, {n} hands", "ours.everything", _poker(n)) for n in (6, 60)],
    "growth-poker-large": [
        Side(f"Dice poker, {n:,} hands", "ours.everything", _poker(n)) for n in (1000, 10_000)
    ],
    "growth-stopping": [Side(f"Stopping 1..{n}", "ours.everything", _stopping(n)) for n in (10, 100)],
    "growth-red-black": [
        Side(f"Red-black, {n} of each", "ours.everything", _red_black(n)) for n in (26, 260)
    ],
    "growth-trials": [
        Side(f"Simulating frustration solitaire, {n:,} games", "ours.simulation", _matching(13, 4), n)
        for n in (10**7, 10**8)
    ],
}

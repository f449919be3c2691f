"""The facts that choose the sentences about a poker game."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby
from typing import Any, cast

from oddsbook.exact.rational import to_fraction
from oddsbook.families.poker.phrases import does, situation
from oddsbook.families.poker.plain_game import PlainGame, Strategy
from oddsbook.families.poker.spec import PokerSpec
from oddsbook.publish.text.numbers import is_short
from oddsbook.results.stored import StoredGame

MOST_DECISIONS = 5
MOST_RUNS = 8
MOST_TABLE_ROWS = 16


@dataclass(frozen=True)
class Run:
    """Neighbouring hands that play alike. `mix` lists the boldest action first."""

    first: int
    last: int
    mix: list[tuple[str, Fraction]]


def _in_words(
    plain: PlainGame, player: int, strategy: Strategy, against: Strategy | None = None
) -> dict[str, Any]:
    """The decisions that the strategy lets the player reach, with the hands that can be there."""
    decisions = []
    for position in plain.decisions(player):
        if against and not any(plain.arrival(1 - player, against, position)):
            continue
        chances, arrival = strategy[position.history], plain.arrival(player, strategy, position)
        hands = [hand for hand, weight in enumerate(plain.weights[player]) if weight and arrival[hand]]
        runs = []
        for mix, alike in groupby(hands, lambda h: [(a, c[h]) for a, c in chances.items() if c[h]]):  # noqa: B023
            run = list(alike)
            runs.append(Run(run[0] + 1, run[-1] + 1, [(action, to_fraction(c)) for action, c in mix[::-1]]))
        if runs:
            cut = len(runs) > MOST_RUNS
            decisions.append({"situation": situation(position.actions), "runs": runs[:MOST_RUNS], "cut": cut})
        if len(decisions) > MOST_DECISIONS:
            break
    return {"decisions": decisions[:MOST_DECISIONS], "cut": len(decisions) > MOST_DECISIONS}


def _inversion(plain: PlainGame, player: int, strategy: Strategy) -> tuple[int, int] | None:
    """A hand that sometimes calls where a better one sometimes folds."""
    for position in plain.decisions(player):
        if "call" in position.moves:
            chances, arrival = strategy[position.history], plain.arrival(player, strategy, position)
            present = [hand for hand, weight in enumerate(plain.weights[player]) if weight and arrival[hand]]
            caller = next((hand for hand in present if chances["call"][hand]), len(arrival))
            if folder := next((hand for hand in present if hand > caller and chances["fold"][hand]), 0):
                return caller + 1, folder + 1
    return None


def _claim(plain: PlainGame, claim: Mapping[str, Any]) -> dict[str, Any]:
    player = "AB".index(claim["player"])
    strategy = plain.strategy(player, claim["strategy"])
    return {
        "words": _in_words(plain, player, strategy),
        "reply": _in_words(plain, 1 - player, plain.strategy(1 - player, claim["best_reply"]), strategy),
        "opponent": "BA"[player],
        "inversion": _inversion(plain, player, strategy),
    }


def _free_choices(plain: PlainGame, quantities: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The chances that differ between optimal strategies. Of two actions, the bolder says all."""
    rows = []
    for position in plain.positions:
        letter = "ab"[position.mover]
        if position.moves and quantities[f"ranges_{letter}"]:
            for action in list(position.moves)[len(position.moves) == 2 :]:
                for hand, bounds in quantities[f"ranges_{letter}"][position.history][action].items():
                    if bounds and bounds[0] != bounds[1]:
                        chosen = quantities[f"strategy_{letter}"][position.history][action][hand]
                        where = {
                            "player": letter.upper(),
                            "situation": situation(position.actions),
                            "hand": int(hand),
                        }
                        rows.append(where | {"action": action, "bounds": bounds, "chosen": chosen})
    return rows


def _fixed_call_total(
    spec: PokerSpec, quantities: Mapping[str, Any], free: list[dict[str, Any]]
) -> dict[str, Any] | None:
    """A hand that A mixes is indifferent against every optimal B: one linear equation in B's calls.

    If B's free hands all beat that hand and weigh the same, the equation fixes the sum of their chances.
    """
    calls = [row for row in free if row["player"] == "B"]
    if spec.decision_points != 2 or len({spec.weights_of(1)[row["hand"] - 1] for row in calls}) != 1:
        return None
    bets = quantities["strategy_a"]["start"]["bet"].values()
    mixed = [hand for hand, chance in enumerate(bets, 1) if 0 < chance < 1 and spec.weights_of(0)[hand - 1]]
    if len(calls) < 2 or not mixed or mixed[0] >= calls[0]["hand"]:
        return None
    return {
        "hands": [row["hand"] for row in calls],
        "total": sum(row["chosen"] for row in calls),
        "mixed": mixed[0],
    }


def _matrix_rows(matrix: Mapping[str, Mapping[str, Fraction]], support: Mapping[str, Any]) -> dict[str, Any]:
    def beats(one: str, other: str) -> bool:
        return matrix[one] != matrix[other] and all(matrix[one][c] >= matrix[other][c] for c in matrix[one])

    ordered = sorted(matrix, key=lambda row: (row != "none", len(row), row))
    useful = [row for row in ordered if row in support or not any(beats(other, row) for other in matrix)]
    if len(matrix) <= MOST_TABLE_ROWS:
        return {"rows": ordered, "omits": "nothing"}
    if len(useful) <= MOST_TABLE_ROWS:
        return {"rows": useful, "omits": "dominated"}
    safest = sorted(useful, key=lambda row: (row not in support, -min(matrix[row].values())))[
        :MOST_TABLE_ROWS
    ]
    return {"rows": [row for row in ordered if row in safest], "omits": "riskier"}


def _equation(places: Mapping[str, Any]) -> dict[str, Any]:
    def told(mix: Mapping[str, Any]) -> dict[str, Any]:
        actions = [] if mix["history"] == "start" else mix["history"].split(", ")
        return {**mix, "situation": situation(actions), "does": does(mix["bold"])}

    return {side: told(mix) for side, mix in places.items()}


def facts(game: StoredGame) -> dict[str, Any]:
    spec, quantities, certificate = (
        cast(PokerSpec, game.spec),
        game.solution.quantities,
        game.solution.certificate,
    )
    plain = PlainGame(spec)
    strategies = [plain.strategy(player, quantities[f"strategy_{'ab'[player]}"]) for player in (0, 1)]
    held = [hand for hand, weight in enumerate(spec.weights_of(0)) if weight]
    passive = next(iter(strategies[0]["start"].values()))
    bluffs = [hand for hand in held if hand < quantities["underdog_hands"] and passive[hand] < 1]
    free = _free_choices(plain, quantities)
    return {
        "words": {letter: _in_words(plain, player, strategies[player]) for player, letter in enumerate("ab")},
        "same_weights": spec.weights_of(0) == spec.weights_of(1),
        "has_underdog": held[0] < quantities["underdog_hands"],
        "bluffs_worst": bool(bluffs) and bluffs[0] == held[0],
        "b_folds": any(
            quantities["endings"][at.history] for at in plain.positions if at.folded and at.mover == 0
        ),
        "bluffs": bool(bluffs),
        "worst_hand": held[0] + 1,
        "worst_hand_bets": to_fraction(1 - passive[held[0]]),
        "passes_better": any(passive[hand] == 1 for hand in held[1:]),
        "free_choices": free[:MOST_TABLE_ROWS],
        "free_choices_cut": len(free) > MOST_TABLE_ROWS,
        "call_total": _fixed_call_total(spec, quantities, free),
        "ours_is_ordered": [not _inversion(plain, player, strategies[player]) for player in (0, 1)],
        "matrix": quantities["payoff_matrix"]
        and _matrix_rows(quantities["payoff_matrix"], certificate["betting_sets"]),
        "matrix_in_fractions": all(
            is_short(payoff, 6)
            for row in (quantities["payoff_matrix"] or {}).values()
            for payoff in row.values()
        ),
        "matrix_mix": certificate.get("betting_sets", {}),
        "equations": {letter: _equation(places) for letter, places in certificate["indifference"].items()},
        "claims": {
            index: _claim(plain, claim) for index, claim in enumerate(game.claims) if "best_reply" in claim
        },
    }

"""What the article on a poker game needs: the facts that choose its sentences, and its figures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby
from typing import Any, cast

from oddsbook.exact.rational import to_float, to_fraction
from oddsbook.families.poker.certificate import Certificate, MixedHand
from oddsbook.families.poker.plain_game import PlainGame, Position, Strategy
from oddsbook.families.poker.spec import PokerSpec
from oddsbook.model.certificates import read_certificate
from oddsbook.publish.figures.charts import Diagram, Edge, Figure, Node, Shares
from oddsbook.publish.figures.style import GREY
from oddsbook.publish.text.numbers import Formatter, is_short
from oddsbook.results.stored import StoredGame

MOST_DECISIONS = 5
MOST_RUNS = 8
MOST_TABLE_ROWS = 16
MOST_TREE_LINES = 28
MOST_BRANCHES = 8
MOST_TREE_DEPTH = 5
MOST_PANELS = 8
# The dark theme inverts a figure, so a pale shade would sink into the page.
_COLOURS = {
    "fold": [GREY],
    "check": ["#56B4E9"],
    "call": ["#0072B2"],
    "bet": ["#E69F00", "#B84A00", "#F0D442", "#6B2D00"],
    "raise": ["#CC79A7", "#5B2A63", "#009E73", "#1F2430"],
}
Panels = dict[str, dict[str, list[float]]]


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
        chances, hands = strategy[position.history], plain.hands_at(player, strategy, position)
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
            chances, present = strategy[position.history], plain.hands_at(player, strategy, position)
            caller = next((hand for hand in present if chances["call"][hand]), plain.spec.hands)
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
    safest_first = sorted(useful, key=lambda row: (row not in support, -min(matrix[row].values())))
    return {"rows": [row for row in ordered if row in safest_first[:MOST_TABLE_ROWS]], "omits": "riskier"}


def _told(mix: MixedHand) -> dict[str, Any]:
    actions = [] if mix.history == "start" else mix.history.split(", ")
    return {**vars(mix), "situation": situation(actions), "does": _does(mix.bold)}


def facts(game: StoredGame) -> dict[str, Any]:
    spec, quantities = cast(PokerSpec, game.spec), game.solution.quantities
    certificate = read_certificate(Certificate, game.solution.certificate)
    plain = PlainGame(spec)
    strategies = [plain.solved_strategy(player, quantities) for player in (0, 1)]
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
            quantities["endings"][at.history] for at in plain.endings if at.folded and at.mover == 0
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
        and _matrix_rows(quantities["payoff_matrix"], certificate.betting_sets),
        "matrix_in_fractions": all(
            is_short(payoff, 6)
            for row in (quantities["payoff_matrix"] or {}).values()
            for payoff in row.values()
        ),
        "matrix_mix": certificate.betting_sets,
        "equations": {
            letter: {"own": _told(place.own), "opposing": _told(place.opposing)}
            for letter, place in certificate.indifference.items()
        },
        "claims": {
            index: _claim(plain, claim) for index, claim in enumerate(game.claims) if "best_reply" in claim
        },
    }


def _does(action: str) -> str:
    """ "bet 2" as "bets 2"."""
    verb, space, size = action.partition(" ")
    return f"{verb}s{space}{size}"


def situation(actions: Sequence[str]) -> str:
    told = [f"{'AB'[turn % 2]} {_does(action)}" for turn, action in enumerate(actions)]
    if not told:
        return "at the start"
    return f"after {', '.join(told[:-1])}{' and ' * (len(told) > 1)}{told[-1]}"


def _branches(position: Position) -> list[Position]:
    return list(position.moves.values())[:MOST_BRANCHES]


def _tree_height(position: Position, depth: int) -> int:
    if not (position.moves and depth):
        return 1
    is_cut = len(position.moves) > MOST_BRANCHES
    return sum(_tree_height(after, depth - 1) for after in _branches(position)) + is_cut


def _tree(start: Position, deepest: int) -> Diagram:
    depth = max(
        d for d in range(1, min(deepest, MOST_TREE_DEPTH) + 1) if _tree_height(start, d) <= MOST_TREE_LINES
    )
    diagram = Diagram("The betting tree, from A's first choice on the left to each ending on the right.")
    money, step = Formatter(4, "plain"), min(0.36, 0.66 / depth)

    def place(position: Position, top: int) -> None:
        level, name = len(position.actions), position.history
        if position.folded:
            label = f"{'AB'[position.mover]} wins {money.short(min(position.pot))}"
        elif position.moves:
            label = f"{'AB'[position.mover]} to act, …"
        else:
            label = f"showdown for {money.short(position.pot[0] + position.pot[1])}"
        if not position.moves or level == depth:
            diagram.nodes.append(Node(name, label, level * step, top, "text"))
            return
        rows = []
        for after in _branches(position):
            place(after, top)
            rows.append(diagram.nodes[-1].y)
            diagram.edges.append(Edge(name, after.history, after.actions[-1][:14]))
            top += _tree_height(after, depth - level - 1)
        if (hidden := len(position.moves) - MOST_BRANCHES) > 0:
            diagram.nodes.append(Node(f"{name}, other", f"{hidden} more", (level + 1) * step, top, "text"))
            diagram.edges.append(Edge(name, f"{name}, other", "…"))
        middle = (rows[0] + rows[-1]) / 2
        diagram.nodes.append(
            Node(name, "AB"[level % 2], level * step, middle, "second" if level % 2 else "first")
        )

    place(start, 0)
    return diagram


def _panels(game: StoredGame, plain: PlainGame, player: int) -> Panels:
    """The first decisions that the player's strategy reaches. A hand that cannot be there is left blank."""
    strategy = plain.solved_strategy(player, game.solution.quantities)
    panels: Panels = {}
    for position in plain.decisions(player):
        if present := set(plain.hands_at(player, strategy, position)):
            shares = {
                action: [to_float(chance) if hand in present else 0.0 for hand, chance in enumerate(chances)]
                for action, chances in strategy[position.history].items()
            }
            title = f"{'AB'[player]}, {situation(position.actions)}"
            panels[title] = {action: heights for action, heights in shares.items() if any(heights)}
        if len(panels) == MOST_PANELS:
            break
    return panels


def _colours(plain: PlainGame, panels: Panels) -> dict[str, str]:
    used = {action for shares in panels.values() for action in shares}
    actions = dict.fromkeys(action for at in plain.positions for action in at.moves if action in used)
    return {
        action: shades[number % len(shades)]
        for verb, shades in _COLOURS.items()
        for number, action in enumerate(action for action in actions if action.startswith(verb))
    }


def figures(game: StoredGame) -> dict[str, Figure]:
    plain = PlainGame(cast(PokerSpec, game.spec))
    first, second = (_panels(game, plain, player) for player in (0, 1))
    colours = _colours(plain, first | second)

    def chart(whose: str, panels: Panels) -> Shares:
        alt = f"{whose}: for each decision, the chance of each action with each hand, weakest first."
        shown = {
            action: shade for action, shade in colours.items() if any(action in p for p in panels.values())
        }
        return Shares(alt, "Hand, weakest first", "Probability", panels, shown)

    charts: dict[str, Figure] = {"tree": _tree(plain.start, len(plain.positions[-1].actions))}
    if len(first | second) <= 4 or not second:
        return charts | {"strategy": chart("Both optimal strategies", first | second)}
    return charts | {"strategy_a": chart("A's strategy", first), "strategy_b": chart("B's strategy", second)}

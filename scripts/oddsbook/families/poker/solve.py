"""Solves a poker game by linear programming, and a small one again as a payoff matrix."""

import math
from collections.abc import Iterator
from itertools import islice, product
from typing import Any, Literal

from flint import fmpq

from oddsbook.exact.rational_function import VARIABLE
from oddsbook.exact.tidy import function_text
from oddsbook.families.poker import runs
from oddsbook.families.poker.certificate import (
    AnswerCertificate,
    Certificate,
    EquationPlace,
    MixedHand,
    PureStrategy,
    StoredStrategy,
)
from oddsbook.families.poker.ranges import find_ranges
from oddsbook.families.poker.sequence_form import any_plans, chosen_plans
from oddsbook.families.poker.spec import (
    MOST_CHOICES_FOR_RANGES,
    MOST_EQUATIONS_TRIED,
    MOST_PURE_STRATEGIES,
    PokerSpec,
)
from oddsbook.families.poker.tree import Node, Plan, Tree, behaviour, by_history
from oddsbook.model.solution import Solution
from oddsbook.solve.linear.matrix_game import solve_matrix
from oddsbook.solve.linear.sparse_lu import ZERO

# One hand's action at each decision that its own earlier actions allow.
Line = dict[str, str]
Pure = tuple[Line, ...]


def _value(tree: Tree, plans: list[Plan]) -> fmpq:
    return tree.mean(0, tree.plan_winnings(0, *plans))


def _any_equilibrium(tree: Tree, underdogs: int = 0) -> tuple[fmpq, tuple[StoredStrategy, StoredStrategy]]:
    plans = runs.equilibrium(tree, any_plans, underdogs)
    first, second = (by_history(behaviour(tree, player, plans[player])) for player in (0, 1))
    return _value(tree, plans), (first, second)


def answer(spec: PokerSpec) -> Solution:
    value, strategies = _any_equilibrium(Tree(spec))
    return Solution({"value": value}, dict(AnswerCertificate(equilibrium=strategies)))


def solve(spec: PokerSpec) -> Solution:
    tree = Tree(spec)
    plans = runs.equilibrium(tree, lambda merged, _: chosen_plans(merged), sharpen=True)
    value = _value(tree, plans)
    strategies = [behaviour(tree, player, plans[player], plans[1 - player]) for player in (0, 1)]
    quantities: dict[str, Any] = {"value": value}
    for letter, strategy in zip("ab", strategies, strict=True):
        quantities[f"strategy_{letter}"] = {
            history: {action: dict(enumerate(chances, 1)) for action, chances in actions.items()}
            for history, actions in by_history(strategy).items()
        }
    quantities["exploitability"] = sum(
        tree.mean(player, tree.best_winnings(player, plans[1 - player])) for player in (0, 1)
    )
    quantities["endings"] = {node.name: _chance(tree, node, plans) for node in tree.endings}
    squares = (node.stake**2 * _chance(tree, node, plans, skip_ties=node.showdown) for node in tree.endings)
    quantities["variance"] = sum(squares) - value**2

    showdown = Node("", (None, None), stake=fmpq(1), showdown=True)
    edges = tree.winnings(0, showdown, [fmpq(1)] * spec.hands)
    underdogs = quantities["underdog_hands"] = sum(edge < 0 for edge in edges)
    quantities["no_bluff_value"], no_bluff = _any_equilibrium(tree, underdogs)
    quantities["bluff_gain"] = value - quantities["no_bluff_value"]

    range_proofs = []
    for player, letter in enumerate("ab"):
        ranges = find_ranges(tree, player) if spec.choices <= MOST_CHOICES_FOR_RANGES else None
        quantities[f"unique_{letter}"] = ranges.unique if ranges else None
        quantities[f"ranges_{letter}"] = ranges.bounds if ranges else None
        range_proofs.append(ranges.proofs if ranges else None)
    certificate = Certificate(
        no_bluff=no_bluff, ranges_a=range_proofs[0], ranges_b=range_proofs[1], indifference={}
    )
    quantities |= _full_matrix(tree, certificate) | _threshold_matrix(tree, certificate)
    quantities["indifference"], formulas = _equations(tree, strategies, certificate)
    # Pydantic is slow to dump a rational, and `no_bluff` has one for every choice.
    proofs = certificate.model_dump(exclude={"no_bluff"}, exclude_unset=True)
    return Solution(quantities, {"no_bluff": certificate.no_bluff} | proofs, formulas)


def _chance(tree: Tree, ending: Node, plans: list[Plan], skip_ties: bool = False) -> fmpq:
    own, other = (tree.reach(plans[player], ending.latest[player]) for player in (0, 1))
    present = tree.presence(0, other, skip_ties)
    return sum((tree.weights[0][hand] * own[hand] * present[hand] for hand in tree.hands), ZERO) / tree.deals


def _equations(
    tree: Tree, strategies: list[Plan], certificate: Certificate
) -> tuple[dict[str, Any], dict[str, str]]:
    """For each player, an equation that pins down one mixed probability. Its place joins the certificate."""
    lines: dict[str, Any] = {}
    formulas = {}
    letters: tuple[Literal["a", "b"], ...] = ("a", "b")
    for player, letter in enumerate(letters):
        if equation := _find_equation(tree, player, strategies):
            certificate.indifference[letter], bold, meek = equation
            root = (meek[0] - bold[0]) / (bold[1] - meek[1])
            lines[letter] = {"bold": bold, "meek": meek, "probability": root}
            left, right = (
                function_text(VARIABLE * slope + constant, "qc"[player], root)
                for constant, slope in (bold, meek)
            )
            formulas[f"indifference_{letter}"] = f"Eq({left}, {right})"
    return lines, formulas


def _mixed_hands(tree: Tree, player: int, strategy: Plan) -> Iterator[MixedHand]:
    plan = tree.realisation(player, strategy)
    for node in tree.decisions[player]:
        for hand in tree.hands:
            used = [action for action in node.children if plan[node.name, action][hand]]
            if len(used) > 1 and tree.weights[player][hand]:
                yield MixedHand(node.name, hand + 1, used[-1], used[0])


def _action_worths(tree: Tree, player: int, own: Plan, opponent: Plan) -> Plan:
    worths = tree.direct_winnings(player, tree.realisation(1 - player, opponent))
    for node in reversed(tree.decisions[player]):
        if earlier := node.latest[player]:
            for action in node.children:
                for hand in tree.hands:
                    worths[earlier][hand] += own[node.name, action][hand] * worths[node.name, action][hand]
    return worths


def _with_chance(strategy: Plan, mix: MixedHand, chance: int) -> Plan:
    bold, meek = list(strategy[mix.history, mix.bold]), list(strategy[mix.history, mix.meek])
    meek[mix.hand - 1] += bold[mix.hand - 1] - chance
    bold[mix.hand - 1] = fmpq(chance)
    return strategy | {(mix.history, mix.bold): bold, (mix.history, mix.meek): meek}


def _find_equation(
    tree: Tree, player: int, strategies: list[Plan]
) -> tuple[EquationPlace, list[fmpq], list[fmpq]] | None:
    """What the opponent's two actions are worth, as [constant, slope] in the chance of `own.bold`."""
    opponent = 1 - player
    others = sum(tree.weights[player]) - int(tree.one_deck)
    for own in islice(_mixed_hands(tree, player, strategies[player]), MOST_EQUATIONS_TRIED):
        never, always = (
            _action_worths(
                tree, opponent, strategies[opponent], _with_chance(strategies[player], own, chance)
            )
            for chance in (0, 1)
        )
        for opposing in _mixed_hands(tree, opponent, strategies[opponent]):
            choices, hand = [(opposing.history, a) for a in (opposing.bold, opposing.meek)], opposing.hand - 1
            bold, meek = (
                [never[c][hand] / others, (always[c][hand] - never[c][hand]) / others] for c in choices
            )
            if bold[1] != meek[1]:
                return EquationPlace(own, opposing), bold, meek
    return None


def _line_count(node: Node, player: int) -> int:
    counts = [_line_count(child, player) for child in node.children.values()]
    return sum(counts) if node.player == player else math.prod(counts)


def _lines(node: Node, player: int) -> list[Line]:
    below = {action: _lines(child, player) for action, child in node.children.items()}
    if node.player == player:
        return [{node.name: action} | line for action, lines in below.items() for line in lines]
    return [
        {key: action for part in parts for key, action in part.items()} for parts in product(*below.values())
    ]


def _matrix(tree: Tree, rows: list[Pure], columns: list[Pure]) -> list[list[fmpq]]:
    """A's payoff adds up over A's hands, so each hand's line is priced once against each column."""
    matrix: list[list[fmpq]] = [[] for _ in rows]
    for column in columns:
        plan = {
            (node.name, action): [fmpq(int(line.get(node.name) == action)) for line in column]
            for node in tree.decisions[1]
            for action in node.children
        }
        won = tree.direct_winnings(0, plan)
        for entries, row in zip(matrix, rows, strict=True):
            amounts = (
                tree.weights[0][h] * won[choice][h] for h, line in enumerate(row) for choice in line.items()
            )
            entries.append(sum(amounts, ZERO) / tree.deals)
    return matrix


def _full_matrix(tree: Tree, certificate: Certificate) -> dict[str, Any]:
    """Quantities from all pure strategies of both players. The optimal mixes join the certificate."""
    # Eight hands are past the limit already, and a higher power would be enormous.
    counts = [_line_count(tree.root, player) ** min(len(tree.hands), 8) for player in (0, 1)]
    if max(counts) > MOST_PURE_STRATEGIES:
        return {"normal_form_value": None, "pure_strategies": None}
    rows, columns = (list(product(_lines(tree.root, player), repeat=len(tree.hands))) for player in (0, 1))
    value, row_mix, column_mix = solve_matrix(_matrix(tree, rows, columns))
    certificate.mixes = (
        [PureStrategy(weight, list(rows[row])) for row, weight in row_mix.items()],
        [PureStrategy(weight, list(columns[column])) for column, weight in column_mix.items()],
    )
    return {"normal_form_value": value, "pure_strategies": {"a": len(rows), "b": len(columns)}}


def _threshold_matrix(tree: Tree, certificate: Certificate) -> dict[str, Any]:
    """The same from A's betting sets and B's calling thresholds."""
    if not tree.spec.has_threshold_matrix:
        return {"payoff_matrix": None, "payoff_matrix_value": None}
    passive, size = next(iter(tree.root.children)), len(tree.hands)
    sets = [[hand for hand in tree.hands if bits >> hand & 1] for bits in range(2**size)]
    rows = [tuple({"start": "bet" if hand in bets else passive} for hand in tree.hands) for bets in sets]
    columns = [
        tuple({"bet": "call" if hand >= lowest else "fold"} for hand in tree.hands)
        for lowest in range(size + 1)
    ]
    row_names = ["+".join(str(hand + 1) for hand in bets) or "none" for bets in sets]
    column_names = [*(str(hand + 1) for hand in tree.hands), "never"]
    matrix = _matrix(tree, rows, columns)
    value, row_mix, column_mix = solve_matrix(matrix)
    table = {
        name: dict(zip(column_names, row, strict=True)) for name, row in zip(row_names, matrix, strict=True)
    }
    certificate.betting_sets = {row_names[row]: weight for row, weight in row_mix.items()}
    certificate.thresholds = {column_names[column]: weight for column, weight in column_mix.items()}
    return {"payoff_matrix": table, "payoff_matrix_value": value}


def sequence_chances(spec: PokerSpec) -> list[dict[tuple[str, str, int], fmpq]]:
    """For a formula: each player's optimal realisation plan, by history, action and hand."""
    return [
        {(*choice, hand): chance for choice, chances in plan.items() for hand, chance in enumerate(chances)}
        for plan in chosen_plans(Tree(spec))
    ]

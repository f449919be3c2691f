"""Solves a poker game by linear programming."""

from dataclasses import asdict
from typing import Any

from flint import fmpq

from oddsbook.families.poker import normal_form, runs
from oddsbook.families.poker.indifference import find_equation
from oddsbook.families.poker.ranges import find_ranges
from oddsbook.families.poker.selection import any_plans, behaviour, by_history, chosen_plans
from oddsbook.families.poker.spec import MOST_CHOICES_FOR_RANGES, PokerSpec
from oddsbook.families.poker.tree import Node, Plan, Tree
from oddsbook.model.solution import Solution
from oddsbook.solve.linear.sparse_lu import ZERO


def _value(tree: Tree, plans: list[Plan]) -> fmpq:
    return tree.mean(0, tree.plan_winnings(0, *plans))


def _any_equilibrium(tree: Tree, underdogs: int = 0) -> tuple[fmpq, list[Any]]:
    plans = runs.equilibrium(tree, any_plans, underdogs)
    return _value(tree, plans), [by_history(behaviour(tree, player, plans[player])) for player in (0, 1)]


def answer(spec: PokerSpec) -> Solution:
    value, strategies = _any_equilibrium(Tree(spec))
    return Solution({"value": value}, {"equilibrium": strategies})


def solve(spec: PokerSpec) -> Solution:
    tree = Tree(spec)
    plans = runs.equilibrium(tree, lambda merged, _: chosen_plans(merged), sharpen=True)
    value = _value(tree, plans)
    strategies = [behaviour(tree, player, plans[player], plans[1 - player]) for player in (0, 1)]
    quantities: dict[str, Any] = {"value": value}
    certificate: dict[str, Any] = {}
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

    edges = tree.winnings(0, Node("", (None, None), stake=fmpq(1), showdown=True), tree.reach({}, None))
    underdogs = quantities["underdog_hands"] = sum(edge < 0 for edge in edges)
    quantities["no_bluff_value"], certificate["no_bluff"] = _any_equilibrium(tree, underdogs)
    quantities["bluff_gain"] = value - quantities["no_bluff_value"]

    for player, letter in enumerate("ab"):
        ranges = find_ranges(tree, player) if spec.choices <= MOST_CHOICES_FOR_RANGES else None
        quantities |= {
            f"unique_{letter}": ranges and ranges.unique,
            f"ranges_{letter}": ranges and ranges.bounds,
        }
        certificate[f"ranges_{letter}"] = ranges and ranges.certificate
    for more_quantities, more_certificate in (
        normal_form.full_matrix(tree),
        normal_form.threshold_matrix(tree),
    ):
        quantities |= more_quantities
        certificate |= more_certificate
    quantities["indifference"], certificate["indifference"], formulas = _equations(tree, strategies)
    return Solution(quantities, certificate, formulas)


def _chance(tree: Tree, ending: Node, plans: list[Plan], skip_ties: bool = False) -> fmpq:
    own, other = (tree.reach(plans[player], ending.latest[player]) for player in (0, 1))
    present = tree.presence(0, other, skip_ties)
    return sum((tree.weights[0][hand] * own[hand] * present[hand] for hand in tree.hands), ZERO) / tree.deals


def _equations(tree: Tree, strategies: list[Plan]) -> tuple[dict[str, Any], dict[str, Any], dict[str, str]]:
    lines, places, formulas = {}, {}, {}
    for player, letter in enumerate("ab"):
        if equation := find_equation(tree, player, strategies):
            lines[letter] = {
                "bold": equation.bold,
                "meek": equation.meek,
                "probability": equation.probability,
            }
            places[letter] = {"own": asdict(equation.own), "opposing": asdict(equation.opposing)}
            formulas[f"indifference_{letter}"] = equation.formula
    return lines, places, formulas

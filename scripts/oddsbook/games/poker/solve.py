"""Solves a poker game by linear programming."""

from dataclasses import asdict
from typing import Any

from flint import fmpq

from oddsbook.games.poker import normal_form
from oddsbook.games.poker.ranges import Ranges
from oddsbook.games.poker.selection import behaviour, by_history, chosen_plans
from oddsbook.games.poker.sequence_form import SequenceForm
from oddsbook.games.poker.spec import MOST_CHOICES_FOR_RANGES, PokerSpec
from oddsbook.games.poker.tree import Node, Plan, Tree
from oddsbook.solution import Solution
from oddsbook.solvers.sparse_lu import ZERO


def _equilibrium(form: SequenceForm) -> list[Any]:
    plans = (form.plan(), form.opposing_plan())
    return [by_history(behaviour(form.tree, player, plan)) for player, plan in enumerate(plans)]


def answer(spec: PokerSpec) -> Solution:
    form = SequenceForm(Tree(spec), 0)
    return Solution({"value": form.solve()}, {"equilibrium": _equilibrium(form)})


def solve(spec: PokerSpec) -> Solution:
    tree = Tree(spec)
    value, plans = chosen_plans(tree)
    strategies = [behaviour(tree, player, plans[player], plans[1 - player]) for player in (0, 1)]
    quantities: dict[str, Any] = {"value": value}
    certificate: dict[str, Any] = {}
    for letter, strategy in zip("ab", strategies, strict=True):
        quantities[f"strategy_{letter}"] = {
            history: {action: dict(enumerate(chances, 1)) for action, chances in actions.items()}
            for history, actions in by_history(strategy).items()
        }
    quantities["exploitability"] = _best_reply(tree, 0, plans[1]) + _best_reply(tree, 1, plans[0])
    quantities["endings"] = {node.name: _chance(tree, node, plans) for node in tree.endings}
    squares = (node.stake**2 * _chance(tree, node, plans, skip_ties=node.showdown) for node in tree.endings)
    quantities["variance"] = sum(squares) - value**2

    edges = tree.winnings(0, Node("", (None, None), stake=fmpq(1), showdown=True), tree.reach({}, None))
    underdogs = {hand for hand in tree.hands if edges[hand] < 0}
    honest = SequenceForm(tree, 0, never_wager=underdogs)
    quantities |= {"underdog_hands": len(underdogs), "no_bluff_value": honest.solve()}
    quantities["bluff_gain"] = value - quantities["no_bluff_value"]
    certificate["no_bluff"] = _equilibrium(honest)

    for player, letter in enumerate("ab"):
        ranges = Ranges(tree, player) if spec.choices <= MOST_CHOICES_FOR_RANGES else None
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


def _best_reply(tree: Tree, player: int, opponent: Plan) -> fmpq:
    worths = tree.direct_winnings(player, opponent)
    totals = [ZERO] * len(tree.hands)
    for ending in tree.endings:
        if ending.latest[player] is None:
            totals = tree.winnings(player, ending, tree.reach(opponent, ending.latest[1 - player]))
    for node in reversed(tree.decisions[player]):
        earlier = node.latest[player]
        for hand in tree.hands:
            best = max(worths[node.name, action][hand] for action in node.children)
            (worths[earlier] if earlier else totals)[hand] += best
    return (
        sum((weight * total for weight, total in zip(tree.weights[player], totals, strict=True))) / tree.deals
    )


def _equations(tree: Tree, strategies: list[Plan]) -> tuple[dict[str, Any], dict[str, Any], dict[str, str]]:
    # SymPy is slow to import, and `answer` does without it.
    from oddsbook.games.poker.indifference import find_equation

    lines, places, formulas = {}, {}, {}
    for player, letter in enumerate("ab"):
        if found := find_equation(tree, player, strategies):
            lines[letter] = {"bold": found.bold, "meek": found.meek, "probability": found.probability}
            places[letter] = {"own": asdict(found.own), "opposing": asdict(found.opposing)}
            formulas[f"indifference_{letter}"] = found.latex
    return lines, places, formulas

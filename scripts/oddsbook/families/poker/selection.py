"""Chooses one strategy among the optimal ones. docs/methods.md states the rule."""

from flint import fmpq

from oddsbook.families.poker.sequence_form import sequence_form
from oddsbook.families.poker.tree import Plan, Tree
from oddsbook.solve.linear.sparse_lu import ZERO


def any_plans(tree: Tree, underdogs: int) -> list[Plan]:
    form = sequence_form(tree, 0, underdogs)
    form.solve()
    return [form.plan(), form.opposing_plan()]


def chosen_plans(tree: Tree) -> list[Plan]:
    """Each player's realisation plan."""
    first, second = sequence_form(tree, 0), sequence_form(tree, 1)
    first.solve()
    second.confine_to_optima(first)
    has_options = [first.simplex.keep_only_optima(), True]
    for player, form in enumerate((first, second)):
        against_random = tree.direct_winnings(player, tree.random_play(1 - player))
        for gains in (against_random, _boldness(tree, player)):
            if has_options[player]:
                form.simplex.maximise(form.weighted(gains))
                has_options[player] = form.simplex.keep_only_optima()
    return [first.plan(), second.plan()]


def _boldness(tree: Tree, player: int) -> Plan:
    """Actions are listed from the most passive. Bolder ones score more, the more so with a better hand."""
    return {
        (node.name, action): [fmpq(rank * (hand + 1)) for hand in tree.hands]
        for node in tree.decisions[player]
        for rank, action in enumerate(node.children)
    }


def behaviour(tree: Tree, player: int, plan: Plan, opponent: Plan | None = None) -> Plan:
    """The chance of each action at each decision.

    Where the plan never arrives, play is a best reply to `opponent`, then to random play, then the
    most passive. Without `opponent` it is simply the most passive.
    """
    rivals = [opponent, tree.random_play(1 - player)] if opponent else []
    worths = [tree.direct_winnings(player, rival) for rival in rivals]
    strategy: Plan = {}
    for node in reversed(tree.decisions[player]):
        choices = [(node.name, action) for action in node.children]
        strategy |= {choice: [ZERO] * len(tree.hands) for choice in choices}
        earlier = node.latest[player]
        for hand in tree.hands:
            if arrives := sum([plan[choice][hand] for choice in choices]):
                for choice in choices:
                    strategy[choice][hand] = plan[choice][hand] / arrives
            else:
                scores = [[worth[choice][hand] for worth in worths] for choice in choices]
                strategy[choices[scores.index(max(scores))]][hand] = fmpq(1)
            if earlier:
                for worth in worths:
                    worth[earlier][hand] += sum(strategy[c][hand] * worth[c][hand] for c in choices)
    return {choice: strategy[choice] for choice in plan}


def by_history(strategy: Plan) -> dict[str, dict[str, list[fmpq]]]:
    nested: dict[str, dict[str, list[fmpq]]] = {}
    for (history, action), chances in strategy.items():
        nested.setdefault(history, {})[action] = chances
    return nested

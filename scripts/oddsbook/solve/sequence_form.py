"""One player or two opponents with perfect recall, as one sparse linear program (Koller, Megiddo and
von Stengel, 1994).

The first player's plan x gives each choice the chance of all their own choices up to it. They maximise
v(start), where for each choice c of the opponent, at an information set I,

    v(I) <= sum of v(J) over the sets J that follow c + sum of payoff(b, c) x(b) over their own choices b.

The dual solution is the opponent's plan.
"""

from collections import defaultdict

from flint import fmpq

from oddsbook.model import graphs
from oddsbook.model.model import Choice, Mix, Model
from oddsbook.solve.components import components_last_first
from oddsbook.solve.linear.simplex import ONE, Program, Sign, Simplex, origin_and_unit
from oddsbook.solve.linear.sparse_lu import ZERO

# By each player's latest choice.
_Table = dict[tuple[Choice | None, Choice | None], fmpq]


def solve_tree(tree: Model) -> list[Mix]:
    """A best mix for each information set."""
    payoffs = _rescaled(*_payoffs_and_endings(tree), minimises=tree.minimises)
    program = Program()
    plays = _add_plan(program, tree)
    value, replies = _add_replies(program, tree, payoffs, plays)
    simplex = Simplex(program)
    simplex.maximise({value: ONE})
    levels = simplex.values
    plans = {choice: levels.get(variable, ZERO) for choice, variable in plays.items()}
    plans |= {choice: simplex.duals[row] for choice, row in replies.items()}
    behaviour: list[Mix] = []
    for number, known in enumerate(tree.information_sets):
        weights = {index: plans[number, index] for index in range(len(known.choices)) if plans[number, index]}
        # Where a player's own choices never lead, any choice will do.
        behaviour.append(
            {index: weight / plans[known.previous] for index, weight in weights.items()} or {0: ONE}
        )
    return behaviour


def _payoffs_and_endings(tree: Model) -> tuple[_Table, _Table]:
    """Rewards, and the chance of ending, each weighted by the chance moves alone."""
    assert tree.set_of is not None
    is_over = tree.is_over.tolist()
    set_of = tree.set_of.tolist()
    moves = tree.moves_by_state(range(len(tree)))
    payoffs: _Table = defaultdict(fmpq)
    endings: _Table = defaultdict(fmpq)
    pending: dict[int, tuple[fmpq, list[Choice | None]]] = {0: (ONE, [None, None])}
    for node in reversed(list(components_last_first(graphs.links(tree)))):
        assert isinstance(node, int)
        if is_over[node]:
            continue
        reach, before = pending.pop(node)
        for index, (targets, weights, scale, rewards) in enumerate(moves[node]):
            latest = before.copy()
            for (player, _, picks), number in zip(tree.menu(node).decisions, set_of[node], strict=False):
                latest[player] = number, picks[index]
            for target, weight, reward in zip(targets, weights, rewards, strict=True):
                chance = reach if weight == scale else reach * weight / scale
                if reward:
                    payoffs[latest[0], latest[1]] += chance * reward
                if is_over[target]:
                    endings[latest[0], latest[1]] += chance
                else:
                    pending[target] = (chance + pending[target][0] if target in pending else chance), latest
    return payoffs, endings


def _rescaled(payoffs: _Table, endings: _Table, minimises: bool) -> _Table:
    """Payoffs to maximise, near 1 for the sake of floats."""
    origin, _ = origin_and_unit({payoffs.get(pair, ZERO) / chance for pair, chance in endings.items()})
    if origin:
        payoffs = {pair: payoffs[pair] - origin * endings[pair] for pair in [*payoffs, *endings]}
    sizes = sorted(abs(payoff) for payoff in payoffs.values() if payoff) or [ONE]
    unit = -sizes[len(sizes) // 2] if minimises else sizes[len(sizes) // 2]
    return {pair: payoff / unit for pair, payoff in payoffs.items() if payoff}


def _add_plan(program: Program, tree: Model) -> dict[Choice | None, int]:
    """The variable of each of the first player's choices, and of none yet, which is 1."""
    plays: dict[Choice | None, int] = {None: program.variable()}
    program.equation([(plays[None], ONE)], ONE)
    for number, known in enumerate(tree.information_sets):
        if known.player == 0:
            variables = {(number, index): program.variable() for index in range(len(known.choices))}
            program.equation([(plays[known.previous], -ONE), *((v, ONE) for v in variables.values())])
            plays.update(variables.items())
    return plays


def _add_replies(
    program: Program, tree: Model, payoffs: _Table, plays: dict[Choice | None, int]
) -> tuple[int, dict[Choice | None, int]]:
    """The variable v(start), and the row of each of the opponent's choices."""
    value = program.variable(Sign.FREE)
    terms: dict[Choice | None, list[tuple[int, fmpq]]] = {None: [(value, ONE)]}
    for number, known in enumerate(tree.information_sets):
        if known.player == 1:
            conceded = program.variable(Sign.FREE)
            terms[known.previous].append((conceded, -ONE))
            terms.update(((number, index), [(conceded, ONE)]) for index in range(len(known.choices)))
    for (own, reply), payoff in payoffs.items():
        terms[reply].append((plays[own], -payoff))
    return value, {reply: program.at_most(row) for reply, row in terms.items()}

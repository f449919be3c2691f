"""One player's linear program in sequence form (Koller, Megiddo and von Stengel, 1994).

Running sums over hand strength stand in for the payoff matrix, so its size is linear in the hands.
"""

from collections import defaultdict

from flint import fmpq

from oddsbook.exact.rational import to_fmpq
from oddsbook.families.poker.tree import Choice, Node, Plan, Tree, is_wager
from oddsbook.solve.linear.simplex import ONE, Program, Sign, Simplex
from oddsbook.solve.linear.sparse_lu import ZERO, SparseVector

Terms = list[tuple[int, fmpq]]


class SequenceForm:
    """Maximises what `player` can guarantee. The weakest `underdogs` hands may not bet or raise."""

    def __init__(self, tree: Tree, player: int, underdogs: int = 0) -> None:
        self.tree, self.player = tree, player
        self.program = Program()
        self.simplex = Simplex(self.program)
        # Weights and money are scaled to about 1, for the sake of the floating-point proposal.
        own_scale, other_scale = max(tree.weights[player]), max(tree.weights[1 - player])
        self._money = to_fmpq(tree.spec.ante or tree.spec.bets[0])
        self._one_card = ONE / own_scale
        self._own = {h: w / own_scale for h, w in enumerate(tree.weights[player]) if w}
        self._other = {h: w / other_scale for h, w in enumerate(tree.weights[1 - player]) if w}
        self.unit = self._money * own_scale * other_scale / tree.deals
        self.plays: dict[Choice, dict[int, int]] = {}
        self.replies: dict[Choice, dict[int, int]] = {}
        self.objective: SparseVector = defaultdict(fmpq)
        self._totals: dict[Choice, int] = {}
        self._edges: dict[Choice, dict[int, int]] = {}
        self._add_flows(underdogs)
        self._add_replies()

    def _add_flows(self, underdogs: int) -> None:
        for node in self.tree.decisions[self.player]:
            for action in node.children:
                banned = range(underdogs if is_wager(action) else 0)
                self.plays[node.name, action] = {
                    hand: self.program.variable(Sign.ZERO if hand in banned else Sign.NON_NEGATIVE)
                    for hand in self._own
                }
            earlier = node.latest[self.player]
            for hand in self._own:
                terms = [(self.plays[node.name, action][hand], ONE) for action in node.children]
                if earlier:
                    self.program.equation([*terms, (self.plays[earlier][hand], -ONE)])
                else:
                    self.program.equation(terms, ONE)

    def _total(self, choice: Choice) -> int:
        """A variable for the weight of all hands that make the choice."""
        if choice not in self._totals:
            self._totals[choice] = total = self.program.variable(Sign.FREE)
            weighted = ((self.plays[choice][hand], weight) for hand, weight in self._own.items())
            self.program.equation([(total, -ONE), *weighted])
        return self._totals[choice]

    def _edge(self, choice: Choice) -> dict[int, int]:
        """For each opposing hand, a variable: the weight that makes the choice above it, less that below."""
        if choice not in self._edges:
            edges = self._edges[choice] = {}
            passed: Terms = [(self._total(choice), -ONE)]
            for hand in self.tree.hands:
                level = [(self.plays[choice][hand], self._own[hand])] if hand in self._own else []
                passed += level
                if hand in self._other:
                    edges[hand] = self.program.variable(Sign.FREE)
                    self.program.equation([(edges[hand], ONE), *passed])
                    passed = [(edges[hand], -ONE)]
                passed += level
        return self._edges[choice]

    def _winnings(self, ending: Node) -> dict[int, Terms]:
        """What the player wins at an ending against each opposing hand."""
        choice = ending.latest[self.player]
        if choice is None:
            return {hand: [] for hand in self._other}
        stake = ending.stake / self._money
        if ending.showdown:
            return {hand: [(edge, stake)] for hand, edge in self._edge(choice).items()}
        stake, total = -stake if self.player else stake, self._total(choice)
        if self.tree.one_deck:
            blocked = -stake * self._one_card
            return {hand: [(total, stake), (self.plays[choice][hand], blocked)] for hand in self._other}
        return {hand: [(total, stake)] for hand in self._other}

    def _fixed_winnings(self, ending: Node) -> list[fmpq]:
        """The same, for an ending that comes before the player's first choice."""
        lost = self.tree.winnings(1 - self.player, ending, self.tree.reach({}, None))
        return [-amount * self._one_card / self._money for amount in lost]

    def _add_replies(self) -> None:
        """At each decision, the opponent concedes no more than any one action does."""
        opponent = 1 - self.player
        follows: dict[Choice | None, dict[int, Terms]] = defaultdict(lambda: defaultdict(list))
        fixed: dict[Choice | None, list[fmpq]] = {}
        conceded = {}
        for node in self.tree.decisions[opponent]:
            conceded[node.name] = {hand: self.program.variable(Sign.FREE) for hand in self._other}
            for hand, variable in conceded[node.name].items():
                follows[node.latest[opponent]][hand].append((variable, ONE))
        for ending in self.tree.endings:
            if ending.latest[self.player] is None:
                fixed[ending.latest[opponent]] = self._fixed_winnings(ending)
            for hand, terms in self._winnings(ending).items():
                follows[ending.latest[opponent]][hand] += terms
        for node in self.tree.decisions[opponent]:
            for action in node.children:
                choice = (node.name, action)
                self.replies[choice] = {
                    hand: self.program.at_most(
                        [(variable, ONE), *((later, -amount) for later, amount in follows[choice][hand])],
                        fixed[choice][hand] if choice in fixed else ZERO,
                    )
                    for hand, variable in conceded[node.name].items()
                }
        for hand, weight in self._other.items():
            for variable, amount in follows[None][hand]:
                self.objective[variable] += weight * amount

    def solve(self) -> fmpq:
        """The most that the player can guarantee, as a multiple of `unit`."""
        return self.simplex.maximise(self.objective)

    def plan(self) -> Plan:
        """The player's realisation plan at the last optimum."""
        values = self.simplex.values
        return {
            choice: [values.get(variables.get(hand, -1), ZERO) for hand in self.tree.hands]
            for choice, variables in self.plays.items()
        }

    def opposing_plan(self) -> Plan:
        """The opponent's realisation plan, which is the dual solution."""
        duals = self.simplex.duals
        return {
            choice: [
                duals[rows[hand]] / self._other[hand] if hand in rows else ZERO for hand in self.tree.hands
            ]
            for choice, rows in self.replies.items()
        }

    def confine_to_optima(self, solved: "SequenceForm") -> None:
        """Keep only optimal plans, by complementary slackness with the opponent's solved program."""
        positive, signs = solved.simplex.values, self.program.signs
        for choice, rows in self.replies.items():
            for hand, row in rows.items():
                if solved.plays[choice][hand] in positive:
                    signs[self.program.slacks[row]] = Sign.ZERO
        for choice, variables in self.plays.items():
            for hand, variable in variables.items():
                if solved.program.slacks[solved.replies[choice][hand]] in positive:
                    signs[variable] = Sign.ZERO

    def weighted(self, gains: Plan) -> SparseVector:
        """An objective that pays `gains` for each choice, by the weight of the hand."""
        return {
            variable: self._own[hand] * gains[choice][hand]
            for choice, variables in self.plays.items()
            for hand, variable in variables.items()
        }


def any_plans(tree: Tree, underdogs: int) -> list[Plan]:
    form = SequenceForm(tree, 0, underdogs)
    form.solve()
    return [form.plan(), form.opposing_plan()]


def chosen_plans(tree: Tree) -> list[Plan]:
    """Each player's realisation plan, chosen among the optimal ones by the rule in docs/methods.md."""
    first, second = SequenceForm(tree, 0), SequenceForm(tree, 1)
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

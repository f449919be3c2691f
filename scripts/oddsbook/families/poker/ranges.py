"""The range of each probability over all of a player's optimal strategies, with proofs.

A bound r on an action's probability is the claim f(x) = x[action] - r x[decision] <= 0 for every
optimal plan x. Maximising value + epsilon f finds a plan that beats r (Dinkelbach's method), or a
dual solution that proves the bound.
"""

from dataclasses import dataclass, field

from flint import fmpq

from oddsbook.families.poker.certificate import BoundProof, RangeProofs, StoredStrategy
from oddsbook.families.poker.sequence_form import SequenceForm
from oddsbook.families.poker.tree import Node, Plan, Tree, behaviour, by_history
from oddsbook.solve.linear.sparse_lu import ZERO, SparseVector


@dataclass(frozen=True)
class Ranges:
    """`bounds[history][action][hand]` is [lowest, highest], or None if no optimal plan gets there."""

    bounds: dict[str, dict[str, dict[int, list[fmpq] | None]]]
    proofs: RangeProofs

    @property
    def unique(self) -> bool:
        ranges = (r for actions in self.bounds.values() for hands in actions.values() for r in hands.values())
        return all(bounds is None or bounds[0] == bounds[1] for bounds in ranges)


def find_ranges(tree: Tree, player: int) -> Ranges:
    search = _Search(tree, player, optimal_plans(tree, player))
    bounds: dict[str, dict[str, dict[int, list[fmpq] | None]]] = {}
    for node in tree.decisions[player]:
        bounds[node.name] = {action: {} for action in node.children}
        for hand in tree.hands:
            for action, ends in search.at(node, hand).items():
                bounds[node.name][action][hand + 1] = ends
    return Ranges(bounds, RangeProofs(strategies=search.strategies, proofs=search.proofs))


@dataclass
class OptimalPlans:
    """A player's solved program, which can be asked for the optimal plan that is best by a second aim."""

    form: SequenceForm
    best: fmpq
    epsilon: fmpq = field(default_factory=lambda: fmpq(1, 64))

    def push(self, secondary: SparseVector) -> fmpq:
        """The maximum of `secondary` over the optimal plans."""
        simplex, primary = self.form.simplex, self.form.objective
        while True:
            nudged = {v: primary.get(v, ZERO) + self.epsilon * gain for v, gain in secondary.items()}
            simplex.maximise(dict(primary) | nudged, propose=False)
            if simplex.evaluate(primary) == self.best:
                return simplex.evaluate(secondary)
            self.epsilon /= 1024

    @property
    def bonus(self) -> fmpq:
        """What a unit of the second aim was worth in money, at the last push."""
        return self.epsilon * self.form.unit


def optimal_plans(tree: Tree, player: int) -> OptimalPlans:
    form = SequenceForm(tree, player)
    return OptimalPlans(form, form.solve())


@dataclass
class _Search:
    tree: Tree
    player: int
    plans: OptimalPlans
    strategies: list[StoredStrategy] = field(default_factory=list)
    proofs: dict[str, BoundProof] = field(default_factory=dict)
    numbers: dict[str, int] = field(default_factory=dict)

    def at(self, node: Node, hand: int) -> dict[str, list[fmpq] | None]:
        if not self.tree.weights[self.player][hand]:
            return dict.fromkeys(node.children)
        plays = {action: self.plans.form.plays[node.name, action][hand] for action in node.children}
        if not self.plans.push(dict.fromkeys(plays.values(), fmpq(1))):
            self.proofs[f"{node.name}.{hand + 1}"] = self._refutation()
            return dict.fromkeys(node.children)
        arriving = self.plans.form.plan()
        return {
            action: [self._extreme(node, action, hand, sign, arriving) for sign in (-1, 1)]
            for action in node.children
        }

    def _extreme(self, node: Node, action: str, hand: int, sign: int, plan: Plan) -> fmpq:
        proof = BoundProof()
        while True:
            arriving = sum(plan[node.name, other][hand] for other in node.children)
            ratio = plan[node.name, action][hand] / arriving
            if ratio == int(sign > 0):
                break
            excess = {
                self.plans.form.plays[node.name, other][hand]: sign * (int(other == action) - ratio)
                for other in node.children
            }
            if not self.plans.push(excess):
                proof = self._refutation()
                break
            plan = self.plans.form.plan()
        proof.witness = self._remember(self.player, plan)
        self.proofs[f"{node.name}.{hand + 1}.{action}.{'highest' if sign > 0 else 'lowest'}"] = proof
        return ratio

    def _refutation(self) -> BoundProof:
        opponent = self._remember(1 - self.player, self.plans.form.opposing_plan())
        return BoundProof(opponent=opponent, bonus=self.plans.bonus)

    def _remember(self, player: int, plan: Plan) -> int:
        key = str(plan)
        if key not in self.numbers:
            self.numbers[key] = len(self.strategies)
            self.strategies.append(by_history(behaviour(self.tree, player, plan)))
        return self.numbers[key]

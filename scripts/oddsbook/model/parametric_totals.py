"""Each quantity of a game under a fixed strategy, in terms of expected totals over Markov chains.

The caller supplies the totals: a solver finds them, and a proof confirms them as identities.
"""

from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple, TypeVar

from flint import fmpq

from oddsbook.exact.rational_function import ONE, ZERO, RationalFunction, total
from oddsbook.model.parametric import Outcome, Steps, Vector
from oddsbook.support.errors import OddsbookError

MOST_NODES = 200_000

Node = TypeVar("Node", bound=Hashable)
# Each state's expected total reward, in a chain that ends.
Totals = Callable[[Steps], Vector]
Test = Callable[[int], bool]


def unfolded(
    start: Node, step: Callable[[Node], Iterable[tuple[RationalFunction, Node, RationalFunction]]]
) -> tuple[list[Node], list[list[Outcome]]]:
    """The chain of all that can follow the start, numbered breadth first."""
    nodes, numbers = [start], {start: 0}
    steps: list[list[Outcome]] = []
    for node in nodes:
        steps.append([])
        for chance, target, reward in step(node):
            if target not in numbers:
                numbers[target] = len(nodes)
                nodes.append(target)
            steps[-1].append(Outcome(chance, numbers[target], reward))
        if len(nodes) > MOST_NODES:
            raise OddsbookError(f"the formula needs a chain of more than {MOST_NODES:,} states.")
    return nodes, steps


def _paying(steps: Steps, reward: Callable[[int, Outcome], RationalFunction]) -> Steps:
    return [
        [outcome._replace(reward=reward(state, outcome)) for outcome in outcomes]
        for state, outcomes in enumerate(steps)
    ]


def mean_and_variance(
    steps: Steps, totals: Totals, of_moves: bool
) -> tuple[RationalFunction, RationalFunction]:
    """Of the total reward, or of the number of moves."""
    _, reached = unfolded(0, steps.__getitem__)
    chain = _paying(reached, lambda _, outcome: ONE if of_moves else outcome.reward)
    means = totals(chain)
    squares = totals(_paying(chain, lambda _, o: o.reward * (o.reward + 2 * means[o.target])))
    return means[0], squares[0] - means[0] ** 2


class _Visit(NamedTuple):
    """A state, and whether the event and the condition have been true so far."""

    state: int
    has_event: bool
    has_condition: bool


def _with_memory(steps: Steps, event: Test, condition: Test) -> tuple[list[_Visit], Steps]:
    def visit(state: int, before: _Visit) -> _Visit:
        return _Visit(state, before.has_event or event(state), before.has_condition or condition(state))

    return unfolded(
        visit(0, _Visit(0, False, False)),
        lambda at: ((chance, visit(target, at), ZERO) for chance, target, _ in steps[at.state]),
    )


def _sums(steps: Steps, totals: Totals, amounts: Vector) -> Vector:
    """From each state, the expected sum of the amounts of the visited states, the first and last too."""
    later = totals(_paying(steps, lambda _, outcome: amounts[outcome.target]))
    return [own + rest for own, rest in zip(amounts, later, strict=True)]


def _chances_of_ending(steps: Steps, totals: Totals, is_wanted: Test) -> Vector:
    ends = [ONE if not outcomes and is_wanted(node) else ZERO for node, outcomes in enumerate(steps)]
    return _sums(steps, totals, ends)


def _chances_of_condition(visits: list[_Visit], chain: Steps, totals: Totals) -> Vector:
    if visits[0].has_condition:
        return [ONE] * len(visits)
    chances = _chances_of_ending(chain, totals, lambda node: visits[node].has_condition)
    if not chances[0]:
        raise OddsbookError("the condition under `given` has the chance 0.")
    return chances


def chance_of_event(steps: Steps, totals: Totals, event: Test, condition: Test) -> RationalFunction:
    """The chance that the event is true of some visited state, given that the condition is."""
    visits, chain = _with_memory(steps, event, condition)
    both = _chances_of_ending(chain, totals, lambda n: visits[n].has_event and visits[n].has_condition)
    return both[0] / _chances_of_condition(visits, chain, totals)[0]


def expected_sum(
    steps: Steps, totals: Totals, amount: Callable[[int], RationalFunction], condition: Test
) -> RationalFunction:
    """The expected sum of the amounts of the visited states, given that the condition is true of one."""
    visits, chain = _with_memory(steps, lambda _: False, condition)
    met = _chances_of_condition(visits, chain, totals)
    amounts = [amount(visit.state) * chance for visit, chance in zip(visits, met, strict=True)]
    return _sums(chain, totals, amounts)[0] / met[0]


def chance_of_total(steps: Steps, totals: Totals, wanted: fmpq) -> RationalFunction:
    """The chance that the rewards, which must be numbers, add up to `wanted`."""
    _, reached = unfolded(0, steps.__getitem__)
    amounts = {outcome.reward: outcome.reward.constant for outcomes in reached for outcome in outcomes}
    rewards = {reward: amount for reward, amount in amounts.items() if amount is not None}
    if len(rewards) < len(amounts):
        raise OddsbookError("the rewards depend on the parameter, so a total has no chance as a formula.")
    can_rise, can_fall = (
        _can_pay(reached, {r for r, a in rewards.items() if a * way > 0}) for way in (1, -1)
    )

    def step(node: tuple[int, fmpq]) -> Iterable[tuple[RationalFunction, tuple[int, fmpq], RationalFunction]]:
        state, gathered = node
        if gathered == wanted or state in (can_rise if gathered < wanted else can_fall):
            for chance, target, reward in reached[state]:
                yield chance, (target, gathered + rewards[reward]), ZERO

    nodes, chain = unfolded((0, fmpq(0)), step)
    return _chances_of_ending(chain, totals, lambda node: nodes[node][1] == wanted)[0]


def leading_to(steps: Steps, goals: Iterable[int]) -> set[int]:
    """The states from which a goal can be reached."""
    sources: list[list[int]] = [[] for _ in steps]
    for state, outcomes in enumerate(steps):
        for outcome in outcomes:
            sources[outcome.target].append(state)
    queue = list(goals)
    leading = set(queue)
    for state in queue:
        queue += (new := set(sources[state]) - leading)
        leading |= new
    return leading


def _can_pay(steps: Steps, rewards: set[RationalFunction]) -> set[int]:
    paying = (state for state, outcomes in enumerate(steps) if any(o.reward in rewards for o in outcomes))
    return leading_to(steps, paying)


def _homes(steps: Steps) -> list[int]:
    """One state of each closed class."""
    homes: list[int] = []
    left = set(range(len(steps)))
    while left:
        home = max(left)
        while beyond := set(unfolded(home, steps.__getitem__)[0]) - leading_to(steps, [home]):
            home = max(beyond)
        homes.append(home)
        left -= leading_to(steps, [home])
    return homes


def long_run_share(steps: Steps, totals: Totals, counts: Test) -> RationalFunction:
    """Within a closed class, the share is that of one round trip from a state back to it."""
    states, chain = unfolded(0, steps.__getitem__)
    homes = _homes(chain)
    until_home = [() if node in homes else outcomes for node, outcomes in enumerate(chain)]
    counted, visited = (
        _sums(until_home, totals, amounts)
        for amounts in ([ONE if counts(state) else ZERO for state in states], [ONE] * len(states))
    )
    share = ZERO
    for home in homes:
        part, whole = (total(o.chance * sums[o.target] for o in chain[home]) for sums in (counted, visited))
        arrives = _chances_of_ending(until_home, totals, home.__eq__)[0] if len(homes) > 1 else ONE
        share += arrives * part / whole
    return share

"""Tells whether two players are opponents: what one gains over a complete play, the other loses."""

from operator import attrgetter

from oddsbook.model.lottery import Reward
from oddsbook.model.state_graph import StateGraph


def remaining_sums(graph: StateGraph) -> list[Reward] | None:
    """For each state, what the two players get together from there to the end, if play cannot change it.

    None unless there are two players, whose totals have the same sum over every complete play.
    Single steps may have any sum.
    """
    if len(graph.players) != 2:
        return None
    if not any(map(attrgetter("payoffs"), graph.lotteries)):
        return [0] * len(graph)
    lotteries = {id(lottery): lottery for lottery in graph.lotteries}
    paid = {
        key: list(map(sum, lottery.payoffs)) if lottery.payoffs else [0] * len(lottery.weights)
        for key, lottery in lotteries.items()
    }
    if not any(map(any, paid.values())):
        return [0] * len(graph)
    steps = [step for lottery in graph.lotteries for step in paid[id(lottery)]]
    so_far: dict[int, Reward] = {0: 0}
    totals: set[Reward] = set()
    waiting = [0]
    for state in waiting:
        first, stop = (graph.first_outcome[graph.first_move[at]] for at in (state, state + 1))
        for target, step in zip(graph.targets[first:stop], steps[first:stop], strict=True):
            total = so_far[state] + step
            if not graph.menus[target].names:
                totals.add(total)
            elif target not in so_far:
                so_far[target] = total
                waiting.append(target)
            elif so_far[target] != total:
                return None
    if len(totals) > 1:
        return None
    total = totals.pop() if totals else 0
    return [total - so_far.get(state, total) for state in range(len(graph))]

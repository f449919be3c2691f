"""The long-run share of each state of a Markov chain that never ends, even if it is periodic or splits."""

from flint import fmpq

from oddsbook.model.strategy import Chain
from oddsbook.solve.graphs.visits import flow_along, links_of
from oddsbook.solve.linear.sparse_lu import ZERO


def long_run_shares(chain: Chain) -> tuple[list[fmpq], list[fmpq]]:
    """The shares x, with x = x P, and a y with x = start + y P - y, which ties them to the start."""
    links = links_of(chain)
    whole = flow_along(links)
    closed = [
        component
        for place, component in enumerate(whole.components)
        if not isinstance(component, int)
        and all(whole.places[target] == place for state in component for target, _ in links[state])
    ]
    # Play is stopped at one state of each closed class, and then it ends.
    flow = flow_along(links_of(chain, {states[0] for states in closed}))
    on_the_way = flow.visits({0: fmpq(1)})
    shares = [ZERO] * len(links)
    for states in closed:
        leaving: dict[int, fmpq] = {}
        for target, chance in links[states[0]]:
            leaving[target] = leaving.get(target, ZERO) + chance
        # Between two visits to that state, each is visited in proportion to its share.
        lap = flow.visits(leaving)
        weight = on_the_way[states[0]] / sum(lap.values())
        for state in states:
            shares[state] = lap[state] * weight
    owed = flow.visits({state: share for state, share in enumerate(shares) if share})
    surplus = [on_the_way.get(state, ZERO) - owed.get(state, ZERO) for state in range(len(links))]
    return shares, surplus

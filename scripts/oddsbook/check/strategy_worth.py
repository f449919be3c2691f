"""Proves what a given strategy is worth, whether or not it is a good one, and whether it ends.

Without cycles, the chance of each state is carried forwards and the rewards are added up. With cycles,
stored values are put into their equations, which have one solution because play leaves every cycle.
"""

from array import array
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from flint import fmpq

from oddsbook.check.bellman import q_value
from oddsbook.check.ending import endless_states, first_to_last
from oddsbook.model.certificates import UnreadableCertificate
from oddsbook.model.lottery import Lottery
from oddsbook.model.state_graph import NO_MOVES, Move, StateGraph
from oddsbook.model.strategy import Chain, Mix, Strategy


def followed(graph: StateGraph, mix_at: Callable[[int], Mix]) -> Strategy:
    """The strategy that `mix_at` gives. It is asked only about the choices that it leads to."""
    policy, mixes = array("i", [0]) * len(graph), {}
    waiting, is_met = array("i", [0]), bytearray(len(graph))
    is_met[0] = True
    for state in waiting:
        count = len(graph.menus[state].names)
        mix: Collection[int] = range(count)
        if count > 1:
            mix = mix_at(state)
            policy[state] = min(mix)
            if len(mix) > 1:
                mixes[state] = mix
        for move in mix:
            for target in graph.move(state, move).targets:
                if not is_met[target]:
                    is_met[target] = True
                    waiting.append(target)
    return Strategy(policy, mixes)


def is_cyclic(chain: Chain) -> bool:
    return first_to_last(chain.graph) is None


def proved_total(chain: Chain, stored: Sequence[fmpq] | None) -> fmpq:
    """The mean total of a chain that ends. With cycles, `stored` has those of the unfinished states."""
    if (order := first_to_last(chain.graph)) is not None:
        return _carried_forwards(chain, order)
    unfinished = chain.unfinished
    if stored is None or len(stored) != len(unfinished):
        raise UnreadableCertificate("expected a value for each unfinished state that the strategy reaches")
    values = [fmpq(0)] * len(chain.graph)
    for state, value in zip(unfinished, stored, strict=True):
        values[state] = value
    if any(q_value(*chain.step(state), values) != values[state] for state in unfinished):
        raise UnreadableCertificate("the stored values of the strategy break their equations")
    return values[0]


def _carried_forwards(chain: Chain, order: Sequence[int]) -> fmpq:
    chances, total = {0: fmpq(1)}, fmpq(0)
    for state in order:
        if chain.graph.is_over(state):
            continue
        targets, lottery = chain.step(state)
        share = chances.pop(state) / lottery.scale
        for target, weight, reward in zip(targets, lottery.weights, lottery.rewards, strict=True):
            chance = share * weight
            if reward:
                total += chance * reward
            if not chain.graph.is_over(target):
                chances[target] = chances[target] + chance if target in chances else chance
    return total


@dataclass(frozen=True)
class EndlessParts:
    """Two chains that end, for one that may not. `paying` is None if it can go on paying for ever."""

    # Its total is 1 where the game ends, and else 0.
    ending: Chain
    # Its total is that of the game: it stops where nothing more can be paid.
    paying: Chain | None


def endless_parts(chain: Chain) -> EndlessParts | None:
    """None if the chain ends with chance 1."""
    if not is_cyclic(chain) or not (stuck := set(endless_states(chain))):
        return None

    def paying_at_the_end(state: int) -> Move:
        targets, lottery = chain.step(state)
        rewards = tuple(int(chain.graph.is_over(target)) for target in targets)
        return Move(targets, Lottery(lottery.weights, lottery.scale, rewards))

    # With a stop at each reward, the states that are still stuck are those that never pay again.
    rewarded = {state for state in stuck if any(chain.step(state).lottery.rewards)}
    idle = set(endless_states(_stopped(chain, rewarded, chain.step)))
    paying = _stopped(chain, idle, chain.step)
    return EndlessParts(_stopped(chain, stuck, paying_at_the_end), None if endless_states(paying) else paying)


def _stopped(chain: Chain, stops: Collection[int], step: Callable[[int], Move]) -> Chain:
    graph = StateGraph(chain.graph.states)
    for state, menu in enumerate(chain.graph.menus):
        if state in stops or not menu.names:
            graph.add_state(NO_MOVES, ())
        else:
            graph.add_state(menu, [step(state)])
    return Chain(graph, chain.reached)

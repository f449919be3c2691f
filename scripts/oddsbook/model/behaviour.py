"""From a mix at each information set to a strategy over a game tree's nodes, and back."""

from flint import fmpq

from oddsbook.model.game_tree import Behaviour, GameTree, Turn
from oddsbook.model.solved_game import SolvedGame
from oddsbook.model.state_graph import Move
from oddsbook.model.strategy import Mix, Strategy

_ZERO, _ONE = fmpq(0), fmpq(1)


def _mix_of_moves(turns: tuple[Turn, ...], behaviour: Behaviour) -> Mix:
    if not turns:
        return {0: _ONE}
    if len(turns) == 1 and isinstance(turns[0].picks, range):
        return behaviour[turns[0].information_set]
    chances = dict.fromkeys(range(len(turns[0].picks)), _ONE)
    for _, information_set, picks in turns:
        mix = behaviour[information_set]
        chances = {move: chance * mix[picks[move]] for move, chance in chances.items() if picks[move] in mix}
    return chances


def _worth(move: Move, values: list[fmpq]) -> fmpq:
    if len(move.targets) == 1:
        return values[move.targets[0]] + move.lottery.rewards[0]
    return sum((chance * (values[target] + reward) for chance, target, reward in move.outcomes()), _ZERO)


def played(tree: GameTree, behaviour: Behaviour) -> SolvedGame:
    """The game with each node's value under the behaviour, optimal or not."""
    graph = tree.graph
    policy, mixes, values = [0] * len(graph), {}, [_ZERO] * len(graph)
    for node in reversed(tree.order):
        if graph.is_over(node):
            continue
        mix = _mix_of_moves(tree.turns[node], behaviour)
        policy[node] = min(mix)
        if len(mix) > 1:
            mixes[node] = mix
            values[node] = sum(
                (share * _worth(graph.move(node, i), values) for i, share in mix.items()), _ZERO
            )
        else:
            values[node] = _worth(graph.move(node, policy[node]), values)
    return SolvedGame(graph, Strategy(policy, mixes), values, tree)


def behaviour_of(solved: SolvedGame) -> Behaviour:
    """What `played` was given."""
    assert solved.tree
    behaviour: dict[int, dict[int, fmpq]] = {}
    for node, turns in enumerate(solved.tree.turns):
        for _, information_set, picks in turns:
            if information_set not in behaviour:
                mix = behaviour[information_set] = {}
                for move, chance in solved.strategy.at(node).items():
                    mix[picks[move]] = mix.get(picks[move], _ZERO) + chance
    return [behaviour[number] for number in range(len(behaviour))]


def own_depths(tree: GameTree, behaviour: Behaviour) -> dict[int, int]:
    """The sets to which a player's own choices can lead, each with the number of their decisions before."""
    depths: dict[int, int] = {}
    for number, known in enumerate(tree.information_sets):
        if known.previous is None:
            depths[number] = 0
        elif known.previous[0] in depths and known.previous[1] in behaviour[known.previous[0]]:
            depths[number] = depths[known.previous[0]] + 1
    return depths

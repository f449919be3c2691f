"""Proves the values of a game of states, for one player or two opponents, over a stretch of the parameter.

The values solve the Bellman equations as identities, and no other move is better. No chance is 0
within the stretch, so whether play ends is a question about one fixed graph. Play that never ends
either keeps making worse moves, or stays in an end component of best moves: there nothing may be
paid, and ending must be worth at least 0 to the player who could stall.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from oddsbook.check.parametric.equilibrium import equilibrium_value
from oddsbook.check.parametric.signs import NotProved, Signs, require
from oddsbook.model.parametric import Outcome, ParametricGraph, Steps, Vector, q_value
from oddsbook.model.parametric_totals import leading_to

Options = Mapping[int, list[list[Outcome]]]


@dataclass(frozen=True)
class ProvedPlay:
    values: Vector
    steps: Steps
    # The best moves of each state in which one player chooses.
    best_moves: dict[int, list[int]]
    # Both plans of each state in which the players choose at once.
    plans: dict[int, list[Vector]]


def take(vectors: Iterator[Vector], size: int | None = None) -> Vector:
    vector = next(vectors, None)
    if vector is None or size not in (None, len(vector)):
        raise NotProved("the certificate does not fit the game")
    return vector


def require_totals(steps: Steps, totals: Vector) -> Vector:
    """In a chain that ends, the equations have one solution, and it has no pole."""
    ends = [state for state, outcomes in enumerate(steps) if not outcomes]
    require(len(leading_to(steps, ends)) == len(steps), "play does not end")
    for state, outcomes in enumerate(steps):
        require(q_value(outcomes, totals) == totals[state], f"the equation of state {state} is no identity")
    return totals


def require_chances(graph: ParametricGraph, signs: Signs) -> None:
    for chance in graph.chances:
        require(signs.of(chance) > 0, "a chance is negative")
    for reward in graph.rewards:
        signs.finite(reward)


def _best_moves(graph: ParametricGraph, state: int, played: int, values: Vector, signs: Signs) -> list[int]:
    direction = graph.direction(graph.menus[state].choosers[0])
    margins = [
        0 if move == played else direction * signs.of(values[state] - q_value(outcomes, values))
        for move, outcomes in enumerate(graph.moves[state])
    ]
    require(min(margins) >= 0, f"another move is better in state {state}")
    return [move for move, margin in enumerate(margins) if not margin]


def _kept_within(options: Options, groups: Mapping[int, int]) -> Options:
    kept = {
        state: [move for move in moves if all(groups.get(o.target) == groups[state] for o in move)]
        for state, moves in options.items()
    }
    return {state: moves for state, moves in kept.items() if moves}


def _components(options: Options, size: int) -> dict[int, int]:
    from scipy.sparse import coo_array  # Slow to load, and only a game that can stall needs it.
    from scipy.sparse.csgraph import connected_components

    edges = [(state, o.target) for state, moves in options.items() for move in moves for o in move]
    matrix = coo_array(([1] * len(edges), tuple(zip(*edges, strict=True))), shape=(size, size))
    labels = connected_components(matrix, connection="strong")[1]
    return {state: int(labels[state]) for state in options}


def _end_components(options: Options, size: int) -> Options:
    """The moves that can be repeated for ever."""
    while options:
        kept = _kept_within(options, dict.fromkeys(options, 0))
        if kept == options and (kept := _kept_within(options, _components(options, size))) == options:
            break
        options = kept
    return options


def _require_no_stalling(graph: ParametricGraph, play: ProvedPlay, player: int, signs: Signs) -> None:
    options = {state: [list(outcomes)] for state, outcomes in enumerate(play.steps) if outcomes}
    ties = {state: graph.moves[state] for state in play.plans} | {
        state: [graph.moves[state][move] for move in moves]
        for state, moves in play.best_moves.items()
        if len(moves) > 1 and graph.menus[state].choosers == (player,)
    }
    if not ties:
        return
    for state, moves in _end_components(options | ties, len(graph.states)).items():
        gain = play.values[state] - graph.remaining_sums[state] if player else play.values[state]
        is_idle = not any(outcome.reward for move in moves for outcome in move)
        require(is_idle and graph.direction(player) * signs.of(gain) >= 0, "endless play may do better")


def prove_play(
    graph: ParametricGraph, policy: Sequence[int], vectors: Iterator[Vector], signs: Signs
) -> ProvedPlay:
    values = take(vectors, len(graph.states))
    require(len(policy) == len(values), "the certificate does not fit the game")
    steps: list[list[Outcome]] = []
    play = ProvedPlay(values, steps, {}, {})
    for state, (menu, move) in enumerate(zip(graph.menus, policy, strict=True)):
        require(move in range(max(len(menu.names), 1)), f"state {state} has no such move")
        if len(menu.choosers) > 1:
            plans = play.plans[state] = [take(vectors), take(vectors)]
            equilibrium_value(graph.matrix_game(state, values), plans, signs)
            steps.append(graph.mixed(state, plans))
            continue
        steps.append(graph.moves[state][move] if menu.names else [])
        if menu.choosers:
            play.best_moves[state] = _best_moves(graph, state, move, values, signs)
    require_totals(steps, values)
    for player in range(max(len(graph.players), 1)):
        _require_no_stalling(graph, play, player, signs)
    return play

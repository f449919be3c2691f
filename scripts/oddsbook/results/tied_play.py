"""The moves that optimal play may make in a solved game, and the least and the most that they can give."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from fractions import Fraction

from flint import fmpq, fmpq_mat

from oddsbook.check.bellman import ValueCertificate, examine, q_value
from oddsbook.exact.rational import to_fraction
from oddsbook.model.certificates import read_certificate
from oddsbook.model.lottery import Lottery, Reward
from oddsbook.model.solved_game import SolvedGame
from oddsbook.model.state_graph import Menu, Move, StateGraph
from oddsbook.model.strategy import Chain, Strategy, chain_under, mixed_move
from oddsbook.results.verdicts import Witness
from oddsbook.support.errors import OddsbookError

# Pairs of a state and a memory, beyond the game's own states, past which the search gives up.
MOST_MEMORIES = 200_000

# From what is remembered, the state left (None at the start), the state entered and the reward on the way:
# what is remembered next, and what the step adds to the quantity.
Step = Callable[[Hashable, int | None, int, Reward], tuple[Hashable, Reward]]
# Gives a certificate of a one-player game's values, which is then proved here.
Solve = Callable[[StateGraph], Witness]


@dataclass(frozen=True)
class TiedPlay:
    """`moves` holds each state that optimal play may meet. With `is_tight`, any choice is optimal."""

    game: SolvedGame
    moves: dict[int, list[Move]]
    is_tight: bool
    solve: Solve

    @property
    def is_unique(self) -> bool:
        return all(len(moves) <= 1 for moves in self.moves.values())

    @property
    def chain(self) -> Chain:
        """Play that makes each of the moves now and then, and so reaches every state."""
        graph = StateGraph(self.game.graph.states)
        for state in range(len(self.game.graph)):
            moves = self.moves.get(state, [])
            graph.add_state(Menu(tuple(range(len(moves)))), moves)
        counts = {state: len(moves) for state, moves in self.moves.items() if len(moves) > 1}
        mixes = {state: dict.fromkeys(range(count), fmpq(1, count)) for state, count in counts.items()}
        return chain_under(graph, Strategy([0] * len(graph), mixes))

    def extremes(self, step: Step, memory: Hashable = None) -> tuple[Fraction | None, Fraction | None]:
        """The least and the most expected sum of the steps. None for one that is out of reach."""
        graphs = [self._with_memory(step, memory, minimises) for minimises in (True, False)]
        least, most = (None if graph is None else _proved_value(graph, self.solve(graph)) for graph in graphs)
        return least, most

    def _with_memory(self, step: Step, memory: Hashable, minimises: bool) -> StateGraph | None:
        graph = StateGraph([(None, memory)], minimises=minimises)
        numbers: dict[tuple[int, Hashable], int] = {}
        for state, held in graph.states:
            options = []
            for targets, lottery in (
                [Move([0], Lottery((1,), 1, (0,)))] if state is None else self.moves[state]
            ):
                steps = [
                    step(held, state, *outcome) for outcome in zip(targets, lottery.rewards, strict=True)
                ]
                pairs = [(target, kept) for target, (kept, _) in zip(targets, steps, strict=True)]
                for pair in pairs:
                    if numbers.setdefault(pair, len(graph.states)) == len(graph.states):
                        graph.states.append(pair)
                gains = tuple(gain for _, gain in steps)
                options.append(
                    ([numbers[pair] for pair in pairs], Lottery(lottery.weights, lottery.scale, gains))
                )
            graph.add_state(Menu(tuple(range(len(options)))), options)
            if len(graph.states) > len(self.moves) + MOST_MEMORIES:
                return None
        return graph


def _proved_value(graph: StateGraph, witness: Witness) -> Fraction | None:
    if witness is None:
        return None
    certificate = read_certificate(ValueCertificate, witness)
    sizes = {len(certificate.values), len(certificate.ranks), len(certificate.levels or certificate.ranks)}
    if sizes != {len(graph)} or examine(graph, certificate).faults:
        raise OddsbookError("the extreme optimal strategy of a claim fails its proof.")
    return to_fraction(certificate.values[0])


def _has_one_optimal_mix(game: SolvedGame, state: int, side: int) -> bool:
    """An optimal mix uses only best replies, and holds each choice that the opponent uses to the value."""
    names, value = game.graph.menus[state].names, game.values[state]
    pairs = [(name[side], name[1 - side]) for name in names if isinstance(name, tuple)]
    worths = {
        pair: q_value(*move, game.values) for pair, move in zip(pairs, game.graph.moves(state), strict=True)
    }
    theirs: dict[Hashable, fmpq] = {}
    for index, share in game.strategy.at(state).items():
        theirs[pairs[index][1]] = theirs.get(pairs[index][1], 0) + share
    own = dict.fromkeys(choice for choice, _ in pairs)
    replies = [mine for mine in own if sum(worths[mine, other] * p for other, p in theirs.items()) == value]
    equations = fmpq_mat([[1, *(worths[mine, other] for other in theirs)] for mine in replies])
    return bool(equations.rank() == len(replies))


def tied_play(game: SolvedGame, solve: Solve) -> TiedPlay:
    """For one player or two opponents, with exact values."""
    graph, is_tight = game.graph, game.tree is None
    allowed: dict[int, list[Move]] = {}
    waiting, met = [0], {0}
    for state in waiting:
        moves = graph.moves(state)
        if game.tree is None and len(graph.menus[state].choosers) < 2:
            moves = [move for move in moves if q_value(*move, game.values) == game.values[state]]
        elif game.tree is None and all(_has_one_optimal_mix(game, state, side) for side in (0, 1)):
            moves = [mixed_move(graph, state, game.strategy.at(state))]
        else:
            is_tight = False
        # Moves that differ only in name are one move.
        allowed[state] = list({(tuple(move.targets), move.lottery): move for move in moves}.values())
        for target in (target for move in moves for target in move.targets):
            if target not in met:
                met.add(target)
                waiting.append(target)
    return TiedPlay(game, allowed, is_tight, solve)

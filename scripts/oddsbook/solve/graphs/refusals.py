"""The message for a game whose endless play leaves it without a value."""

from oddsbook.frontends.rules.game import Rules
from oddsbook.frontends.rules.labels import label
from oddsbook.model.state_graph import StateGraph
from oddsbook.solve.graphs.cycles import Cycle, EndlessPlay
from oddsbook.support.errors import OddsbookError

_MOST_STEPS_SHOWN = 12
_REFUSALS = {
    "trapped": "play can reach states from which it never ends. "
    "Return {} from `moves` to end the game, or ask a `long_run` question",
    "gains": "a strategy that never ends does better without limit, so the game has no value. "
    "Check `goal` and the signs of the rewards, or limit the number of moves",
    "stalls": "repeating moves that pay nothing for ever beats every way to end the game. "
    "Give such a move a cost, or remove it",
    "swings": "best moves can win and lose for ever, so the total reward need not settle. "
    "Give such a move a cost, or limit the number of moves",
}


def cycle_lines(graph: StateGraph, cycle: Cycle) -> list[str]:
    steps = [(graph.states[state], graph.menus[state].names[move]) for state, move in cycle]
    lines = [f'  in state {label(state)}, move "{label(move)}"' for state, move in steps[:_MOST_STEPS_SHOWN]]
    if len(steps) > len(lines):
        lines.append(f"  ... {len(steps) - len(lines):,} more")
    return [*lines, f"  and back to state {label(steps[0][0])}"]


def refusal(rules: Rules, graph: StateGraph, endless: EndlessPlay) -> OddsbookError:
    state, move = endless.cycle[0]
    where = rules.moves.place(graph.states[state], move=graph.menus[state].names[move])
    heading = f"{where}: {_REFUSALS[endless.reason]}. This cycle can repeat:"
    return OddsbookError("\n".join([heading, *cycle_lines(graph, endless.cycle)]))

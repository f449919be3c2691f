"""Asks the rules what each player sees."""

import ast
import warnings
from collections.abc import Hashable

from oddsbook.frontends.rules.game import ONLY_ARGUMENTS, Rules
from oddsbook.frontends.rules.labels import label
from oddsbook.frontends.rules.states import state_fault
from oddsbook.model.game_tree import HiddenGame
from oddsbook.model.opponents import remaining_sums
from oddsbook.model.state_graph import StateGraph
from oddsbook.support.errors import OddsbookError

# `sees` is asked twice about these states, and after them about a sample.
_CLOSELY_WATCHED = 300
_SAMPLE_EVERY = 251


def hidden_game(rules: Rules, graph: StateGraph) -> HiddenGame:
    """Refuses a game that is not between two opponents."""
    hook = rules.sees
    assert hook
    if len(graph) < len(graph.states):
        raise OddsbookError(f"{rules.program.file.name}: the game has more than {len(graph):,} states.")
    if remaining_sums(graph) is None:
        lacking = "has more than two players" if len(graph.players) > 2 else "has totals with different sums"
        raise OddsbookError(
            f"{rules.program.file.name}: with `sees`, Oddsbook needs two opponents, whose totals have the "
            f"same sum in every complete play. This game {lacking}."
        )

    def sees(number: int, player: int) -> Hashable:
        state, name = graph.states[number], graph.players[player]
        seen: Hashable = hook(state, name)
        if number < _CLOSELY_WATCHED or number % _SAMPLE_EVERY == 0:
            require_steady(seen, state, name)
        try:
            hash(seen)
        except TypeError:
            require_steady(seen, state, name)
        return seen

    def require_steady(seen: Hashable, state: object, name: str) -> None:
        if fault := state_fault(seen):
            raise hook.mistake(f"what {name} sees, {fault}", state, name)
        if (again := hook(state, name)) != seen:
            fault = f"`sees` gave {label(seen)}, and {label(again)} when asked again. It {ONLY_ARGUMENTS}"
            raise hook.mistake(fault, state, name)

    def mistake(number: int, fault: str) -> OddsbookError:
        return rules.moves.mistake(fault, graph.states[number])

    return HiddenGame(graph, sees, mistake, rules.settings.max_states)


def part_names(source: str) -> list[str]:
    """If `sees` has one line such as `return cards[0], bets`, the names of those variables."""
    with warnings.catch_warnings(action="ignore"):
        functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    function = next((function for function in reversed(functions) if function.name == "sees"), None)
    returned = [node.value for node in ast.walk(function) if isinstance(node, ast.Return)] if function else []
    if not (function and len(returned) == 1 and isinstance(returned[0], ast.Tuple)):
        return []
    arguments = {argument.arg for argument in function.args.posonlyargs + function.args.args}
    return ["" if (name := _name(part)) in arguments else name for part in returned[0].elts]


def _name(part: ast.expr) -> str:
    match part:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
        case ast.Subscript(value=whole):
            return _name(whole)
    return ""

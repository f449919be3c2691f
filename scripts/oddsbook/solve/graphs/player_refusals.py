"""Says why a game of several players is not solved, and what is missing."""

from collections.abc import Sequence

from oddsbook.model.state_graph import StateGraph
from oddsbook.solve.graphs.components import Component
from oddsbook.solve.graphs.cycles import EndlessPlay
from oddsbook.solve.graphs.refusals import cycle_lines
from oddsbook.support.errors import OddsbookError

_ADVICE = "Add a rule that ends such play, such as a limit on the number of moves"
_ENDLESS = {
    "trapped": "play can reach states from which it never ends, whatever the players do",
    "gains": "a player gains without limit from play that never ends, and cannot be stopped",
    "stalls": "a player who would gain nothing by ending the game can keep it going for ever",
    "swings": "best moves can win and lose for ever, so the totals need not settle",
}
_UNSETTLED = "best replies do not settle, so no equilibrium was found"


class Refusal(OddsbookError):
    """`state` numbers the state at fault, which the caller names along with its place in the user's file."""

    def __init__(self, message: str, state: int | None = None) -> None:
        super().__init__(message)
        self.state = state


def require_solvable(graph: StateGraph, components: Sequence[Component], are_opponents: bool) -> None:
    at_once = [state for state, menu in enumerate(graph.menus) if len(menu.choosers) > 1]
    if at_once and not are_opponents:
        if len(graph.players) == 2:
            who = "their totals do not have the same sum over every play"
        else:
            who = f"the game has {len(graph.players)} players"
        raise Refusal(
            f"players choose at once, and {who}. Simultaneous moves are solved only between two opponents: "
            "other such games need a solver for general Nash equilibria, which Oddsbook lacks.",
            at_once[0],
        )
    on_cycles = {state for part in components if not isinstance(part, int) for state in part}
    if repeated := on_cycles.intersection(at_once):
        raise Refusal(
            "players choose at once in a state to which play can return, so the value can be irrational. "
            "Set `proved_digits` in a custom game to bound it, or limit the number of rounds.",
            min(repeated),
        )
    if graph.minimises and not are_opponents:
        raise Refusal(
            "`goal: min` needs two opponents. Other players each seek the most for themselves, "
            "so write costs as negative rewards."
        )


def endless_refusal(graph: StateGraph, endless: EndlessPlay, are_opponents: bool) -> Refusal:
    fault = _ENDLESS[endless.reason]
    if not are_opponents and endless.reason == "gains":
        fault = f"{_UNSETTLED}: one of them gains without limit from play that never ends"
    elif not are_opponents and endless.reason != "trapped":
        fault = f"no equilibrium was found: against the others' best replies, {fault}"
    lines = [f"{fault}. {_ADVICE}. This cycle can repeat:", *cycle_lines(graph, endless.cycle)]
    return Refusal("\n".join(lines), endless.cycle[0][0])


def unsettled_refusal(graph: StateGraph, state: int) -> Refusal:
    name = graph.players[graph.menus[state].choosers[0]]
    return Refusal(
        f"{_UNSETTLED}: {name} keeps changing the move here. "
        "The players may need to mix their moves, which Oddsbook solves only for two opponents. "
        "With a limit on the number of moves, backward induction solves the game.",
        state,
    )

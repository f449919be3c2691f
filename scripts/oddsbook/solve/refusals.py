"""Says why a game is not solved, and what would help."""

from collections.abc import Sequence

from oddsbook.model.model import Model, Refusal
from oddsbook.solve.cycles import EndlessPlay

_MOST_STEPS_SHOWN = 12
_ALONE = {
    "trapped": (
        "play can reach states from which it never ends. End the game there, or ask a `long_run` question"
    ),
    "gains": "a strategy that never ends does better without limit, so the game has no value. "
    "Check `goal` and the signs of the rewards, or limit the number of moves",
    "stalls": "repeating moves that pay nothing for ever beats every way to end the game. "
    "Give such a move a cost, or remove it",
    "swings": "best moves can win and lose for ever, so the total reward need not settle. "
    "Give such a move a cost, or limit the number of moves",
}
_TOGETHER = {
    "trapped": "play can reach states from which it never ends, whatever the players do",
    "gains": "a player gains without limit from play that never ends, and cannot be stopped",
    "stalls": "a player who would gain nothing by ending the game can keep it going for ever",
    "swings": "best moves can win and lose for ever, so the totals need not settle",
}
_UNSETTLED = "best replies do not settle, so no equilibrium was found"


class NoValue(Refusal):
    """Endless play leaves the game without a value."""


def too_many_players(model: Model, cause: str, state: int) -> Refusal:
    return Refusal(
        f"{cause}, and the game has {model.seats} players. With three or more, an equilibrium may need "
        "irrational chances, so such games are solved only for one or two.",
        state,
    )


def require_solvable(model: Model, cyclic: Sequence[Sequence[int]]) -> None:
    if model.simultaneous and model.seats > 2:
        raise too_many_players(model, "players choose at once", model.simultaneous[0])
    if repeated := set(model.simultaneous).intersection(state for states in cyclic for state in states):
        raise Refusal(
            "players choose at once in a state to which play can return, so the value can be irrational. "
            "Set `proved_digits` to bound it, or limit the number of rounds.",
            min(repeated),
        )
    require_goal(model)


def require_goal(model: Model) -> None:
    if model.minimises and not model.has_one_value:
        raise Refusal(
            "`goal: min` needs two opponents. Other players each seek the most for themselves, "
            "so write costs as negative rewards.",
            0,
        )


def no_value(model: Model, endless: EndlessPlay) -> NoValue:
    fault = _TOGETHER[endless.reason]
    if not model.has_one_value and endless.reason == "gains":
        fault = f"{_UNSETTLED}: one of them gains without limit from play that never ends"
    elif not model.has_one_value and endless.reason != "trapped":
        fault = f"no equilibrium was found: against the others' best replies, {fault}"
    fault += ". Add a rule that ends such play, such as a limit on the number of moves"
    lines = [f"{_ALONE[endless.reason] if model.seats == 1 else fault}. This cycle can repeat:"]
    for state, move in endless.cycle[:_MOST_STEPS_SHOWN]:
        lines.append(f'  in state {model.label(state)}, move "{model.menu(state).names[move]}"')
    if len(endless.cycle) > _MOST_STEPS_SHOWN:
        lines.append(f"  ... {len(endless.cycle) - _MOST_STEPS_SHOWN:,} more")
    lines.append(f"  and back to state {model.label(endless.cycle[0][0])}")
    return NoValue("\n".join(lines), *endless.cycle[0])


def unsettled(model: Model, state: int) -> Refusal:
    return Refusal(
        f"{_UNSETTLED}: {model.players[model.chooser[state]]} keeps changing the move here. "
        "The players may need to mix their moves, which Oddsbook solves only for two opponents. "
        "With a limit on the number of moves, backward induction solves the game.",
        state,
    )

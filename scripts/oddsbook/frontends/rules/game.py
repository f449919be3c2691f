"""The rules of a game of states and moves, ready to be walked."""

from dataclasses import dataclass
from typing import Any

from oddsbook.frontends.loading import Hook, LoadedRules
from oddsbook.frontends.rules.labels import label
from oddsbook.frontends.rules.states import state_fault
from oddsbook.support.errors import OddsbookError

ONLY_ARGUMENTS = (
    "must depend on its arguments alone, with no random numbers and no changes to shared data, "
    "and a state of your own class needs __eq__ and __hash__"
)


@dataclass(frozen=True)
class Settings:
    """What the config adds to the file."""

    players: tuple[str, ...]
    minimises: bool
    max_states: int
    max_megabytes: int


@dataclass(frozen=True)
class Rules:
    program: LoadedRules
    settings: Settings
    start: Any
    moves: Hook
    # Only with `players`, and `sees` only if the file has it.
    player: Hook | None
    sees: Hook | None

    def hook(self, name: str) -> Hook:
        """A function of the state that the config names."""
        return self.program.hook(name)


def rules_of(program: LoadedRules, settings: Settings) -> Rules:
    start, moves = program.hook("start", ()), program.hook("moves")
    first, again = start(), start()
    fault = state_fault(first) or state_fault(again)
    if not fault and first != again:
        fault = f"is {label(first)}, and {label(again)} when asked again. It {ONLY_ARGUMENTS}"
    if fault:
        raise OddsbookError(f"{start.place()}: the start state {fault}.")
    player = program.hook("player") if settings.players else None
    sees = program.hook("sees", ("state", "player")) if settings.players and program.has("sees") else None
    return Rules(program, settings, first, moves, player, sees)

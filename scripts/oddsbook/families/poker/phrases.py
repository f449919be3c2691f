"""Actions in English, for figures and prose alike."""

from collections.abc import Sequence


def does(action: str) -> str:
    """ "bet 2" as "bets 2"."""
    verb, space, size = action.partition(" ")
    return f"{verb}s{space}{size}"


def situation(actions: Sequence[str]) -> str:
    told = [f"{'AB'[turn % 2]} {does(action)}" for turn, action in enumerate(actions)]
    if not told:
        return "at the start"
    return f"after {', '.join(told[:-1])}{' and ' * (len(told) > 1)}{told[-1]}"

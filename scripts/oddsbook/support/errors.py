"""Errors that are shown to the user as a message, without a traceback."""

import difflib
from collections.abc import Iterable


class OddsbookError(Exception):
    """A fault in the user's input or in stored results. The message names the cause."""


def did_you_mean(word: str, choices: Iterable[str], most_listed: int = 16) -> str:
    """A sentence with the near matches of `word`, or with the choices if none is near."""
    choices = list(choices)
    spelling = {choice.lower(): choice for choice in choices}
    near = [spelling[match] for match in difflib.get_close_matches(word[:100].lower(), spelling, cutoff=0.6)]
    if near:
        return f"Did you mean {' or '.join(near)}?"
    if not choices:
        return "There is nothing to choose from."
    if len(choices) > most_listed:
        choices = [*choices[: most_listed - 1], "...", choices[-1]]
    return f"Choose from: {', '.join(choices)}."


def clipped(text: str, length: int = 60) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."


class OnlyAnEstimate(OddsbookError):
    """A program's exact answer is out of reach, and it may be estimated. The message says why."""

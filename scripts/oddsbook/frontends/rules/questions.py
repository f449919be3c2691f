"""Asks a question's functions about the states that play reaches, and names their mistakes."""

import numbers
from enum import Enum
from fractions import Fraction
from typing import Any

from oddsbook.exact.addresses import steps
from oddsbook.frontends.loading import Hook, described
from oddsbook.frontends.rules.floats import FloatWatch
from oddsbook.frontends.rules.game import Rules
from oddsbook.frontends.rules.labels import label, sort_key
from oddsbook.frontends.rules.moves import as_reward
from oddsbook.frontends.rules.states import state_fault
from oddsbook.model.lottery import Reward
from oddsbook.model.questions import Asked, Chance, Event, Table, Total
from oddsbook.model.strategy import Chain
from oddsbook.support.errors import OddsbookError


class ImpossibleCondition(OddsbookError):
    pass


def marked(rules: Rules, chain: Chain, kind: str, function: str, given: str | None) -> Asked:
    hook, states = rules.hook(function), chain.graph.states
    condition = _event(rules.hook(given), chain) if given else None
    if condition and not condition.states:
        raise ImpossibleCondition(
            f"{rules.hook(condition.name).place(states[0])}: `{given}` is false in state {label(states[0])} "
            "and in every other that play can reach, so the condition has chance 0. Change `given`."
        )
    if kind == "chance":
        return Chance(_event(hook, chain), condition)
    if kind == "total":
        return Total(_amounts(hook, chain), condition)
    asked = [state for state in chain.reached if kind == "long_run" or chain.graph.is_over(state)]
    return Table(_groups(hook, {state: states[state] for state in asked}), condition)


def _plain(answer: Any) -> Any:
    """NumPy's numbers and flags as Python's."""
    return answer.item() if getattr(answer, "ndim", None) == 0 else answer


def _event(hook: Hook, chain: Chain) -> Event:
    members = []
    for number in chain.reached:
        answer = _plain(hook(state := chain.graph.states[number]))
        if not isinstance(answer, int) or answer not in (0, 1):
            raise hook.mistake(f"`{hook.name}` returned {described(answer)}. Expected True or False", state)
        if answer:
            members.append(number)
    return Event(hook.name, frozenset(members))


def _amounts(hook: Hook, chain: Chain) -> dict[int, Reward]:
    amounts, floats = {}, FloatWatch(hook)
    for number in chain.reached:
        answer = _plain(hook(state := chain.graph.states[number]))
        if not isinstance(answer, numbers.Rational):
            fault = f"`{hook.name}` returned {described(answer)}. Expected an int, a Fraction, True or False"
            raise hook.mistake(fault, state)
        floats.inspect(state, [int(answer.denominator)])
        if answer:
            amounts[number] = as_reward(Fraction(answer))
    return amounts


def _key(hook: Hook, state: Any, answer: Any) -> str:
    if answer is None or state_fault(answer):
        expected = "a word, an int, a Fraction, True, False or a tuple of them"
        raise hook.mistake(f"`{hook.name}` returned {described(answer)}. Expected {expected}", state)
    if isinstance(answer, bool):
        return str(answer).lower()
    key = answer if isinstance(answer, str) and not isinstance(answer, Enum) else label(answer)
    if steps(key) == [""] or not key.isprintable():
        raise hook.mistake(f"`{hook.name}` returned {key!r}, which cannot be the key of a table", state)
    return str(key)


def _groups(hook: Hook, states: dict[int, Any]) -> dict[str, list[int]]:
    """The states by key, in the order of the values."""
    groups: dict[str, list[int]] = {}
    first_seen: dict[tuple[str, ...], tuple[str, Any]] = {}
    for number, state in states.items():
        answer = _plain(hook(state))
        key = _key(hook, state, answer)
        known_key, known = first_seen.setdefault(tuple(steps(key)), (key, answer))
        if known_key != key or known != answer:
            fault = (
                f"`{hook.name}` returned {answer!r}, and {known!r} elsewhere. As keys of a table they clash"
            )
            raise hook.mistake(
                f"{fault}, since an address is text and ignores letter case. Rename one", state
            )
        groups.setdefault(key, []).append(number)
    return {key: groups[key] for key, _ in sorted(first_seen.values(), key=lambda pair: sort_key(pair[1]))}

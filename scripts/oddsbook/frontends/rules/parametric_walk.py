"""Walks a game's rules with one parameter as a symbol. States get the numbers that the other walks give."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

from oddsbook.config.rules_file import RulesFile
from oddsbook.exact.rational_function import VARIABLE, ZERO, RationalFunction, total
from oddsbook.frontends.loading import described, loaded
from oddsbook.frontends.rules.game import Rules, Settings, rules_of
from oddsbook.frontends.rules.labels import fields, in_order, move_key
from oddsbook.frontends.rules.players import choosers
from oddsbook.frontends.rules.states import is_simple, state_fault
from oddsbook.frontends.rules.symbol import Domain, Symbol, accept_symbols, exact_function
from oddsbook.model.parametric import Outcome, ParametricGraph, Vector
from oddsbook.model.state_graph import Menu
from oddsbook.support.errors import OddsbookError, clipped
from oddsbook.support.progress import Progress

MOST_STATES = 100_000


class _Read(NamedTuple):
    """An outcome as the rules give it. `shared` is the sum of both players' rewards."""

    chance: RationalFunction
    following: Any
    reward: RationalFunction
    shared: RationalFunction


class _Mistake(Exception):
    """A fault in one move, before its place is known."""


@contextmanager
def running_with_symbol(file: RulesFile, settings: Settings, domain: Domain) -> Iterator[Rules]:
    parameters = {**file.parameters, domain.name: Symbol(VARIABLE, domain)}
    with loaded(replace(file, parameters=parameters)) as program:
        accept_symbols(program)
        yield rules_of(program, settings)


def holds_symbol(thing: Any) -> bool:
    if isinstance(thing, Symbol):
        return True
    if is_simple(thing):
        return False
    return any(map(holds_symbol, thing if isinstance(thing, tuple | frozenset) else fields(thing).values()))


def _misplaced(domain: Domain) -> str:
    return f"holds {domain.name}, which a formula allows only in chances and rewards. Use `sweep` instead"


def _number(thing: Any, role: str) -> RationalFunction:
    if (function := exact_function(thing)) is None:
        raise _Mistake(f"the {role} is {described(thing)}. Expected an int or a Fraction")
    return function


def _outcome(listed: Any, domain: Domain) -> _Read:
    chance, following, reward = listed
    chance = _number(chance, "probability")
    if negative := domain.signs(chance).get(-1):
        where = f"{domain.at(negative)}. Narrow the formula's `between`"
        raise _Mistake(f"the probability {clipped(domain.text(chance))} is negative at {where}")
    if chance and (fault := state_fault(following) or (holds_symbol(following) and _misplaced(domain))):
        raise _Mistake(f"the next state {fault}")
    if isinstance(reward, tuple | list):
        shares = [_number(share, "reward") for share in reward]
        return _Read(chance, following, shares[0], total(shares))
    return _Read(chance, following, _number(reward, "reward"), ZERO)


def _move(name: Hashable, listed: Any, domain: Domain) -> list[_Read]:
    if holds_symbol(name):
        raise _Mistake(f"the move's name {_misplaced(domain)}")
    outcomes = [_outcome(outcome, domain) for outcome in listed]
    if (whole := total(outcome.chance for outcome in outcomes)) != 1:
        raise _Mistake(f"the probabilities sum to {clipped(domain.text(whole))}, not 1")
    return [outcome for outcome in outcomes if outcome.chance]


def _moves(rules: Rules, state: Any, domain: Domain) -> dict[Hashable, list[_Read]]:
    try:
        # A generator runs the user's code only now.
        offered = {name: list(outcomes) for name, outcomes in rules.moves.unguarded(state).items()}
    except (Exception, SystemExit) as error:
        raise rules.moves.raised(error, state) from None
    moves = {}
    for name in sorted(offered, key=move_key):
        try:
            moves[name] = _move(name, offered[name], domain)
        except _Mistake as fault:
            raise rules.moves.mistake(str(fault), state, move=name) from None
    return moves


def _remaining_sums(sources: list[list[tuple[int, RationalFunction]]], menus: list[Menu]) -> Vector:
    """What the players get together from each state on. `sources` lists the steps into each state."""
    waiting = [state for state, menu in enumerate(menus) if not menu.names]
    sums = dict.fromkeys(waiting, ZERO)
    for target in waiting:
        for state, shared in sources[target]:
            if state not in sums:
                waiting.append(state)
            if sums.setdefault(state, shared + sums[target]) != shared + sums[target]:
                raise OddsbookError("a formula needs opponents, whose totals always have the same sum.")
    return [sums.get(state, ZERO) for state in range(len(menus))]


def parametric_walk(rules: Rules, domain: Domain) -> ParametricGraph:
    if holds_symbol(rules.start):
        raise OddsbookError(
            f"{rules.program.hook('start', ()).place()}: the start state {_misplaced(domain)}."
        )
    states, numbers = [rules.start], {rules.start: 0}
    menus: list[Menu] = []
    moves: list[list[list[Outcome]]] = []
    sources: list[list[tuple[int, RationalFunction]]] = [[]]
    progress = Progress("states read for the formula")
    for number, state in enumerate(states):
        offered = _moves(rules, state, domain)
        for outcomes in offered.values():
            for new in in_order([o.following for o in outcomes if o.following not in numbers]):
                numbers[new] = len(states)
                states.append(new)
                sources.append([])
            for outcome in outcomes:
                sources[numbers[outcome.following]].append((number, outcome.shared))
        menus.append(Menu(tuple(offered), choosers(rules, state, tuple(offered))))
        moves.append(
            [[Outcome(o.chance, numbers[o.following], o.reward) for o in m] for m in offered.values()]
        )
        if len(states) > MOST_STATES:
            raise OddsbookError(f"a formula is limited to {MOST_STATES:,} states. Use `sweep` instead.")
        progress.reached(number)
    settings = rules.settings
    return ParametricGraph(
        states, settings.players, settings.minimises, menus, moves, _remaining_sums(sources, menus)
    )

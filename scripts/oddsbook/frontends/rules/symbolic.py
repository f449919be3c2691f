"""Runs a game's rules with a symbol for one parameter, which gives a model of rational functions."""

import builtins
import functools
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from fractions import Fraction
from itertools import product
from typing import Any
from unittest.mock import patch

from oddsbook.config.custom import CustomSpec
from oddsbook.config.formula import Request, parameter_of
from oddsbook.exact.algebraic import Algebraic
from oddsbook.exact.rational import to_fmpq
from oddsbook.exact.rational_function import VARIABLE, RationalFunction, total
from oddsbook.frontends.inputs import is_installed
from oddsbook.frontends.loading import Hook, LoadedRules, described, loaded
from oddsbook.frontends.models import Solver, exploring, wanted_by
from oddsbook.frontends.rules.exploration import Exploration
from oddsbook.frontends.rules.moves import Mistake, Outcomes
from oddsbook.frontends.rules.symbol import Domain, Symbol, exact_function
from oddsbook.model.model import Model
from oddsbook.support.errors import OddsbookError, clipped

MOST_STATES = 100_000


def _number(thing: Any, role: str) -> RationalFunction:
    if (function := exact_function(thing)) is None:
        raise Mistake(f"the {role} is {described(thing)}. Expected an int or a Fraction")
    return function


def _result(amount: Any) -> Any:
    """What a program returns, or each player's share of it."""
    return tuple(map(_result, amount)) if type(amount) is tuple else _number(amount, "result")


class _Reader:
    def __init__(self, domain: Domain) -> None:
        self._domain = domain

    def outcomes(self, _: Any, listed: Sequence[Any]) -> Outcomes:
        domain, read = self._domain, Outcomes([], [], [])
        if domain.refusal:
            raise domain.refusal
        for given, target, reward, *_words in listed:
            if negative := domain.signs(chance := _number(given, "probability")).get(-1):
                where = f"{domain.at(negative)}. Narrow the formula's `between`"
                raise Mistake(f"the probability {clipped(domain.text(chance))} is negative at {where}")
            if chance:
                read.weights.append(chance)
                read.targets.append(self._state(target))
                if isinstance(reward, tuple | list):
                    read.rewards.append(tuple(_number(own, "reward") for own in reward))
                else:
                    read.rewards.append(_number(reward, "reward"))
        if (whole := total(read.weights)) != 1:
            raise Mistake(f"the probabilities sum to {clipped(domain.text(whole))}, not 1")
        return read

    def _state(self, state: Any) -> Any:
        # A symbol that is hashed leaves a refusal.
        with suppress(TypeError):
            hash(state)
        if self._domain.refusal:
            self._domain.refusal = None
            allowed = "which a formula allows only in chances and rewards. Use `sweep` instead"
            raise Mistake(f"the next state holds {self._domain.name}, {allowed}")
        return state

    def amount(self, _hook: Hook, _state: Any, answer: Any) -> RationalFunction:
        return _number(answer, "amount")


def _new_fraction(plain: Callable[..., Fraction]) -> Any:
    """Lets `Fraction(p)` and `Fraction(p, 2)` work."""

    def new(cls: type, numerator: Any = 0, denominator: Any = None, **more: Any) -> Any:
        if type(numerator) is Symbol or type(denominator) is Symbol:
            return numerator if denominator is None else numerator / denominator
        return plain(cls, numerator, denominator, **more)

    return staticmethod(new)


def _new_lru_cache(domain: Domain, plain: Callable[..., Any]) -> Any:
    """Lets the cache of a user's function hash the symbol, though not the function itself."""

    def calling(function: Callable[..., Any], is_in_cache: bool) -> Any:
        @functools.wraps(function)
        def call(*arguments: Any, **keywords: Any) -> Any:
            before, domain.is_in_cache = domain.is_in_cache, is_in_cache
            try:
                return function(*arguments, **keywords)
            finally:
                domain.is_in_cache = before

        return call

    def lru_cache(maxsize: Any = 128, typed: bool = False) -> Any:
        def decorate(function: Any) -> Any:
            if not hasattr(function, "__code__") or is_installed(function.__code__.co_filename):
                return plain(maxsize, typed)(function)
            call = calling(cached := plain(maxsize, typed)(calling(function, False)), True)
            call.cache_info, call.cache_clear = cached.cache_info, cached.cache_clear
            return call

        return lru_cache(typed=typed)(maxsize) if callable(maxsize) else decorate

    return lru_cache


def _type_test(domain: Domain, test: Callable[..., Any]) -> Callable[..., Any]:
    """`type` or `isinstance`, which answers for a symbol as for a `Fraction`."""

    def answer(thing: Any, *others: Any) -> Any:
        if type(thing) is not Symbol:
            return test(thing, *others)
        if test(Fraction(), *others) != test(0, *others):
            domain.note_type_test()
        return test(Fraction(), *others)

    return answer


@contextmanager
def _loaded_with(spec: CustomSpec, domain: Domain) -> Iterator[LoadedRules]:
    file = replace(
        spec.rules_file, parameters={**spec.rules_file.parameters, domain.name: Symbol(VARIABLE, domain)}
    )
    with ExitStack() as stack:
        stack.enter_context(patch.object(functools, "lru_cache", _new_lru_cache(domain, functools.lru_cache)))
        domain.program = rules = stack.enter_context(loaded(file))
        stack.enter_context(patch.object(Fraction, "__new__", _new_fraction(Fraction.__new__)))
        for module, name in product(rules.own_modules(), ("type", "isinstance")):
            if not hasattr(module, name):
                stack.enter_context(
                    patch.object(module, name, _type_test(domain, getattr(builtins, name)), create=True)
                )
        try:
            yield rules
        finally:
            if domain.refusal:
                raise domain.refusal from None


def explore_with_number(spec: CustomSpec, solver: Solver) -> Model:
    """The game at one value of the parameter, as `Parameter.at` gives it."""
    with exploring(spec, described=False, is_whole=False, solver=solver) as exploration:
        return exploration.confirmed(exploration.model(), described=False).bare()


def explore_with_symbol(
    spec: CustomSpec, request: Request, solver: Solver
) -> tuple[Model, list[RationalFunction]]:
    """The model, and the functions at whose roots the rules may give another, such as their divisors."""
    domain = Domain(
        request.parameter, Algebraic.of(to_fmpq(request.low)), Algebraic.of(to_fmpq(request.high))
    )
    with _loaded_with(spec, domain) as rules:
        wanted = wanted_by(parameter_of(spec, request).at(0))
        if rules.is_program:
            from oddsbook.frontends.programs.exploration import ProgramExploration

            program = ProgramExploration(spec, rules, wanted, solver, False, _result)
            rules.require_parameters_used(domain.name)
            model = program.confirmed(program.model(MOST_STATES), False)
        else:
            # The game's own functions tell whether the parameter is used at all.
            Exploration(rules, wanted_by(spec), _Reader(domain))
            rules.require_parameters_used(domain.name)
            exploration = Exploration(rules, wanted, _Reader(domain))
            model = exploration.walked(MOST_STATES)
            model = model if model.explored else exploration.answered(model)
        if model.explored:
            raise OddsbookError(f"a formula is limited to {MOST_STATES:,} states. Use `sweep` instead.")
        if model.has_secrets and not request.is_value:
            raise OddsbookError("with `sees`, only `value` has a formula. Write `of: value`, or use `sweep`.")
        if not model.has_one_value:
            raise OddsbookError("a formula needs opponents, whose totals always have the same sum.")
        return replace(model.bare(), words=list(model.words)), list(domain.exceptions)

"""A custom game with the parameter as a symbol, and the quantity that its formula is of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from oddsbook.config.formula import Request
from oddsbook.config.questions import Question
from oddsbook.exact.addresses import name_in, steps
from oddsbook.exact.algebraic import Algebraic
from oddsbook.exact.rational import to_fmpq
from oddsbook.exact.rational_function import RationalFunction, as_function
from oddsbook.families.custom.spec import CustomSpec
from oddsbook.frontends.loading import Hook, described
from oddsbook.frontends.rules.game import Rules, Settings
from oddsbook.frontends.rules.labels import label
from oddsbook.frontends.rules.parametric_walk import holds_symbol, parametric_walk, running_with_symbol
from oddsbook.frontends.rules.symbol import Domain, exact_function
from oddsbook.model import parametric_totals as chains
from oddsbook.model.parametric import ParametricGraph, Steps, Vector, q_value
from oddsbook.model.parametric_totals import Totals
from oddsbook.support.errors import OddsbookError, did_you_mean

# The quantity, from the chain of the best play, the game's values and a way to get more totals.
Measure = Callable[[Steps, Vector, Totals], RationalFunction]


@dataclass(frozen=True)
class CustomModel:
    graph: ParametricGraph
    measure: Measure


def _asked(states: Sequence[Any], answer: Callable[[Any], Any]) -> Callable[[int], Any]:
    """Asks now, while the rules are running. A mistake counts only in a state that play then reaches."""
    answers = []
    for state in states:
        try:
            answers.append(answer(state))
        except OddsbookError as error:
            answers.append(error)

    def recall(state: int) -> Any:
        if isinstance(answers[state], OddsbookError):
            raise answers[state]
        return answers[state]

    return recall


def _fixed(hook: Hook, state: Any) -> Any:
    if holds_symbol(answer := hook(state)):
        raise hook.mistake(f"`{hook.name}` depends on the formula's parameter, as only a `total` may", state)
    return answer


def _amount(hook: Hook, state: Any) -> RationalFunction:
    if (amount := exact_function(answer := hook(state))) is None:
        raise hook.mistake(
            f"`{hook.name}` returned {described(answer)}. Expected an int or a Fraction", state
        )
    return amount


def _entry_test(graph: ParametricGraph, hook: Hook, entry: list[str], of_last: bool) -> Callable[[int], bool]:
    asked = {
        state for state, menu in zip(graph.states, graph.menus, strict=True) if not (of_last and menu.names)
    }
    keys: set[str] = set()

    def is_entry(state: Any) -> bool:
        if state not in asked:
            return False
        keys.add(key := label(_fixed(hook, state)))
        return steps(key) == entry

    test = _asked(graph.states, is_entry)
    if entry not in map(steps, keys):
        name = ".".join(entry)
        raise OddsbookError(f"`{hook.name}` is never {name}. {did_you_mean(name, sorted(keys))}")
    return test


def _question(rules: Rules, graph: ParametricGraph, question: Question, entry: list[str]) -> Measure:
    hook, given = rules.hook(question.function), rules.hook(question.given) if question.given else None
    condition = _asked(graph.states, lambda state: given is None or bool(_fixed(given, state)))
    if question.kind == "total":
        amount = _asked(graph.states, lambda state: _amount(hook, state))
        return lambda chain, _, totals: chains.expected_sum(chain, totals, amount, condition)
    if question.kind == "chance":
        event = _asked(graph.states, lambda state: bool(_fixed(hook, state)))
    else:
        event = _entry_test(graph, hook, entry, of_last=question.kind == "final")
    if question.kind == "long_run":
        return lambda chain, _, totals: chains.long_run_share(chain, totals, event)
    return lambda chain, _, totals: chains.chance_of_event(chain, totals, event, condition)


def _place(entry: list[str], names: Sequence[str], table: str) -> int:
    if entry not in map(steps, names):
        raise OddsbookError(f"{table} has no entry {'.'.join(entry)}. {did_you_mean(entry[0], names)}")
    return list(map(steps, names)).index(entry)


def _built_in(graph: ParametricGraph, name: str, entry: list[str]) -> Measure:
    if name == "player_values" and _place(entry, graph.players, name):
        return lambda _, values, __: graph.remaining_sums[0] - values[0]
    if name == "opening_worths":
        move = graph.moves[0][_place(entry or [""], [str(n) for n in range(len(graph.moves[0]))], name)]
        return lambda _, values, __: q_value(move, values)
    if name == "reward_distribution":
        try:
            reward = to_fmpq(entry[0])
        except (ValueError, ZeroDivisionError):
            raise OddsbookError(f"expected a total such as {name}.3 or {name}.5/2.") from None
        return lambda chain, _, totals: chains.chance_of_total(chain, totals, reward)
    measures: dict[str, Measure] = {
        "variance": lambda chain, _, totals: chains.mean_and_variance(chain, totals, of_moves=False)[1],
        "expected_moves": lambda chain, _, totals: chains.mean_and_variance(chain, totals, of_moves=True)[0],
        "moves_variance": lambda chain, _, totals: chains.mean_and_variance(chain, totals, of_moves=True)[1],
        "states": lambda *_: as_function(len(graph.states)),
        "choice_states": lambda *_: as_function(sum(len(moves) > 1 for moves in graph.moves)),
        "reached_states": lambda chain, *_: as_function(len(chains.unfolded(0, chain.__getitem__)[0])),
    }
    return measures.get(name, lambda _, values, __: values[0])


def custom_model(spec: CustomSpec, request: Request) -> CustomModel:
    domain = Domain(
        request.parameter, Algebraic.of(to_fmpq(request.low)), Algebraic.of(to_fmpq(request.high))
    )
    settings = Settings(tuple(spec.players or ()), spec.goal == "min", spec.max_states, spec.max_megabytes)
    name, *entry = steps(request.of)
    with running_with_symbol(spec.rules_file, settings, domain) as rules:
        graph = parametric_walk(rules, domain)
        if question := name_in(spec.questions, request.of):
            return CustomModel(graph, _question(rules, graph, spec.questions[question], entry))
    return CustomModel(graph, _built_in(graph, name, entry))

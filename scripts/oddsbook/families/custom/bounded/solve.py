"""Bounds a game's value. An endless game is explored ever further, until the bounds close."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

from oddsbook.exact.addresses import entries_of
from oddsbook.exact.decimals import outward
from oddsbook.exact.values import Bounds
from oddsbook.families.custom.bounded.findings import BoundedGame, Findings, findings_of
from oddsbook.families.custom.spec import CustomSpec
from oddsbook.frontends.rules.fast_walk import LimitReached, Walk, fast_walk
from oddsbook.frontends.rules.game import Rules
from oddsbook.frontends.rules.labels import label
from oddsbook.frontends.rules.questions import ImpossibleCondition
from oddsbook.model.bounds.enclosure import Enclosure, shortfall
from oddsbook.model.bounds.flat_game import FlatGame
from oddsbook.model.bounds.play import LOW, closed_graphs
from oddsbook.model.opponents import remaining_sums
from oddsbook.model.solution import Solution
from oddsbook.model.state_graph import MOST_UNPACKED, StateGraph
from oddsbook.solve.bounds.enclosing import enclose_chain, enclose_game
from oddsbook.solve.bounds.refinement import Unsettled
from oddsbook.solve.graphs.cycles import EndlessPlay
from oddsbook.solve.graphs.player_refusals import Refusal
from oddsbook.solve.graphs.refusals import refusal
from oddsbook.support.errors import OddsbookError
from oddsbook.support.memory import return_freed_memory

_FIRST_STATES = 32
_NO_STRATEGIES = (
    "no strategies were found that end the game and guarantee bounds so close. Play may go on for ever, "
    "or a player who chooses at once may have no best strategy. Add a rule that ends such play, or lower "
    "`proved_digits`."
)


def solve(spec: CustomSpec, rules: Rules, value_only: bool = False) -> Solution:
    try:
        if spec.future_rewards:
            return _explore(spec, rules, value_only)
        return _solution(spec, rules, _bounded(spec, rules, _walked(spec, rules, value_only)), value_only)
    except Unsettled:
        raise OddsbookError(f"{rules.moves.place(rules.start)}: {_NO_STRATEGIES}") from None


@dataclass(frozen=True)
class _Forgotten:
    """Stands for a large game's states, which take much memory, and which only a refusal would name."""

    rules: Rules

    @cached_property
    def _states(self) -> Sequence[Any]:
        return fast_walk(self.rules).states

    def __getitem__(self, number: int) -> Any:
        return self._states[number]


def _walked(spec: CustomSpec, rules: Rules, value_only: bool) -> StateGraph:
    graph = fast_walk(rules)
    if spec.questions:
        graph.pack_states()
    elif len(graph) > MOST_UNPACKED:
        graph.states = cast(list[Any], _Forgotten(rules))
        if not value_only:  # It slows every later array down, and the value alone needs fewer.
            return_freed_memory()
    return graph


def _digits(spec: CustomSpec) -> int:
    assert spec.proved_digits
    return spec.proved_digits


def _lacking(spec: CustomSpec, numbers: dict[str, Any], spare_digits: int = 0) -> int:
    """How often the widest bounds must still be halved. A number with no bounds yet needs more of them."""
    ends = [leaf for tree in numbers.values() for _, leaf in entries_of(tree) if not isinstance(leaf, int)]
    return max(shortfall(end, _digits(spec) + spare_digits) if end else 64 for end in ends)


def _bounded(spec: CustomSpec, rules: Rules, explored: StateGraph) -> BoundedGame:
    graphs = closed_graphs(explored, spec.future_rewards, rules.moves)
    sums = remaining_sums(graphs[LOW]) if spec.players else [0]
    if sums is None:
        raise OddsbookError(
            "`proved_digits` is for one player or two opponents, where what one gains the other loses. "
            "Write each reward as one number, or leave the key out to solve the game exactly."
        )
    try:
        # Beside a large constant sum, the second player's value may be far the smaller.
        found = enclose_game(graphs, _digits(spec) + len(str(int(abs(sums[0])))) - 1)
    except EndlessPlay as endless:
        raise refusal(rules, graphs[LOW], endless) from None
    except Refusal as refused:
        state = graphs[LOW].states[refused.state or 0]
        raise OddsbookError(f"{rules.moves.place(state)}: in state {label(state)}: {refused}") from None
    game = BoundedGame(graphs, len(explored), found.play, found.enclosure)
    if (number := game.contradicted_state(spec)) is not None:
        state, (low, high) = explored.states[number], outward(game.enclosure.at(number))
        raise OddsbookError(
            f"future_rewards: the rules contradict it. If it held beyond the first {len(explored):,} states, "
            f"the rest of the game from state {label(state)} would be worth from {low} to {high}. Widen it."
        )
    return game


def _solution(spec: CustomSpec, rules: Rules, game: BoundedGame, value_only: bool) -> Solution:
    certificate = {"explored": game.explored, **game.play.record(), "enclosure": game.enclosure.record()}
    if value_only:
        return Findings({"value": game.enclosure.at(0)}).solution(spec, certificate)
    digits, totals = _digits(spec), list[dict[str, Any]]()

    def enclose(chain: FlatGame) -> Enclosure:
        enclosure = enclose_chain(chain, digits)
        totals.append(enclosure.record())
        return enclosure

    findings = findings_of(spec, rules, game, enclose)
    # Dividing by the chance of a rare condition costs digits.
    while game.is_whole and (lacking := _lacking(spec, findings.bounded)):
        digits += max(lacking // 3 + 2, digits // 2)
        totals.clear()
        findings = findings_of(spec, rules, game, enclose)
    return findings.solution(spec, certificate | {"totals": totals})


def _explore(spec: CustomSpec, rules: Rules, value_only: bool) -> Solution:
    walk, states = Walk.of(rules), _FIRST_STATES
    closest: Solution | None = None
    fault = "no bounds were found"
    while True:
        try:
            game = _bounded(spec, rules, walk.extend(states))
        except LimitReached as limit:
            if closest:
                return closest
            raise OddsbookError(
                f"The bounds do not close to {_digits(spec)} digits: {fault}, and then {limit.fault}. Lower "
                "`proved_digits`, narrow `future_rewards`, or raise `max_states` and `max_megabytes`."
            ) from None
        # The last round keeps room for the states that its own lead to.
        room = rules.settings.max_states * game.explored * 49 // (50 * len(game.graphs[LOW]))
        states = room if game.explored * 21 // 20 < room < 2 * states else 2 * states
        numbers: dict[str, Any] = {"value": game.enclosure.at(0)}
        if game.is_whole or not _lacking(spec, numbers):
            try:
                solution = _solution(spec, rules, game, value_only)
            except ImpossibleCondition as impossible:
                if game.is_whole:
                    raise
                fault = str(impossible).rstrip(".")
                continue
            numbers = {name: solution.numbers[name] for name in solution.bounds}
            if not _lacking(spec, numbers):
                closest = solution
            # A digit to spare settles the rounding of the last.
            if game.is_whole or not _lacking(spec, numbers, spare_digits=1):
                return solution
        fault = f"after {game.explored:,} states {_widest(numbers)}"


def _widest(numbers: dict[str, Any]) -> str:
    ends: list[tuple[str, Bounds]] = [
        (name, b) for name, tree in numbers.items() for _, b in entries_of(tree)
    ]
    name, bounds = max(ends, key=lambda entry: entry[1].high - entry[1].low)
    return "`{}` lies between {} and {}".format(name, *outward(bounds))

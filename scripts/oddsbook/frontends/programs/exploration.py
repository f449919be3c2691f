"""Turns a program into a model: its states, what its players know, and the answers that it returns."""

import inspect
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from oddsbook.config.custom import CustomSpec, is_reserved
from oddsbook.config.experiment import returned_names
from oddsbook.config.rules_file import without_folders
from oddsbook.frontends.loading import Hook, LoadedRules
from oddsbook.frontends.play import NO_ESTIMATE, bound, in_floats
from oddsbook.frontends.programs import information
from oddsbook.frontends.programs.generators import Generators
from oddsbook.frontends.programs.machine import LEFT_OUT, OVER, START, Decision, Machine, Node
from oddsbook.frontends.programs.replay import Replay
from oddsbook.frontends.programs.run import OutOfReach, Signal
from oddsbook.frontends.programs.search import Search, TooManyStates
from oddsbook.frontends.programs.snapshots import Thaw
from oddsbook.frontends.programs.surroundings import Surroundings
from oddsbook.frontends.rules import answers, repeatability
from oddsbook.frontends.rules.exploration import Said, Wanted, summary_of
from oddsbook.frontends.rules.features import (
    as_feature,
    collection_features,
    described_parts,
    in_words,
    spoken,
)
from oddsbook.frontends.rules.floats import FloatWatch
from oddsbook.frontends.trees import unfold
from oddsbook.model.model import ClaimedStrategy, Feature, Marks, Model, Question, Refusal
from oddsbook.support.errors import OddsbookError, OnlyAnEstimate, did_you_mean

_MOST_NODES_BEFORE_ANOTHER_TRY = 50_000
_LEFT_OUT = "A game in which the function returns None is left out."


def _shown(frozen: Any) -> Any:
    """The value of a frozen variable, if a reader can follow it. Raises ValueError if not."""
    if type(frozen) is not tuple:
        return frozen
    if frozen[0] is Thaw.atom:
        return frozen[2]
    if frozen[0] not in (Thaw.listed, Thaw.sequence, Thaw.members):
        raise ValueError
    return (frozenset if frozen[0] is Thaw.members else tuple)(map(_shown, frozen[-1]))


def _features(decision: Decision) -> dict[str, Feature]:
    features: dict[str, Feature] = {}
    for name, value in decision.seen:
        features |= (
            collection_features(name, value)
            if type(value) in (tuple, frozenset)
            else {name: as_feature(value)}
        )
    return features


class ProgramExploration:
    """`symbolic` is as in `Search`."""

    def __init__(
        self,
        spec: CustomSpec,
        rules: LoadedRules,
        wanted: Wanted,
        solver: information.Solver,
        has_words: bool,
        symbolic: Callable[[Any], Any] | None = None,
    ) -> None:
        self._spec, self._rules, self._wanted, self._solver = spec, rules, wanted, solver
        for key in ("features", "play"):
            if getattr(spec, key):
                raise OddsbookError(
                    f"{rules.file.name} is a program, which needs no `{key}`. Leave that key out."
                )
        generators, self._is_open = Generators(), False
        hook, self._arguments = bound(rules, "play", generators.rng)  # type: ignore[arg-type]
        play = hook.unguarded
        is_bound = play is not rules.namespace["play"] and isinstance(play, partial)
        self._play: Any = play.func if is_bound else play  # type: ignore[attr-defined]
        self._keywords: dict[str, Any] = play.keywords if is_bound else {}  # type: ignore[attr-defined]
        with self._explaining():
            surroundings = Surroundings(rules, [self._play, *self._keywords.values()], generators)
        self._machine = machine = Machine(
            surroundings, (self._play, self._arguments, self._keywords), len(wanted.settings.players)
        )
        for asked in wanted.questions.values():
            given = {asked.given} if asked.given else set()
            machine.asked |= {asked.function, *given}
            machine.whole |= given if asked.kind == "total" else {asked.function, *given}
        # What is assumed of the rest of a game is about its result, and so none of that is paid early.
        machine.has_counters = not spec.future_rewards
        is_patient = (
            bool(symbolic or spec.future_rewards)
            or spec.max_states != CustomSpec.model_fields["max_states"].default
        )
        self._search = Search(rules, machine, wanted.settings, is_patient, symbolic, has_words)
        self._generators_before = repeatability.shared_generators()

    def require_parameters_used(self) -> None:
        functions = (self._rules.namespace.get(name) for name in self._wanted.spare)
        taken = {
            name
            for function in functions
            if callable(function)
            for name in inspect.signature(function).parameters
        }
        if names := self._rules.file.parameters.keys() - taken:
            self._rules.require_parameters_used(*sorted(names))

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except TooManyStates as limit:
            if self._spec.future_rewards:
                raise
            raise self._refusal(limit.obstacle) from None
        except OutOfReach as obstacle:
            raise self._refusal(obstacle) from None

    def _refusal(self, obstacle: OutOfReach) -> OddsbookError:
        steps = reversed(list(traceback.walk_tb(obstacle.__traceback__)))
        place = obstacle.place or next(
            filter(None, (self._rules.place_of(*step) for step in steps)), self._rules.file.name
        )
        reason = f"{place}: {without_folders(obstacle.fault, self._rules.folder)}."
        reason += f" {obstacle.advice}." if obstacle.advice else ""
        if hasattr(self, "_search") and self._search.has_decisions:
            return OddsbookError(f"{reason} {NO_ESTIMATE}")
        return OnlyAnEstimate(reason)

    def model(self, most_states: int = sys.maxsize) -> Model:
        """As if the players saw everything. It is yet to be `confirmed`."""
        self._most_states = most_states
        with self._explaining():
            self._graph = self._search.graph(most_states)
        return self._answered(self._graph.model, range(len(self._graph.nodes)))

    @property
    def shared_data(self) -> list[Any]:
        return self._machine.surroundings.data()

    def is_same_game(self, other: "ProgramExploration") -> bool:
        """It explores as many states as the other has."""
        self.model(other._most_states)
        return repeatability.digest(self._graph.model) == repeatability.digest(other._graph.model)

    def confirmed(self, _: Model, described: bool = True) -> Model:
        games = 0 if self._search.symbolic else self._replayed()
        model, origins = self._as_played()
        model = replace(self._answered(model, origins), replayed=games, description=self._description)
        if not described:
            return model
        decisions = [
            (state, self._graph.decisions[node])
            for state, node in enumerate(origins)
            if node in self._graph.decisions
        ]
        features = (
            {}
            if model.has_secrets
            else answers.feature_marks(((s, _features(own)) for s, own in decisions), len(model))
        )
        claims = [self._claim(model, dict(decisions), *claim) for claim in self._wanted.claims]
        return replace(model, features=features, claims=claims)

    @property
    def _description(self) -> str:
        return self._rules.docstring or inspect.cleandoc(getattr(self._play, "__doc__", None) or "")

    def _replayed(self) -> int:
        graph, runtime = self._graph, self._machine.surroundings.runtime
        untouched = partial(
            self._play, *self._arguments, **{name: in_floats(value) for name, value in self._keywords.items()}
        )
        with self._explaining():
            if runtime.has_ordered_a_set:
                runtime.reverses_sets = True
                lead_ins = self._machine.lead_ins
                other, runtime.reverses_sets = self._search.graph(self._most_states).model, False
                self._machine.lead_ins = lead_ins
                if repeatability.digest(other) != repeatability.digest(graph.model):
                    raise OutOfReach(
                        "its game depends on the order of a set", "Write `sorted(...)` around the set"
                    )
            try:
                games = Replay(self._machine, graph, untouched).run()
            except (OutOfReach, OddsbookError):
                raise
            except Signal:
                raise OutOfReach("it does not do the same when it is run again") from None
            except (Exception, SystemExit) as error:
                raise self._rules.raised(error, "`play`") from None
            if repeatability.shared_generators() != self._generators_before:
                raise OutOfReach("it draws through another library", "Draw from `random` or `numpy.random`")
        return games

    def _as_played(self) -> tuple[Model, Sequence[int]]:
        """Given that the game is kept, and with its secrets if it has any. Also the node of each state."""
        graph, model = self._graph, self._graph.model
        origins: Sequence[int] = range(len(model))
        if (left_out := graph.numbers.get(Node(LEFT_OUT))) is not None:
            if model.explored is not None:
                raise OddsbookError("`future_rewards` does not go with a `play` that returns None.")
            model, kept = information.conditioned(
                replace(model, labels=self._words(origins)), left_out, self._solver
            )
            model, origins = replace(model, remarks=[_LEFT_OUT]), kept.tolist()
        views = {
            state: graph.decisions[node] for state, node in enumerate(origins) if node in graph.decisions
        }
        model = replace(model, labels=self._words(origins))
        self._is_open = not views or information.knows_the_state(
            model, views, [graph.nodes[node][:2] for node in origins]
        )
        may_play_by_sight = (
            not self._search.symbolic and model.explored is None and not self._machine.notes_what_is_seen
        )
        if self._is_open or (
            model.seats == 1
            and may_play_by_sight
            and information.plays_by_sight(model, views, self._solver, is_strict=True)
        ):
            return model, origins
        if model.explored is not None:
            raise OddsbookError("`future_rewards` needs a game in which `decide` is shown all that matters.")
        if self._machine.has_forced_choices and not self._machine.notes_what_is_seen:
            self._machine.notes_what_is_seen = True
            self.model(self._most_states)
            return self._as_played()
        # The best reply to a claimed strategy might use what it cannot see.
        has_another_way = (model.seats == 1 or not self._wanted.claims) and not self._search.symbolic
        has_another_way = has_another_way and information.plays_by_sight(
            model, views, self._solver, is_strict=False
        )
        most = min(self._spec.max_states, _MOST_NODES_BEFORE_ANOTHER_TRY if has_another_way else sys.maxsize)
        try:
            tree = unfold(
                replace(model, players=model.players or ("You",)),
                lambda state, _: views[state],
                _described,
                most,
            )
        except Refusal as refusal:
            if has_another_way:
                return model, origins
            raise OddsbookError(
                f"{self._rules.file.name}: the best play depends on more than `decide` is shown, so the game "
                f"has secrets. At {model.label(refusal.state)}: {refusal} If nothing is "
                "secret, pass it all to "
                "`decide`."
            ) from None
        return tree.model, [origins[state] for state in tree.states]

    def _words(self, origins: Sequence[int]) -> Sequence[str]:
        graph, parameters = self._graph, self._keywords

        def words(number: int) -> str:
            node = graph.nodes[number]
            if number in graph.decisions:
                return _described(graph.decisions[number])[0]
            if type(node.snapshot) is not tuple:
                return {START: "the start", OVER: "the end"}.get(node.snapshot, LEFT_OUT)
            parts: dict[str, Any] = {}
            for function, block, values, _ in node.snapshot[0] if self._is_open else ():
                for name, frozen in zip(function.live[block], values, strict=True):
                    with suppress(ValueError):
                        parts |= {name: _shown(frozen)} if "@" not in name and name not in parameters else {}
            return described_parts(parts.items()) or "play goes on"

        return Said(words, origins)

    def _answered(self, model: Model, origins: Sequence[int]) -> Model:
        machine, nodes = self._machine, [self._graph.nodes[node] for node in origins]
        try:
            names = tuple(returned_names(list(machine.names or ())))
        except ValueError as error:
            raise OddsbookError(f"{self._rules.file.name}: in the dict that it returns: {error}.") from None

        def entries(name: str) -> list[Any]:
            """For each state, what the step to it added.

            At an end that may be None or, if asked for, a word.
            """
            if name not in names:
                raise OddsbookError(f"ask: `play` returns no key `{name}`. {did_you_mean(name, names)}")
            place = names.index(name)
            return [node.marks[place] if place < len(node.marks) else 0 for node in nodes]

        def marks(name: str, kind: str) -> Marks:
            if kind == "final":
                keyed = (bool(own) if machine.flags[name] else own for own in entries(name))
                return answers.key_marks(
                    answers.read_key(name, "none" if own is None else own) if is_end else None
                    for own, is_end in zip(keyed, model.is_over, strict=True)
                )
            if kind == "total" and any(isinstance(own, str | tuple) for own in entries(name)):
                raise OddsbookError(f"ask: `play` returns no number as `{name}`. Ask `final`.")
            return answers.marks_of(
                bool(own) if kind == "chance" else self._number(own or 0) for own in entries(name)
            )

        def question(kind: Any, name: str, given: str | None = None) -> Question:
            """A None leaves the game out, except from the list of final values."""
            own = Question(kind, name, marks(name, kind), given, marks(given, "chance") if given else None)
            if kind == "final" or all(entry is not None for entry in entries(name)):
                return own
            holds = (
                bool(is_met) and entry is not None
                for entry, is_met in zip(
                    entries(name), entries(given) if given else model.is_over, strict=True
                )
            )
            words = f"{given} and " * bool(given) + f"{name} has a value"
            return replace(own, given=words, given_marks=answers.marks_of(holds))

        questions = {}
        for place, name in enumerate(names):
            if any(isinstance(own, str | tuple) for own in entries(name)) or (
                name.lower() == "value" and not place
            ):
                continue
            if is_reserved(name):
                raise OddsbookError(
                    f"{self._rules.file.name}: the key `{name}` is a built-in quantity's "
                    "name. Choose another."
                )
            questions[name] = question("chance" if machine.flags[name] else "total", name)
        for name, asked in self._wanted.questions.items():
            questions[name] = question(asked.kind, asked.function, asked.given)
        words = self._words(origins)
        return replace(
            model,
            labels=words,
            words=words,
            questions=questions,
            returns=names,
            pays_means=machine.pays_means,
        )

    def _number(self, number: Any) -> Any:
        return self._search.symbolic(number) if self._search.symbolic else number

    def _claim(self, model: Model, decisions: dict[int, Decision], name: str, player: int) -> ClaimedStrategy:
        """The function takes, by name, any of what is seen, of the parameters, and `options`."""
        if not callable(function := self._rules.namespace.get(name)):
            self._rules.hook(name)
        assert function
        taken = inspect.signature(function).parameters
        takes_any = any(one.kind is one.VAR_KEYWORD for one in taken.values())

        def call(seen: Any, options: Any) -> Any:
            given = {
                **self._rules.file.parameters,
                **({"options": options} if "options" in taken else {}),
                **dict(seen),
            }
            return function(**{key: value for key, value in given.items() if takes_any or key in taken})

        mixes: dict[tuple[Any, ...], int] = {}
        mix_of, first_fault = np.full(len(model), -1, np.int32), None
        for state in np.flatnonzero(model.chooses(player)).tolist():
            _, options, seen, _ = decisions[state]
            hook = Hook(self._rules, name, partial(call, options=options))
            read = partial(answers.read_mix, FloatWatch(hook), seen, options)
            if mix := answers.answer_if_any(hook, read, seen):
                mix_of[state] = mixes.setdefault(tuple(mix.items()), len(mixes))
            else:
                first_fault = first_fault or partial(answers.answer_of, hook, read, seen)
        if first_fault and not mixes:
            first_fault()
        return ClaimedStrategy(name, player, summary_of(function), list(map(dict, mixes)), mix_of)


def _described(decision: Decision) -> tuple[str, dict[str, int | str]]:
    """In words, and its parts by name."""
    words = described_parts(decision.seen) or "nothing"
    for _, (option,), seen in reversed(decision.earlier):
        words += f" (after {described_parts(seen) or in_words(option)})"
    parts = {spoken(name): value if type(value) is int else in_words(value) for name, value in decision.seen}
    return words, {} if decision.earlier else parts

"""From a spec to its model. This is where a build runs the user's rules."""

import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NoReturn, Protocol

from oddsbook.config.custom import CustomSpec
from oddsbook.config.gambit import GambitSpec
from oddsbook.config.spec import Spec
from oddsbook.frontends.gambit.reading import gambit_model
from oddsbook.frontends.loading import LoadedRules, loaded
from oddsbook.frontends.rules import repeatability
from oddsbook.frontends.rules.exploration import Exploration, Wanted
from oddsbook.frontends.rules.repeatability import Draws, Request
from oddsbook.frontends.rules.walk import LimitReached, Settings
from oddsbook.model.model import Model, Refusal
from oddsbook.support.errors import OddsbookError
from oddsbook.support.memory import collector_paused

if TYPE_CHECKING:
    from oddsbook.model.solved import Play

Solver = Callable[[Model], "Play"]
Claims = Sequence[Mapping[str, Any]]

# For a value alone, rules that make no set are walked a second time only so far.
_FIRST_STATES = 250
# Under each further hash seed: a small share of the states, so that no state is asked about three times on
# average.
_PROBED_STATES = 12
# A program that draws as it loads may only be running its own simulation. More loads tell.
_MOST_LOADS, _SECONDS_OF_LOADS = 30, 3


def _no_solver(model: Model) -> NoReturn:
    raise Refusal("only a solver can tell what its model is.", 0)


def wanted_by(spec: CustomSpec, claims: Claims = (), described: bool = True) -> Wanted:
    players, claims = tuple(spec.players or ()), [claim for claim in claims if "strategy" in claim]
    claimed = {
        (claim["strategy"], players.index(claim["player"]) if claim.get("player") else 0): None
        for claim in claims
        if described and "about" not in claim
    }
    settings = Settings(players, spec.goal == "min", spec.max_states, spec.max_megabytes)
    return Wanted(
        settings, spec.features, spec.questions, list(claimed), [claim["strategy"] for claim in claims]
    )


class Exploring(Protocol):
    """Of a rules file or a program."""

    def model(self, most_states: int = ..., /) -> Model:
        """Those found beyond the first `most_states` have no moves yet."""

    def confirmed(self, model: Model, described: bool = ...) -> Model:
        """The last model, checked against the user's code. `described` adds its features."""


class CheckedExploration:
    """An exploration whose models are sure to come out the same when the rules are run again."""

    def __init__(self, spec: CustomSpec, rules: LoadedRules, wanted: Wanted, drawn: list[bytes]) -> None:
        self._draws, self._drawn = Draws(rules), drawn
        self._exploration = Exploration(rules, wanted)
        if spec.play:
            rules.hook(spec.play, ("rng",))
        # Functions that are in no file cannot be loaded by another process.
        self._is_repeatable = rules.file.live is None
        self._uses_sets = self._is_repeatable and repeatability.may_use_sets(rules)
        if self._uses_sets:
            self._others = repeatability.others(
                repeatability.SEEDS_FOR_SETS, repeatability.pairs_of_words(rules)
            )
        else:
            self._others = repeatability.others(int(self._is_repeatable))
        self._first_states: list[tuple[Request, Model]] = []

    @property
    def has_bounds(self) -> bool:
        """Whether `future_rewards` would be taken, to judge by the first states."""
        is_open = len(self._exploration.wanted.settings.players) < 3 and not self._exploration.rules.has(
            "sees"
        )
        return is_open and all(model.has_one_value for _, model in self._first_states)

    def _request(self, most_states: int, is_answered: bool) -> Request:
        return Request(self._exploration.rules.file, self._exploration.wanted, most_states, is_answered)

    def model(self, most_states: int = sys.maxsize) -> Model:
        """It walks on from where it was. The model is yet to be `confirmed`."""
        exploration = self._exploration
        hooks = [exploration.walk.moves, *exploration.hooks.values()]
        with self._draws.forbidden(hooks, exploration.walk.states):
            for count in (_PROBED_STATES, _FIRST_STATES)[len(self._first_states) :]:
                if count <= most_states:
                    request = self._request(count, is_answered=False)
                    self._first_states.append((request, request.model(exploration)))
            return exploration.answered(exploration.walked(most_states))

    def confirmed(self, model: Model, described: bool = True) -> Model:
        """The last model, once the rules have given it again. `described` adds its features."""
        exploration, walk = self._exploration, self._exploration.walk
        walk.ask_again()
        walk.finish()
        repeatability.require_any_order(walk.moves, walk.states[: len(walk.offers)])
        whole = self._request(len(walk.offers), is_answered=True), model
        walks = [(*(whole if described or self._uses_sets else self._first_states[-1]), self._others[:1])]
        for request, own, others in (
            [*walks, (*self._first_states[0], self._others[1:])] if self._others else ()
        ):
            repeatability.require_repeated(exploration, request, own, self._drawn, others)
        return exploration.for_the_page(exploration.with_features(model)) if described else model


@contextmanager
def exploring(
    spec: CustomSpec,
    claims: Claims = (),
    described: bool = True,
    is_whole: bool = True,
    solver: Solver = _no_solver,
) -> Iterator[Exploring]:
    """Unless the spec `is_whole`, it may have parameters for functions that it leaves out."""
    before = repeatability.shared_generators()
    with collector_paused(), loaded(spec.rules_file) as rules:
        drawn = [state for state in repeatability.shared_generators() if state not in before]
        if not rules.is_program:
            exploration = CheckedExploration(spec, rules, wanted_by(spec, claims, described), drawn)
            if is_whole:
                rules.require_parameters_used()
            yield exploration
            return
        from oddsbook.frontends.programs.exploration import ProgramExploration

        def program_of(rules: LoadedRules) -> ProgramExploration:
            return ProgramExploration(spec, rules, wanted_by(spec, claims, described), solver, described)

        may_have_drawn = rules.file.live is None and (drawn or Draws(rules).has_own_generators)
        shared = (program := program_of(rules)).shared_data
        if is_whole:
            program.require_parameters_used()
        yield program
    start = time.monotonic()
    for loads in range(_MOST_LOADS if may_have_drawn else 0):
        if loads > 2 and time.monotonic() - start > _SECONDS_OF_LOADS:
            break
        with loaded(spec.rules_file) as rules:
            again = program_of(rules)
            if again.shared_data != shared and not again.is_same_game(program):
                raise OddsbookError(
                    f"{spec.rules} draws random numbers as it is loaded, so each run is another game. "
                    "Move those draws into `play`."
                )


def explore(spec: Spec, claims: Claims = (), described: bool = True, solver: Solver = _no_solver) -> Model:
    """`claims` are those of the config.

    Without `described`, the model has no features or claims, and serves for a value.
    """
    if isinstance(spec, GambitSpec):
        return gambit_model(spec)
    assert isinstance(spec, CustomSpec)
    with exploring(spec, claims, described, solver=solver) as exploration:
        try:
            return exploration.confirmed(exploration.model(), described)
        except LimitReached as limit:
            if spec.never_ends or not (
                isinstance(exploration, CheckedExploration) and exploration.has_bounds
            ):
                raise
            keys = "`future_rewards`" if spec.proved_digits else "`proved_digits` and `future_rewards`"
            raise OddsbookError(f"{limit} If the states have no end, give {keys}.") from None


@contextmanager
def explaining(spec: Spec, model: Model | None = None) -> Iterator[None]:
    """Gives a `Refusal` its place in the user's file, for which the rules are run again."""
    try:
        yield
    except Refusal as refusal:
        if isinstance(spec, GambitSpec):
            raise OddsbookError(f"{'matrix' if spec.matrix else spec.file}: {refusal}") from None
        assert isinstance(spec, CustomSpec)
        with collector_paused(), loaded(spec.rules_file) as rules:
            if rules.is_program:
                at = f"at {model.label(refusal.state)}: " if model and refusal.state else ""
                raise OddsbookError(f"{spec.rules}: {at}{refusal}") from None
            exploration = Exploration(rules, wanted_by(spec))
            model = exploration.walked(
                sys.maxsize if rules.has("sees") or len(spec.players or ()) == 2 else refusal.state + 1
            )
            raise exploration.explained(refusal, exploration.answered(model)) from None

"""A custom game: its rules file, who plays it, and what is asked about it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, PrivateAttr, WithJsonSchema

from oddsbook.config import values
from oddsbook.config.claims import Claim, quantity_problem
from oddsbook.config.experiment import ExperimentSpec, meaning_of_key
from oddsbook.config.fields import NUMBER, NUMBERS, Line, PositiveCount, parsed, schema_of_words
from oddsbook.config.problems import Problem, refuse
from oddsbook.config.python_source import arguments_of, defines
from oddsbook.config.questions import Question, read_questions
from oddsbook.config.rules_spec import PLAYING_FUNCTIONS, FunctionName, RulesSpec
from oddsbook.config.spec import Spec, Workload
from oddsbook.exact.addresses import name_in
from oddsbook.exact.quantity import Glossary, Quantity
from oddsbook.model.quantities import (
    BOUNDED_QUANTITIES,
    EQUILIBRIUM_QUANTITIES,
    PLAY_QUANTITIES,
    PLAYER_QUANTITIES,
    PLAYER_RULE_QUANTITIES,
    SOLO_RULE_QUANTITIES,
)
from oddsbook.support.errors import did_you_mean

if TYPE_CHECKING:
    from oddsbook.model.solution import Solution

MOST_PROVED_DIGITS = 1_000
QUANTITIES = PLAY_QUANTITIES | SOLO_RULE_QUANTITIES
EVERY_QUANTITY = (
    QUANTITIES | PLAYER_QUANTITIES | PLAYER_RULE_QUANTITIES | EQUILIBRIUM_QUANTITIES | BOUNDED_QUANTITIES
)
# Names that files and addresses already use.
_RESERVED = ("formula", "formulas", "policy", "quantities", "rules", "states", "sweep")
_proved_digits = partial(values.digit_count, most=MOST_PROVED_DIGITS)


def is_reserved(name: str) -> bool:
    return name.lower() in (*EVERY_QUANTITY, *_RESERVED)


def read_players(raw: Any) -> list[str]:
    names = [values.line(name, most=40) for name in raw] if isinstance(raw, list) else []
    if not names or not all(names):
        raise ValueError(f"expected a list of names, as in [A, B] or [You], found {values.shown(raw)}")
    if len({name.lower() for name in names}) < len(names):
        raise ValueError("expected names that differ by more than letter case")
    return names


def _interval(raw: Any) -> list[Fraction]:
    ends = [values.number(end) for end in raw] if isinstance(raw, list) else []
    if len(ends) != 2 or ends[0] > ends[1]:
        raise ValueError(f"expected the least and the most, as in [0, 1], found {values.shown(raw)}")
    return ends


class CustomSpec(RulesSpec):
    family = "custom"
    rule = "solve_dp"
    has_model = True
    family_glossary = QUANTITIES
    swept_keys = ("goal",)
    keys_beside_play = (
        *("rules", "max_states", "max_megabytes", "meaning", "features", "ask", "headline"),
        *("proved_digits", "future_rewards", "play"),
    )

    goal: Annotated[
        str, parsed(lambda raw: values.word(raw, ("max", "min"))), schema_of_words("max", "min")
    ] = Field("max", description="`max` seeks the highest expected total reward, and `min` the lowest")
    players: Annotated[list[str], parsed(read_players), WithJsonSchema({"type": "array"})] | None = Field(
        None,
        description="Their names, as in `[A, B]`. With several, the file has `player`. It may have `sees`",
    )
    features: FunctionName | None = Field(
        None, description="A function that names a state's features. Default: the parts of the state"
    )
    ask: Annotated[dict[str, Any], parsed(read_questions), WithJsonSchema({"type": "object"})] | None = Field(
        None, description="More questions by name, each answered under the best play"
    )
    headline: Line = Field(
        "value", description="The quantity or table entry that the summary and sweeps give"
    )
    proved_digits: Annotated[int, parsed(_proved_digits), WithJsonSchema(NUMBER)] | None = Field(
        None, description="In place of exact values, prove bounds that agree to so many digits"
    )
    future_rewards: Annotated[list[Fraction], parsed(_interval), WithJsonSchema(NUMBERS)] | None = Field(
        None, description="For endless states: the least and the most that the rest of any game is worth"
    )
    play: FunctionName | None = Field(
        None, description="Your own simulation of one game, which tests the rules"
    )
    max_states: PositiveCount = Field(3_000_000, description="States at which the search gives up")
    max_megabytes: PositiveCount = Field(4_000, description="Memory, in MB, at which the search gives up")

    # The quantities that only running a program tells: the keys of its dict, and those of its players.
    _learnt: Glossary | None = PrivateAttr(None)

    @property
    def may_be_estimated(self) -> bool:
        """False only if it surely has `moves`, and so is no program. Otherwise the loaded file tells."""
        live = getattr(self.source, "live", None)
        return not (defines(self.source, "moves") if live is None else hasattr(live, "moves"))

    @property
    def known_glossary(self) -> Glossary | None:
        return None if self._learnt is None and self.may_be_estimated else self.glossary

    def is_same_game(self, other: Self, claim: Mapping[str, Any]) -> bool:
        """A claim on a question also rests on the parameters that only the question takes."""
        if name := name_in(self.questions, claim.get("quantity", "")):
            question = self.questions[name]
            taken = arguments_of(self.source, (*PLAYING_FUNCTIONS, question.function, question.given or ""))
            compared = self.parameters | other.parameters if taken is None else taken
            if any(self.parameters.get(key) != other.parameters.get(key) for key in compared):
                return False
        return super().is_same_game(other, claim)

    def as_experiment(self) -> ExperimentSpec:
        keys = ("rules", "source", "parameters", "files", "meaning")
        return ExperimentSpec.model_construct(**{key: getattr(self, key) for key in keys})

    def as_solved(self, solution: "Solution") -> Spec:
        if isinstance(solution.certificate, dict) and "reason" in solution.certificate:
            return self.as_experiment().as_solved(solution)
        if self._learnt is not None:
            return self
        solved, learnt = self.model_copy(), {}
        questions = getattr(getattr(solution, "model", None), "questions", {})
        for name in (name for name in solution.quantities if name not in self.glossary):
            is_chance = name in questions and questions[name].kind == "chance"
            own = Quantity(meaning_of_key(name, is_chance), is_average=True, is_chance=is_chance)
            learnt[name] = PLAYER_QUANTITIES.get(name, own)
        solved._learnt = learnt
        return solved

    @property
    def questions(self) -> dict[str, Question]:
        return self.ask or {}

    @property
    def assumption(self) -> str:
        return "if `future_rewards` is true" if self.future_rewards else ""

    @property
    def never_ends(self) -> bool:
        return any(question.long_run for question in self.questions.values())

    def settle(self) -> Iterator[Problem]:
        if problems := list(super().settle()):
            yield from problems
            return
        for name, question in self.questions.items():
            if is_reserved(name):
                yield Problem(("ask", name), "is the name of a built-in quantity or table. Choose another")
            if self.never_ends and not question.long_run:
                yield Problem(("ask", name), "needs a game that ends, and `long_run` one that never does")
            if self.future_rewards and question.kind == "total":
                yield Problem(("ask", name), "cannot be bounded: `future_rewards` limits only the rewards")
        if self.future_rewards and not self.proved_digits:
            yield Problem(("future_rewards",), "needs `proved_digits`: an endless game gets bounds")
        if self.never_ends:
            for key in ("players", "proved_digits", "play"):
                if getattr(self, key):
                    yield Problem((key,), "does not go with a `long_run` question")
            if self.headline.lower() == "value":
                self.headline = next(iter(self.questions))
        is_question = self.headline.lower() in map(str.lower, self.questions)
        tables_too = self.never_ends or (is_question and not self.players and not self.proved_digits)
        is_known = self.known_glossary or name_in(self.glossary, self.headline)
        if is_known and (message := quantity_problem(self.glossary, self.headline, tables_too)):
            yield Problem(("headline",), message)

    @property
    def glossary(self) -> Glossary:
        glossary = QUANTITIES | {name: question.quantity for name, question in self.questions.items()}
        if self.players:
            glossary |= PLAYER_QUANTITIES
        if len(self.players or ()) > 1:
            glossary |= PLAYER_RULE_QUANTITIES
        if len(self.players or ()) == 2:
            glossary |= EQUILIBRIUM_QUANTITIES
        if self.proved_digits:
            glossary |= BOUNDED_QUANTITIES
        glossary |= self._learnt or {}
        if self.meaning:
            glossary["value"] = replace(glossary["value"], meaning=self.meaning)
        return glossary

    def glossary_for(self, solution: "Solution", swept: Sequence[object] = ()) -> Glossary:
        from oddsbook.config.meanings import fitted

        return fitted(self, solution, swept)

    @property
    def lower_is_better(self) -> bool:
        return self.goal == "min" and self.headline.lower() == "value"

    def workload(self) -> Workload:
        # The size is unknown until the rules are explored, so the limits stand in for it.
        return Workload(self.max_megabytes, seconds=self.max_states / 20_000)

    def record(self) -> dict[str, Any]:
        record = super().record()
        if self.ask:
            record["ask"] = {
                name: {key: text for key, text in asked if text} for name, asked in self.ask.items()
            }
        return record


class StrategyClaim(Claim):
    strategy: FunctionName = Field(
        description="A function of the state in the rules file. It returns a move, or `{move: chance}`"
    )
    player: Line | None = Field(None, description="With `players`: who plays it")


def read(spec: CustomSpec, raw: Any) -> dict[str, Any]:
    claim = StrategyClaim.read(raw)
    if spec.never_ends:
        raise refuse("strategy", "needs a game with choices, and `long_run` one without")
    record = {"strategy": claim.strategy, "source": claim.source}
    if not spec.players:
        if claim.player:
            raise refuse("player", "applies only to a game with `players`")
        return record
    if not claim.player and len(spec.players) == 1:
        return {"player": spec.players[0]} | record
    if not claim.player:
        raise refuse("player", f"is required. {did_you_mean('', spec.players)}")
    for name in spec.players:
        if name.lower() == claim.player.lower():
            return {"player": name} | record
    raise refuse("player", f"unknown player {claim.player!r}. {did_you_mean(claim.player, spec.players)}")


SPEC = CustomSpec

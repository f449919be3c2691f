"""Turns a rules file into a model: its states and moves, and all that its other functions say about them."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from oddsbook.config.questions import Question as Asked
from oddsbook.frontends.loading import NO_MOVE, Hook, LoadedRules
from oddsbook.frontends.rules import answers
from oddsbook.frontends.rules.features import Namer, described_parts, described_view
from oddsbook.frontends.rules.floats import FloatWatch
from oddsbook.frontends.rules.labels import label
from oddsbook.frontends.rules.moves import Reader, choosers, own_choices
from oddsbook.frontends.rules.part_names import view_names
from oddsbook.frontends.rules.walk import Offer, Settings, Walk
from oddsbook.model.builder import in_canonical_order, with_unexplored
from oddsbook.model.model import MOST_NAMED, OVER, ClaimedStrategy, Marks, Model, Question, Refusal
from oddsbook.model.normal_form import is_matrix
from oddsbook.support.errors import OddsbookError

_NO_OFFER = Offer(OVER, ())


class Wanted(NamedTuple):
    """What the config asks of a file. A claim is a function's name and a player's number."""

    settings: Settings
    features: str | None = None
    questions: Mapping[str, Asked] = {}
    claims: Sequence[tuple[str, int]] = ()
    # Functions that are not called, but may take parameters.
    spare: Sequence[str] = ()


class Said(Sequence[str]):
    """A text for each of some things, made when it is read."""

    def __init__(self, say: Callable[[Any], str], things: Sequence[Any]) -> None:
        self._say, self._things = say, things

    def __len__(self) -> int:
        return len(self._things)

    def __getitem__(self, number: Any) -> Any:
        return self._say(self._things[number])

    def __iter__(self) -> Iterator[str]:
        return map(self._say, self._things)


class Labels(Said):
    """They keep the user's own `states` and, with secrets, the `views` of the information sets."""

    def __init__(self, states: Sequence[Any], offers: Sequence[Offer], views: Sequence[Any] = ()) -> None:
        super().__init__(label, states)
        self.states, self._offers, self.views = states, offers, views

    def moves(self, state: int) -> tuple[Any, ...]:
        """As the rules name them."""
        return self._offers[state].names


def summary_of(function: Any) -> str:
    """The first paragraph of its docstring."""
    text = inspect.getdoc(function) if inspect.isfunction(inspect.unwrap(function)) else ""
    return " ".join((text or "").split("\n\n")[0].split())


def _needs_histories(model: Model) -> bool:
    """In an equilibrium of several rounds, play may depend on how a state was reached."""
    is_whole = model.seats == 2 and model.explored is None and model.simultaneous
    return bool(is_whole) and not model.has_one_value and not is_matrix(model)


class Exploration:
    def __init__(self, rules: LoadedRules, wanted: Wanted, reader: Reader | None = None) -> None:
        self.rules, self.wanted, self.walk = rules, wanted, Walk(rules, wanted.settings, reader)
        players = wanted.settings.players
        self._sees = rules.hook("sees", ("state", "player")) if players and rules.has("sees") else None
        asked = (
            name for question in wanted.questions.values() for name in (question.function, question.given)
        )
        names = [
            wanted.features,
            *asked,
            *(name for name, _ in wanted.claims),
            *filter(rules.has, wanted.spare),
        ]
        self.hooks = {name: rules.hook(name) for name in names if name}
        self._namer = Namer.of(rules.source_of("moves"))
        # By the model's numbers, which with secrets are those of the tree's nodes.
        self._states: Sequence[Any] = self.walk.states
        self._offers: Sequence[Offer] = self.walk.offers
        self._views: list[Any] = []

    def walked(self, most_states: int) -> Model:
        """The states and moves alone. Those found beyond the first `most_states` have no moves yet."""
        walk = self.walk
        walk.extend(most_states)
        model = with_unexplored(in_canonical_order(walk.builder.model()), len(walk.states))
        self._states, self._offers = walk.states, walk.offers
        if waiting := len(walk.states) - len(walk.offers):
            self._states, self._offers = list(walk.states), walk.offers + [_NO_OFFER] * waiting
        return replace(model, labels=Labels(self._states, self._offers), description=self.rules.docstring)

    def answered(self, model: Model) -> Model:
        """With the game tree if there are secrets, and what the questions and the claimed strategies say."""
        if model.explored:
            if self._sees:
                raise OddsbookError(
                    "`future_rewards` does not go with `sees`: hidden information needs a finite game."
                )
            waiting = range(model.explored, len(model))
            model = replace(
                model, frontier=np.array([s for s in waiting if self.walk.is_in_play(s)], np.int32)
            )
        if self._sees or _needs_histories(model):
            model = self._unfolded(model)
        return replace(
            model,
            words=Said(self._namer.words, self._states),
            questions={name: self._question(model, asked) for name, asked in self.wanted.questions.items()},
            claims=[self._claim(model, self.hooks[name], player) for name, player in self.wanted.claims],
        )

    def with_features(self, model: Model) -> Model:
        """The user's own are asked for only where there is a choice, and are then the state's words."""
        states, choices = self._states, np.flatnonzero(model.move_counts > 1).data
        if model.has_secrets:
            return model
        if not self.wanted.features or not choices:
            numbers = chain(choices, np.flatnonzero(model.move_counts == 1).data)
            described = ((number, self._namer.features(states[number])) for number in numbers)
            return replace(model, features=answers.feature_marks(described, len(model)))
        hook, read = self.hooks[self.wanted.features], partial(answers.read_features, self.wanted.features)
        own = answers.feature_marks(
            ((n, answers.answer_of(hook, read, states[n])) for n in choices), len(model)
        )
        model, plain = replace(model, features=own), model.words

        def words(state: int) -> str:
            return described_parts(model.features_at(state).items()) or plain[state]

        return replace(model, words=Said(words, range(len(model))))

    def for_the_page(self, model: Model) -> Model:
        """With the writer's words for states, and whose turn it is where there is only one move.

        No answer depends on either, so a function may have nothing to say of a state.
        """
        if len(model.targets) > MOST_NAMED:
            return model

        def marks(name: str, read: Callable[[Any], Any], are_asked: Iterable[Any]) -> Marks:
            hook, states = self.rules.hook(name), zip(self._states, are_asked, strict=True)
            return answers.marks_of(
                answers.answer_if_any(hook, read, state) if is_asked else None for state, is_asked in states
            )

        def words(answer: Any) -> str | None:
            return str(answer) if isinstance(answer, str) else None

        def mover(named: Any) -> int | None:
            return who[0] if len(who := choosers(named, model.players)) == 1 else None

        with suppress(OddsbookError):  # The file has no such function, or a helper has that name.
            model = replace(model, state_words=marks("state_words", words, [True] * len(model)))
        if model.seats > 1 and not model.has_secrets:
            model = replace(model, movers=marks("player", mover, model.move_counts == 1))
        return model

    def _unfolded(self, model: Model) -> Model:
        """Without `sees`, each player sees the whole state."""
        from oddsbook.frontends.trees import unfold  # SciPy is slow to import, and each second walk would.

        states, offers, names = self._states, self._offers, view_names(self.rules.source_of("sees"))
        views = answers.Views(self._sees, model.players) if self._sees else None
        try:
            tree = unfold(
                model,
                lambda state, player: views.number(states[state], player) if views else state,
                lambda view: (
                    described_view(views.seen[view], names)
                    if views
                    else (self._namer.words(states[view]), {})
                ),
                self.wanted.settings.max_states,
            )
        except Refusal as refusal:
            raise self.explained(refusal) from None
        self._views = [(views.seen if views else states)[view] for view in tree.views]
        self._states, self._offers = [states[s] for s in tree.states], [offers[s] for s in tree.states]
        return replace(tree.model, labels=Labels(self._states, self._offers, self._views))

    def _reading(self, function: str, kind: str, state: Any) -> Callable[[Any], Any]:
        if kind == "total":
            return partial(self.walk.reader.amount, self.hooks[function], state)
        return partial(answers.read_flag if kind == "chance" else answers.read_key, function)

    def _marks(self, model: Model, function: str, kind: str) -> Marks:
        is_asked = model.is_over.copy() if kind == "final" else np.ones(len(model), bool)
        is_asked[model.explored or len(model) :] = False
        given = (
            answers.answer_if_any(self.hooks[function], self._reading(function, kind, state), state)
            if is_wanted
            else None
            for state, is_wanted in zip(self._states, is_asked.tolist(), strict=True)
        )
        return answers.marks_of(given) if kind in ("chance", "total") else answers.key_marks(given)

    def _question(self, model: Model, asked: Asked) -> Question:
        condition = self._marks(model, asked.given, "chance") if asked.given else None
        return Question(
            asked.kind, asked.function, self._marks(model, asked.function, asked.kind), asked.given, condition
        )

    def _decision(self, model: Model, state: int, player: int) -> tuple[Any, tuple[Any, ...]]:
        """What the player sees, and picks from."""
        menu, names = self._offers[state]
        choices = own_choices(names, menu.choosers)[menu.choosers.index(player)]
        if model.set_of is None:
            return self._states[state], choices
        return self._views[model.set_of[state, model.menu(state).choosers.index(player)]], choices

    def _claim(self, model: Model, hook: Hook, player: int) -> ClaimedStrategy:
        mixes: dict[tuple[Any, ...], int] = {}
        mix_of, floats = np.full(len(model), -1, np.int32), FloatWatch(hook)
        for state in np.flatnonzero(model.chooses(player)).tolist():
            seen, choices = self._decision(model, state, player)
            mix = (
                answers.answer_if_any(hook, partial(answers.read_mix, floats, seen, choices), seen)
                if len(choices) > 1
                else {0: 1}
            )
            if mix:
                mix_of[state] = mixes.setdefault(tuple(mix.items()), len(mixes))
        summary = summary_of(self.rules.namespace[hook.name])
        return ClaimedStrategy(hook.name, player, summary, list(map(dict, mixes)), mix_of)

    def explained(self, refusal: Refusal, model: Model | None = None) -> OddsbookError:
        """With the user's line. If a function gave no answer, it is asked again, to say why."""
        state, hook = self._states[refusal.state], self.walk.moves
        if model and refusal.function:
            hook = self.hooks.get(refusal.function) or self.rules.hook(refusal.function)
            if refusal.player is not None:
                state, choices = self._decision(model, refusal.state, refusal.player)
                answers.answer_of(hook, partial(answers.read_mix, FloatWatch(hook), state, choices), state)
            for asked in self.wanted.questions.values():
                if refusal.function in (asked.function, asked.given):
                    kind = asked.kind if refusal.function == asked.function else "chance"
                    answers.answer_of(hook, self._reading(refusal.function, kind, state), state)
        move = NO_MOVE if refusal.move is None else self._offers[refusal.state].names[refusal.move]
        return OddsbookError(f"{hook.place(state, move=move)}: in state {label(state)}: {refusal}")

"""Reads a claimed poker strategy, and judges it by what a best reply wins against it."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Annotated, Any, ClassVar

from flint import fmpq
from pydantic import Field, WithJsonSchema

from oddsbook.config import values
from oddsbook.config.claims import Claim
from oddsbook.config.fields import NUMBER, NUMBERS, named_entries, parsed, schema_of_words
from oddsbook.config.problems import ConfigError, KeyPath, Problem, refuse, under
from oddsbook.errors import OddsbookError, did_you_mean
from oddsbook.games.poker.referee import Position, Referee, Strategy, Vector, best, following
from oddsbook.games.poker.spec import PokerSpec
from oddsbook.rational import to_fmpq
from oddsbook.solution import Solution

Chances = dict[str, list[Fraction]]
_CHANCES = {
    "description": "The chance of this action with each hand, or one chance for all",
    "anyOf": [NUMBERS, {"type": "object", "additionalProperties": NUMBER}],
}
_ACTIONS = {"^(check|fold|call|(bet|raise)( .+)?)$": _CHANCES}
_DECISIONS = {
    "type": ["object", "null"],
    "additionalProperties": {"type": "object", "patternProperties": _ACTIONS, "additionalProperties": False},
}


class StrategyClaim(Claim):
    key_patterns: ClassVar[Mapping[str, Any]] = _ACTIONS

    player: Annotated[str, parsed(lambda raw: values.word(raw, ("a", "b"))), schema_of_words("A", "B")] = (
        Field(description="A or B")
    )
    strategy: Annotated[Any, WithJsonSchema(_DECISIONS)] = Field(
        None, description="For single decisions: the actions so far, then an action, then each hand's chance"
    )


def _spelt(raw: Any) -> Any:
    """A mapping whose keys are written as the tree writes them: `Check,bet 0.5` as `check, bet 1/2`."""

    def action(typed: str) -> str:
        verb, _, size = typed.strip().partition(" ")
        try:
            return f"{verb} {values.number(size)}"
        except ValueError:
            return typed.strip()

    if not isinstance(raw, Mapping):
        return raw
    return {", ".join(map(action, str(key).split(","))): entry for key, entry in raw.items()}


def _chances(spec: PokerSpec, entries: dict[str, Any], path: KeyPath, problems: list[Problem]) -> Chances:
    chances = {}
    for action, raw in entries.items():
        try:
            listed = values.list_of(raw, values.probability)
            if len(listed) not in (1, spec.hands):
                raise ValueError(f"expected {spec.hands} chances, one for each hand, found {len(listed)}")
            chances[action] = listed * (spec.hands // len(listed))
        except ValueError as error:
            problems.append(Problem((*path, action), str(error)))
    return chances


def _completed(spec: PokerSpec, position: Position, given: Chances) -> Chances:
    """The most passive action that is not listed takes what the listed ones leave."""
    rest = [1 - sum(chances[hand] for chances in given.values()) for hand in range(spec.hands)]
    unlisted = [action for action in position.moves if action not in given]
    for hand, left in enumerate(rest):
        if left < 0 or (left and not unlisted):
            message = f"the chances of hand {hand + 1} at `{position.history}` add up to {1 - left}, not to 1"
            raise ConfigError([Problem((), message)])
    filled = given | {action: [Fraction(chance) for chance in rest] for action in unlisted[:1]}
    return {action: filled.get(action, [Fraction(0)] * spec.hands) for action in position.moves}


def read(spec: PokerSpec, raw: Any) -> dict[str, Any]:
    """An action's own key, such as `call`, holds wherever the player has that action."""
    referee, raw = Referee(spec), _spelt(raw)
    actions = list(dict.fromkeys(action for position in referee.positions for action in position.moves))
    claim = StrategyClaim.read(raw, other_keys=actions)
    player = "ab".index(claim.player)
    decisions = {position.history: position for position in referee.decisions(player)}
    problems: list[Problem] = []
    everywhere = _chances(spec, named_entries(raw, actions)[0], (), problems)
    own = [action for action in actions if any(action in at.moves for at in decisions.values())]
    for action in everywhere:
        if action not in own:
            message = f"is no action of {claim.player.upper()} in this game. {did_you_mean('', own)}"
            problems.append(Problem((action,), message))
    singles, faults = named_entries(_spelt(claim.strategy or {}), decisions)
    problems += under(("strategy",), ConfigError(faults))
    for history, entry in singles.items():
        entries, faults = named_entries(_spelt(entry), decisions[history].moves)
        problems += under(("strategy", history), ConfigError(faults))
        singles[history] = _chances(spec, entries, ("strategy", history), problems)
    if problems:
        raise ConfigError(problems)
    strategy: Strategy = {}
    for history, position in decisions.items():
        given = singles.get(history) or {a: everywhere[a] for a in position.moves if a in everywhere}
        if not given and any(referee.arrival(player, strategy, position)):
            choices = ", ".join(position.moves)
            raise refuse("strategy", f"says nothing about `{history}`. Give the chances of one of: {choices}")
        completed = _completed(spec, position, given)
        strategy[history] = {action: list(map(to_fmpq, chances)) for action, chances in completed.items()}
    texts = {h: {a: list(map(str, chances)) for a, chances in at.items()} for h, at in strategy.items()}
    return {"player": claim.player.upper(), "strategy": texts, "source": claim.source}


def judge(spec: PokerSpec, solution: Solution, claim: Mapping[str, Any]) -> dict[str, Any]:
    """`value` is net to A, as the game's is, when the opponent plays `best_reply`."""
    referee, player = Referee(spec), "AB".index(claim["player"])
    strategy = referee.strategy(player, claim["strategy"])
    reply: Strategy = {}

    def note_the_best(history: str, worths: dict[str, Vector]) -> Vector:
        most = best(history, worths)
        picks = [next(a for a in worths if worths[a][hand] == top) for hand, top in enumerate(most)]
        reply[history] = {action: [fmpq(int(pick == action)) for pick in picks] for action in worths}
        return most

    guaranteed = -referee.expected(1 - player, strategy, note_the_best)
    played = referee.expected(player, reply, following(strategy))
    if played != guaranteed:
        raise OddsbookError(f"The best reply concedes {guaranteed}, but playing it out gives {played}.")
    sign = -1 if player else 1
    loss = sign * to_fmpq(solution.quantities["value"]) - guaranteed
    return {
        "verdict": "suboptimal" if loss else "optimal",
        "value": sign * guaranteed,
        "loss": loss,
        "best_reply": {at.history: reply[at.history] for at in referee.decisions(1 - player)},
    }

"""Reads a claimed poker strategy, and judges it by what a best reply wins against it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated, Any, ClassVar, Literal

from flint import fmpq
from pydantic import Field, WithJsonSchema

from oddsbook.config import values
from oddsbook.config.claims import Claim
from oddsbook.config.fields import NUMBER, NUMBERS, named_entries, parsed, schema_of_words
from oddsbook.config.limits import count_entries
from oddsbook.config.problems import ConfigError, KeyPath, Problem, refuse, under
from oddsbook.exact.rational import to_fmpq
from oddsbook.families.poker.certificate import StoredStrategy
from oddsbook.families.poker.plain_game import PlainGame, Position, Strategy, Vector, best, following
from oddsbook.families.poker.spec import PokerSpec
from oddsbook.model.certificates import read_certificate
from oddsbook.model.solution import Solution
from oddsbook.results.verdicts import Verdict
from oddsbook.support.errors import OddsbookError, did_you_mean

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


def _spelt(spec: PokerSpec, key: Any) -> str:
    """A key as the tree writes it: `Check,bet 0.5` as `check, bet 1/2`. An only size has no name."""

    def action(typed: str) -> str:
        verb, _, rest = typed.strip().partition(" ")
        try:
            size = values.number(rest)
        except ValueError:
            return typed.strip()
        return (
            spec.wager_name(verb, size) if verb in ("bet", "raise") and size in spec.bets else typed.strip()
        )

    return ", ".join(map(action, values.key_name(key).split(",")))


def _entries(
    spec: PokerSpec, raw: Any, known: Iterable[str], path: KeyPath, problems: list[Problem]
) -> dict[str, tuple[KeyPath, Any]]:
    """The known keys of a mapping in the tree's spelling, each with its path as typed and its value."""
    if not isinstance(raw, Mapping):
        problems += under(path, ConfigError(named_entries(raw, known)[1]))
        return {}
    typed: dict[str, Any] = {}
    for key in raw:
        if (twin := typed.setdefault(_spelt(spec, key), key)) != key:
            problems.append(Problem((*path, str(key)), f"duplicate key: the same as `{twin}`. Keep one"))
    entries, unknown = named_entries({name: raw[key] for name, key in typed.items()}, known)
    problems += [Problem((*path, str(typed[str(fault.path[0])])), fault.message) for fault in unknown]
    return {name: ((*path, str(typed[name])), value) for name, value in entries.items()}


def _chance(raw: Any) -> Fraction:
    """A simple fraction that was printed from a float, as 0.6666666666666666, is read as that fraction."""
    typed = values.probability(raw)
    simple = typed.limit_denominator(10**5)
    is_printed_float = typed.denominator >= 10**13 and 10**20 % typed.denominator == 0
    return simple if is_printed_float and abs(simple - typed) <= simple / 10**14 else typed


def _by_hand(spec: PokerSpec, raw: Any) -> list[Fraction]:
    if isinstance(raw, Mapping):
        by_number = {values.whole(hand, 1): chance for hand, chance in raw.items()}
        if len(raw) != spec.hands or sorted(by_number) != list(range(1, spec.hands + 1)):
            raise ValueError(f"expected each hand from 1 to {spec.hands} once")
        raw = [by_number[hand] for hand in sorted(by_number)]
    listed = values.list_of(raw, _chance)
    if len(listed) not in (1, spec.hands):
        raise ValueError(f"expected {spec.hands} chances, one for each hand, found {len(listed)}")
    return listed * (spec.hands // len(listed))


def _chances(spec: PokerSpec, entries: dict[str, tuple[KeyPath, Any]], problems: list[Problem]) -> Chances:
    chances = {}
    for action, (path, raw) in entries.items():
        try:
            chances[action] = _by_hand(spec, raw)
        except ValueError as error:
            problems.append(Problem(path, str(error)))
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
    try:
        count_entries(spec.choices)
    except ValueError as error:
        raise ConfigError([Problem((), str(error))]) from None
    plain = PlainGame(spec)
    actions = list(dict.fromkeys(action for position in plain.positions for action in position.moves))
    problems: list[Problem] = []
    entries = _entries(spec, raw, [*StrategyClaim.model_fields, *actions], (), problems)
    shorthand = {key: entry for key, entry in entries.items() if key in actions}
    everywhere = _chances(spec, shorthand, problems)
    try:
        claim = StrategyClaim.read({key: value for key, (_, value) in entries.items() if key not in actions})
    except ConfigError as error:
        raise ConfigError(error.problems + problems) from None
    player = "ab".index(claim.player)
    decisions = {position.history: position for position in plain.decisions(player)}
    own = dict.fromkeys(action for position in decisions.values() for action in position.moves)
    for action, (path, _) in shorthand.items():
        if action not in own:
            message = f"is no action of {claim.player.upper()} in this game. {did_you_mean('', own)}"
            problems.append(Problem(path, message))
    singles = {}
    listed = {} if claim.strategy is None else claim.strategy
    for history, (path, entry) in _entries(spec, listed, decisions, ("strategy",), problems).items():
        singles[history] = _chances(
            spec, _entries(spec, entry, decisions[history].moves, path, problems), problems
        )
    if problems:
        raise ConfigError(problems)
    strategy: Strategy = {}
    for history, position in decisions.items():
        given = singles.get(history) or {a: everywhere[a] for a in position.moves if a in everywhere}
        if not given and plain.hands_at(player, strategy, position):
            choices = ", ".join(position.moves)
            raise refuse("strategy", f"says nothing about `{history}`. Give the chances of one of: {choices}")
        completed = _completed(spec, position, given)
        strategy[history] = {action: list(map(to_fmpq, chances)) for action, chances in completed.items()}
    texts = {h: {a: list(map(str, chances)) for a, chances in at.items()} for h, at in strategy.items()}
    return {"player": claim.player.upper(), "strategy": texts, "source": claim.source}


@dataclass(frozen=True)
class ClaimedStrategy:
    player: Literal["A", "B"]
    strategy: StoredStrategy


def judge(spec: PokerSpec, solution: Solution, claim: Mapping[str, Any]) -> Verdict:
    """`value` is net to A, as the game's is, when the opponent plays `best_reply`."""
    claimed = read_certificate(ClaimedStrategy, claim)
    plain, player = PlainGame(spec), "AB".index(claimed.player)
    strategy = plain.strategy(player, claimed.strategy)
    optimal = plain.solved_strategy(1 - player, solution.quantities)
    reply: Strategy = {}

    def note_the_best(history: str, worths: dict[str, Vector]) -> Vector:
        most = best(history, worths)
        # A tie, as where the claimed strategy never leads, goes to what optimal play does most.
        picks = []
        for hand, top in enumerate(most):
            tied = {a: optimal[history][a][hand] for a in worths if worths[a][hand] == top}
            picks.append(max(tied, key=tied.__getitem__))
        reply[history] = {action: [fmpq(int(pick == action)) for pick in picks] for action in worths}
        return most

    guaranteed = -plain.expected(1 - player, strategy, note_the_best)
    played = plain.expected(player, reply, following(strategy))
    if played != guaranteed:
        raise OddsbookError(f"The best reply concedes {guaranteed}, but playing it out gives {played}.")
    sign = -1 if player else 1
    loss = sign * to_fmpq(solution.quantities["value"]) - guaranteed
    best_reply = {at.history: reply[at.history] for at in plain.decisions(1 - player)}
    return Verdict.on_strategy(sign * guaranteed, loss, best_reply=best_reply)

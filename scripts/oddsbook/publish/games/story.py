"""What the article says of a game: its rules, and the best advice that is short enough to print."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from oddsbook.exact.rational import to_fraction, to_text
from oddsbook.frontends.rules.features import spoken
from oddsbook.model.short_rule import Action, Condition, ShortRule
from oddsbook.model.solved import Solved
from oddsbook.publish.games.cases import CaseTable, Plays, case_table
from oddsbook.publish.games.handout import Handout
from oddsbook.publish.games.tables import policy_name, source_name, states_in_file
from oddsbook.publish.text.numbers import Formatter
from oddsbook.publish.text.wording import feature_words
from oddsbook.results.stored import StoredGame
from oddsbook.solve.short_rules.choices import Choices, RulePlayer

# A rule that gives up more than this share of the value is no advice.
_MOST_LOSS = Fraction(1, 20)
# For the tables of all the players together: if they are whole, and if they are only a sample.
_MOST_WORDS, _WORDS_OF_A_SAMPLE = 180, 90
_MOST_LISTED_LINES = 80
_AGAINST_NUMBER = {
    ">=": "is {} or more",
    "<=": "is {} or less",
    ">": "is above {}",
    "<": "is below {}",
    "==": "is {}",
    "!=": "is not {}",
}
_AGAINST_FEATURE = {
    ">=": "is at least",
    "<=": "is at most",
    ">": "is more than",
    "<": "is less than",
    "==": "equals",
    "!=": "differs from",
}

Claims = Sequence[Mapping[str, Any]]


def _test_words(condition: Condition) -> str:
    feature, relation, number = spoken(condition.feature), condition.relation, Fraction(condition.number)
    if isinstance(condition.word, bool):
        return f"{feature} is {'true' if condition.word == (relation == '==') else 'false'}"
    if condition.other is None:
        return f"{feature} {_AGAINST_NUMBER[relation].format(condition.word or feature_words(number))}"
    offset = f" {'plus' if number > 0 else 'minus'} {abs(number)}" if number else ""
    return f"{feature} {_AGAINST_FEATURE[relation]} {spoken(condition.other)}{offset}"


def _move_words(action: Action) -> str:
    if action.pick == "named":
        # A bare number would run into the test before it, as in "If sticks is 3: 2".
        return f"choose {action.name}" if re.fullmatch(r"[-\d./]+", action.name) else action.name
    return f"{action.name.replace('#', 'N')}, with the {action.pick} N on offer"


def _gaps(choices: Choices, rule: ShortRule) -> tuple[list[bool], list[str]]:
    """Among the states that the rule meets: whether each line fits one that does not offer its move, and
    the moves made where no line applies."""
    offered = all(line.action.among(offer) is not None for line in rule.lines for offer in choices.offers)
    if offered and rule.lines and not rule.lines[-1].conditions:
        return [False] * len(rule.lines), []
    player = RulePlayer(choices)
    moves, lines = player.decided(rule)
    is_met = player.follow(moves).is_met
    passed_over = [
        bool((is_met & ((lines > number) | (lines < 0)) & player.fits(line)).any())
        for number, line in enumerate(rule.lines)
    ]
    return passed_over, sorted(
        {choices.offers[offer][0] for offer in np.unique(choices.offer_of[is_met & (lines < 0)])}
    )


def rule_lines(solved: Solved, player: int = 0) -> list[str]:
    """The short rule that the solver found, as in "If score is 20 or more: hold." Empty if there is none."""
    rule = next((stated.rule for stated in solved.certificate.rules if stated.player == player), None)
    if rule is None:
        return []
    (passed_over, fallbacks), said = _gaps(Choices(solved, player), rule), list[str]()
    for line, may_lack in zip(rule.lines, passed_over, strict=True):
        tests = " and ".join(map(_test_words, line.conditions))
        move = _move_words(line.action) + (", if you can" if may_lack and tests else "")
        if tests or may_lack:
            said.append(f"{'Otherwise, if' if said else 'If'} {tests or 'you can'}: {move}.")
        else:
            said.append(f"{'Otherwise' if said else 'Always'}: {move}.")
    if fallbacks:
        move = fallbacks[0] if len(fallbacks) == 1 else "the first move on offer, as policy.csv lists them"
        said.append(f"{'Otherwise' if said else 'Always'}: {move}.")
    return said


@dataclass(frozen=True)
class Rule:
    """A way to play in a few lines. It has none if it is a claim without a docstring."""

    lines: list[str]
    # In a game with proved digits, the least and the most that they can be.
    worth: Fraction
    loss: Fraction
    # Whether the worth is the player's chance of winning.
    is_chance: bool = False

    def said(self, is_exact: bool) -> list[str]:
        loss = ("" if is_exact else "at most ") + Formatter(4, "plain").about(self.loss)
        return self.lines + [f"This rule loses {loss} against the best play."] * bool(self.loss)


def _claimed_rules(claims: Claims, name: str | None) -> Iterator[Rule]:
    for claim in claims:
        ends = "may_never_end" not in claim and to_fraction(claim.get("ending_chance", 1)) == 1
        if "strategy" not in claim or "about" in claim or claim.get("player") != name or not ends:
            continue
        lines = [claim["description"]] if claim.get("description") else []
        if "loss_bounds" in claim:
            yield Rule(lines, to_fraction(claim["value_bounds"][0]), to_fraction(claim["loss_bounds"][1]))
        elif claim.get("loss") is not None:
            yield Rule(lines, to_fraction(claim["value"]), to_fraction(claim["loss"]))


def known_rules(solved: Solved, player: int, claims: Claims) -> list[Rule]:
    """From the one that loses least. In a tie, the writer's own comes first."""
    name = solved.model.players[player] if solved.model.players else None
    value, rules = to_fraction(solved.value_to(player)), list(_claimed_rules(claims, name))
    if lines := rule_lines(solved, player):
        worth = solved.quantities.get("simple_rule_value")
        worth = solved.quantities["player_rule_values"][name] if worth is None else worth
        rules.append(Rule(lines, worth, abs(value - worth)))
    return sorted(rules, key=lambda rule: (rule.loss, not rule.lines))


def best_rule(solved: Solved, player: int, claims: Claims = ()) -> Rule | None:
    """The rule that loses least, unless it has no words or loses much."""
    best, value = next(iter(known_rules(solved, player, claims)), None), to_fraction(solved.value_to(player))
    if not best or not best.lines or best.loss > _MOST_LOSS * abs(solved.as_told(player, value)):
        return None
    worth, model = solved.as_told(player, best.worth), solved.model
    is_chance = model.is_won_or_lost and not model.minimises and (player == 0 or worth != best.worth)
    return replace(best, worth=worth, is_chance=is_chance)


@dataclass(frozen=True)
class Seat:
    """How one player should play, or several who play alike. The one player may have no name."""

    names: list[str]
    rule: Rule | None
    table: CaseTable | None
    # The name of the figure that would map the moves.
    figure: str


def seats(solved: Solved, claims: Claims = ()) -> list[Seat]:
    """Of the players who ever choose. A rule stands in for the table, unless there are secrets or mixes."""
    model, found = solved.model, list[Seat]()
    choosers = [
        player for player in range(model.seats) if model.chooses(player).any() and solved.has_best_play
    ]
    for player in choosers:
        rule, table = best_rule(solved, player, claims), None
        if not rule or model.has_secrets or solved.strategy.mixes:
            table = case_table(solved, player, _MOST_WORDS // len(choosers))
            if not table.is_whole:
                table = case_table(solved, player, _WORDS_OF_A_SAMPLE // len(choosers))
            if not table.rows:
                continue
        seat = Seat(list(model.players[player : player + 1]), rule, table, policy_name(model, player))
        # Players play alike if they have one table, and one rule that is optimal or worth the same to both.
        said = [
            (own.rule and (own.rule.lines, own.rule.loss and own.rule), own.table) for own in (*found, seat)
        ]
        if said[-1] in said[:-1]:
            found[said.index(said[-1])].names.extend(seat.names)
        else:
            found.append(seat)
    return found


def equilibrium_lines(solved: Solved) -> Iterator[str]:
    if not (handout := Handout.of(solved)):
        return
    for number, equilibrium in enumerate(handout.equilibria):
        parts = []
        for player, (name, payoff) in enumerate(zip(handout.players, equilibrium["payoffs"], strict=True)):
            mix = (
                own if chance == 1 else f"{own} ({to_text(chance)})"
                for own, chance in handout.mix(number, player).items()
            )
            parts.append(f"{name} plays {' / '.join(mix)} and gets {to_text(payoff)}")
        yield f"Equilibrium {number + 1}: {'; '.join(parts)}"
    yield from (f"A continuum joins {', '.join(map(str, numbers))}." for numbers in handout.continua)


def strategy_words(solved: Solved, claims: Claims = ()) -> str:
    """How to play, as plain text. `claims` are the judged ones. It is empty if nobody ever chooses."""
    numbers, lines = Formatter(4, "plain"), []

    def played(plays: Plays) -> str:
        return ", ".join(
            name if chance == 1 else f"{name} ({numbers.short(chance)})" for name, chance in plays
        )

    if not solved.has_best_play:
        return "\n".join(equilibrium_lines(solved))
    for seat in seats(solved, claims):
        own = seat.rule.said(solved.is_exact) if seat.rule else []
        if table := seat.table:
            for words, cells in table.rows:
                headed = zip(table.columns or [""], cells, strict=True)
                own += [
                    f"{'; '.join(filter(None, (head, words)))} -> {played(cell)}"
                    for head, cell in headed
                    if cell
                ]
            own += [] if table.is_whole else ["These are the commonest cases. The policy table has them all."]
        lines += [f"{' and '.join(seat.names)}:", *(f"  {line}" for line in own)] if seat.names else own
    return "\n".join(lines)


@dataclass
class Story:
    """What the blocks in report/blocks.md.j2 ask of a game."""

    game: StoredGame
    solved: Solved

    @property
    def paragraphs(self) -> list[list[str]]:
        """Of the rules. The lines of a paragraph flow together, except the items of a list."""
        model = self.solved.model
        paragraphs = filter(str.strip, [*re.split(r"\n\s*\n", model.description), *model.remarks])
        return [
            [" ".join(line.split()) for line in re.split(r"\n(?=\s*(?:[-*•]|\d+[.)]) )", p)]
            for p in paragraphs
        ]

    @property
    def source(self) -> str:
        return f"tables/{source_name(self.game.spec)}"

    @property
    def listing(self) -> list[str]:
        """The code of a short rules file after its docstring, with no two blank lines in a row."""
        source = getattr(self.game.spec, "source", "")
        if not self.source.endswith(".py") or not source:
            return []
        module = ast.parse(source)
        skipped = module.body[0].end_lineno if ast.get_docstring(module) else 0
        lines = re.sub(r"\n\s*\n", "\n\n", "\n".join(source.split("\n")[skipped:])).strip("\n").split("\n")
        return lines if len(lines) <= _MOST_LISTED_LINES else []

    @cached_property
    def handout(self) -> Handout | None:
        return Handout.of(self.solved)

    @cached_property
    def seats(self) -> list[Seat]:
        return seats(self.solved, self.game.claims)

    @property
    def is_boxed(self) -> bool:
        """Whether the strategy is a small mixed one."""
        tables = [seat.table for seat in self.seats if seat.table and seat.table.is_whole]
        return self.solved.is_exact and len(tables) == len(self.seats) and any(t.has_mixes for t in tables)

    @cached_property
    def maps(self) -> dict[str, str]:
        """The figures that stand in for tables which are too long to print, with their captions."""
        model, captions = self.solved.model, self.game.records["plots"]["captions"]
        names = [seat.figure for seat in self.seats if seat.table and not seat.table.is_whole]
        is_mixed = model.has_secrets or model.simultaneous
        return {} if is_mixed else {name: captions[name] for name in names if name in captions}

    @property
    def picture(self) -> str | None:
        """The figure that says most, unless none says anything or the strategy has shown one."""
        asked = [f"ask_{name}" for name in self.solved.model.questions]
        headline = [name for name in asked if name.lower() == f"ask_{self.game.spec.headline}".lower()]
        own = [seat.figure for seat in self.seats]
        names = [*headline, "best_replies", *own, "states", "tree", *asked, "reward_distribution", "policy"]
        captioned = (name for name in names if name in self.game.records["plots"]["captions"])
        return None if self.maps else next(captioned, None)

    @property
    def sheet(self) -> str:
        """The file that holds the strategy."""
        return "tables/strategy.csv" if self.solved.model.has_secrets else "tables/policy.csv"

    @property
    def sheet_is_whole(self) -> bool:
        model = self.solved.model
        return model.has_secrets or bool(states_in_file(self.solved)[model.move_counts > 1].all())


def facts(game: StoredGame) -> Story:
    assert isinstance(game.solution, Solved)
    return Story(game, game.solution)

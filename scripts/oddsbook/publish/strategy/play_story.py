"""The facts that choose the sentences about one player's strategy."""

from dataclasses import dataclass

import numpy as np

from oddsbook.model.features import ShortRule
from oddsbook.model.flows import Flags
from oddsbook.model.rule_play import RulePlayer
from oddsbook.publish.strategy import tables
from oddsbook.publish.strategy.maps import BestMoveMap, best_move_map
from oddsbook.publish.strategy.playbook import Decision, Playbook
from oddsbook.publish.strategy.rule_words import Sentence, sentences
from oddsbook.publish.strategy.spans import Span, spans
from oddsbook.publish.strategy.tables import StateTable, WorkedStep

# A map that leaves more of the choices open than this explains is not worth its room.
_LEAST_EXPLAINED = 0.5


@dataclass(frozen=True)
class RuleStory:
    """The exceptions are the rule's mistakes in the states that it meets once they are all mended."""

    sentences: list[Sentence]
    # Whether it meets a state to which no line applies.
    falls_through: bool
    is_best_everywhere: bool
    exception_count: int
    exceptions: StateTable
    # The rule's own move in each row of `exceptions`.
    exception_moves: list[int]


@dataclass(frozen=True)
class PlayStory:
    start: Decision
    table: StateTable
    step: WorkedStep | None
    rule: RuleStory | None = None
    # The best move along one feature, where that settles most of it.
    spans: list[Span] | None = None
    map: BestMoveMap | None = None
    closest: StateTable | None = None
    tie_states: int = 0
    # A decision with a move that loses nothing, and yet must not be kept to.
    stalling: Decision | None = None


def play_story(book: Playbook) -> PlayStory:
    choices, table = book.choices, tables.main_table(book)
    if not len(choices):
        step = tables.worked_step(book, table.rows) if table.rows else None
        return PlayStory(book.decision(0), table, step)
    closest, best_map = tables.closest_decisions(book), best_move_map(book)
    rule = rule_story(book, book.rule) if book.rule else None
    stalls = np.flatnonzero(choices.over_moves(np.logical_or, (choices.losses == 0) & ~choices.is_best))
    return PlayStory(
        book.decision(0),
        table,
        tables.worked_step(book, closest.rows + table.rows),
        rule,
        spans(choices) if rule is None or rule.exception_count else None,
        best_map if best_map and best_map.explained >= _LEAST_EXPLAINED and best_map.is_readable else None,
        closest if closest.rows else None,
        int((choices.over_moves(np.add, choices.is_best.astype(np.int32)) > 1).sum()),
        book.decision(int(choices.states[stalls[0]])) if len(stalls) else None,
    )


def rule_story(book: Playbook, rule: ShortRule) -> RuleStory:
    choices, player = book.choices, RulePlayer(book.choices)
    moves, lines = player.decided(rule)
    errs, mended = player.mistakes(moves), player.corrected(moves)
    is_met = player.follow(moves).is_met | mended.is_met
    rows = np.flatnonzero(errs & mended.is_met)
    count, is_whole = len(rows), len(rows) <= tables.MOST_ROWS_WHOLE
    if not is_whole:
        costs = choices.visits[rows] * choices.losses[choices.first_moves[rows] + moves[rows]]
        rows = rows[tables.highest(costs, tables.ROWS_OF_A_SELECTION)]
    exceptions = tables.state_table(book, choices.states[rows], is_whole)
    own_moves = moves[np.searchsorted(choices.states, [row.state for row in exceptions.rows])]
    return RuleStory(
        sentences(rule, _passed_over(player, rule, is_met)),
        bool((is_met & (lines < 0)).any()),
        not errs.any(),
        count,
        exceptions,
        own_moves.tolist(),
    )


def _passed_over(player: RulePlayer, rule: ShortRule, is_met: Flags) -> frozenset[int]:
    """The lines that fit a state that the rule meets, in which their move is not on offer."""
    _, lines = player.decided(rule)
    return frozenset(
        number
        for number, line in enumerate(rule.lines)
        if (is_met & ((lines > number) | (lines < 0)) & player.fits(line)).any()
    )

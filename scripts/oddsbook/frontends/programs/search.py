"""Finds a program's states, breadth first. It begins again whenever the machine has learnt something."""

import math
import sys
import time
import traceback
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np

from oddsbook.frontends.loading import LoadedRules
from oddsbook.frontends.programs import generators
from oddsbook.frontends.programs.cards import is_immutable
from oddsbook.frontends.programs.decisions import chosen_by
from oddsbook.frontends.programs.linear import NeedsItsOrder, NotACounter
from oddsbook.frontends.programs.machine import (
    LEFT_OUT,
    OVER,
    START,
    BadResult,
    Decision,
    Endless,
    Machine,
    Node,
    Step,
)
from oddsbook.frontends.programs.run import PATIENCE, RUN, OutOfReach, Restart
from oddsbook.frontends.rules.features import in_words
from oddsbook.frontends.rules.labels import label
from oddsbook.frontends.rules.moves import menu_of
from oddsbook.frontends.rules.walk import LimitReached, Settings
from oddsbook.model import model as models
from oddsbook.model.builder import Builder, Named, in_canonical_order, with_unexplored
from oddsbook.model.model import MOST_NAMED, Menu, Model
from oddsbook.support.errors import OddsbookError, did_you_mean
from oddsbook.support.memory import peak_megabytes, require_room
from oddsbook.support.progress import Progress

# After so much of `Run.work`, a game without decisions is estimated.
MOST_WORK = 7_000_000
# Of processor time, for the work that is not counted, such as a slow call of the user's.
MOST_SECONDS = 18
# A game with decisions has no estimate, so its search goes on, unless it is this many steps deep.
MOST_STEPS = 2_500
_MOST_WAYS_NAMED = 40
_DRAW = Menu(("draw",))
# The next node's number, the reward, the numerator and denominator of the chance, and what was drawn.
_Way = tuple[int, Any, Any, int, Any]


class TooManyStates(LimitReached):
    def __init__(self, obstacle: OutOfReach) -> None:
        super().__init__(obstacle.fault, obstacle.fault)
        self.obstacle = obstacle


@dataclass
class Graph:
    """`ways_in` has the first step to each node, and `examples` one for each set of branches and reward."""

    model: Model
    nodes: list[Node]
    numbers: dict[Node, int]
    decisions: dict[int, Decision]
    ways_in: list[Step]
    examples: dict[tuple[int, Any], Step]

    def route(self, last: Step) -> list[Step]:
        """A shortest one from the start."""
        steps = [last]
        while number := self.numbers[steps[-1][0]]:
            steps.append(self.ways_in[number])
        return steps[::-1]


@lru_cache(maxsize=4096, typed=True)
def _said(*drawn: Any) -> str:
    def words(one: Any) -> str:
        match one:
            case ("below" | "above" as side, Fraction() | int() as point):
                return f"{side} {point}"
            case ("one of", tuple() as values):
                known = list(dict.fromkeys(map(in_words, values)))
                return (
                    " or ".join(known)
                    if len(known) < 3
                    else f"one of {', '.join(known[:3])}{', …' * (len(known) > 3)}"
                )
        return in_words(one)

    return ", ".join(map(words, drawn[:12])) + ", …" * (len(drawn) > 12)


def _may_be_a_stand_ins(error: BaseException) -> bool:
    """Whether a lazy card, a counter or an exact number may have caused it, where a plain value would not."""
    if isinstance(error, TypeError | AttributeError) or "read-only" in str(error):
        return True
    is_numpys = "numpy" in traceback.extract_tb(error.__traceback__)[-1].filename
    return is_numpys or (isinstance(error, IndexError) and "range" not in str(error))


@dataclass
class Search:
    """`symbolic` turns a number that may hold a formula's parameter into a rational function."""

    rules: LoadedRules
    machine: Machine
    settings: Settings
    is_patient: bool
    symbolic: Callable[[Any], Any] | None = None
    has_words: bool = False
    has_decisions: bool = False
    _menus: dict[Any, Menu] = field(default_factory=dict)
    _ways_in: list[Step] = field(default_factory=list)
    _examples: dict[tuple[int, Any], Step] = field(default_factory=dict)
    _lone_player: Any = None
    _depth: int = 0
    _deadlines: tuple[float, float] = (0, 0)

    def graph(self, most_states: int = sys.maxsize) -> Graph:
        """Raises `OutOfReach`, or the user's own error."""
        machine, source = self.machine, self.machine.surroundings.generators.source
        RUN.work, self._deadlines = 0, (time.monotonic() + MOST_SECONDS, time.process_time() + MOST_SECONDS)
        while True:
            try:
                with machine.surroundings.swapped(is_rewritten=True), chosen_by(machine.choose):
                    return self._walk(most_states)
            except NotACounter as finding:
                machine.demote(finding.counters)
            except NeedsItsOrder:
                machine.surroundings.runtime.sorts_in_full = True
            except Restart:
                pass
            except BadResult as bad:
                raise OddsbookError(
                    f"{self.rules.place(machine.line or None)}: `play` returned something else. {bad.fault}."
                ) from None
            except Endless as loop:
                place = self.rules.place_in(loop.code.co_filename, loop.code.co_firstlineno)
                raise OddsbookError(
                    f"{place}: in some games it loops {PATIENCE:,} times without a draw. Make that loop end, "
                    "or if it only prepares the game, move it out of `play`."
                ) from None
            except (OddsbookError, MemoryError):
                raise
            except (Exception, SystemExit) as error:
                is_ours = _may_be_a_stand_ins(error)
                if is_ours and machine.has_counted:
                    machine.has_counters = False
                    machine.demote([])
                elif is_ours and RUN.piles and not source.is_eager:
                    source.is_eager = True
                elif is_ours:
                    fault = f"with exact numbers it raises {type(error).__name__} ({error})"
                    raise OutOfReach(fault).with_traceback(error.__traceback__) from error
                else:
                    raise self.rules.raised(error, "`play`") from None

    def _seat(self, player: Any) -> int:
        players = self.settings.players
        if len(players) < 2:
            self._lone_player = player if self._lone_player is None else self._lone_player
            if player is None or player == self._lone_player:
                return 0
            names = f"{label(self._lone_player)}, {label(player)}"
            raise OddsbookError(
                f"{self.rules.file.name}: `decide` names several players. Add `players: [{names}]`."
            )
        if label(player) in players or (type(player) is int and 0 <= player < len(players)):
            return players.index(label(player)) if label(player) in players else int(player)
        raise OddsbookError(
            f"{self.rules.file.name}: `decide` has player={player!r}. {did_you_mean(label(player), players)}"
        )

    def _menu(self, decision: Decision) -> Menu:
        key = decision.player, decision.options, tuple(map(type, decision.options))
        if key not in self._menus:
            self._menus[key] = menu_of(decision.options, [self._seat(decision.player)], ())
        return self._menus[key]

    def _walk(self, most_states: int) -> Graph:
        machine, nodes, numbers, decisions = self.machine, [Node(START)], {Node(START): 0}, {}
        builder = Builder(self.settings.players, self.settings.minimises)
        progress, memory, outcomes = Progress("states found"), peak_megabytes(), 0
        machine.lead_ins, self._depth, deeper = {}, 0, 1
        self._ways_in, self._examples = [(nodes[0], (), ())], {}
        for number, node in enumerate(islice(nodes, most_states)):
            if number == deeper:
                self._depth, deeper = self._depth + 1, len(nodes)
            if node.snapshot is OVER or node.snapshot is LEFT_OUT:
                builder.end_state(models.OVER)
                continue
            moves = self._moves(node, nodes, numbers, has_words=self.has_words and outcomes < MOST_NAMED)
            if decision := machine.decision:
                decisions[number], self.has_decisions = decision, True
            outcomes += self._add(builder, self._menu(decision) if decision else _DRAW, moves)
            if not number % 100:
                progress.reached(len(nodes))
                # A stake that doubles makes states ever slower to look up.
                RUN.work += 3 * sum(own.bit_length() for own in _locals(node) if type(own) is int)
                require_room(None, "listing its states")
                if peak_megabytes() - memory > self.settings.max_megabytes:
                    raise self._too_many(
                        nodes, f"its states take more than {self.settings.max_megabytes:,} MB"
                    )
            if len(nodes) > self.settings.max_states:
                raise self._too_many(nodes, f"it has more than {self.settings.max_states:,} states")
        model = with_unexplored(in_canonical_order(builder.model()), len(nodes))
        if model.explored:
            waiting = range(model.explored, len(nodes))
            frontier = [number for number in waiting if nodes[number].snapshot not in (OVER, LEFT_OUT)]
            model = replace(model, frontier=np.array(frontier, np.int32))
        return Graph(model, nodes, numbers, decisions, self._ways_in, self._examples)

    def _moves(
        self, node: Node, nodes: list[Node], numbers: dict[Node, int], has_words: bool
    ) -> list[list[_Way]]:
        """The ways on from the node, by move. The nodes that are new are added."""
        machine, moves, seats = self.machine, list[list[_Way]](), len(self.settings.players)
        for index, following, paid in machine.steps(node):
            # A formula's game begins again, which leaves each result its chance among those that are kept.
            if following.snapshot is LEFT_OUT and self.symbolic:
                following = nodes[0]
            if (target := numbers.setdefault(following, len(nodes))) == len(nodes):
                nodes.append(following)
                self._ways_in.append((node, tuple(RUN.trail), tuple(RUN.counts)))
            if not self.symbolic and (RUN.branches, paid) not in self._examples:
                self._examples[RUN.branches, paid] = node, tuple(RUN.trail), tuple(RUN.counts)
            if seats < 2 or machine.names:
                reward = paid[0] if paid else 0
            else:
                reward = (*paid, *[0] * (seats - len(paid)))
            if index == len(moves):
                moves.append([])
            moves[index].append((target, reward, RUN.top, RUN.bottom, RUN.drawn if has_words else ()))
            # The first clock is much quicker to read.
            is_late = time.monotonic() > self._deadlines[0] and time.process_time() > self._deadlines[1]
            if (RUN.work > MOST_WORK or is_late) and not (
                self.is_patient or ((self.has_decisions or machine.decision) and self._depth < MOST_STEPS)
            ):
                if len(moves[0]) > len(nodes):
                    machine.refuse_the_ways(node, len(moves[0]))
                raise self._too_many(
                    nodes, f"it takes long to find its states, of which it has over {len(nodes):,}"
                )
        RUN.work += 40
        return moves

    def _add(self, builder: Builder, menu: Menu, moves: list[list[_Way]]) -> int:
        """Ways that lead to one state for one reward are one outcome, unless they are few enough to name."""
        counts, pairs, weights = [], list[tuple[int, Any]](), list[Any]()
        for ways in moves:
            scale, own = math.lcm(*[way[3] for way in ways]), dict[Any, Any]()
            for target, reward, top, bottom, drawn in ways:
                if drawn and len(ways) <= _MOST_WAYS_NAMED:
                    reward = Named(reward, _said(*map(_as_words, drawn)))
                own[target, reward] = own.get((target, reward), 0) + top * (scale // bottom)
            if exact := self.symbolic:
                own = {
                    (target, exact(reward)): exact(weight / Fraction(scale))
                    for (target, reward), weight in own.items()
                }
            counts.append(len(own))
            pairs += own
            weights += own.values()
        builder.add([menu], counts, weights, *zip(*pairs, strict=True))
        return len(pairs)

    def _too_many(self, nodes: list[Node], fault: str) -> TooManyStates:
        """Names the variable that takes the most values."""
        values: dict[tuple[Any, str], set[Any]] = defaultdict(set)
        shared_names = list(map(self.machine.surroundings.name_of, self.machine.surroundings.changing))
        for node in nodes[-5000:]:
            frames, shared, *_ = node.snapshot if type(node.snapshot) is tuple else ((), ())
            for function, block, own, _ in frames:
                # The count of a geometric draw belongs to the function that drew it.
                owner = frames[0][0] if function.namespace is vars(generators) else function
                for name, value in zip(function.live[block], own, strict=True):
                    values[owner, name.partition("@")[0]].add(value)
            for name, value in zip(shared_names, shared, strict=False):
                values[frames[0][0], name].add(value)
        advice = (
            "Keep only what the rest of the game depends on, such as a count in place of a "
            "list. If the game is finite, raise `max_states`. If not, end it at a cap, "
            "or give `proved_digits` and `future_rewards`"
        )
        if not values:
            return TooManyStates(OutOfReach(fault, advice))
        function, name = max(values, key=lambda key: len(values[key]))
        most = f"`{name}`" if name not in ("", "loop") else "a comprehension" if not name else "a loop's list"
        place = self.rules.place_in(function.code.co_filename, function.code.co_firstlineno)
        return TooManyStates(OutOfReach(f"{fault}, and {most} takes the most values", advice, place))


def _locals(node: Node) -> list[Any]:
    return [own for frame in node.snapshot[0] for own in frame[2]] if type(node.snapshot) is tuple else []


def _as_words(drawn: Any) -> Any:
    """A stand-in or an object that was picked from a list is not looked at just to name it."""
    return drawn if is_immutable(drawn) else "a card"

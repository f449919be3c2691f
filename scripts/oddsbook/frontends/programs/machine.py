"""Runs a program from one state to the next, once for each way in which its draws can come out.

A counter is a variable that only ever adds to the result. It is left out of the state, and what it gains is
paid as a reward, so that a count of rolls does not make the game endless.
"""

from collections import deque
from collections.abc import Hashable, Iterator, Mapping, Sequence
from types import CellType, CodeType, MethodType
from typing import Any, NamedTuple, NoReturn, TypeAlias

import numpy as np

from oddsbook.frontends.programs.cards import is_immutable, looked_at
from oddsbook.frontends.programs.linear import Counter, Linear, NotACounter, linked
from oddsbook.frontends.programs.numbers import exact
from oddsbook.frontends.programs.resumable import CALLS, STOPPED, Frame, Resumable
from oddsbook.frontends.programs.run import NO_STATE, PATIENCE, RUN, UNREPEATABLE, OutOfReach, Restart, Signal
from oddsbook.frontends.programs.snapshots import AMOUNTS, PLAIN, Freeze, SharedList, Thaw, Unfreezable
from oddsbook.frontends.programs.surroundings import Surroundings
from oddsbook.frontends.rules.labels import fields

MOST_WAYS = 300_000
_LONG_LEAD_IN = 3
_EXPECTED = "Expected a number, True, False, None or a dict of those"
_COUNTED = (Thaw.constant, "a counter")


class Node(NamedTuple):
    """A state. If no snapshot could be taken at a decision, it is the last one, and the draws since.

    `marks` has what the step to it added to each entry of a returned dict.
    """

    snapshot: Any
    trail: tuple[int, ...] = ()
    counts: tuple[int, ...] = ()
    marks: tuple[Any, ...] = ()


# A node, how each draw from it came out, and how many outcomes each had.
Step: TypeAlias = tuple[Node, Sequence[int], Sequence[int]]
START, OVER, LEFT_OUT = "start", "over", "left out"


class Decision(NamedTuple):
    """`earlier` has what the player saw since their last real choice, where they had only one option."""

    player: Any
    options: tuple[Any, ...]
    seen: tuple[tuple[str, Any], ...]
    earlier: tuple[Any, ...] = ()


class BadResult(Signal):
    def __init__(self, fault: str) -> None:
        self.fault = fault


class Endless(Signal):
    def __init__(self, code: CodeType) -> None:
        self.code = code


class _AtADecision(Signal):
    pass


def as_seen(thing: Any) -> Any:
    """An immutable copy, with every card looked at."""
    if type(thing := looked_at(thing)) in PLAIN or is_immutable(thing):
        return thing
    if type(thing) is Linear:
        if thing.counters:
            thing.refuse()
        RUN.refuse("a player sees a uniform draw, which has no end of values", "Show them a rounded value")
    if isinstance(thing, np.ndarray | np.generic):
        return as_seen(thing.tolist())
    if isinstance(thing, Mapping):
        return tuple((as_seen(key), as_seen(entry)) for key, entry in thing.items())
    if isinstance(thing, Sequence | set | frozenset | deque):
        return (frozenset if isinstance(thing, set | frozenset) else tuple)(map(as_seen, thing))
    if callable(thing) and hasattr(thing, "__name__"):
        return thing.__name__
    if not (held := fields(thing, compared_only=False)):
        RUN.refuse(
            f"a player is shown a {type(thing).__name__}", "Show them numbers, words, or lists of those"
        )
    return (type(thing).__name__, *map(as_seen, held.values()))


def _amount(given: Any) -> Any:
    """None if it is no number."""
    return given if type(given) in (int, Linear) else exact(given)


class Machine:
    """`names` are the keys of the dict that the program returns.

    Questions name those in `asked`. Those in `whole` must not be paid in parts.
    """

    def __init__(
        self, surroundings: Surroundings, call: tuple[Any, tuple[Any, ...], dict[str, Any]], players: int
    ) -> None:
        self.surroundings, self._call, self._players = surroundings, call, players
        self.constants: dict[Hashable, Any] = {}
        self.names: tuple[str, ...] | None = None
        self.asked: set[str] = set()
        self.whole: set[str] = set()
        self.flags: dict[str, bool] = {}
        self.has_counters, self.notes_what_is_seen = True, False
        self.pays_means = self.has_forced_choices = self.has_counted = False
        # For each counter and each entry of the result: what one more on the counter adds there.
        self._weights: dict[Counter, dict[int, Any]] = {}
        self._concrete: set[Counter] = set()
        self._added_to = surroundings.added_to()
        self._slots: dict[tuple[tuple[int, ...], Resumable, int], dict[int, Counter]] = {}
        # The nodes that loop a while before they draw. They stop there, to run that loop only once.
        self.lead_ins: dict[Node, int] = {}
        self._noted: tuple[Any, ...] = ()
        # The last snapshot that was found to hold only plain values, and so needs no thawing.
        self._immutable: Any = None
        self.decision: Decision | None = None
        self.freeze: Freeze | None = None
        # In a replay: by how much the uniform draws that were paid are above their means.
        self.luck: dict[int, Any] = {}
        self.line, self.obstacle = 0, ""

    def choose(self, options: list[Any], player: Any, seen: dict[str, Any]) -> int:
        """What `decide` calls."""
        if self.decision and len(options) > 1 and not (RUN.position or RUN.given or self._noted):
            return RUN.branch(len(options))  # An earlier run from this state has read the decision.
        player, shown = as_seen(player), tuple(seen.items())
        if not PLAIN.issuperset(map(type, seen.values())):
            shown = tuple((name, as_seen(value)) for name, value in shown)
        offered = tuple(options if PLAIN.issuperset(map(type, options)) else map(as_seen, options))
        if len(options) == 1:
            self.has_forced_choices = True
            self._noted += ((player, offered, shown),) * self.notes_what_is_seen
            return 0
        if RUN.position > RUN.given:
            RUN.stop(_AtADecision())
        earlier = self._noted and tuple(note for note in self._noted if note[0] == player)
        if earlier:
            self._noted = tuple(note for note in self._noted if note[0] != player)
        if RUN.position == RUN.given:
            self.decision = Decision(player, offered, shown, earlier)
        return RUN.branch(len(options), RUN.scripted())

    def demote(self, counters: Sequence[Counter]) -> None:
        self._concrete.update(counters)
        self._added_to -= {counter.name for counter in counters if not counter.function}
        self.has_counted = False
        self._weights.clear()
        self._slots.clear()

    def _counter_slots(self, callers: tuple[int, ...], function: Resumable, block: int) -> dict[int, Counter]:
        """By their places among the live variables."""
        if (slots := self._slots.get(key := (callers, function, block))) is None:
            named = enumerate(Counter(callers, function.name, name) for name in function.live[block])
            counted = function.counted if self.has_counters else ()
            slots = self._slots[key] = {
                place: own for place, own in named if own.name in counted and own not in self._concrete
            }
        return slots

    def _thawed(self, snapshot: Any) -> tuple[list[Frame], list[Counter]]:
        if snapshot is START:
            self.surroundings.restore()
            self._noted = ()
            return [], []
        frames, shared, self._noted, lazy = snapshot
        if snapshot is self._immutable:
            return list(frames), []
        thaw, stack = Thaw(self.constants), list[Frame]()
        counters = thaw.counters
        # Shared data comes first, since a frame may be part of the way through a loop over it.
        for slot, frozen in zip(self.surroundings.changing, shared, strict=True) if shared else ():
            slot.set(thaw.value(frozen))
        callers: tuple[int, ...] = ()
        for function, block, values, cells in frames:
            own = list(values)
            for place, frozen in enumerate(values):
                if frozen is _COUNTED:
                    counters.append(Counter(callers, function.name, function.live[block][place]))
                    own[place] = Linear({counters[-1]: 1})
                elif type(frozen) is tuple:
                    own[place] = frozen[0](thaw, *frozen[1:])
            stack.append((function, block, own, cells and tuple(thaw.values(cells))))
            callers += (block,)
        if lazy:
            thaw.lazy(*lazy)
        elif not shared and not any(cells or tuple in map(type, values) for *_, values, cells in frames):
            self._immutable = snapshot
        return stack, counters

    def _snapshot(
        self, stack: list[Frame], keeps_lists: bool = False
    ) -> tuple[Any, list[tuple[Counter, Any]]]:
        """Also each counter, with what it holds."""
        added_to = self._added_to if self.has_counters else set()
        freeze, frames = Freeze(self.surroundings, self.constants, added_to, keeps_lists), []
        counted, changing = freeze.counted, self.surroundings.changing
        shared = freeze.entries([(slot.key, slot.get()) for slot in changing]) if changing else ()
        callers: tuple[int, ...] = ()
        for function, block, values, cells in stack:
            slots = self._counter_slots(callers, function, block)
            if slots or not PLAIN.issuperset(map(type, values)):
                values = list(values)
                for place, value in enumerate(values):
                    counter = slots.get(place) if (kind := type(value)) in AMOUNTS else None
                    if kind is Linear and not counter and value.counters:
                        # What takes over a counter's total becomes one.
                        counter = Counter(callers, function.name, function.live[block][place])
                    if counter and counter not in self._concrete:
                        counted.append((counter, value))
                        values[place] = _COUNTED
                    elif kind not in PLAIN:
                        values[place] = freeze.value(value)
            if cells:
                pairs = zip(cells, function.live_cells[block], strict=True)
                cells = freeze.values([cell if is_live else CellType() for cell, is_live in pairs])
            frames.append((function, block, tuple(values), cells))
            callers += (block,)
        self.freeze = freeze
        self.has_counted |= bool(counted)
        return (tuple(frames), shared, self._noted, freeze.lazy()), counted

    def _enter(
        self, stack: list[Frame], function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Any:
        """Pushes a frame, and returns `stack`. A function that cannot stop is called, for its result."""
        plain: Any = function.__func__ if type(function) is MethodType else function
        if not (resumable := self.surroundings.resumable(plain)):
            return function(*arguments, **keywords)
        own = arguments if plain is function else (function.__self__, *arguments)
        stack.append(resumable.entered(plain, own, keywords, self.surroundings.runtime.unbound))
        return stack

    def _run(self, snapshot: Any, is_lead_in: bool) -> tuple[Any, tuple[Any, ...]]:
        """The next snapshot or the end, and what is paid on the way there for each entry of the result."""
        stack, counters = self._thawed(snapshot)
        result = stack if stack else self._enter(stack, *self._call)
        while stack:
            function, block, values, cells = stack.pop()
            if result is not stack:
                values = tuple(
                    result if name == function.results[block] else own
                    for name, own in zip(function.live[block], values, strict=True)
                )
            kind, block, values, more = function.resumed(block, values, cells)
            if kind == STOPPED:
                if not RUN.position and not is_lead_in:
                    raise Endless(function.code)
                stack.append((function, block, values, cells))
                try:
                    try:
                        following, counted = self._snapshot(stack)
                    except SharedList:
                        following, counted = self._snapshot(stack, keeps_lists=True)
                    return following, self._paid(counters, counted) if counters or counted else ()
                except (Unfreezable, RecursionError) as fault:
                    self.obstacle, RUN.patience, result = f"`{function.name}` holds {fault}", PATIENCE, stack
            elif kind == CALLS:
                stack += [] if block is None else [(function, block, values, cells)]
                if len(stack) > 200:
                    RUN.refuse(f"`{function.name}` calls itself without end", "Write it as a loop")
                result = self._enter(stack, *more)
            else:
                result, self.line = more, block
        self.freeze = None
        if (entries := self._entries(looked_at(result))) is None:
            return LEFT_OUT, ()
        return OVER, self._paid(counters, [], entries)

    def _entries(self, result: Any) -> list[Any] | None:
        """A number for each player, or what stands under each key of a dict. None leaves the game out."""
        if result is None:
            return None
        names = tuple(result) if isinstance(result, Mapping) else ()
        self.names = names if self.names is None else self.names
        if set(names) != set(self.names):
            expected = f"a dict with the keys {', '.join(self.names)}" if self.names else "a number"
            raise BadResult(f"Expected {expected} in every game, or None")
        if names and self._players > 2:
            raise BadResult(f"Expected a tuple with a number for each of the {self._players} players")
        if names:
            return [self._entry(name, looked_at(result[name])) for name in self.names]
        is_listed = isinstance(result, tuple | list)
        entries = [
            _amount(looked_at(own)) for own in (result if is_listed and self._players > 1 else [result])
        ]
        if any(own is None for own in entries):
            advice = ". A number for each player needs `players`" * is_listed
            raise BadResult(f"{_EXPECTED}{advice}")
        if self._players == 2 and not is_listed:
            return [entries[0], -entries[0]]
        if len(entries) != max(1, self._players):
            raise BadResult(f"Expected a tuple with a number for each of the {self._players} players")
        return entries

    def _entry(self, name: str, given: Any) -> Any:
        """A key that a question names may hold a word."""
        assert self.names
        self.flags[name] = self.flags.get(name, True) and isinstance(given, bool | np.bool_ | None)
        if name in self.whole and type(given) is Linear:
            given.refuse()
        if given is None and name == self.names[0]:
            RUN.refuse(
                f"its first key, {name}, is None in some games", "Put first a key that always has a value"
            )
        if given is None or (amount := _amount(given)) is not None:
            return None if given is None else amount
        if name not in self.asked or name == self.names[0]:
            raise BadResult(_EXPECTED)
        return as_seen(given)

    def _paid(
        self, before: list[Counter], after: list[tuple[Counter, Any]], entries: Sequence[Any] = ()
    ) -> tuple[Any, ...]:
        """Each counter's past must add the same to the result, wherever play goes. Else it is no counter."""
        if not before and not after and Linear not in map(type, entries):
            return tuple(entries)
        totals = dict(enumerate(entries))
        for counter, value in after:
            for place, weight in self._weights.get(counter, {}).items():
                totals[place] = totals.get(place, 0) + weight * value
            # Its mean can be paid only if nothing that stays in the state is tied to its uniform draws.
            if type(value) is Linear and self.freeze and self.freeze.uniforms.keys() & linked(value.draws)[0]:
                RUN.stop(NotACounter([counter]))
        for counter in before:
            known = self._weights.get(counter, {})
            for place in totals.keys() | known.keys():
                total = totals.get(place, 0)
                weight = total.terms.get(counter, 0) if type(total) is Linear else 0
                if total is not None and weight != known.get(place, 0):
                    if place in known:
                        RUN.stop(NotACounter([counter]))
                    self._weights[counter] = known | {place: weight}
                    RUN.stop(Restart())
        paid = [totals.get(place, 0) for place in range(max(totals, default=-1) + 1)]
        for place, total in enumerate(paid):
            if type(total) is Linear:
                draws = total.draws
                self.pays_means |= bool(draws) and not (place and self.names)
                paid[place] = total.mean() if draws else total.constant
                if RUN.script is not None:
                    true = total.constant + sum(total.terms[draw] * RUN.true_uniforms[draw] for draw in draws)
                    self.luck[place] = self.luck.get(place, 0) + true - paid[place]
        return tuple(paid)

    def step(self, node: Node, trail: list[int], counts: list[int]) -> tuple[Node, tuple[Any, ...]]:
        """One way on from the node, and what it pays. `RUN` then has its chance."""
        patience = self.lead_ins.get(node, PATIENCE) if self.lead_ins else PATIENCE
        if RUN.has_hashed_a_card:  # It may be a key in a cache, and in this run it is another card.
            self.surroundings.clear_caches()
        RUN.begin(trail, counts, len(node.trail), patience)
        self.freeze = None
        try:
            snapshot, paid = self._run(node.snapshot, patience < PATIENCE)
            if RUN.signal:
                raise RUN.signal
            following = Node(snapshot, (), (), paid if self.names and any(own != 0 for own in paid) else ())
        except _AtADecision:
            following = Node(node.snapshot, tuple(trail[: RUN.position]), tuple(counts[: RUN.position]))
            paid = ()
        except Exception:
            if RUN.signal:
                raise RUN.signal from None
            raise
        if RUN.position < len(trail):
            raise OutOfReach("the program does not do the same when it is run again", UNREPEATABLE)
        RUN.piles = []  # So that no comparison draws a card.
        if changed := self.surroundings.changed():
            self.surroundings.restore()
            self.surroundings.changing += changed
            self.surroundings.watch_the_rest()
            raise Restart
        return following, paid

    def open_draws(self) -> tuple[list[Any], dict[int, Any]]:
        """What `RUN` holds of the uniform draws and cards that stay in the state, by their new numbers."""
        if not self.freeze:
            return [], {}
        cards = {new: RUN.true_cards.get(old, -1) for old, new in self.freeze.cards.items()}
        return [RUN.true_uniforms[old] for old in self.freeze.uniforms], cards

    def steps(self, node: Node) -> Iterator[tuple[int, Node, tuple[Any, ...]]]:
        """Every way on, each with the index of its move. `decision` is None unless the node is one."""
        trail, counts, given = list(node.trail), list(node.counts), len(node.trail)
        self.decision = None
        for way in range(MOST_WAYS):
            following, paid = self.step(node, trail, counts)
            if not way and not given and RUN.heads > _LONG_LEAD_IN and not self.decision:
                self.lead_ins[node], trail, counts = RUN.heads - 1, [], []
                following, paid = self.step(node, trail, counts)
            RUN.work += 40 + 6 * len(trail) + RUN.heads
            yield trail[given] if self.decision else 0, following, paid
            while len(trail) > given and trail[-1] + 1 == counts[-1]:
                del trail[-1], counts[-1]
            if len(trail) == given:
                return
            trail[-1] += 1
        self.refuse_the_ways(node, MOST_WAYS)

    def refuse_the_ways(self, node: Node, ways: int) -> NoReturn:
        why = f", since {self.obstacle}" if self.obstacle else ""
        refusal = OutOfReach(f"its draws come out in over {ways:,} ways between two states{why}", NO_STATE)
        try:
            # A wrong count stops the last run at its last draw, and so shows that line.
            self.step(node, RUN.trail, [*RUN.counts[:-1], 0])
        except OutOfReach as stop:
            refusal.with_traceback(stop.__traceback__)
        raise refusal

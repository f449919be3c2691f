"""One stretch of a program, from one state to the next. Its trail says how each draw comes out."""

from collections.abc import Iterator, Sequence
from typing import Any, NoReturn

MOST_DRAWS = 1_000
PATIENCE = 1_000_000
_NONE = frozenset[int]()


class Signal(BaseException):
    """Ends a run. It is no `Exception`, so that the user's `except` lets it through."""


class OutOfReach(Signal):
    """No exact answer can be had. `place` is the user's line, where the traceback does not show it."""

    def __init__(self, fault: str, advice: str = "", place: str | None = None) -> None:
        self.fault, self.advice, self.place = fault, advice, place


class Restart(Signal):
    """Something that was taken not to matter does. That is noted, and the search begins again."""


class Run:
    """The lazy values of a program all consult the one instance, `RUN`."""

    def __init__(self) -> None:
        # In a replay: what the untouched function drew, and the values behind uniform draws and cards.
        # A `Recorder` keeps their places in its script there instead.
        self.script: Iterator[Any] | None = None
        self.true_uniforms: list[Any] = []
        self.true_cards: dict[int, Any] = {}
        # Roughly the microseconds spent so far, but the same on any machine.
        self.work = 0
        self.begin([], [], 0)

    def begin(self, trail: list[int], counts: list[int], given: int, patience: int = PATIENCE) -> None:
        """Draw i has `counts[i]` outcomes. The first `given` draws are already part of the state."""
        self.trail, self.counts, self.given, self.position = trail, counts, given, 0
        self.top: Any = 1
        self.bottom = 1
        # The heads of loops that may yet be passed without a stop, and how many were before the first draw.
        self.patience, self.heads = patience, 0
        self.drawn: list[Any] = []
        # A bit for each part of the user's code that was reached.
        self.branches = 0
        self.signal: Signal | None = None
        # `linear.py` and `cards.py` keep what is known of their draws here.
        self.uniforms = 0
        self.intervals: dict[int, tuple[Any, Any]] = {}
        self.constraints: list[Any] = []
        self.retired: frozenset[int] = _NONE
        self.piles: list[Any] = []
        self.classes: dict[int, int] = {}
        self.has_hashed_a_card = False
        # Whether the draws that are being made together are read only as a multiset.
        self.is_unordered = False

    def stop(self, signal: Signal) -> NoReturn:
        """The first signal stands, even if the program catches it."""
        self.signal = self.signal or signal
        raise self.signal

    def refuse(self, fault: str, advice: str = "") -> NoReturn:
        self.stop(OutOfReach(fault, advice))

    def scripted(self) -> Any:
        """The next draw of a replay, and else None."""
        return None if self.script is None else next(self.script, -1)

    def branch(self, count: int, truth: int | None = None) -> int:
        """Which of so many ways the run takes. A replay knows the `truth`."""
        if not (position := self.position):
            self.heads = PATIENCE - self.patience
        self.position, self.patience = position + 1, 0
        if position < len(self.trail):
            if self.counts[position] != count:
                self.refuse("the program does not do the same when it is run again", UNREPEATABLE)
            return self.trail[position]
        if position >= MOST_DRAWS and truth is None:
            self.refuse(f"it makes over {MOST_DRAWS:,} draws where no state can be taken", NO_STATE)
        if truth is not None and not 0 <= truth < count:
            self.refuse("its draws differ from those of the untouched function", UNREPEATABLE)
        self.trail.append(truth or 0)
        self.counts.append(count)
        return truth or 0

    def weighted(self, weights: Sequence[Any], total: int, truth: int | None = None) -> int:
        """An index, with the chance `weights[index] / total`."""
        possible = [index for index, weight in enumerate(weights) if weight]
        if len(possible) == 1:
            return possible[0]
        if truth is not None:
            truth = possible.index(truth) if truth in possible else -1
        index = possible[self.branch(len(possible), truth)]
        if self.position > self.given:
            self.top *= weights[index]
            self.bottom *= total
        return index

    def below(self, count: int, truth: int | None = None) -> int:
        """Each index is as likely."""
        if count == 1:
            return 0
        index = self.branch(count, truth)
        if self.position > self.given:
            self.bottom *= count
        return index

    def say(self, outcome: Any) -> None:
        """What a reader is told of the last draw."""
        if self.position > self.given:
            self.drawn.append(outcome)


UNREPEATABLE = "Draw only from `random`, `numpy.random` or `rng`, and cache no function that draws"
NO_STATE = (
    "States are taken at the heads of loops. Write that part as a plain loop, outside any `try`, `with` "
    "or generator"
)
RUN = Run()

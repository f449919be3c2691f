"""Times one piece of work in a process of its own. Setting it up is not timed."""

import math
import resource
import signal
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from fractions import Fraction
from importlib import import_module
from multiprocessing import get_context
from statistics import median
from typing import Any, Self

MOST_RUNS = 200
ENOUGH_SECONDS = 3.0
OPTIONAL_PEERS = ("pygambit", "pyspiel", "open_spiel", "cvxpy", "ecos", "stormpy")


@dataclass(frozen=True)
class Answer:
    """`margin` is 0 for an exact value. `units` counts the games or states, for a row that compares rates."""

    value: Fraction | None = None
    margin: float = 0.0
    units: int = 1
    published_bytes: int = 0

    @classmethod
    def simulated(cls, total: float | Fraction, squares: float | Fraction, games: int) -> Self:
        mean = Fraction(total) / games
        return cls(mean, 5 * math.sqrt((squares / games - mean**2) / games), games)

    @classmethod
    def floating(cls, value: float) -> Self:
        return cls(Fraction(value), 1e-6)

    def contradicts(self, other: "Answer") -> bool:
        if self.value is None or other.value is None:
            return False
        return abs(self.value - other.value) > self.margin + other.margin


Work = Callable[[], Answer]


class Side:
    """A function of this package, as `module.function`, that returns the `Work`.

    With `most_seconds`, the work is stopped after so much processor time.
    """

    def __init__(self, label: str, function: str, *arguments: Any, most_seconds: int = 0) -> None:
        self.label, self.function, self.arguments = label, function, arguments
        self.most_seconds = most_seconds


@dataclass(frozen=True)
class Measurement:
    answer: Answer
    seconds: float
    peak_bytes: int = 0
    is_finished: bool = True


def _usages() -> list[resource.struct_rusage]:
    """A build works in other processes."""
    return [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]


def _processor_time() -> float:
    return sum(usage.ru_utime + usage.ru_stime for usage in _usages())


def _measure_here(side: Side) -> Measurement:
    module, _, function = side.function.partition(".")
    work = getattr(import_module(f"benchmarks.{module}"), function)(*side.arguments)
    times: list[float] = []
    while len(times) < MOST_RUNS and sum(times) < ENOUGH_SECONDS:
        # The timer's signal ends the process, even inside compiled code.
        signal.setitimer(signal.ITIMER_PROF, side.most_seconds)
        start = _processor_time()
        answer = work()
        times.append(_processor_time() - start)
    peak = max(usage.ru_maxrss for usage in _usages()) * (1 if sys.platform == "darwin" else 1024)
    return Measurement(answer, median(times), peak)


def measure(side: Side) -> Measurement | None:
    """None if the side needs a peer that is not installed."""
    start = time.perf_counter()
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as process:
        try:
            return process.submit(_measure_here, side).result()
        except BrokenProcessPool:
            if 0 < side.most_seconds <= time.perf_counter() - start:
                return Measurement(Answer(), side.most_seconds, is_finished=False)
            raise
        except ModuleNotFoundError as error:
            if (error.name or "").partition(".")[0] in OPTIONAL_PEERS:
                return None
            raise

"""Finds a float that got into a fraction, as in `Fraction(1 / 3)`.

Its mark is a denominator with many factors of 2. Tossing many coins gives those too, so the call is
repeated under a profiler, which sees what each `Fraction` was made from.
"""

import math
import re
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, partial
from types import FrameType
from typing import Any

from oddsbook.frontends.loading import Hook, LoadedRules
from oddsbook.frontends.rules.labels import label
from oddsbook.support.errors import OddsbookError

# A denominator that this divides may come from a float: even its 16 printed digits bring 2^15 or so.
SUSPECT = 2**12
_MAKERS = (Fraction.__new__.__code__, Fraction.from_float.__code__)
_PRINTED_FLOAT = re.compile(r"-?\d*\.\d{14,}(e-?\d+)?")


def _twos(number: int) -> int:
    """How often 2 divides it."""
    return (number & -number).bit_length() - 1


def _rounded_value(given: Any, source: str) -> Fraction | None:
    """What `Fraction` makes of a float that is not the decimal it prints as, or of a float's text."""
    if isinstance(given, Decimal) and given == float(given):
        given = float(given)
    if isinstance(given, float) and math.isfinite(given):
        exact = Fraction(given)
        return exact if exact != Fraction(str(given)) else None
    if isinstance(given, str) and _PRINTED_FLOAT.fullmatch(given) and given not in source:
        return Fraction(given) if repr(float(given)) == given else None
    return None


def _converted(frame: FrameType, event: str, called: Any) -> Any:
    """What a profiler's event turns into a fraction, unless that is only for a comparison."""
    if event == "c_call" and called.__name__ == "as_integer_ratio" and not _is_in_fractions(frame):
        return called.__self__
    if event == "call" and frame.f_code in _MAKERS and not _is_in_fractions(frame.f_back):
        return frame.f_locals[frame.f_code.co_varnames[1]]
    return None


def _is_in_fractions(frame: FrameType | None) -> bool:
    return frame is not None and frame.f_globals.get("__name__") == Fraction.__module__


def _floats_made(program: LoadedRules, call: Callable[[], Any]) -> dict[Fraction, str]:
    """Each such fraction with its place, unless `limit_denominator` mends it."""
    made: dict[Fraction, str] = {}

    def profile(frame: FrameType, event: str, called: Any) -> None:
        if value := _rounded_value(_converted(frame, event, called), program.file.source):
            made.setdefault(value, program.innermost_place(frame) or program.file.name)
        elif event == "call" and frame.f_code is Fraction.limit_denominator.__code__:
            made.pop(frame.f_locals["self"], None)

    previous = sys.getprofile()
    sys.setprofile(profile)
    try:
        with suppress(Exception, SystemExit):
            call()
    finally:
        sys.setprofile(previous)
    return made


@dataclass
class FloatWatch:
    hook: Hook
    _tried: set[int] = field(default_factory=set)

    @cached_property
    def _on_loading(self) -> tuple[Hook, dict[Fraction, str]]:
        """The hook of a fresh copy of the file, in which no cache hides a call."""
        program = self.hook.program
        fresh = {key: program.namespace[key] for key in ("Fraction", "__file__") if key in program.namespace}
        copy = LoadedRules(program.file, fresh | {"__name__": __name__}, program.folder, program.sources)
        for module in program.own_modules()[1:]:
            del sys.modules[module.__name__]
        code = compile(program.file.source, program.file.name, "exec", dont_inherit=True)
        made = _floats_made(copy, partial(exec, code, copy.namespace))
        return (copy.hook(self.hook.name) if copy.has(self.hook.name) else self.hook), made

    def inspect(self, state: Any, denominators: Iterable[int]) -> None:
        """Raises the mistake, if a float is behind these denominators of the hook's answer."""
        twos = max(map(_twos, denominators))
        if 2**twos < SUSPECT or twos in self._tried:
            return
        self._tried.add(twos)
        fresh, made = self._on_loading
        for hook in (self.hook, fresh):
            made = made | _floats_made(hook.program, partial(_whole_answer, hook, state))
        for value, where in made.items():
            # A few factors of 2 may have cancelled on the way to the answer.
            if _twos(value.denominator) <= twos + 8:
                raise OddsbookError(
                    f"{where}: in state {label(state)}, the float {float(value)} got into a fraction, "
                    "which is then not exact. Write Fraction(1, 3), not Fraction(1 / 3)."
                )


def _whole_answer(hook: Hook, state: Any) -> None:
    answer = hook.unguarded(state)
    if isinstance(answer, dict):
        for outcomes in answer.values():
            list(outcomes)  # It may be a generator.

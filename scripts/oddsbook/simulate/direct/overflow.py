"""Makes compiled arithmetic on whole numbers raise near 64 bits. Python then plays those games instead.

The checks go in once Numba knows the types, so arithmetic on floats compiles as it does without them.
"""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

from numba import types
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering

_Check = Callable[..., None]
_LARGEST = 2**62


def _sum(left: int, right: int) -> None:
    if not (-_LARGEST <= left < _LARGEST and -_LARGEST <= right < _LARGEST):
        raise OverflowError


def _product(left: int, right: int) -> None:
    if abs(float(left) * float(right)) > _LARGEST:
        raise OverflowError


def _power(left: int, right: int) -> None:
    # Numba also rounds a negative power of a whole number to 0.
    if right < 0 or abs(float(left)) ** right > _LARGEST:
        raise OverflowError


def _shift(left: int, right: int) -> None:
    if abs(float(left)) * 2.0**right > _LARGEST:
        raise OverflowError


def _rounding(number: float) -> None:
    if not abs(number) <= _LARGEST:
        raise OverflowError


def _total(numbers: Sequence[int], start: int) -> None:
    total = start
    for number in numbers:
        if not (-_LARGEST <= total < _LARGEST and -_LARGEST <= number < _LARGEST):
            raise OverflowError
        total += number


_OF_TWO_INTEGERS: dict[object, _Check] = {
    **dict.fromkeys((operator.add, operator.iadd, operator.sub, operator.isub), _sum),
    **dict.fromkeys((operator.mul, operator.imul), _product),
    **dict.fromkeys((operator.pow, operator.ipow, pow), _power),
    **dict.fromkeys((operator.lshift, operator.ilshift), _shift),
}


def _check_for(function: object, kinds: Sequence[Any]) -> _Check | None:
    if len(kinds) == 2 and all(isinstance(kind, types.Integer) for kind in kinds):
        return _OF_TWO_INTEGERS.get(function)
    if function in (int, round, math.floor, math.ceil, math.trunc):
        return _rounding if len(kinds) == 1 and isinstance(kinds[0], types.Float) else None
    if function is sum and kinds and isinstance(getattr(kinds[0], "dtype", None), types.Integer):
        return _total
    return None


class _CheckedLower(Lower):  # type: ignore[misc]
    def _check(self, function: object, arguments: Sequence[Any]) -> None:
        given = [self.typeof(argument.name) for argument in arguments]
        kinds = list(map(types.unliteral, given))
        if check := _check_for(function, kinds):
            values = [
                self.context.cast(self.builder, self.loadvar(argument.name), literal, kind)
                for argument, literal, kind in zip(arguments, given, kinds, strict=True)
            ]
            if check is _total and len(kinds) == 1:
                kinds, values = [*kinds, types.int64], [*values, self.context.get_constant(types.int64, 0)]
            self.context.compile_internal(self.builder, check, types.none(*kinds), values)

    def lower_binop(self, resty: Any, expr: Any, op: object) -> Any:
        self._check(op, [expr.lhs, expr.rhs])
        return super().lower_binop(resty, expr, op)

    def lower_call(self, resty: Any, expr: Any) -> Any:
        if isinstance(callee := self.typeof(expr.func.name), types.Function):
            self._check(callee.typing_key, expr.args)
        return super().lower_call(resty, expr)


@register_pass(mutates_CFG=True, analysis_only=False)
class _CheckedLowering(NativeLowering):  # type: ignore[misc]
    _name = "oddsbook_checked_lowering"
    lowering_class = _CheckedLower


class CheckedCompiler(CompilerBase):  # type: ignore[misc]
    """The `pipeline_class` of `numba.njit`."""

    def define_pipelines(self) -> list[Any]:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        place = [step for step, _ in pipeline.passes].index(NativeLowering)
        pipeline.passes[place] = _CheckedLowering, "native lowering, with checks for overflow"
        pipeline.finalize()
        return [pipeline]

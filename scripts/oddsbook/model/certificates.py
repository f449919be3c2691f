"""Parses a stored certificate into a typed record, before any proof looks at it.

What fails here is bad data. An exception after it is a bug in the checker, and is raised as one.
"""

from array import array
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Annotated, Any, TypeVar

from flint import fmpq
from pydantic import PlainValidator, Strict, TypeAdapter, ValidationError

from oddsbook.exact.columns import LazyColumn
from oddsbook.exact.rational import to_fmpq
from oddsbook.support.errors import OddsbookError

T = TypeVar("T")


class UnreadableCertificate(OddsbookError):
    """A certificate of the wrong shape. A proof raises it too, for a part that does not fit the game."""


def _rational(raw: Any) -> fmpq:
    try:
        return to_fmpq(raw)
    except (TypeError, ZeroDivisionError):
        raise ValueError("expected a rational") from None


def _wholes(raw: Any) -> Sequence[int]:
    if isinstance(raw, array) or (isinstance(raw, list) and set(map(type, raw)) <= {int}):
        return raw
    raise ValueError("expected a list of whole numbers")


def _column(raw: Any) -> Any:
    if isinstance(raw, LazyColumn):
        return raw
    if not isinstance(raw, list):
        raise ValueError("expected a list of rationals")
    return [entry if type(entry) is fmpq else _rational(entry) for entry in raw]


Rational = Annotated[fmpq, PlainValidator(_rational)]
Column = Annotated[list[fmpq], PlainValidator(_column)]
Wholes = Annotated[Sequence[int], PlainValidator(_wholes)]
Whole = Annotated[int, Strict()]


@cache
def _adapter(shape: type[T]) -> TypeAdapter[T]:
    return TypeAdapter(shape)


def read_certificate(shape: type[T], raw: Mapping[str, Any]) -> T:
    """`shape` is a dataclass. Keys that it lacks are passed over; a key added later needs a default."""
    try:
        record: T = _adapter(shape).validate_python(raw)  # type: ignore[arg-type]
    except ValidationError as error:
        first = error.errors()[0]
        raise UnreadableCertificate(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    return record

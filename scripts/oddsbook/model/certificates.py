"""Typed records, which a solver writes and a checker reads by the same class.

What fails to parse is bad data. An exception after that is a bug in the checker, and is raised as one.
"""

from functools import cache
from typing import Annotated, Any, TypeVar

from flint import fmpq
from pydantic import PlainValidator, Strict, TypeAdapter, ValidationError

from oddsbook.exact.rational import to_fmpq
from oddsbook.support.errors import OddsbookError

T = TypeVar("T")


class UnreadableCertificate(OddsbookError):
    """A certificate of the wrong shape. A proof raises it too, for a part that does not fit the game."""


def rational(raw: Any) -> fmpq:
    try:
        return to_fmpq(raw)
    except (TypeError, ZeroDivisionError):
        raise ValueError("expected a rational") from None


def instance_of(kind: type) -> PlainValidator:
    """For a field that `model.storage` has read already."""

    def require(raw: Any) -> Any:
        if not isinstance(raw, kind):
            raise ValueError(f"expected a stored {kind.__name__}")
        return raw

    return PlainValidator(require)


Rational = Annotated[fmpq, PlainValidator(rational)]
Whole = Annotated[int, Strict()]


@cache
def _adapter(shape: type[T]) -> TypeAdapter[T]:
    return TypeAdapter(shape)


def read_certificate(shape: type[T], raw: object) -> T:
    """`shape` is a dataclass. Keys that it lacks are passed over; a key added later needs a default."""
    try:
        record: T = _adapter(shape).validate_python(raw)  # type: ignore[arg-type]
    except ValidationError as error:
        first = error.errors()[0]
        raise UnreadableCertificate(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    return record

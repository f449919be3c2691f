"""Random draws for compiled kernels: NumPy's SFC64 generator, inlined, and unbiased integers."""

import hashlib
from collections.abc import Callable, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Kernel = TypeVar("Kernel", bound=Callable[..., Any])
U64 = np.uint64
# Room that a buffer needs past its last draw, because one word yields up to four draws.
SPARE = 4

_THIS_FILE = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:8]


def compiled(function: Kernel) -> Kernel:
    """Kernels take their arrays ready made: allocating or copying one inside adds seconds of compiling."""
    # Numba's cache watches only the kernel's own file. The name ties it to this one too.
    function.__qualname__ += f"_{_THIS_FILE}"
    try:
        return cast(Kernel, numba.njit(cache=True, error_model="numpy")(function))
    except RuntimeError:  # No folder to cache in.
        return cast(Kernel, numba.njit(error_model="numpy")(function))


def new_stream(entropy: int, position: tuple[int, ...]) -> Array:
    seeds = np.random.SeedSequence(entropy, spawn_key=position)
    return np.array(np.random.SFC64(seeds).state["state"]["state"], dtype=U64)


def cut_points(chances: Sequence[Fraction]) -> list[int]:
    """Running totals out of 2^63. A 63-bit draw falls in each cell with its chance, to 2^-63."""
    total, cuts = Fraction(0), []
    for chance in chances:
        total += chance
        cuts.append((total.numerator << 63) // total.denominator)
    return cuts


@compiled
def advance(a: Any, b: Any, c: Any, counter: Any) -> tuple[Any, Any, Any, Any, Any]:
    """One step of SFC64: the next word, then the new state."""
    word = a + b + counter
    rotated = (c << U64(24)) | (c >> U64(40))
    return word, b ^ (b >> U64(11)), c + (c << U64(3)), rotated + word, counter + U64(1)


@compiled
def fill_below(stream: Array, bound: Any, draws: Array, count: Any) -> None:
    """Fill `draws[:count]` uniformly from 0..bound-1. Rejection leaves no bias (Lemire, 2019)."""
    a, b, c, counter = stream[0], stream[1], stream[2], stream[3]
    filled = U64(0)
    if bound <= U64(4096):
        rejected = U64(65536) % bound
        while filled < count:
            word, a, b, c, counter = advance(a, b, c, counter)
            for _ in range(4):
                product = (word & U64(65535)) * bound
                draws[filled] = product >> U64(16)
                filled += U64((product & U64(65535)) >= rejected)
                word >>= U64(16)
    else:
        shift = U64(63)
        while (bound - U64(1)) >> (U64(64) - shift):
            shift -= U64(1)
        while filled < count:
            word, a, b, c, counter = advance(a, b, c, counter)
            draws[filled] = word >> shift
            filled += U64(word >> shift < bound)
    stream[0], stream[1], stream[2], stream[3] = a, b, c, counter

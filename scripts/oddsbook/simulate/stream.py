"""Random draws for compiled kernels: NumPy's SFC64 generator, inlined, and unbiased integers."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oddsbook.support.kernels import Kernel, kernel, kernel_part

Array = NDArray[Any]
U16, U32, U64 = np.uint16, np.uint32, np.uint64
# A stream is one generator in words 0..3, then `LANES` more that advance together, then their output.
LANES = 32
WORDS_AT_ONCE = 1024
PIECES_AT_ONCE = 4 * WORDS_AT_ONCE
OUTPUT = 4 + 4 * LANES
_DRAWS_PER_TEST = 4 * LANES


def compiled(function: Kernel) -> Kernel:
    return kernel(function, Path(__file__))


def aligned_zeros(size: int, kind: type[np.unsignedinteger[Any]]) -> Array:
    """Starts on a cache line, so that no vector load straddles two. NumPy promises only 16 bytes."""
    room = np.zeros(size + 64, dtype=kind)
    first = -room.ctypes.data % 64 // room.itemsize
    return room[first : first + size]


def new_stream(entropy: int, position: tuple[int, ...]) -> Array:
    """Seeds each generator as NumPy does: three words, a counter of 1, and twelve steps discarded."""
    seeds = np.random.SeedSequence(entropy, spawn_key=position).generate_state(3 * (1 + LANES), U64)
    state = [*seeds.reshape(-1, 3).T, np.ones(1 + LANES, dtype=U64)]
    for _ in range(12):
        _, *state = advance(*state)
    states = np.array(state)
    stream = aligned_zeros(OUTPUT + WORDS_AT_ONCE, U64)
    stream[:OUTPUT] = np.concatenate([states[:, 0], states[:, 1:].ravel()])
    return stream


def pieces_of(stream: Array) -> Array:
    """Its output as 16-bit numbers. A kernel that made this view itself would be slow to compile."""
    return stream[OUTPUT:].view(U16)


def cut_points(chances: Sequence[Fraction]) -> list[int]:
    """Running totals out of 2^63. A 63-bit draw falls in each cell with its chance, to 2^-63."""
    return [(total.numerator << 63) // total.denominator for total in accumulate(chances)]


@kernel_part
def advance(a: Any, b: Any, c: Any, counter: Any) -> tuple[Any, Any, Any, Any, Any]:
    """One step of SFC64: the next word, then the new state."""
    word = a + b + counter
    rotated = (c << U64(24)) | (c >> U64(40))
    return word, b ^ (b >> U64(11)), c + (c << U64(3)), rotated + word, counter + U64(1)


@compiled
def renew_words(stream: Array, count: Any) -> None:
    """Put `count` fresh words, at most `WORDS_AT_ONCE`, at the start of `stream[OUTPUT:]`."""
    for first in range(0, count, LANES):
        for lane in range(LANES):
            a, b, c, counter = 4 + lane, 4 + LANES + lane, 4 + 2 * LANES + lane, 4 + 3 * LANES + lane
            stream[U64(OUTPUT + first + lane)], stream[a], stream[b], stream[c], stream[counter] = advance(
                stream[a], stream[b], stream[c], stream[counter]
            )


@kernel_part
def _word(stream: Array) -> Any:
    word, stream[0], stream[1], stream[2], stream[3] = advance(stream[0], stream[1], stream[2], stream[3])
    return word


@kernel_part
def renew_pieces(stream: Array, pieces: Array, bound: Any, count: int) -> None:
    """Draw 16-bit numbers whose product with `bound` has a uniform upper half (Lemire's rejection method).

    `pieces` is `pieces_of(stream)`, and `count` is at most `PIECES_AT_ONCE`.
    """
    renew_words(stream, (count + 3) >> 2)
    least = U16(U32(65536) % bound)
    for start in range(0, count, _DRAWS_PER_TEST):
        # This loop has no branch, so it runs in vector instructions. Rejections are rare.
        lowest = U16(65535)
        for place in range(_DRAWS_PER_TEST):
            low = U16(pieces[U64(start + place)] * bound)
            lowest = low if low < lowest else lowest  # `min` is compiled anew for each type.
        if lowest < least:
            for place in range(start, min(start + _DRAWS_PER_TEST, count)):
                while U16(pieces[U64(place)] * bound) < least:
                    pieces[U64(place)] = U16(_word(stream))


@compiled
def fill_below(stream: Array, pieces: Array, bound: Any, draws: Array, count: Any) -> None:
    """Fill `draws[:count]` uniformly from 0..bound-1, with no bias. Pass only `U64`, to compile it once."""
    wanted: Any = np.int64(count)
    if bound > U64(4096):
        shift = U64(63)
        while (bound - U64(1)) >> (U64(64) - shift):
            shift -= U64(1)
        for place in range(wanted):
            draw = bound
            while draw >= bound:
                draw = _word(stream) >> shift
            draws[place] = draw
        return
    scale = U32(U16(bound))
    for first in range(0, wanted, PIECES_AT_ONCE):
        rest, size = draws[first:], min(wanted - first, PIECES_AT_ONCE)
        renew_pieces(stream, pieces, scale, size)
        for place in range(size):
            rest[place] = U16(U32(pieces[place] * scale) >> U32(16))

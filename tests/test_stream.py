"""The generator and the draws made from it."""

from fractions import Fraction as F

import numpy as np
import pytest
from scipy.stats import chisquare

from oddsbook.simulate.stream import (
    LANES,
    OUTPUT,
    U64,
    WORDS_AT_ONCE,
    cut_points,
    fill_below,
    new_stream,
    pieces_of,
    renew_words,
)


class Seeds(np.random.bit_generator.ISeedSequence):
    """Hands NumPy the seed words of one of a stream's generators."""

    def __init__(self, generator):
        self.words = np.random.SeedSequence(1, spawn_key=(0, 0)).generate_state(3 * generator + 3, U64)[-3:]

    def generate_state(self, _count, _type):
        return self.words


def numpy_words(generator, count):
    return np.random.SFC64(Seeds(generator)).random_raw(count)


def drawn(bound, count):
    draws = np.zeros(count, dtype=U64)
    stream = new_stream(1, (0, 0))
    fill_below(stream, pieces_of(stream), U64(bound), draws, U64(count))
    return draws


def test_the_first_generator_is_numpys_sfc64():
    stream, draws = new_stream(2**200 + 5, (1, 7)), np.zeros(500, dtype=U64)
    expected = np.random.SFC64(np.random.SeedSequence(2**200 + 5, spawn_key=(1, 7)))
    for _ in range(2):
        fill_below(stream, pieces_of(stream), U64(2**63), draws, U64(500))
        assert draws.tolist() == (expected.random_raw(500) >> U64(1)).tolist()


def test_each_lane_is_numpys_sfc64():
    stream = new_stream(1, (0, 0))
    words = np.zeros((3, WORDS_AT_ONCE), dtype=U64)
    for row in words:
        renew_words(stream, WORDS_AT_ONCE)
        row[:] = stream[OUTPUT:]
    for lane, column in enumerate(words.reshape(-1, LANES).T):
        assert column.tolist() == numpy_words(1 + lane, len(column)).tolist()


@pytest.mark.parametrize("bound", [1, 3, 52, 3000, 4096])
def test_every_small_draw_has_equally_many_sources(bound):
    """Map all 2^16 inputs, see that the outcomes are level, and that the kernel applies that map."""
    products = np.arange(2**16) * bound
    kept = products % 2**16 >= 2**16 % bound
    assert set(np.bincount(products[kept] >> 16, minlength=bound)) == {2**16 // bound}
    pieces = np.stack([numpy_words(1 + lane, 100) for lane in range(LANES)], axis=1).ravel().view(np.uint16)
    spares = (word % 2**16 for word in numpy_words(0, 2000).tolist() if kept[word % 2**16])
    expected = [(piece if kept[piece] else next(spares)) * bound >> 16 for piece in pieces.tolist()[:10_001]]
    assert drawn(bound, 10_001).tolist() == expected


@pytest.mark.parametrize("bound", [3000, 6000, 3 * 10**9, 3 * 2**61])
def test_draws_are_uniform(bound):
    draws, cells = drawn(bound, 3_000_000), 3000 if bound < 2**61 else 3 * 2**10
    assert draws.max() < bound
    assert chisquare(np.bincount((draws // U64(bound // cells)).astype(int), minlength=cells)).pvalue > 1e-4


def test_a_chance_of_zero_gets_no_cell_and_the_cells_fill_the_range():
    assert cut_points([F(0), F(1, 3), F(0), F(2, 3)]) == [0, 2**63 // 3, 2**63 // 3, 2**63]

"""The generator and the draws made from it."""

from fractions import Fraction as F

import numpy as np
import pytest
from scipy.stats import chisquare

from oddsbook.simulation.stream import SPARE, U64, advance, cut_points, fill_below, new_stream


def numpy_words(entropy, position, count):
    return np.random.SFC64(np.random.SeedSequence(entropy, spawn_key=position)).random_raw(count).tolist()


def drawn(bound, count):
    draws = np.zeros(count + SPARE, dtype=U64)
    fill_below(new_stream(1, (0, 0)), U64(bound), draws, U64(count))
    return draws[:count]


def test_the_words_are_those_of_numpys_sfc64():
    state, words = list(new_stream(2**200 + 5, (1, 7))), []
    for _ in range(1000):
        word, *state = advance(*map(U64, state))
        words.append(word)
    assert words == numpy_words(2**200 + 5, (1, 7), 1000)


def test_a_stream_goes_on_where_it_left_off():
    stream, draws = new_stream(1, (0, 0)), np.zeros(10 + SPARE, dtype=U64)
    for start in (0, 10):
        fill_below(stream, U64(2**40), draws, U64(10))
        assert draws[:10].tolist() == [word >> 24 for word in numpy_words(1, (0, 0), 20)[start : start + 10]]


@pytest.mark.parametrize("bound", [1, 3, 52, 3000, 4096])
def test_every_small_draw_has_equally_many_sources(bound):
    """Map all 2^16 inputs, see that the outcomes are level, and that the kernel applies that map."""
    products = np.arange(2**16) * bound
    kept = products % 2**16 >= 2**16 % bound
    assert set(np.bincount(products[kept] >> 16, minlength=bound)) == {2**16 // bound}
    pieces = [word >> shift & 65535 for word in numpy_words(1, (0, 0), 2000) for shift in (0, 16, 32, 48)]
    assert drawn(bound, 5000).tolist() == [piece * bound >> 16 for piece in pieces if kept[piece]][:5000]


@pytest.mark.parametrize("bound", [3000, 6000, 3 * 10**9, 3 * 2**61])
def test_draws_are_uniform(bound):
    draws, cells = drawn(bound, 3_000_000), 3000 if bound < 2**61 else 3 * 2**10
    assert draws.max() < bound
    assert chisquare(np.bincount((draws // U64(bound // cells)).astype(int), minlength=cells)).pvalue > 1e-4


def test_a_chance_of_zero_gets_no_cell_and_the_cells_fill_the_range():
    assert cut_points([F(0), F(1, 3), F(0), F(2, 3)]) == [0, 2**63 // 3, 2**63 // 3, 2**63]

"""A compiled kernel on disk is used again, unless it is cut short or outdated."""

import runpy

import numba
import pytest

SOURCE = """
import runpy
from pathlib import Path
from oddsbook.support.kernels import kernel, kernel_part

included = Path(__file__).with_name("part.py")
factor = kernel_part(runpy.run_path(str(included))["factor"])
def scale(x):
    return factor() * x
scale = kernel(scale, included)
"""


@pytest.fixture
def kernel(tmp_path, monkeypatch):
    """Calls the kernel as a new process would. Returns its result, and whether it came from disk."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "kernel.py").write_text(SOURCE)
    (tmp_path / "part.py").write_text("def factor(): return 2")

    def call(argument):
        scale = runpy.run_path(str(tmp_path / "kernel.py"), run_name="__main__")["scale"]
        return scale(argument), bool(scale.stats.cache_hits)

    return call


@pytest.mark.parametrize(("suffix", "kept"), [("nbc", 0), ("nbc", 99), ("nbi", 9)])
def test_a_kernel_that_is_cut_short_is_compiled_again(kernel, tmp_path, suffix, kept):
    assert [kernel(4), kernel(4)] == [(8, False), (8, True)]
    [file] = tmp_path.glob(f"cache/*/*.{suffix}")
    file.write_bytes(file.read_bytes()[:kept])
    assert [kernel(4), kernel(4)] == [(8, False), (8, True)]


def test_signatures_are_kept_apart_and_an_edit_to_either_file_is_seen(kernel, tmp_path):
    assert [kernel(4), kernel(0.25), kernel(4)] == [(8, False), (0.5, False), (8, True)]
    (tmp_path / "part.py").write_text("def factor(): return 3")
    assert kernel(4) == (12, False)
    (tmp_path / "kernel.py").write_text(SOURCE.replace("* x", "* x + 1"))
    assert kernel(4) == (13, False)

"""A compiled kernel on disk is used again, unless it is damaged or outdated."""

import runpy

import numba
import pytest

SOURCE = "from oddsbook.simulate.stream import compiled\n@compiled\ndef double(x):\n    return 2 * x\n"


@pytest.fixture
def kernel(tmp_path, monkeypatch):
    """Calls the kernel as a new process would. Returns its result, and whether it came from disk."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "kernel.py").write_text(SOURCE)

    def call(argument):
        double = runpy.run_path(str(tmp_path / "kernel.py"), run_name="__main__")["double"]
        return double(argument), bool(double.stats.cache_hits)

    return call


def flip_a_bit(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


@pytest.mark.parametrize("damage", [lambda _: b"", lambda content: content[:-9], flip_a_bit])
def test_a_damaged_kernel_is_compiled_again(kernel, tmp_path, damage):
    assert [kernel(4), kernel(4)] == [(8, False), (8, True)]
    [file] = tmp_path.glob("cache/*/*.nbc")
    file.write_bytes(damage(file.read_bytes()))
    assert [kernel(4), kernel(4)] == [(8, False), (8, True)]


def test_signatures_are_kept_apart_and_an_edit_is_seen(kernel, tmp_path):
    assert [kernel(4), kernel(0.25), kernel(4)] == [(8, False), (0.5, False), (8, True)]
    (tmp_path / "kernel.py").write_text(SOURCE.replace("2 *", "3 *"))
    assert kernel(4) == (12, False)

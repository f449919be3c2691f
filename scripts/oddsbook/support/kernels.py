"""Compiles Oddsbook's own loops with Numba, and keeps them in its cache.

Kernels only simulate or propose, and exact checks judge all that they give. A bad cache can stop a build,
but cannot change an answer.
"""

import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

from oddsbook.support.files import sha256

Kernel = TypeVar("Kernel", bound=Callable[..., Any])


def kernel(function: Kernel, included: Path | None = None) -> Kernel:
    """`included` is another file whose functions it calls."""
    if included:
        # Numba watches only the function's own file, but names its cache after the function.
        function.__qualname__ += f"_{sha256(included.read_bytes())[:12]}"
    try:
        compiled = numba.njit(cache=True, error_model="numpy")(function)
    except RuntimeError:  # No folder can be written.
        return cast(Kernel, numba.njit(error_model="numpy")(function))
    # A crash or a full disk can leave a file cut short, on which Numba would fail in every later run.
    for path in Path(compiled.stats.cache_path).glob(f"*.{function.__qualname__}-*.nb[ci]"):
        with suppress(OSError):
            if not path.read_bytes().endswith(pickle.STOP):
                path.unlink()
    return cast(Kernel, compiled)


def kernel_part(function: Kernel) -> Kernel:
    """A function that is compiled into the kernels that call it."""
    return cast(Kernel, register_jitable(error_model="numpy")(function))

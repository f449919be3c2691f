"""Compiles a function with Numba, as quickly as it can be done, and keeps it on disk."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.registry import cpu_target

from oddsbook.simulate.kernel_cache import keep_on_disk

Kernel = TypeVar("Kernel", bound=Callable[..., Any])


def _load_numba_without_blas() -> None:
    """All that a first kernel would load, so that forked jobs share it.

    Numba would import SciPy's linear algebra only to see that it is there. `np.dot` still finds it.
    """
    blas = "scipy.linalg.cython_blas"
    if "scipy.linalg" not in sys.modules:
        sys.modules[blas] = cast(Any, None)
        try:
            cpu_target.target_context.refresh()
        finally:
            del sys.modules[blas]


_load_numba_without_blas()


def kernel(function: Kernel, is_called_from_python: bool, *included: Path) -> Kernel:
    """It counts no references, so it cannot make or return an array.

    `included` are the other files whose kernels it calls, since Numba's cache watches only its own.
    """
    options = {"error_model": "numpy", "no_cfunc_wrapper": True, "no_rewrites": True, "_nrt": False}
    compiled = numba.njit(no_cpython_wrapper=not is_called_from_python, **options)(function)
    keep_on_disk(compiled, [Path(__file__), *included])
    return cast(Kernel, compiled)

"""Exact, checked answers to card and dice games.

The public interface is the names in `__all__`. Every submodule is internal.
"""

import gc
import os
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from oddsbook.api import OddsbookError, Result, load, solve
    from oddsbook.frontends.programs.decisions import decide

__version__ = "2.0.0"
__all__ = ["OddsbookError", "Result", "__version__", "decide", "load", "solve"]

# The folder solve/ shares its name with the function. Python binds a folder's name only on its first import.
import_module("oddsbook.solve")
del globals()["solve"]

# Most of a build's job is imports, which all follow this one and in which the collector finds nothing.
if "ODDSBOOK_BUILD" in os.environ:
    gc.set_threshold(100_000)


def __getattr__(name: str) -> object:
    # Loaded on demand, so that a pipeline job pays for no import that it does not use.
    if name == "decide":
        return import_module("oddsbook.frontends.programs.decisions").decide
    if name in __all__:
        return getattr(import_module("oddsbook.api"), name)
    raise AttributeError(f"module 'oddsbook' has no attribute {name!r}")

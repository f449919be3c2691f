"""Compiles a user's `play(rng)` with Numba, together with the functions of theirs that it calls."""

import ast
import inspect
import json
import math
import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
import numpy as np

from oddsbook.config.python_source import parse, read_source
from oddsbook.frontends.loading import Hook
from oddsbook.frontends.rules.returns import keys_of, own_returns
from oddsbook.simulate.direct.calling import LARGEST_RESULT, Play, Results, own_namespaces
from oddsbook.simulate.direct.overflow import CheckedCompiler
from oddsbook.support.errors import clipped

# What Numba's message says, and the same in plain words.
_CAUSES = {
    r"Unknown attribute '(\w+)' of type NumPyRandomGenerator": "Numba has no `rng.{}`",
    r"<function NumPyRandomGeneratorType_(\w+)": "Numba cannot call `rng.{}` in this way",
    r"Unknown attribute '(\w+)'": "Numba has no `{}`",
    r"Untyped global name '(\w+)'": "Numba cannot use `{}`",
    r"No implementation of function Function\(<(?:function|built-in function|class) '?([\w.]+)": (
        "Numba cannot call `{}` in this way"
    ),
}
_MOST_CONSTANTS = 1000
# By the file's text. Parameters are arguments, so the points of a sweep share one.
_kernels: dict[str, Callable[..., bool]] = {}


class NotCompiled(Exception):
    """The message says why."""


@dataclass(frozen=True)
class Compiled:
    kernel: Callable[..., bool]
    arguments: tuple[Any, ...]
    width: int

    def played(self, rng: np.random.Generator, games: int) -> Results | None:
        """None if a game went wrong. Python can then say how."""
        results = np.empty((self.width, games))
        try:
            return results if self.kernel(rng, results, *self.arguments) else None
        except Exception:
            return None


def _with_tuples_for_dicts(function: ast.FunctionDef, names: Sequence[str]) -> None:
    """Numba builds a dict slowly, and only of values of one type."""

    def converted(node: ast.expr) -> ast.expr:
        if isinstance(node, ast.IfExp):
            node.body, node.orelse = converted(node.body), converted(node.orelse)
        elif isinstance(node, ast.Dict) and keys_of(node) == tuple(names):
            floats: list[ast.expr] = [ast.BinOp(ast.Constant(1.0), ast.Mult(), one) for one in node.values]
            return ast.copy_location(ast.Tuple(floats, ast.Load()), node)
        elif not (isinstance(node, ast.Constant) and node.value is None):
            raise NotCompiled("it returns a dict that is not written out, with its keys in one order")
        return node

    for statement in own_returns(function):
        statement.value = statement.value and converted(statement.value)


def _with_both_ends(function: ast.FunctionDef) -> None:
    """Numba's `integers` needs the 0 that NumPy's lets you leave out."""
    for node in ast.walk(function):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and len(node.args) == 1:
            has_high = any(keyword.arg == "high" for keyword in node.keywords)
            if node.func.attr == "integers" and not has_high and not isinstance(node.args[0], ast.Starred):
                node.args.insert(0, ast.Constant(0))


def _source_of(function: FunctionType, hook: Hook) -> str | None:
    """The text of the user's file that defines it."""
    program, path = hook.program, function.__code__.co_filename
    if path == program.file.name:
        return program.file.source
    return read_source(Path(path)) if path in program.sources else None


def _jitted(function: FunctionType, source: str, names: Sequence[str]) -> Any:
    code = function.__code__
    for node in parse(code.co_filename, source).body:
        if isinstance(node, ast.FunctionDef) and node.lineno == code.co_firstlineno:
            _with_both_ends(node)
            if names:
                _with_tuples_for_dicts(node, names)
            module = compile(ast.fix_missing_locations(ast.Module([node], [])), code.co_filename, "exec")
            (rewritten,) = (one for one in module.co_consts if getattr(one, "co_name", "") == node.name)
            function = FunctionType(rewritten, function.__globals__, node.name, function.__defaults__)
    return numba.njit(boundscheck=True, pipeline_class=CheckedCompiler)(function)


def _jit_own_functions(hook: Hook, main: Any, names: Sequence[str]) -> Any:
    """Changes this copy of the user's modules in place. Returns the compiled form of `main`."""
    compiled = main
    for namespace in own_namespaces(hook):
        for name, value in list(namespace.items()):
            if isinstance(value, FunctionType) and (source := _source_of(value, hook)):
                namespace[name] = _jitted(value, source, names if value is main else ())
                compiled = namespace[name] if value is main else compiled
            elif isinstance(value, list) and len(value) <= _MOST_CONSTANTS:
                # Numba takes a global tuple but no list. Code that changes the list now fails to compile.
                namespace[name] = tuple(value)
    return compiled


def _kernel(play: Any, has_names: bool) -> Callable[..., bool]:
    def of_numbers(rng: Any, results: Results, *arguments: Any) -> bool:
        for game in range(results.shape[1]):
            result = play(rng, *arguments)
            if result is None:
                results[0, game] = math.nan
            else:
                results[0, game] = result
                if not abs(results[0, game]) <= LARGEST_RESULT:
                    return False
        return True

    def of_tuples(rng: Any, results: Results, *arguments: Any) -> bool:
        for game in range(results.shape[1]):
            result = play(rng, *arguments)
            if result is None:
                for row in range(results.shape[0]):
                    results[row, game] = math.nan
            else:
                for row in range(results.shape[0]):
                    results[row, game] = result[row]
                    if not abs(results[row, game]) <= LARGEST_RESULT:
                        return False
        return True

    # Without the interpreter's lock, a game that never ends still lets progress be reported.
    kernel: Callable[..., bool] = numba.njit(nogil=True)(of_tuples if has_names else of_numbers)
    return kernel


def _cause(error: Exception, play: Play) -> str:
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    causes = (words.format(found[1]) for said, words in _CAUSES.items() if (found := re.search(said, text)))
    cause = clipped(next(causes, "Numba cannot compile it"), 100)
    line = re.search(rf'File "{re.escape(play.file.name)}", line (\d+)', text)
    return f"{cause} (line {line[1]})" if line else cause


def compile_play(play: Play) -> Compiled:
    """Raises `NotCompiled`."""
    key = json.dumps(
        [play.file.name, play.file.source, repr(play.file.home), play.file.files, play.function, play.names]
    )
    with play.loaded() as hook, warnings.catch_warnings(action="ignore"):
        function = hook.program.namespace[play.function]
        call = inspect.signature(function).bind(None, **getattr(hook.unguarded, "keywords", {}))
        call.apply_defaults()
        if call.kwargs:
            raise NotCompiled("Numba cannot pass parameters by keyword only")
        try:
            kernel: Any = _kernels.get(key) or _kernel(
                _jit_own_functions(hook, function, play.names), bool(play.names)
            )
            kernel(np.random.default_rng(0), np.empty((play.width, 0)), *call.args[1:])
        except NotCompiled:
            raise
        except Exception as error:  # Numba raises errors of many kinds for code that it does not take.
            raise NotCompiled(_cause(error, play)) from None
    if key not in _kernels and any("_random_state" in code for code in kernel.inspect_llvm().values()):
        # Compiled code would draw from Numba's own generator, where nothing can see it.
        raise NotCompiled("it can call a generator other than `rng`")
    _kernels[key] = kernel
    return Compiled(kernel, call.args[1:], play.width)

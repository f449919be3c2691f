"""Runs a user's file, and turns each mistake in it into a message with the user's own line."""

import ast
import inspect
import linecache
import sys
import tempfile
import textwrap
import threading
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from oddsbook.config.python_source import docstring_of, place
from oddsbook.config.rules_file import RulesFile, public_name, unpack, without_folders
from oddsbook.frontends import inputs
from oddsbook.frontends.rules.labels import label
from oddsbook.support.errors import OddsbookError, clipped, did_you_mean
from oddsbook.support.progress import watching

NO_MOVE: Any = object()
_BY_NAME = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)


@dataclass(frozen=True)
class LoadedRules:
    """A rules file that has been run in its `folder`, or an object that stands in for one."""

    file: RulesFile
    namespace: dict[str, Any]
    folder: Path | None
    # The files whose code is the user's.
    sources: set[str] = field(default_factory=set)
    # For each function that was asked for, the parameters that it takes.
    _taken: dict[str, list[str]] = field(default_factory=dict)

    def has(self, name: str) -> bool:
        return name in self.namespace

    @property
    def is_program(self) -> bool:
        return self.has("play") and not self.has("moves")

    @property
    def docstring(self) -> str:
        """The rules in English, or an empty text."""
        return docstring_of(self.file.source)

    def source_of(self, name: str) -> str:
        """The text that defines a function, if it can be found. It lends its names to a state's parts."""
        function = inspect.unwrap(self.namespace[name]) if callable(self.namespace.get(name)) else None
        if not inspect.isroutine(function) or getattr(function, "__module__", None) == inputs.RULES_MODULE:
            return self.file.source
        with suppress(OSError, TypeError, SyntaxError):
            return ast.unparse(ast.parse(textwrap.dedent(inspect.getsource(function))))
        return ""

    def own_modules(self) -> list[ModuleType]:
        """The user's modules that are loaded by now, the rules first."""
        if self.file.live is not None:
            return [self.file.live] if inspect.ismodule(self.file.live) else []
        return list(inputs.own_modules().values())

    def hook(self, name: str, leading: tuple[str, ...] = ("state",)) -> "Hook":
        """The function of that name, which takes the `leading` arguments and then parameters."""
        if not self.has(name):
            functions = [key for key, value in self.namespace.items() if inspect.isroutine(value)]
            hint = did_you_mean(name, functions)
            hint = hint if hint.startswith("Did") else f"Expected `def {name}({', '.join(leading)}):`"
            raise OddsbookError(f"{self.file.name} defines no `{name}`. {hint}")
        if not callable(function := self.namespace[name]):
            raise OddsbookError(f"{self.file.name}: expected `{name}` to be a function.")
        try:
            signature = inspect.signature(function)
        except (TypeError, ValueError):  # Some built-in functions have none.
            return Hook(self, name, function)
        given, listed = self.file.parameters, list(signature.parameters.values())
        named = [one for one in listed[len(leading) :] if one.kind in _BY_NAME]
        takes_any = any(one.kind is one.VAR_KEYWORD for one in listed)
        self._taken[name] = list(given) if takes_any else [one.name for one in named]
        passed = {key: value for key, value in given.items() if key in self._taken[name]}
        try:
            signature.bind(*leading, **passed)
        except TypeError as error:
            code = getattr(inspect.unwrap(function), "__code__", None)
            where = (code and self.place_in(code.co_filename, code.co_firstlineno)) or self.file.name
            call = f"{name}({', '.join([*leading, 'name=value', '...'])})"
            raise OddsbookError(
                f"{where}: cannot call `{call}` with the given `parameters`: {error}"
            ) from None
        return Hook(self, name, partial(function, **passed) if passed else function)

    def require_parameters_used(self, *names: str) -> None:
        """Refuse a parameter, given or swept, that no hook takes. Call it once all hooks are bound."""
        known = sorted({key for keys in self._taken.values() for key in keys})
        for name in names or self.file.parameters:
            if name not in known:
                hint = did_you_mean(name, known) if known else "Add it to their arguments."
                takers = ", ".join(f"`{function}`" for function in self._taken)
                raise OddsbookError(
                    f"{self.file.name}: none of {takers} takes the parameter `{name}`. {hint}"
                )

    def place(self, line: int | None) -> str:
        return place(self.file.name, self.file.source, line)

    def place_of(self, frame: FrameType, line: int | None) -> str | None:
        """None for a frame that runs no code of the user's."""
        return self.place_in(frame.f_code.co_filename, line)

    def innermost_place(self, frame: FrameType) -> str | None:
        """The line of the user's that is running in this frame, or that has called it."""
        return next(filter(None, (self.place_of(*step) for step in traceback.walk_stack(frame))), None)

    def place_in(self, path: str, line: int | None) -> str | None:
        if path == self.file.name:
            return self.place(line)
        if path not in self.sources:
            return None
        name = public_name(path, self.folder) if self.folder else Path(path).name
        # A message may be stored, as the reason for an estimate, so it quotes only what is published.
        if self.folder and name not in self.file.files:
            return f"{name}, line {line}"
        linecache.checkcache(path)
        return place(name, "".join(linecache.getlines(path)), line)

    def raised(self, error: BaseException, subject: str) -> OddsbookError:
        """The message for an exception in the user's code."""
        places = [self.place_of(frame, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        where = next(filter(None, reversed(places)), self.file.name)
        if isinstance(error, SystemExit):
            advice = " To end the game, return {} from `moves`." if self.has("moves") else ""
            return OddsbookError(f"{where}: {subject} tried to exit.{advice}")
        # Some messages are stored, as the reason why a claim or a point has no answer.
        text = without_folders(str(error), self.folder)
        detail = f": {clipped(text, 300)}" if text else ""
        if isinstance(error, FileNotFoundError | ImportError) and not (self.file.home or self.file.live):
            detail += ". The results hold only the rules file, and what the writer listed under `files`"
        if isinstance(error, SyntaxError) and "decode" in text:
            detail += ". Save that file as UTF-8"
        return OddsbookError(f"{where}: {subject} raised {type(error).__name__}{detail}")

    def last_line(self, call: Callable[[], Any], move: Any = NO_MOVE) -> int | None:
        """Repeat a call under a tracer, for the last line that names the move, or else the `return`."""
        lines: list[int] = []

        def trace(frame: FrameType, event: str, _: Any) -> Any:
            if frame.f_code.co_filename != self.file.name:
                return None
            lines.append(frame.f_lineno)
            return trace

        previous = sys.gettrace()
        sys.settrace(trace)
        try:
            with suppress(Exception, SystemExit):
                call()
        finally:
            sys.settrace(previous)
        naming = {
            node.lineno
            for node in ast.walk(ast.parse(self.file.source))
            if isinstance(node, ast.Constant) and isinstance(move, str) and node.value == move
        }
        return next(reversed([line for line in lines if line in naming] or lines), None)


@dataclass(frozen=True)
class Hook:
    """One of the user's functions, with its parameters filled in. Its first argument is a state, if any.

    `unguarded` is for a loop that catches exceptions itself, and hands them to `raised`.
    """

    program: LoadedRules
    name: str
    unguarded: Callable[..., Any]

    def __call__(self, *arguments: Any) -> Any:
        try:
            return self.unguarded(*arguments)
        except (Exception, SystemExit) as error:
            raise self.raised(error, *arguments) from None

    def raised(self, error: BaseException, *arguments: Any) -> OddsbookError:
        in_state = f"in state {label(arguments[0])}, " if arguments else ""
        return self.program.raised(error, f"{in_state}`{self.name}`")

    def place(self, *arguments: Any, move: Any = NO_MOVE) -> str:
        return self.program.place(self.program.last_line(partial(self.unguarded, *arguments), move))

    def mistake(self, fault: str, state: Any, *others: Any, move: Any = NO_MOVE) -> OddsbookError:
        """The message for a wrong answer to a call."""
        in_move = "" if move is NO_MOVE else f', move "{label(move)}"'
        return OddsbookError(
            f"{self.place(state, *others, move=move)}: in state {label(state)}{in_move}: {fault}."
        )


def described(thing: Any) -> str:
    """For a message about a value of the wrong kind."""
    return "None" if thing is None else f"the {type(thing).__name__} {clipped(label(thing))}"


@contextmanager
def _naming_stuck_calls(program: LoadedRules) -> Iterator[None]:
    """Say where the user's code is, and about which state, when one call lasts from one look to the next."""
    thread = threading.get_ident()
    # A script that calls Oddsbook may also hold the rules.
    callers = {frame for frame, _ in traceback.walk_stack(sys._getframe())}
    last_seen: FrameType | None = None

    def describe() -> str | None:
        nonlocal last_seen
        running = traceback.walk_stack(sys._current_frames()[thread])
        stack = [(frame, line) for frame, line in running if frame not in callers]
        own = [(frame, where) for frame, line in stack if (where := program.place_of(frame, line))]
        call, earlier = (own[-1][0] if own else None), last_seen
        last_seen = call
        if call is None or call is not earlier:
            return None
        code = call.f_code
        about = f" about state {label(call.f_locals.get(code.co_varnames[0]))}" if code.co_argcount else ""
        return f"`{code.co_name}` has not answered{about}. It is at {own[0][1]}"

    with watching(describe):
        yield


def _wrapped(file: RulesFile) -> LoadedRules:
    """A lone function is a `play`."""
    namespace = {"play": file.live} if inspect.isroutine(file.live) else dict(inspect.getmembers(file.live))
    functions = [inspect.unwrap(thing) for thing in namespace.values() if inspect.isroutine(thing)]
    paths = {function.__code__.co_filename for function in functions if hasattr(function, "__code__")}
    return LoadedRules(file, namespace, None, {path for path in paths if not inputs.is_installed(path)})


@contextmanager
def _run(file: RulesFile) -> Iterator[LoadedRules]:
    with ExitStack() as stack:
        if file.home:
            folders = file.home.folders
        else:
            scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="oddsbook-"))
            folders = [str(unpack(file, Path(scratch).resolve()))]
        module = ModuleType(inputs.RULES_MODULE)
        program = LoadedRules(file, vars(module), Path(folders[0]), {file.name})
        with warnings.catch_warnings(action="ignore"):  # Such as those of TeX in a docstring.
            code = compile(file.source, file.name, "exec", dont_inherit=True)
        vars(module).update(Fraction=Fraction, __file__=str(Path(folders[0], file.name)))
        stack.enter_context(inputs.observed(folders, program.sources, is_logged=bool(file.home)))
        # A script that reads its command line must not take Oddsbook's for it.
        stack.enter_context(inputs.replaced(sys, "argv", [file.name]))
        stack.enter_context(_naming_stuck_calls(program))
        # Dataclasses and pickle look a class's module up. `observed` takes it out again.
        sys.modules[module.__name__] = module
        try:
            exec(code, vars(module))
        except (Exception, SystemExit) as error:
            raise program.raised(error, "loading the file") from None
        yield program


@contextmanager
def loaded(file: RulesFile) -> Iterator[LoadedRules]:
    """Call the file's functions only inside the block: there the current folder is theirs."""
    # Standard output may be a command's JSON.
    with redirect_stdout(sys.stderr):
        if file.live is None:
            with _run(file) as program:
                yield program
        else:
            with _naming_stuck_calls(program := _wrapped(file)):
                yield program

"""Runs a user's file, and turns each mistake in it into a message with the user's own line."""

import ast
import inspect
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from oddsbook.frontends.rules.companions import RulesFile
from oddsbook.frontends.rules.labels import label
from oddsbook.frontends.rules.outline import call_fault, passed_to, place
from oddsbook.frontends.rules.surroundings import among_own_files, naming_stuck_calls
from oddsbook.support.errors import OddsbookError, clipped, did_you_mean

NO_MOVE: Any = object()
_MODULE = "oddsbook_rules"


@dataclass(frozen=True)
class Program:
    """A rules file that has been run. `folder` holds the copies of its own files, if it has any."""

    file: RulesFile
    namespace: dict[str, Any]
    folder: Path | None

    def has(self, name: str) -> bool:
        return name in self.namespace

    def hook(self, name: str, leading: tuple[str, ...] = ("state",)) -> "Hook":
        """The function of that name, which takes the `leading` arguments and then parameters."""
        if not callable(function := self.namespace.get(name)):
            functions = [key for key, value in self.namespace.items() if inspect.isfunction(value)]
            hint = "" if self.has(name) else f" {did_you_mean(name, functions)}"
            raise OddsbookError(f"{self.file.name}: expected `{name}` to be a function.{hint}")
        try:
            signature = inspect.signature(function)
        except (TypeError, ValueError):  # Some built-in functions have none.
            return Hook(self, name, function)
        given = self.file.parameters
        if fault := call_fault(name, signature, leading, given):
            code = getattr(inspect.unwrap(function), "__code__", None)
            raise OddsbookError(f"{self.place(code.co_firstlineno if code else None)}: {fault}")
        passed = {key: given[key] for key in passed_to(signature, len(leading), given)}
        return Hook(self, name, partial(function, **passed) if passed else function)

    def place(self, line: int | None) -> str:
        return place(self.file.name, self.file.source, line)

    def place_of(self, frame: FrameType, line: int | None) -> str | None:
        """None for a frame that runs no code of the user's."""
        path = Path(frame.f_code.co_filename)
        if frame.f_code.co_filename == self.file.name:
            return self.place(line)
        if self.folder and path.is_relative_to(self.folder):
            name = path.relative_to(self.folder).as_posix()
            return place(name, str(self.file.files.get(name, "")), line)
        return None

    def raised(self, error: BaseException, subject: str) -> OddsbookError:
        """The message for an exception in the user's code."""
        places = [self.place_of(frame, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        where = next(filter(None, reversed(places)), self.file.name)
        if isinstance(error, SystemExit):
            advice = " To end the game, return {} from `moves`." if self.has("moves") else ""
            return OddsbookError(f"{where}: {subject} tried to exit.{advice}")
        text = str(error).replace(f"{self.folder}/", "") if self.folder else str(error)
        detail = f": {clipped(text, 300)}" if text else ""
        if isinstance(error, FileNotFoundError):
            detail += ". If the file exists, list it under the game's `files`"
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

    program: Program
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
def loaded(file: RulesFile) -> Iterator[Program]:
    """Call the file's functions only inside the block: there they find their own files."""
    module = ModuleType(_MODULE)
    code = compile(file.source, file.name, "exec", dont_inherit=True)
    with among_own_files(file.name, file.source, file.files) as folder:
        vars(module).update(Fraction=Fraction, __file__=str((folder or Path()) / file.name))
        program = Program(file, vars(module), folder)
        with naming_stuck_calls(program.place_of):
            # Dataclasses look their module up while they are being defined.
            sys.modules[_MODULE] = module
            try:
                exec(code, vars(module))
            except (Exception, SystemExit) as error:
                raise program.raised(error, "loading the file") from None
            finally:
                sys.modules.pop(_MODULE, None)
            yield program

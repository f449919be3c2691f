"""Turns a YAML or JSON file, or Python values, into plain data.

Scalars stay as typed, and every key keeps its line. Both rule out `yaml.load`, so this reads PyYAML's events.
"""

import json
import numbers
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml
from yaml.reader import Reader, ReaderError

from oddsbook.config import values
from oddsbook.config.problems import ConfigError, KeyPath, Place, Problem, refuse
from oddsbook.support.errors import clipped

MOST_BYTES = 4_000_000
MOST_DEPTH = 20
MOST_VALUES = 500_000
_TOO_DEEP = f"nested more than {MOST_DEPTH} levels deep. Flatten it"
_NOT_UTF_8 = 'not text in UTF-8. In your editor, choose "Save as" with the encoding UTF-8'
_NULLS = ("", "~", "null", "Null", "NULL")
# Keys whose values are prose, where a # may be meant as part of the text.
_PROSE_KEYS = ("title", "authors", "date", "introduction", "credit", "notes", "source")
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


@dataclass
class Document:
    """Dicts, lists, text and None, with the problems that did not stop the reading."""

    data: Any
    places: dict[KeyPath, Place] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)

    def locate(self, problem: Problem) -> Problem:
        """The problem at the line of its key, or of the nearest key above it."""
        path = problem.path
        while path and _folded(path) not in self.places:
            path = path[:-1]
        return Problem(problem.path, problem.message, problem.place or self.places.get(_folded(path)))


def _folded(path: KeyPath) -> KeyPath:
    return tuple(values.key_name(step) if isinstance(step, str) else step for step in path)


def read_bytes(path: Path, most_bytes: int = MOST_BYTES) -> bytes:
    """Raises ValueError with the cause."""
    try:
        with path.open("rb") as file:
            content = file.read(most_bytes + 1)
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from None
    if len(content) > most_bytes:
        raise ValueError(f"{path.name} is larger than {most_bytes:,} bytes")
    return content


def read_text(path: Path, most_bytes: int = MOST_BYTES) -> str:
    """A file in UTF-8, with or without a BOM. Raises ValueError with the cause."""
    try:
        return plain_newlines(read_bytes(path, most_bytes).decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise ValueError(f"{path.name} is {_NOT_UTF_8}") from None


def read_named_file(
    entry: Mapping[str, Any], key: str, kind: str, folder: Path, read: Callable[[Path], str]
) -> str:
    """The text of the file that a key of a game names. `kind` is as in "a Python file"."""
    if not isinstance(path := entry.get(key), str | Path):
        fault = "is required" if path is None else f"found {values.shown(path)}"
        raise refuse(key, f"{fault}: expected the path of {kind}, relative to the config")
    try:
        return read(folder / path)
    except ValueError as error:
        raise refuse(key, str(error)) from None


def read_document(path: Path) -> Document:
    try:
        content = read_bytes(path)
    except ValueError as error:
        raise ConfigError([Problem((), str(error), Place(str(path)))]) from None
    return parse_document(content, str(path))


def parse_document(content: str | bytes, source: str) -> Document:
    try:
        # PyYAML decodes the file, refuses control characters, and ends the text with a NUL.
        text = Reader(content).prefix(len(content)).removesuffix("\0")
    except ReaderError as error:
        raise ConfigError([_unreadable(error, content, source)]) from None
    text = _plain_spaces(_json_as_yaml(plain_newlines(text.lstrip("\ufeff"))))
    try:
        return _Parser(text, source).document()
    except yaml.MarkedYAMLError as error:
        raise ConfigError(_syntax_problems(error, text, source)) from None
    except (yaml.YAMLError, UnicodeError):
        raise ConfigError([Problem((), "expected text, found a bad escape", Place(source, 1))]) from None


def _unreadable(error: ReaderError, content: str | bytes, source: str) -> Problem:
    if error.encoding != "unicode" or error.character == 0:
        return Problem((), _NOT_UTF_8, Place(source))
    raw = content if isinstance(content, bytes) else content.encode(errors="surrogatepass")
    before, _, _ = raw.partition(chr(error.character).encode(errors="surrogatepass"))
    message = f"expected text, found a control character, U+{error.character:04X}. Remove it"
    return Problem((), message, Place(source, before.count(b"\n") + 1))


def plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _json_as_yaml(text: str) -> str:
    """JSON is YAML, but for tabs and for characters escaped as surrogate pairs."""
    try:
        json.loads(text, parse_int=str)
    except (ValueError, RecursionError):
        return text
    escape = re.compile(r"\\\\|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w")
    return escape.sub(lambda m: m[0] if m[0] == "\\\\" else json.loads(f'"{m[0]}"'), text.replace("\t", " "))


def _plain_spaces(text: str) -> str:
    """Text pasted from a web page indents with no-break spaces, which YAML takes for letters."""
    return re.sub(r"(?m)^[ \xa0]+|(?<=:)\xa0", lambda match: " " * len(match[0]), text)


def _syntax_problems(error: yaml.MarkedYAMLError, text: str, source: str) -> list[Problem]:
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    if "nesting depth" in (error.problem or ""):
        return [Problem((), _TOO_DEEP, Place(source, line))]
    tabbed = [number for number, row in enumerate(text.split("\n"), 1) if re.match(r" *\t", row)]
    if line in tabbed:
        message = "a tab indents this line. YAML expects spaces"
        return [Problem((), message, Place(source, number)) for number in tabbed if number >= line]
    if stray := re.search(r"(?m)^(```|~~~| *//| */\*)", "\n".join(text.split("\n")[:line])):
        cause = "a code fence. Remove both fences" if "/" not in stray[0] else "a comment. Start it with #"
        place = Place(source, text.count("\n", 0, stray.start()) + 1)
        return [Problem((), f"not valid YAML: {stray[0].strip()} looks like {cause}", place)]
    context = f" ({error.context}, from line {error.context_mark.line + 1})" if error.context_mark else ""
    advice = "Check the indentation and the brackets, and put quotes around text that holds : [ { or #"
    return [Problem((), f"not valid YAML: {error.problem}{context}. {advice}", Place(source, line))]


def _may_be_one_number(run: str, is_spaced: bool) -> bool:
    """`is_spaced`: other commas of the list have a space, so those of the run may mean something else."""
    if re.search(r",0\d\d(?!\d)", run):
        return True
    return is_spaced and bool(re.fullmatch(r"\D?(0,0*[1-9]\d*|\d+,(5|25|75|0\d)|\d{1,3}(,\d{3})+)", run))


class _Parser:
    def __init__(self, text: str, source: str) -> None:
        self._events: Iterator[Any] = yaml.parse(text, Loader=_LOADER)
        self._event: Any = next(self._events)
        self._source = source
        self._rows = re.split("[\n\x85\u2028\u2029]", text)
        self._brackets = 0
        self._result = Document(None, {(): Place(source, 1)})
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._values = self._deepest = 0

    def document(self) -> Document:
        self._take()
        if isinstance(self._take(), yaml.DocumentStartEvent):
            self._result.data = self._value(())
            self._take()
            if isinstance(self._event, yaml.DocumentStartEvent):
                raise self._fatal((), "expected one document, found a second after ---")
        return self._result

    def _take(self) -> Any:
        event, self._event = self._event, next(self._events, self._event)
        return event

    def _here(self) -> Place:
        return Place(self._source, self._event.start_mark.line + 1)

    def _fatal(self, path: KeyPath, message: str) -> ConfigError:
        return ConfigError([*self._result.problems, Problem(path, message, self._here())])

    def _grow(self, path: KeyPath, size: int, depth: int) -> None:
        self._values += size
        self._deepest = max(self._deepest, depth)
        if depth > MOST_DEPTH:
            raise self._fatal(path[:3], _TOO_DEEP)
        if self._values > MOST_VALUES:
            message = f"more than {MOST_VALUES:,} values, counting aliases. Use ranges or fewer aliases"
            raise self._fatal(path[:3], message)

    def _value(self, path: KeyPath) -> Any:
        event = self._event
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._fatal(path, f"*{event.anchor} names no finished anchor. Put quotes around text")
            value, size, height = self._anchors[str(event.anchor)]
            self._grow(path, size, len(path) + height)
            self._take()
            return value
        if event.tag and not re.fullmatch(r"tag:yaml.org,2002:(str|int|float|bool|map|seq)", event.tag):
            raise self._fatal(path, f"the tag {event.tag} is not supported. Put quotes around text")
        values_before, deepest_before, self._deepest = self._values, self._deepest, 0
        is_scalar = isinstance(event, yaml.ScalarEvent)
        # A long text counts as several values, or aliases could multiply it without bound.
        self._grow(path, 1 + (len(event.value) // 100 if is_scalar else 0), len(path))
        self._take()
        if is_scalar:
            typed = event.value if event.style else self._with_number_sign(event, path)
            value = None if not event.style and typed in _NULLS else typed
        else:
            self._brackets += bool(event.flow_style)
            value = (self._sequence if isinstance(event, yaml.SequenceStartEvent) else self._mapping)(path)
            self._brackets -= bool(event.flow_style)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._values - values_before, self._deepest - len(path))
        self._deepest = max(self._deepest, deepest_before)
        return value

    def _with_number_sign(self, event: Any, path: KeyPath) -> str:
        """YAML would cut `title: Puzzle #3` short at the #."""
        typed: str = event.value
        key = next((step for step in reversed(path) if isinstance(step, str)), "")
        if key.lower() not in _PROSE_KEYS or event.end_mark.line >= len(self._rows):
            return typed
        row, end = self._rows[event.end_mark.line], event.end_mark.column
        if not re.match(r" #[^\s#]", row[end : end + 3]):
            return typed
        if row[end + 2].isdigit() and not self._brackets:
            return (typed + re.split(r"\s#(?![0-9])", row[end:])[0]).strip()
        message = (
            "the # is ambiguous. Put quotes around the text to keep it, or a space after it for a comment"
        )
        self._result.problems.append(Problem(path, message, Place(self._source, event.end_mark.line + 1)))
        return typed

    def _digits_after_comma(self, previous: Any) -> str | None:
        """Inside brackets YAML splits 1,000 at the comma. This finds the second part."""
        event = self._event
        if not (isinstance(previous, yaml.ScalarEvent) and isinstance(event, yaml.ScalarEvent)):
            return None
        before: Any = previous.end_mark
        after: Any = event.start_mark
        touching = (before.line, before.column + 1) == (after.line, after.column)
        digits = previous.value[-1:].isdigit() and event.value[:1].isdigit()
        return str(event.value) if touching and digits and not event.style else None

    def _sequence(self, path: KeyPath) -> list[Any]:
        items: list[Any] = []
        # Numbers with only a comma between them form one run.
        runs: list[list[Any]] = []
        while not isinstance(self._event, yaml.SequenceEndEvent):
            if runs and self._digits_after_comma(runs[-1][-1]):
                runs[-1].append(self._event)
            else:
                runs.append([self._event])
            self._result.places[_folded((*path, len(items)))] = self._here()
            items.append(self._value((*path, len(items))))
        self._take()
        is_spaced = any(a[-1].end_mark.line == b[0].start_mark.line for a, b in pairwise(runs))
        for run in runs:
            if len(run) > 1 and _may_be_one_number(typed := ",".join(item.value for item in run), is_spaced):
                message = (
                    f"{clipped(typed)} is ambiguous in a list: a comma may mark decimals, thousands or the "
                    "next value. Write 0.5 or 1_000, or put a space after the comma"
                )
                self._result.problems.append(
                    Problem(path, message, Place(self._source, run[0].start_mark.line + 1))
                )
        return items

    def _mapping(self, path: KeyPath) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        lines: dict[str, int | None] = {}
        previous, previous_key = None, ""
        while not isinstance(self._event, yaml.MappingEndEvent):
            if not isinstance(self._event, yaml.ScalarEvent):
                raise self._fatal(
                    path, "expected a plain key. Put quotes around text that starts with { or ["
                )
            place, digits = self._here(), self._digits_after_comma(previous)
            key_event = self._take()
            key, value_event = key_event.value.strip(), self._event
            value = self._value((*path, key))
            if digits and value is None and isinstance(entries.get(previous_key), str):
                entries[previous_key] += f",{digits}"
                previous = key_event
                continue
            if key == "<<":
                for source in value if isinstance(value, list) else [value]:
                    if not isinstance(source, dict):
                        raise self._fatal(path, "<< expects a mapping to merge")
                    merged = source | merged
            elif key in entries:
                message = f"duplicate key, first given on line {lines[key]}. Keep one"
                self._result.problems.append(Problem((*path, key), message, place))
            else:
                entries[key], lines[key] = value, place.line
                self._result.places[_folded((*path, key))] = place
            previous, previous_key = value_event, key
        self._take()
        return merged | entries


def plain_values(raw: Any) -> Any:
    """The values given to `oddsbook.solve`, as a config file would yield them. Ranges stay unexpanded."""
    seen = 0

    def walk(value: Any, path: KeyPath) -> Any:
        nonlocal seen
        seen += 1
        if seen > MOST_VALUES or len(path) > MOST_DEPTH:
            message = f"expected at most {MOST_VALUES:,} values, nested at most {MOST_DEPTH} levels deep"
            raise ConfigError([Problem(path[:1], message)])
        if isinstance(value, Mapping):
            keys = [_scalar(key, path) for key in value]
            return {
                key: walk(entry, (*path, str(key))) for key, entry in zip(keys, value.values(), strict=True)
            }
        if isinstance(value, Set):
            raise ConfigError([Problem(path, "expected a list, found a set, which has no order")])
        is_list = isinstance(value, Sequence) and not isinstance(value, str | bytes | range)
        is_array = isinstance(value, Iterable) and hasattr(value, "ndim") and value.ndim > 0
        if not (is_list or is_array):
            return _scalar(value, path)
        return [walk(entry, (*path, index)) for index, entry in enumerate(value)]

    return walk(raw, ())


def _scalar(value: Any, path: KeyPath) -> Any:
    if hasattr(value, "dtype"):
        # NumPy prints the shortest decimal for its own precision, so a float32 0.1 is 1/10 too.
        return str(value)
    if isinstance(value, range):
        for end in (value.start, value.stop, value.step):
            _scalar(end, path)
    elif isinstance(value, numbers.Rational) and not isinstance(value, bool):
        try:
            exact = values.number(value)
        except ValueError as error:
            raise ConfigError([Problem(path, str(error))]) from None
        return exact.numerator if exact.denominator == 1 else exact
    elif isinstance(value, tuple | frozenset):
        raise ConfigError([Problem(path, "expected a number or a word as a key, found several")])
    return value

"""The words of a Gambit file: quoted text, braces and exact numbers, each with its line."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from flint import fmpq

from oddsbook.support.errors import OddsbookError, clipped

# Commas count as space. A quote that is never closed is a word of its own.
_TEXT = r'"(?:[^"\\]|\\.)*+"'
_TOKEN = re.compile(_TEXT + r'|[{}"]|[^\s,{}"]+', re.DOTALL)
_FRACTION = re.compile(r"([+-]?[0-9]+)/([0-9]+)")
_DECIMAL = re.compile(r"([+-]?)(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?(?:[eE]([+-]?[0-9]{1,3}))?")
_MINUS = str.maketrans("−–", "--")
# What a word processor or a spreadsheet does to a file, and how to undo it.
_SLIPS = {
    "[“”„‟″]": 'Quotes must be straight ("), not curly',
    "[0-9],[0-9]": (
        "A comma separates numbers: write 0.5 and 1000, with no decimal comma or thousands separator"
    ),
    "[0-9]['’_\u00a0\u202f\u2009][0-9]{3}": "Write 1000 with no thousands separator",
}
MOST_DIGITS = 4_000


class BrokenFile(OddsbookError):
    def __init__(self, line: int, fault: str) -> None:
        super().__init__(f"line {line}: {fault}")


class Number(NamedTuple):
    value: fmpq
    # How many decimal places it was written with.
    places: int = 0


class Tokens:
    """`next` is the word that has yet to be taken, and is empty at the end of the file."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._matches = _TOKEN.finditer(text)
        self.next, self.position = "", 0
        self.take()

    def take(self) -> str:
        taken, match = self.next, next(self._matches, None)
        self.next = match[0] if match else ""
        if match:
            self.position = match.start()
        return taken

    def line_at(self, position: int) -> int:
        return self._text.count("\n", 0, position) + 1

    def broken(self, fault: str, position: int | None = None) -> BrokenFile:
        """With advice on a slip of typing that may be behind the fault."""
        unquoted = re.sub(_TEXT, "", self._text, flags=re.DOTALL)
        fault += next((f". {advice}" for slip, advice in _SLIPS.items() if re.search(slip, unquoted)), "")
        return BrokenFile(self.line_at(self.position if position is None else position), fault)

    def unexpected(self, expected: str) -> BrokenFile:
        found = {"": "the end of the file", '"': "a quote that is never closed"}.get(self.next)
        return self.broken(f"expected {expected}, found {found or clipped(' '.join(self.next.split()))}")

    def accept(self, word: str) -> bool:
        if self.next != word:
            return False
        self.take()
        return True

    def expect(self, word: str, role: str) -> None:
        if not self.accept(word):
            raise self.unexpected(f"{word} {role}")

    @property
    def at_text(self) -> bool:
        return len(self.next) > 1 and self.next[0] == '"'

    def text(self, role: str) -> str:
        if not self.at_text:
            raise self.unexpected(f"{role} in quotes")
        return re.sub(r'\\(["\\])', r"\1", self.take()[1:-1])

    def optional_text(self) -> str:
        return self.text("text") if self.at_text else ""

    def texts(self, role: str) -> list[str]:
        """One or more, in braces."""
        self.expect("{", f"before {role}")
        texts = [self.text(role)]
        while not self.accept("}"):
            texts.append(self.text(f"}} or more of {role}"))
        return texts

    def whole(self, role: str) -> int:
        if not (self.next.isascii() and self.next.isdigit() and len(self.next) < 19):
            raise self.unexpected(role)
        return int(self.take())

    def number(self, role: str) -> Number:
        if len(self.next) > MOST_DIGITS and not self.at_text:
            raise self.broken(f"{role} has more than {MOST_DIGITS:,} digits")
        written = self.next.translate(_MINUS)
        if (match := _FRACTION.fullmatch(written)) and int(match[2]):
            number = Number(fmpq(int(match[1]), int(match[2])))
        elif match := _DECIMAL.fullmatch(written):
            sign, whole, decimals, exponent = match.groups("")
            places = len(decimals) - int(exponent or 0)
            number = Number(int(sign + whole + decimals) * fmpq(10) ** -places, max(places, 0))
        else:
            raise self.unexpected(role)
        self.take()
        return number

    def payoffs(self, players: int) -> tuple[fmpq, ...]:
        """One for each player, and the brace that closes them."""
        position, payoffs = self.position, []
        while not self.accept("}"):
            payoffs.append(self.number("a payoff").value)
        if len(payoffs) != players:
            raise self.broken(
                f"expected a payoff for each player ({players}), found {len(payoffs)}", position
            )
        return tuple(payoffs)


def quoted(text: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'


def distinct(names: Iterable[str], noun: str) -> tuple[str, ...]:
    """Each name on one line. An empty one becomes the noun and its place, and a repeat gains its place."""
    taken: dict[str, str] = {}
    for place, written in enumerate(names, 1):
        name = " ".join(written.split()) or f"{noun} {place}"
        while name.casefold() in taken:
            name = f"{name} ({place})"
        taken[name.casefold()] = name
    return tuple(taken.values())

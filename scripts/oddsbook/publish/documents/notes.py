"""Puts the user's Markdown into the article. Each note is parsed alone, so none can break out."""

import re
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from oddsbook.publish.documents import maths, pandoc
from oddsbook.publish.documents.pandoc import Element, element
from oddsbook.publish.text.article import BOX_MARK, Note
from oddsbook.support.errors import OddsbookError, clipped

_WITHOUT_ATTRIBUTES = (
    "-fenced_divs-bracketed_spans-header_attributes-link_attributes-inline_code_attributes"
    "-fenced_code_attributes-table_attributes-auto_identifiers-implicit_figures"
    "-blank_before_header+lists_without_preceding_blankline"
)
_NOT_MATHS = re.compile(
    r"\^\^|\\(input|include\w*|write|read|open\w+|[egx]?def|let|catcode|csname|\w*command)\b"
)
_SAFE_LINK = re.compile(r"(?i)https?://|mailto:|[\w./-]*$")


def _parsed(note: Note) -> list[Element]:
    try:
        blocks: list[Element] = pandoc.parse(note.markdown, pandoc.MARKDOWN + _WITHOUT_ATTRIBUTES)["blocks"]
    except OddsbookError as error:
        raise OddsbookError(f"{note.place} cannot be typeset:\n{error}") from None
    return blocks


def _blocks(note: Note, parsed: list[Element], boxes: list[Element]) -> list[Element]:
    def tamed(kind: str, content: Any) -> list[Element] | None:
        if kind == "Para" and pandoc.plain_text(content) == BOX_MARK and boxes:
            return [boxes.pop(0)]
        if kind == "Header":
            return [element(kind, min(content[0] + 1, 3), *content[1:])]
        if kind == "Math" and _NOT_MATHS.search(content[1]):
            return [element("Code", ["", [], []], content[1])]
        if kind == "Math":
            return [element(kind, content[0], maths.portable(content[1]))]
        if kind == "Image":
            print(f"Warning: {note.place}: the image {content[2][0]} is shown as a link", file=sys.stderr)
            content = [content[0], content[1] or pandoc.words(content[2][0]), content[2]]
        if kind in ("Image", "Link"):
            return (
                [element("Link", *content)]
                if content[2][0] and _SAFE_LINK.match(content[2][0])
                else content[1]
            )
        return None

    blocks: list[Element] = pandoc.rewritten(parsed, tamed)
    return blocks + boxes


def with_notes(document: Element, notes: Sequence[Note]) -> Element:
    """Each note's place in the article is a division that holds the note's boxes."""

    with ThreadPoolExecutor() as pool:
        parsed = list(pool.map(_parsed, notes))

    def fill(kind: str, content: Any) -> list[Element] | None:
        if kind != "Div" or "note" not in content[0][1]:
            return None
        number = int(dict(content[0][2])["number"])
        return _blocks(notes[number], parsed[number], content[1])

    filled: Element = pandoc.rewritten(document, fill)
    return filled


def _fault(note: Note, typed: str, reason: str) -> OddsbookError:
    """Names the line of the note on which the `typed` text begins."""
    place = re.search(r"[\s>]*".join(map(re.escape, typed.split())), note.markdown)
    before = note.markdown[: place.start() if place else 0].replace(f"\n\n{BOX_MARK}\n\n", "")
    line = before.count("\n") + 1
    return OddsbookError(f"{note.place}, line {line}, cannot be typeset: {clipped(typed, 200)}\n{reason}")


def blame(notes: Sequence[Note], typeset: Callable[[list[Element]], object]) -> None:
    """After a failure: raise an error that names the first formula or paragraph that fails alone."""

    def failure(note: Note, blocks: list[Element]) -> str | None:
        try:
            typeset(_blocks(note, blocks, []))
        except OddsbookError as error:
            # Pandoc repeats the formula, and lists all that it could have read.
            unexpected = re.search(r"unexpected .*", str(error))
            return unexpected[0] if unexpected else str(error)
        return None

    for note in notes:
        blocks = _parsed(note)
        for block in blocks if failure(note, blocks) else ():
            if reason := failure(note, [block]):
                for style, tex in pandoc.contents_of([block], "Math"):
                    if cause := failure(note, [element("Para", [element("Math", style, tex)])]):
                        raise _fault(note, tex, cause)
                raise _fault(note, " ".join(pandoc.contents_of([block], "Str")[:1]), reason)

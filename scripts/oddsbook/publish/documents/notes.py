"""Puts the user's Markdown into the article. Each note is parsed alone, so none can break out."""

import re
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import unquote

from oddsbook.publish.documents import maths, pandoc
from oddsbook.publish.documents.images import Images
from oddsbook.publish.documents.pandoc import Element, element
from oddsbook.publish.text.article import BLOCK_MARK, Note
from oddsbook.support.errors import OddsbookError, clipped

# The inlines of the title, the authors and the date.
Heading = dict[str, list[Element]]
_WITHOUT_ATTRIBUTES = (
    "-fenced_divs-bracketed_spans-header_attributes-link_attributes-inline_code_attributes"
    "-fenced_code_attributes-table_attributes-auto_identifiers-implicit_figures"
    "-blank_before_header+lists_without_preceding_blankline"
)
_IN_A_POST = "+implicit_figures+link_attributes+yaml_metadata_block+auto_identifiers+gfm_auto_identifiers"
_NOT_MATHS = re.compile(
    r"\^\^|\\(input|include\w*|write|read|open\w+|[egx]?def|let|catcode|csname|\w*command)\b"
)
_SAFE_LINK = re.compile(r"(?i)https?://|mailto:|[\w./%-]+($|[?#])")
# With text right below it, pandoc would read a horizontal rule as the start of metadata or of a table.
_RULE = re.compile(r"(?s)(```.*?```|~~~.*?~~~)|(?<=\S)\s*\n *\n-{3,9} *\n")


def _parsed(note: Note) -> Element:
    markdown = _RULE.sub(lambda match: match[1] or match[0] + "\n", note.markdown)
    try:
        return pandoc.parse(markdown, pandoc.MARKDOWN + _WITHOUT_ATTRIBUTES + _IN_A_POST * note.is_post)
    except OddsbookError as error:
        raise OddsbookError(f"{note.place} cannot be typeset:\n{error}") from None


def _line_of(note: Note, typed: str) -> int:
    """Where the text begins. Of a formula that cites a number, only the start is as it was typed."""
    words = typed.split()
    patterns = (r"[\s>]*".join(map(re.escape, words[:count])) for count in range(len(words), 0, -1))
    place = next(filter(None, (re.search(pattern, note.typed) for pattern in patterns)), None)
    return note.typed.count("\n", 0, place.start() if place else 0) + 1


def _image(note: Note, content: Any, images: Images) -> Element:
    (_, _, attributes), description, (target, _) = content
    try:
        name, width = images.shown(target)
    except OddsbookError as error:
        line = max(_line_of(note, target), _line_of(note, unquote(target)))
        raise OddsbookError(f"{note.place}, line {line}: the image {unquote(target)}: {error}.") from None
    given = dict(attributes).get("width", "")
    size = ["width", given if re.fullmatch(r"([1-9]\d?|100)%", given) else f"{width}%"]
    return element("Image", ["", ["own"], [size]], description, [name, ""])


def _blocks(
    note: Note, parsed: list[Element], blocks: list[Element], images: Images | None = None
) -> list[Element]:
    top = min((level for level, *_ in pandoc.contents_of(parsed, "Header")), default=1)
    # The prefix keeps the writer's headings apart from the article's own anchors.
    anchors = {own: f"heading-{own}" for _, (own, *_), _ in pandoc.contents_of(parsed, "Header") if own}

    def tamed(kind: str, content: Any) -> list[Element] | None:
        if kind == "Para" and pandoc.plain_text(content) == BLOCK_MARK and blocks:
            return list(blocks.pop(0)["c"][1])
        if kind == "Header":
            level = min(content[0] + 1 - top * note.is_post, 3)
            return [element(kind, level, [anchors.get(content[1][0], ""), [], []], content[2])]
        if (
            kind == "Link"
            and content[2][0][:1] == "#"
            and (anchor := anchors.get(unquote(content[2][0][1:])))
        ):
            return [element(kind, ["", [], []], content[1], [f"#{anchor}", ""])]
        if kind == "Subscript" and not content:
            return pandoc.words("~~")
        if kind == "Figure":
            is_shown = pandoc.contents_of(content[2], "Image")
            return [element(kind, ["", [], []], *content[1:])] if is_shown else list(content[2])
        if kind == "Image" and images and not re.match(r"(?i)[a-z]+://|data:", content[2][0]):
            return [_image(note, content, images)]
        if kind == "Math" and _NOT_MATHS.search(content[1]):
            return [element("Code", ["", [], []], content[1])]
        if kind == "Math":
            return [element(kind, content[0], maths.portable(content[1]))]
        if kind == "Image":
            print(f"Warning: {note.place}: the image {content[2][0]} is shown as a link", file=sys.stderr)
            content = [content[0], content[1] or pandoc.words(content[2][0]), content[2]]
        if kind in ("Image", "Link"):
            return (
                [element("Link", ["", [], []], *content[1:])]
                if _SAFE_LINK.match(content[2][0])
                else content[1]
            )
        return None

    tame: list[Element] = pandoc.rewritten(parsed, tamed)
    return tame + [block for left_over in blocks for block in left_over["c"][1]]


def _heading(post: Element) -> Heading:
    """Takes the title, the authors and the date from its front matter, or the title from its first line.

    A subtitle and an abstract become its first paragraphs.
    """
    lines: Heading = {}
    for key, name in ("title", "title"), ("author", "authors"), ("authors", "authors"), ("date", "date"):
        if entry := post["meta"].get(key):
            parts = entry["c"] if entry["t"] == "MetaList" else [entry]
            named = (part["c"].get("name") if part["t"] == "MetaMap" else part for part in parts)
            is_marked_up = entry["t"] == "MetaInlines"
            lines[name] = (
                entry["c"] if is_marked_up else pandoc.words(", ".join(map(pandoc.plain_text, named)))
            )
    levels = [level for level, *_ in pandoc.contents_of(post["blocks"], "Header")]
    if "title" not in lines and levels[:1] == [1] and post["blocks"][0]["t"] == "Header":
        lines["title"] = post["blocks"].pop(0)["c"][2]
    for key in "abstract", "subtitle":
        match post["meta"].get(key):
            case {"t": "MetaInlines", "c": inlines}:
                post["blocks"].insert(0, element("Para", [element("Emph", inlines)]))
            case {"t": "MetaBlocks", "c": blocks}:
                post["blocks"][:0] = blocks
    return lines


def with_notes(document: Element, notes: Sequence[Note], images: Images) -> tuple[Element, Heading]:
    """Each note's place in the article is a division that holds its blocks. A post may give the heading."""
    with ThreadPoolExecutor() as pool:
        parsed = list(pool.map(_parsed, notes))
    heading = _heading(parsed[0]) if notes and notes[0].is_post else {}

    def fill(kind: str, content: Any) -> list[Element] | None:
        if kind != "Div" or "note" not in content[0][1]:
            return None
        note = notes[number := int(dict(content[0][2])["number"])]
        return _blocks(note, parsed[number]["blocks"], content[1], images if note.is_post else None)

    filled: Element = pandoc.rewritten(document, fill)
    return filled, {name: _blocks(notes[0], inlines, []) for name, inlines in heading.items()}


def _fault(note: Note, typed: str, reason: str) -> OddsbookError:
    line = _line_of(note, typed)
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
        blocks = _parsed(note)["blocks"]
        for block in blocks if failure(note, blocks) else ():
            if reason := failure(note, [block]):
                for style, tex in pandoc.contents_of([block], "Math"):
                    if cause := failure(note, [element("Para", [element("Math", style, tex)])]):
                        raise _fault(note, tex, cause)
                raise _fault(note, " ".join(pandoc.contents_of([block], "Str")[:1]), reason)

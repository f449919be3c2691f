"""Adapts the article's syntax tree to the web page: figures, tables, boxes and downloads."""

import base64
import math
import mimetypes
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, unquote

from oddsbook.publish.documents import pandoc
from oddsbook.publish.documents.pandoc import Element, element

_LONGEST_CELL = 44
_LEAST_DENSE_COLUMNS = 7
_LEAST_LABEL_PIXELS = 11
# What a phone of 360 px gives a figure.
_PHONE_PIXELS = 352
# A browser does not break a formula, so one of more letters may have to scroll.
_LONG_MATHS = 36


def _table(table: Any) -> Element:
    """A wide table scrolls by itself. Each cell of a wordy one names its column, for a phone to stack."""
    columns = pandoc.column_texts(table)
    classes = ["table"]
    if max(len(text) for texts in columns for text in texts[1:] or [""]) > _LONGEST_CELL:
        classes.append("wordy")
        for row in (row for body in table[4] for row in body[3]):
            for cell, texts in zip(row[1], columns, strict=False):
                cell[0][2].append(["data-column", texts[0]])
    elif len(columns) >= _LEAST_DENSE_COLUMNS:
        classes.append("dense")
    specs = [[alignment, {"t": "ColWidthDefault"}] for alignment, _ in table[2]]
    return element(
        "Div", ["", classes, [["tabindex", "0"]]], [element("Table", *table[:2], specs, *table[3:])]
    )


def _picture(image: Any, svg: bytes) -> Element:
    """The figure, inline. One that would shrink until its labels are too small to read scrolls instead."""
    (identifier, classes, attributes), description, _ = image
    points = float(re.findall(rb'<svg [^>]*?width="([\d.]+)pt"', svg)[0])
    sizes = [float(size) for size in re.findall(rb'<text style="[^"]*?([\d.]+)px', svg)]
    least_width = math.ceil(points * _LEAST_LABEL_PIXELS / min(sizes, default=math.inf))
    style, frame = f"--points: {points:g}", []
    if least_width > _PHONE_PIXELS:
        style += f"; min-width: {least_width}px"
        frame.append(["tabindex", "0"])
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
    inline = element(
        "Image", [identifier, classes, [*attributes, ["style", style]]], description, [source, ""]
    )
    return element("Span", ["", ["picture"], frame], [inline])


def _download(link: Any, files: Mapping[str, bytes], copies: dict[str, bytes]) -> Element:
    """A file is saved under its game's name, since all games call theirs alike.

    Browsers ignore that name in a page opened from disk, so a file among `files` gets a copy that bears it.
    """
    (identifier, classes, attributes), text, (address, title) = link
    folder, game, *_, name = (path := unquote(address)).split("/")
    if name.endswith(".json"):
        return element("Link", *link)
    saved = f"{game}-figure-{name}" if folder == "figures" else f"{game}-{name}"
    if path in files:
        copy = f"data/{game}/downloads/{saved}"
        copies[copy], address = files[path], quote(copy)
    return element("Link", [identifier, classes, [*attributes, ["download", saved]]], text, [address, title])


def _linked_box(box: Any) -> Element:
    """A box's formulas and bold numbers lead to its entry in the appendix."""
    target = pandoc.contents_of(box[1], "Link")[-1][2]

    def linked(kind: str, content: Any) -> list[Element] | None:
        if kind == "Strong" or (kind == "Math" and content[0]["t"] == "DisplayMath"):
            return [element("Link", ["", ["result"], []], [{"t": kind, "c": content}], target)]
        return None

    return element("Div", box[0], pandoc.rewritten(box[1], linked))


def for_web(document: Element, files: Mapping[str, bytes]) -> tuple[Element, dict[str, bytes]]:
    """The page's tree, and the files to download that it links to."""
    copies: dict[str, bytes] = {}

    def rewrite(kind: str, content: Any) -> list[Element] | None:
        if kind == "Image" and "own" in content[0][1]:
            name = content[2][0]
            source = f"data:{mimetypes.guess_type(name)[0]};base64,{base64.b64encode(files[name]).decode()}"
            return [element(kind, *content[:2], [source, ""])]
        if kind == "Image":
            return [_picture(content, files[unquote(content[2][0]) + ".svg"])]
        if kind == "Math" and content[0]["t"] == "InlineMath" and len(content[1]) > _LONG_MATHS:
            return [element("Span", ["", ["wide"], []], [{"t": kind, "c": content}])]
        if kind == "Table":
            return [_table(content)]
        if kind == "Link" and {"file", "download"} & set(content[0][1]):
            return [_download(content, files, copies)]
        if kind == "Div" and "box" in content[0][1]:
            return [_linked_box(content)]
        return None

    return pandoc.rewritten(document, rewrite), copies

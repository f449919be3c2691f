"""Runs the pandoc of the pypandoc-binary wheel, and walks its JSON syntax tree.

An element is `{"t": kind, "c": content}`. The contents that this package takes apart are:

    Div, Span     attributes, children               attributes = identifier, classes, pairs
    Link, Image   attributes, inlines, (target, title)
    Header        level, attributes, inlines
    Math          style, TeX
    Table         attributes, caption, columns, head, bodies, foot
                  head[1] and body[3] are rows, row[1] is cells, and cell[4] is blocks
"""

import json
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pypandoc

from oddsbook.support.errors import OddsbookError

Element = dict[str, Any]
# Returns the elements that take an element's place, or None to keep it.
Rewrite = Callable[[str, Any], list[Element] | None]

# No raw HTML or TeX, so that whatever a user types stays text.
MARKDOWN = (
    "markdown-raw_html-raw_tex-raw_attribute-latex_macros-yaml_metadata_block-pandoc_title_block"
    "-citations-example_lists-fancy_lists-native_divs-native_spans-task_lists-strikeout"
    "-implicit_header_references"
)


def convert(source: str, *options: str, strict: bool = True) -> str:
    # The wheel's own binary, whatever other pandoc the machine has.
    program = Path(pypandoc.__file__).parent / "files" / "pandoc"
    command = [str(program), "--fail-if-warnings" if strict else "--quiet", *options]
    done = subprocess.run(command, input=source.encode(), capture_output=True, check=False)
    if done.returncode:
        raise OddsbookError(done.stderr.decode(errors="replace").strip() or "pandoc was stopped")
    return done.stdout.decode()


def parse(markdown: str, dialect: str = MARKDOWN) -> Element:
    document: Element = json.loads(convert(markdown, "--from", dialect, "--to", "json"))
    return document


def rewritten(tree: Element | list[Any], rewrite: Rewrite) -> Any:
    """A copy of the tree, rewritten from the leaves up."""
    if isinstance(tree, dict):
        copy = tree.copy()
        for key, value in tree.items():
            if isinstance(value, (list, dict)):
                copy[key] = rewritten(value, rewrite)
        return copy
    result: list[Any] = []
    for item in tree:
        if not isinstance(item, (list, dict)):
            result.append(item)
            continue
        inner = rewritten(item, rewrite)
        replacement = (
            rewrite(inner["t"], inner.get("c")) if isinstance(inner, dict) and "t" in inner else None
        )
        result += [inner] if replacement is None else replacement
    return result


def contents_of(tree: Any, kind: str) -> list[Any]:
    """The content of every element of one kind."""
    contents: list[Any] = []
    rewritten(tree, lambda found, content: contents.append(content) if found == kind else None)
    return contents


def element(kind: str, *content: Any) -> Element:
    return {"t": kind, "c": content[0] if len(content) == 1 else list(content)}


def words(text: str) -> list[Element]:
    spaced = [part for word in text.split(" ") for part in ({"t": "Space"}, element("Str", word))]
    return spaced[1:]


def plain_text(tree: Any) -> str:
    if isinstance(tree, list):
        return "".join(map(plain_text, tree))
    if not isinstance(tree, dict):
        return ""
    if tree["t"] in ("Code", "Math"):
        return str(tree["c"][1])
    return {"Str": tree.get("c"), "Space": " ", "SoftBreak": " "}.get(tree["t"]) or plain_text(tree.get("c"))


def column_texts(table: Any) -> list[list[str]]:
    """Each column's cells, the heading first."""
    rows = [*table[3][1], *(row for body in table[4] for row in body[3])]
    return [[plain_text(cell[4]) for cell in column] for column in zip(*(r[1] for r in rows), strict=False)]

"""Adapts the article's syntax tree to LaTeX and Typst: boxes, figures, tables and long words."""

import json
import re
from typing import Any
from urllib.parse import unquote

from oddsbook.publish.documents import maths, pandoc
from oddsbook.publish.documents.pandoc import Element, element

# Characters in a line of a table in the PDF, and the longest word that may stay unbroken.
_LINE = 92
_LONGEST_WORD = 26
_CODE_LINE = 110
_SHORT_PARAGRAPH = 600
_ENVIRONMENTS = ("box", "box-label", "box-link", "centred", "trace", "credit")


def _fitted(table: Any) -> Element:
    """A table that is wider than the page gets widths, so that its columns of prose wrap."""
    columns = pandoc.column_texts(table)
    natural = [max(map(len, texts)) + 3 for texts in columns]
    widths: list[Element] = [{"t": "ColWidthDefault"}] * len(table[2])
    if sum(natural) > _LINE - 8 and len(columns) == len(widths):
        least = [
            min(_LONGEST_WORD, max(len(w) for t in texts for w in t.split(" "))) + 4 for texts in columns
        ]
        wanted = [max(0, min(full, 140) - low) for full, low in zip(natural, least, strict=True)]
        spare = max(0, _LINE - sum(least)) / (sum(wanted) or 1)
        shares = [low + more * spare for low, more in zip(least, wanted, strict=True)]
        widths = [element("ColWidth", round(share / sum(shares) - 0.0001, 4)) for share in shares]
    specs = [[alignment, width] for (alignment, _), width in zip(table[2], widths, strict=True)]
    return element("Table", *table[:2], specs, *table[3:])


def _leads_to_formula(inlines: list[Element]) -> bool:
    has_formula = any(item["t"] == "Math" and item["c"][0]["t"] == "DisplayMath" for item in inlines[2:])
    return has_formula and len(pandoc.plain_text(inlines)) < _SHORT_PARAGRAPH


def for_print(document: Element, language: str) -> Element:
    """`language` is latex or typst. Both templates define an environment for each class of division."""
    is_tex = language == "latex"

    def inline(tex: str, typst: str) -> Element:
        return element("RawInline", language, tex if is_tex else typst)

    def block(tex: str, typst: str) -> Element:
        return element("RawBlock", language, tex if is_tex else typst)

    def typewriter(text: list[Element]) -> list[Element]:
        return [inline(r"\oddscode{", "#odds-code["), *text, inline("}", "];")]

    def rewrite(kind: str, content: Any) -> list[Element] | None:
        if kind == "Image" and "own" in content[0][1]:
            name = content[2][0]
            return [element(kind, *content[:2], [name.replace(".svg", ".pdf") if is_tex else name, ""])]
        if kind == "Image":
            return [
                element(kind, *content[:2], [unquote(content[2][0]) + (".pdf" if is_tex else ".svg"), ""])
            ]
        if kind == "Math" and is_tex:
            return [element(kind, content[0], maths.for_latex(content[1]))]
        if kind == "Math":
            formula = element(kind, content[0], maths.for_typst(content[1]))
            return [inline("", maths.TYPST_OPENING), formula, inline("", maths.TYPST_CLOSING)]
        if kind == "Link" and "file" in content[0][1]:
            return list(content[1])
        if kind == "Link" and "download" in content[0][1]:
            return []
        if kind == "Span" and "code" in content[0][1]:
            return typewriter(content[1])
        if kind == "Span" and "line" in content[0][1]:
            return [{"t": "LineBreak"}, *content[1]]
        if kind == "Para" and not is_tex and _leads_to_formula(content):
            return [block("", "#odds-together["), element(kind, content), block("", "]")]
        if kind == "Table":
            return [_fitted(content)]
        if kind == "CodeBlock":
            rows = content[1].expandtabs(4).split("\n")
            pieces = [row[at : at + _CODE_LINE] for row in rows for at in range(0, len(row) or 1, _CODE_LINE)]
            # LaTeX would take this text for the end of the block, and run what follows.
            return [
                element(kind, content[0], "\n".join(pieces).replace(r"\end{verbatim}", r"\end {verbatim}"))
            ]
        if kind == "Div" and {"long", "playable"} & set(content[0][1]):
            return list(content[1])
        if kind == "Div" and "origin" in content[0][1]:
            return rewrite(kind, [["", ["trace"], []], content[1]])
        if kind == "Div" and (name := next((c for c in content[0][1] if c in _ENVIRONMENTS), None)):
            anchor, tex_name = content[0][0], "odds" + name.replace("-", "")
            start = block(
                rf"\begin{{{tex_name}}}" + (rf"\oddsanchor{{{anchor}}}" if anchor else ""), f"#odds-{name}["
            )
            return [start, *content[1], block(rf"\end{{{tex_name}}}", f"] <{anchor}>" if anchor else "]")]
        return None

    def breakable(kind: str, content: Any) -> list[Element] | None:
        if kind == "Str" and len(content) > _LONGEST_WORD:
            pieces = re.findall(r".{1,11}?[/._-](?=.{4})|.{1,12}", content)
            gap = inline(r"\allowbreak{}", "#h(0pt);")
            return [part for piece in pieces for part in (gap, element("Str", piece))][1:]
        if kind == "Code":
            return typewriter(pandoc.rewritten(pandoc.words(content[1]), breakable))
        return None

    def literal(kind: str, content: Any) -> list[Element] | None:
        """Pandoc lets through a few sequences that the two languages turn into other signs.

        After a link or an emphasis, Typst would also read a point or a bracket as more of the call.
        """
        if kind != "Str":
            return None
        if not is_tex:
            is_markup = re.search(r"--|-\?|\.\.\.|^[-+=/.(\[;]|^\d+\.", content)
            return [inline("", f"#{json.dumps(content, ensure_ascii=False)};")] if is_markup else None
        pieces = re.split(r'(")|(?<=[<>,])()(?=[<>,])', content)
        signs = {'"': r"\textquotedbl{}", "": r"\oddsapart{}"}
        return [
            inline(signs[piece], "") if place % 3 else element("Str", piece)
            for place, piece in enumerate(pieces)
            if piece is not None
        ]

    blocks, marked = document["blocks"], []
    for current, following in zip(blocks, [*blocks[1:], {"t": None}], strict=True):
        # A line that introduces a table stays on its page.
        leads = not is_tex and (current["t"], following["t"]) == ("Para", "Table")
        marked += [block("", "#odds-lead["), current, block("", "]")] if leads else [current]
    document = document | {"blocks": marked}
    for step in (rewrite, breakable, literal):
        document = pandoc.rewritten(document, step)
    return document

"""Makes every file of the report folder from stored results."""

import json
import re
import sys
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from typing import Any

import typst

from oddsbook.publish.documents import glyphs, layout, maths, pandoc
from oddsbook.publish.documents.images import Images
from oddsbook.publish.documents.notes import Heading, blame, with_notes
from oddsbook.publish.documents.pandoc import Element, element
from oddsbook.publish.documents.tex_numbers import numbers_tex
from oddsbook.publish.documents.web_fonts import font_css
from oddsbook.publish.documents.web_layout import for_web
from oddsbook.publish.play import embedding
from oddsbook.publish.play.data import FILE_NAME
from oddsbook.publish.text.answers import answer_line
from oddsbook.publish.text.article import Article, Note, template_folders
from oddsbook.results import artifacts
from oddsbook.results.stored import StoredGame
from oddsbook.support.errors import OddsbookError

Files = dict[str, bytes]
# The fonts are cut to the finished page, and then take this place in it.
_FONTS_MARK = "/* <fonts> */"
# A larger table is not stored a second time under its game's name.
_MOST_BYTES_COPIED = 1_000_000
_GROUPED = re.compile(r"−?\d{1,3}(,\d{3})+(\.\d+)?")
_UNGROUPED = re.compile(r"(−?)([1-9]\d{3,14})(\.\d+)?")


def summary_line(game: StoredGame, digits: int) -> str:
    headline = game.headline
    line = f"{game.name}: {answer_line(headline, game.solution.at(headline), digits)}"
    return f"{line}, {game.spec.assumption}" if game.spec.assumption else line


def copied_files(results: Path, games: Sequence[StoredGame]) -> dict[str, Path]:
    """The figures, tables and artifacts, so that the report folder is complete in itself."""
    files = {}
    for game in games:
        for artifact, record in game.records.items():
            path = results / game.name / f"{artifact}.json"
            if artifact != "plots":
                files[f"data/{game.name}/{path.name}"] = path
            for name, content in artifacts.listed_files(path, record).items():
                folder, _, figure = name.partition("/")
                place = f"figures/{game.name}/{figure}" if folder == "figures" else f"data/{game.name}/{name}"
                files[place] = content
    return files


def _is_for_the_page(name: str, path: Path) -> bool:
    if name.startswith("figures/") or path.name == "sweep.csv":
        return True
    return path.suffix != ".json" and path.stat().st_size <= _MOST_BYTES_COPIED


def _with_heading(document: Element, lines: Heading, is_generated: bool) -> Element:
    meta = {key: element("MetaInlines", inlines) for key, inlines in lines.items()}
    meta["pagetitle"] = element("MetaString", pandoc.plain_text(lines.get("title")) or "Oddsbook")
    return document | {"meta": meta | {"generated": element("MetaBool", is_generated)}}


def _linked(document: Element) -> Element:
    """A link to an anchor that the document lacks leads from the post to its checks, or back."""
    anchors = {content[0][0] for kind in ("Div", "Link") for content in pandoc.contents_of(document, kind)}

    def across(kind: str, content: Any) -> list[Element] | None:
        match = kind == "Link" and re.fullmatch(r"#((trace|result)-.*)", content[2][0])
        if not match or match[1] in anchors:
            return None
        page = "checks.html" if match[2] == "trace" else "index.html"
        return [element(kind, *content[:2], [page + match[0], ""])]

    linked: Element = pandoc.rewritten(document, across)
    return linked


def _grouped(kind: str, content: Any) -> list[Element] | None:
    if kind == "Str" and (number := _UNGROUPED.fullmatch(content)):
        return [element(kind, f"{number[1]}{int(number[2]):,}{number[3] or ''}")]
    return None


def _with_even_columns(document: Element) -> Element:
    """Where a column of numbers has 151,200, it has 30,240 too."""

    def even(kind: str, content: Any) -> None:
        if kind != "Table":
            return
        rows = [row[1] for body in content[4] for row in body[3]]
        for (alignment, _), cells in zip(content[2], zip(*rows, strict=False), strict=False):
            has_groups = any(_GROUPED.fullmatch(pandoc.plain_text(cell[4])) for cell in cells)
            if has_groups and alignment["t"] == "AlignRight":
                for cell in cells:
                    cell[4] = pandoc.rewritten(cell[4], _grouped)

    evened: Element = pandoc.rewritten(document, even)
    return evened


def _document(params: Mapping[str, Any], article: Article, images: Images) -> Element:
    document, own = with_notes(_with_even_columns(pandoc.parse(article.markdown)), article.notes, images)
    given = {"title": params["title"], "authors": ", ".join(params["authors"]), "date": params["date"]}
    lines = {key: pandoc.words(text) for key, text in given.items() if text}
    if article.checks is None:
        return _with_heading(document, lines, is_generated=True)
    return _with_heading(_linked(document), lines | own, is_generated=False)


class _Typesetter:
    def __init__(self, document: Element, files: Files, own_templates: Path | None, scratch: Path) -> None:
        self._document, self._files, self._scratch = document, files, scratch
        self._folders = template_folders(own_templates)
        self.text = json.dumps(document, ensure_ascii=False)

    def _template(self, name: str) -> Path:
        return next(folder / name for folder in self._folders if (folder / name).is_file())

    def _convert(self, document: Element, language: str, suffix: str, header: str, *options: str) -> str:
        (header_file := self._scratch / f"header.{suffix}").write_text(header, encoding="utf-8")
        options += (
            f"--template={self._template(f'template.{suffix}')}",
            f"--include-in-header={header_file}",
        )
        return pandoc.convert(
            json.dumps(document),
            "--from=json",
            f"--to={language}",
            "--wrap=none",
            "--syntax-highlighting=none",
            *options,
        )

    def html(self, games: Mapping[str, Element], name: str = "index.html") -> Files:
        """`games` holds what can be played in each section, by its anchor."""
        styles = self._template("style.css").read_text(encoding="utf-8")
        options = ("--mathml", "--toc", "--toc-depth=3", "--shift-heading-level-by=1")
        header = f"<style>\n{styles}{_FONTS_MARK}</style>\n{embedding.header() if games else ''}"
        document, downloads = for_web(self._document, self._files)
        document = embedding.with_games(document, games)
        page = maths.for_chromium(self._convert(document, "html", "html", header, *options))
        return {name: page.replace(_FONTS_MARK, font_css(page), 1).encode()} | downloads

    def tex(self, notes: Sequence[Note]) -> Files:
        stand_ins = maths.latex_stand_ins(" ".join(note.markdown for note in notes))
        text = self.text + stand_ins
        fonts = glyphs.fonts_for_luatex(text)
        options = [f"--variable=fallback-fonts:data/{name}" for name in fonts]
        document = layout.for_print(self._document, "latex")
        document["blocks"].insert(0, element("RawBlock", "latex", stand_ins))
        source = self._convert(document, "latex", "tex", glyphs.tex_declarations(text), *options)
        return {"report.tex": source.encode()} | {f"data/{name}": font for name, font in fonts.items()}

    def pdf(self) -> Files:
        title = json.dumps(self._document["meta"]["pagetitle"]["c"], ensure_ascii=False)
        document = layout.for_print(self._document, "typst")
        source = self._convert(document, "typst-smart", "typ", f"#set document(title: {title})")
        inputs = {name: data for name, data in self._files.items() if name.endswith((".svg", ".png", ".jpg"))}
        inputs["report.typ"] = maths.with_current_symbols(source).encode()
        inputs |= {f"fonts/{font.name}": font.read_bytes() for font in glyphs.fallback_fonts()}
        for name, data in inputs.items():
            (self._scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (self._scratch / name).write_bytes(data)
        try:
            pdf = typst.compile(
                str(self._scratch / "report.typ"),
                font_paths=[str(self._scratch / "fonts")],
                ignore_system_fonts=True,
                timestamp=0,
            )
        except typst.TypstError as error:
            raise OddsbookError(f"the PDF cannot be typeset: {error}") from None
        assert isinstance(pdf, bytes)
        return {"report.pdf": pdf}


def _typeset(
    document: Element, article: Article, digits: int, files: Files, own_templates: Path | None
) -> Files:
    games = {
        game.anchor: embedding.placeholder(files[path], digits)
        for game in article.views
        if (path := f"figures/{game.name}/{FILE_NAME}") in files
    }
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor() as pool:
        typesetter = _Typesetter(document, files, own_templates, Path(scratch))
        if missing := glyphs.missing_glyphs(typesetter.text):
            listed = ", ".join(f"{character} (U+{ord(character):04X})" for character in missing)
            print(f"Warning: no glyph for {listed}. The PDF shows a box in its place.", file=sys.stderr)
        made = [
            pool.submit(typesetter.pdf),
            pool.submit(typesetter.html, games),
            pool.submit(typesetter.tex, article.notes),
        ]
        written = {name: content for step in made for name, content in step.result().items()}
        if article.checks is not None:
            heading = {"title": pandoc.words("The checks")}
            checks = _with_heading(_linked(pandoc.parse(article.checks)), heading, False)
            written |= _Typesetter(checks, files, own_templates, Path(scratch)).html({}, "checks.html")
        return written


def documents(
    params: Mapping[str, Any],
    games: Sequence[StoredGame],
    copies: Mapping[str, Path],
    own_templates: Path | None,
    post_folder: Path = Path(),
    own_figures: Mapping[str, Path] = {},
) -> Files:
    """The article in its three formats, and numbers.tex. `copies` holds the figures and tables.

    `own_figures` has the folder in which each of the writer's figures was drawn.
    """
    files = {name: path.read_bytes() for name, path in copies.items() if _is_for_the_page(name, path)}
    article = Article(params, games, own_templates)
    document = _document(params, article, images := Images(post_folder))
    pictures = images.files | article.blocks.files
    for name, suffix in product(sorted(article.blocks.shown), ("svg", "pdf")):
        pictures[f"images/figure-{name}.{suffix}"] = (own_figures[name] / f"figure.{suffix}").read_bytes()
    macros = {name: article.macro(name, text) for name, text in params.get("macros", {}).items()}

    def typeset_alone(blocks: list[Element]) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            alone = _with_heading(document | {"blocks": blocks}, {}, is_generated=False)
            _Typesetter(alone, {}, None, Path(scratch)).pdf()

    try:
        written = _typeset(document, article, params["digits"], files | pictures, own_templates)
    except OddsbookError:
        blame(article.notes, typeset_alone)
        raise
    # The page and the PDF hold their images. An SVG file could run a script if it were opened by itself.
    kept = {
        name: content for name, content in pictures.items() if not re.fullmatch(r"images/image.*svg", name)
    }
    return written | kept | {"numbers.tex": numbers_tex(article.views, params["digits"], macros)}

"""Reads a report as its readers see it."""

import html
import re
import subprocess
from pathlib import Path
from urllib.parse import quote

import pypdf

from conftest import program
from oddsbook.config.book import load_book
from oddsbook.pipeline.plan import Plan
from oddsbook.publish.documents.report import copied_files, documents
from oddsbook.results.stored import StoredGame

ODD_GAMES = Path(__file__).with_name("odd_games.yaml")


def page_text(page):
    page = re.sub(r"<(style|script|annotation)\b.*?</\1>", "", page, flags=re.S)
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", page)).split())


def section(report, game):
    page = (report / "index.html").read_text(encoding="utf-8")
    return page_text(page.partition(f'<h2 id="game-{game}">')[2].partition("<h2 ")[0])


def pdf_text(source):
    return " ".join(" ".join(page.extract_text() for page in pypdf.PdfReader(source).pages).split())


def compile_tex(source, folder, engine="-pdf"):
    """Returns the log."""
    if engine == "-lualatex":
        program("luaotfload-tool")  # Debian has lualatex without texlive-luatex, which loads its fonts.
    command = [program("latexmk"), engine, "-interaction=nonstopmode", f"-outdir={folder}", source.name]
    done = subprocess.run(command, cwd=source.parent, capture_output=True, check=False)
    log = (folder / source.with_suffix(".log").name).read_text(errors="replace")
    assert done.returncode == 0, log[-3000:]
    return log


def assert_well_set(report):
    """No trace of Markdown, of a template or of Python, and no link or figure that leads nowhere."""
    page = (report / "index.html").read_text(encoding="utf-8")
    prose = page_text(re.sub(r'<pre.*?</pre>|<span class="code">.*?</span>', "code", page, flags=re.S))
    assert not re.findall(
        r".{0,30}(?:\*\*|##|<%|:::+ *\{|\|--|\\(?:frac|approx)|\]\(#|\bNone\b(?! )|Fraction\().{0,30}", prose
    )
    assert not re.findall(r".{0,30}(?: [,;.] |\b1 (?:cards|games|jokers|ranks)\b).{0,30}", prose)
    anchors = re.findall(r' id="([^"]+)"', page)
    assert len(anchors) == len(set(anchors))
    assert set(re.findall(r'href="#([^"]+)"', page)) <= set(anchors)
    assert all(
        (report / path).is_file() for path in re.findall(r'href="((?:data/|figures/|report\.)[^"]+)"', page)
    )
    figures = list(report.glob("figures/*/*.svg"))
    assert all(figure.with_suffix(suffix).is_file() for figure in figures for suffix in (".pdf", ".csv"))
    assert len(re.findall(r'<img [^>]*alt="[^"]{20,}"', page)) == page.count("<img ")
    unshown = [file for file in figures if f'/{quote(file.parent.name)}-figure-{file.stem}.csv"' not in page]
    assert page.count("<img ") == len(figures) - len(unshown)


def stored_games(results, config):
    book = load_book([config])
    extras = {name: ["plots", *Plan(book).extras(name)] for name in book.games}
    return [StoredGame.read(results / name, game.title, extras[name]) for name, game in book.games.items()]


def typeset(results, games, notes="", templates=None, **settings):
    """The report's files, from results that the test may have altered in memory."""
    order = {"title": "Title", "authors": [], "date": None, "introduction": None, "digits": 6} | settings
    order["games"] = {game.name: {"credit": "", "notes": notes} for game in games}
    return documents(order, games, copied_files(results, games), templates)

"""The prose follows the results, and the user's text stays text."""

import csv
import html
import io
import re
import subprocess

import pytest

from conftest import program
from oddsbook.publish.figures.charts import Curves, Series
from oddsbook.publish.figures.drawing import figure_files
from reading import ODD_GAMES, assert_well_set, compile_tex, page_text, pdf_text, section

TITLE = r"Ante $1, raise $2 & 50% off_suit #3 <b>x</b> \input{y} {{7*7}}"
DATE = "1. *May* -- 2026 'q' \"d\" ~a^b @c"


@pytest.fixture(scope="module")
def report(built):
    return built("odd", ODD_GAMES, in_process=True) / "report"


@pytest.mark.parametrize(
    ("game", "said", "unsaid"),
    [
        ("unwinnable", ["cannot be won", "exactly four matches", "no such number"], ["1 in", "too low"]),
        ("one-card", ["a deck of one card", "exactly one match."], ["Shuffle"]),
        ("sure-win", ["Nothing can match", "one joker that matches"], ["Poisson"]),
        ("one-call", ["happens to be exact"], ["first match comes"]),
        ("rare", ["uninformative", "exact binomial test", "× 10−420", "is cut after", "by a factor"], []),
        ("one-hand", ["Only one hand", "is fair", "nothing to bluff with"], ["should pay", "A bluffs"]),
        ("never-folds", ["B never folds", "published for other rules"], ["A bluffs", "honest bet", "Wrong"]),
        ("favours-b", ["B should pay A", "of one game", "uninformative"], ["A should pay"]),
        ("no-ante", ["no ante", "was not simulated", "prudence costs nothing"], ["A bluffs"]),
        ("lopsided", ["bet 1000001/1000003", "probability 0.999999"], ["A bluffs the worst"]),
        ("bushy", ["too large to work out the range", "up to one raise", "never gets to act"], []),
        ("no-joker", ["no jokers", "can never hurt", "same in every game"], ["meets a joker"]),
        ("all-losers", ["at once", "negative cards"], ["meets a joker"]),
        ("all-zero", ["the same at all of them"], ["highest, at"]),
        ("halves", ["score of 1/3 or more", "A joker ends"], []),
        ("harmless-penalty", ["a threshold is optimal all the same"], ["No threshold"]),
        ("tied", ["<b>both</b> cost $1 & 50%", "Always: @ride"], []),
        ("over", ["The answer"], ["How to play"]),
    ],
)
def test_sentences_follow_the_facts(report, game, said, unsaid):
    text = section(report, game)
    assert [phrase for phrase in said if phrase not in text] == []
    assert [phrase for phrase in unsaid if phrase in text] == []


def test_it_is_well_set(report):
    assert_well_set(report)


def test_text_is_literal_in_the_page_and_the_figures(report):
    page = (report / "index.html").read_text(encoding="utf-8")
    assert page_text(page).count(TITLE) >= 4
    assert DATE in page_text(page)
    assert not any(markup in page for markup in ("<b>", "javascript:"))
    assert re.findall("<script[^>]*>", page) == ['<script type="module">']
    files = figure_files({"own": Curves("", TITLE[:42], "y", [Series("", [0, 1], [0, 1])])})
    assert TITLE[:42].strip() in html.unescape(files["own.svg"].decode())
    assert TITLE[:42].strip() in pdf_text(io.BytesIO(files["own.pdf"]))


def test_text_is_literal_in_the_pdf(report):
    text = pdf_text(report / "report.pdf")
    assert all(typed in text for typed in (TITLE, DATE, "Zoë Ångström-Ωμέγα, Жюль", "αβγ and Привет"))


@pytest.mark.parametrize("engine", ["-pdf", "-lualatex"])
def test_text_is_literal_through_latex(report, tmp_path, engine):
    log = compile_tex(report / "report.tex", tmp_path, engine)
    assert "Overfull" not in log
    assert "Missing character" not in log
    command = [program("pdftotext"), "-l", "3", str(tmp_path / "report.pdf"), "-"]
    text = "".join(subprocess.run(command, capture_output=True, check=True).stdout.decode().split())
    for typed in (TITLE, "Zoë Ångström-Ωμέγα, Жюль", "Привет", "<< code >>", "-- 2026 'q' \"d\""):
        assert "".join(typed.split()) in text


def test_no_cell_is_a_formula(report):
    with (report / "data/tied/tables/policy.csv").open() as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    assert {"'=home", "'@ride"} <= cells

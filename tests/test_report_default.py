"""The default report: what it says, and that it says only what is stored."""

import io
import re
import shutil
from fractions import Fraction

import pypdf
import pytest

from conftest import ROOT
from oddsbook.exact.addresses import leaves, steps
from oddsbook.results.stored import StoredGame
from oddsbook.support.errors import OddsbookError
from reading import assert_well_set, compile_tex, page_text, pdf_text, section, stored_games, typeset
from solving import as_stored

CONFIG = ROOT / "config/config.yaml"


@pytest.fixture(scope="module")
def results(built):
    return built("default")


@pytest.fixture
def games(results):
    return {game.name: game for game in stored_games(results, CONFIG)}


# The figures are those of The Riddler of 30 December 2016 and June 2021, and of their write-ups.
@pytest.mark.parametrize(
    ("game", "phrases"),
    [
        (
            "frustration",
            [
                "4610507544750288132457667562311567997623087869284025438982318025793544200005777916187500000000",
                "0.0162327, or 1 in 61.6039",
                "≈0.0155729. That is too low",
                "Consistent with 500,000 trials: 2.06 standard errors high",
            ],
        ),
        (
            "baby-poker",
            [
                "With 1, bet with probability 2/3, else check. With 2–4, check. With 5–6, bet.",
                "With 1–2, fold. With 3, call with probability 2/3, else fold. With 4–6, call.",
                "A should pay B",
                "A bluffs the worst hand",
                "For A it is",
                "calling with 2, 3 and 4 always add up to 5/3",
                "The published strategy for B: certified optimal",
                "calls with hand 2 while it sometimes folds hand 3",
            ],
        ),
        (
            "riddler-solitaire",
            [
                "n=5 or 6, with an expected score of 30/11",
                "with a height of 15.125",
                "p(1)=1/11, p(28)=1/2 and p(55)=10/11",
                "p(s)+p(56−s)=1",
                "The graph of p(s) is not a straight line",
                "28 216 2400 7200 5040",
                "4 5,040 80/21 7/11 5 30,240 1429/126 6/11 6 151,200",
                "Stop at a score of 28 or more",
                "passes the threshold by 2014/693",
                "30204 30240 Wrong: 36 too low",
            ],
        ),
    ],
)
def test_the_report_has_the_published_facts(results, game, phrases):
    text = section(results / "report", game)
    assert [phrase for phrase in phrases if phrase not in text] == []


def test_no_exact_box_holds_a_simulated_number(results):
    page = (results / "report/index.html").read_text(encoding="utf-8")
    boxes = re.findall(r'class="box">(.*?)How this was checked', page, re.S)
    assert boxes
    assert [box for box in boxes if "simulated" in box] == []
    assert "simulated games this rule scored" in section(results / "report", "riddler-solitaire")


def test_the_only_wrong_claim_is_the_misprinted_denominator(games):
    wrong = [claim for game in games.values() for claim in game.claims if claim["verdict"] == "wrong"]
    assert [claim["quantity"] for claim in wrong] == ["orderings.5"]


def test_it_is_well_set(results):
    assert_well_set(results / "report")


def test_each_box_links_to_its_entry_in_the_pdf(results):
    page = (results / "report/index.html").read_text(encoding="utf-8")
    reader = pypdf.PdfReader(results / "report/report.pdf")
    links = [note.get_object() for sheet in reader.pages for note in sheet.get("/Annots", [])]
    text = pdf_text(results / "report/report.pdf")
    boxes = page.count('class="box"')
    assert boxes == text.count("How this was checked") == text.count("Back to the result") >= 10
    assert sum("/Dest" in link or link["/A"]["/S"] == "/GoTo" for link in links) >= 2 * boxes


def test_the_tex_compiles_elsewhere_with_no_overflow(results, tmp_path):
    copied = shutil.copytree(results / "report", tmp_path / "a copy")
    log = compile_tex(copied / "report.tex", tmp_path / "build")
    assert "Overfull" not in log
    assert "undefined" not in log


def test_numbers_tex_serves_a_paper(results, tmp_path):
    shutil.copy(results / "report/numbers.tex", tmp_path)
    body = r"\oddsBabyPokerValue, \odds{frustration}{win_probability}, "
    body += r"\oddsfraction{riddler-solitaire}{orderings.5}"
    source = rf"\documentclass{{article}}\input{{numbers}}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "paper.tex").write_text(source)
    compile_tex(tmp_path / "paper.tex", tmp_path / "build")
    assert "0.0925926,0.0162327,30240" in pdf_text(tmp_path / "build/paper.pdf").replace(" ", "")


def _boxes(files):
    """The boxes' content in each format."""
    web = re.findall(r'class="box">(.*?)How this was checked', files["index.html"].decode(), re.S)
    tex = re.findall(r"\\begin\{oddsbox\}(.*?)\\end\{oddsbox\}", files["report.tex"].decode(), re.S)
    return web, tex, pdf_text(io.BytesIO(files["report.pdf"]))


def _alter(records, key):
    """Change a stored value as little as a reader could see."""
    *path, last = ["claims" if key.startswith("claims") else "exact", *steps(key)]
    holder = records
    for step in path:
        holder = holder[int(step) if isinstance(holder, list) else step]
    value = holder[last]
    if key.startswith("formulas"):
        holder[last] += " + 1"
    elif isinstance(value, dict):
        actions = next(iter(value.values()))
        passive, bold = actions
        actions[passive], actions[bold] = actions[bold], actions[passive]
    elif isinstance(value, list):
        value[0] = str(Fraction(value[0]) - 1)
    else:
        holder[last] = str(Fraction(value) + Fraction(1, 7))


@pytest.mark.parametrize("name", ["frustration", "baby-poker", "riddler-solitaire"])
def test_altering_any_boxed_value_changes_every_format(results, games, name):
    game = games[name]
    files = typeset(results, [game])
    keys = re.findall(
        r"\b(?:quantities|formulas|claims)\.(?!json|csv)[\w.]*\w", page_text(files["index.html"].decode())
    )
    assert keys
    before = _boxes(files)
    for key in keys:
        records = {name: as_stored(record) for name, record in game.records.items()}
        _alter(records, key)
        altered = typeset(results, [StoredGame(name, game.title, records)])
        assert all(old != new for old, new in zip(before, _boxes(altered), strict=True)), key
        assert (altered["numbers.tex"] != files["numbers.tex"]) != key.startswith("formulas") or key.endswith(
            "strategy"
        ), key


def test_a_missing_key_fails(results, games):
    del games["frustration"].records["exact"]["quantities"]["mean_matches"]
    with pytest.raises(OddsbookError, match=r"(?s)mean_matches.*matching\.md\.j2, line"):
        typeset(results, [games["frustration"]])


def test_numbers_tex_has_every_quantity(results, games):
    macros = (results / "report/numbers.tex").read_text()
    for game in games.values():
        for name, quantity in game.solution.numbers.items():
            assert all(f"{{{game.name}}}{{{address}}}" in macros for address, _ in leaves(quantity, name))


def test_notes_cite_and_box(results, games):
    notes = "Costs $<< value >>, or << value | percent >>: $v = << value | fraction >>$. "
    notes += "<< bluff_gain | box >> End."
    files = typeset(results, [games["baby-poker"]], notes, digits=3, authors=["One", "Two"], date="May")
    text = page_text(files["index.html"].decode())
    assert "One, Two May" in text
    assert "Costs $5/54 ≈ 0.0926, or 9.26%: v=554. What bluffing is worth to A 227≈0.0741" in text
    assert "key quantities.bluff_gain" in text
    assert r"\(v = {\frac{5}{54}}\)" in files["report.tex"].decode()


def test_notes_cite_words_and_tables(results, games):
    notes = "<< unique_a >>, << pure_strategies >>, $<< ranges_b.bet.call.4 >>$. "
    notes += "<< strategy_b.bet.call | box >>"
    text = page_text(typeset(results, [games["baby-poker"]], notes)["index.html"].decode())
    assert "true, a: 64; b: 64, 13,1." in text
    assert "1: 0 2: 0 3: 2/3 ≈ 0.666667 4: 1 5: 1 6: 1 Exact. How this was checked" in text


@pytest.mark.parametrize(
    ("notes", "message"),
    [
        ("<< endings.chek >>", "Did you mean check"),
        (r"$\nosuchmacro{x}$", "nosuchmacro"),
    ],
)
def test_a_fault_in_the_notes_names_its_place(results, games, notes, message):
    with pytest.raises(OddsbookError, match=f"(?s)games.baby-poker.notes.*{message}"):
        typeset(results, [games["baby-poker"]], notes)


def test_maths_in_notes_reads_no_file(results, games):
    tex = typeset(results, [games["baby-poker"]], r"$\text{\input{secret}}$")["report.tex"].decode()
    assert "secret" in tex
    assert r"\input{" not in tex


def test_a_template_can_be_replaced_and_can_reuse_the_default(results, games, tmp_path):
    (tmp_path / "sections").mkdir()
    own = 'Worth << game.q.value|fraction >>.\n\n<% include "default/sections/poker.md.j2" %>'
    (tmp_path / "sections/poker.md.j2").write_text(own)
    (tmp_path / "style.css").write_text("body { color: teal }")
    page = typeset(results, [games["baby-poker"]], templates=tmp_path)["index.html"].decode()
    assert "Worth 5/54. Two players" in page_text(page)
    assert "color: teal" in page


def test_a_character_with_no_glyph_gives_a_warning(results, games, capsys):
    typeset(results, [games["frustration"]], title="Ωж é")
    assert not capsys.readouterr().err
    typeset(results, [games["frustration"]], title="骰")
    assert "no glyph for 骰 (U+9AB0)" in capsys.readouterr().err

"""A writer's own post: citations, blocks, images, figures, the draft and the notebook."""

import io
import json
import re
from fractions import Fraction
from html import escape
from itertools import product
from types import SimpleNamespace

import pytest
from PIL import Image

import oddsbook
from conftest import ROOT, jobs_of, snakemake
from in_process import build_in_process
from oddsbook.cli import main
from oddsbook.config.book import load_book
from oddsbook.exact.values import Bounds, Estimate
from oddsbook.pipeline.plan import Plan
from oddsbook.publish.documents import pandoc
from oddsbook.publish.documents.images import Images
from oddsbook.publish.documents.notes import with_notes
from oddsbook.publish.documents.tex_numbers import numbers_tex
from oddsbook.publish.figures.charts import Bars
from oddsbook.publish.figures.drawing import drawn
from oddsbook.publish.text import citable
from oddsbook.publish.text.article import Article, Note
from oddsbook.publish.text.cited import Cited
from oddsbook.publish.text.formula_tex import formula_tex
from oddsbook.publish.text.numbers import Formatter
from oddsbook.support.errors import OddsbookError
from reading import compile_tex, page_text, pdf_text, stored_games

REROLL = '''"""Roll a die. Keep it, or roll once more."""
def start(): return 2, 0
def moves(state, sides):
    rolls, face = state
    again = [(Fraction(1, sides), (rolls - 1, new), 0) for new in range(1, sides + 1)]
    return ({"roll": again} if rolls > 0 else {}) | ({"keep": [(1, (0, 0), face)]} if face else {})
def greedy(state):
    """Keep only a 6."""
    return "keep" if state[1] == 6 else "roll"
'''
CONFIG = """
trials: 1000
post: post.md
figures: {mine: mine.py}
macros: {Share: (re-roll.claims.greedy.value / re-roll.value) | percent(1)}
games:
  re-roll:
    {rules: reroll.py, parameters: {sides: 6}, sweep: {sides: [4, 6]}, claims: [{strategy: greedy}]}
  kuhn: {family: poker, hands: 3, deal: cards, bet_after_check: true}
  pennies:
    family: gambit
    source: 'NFG 1 R "" { "A" "B" } { { "up" "down" } { "l" "r" } } 2 -2 0 0 0 0 1 -1'
"""
FIGURE = (
    "def draw(axes, games):\n    axes.plot(games['re-roll'].sweep['decimal'], "
    "label=open('label.txt').read())\n"
)
POST = """---
title: A <b>die</b>
author: [Ann, Bo]
---

## Start

It is worth << re-roll.value | decimal(2) >>. <script>alert(1)</script> \\input{secret}

<< (re-roll.value - kuhn.value) | box("Both") >>

![My die](my%20die.jpg) ![](dot.svg) ![](dot.png){width=20%}

<< figure("mine", caption="Mine & yours") >>

<< re-roll.figure("strategies", labels={"greedy": "Greed"}) >>

<< re-roll.table("sweep", places=1) >>

<< kuhn.rules >> << kuhn.strategy >> << re-roll.play >>
"""


def write_project(folder):
    texts = {"config.yaml": CONFIG, "reroll.py": REROLL, "mine.py": FIGURE, "post.md": POST, "label.txt": "a"}
    texts["dot.svg"] = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"><circle r="30"/></svg>'
    for name, text in texts.items():
        (folder / name).write_text(text)
    exif = Image.Exif()
    exif[0x010F] = "SecretCamera"
    Image.new("RGB", (60, 40), "red").save(folder / "my die.jpg", exif=exif)
    for name in ("dot.png", "unshown.png"):
        Image.new("P", (9, 9)).save(folder / name)
    return folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = write_project(tmp_path_factory.mktemp("post"))
    assert (done := snakemake(folder, "--configfile", folder / "config.yaml")).returncode == 0, done.stderr
    return folder


@pytest.fixture(scope="module")
def filled(folder):
    games = stored_games(folder / "results", folder / "config.yaml")
    order = Plan(load_book([folder / "config.yaml"])).stage("report", "report").details
    return lambda text: (
        Article(order | {"post": {"name": "post.md", "text": text}}, games, None).notes[0].markdown
    )


@pytest.mark.parametrize(
    ("expression", "printed"),
    [
        ("re-roll.value", "17/4 = 4.25"),
        ("re-roll.value | decimal(1)", "4.3"),
        ("(re-roll.value / 10 - 1/3) | fraction", "11/120"),
        ("re-roll.value / 10 | percent(1)", "42.5%"),
        (r"re-roll.reward\_distribution[6] \| fraction", "1/4"),
        ("re-roll.state(rolls=1, face=5).worth(‘roll’) | fraction", "7/2"),
        ("kuhn.parameters.raises", "0"),
        ("(1 / re-roll.value) | odds(1)", "1\xa0in\xa04.3"),
        ("re-roll.value | percent(1) / 10", "42.5%"),
        ("(0.1 * re-roll.value) | percent(1)", "42.5%"),
        ("((-kuhn.value) ** 2) | fraction", "1/324"),
        ("kuhn.value | decimal(0)", "0"),
        ("re-roll.claims.greedy.loss | fraction", "1/3"),
        ("re-roll.claims[0].verdict", "suboptimal"),
        ("re-roll.sweep(sides=4) | fraction", "3"),
        ("re-roll.state((1, 5)).value", "5"),
        ("re-roll.state(rolls=1, face=2).move", "roll"),
        ("re-roll.state(rolls=1, face=5).worth(“roll”) | fraction", "7/2"),
        ('pennies.state(player="A").chance("up") | fraction', "1/3"),
        ("re-roll.reward_distribution[6] | fraction", "1/4"),
        ("re-roll.reward_distribution | sum", "1"),
        ("re-roll.parameters.sides", "6"),
        ("'good' if re-roll.value > 4 else 'bad'", "good"),
        ("require(4 < re-roll.value < 4.5)", ""),
    ],
)
def test_citations(filled, expression, printed):
    assert filled(f"<< {expression} >>") == printed


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("re-roll.valeu * 2", "Did you mean value"),
        ("reroll.value * 2", "Did you mean re-roll"),
        ("re-roll.claims.greed.value", "Did you mean greedy"),
        ("re-roll.claims.greedy", "one of its parts: verdict"),
        ("re-roll.sweep(sides=5)", "It has 4, 6"),
        ("re-roll.sweep(side=4)", r"as in sweep\(sides=4\)"),
        ("re-roll.state(rolls=1)", "6 states fit"),
        ("re-roll.figure('strategy')", "Did you mean strategies"),
        ("re-roll.figure('sweep', colour=1)", "no option 'colour'"),
        ("re-roll.figure('sweep', numbers='yes')", "expected numbers=true"),
        ("re-roll.table('claims', percent=true)", "are for the sweep"),
        ("kuhn.table('claims')", "no `claims`"),
        ("0.5 | box", "this was typed"),
        ("(17/4) | box", "this was typed"),
        ("re-roll.parameters.sides | box", "this was typed"),
        ("require(re-roll.value > 5, 'it beats five')", "false for the config as it is: it beats five"),
        ("1 - re-roll.value | box", "put brackets around"),
        ("re-roll.figure('sweep', labels=['a'])", "expected labels"),
        ("re-roll.value / 0", "divides by 0"),
        ("re-roll.value ** 10000000000", "small whole number"),
        ("re-roll.value.__class__.__name__ * 1", "no entry"),
        ("''.__class__ * 1", "no table"),
        ("re-roll.value +", "unexpected"),
        ("re-roll.value > >", "not closed"),
    ],
)
def test_a_mistake_names_its_line_and_what_can_be_cited(filled, expression, message):
    with pytest.raises(OddsbookError, match=f"^post.md, line 3: .*{message}"):
        filled(f"One.\n\nTwo << {expression}{' >>' * ('> >' not in expression)}.")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("A\n\n---\nNote: this\n\n---\n## Two\nB\n\n---\nC", "Note: this Two B C"),
        ("---\nsubtitle: Sub\nauthor:\n- name: Ann\n---\nA", "Ann Sub A"),
        ("# Win $x^2$\n\nA", "Win x² A"),
        ("It is\n<< re-roll.value | decimal(0) >>. So", "It is 4. So"),
        ("A `long\ncode` << re-roll.value | decimal >> `b`", "long code 4.25 b"),
        (r"So \( x^2 \), `\(a\)` and \[1\]", r"So x², \(a\) and [1]"),
        ("$<< re-roll.value | decimal >>/$<< -re-roll.value | decimal >>", "$4.25/−$4.25"),
        ("A <!-- ![](no.png)\n<< no >> --> ~~b~~", "A ~~b~~"),
        ('<< re-roll.table("sweep", caption="Worth << re-roll.value | decimal(1) >>") >>', "Worth 4.3"),
        ("<< re-roll.figure('sweep', caption='For $5', xlabel=re-roll.value) >>", "For $5"),
        ('<< kuhn.table("strategy") >>', "strategy for B"),
        ('<< re-roll.table("claims", caption="My habits") >>', "My habits"),
        ('<< re-roll.table("strategy", caption="My moves") >>', "My moves"),
    ],
)
def test_a_post_loses_no_words(folder, text, said):
    games = stored_games(folder / "results", folder / "config.yaml")
    order = Plan(load_book([folder / "config.yaml"])).stage("report", "report").details
    article = Article(order | {"post": {"name": "post.md", "text": text}}, games, None)
    document, heading = with_notes(pandoc.parse(article.markdown), article.notes, Images(folder))
    blocks = [*(pandoc.element("Para", line) for line in heading.values()), *document["blocks"]]
    plain = pandoc.convert(json.dumps(document | {"blocks": blocks}), "-fjson", "-tplain", strict=False)
    assert said in " ".join(re.sub("-{9,}", "", plain).split())
    assert not pandoc.contents_of(blocks, "OrderedList")


def test_a_link_leads_to_its_heading(tmp_path):
    note = Note("post.md", "[a](#2-the-end) [b](#nowhere)\n\n## 2. The end", "", is_post=True)
    document, _ = with_notes(pandoc.parse("::: {.note number=0}\n:::"), [note], Images(tmp_path))
    (link,), (header,) = (pandoc.contents_of(document, kind) for kind in ("Link", "Header"))
    assert link[2][0] == f"#{header[1][0]}" != "#"


def test_a_macro_keeps_every_digit_and_a_product_its_sign():
    assert str(3**99).encode() in numbers_tex([], 6, {"Tiny": Cited(Fraction(1, 3**99))})
    assert formula_tex("n*n") == r"n \cdot n"


def test_a_grey_image_of_sixteen_bits_keeps_its_greys(tmp_path):
    Image.new("I;16", (2, 2), 257 * 80).save(tmp_path / "grey.png")
    name, _ = (images := Images(tmp_path)).shown("grey.png")
    assert Image.open(io.BytesIO(images.files[name])).getpixel((0, 0)) == (80, 80, 80)


def test_each_player_of_a_program_has_their_own_move_at_one_sight(tmp_path):
    (tmp_path / "g.py").write_text(
        "from oddsbook import decide\n"
        "def play():\n"
        "    first = decide([1, 2], player='A', a=2, b=1)\n"
        "    return first + decide([1, 2], player='B', a=first, b=1)\n"
    )
    result = oddsbook.solve({"rules": str(tmp_path / "g.py"), "players": ["A", "B"]})
    assert [result.strategy(player=name, b=1, a=2) for name in "AB"] == ["2", "1"]
    with pytest.raises(OddsbookError, match="choose differently"):
        result.strategy(a=2, b=1)
    view = SimpleNamespace(stored=result._game)
    assert [str(citable.state(view, player=name, a=2).entry("move")) for name in "AB"] == ["2", "1"]


def test_a_decision_is_found_by_exactly_what_it_shows():
    source = (
        "import random\nfrom oddsbook import decide\n"
        "def play():\n"
        "    seen = tuple(random.randint(0, 1) for _ in range(4))\n"
        "    won = decide([0, 1], seen=seen) == seen[1]\n"
        "    return won + (decide([0, 1], seen=seen, won=won) == seen[2])\n"
    )
    result = oddsbook.solve({"family": "custom", "source": source})
    for seen in product((0, 1), repeat=4):
        assert result.strategy(seen=seen) == str(seen[1])
        assert result.strategy(won=True, seen=seen) == str(seen[2])


def test_a_decision_can_be_cited_though_a_later_one_shows_more():
    source = (
        "from oddsbook import decide\n"
        "def play():\n"
        "    first = decide([1, 2], player='A', a=2)\n"
        "    return first + decide([1, 2], player='B', a=2, b=first)\n"
    )
    game = {"family": "custom", "source": source, "players": ["A", "B"]}
    view = SimpleNamespace(stored=oddsbook.solve(game)._game)
    assert [str(citable.state(view, player=name, a=2).entry("move")) for name in ("A", None)] == ["2", "2"]
    with pytest.raises(OddsbookError, match="2 states fit"):
        citable.state(view, player="B", a=2)


def test_the_draft_admits_to_rounding_and_charts_stopping_rules(tmp_path):
    (tmp_path / "sure.py").write_text("import random\ndef play(): return random.random() < 0.99999\n")
    (config := tmp_path / "config.yaml").write_text(
        "games: {sure: {rules: sure.py}, stop: {family: stopping, cards: 1..3, claims: [{threshold: 1}]}}"
    )
    assert main(["draft", str(config)]) == 0
    draft = (tmp_path / "post.md").read_text()
    assert "is about << sure.value | percent >>" in draft and 'stop.figure("strategies")' in draft


def test_arithmetic_keeps_the_weakest_label():
    third, bounds = Cited(Fraction(1, 3)), Cited(Bounds(Fraction(99, 100), Fraction(101, 100)))
    estimate = Cited(Estimate(2.0, 0.1, 50))
    assert (third - bounds).value == Bounds(Fraction(-203, 300), Fraction(-197, 300))
    assert ((estimate * bounds).value.mean, (estimate * 3).value.standard_error) == pytest.approx((2, 0.3))
    assert Formatter(6).fixed(bounds.value, 1) == "1.0"
    for number, places in (bounds, 2), (estimate, 3):
        with pytest.raises(OddsbookError, match="not known"):
            Formatter(6).fixed(number.value, places)
    for number, other in (bounds, 1), (estimate, 2.2):
        with pytest.raises(OddsbookError, match="too close"):
            assert number < other


def test_the_post_is_the_whole_article_in_each_format(folder, tmp_path):
    report = folder / "results/report"
    page, checks = ((report / name).read_text(encoding="utf-8") for name in ("index.html", "checks.html"))
    compile_tex(report / "report.tex", tmp_path)
    for text in page_text(page), pdf_text(report / "report.pdf"), pdf_text(tmp_path / "report.pdf"):
        for said in ("A <b>die</b>", "Ann, Bo", "worth 4.25.", "<script>alert(1)</script>", "Mine & yours"):
            assert said in text
        assert not re.search("Summary|Contents|Made with|Where each result", text)
    assert (page.count("<img "), page.count('class="play"'), page.count('class="box"')) == (5, 1, 3)
    anchors = re.findall(r'href="checks.html#([^"]+)"', page)
    assert anchors and all(f'id="{anchor}"' in checks for anchor in anchors)
    assert all(f'id="{own}"' in page for own in re.findall(r'href="index.html#([^"]+)"', checks))
    assert "quantities.value of kuhn/exact.json" in page_text(checks)
    assert main(["verify", str(report)]) == 0


def test_only_what_is_shown_is_published(folder):
    report = folder / "results/report"
    images = {"image-1.jpg", "image-2.pdf", "image-3.png", "figure-mine.svg", "figure-mine.pdf"}
    assert {path.name for path in (report / "images").iterdir()} == images
    for path in filter(lambda path: path.is_file(), (folder / "results").rglob("*")):
        assert not re.search(
            rb"SecretCamera|label\.txt|/Type3|" + re.escape(bytes(folder)), path.read_bytes()
        ), path


def test_the_macros_hold_claims_points_and_the_writers_own(folder):
    macros = (folder / "results/report/numbers.tex").read_text(encoding="utf-8")
    assert r"\newcommand{\Share}{\ensuremath{92.2\%}}" in macros
    assert r"{re-roll}{claims.greedy.loss}{0.333333}{\frac{1}{3}}" in macros
    assert r"{re-roll}{sweep(sides=4)}{3}{3}" in macros
    assert str(3**200) in Formatter(6, "tex", may_shorten=False).fraction(Fraction(1, 3**200))


@pytest.mark.parametrize(
    ("file", "jobs"),
    [
        ("post.md", []),
        ("dot.svg", []),
        ("mine.py", ["draw _mine"]),
        ("label.txt", ["draw _mine"]),
        ("unshown.png", None),
    ],
)
def test_an_edit_reruns_only_what_needs_it(folder, file, jobs):
    before = (path := folder / file).read_bytes()
    path.write_bytes(before + b"\n")
    try:
        planned = jobs_of(snakemake(folder, "--dry-run", "--configfile", folder / "config.yaml"))
    finally:
        path.write_bytes(before)
    assert planned == ([] if jobs is None else [*jobs, "publish", "report"])


def test_the_draft_builds_and_overwrites_nothing(tmp_path, capsys):
    (write_project(tmp_path) / "post.md").unlink()
    assert main(["draft", str(tmp_path / "config.yaml")]) == 0
    draft = (tmp_path / "post.md").read_text()
    assert "<< re-roll.value | decimal(2) >>" in draft and not re.search(
        r"\d", re.sub("(?m)^<< require.*” gives|<<.*?>>", "", draft)
    )
    assert main(["draft", str(tmp_path / "config.yaml")]) == 1
    assert "exists already" in capsys.readouterr().err
    build_in_process(tmp_path, tmp_path / "config.yaml")
    assert "If face is 4 or more: keep" in page_text((tmp_path / "results/report/index.html").read_text())


def test_the_draft_claims_no_loss_for_an_optimal_strategy(tmp_path):
    (tmp_path / "reroll.py").write_text(REROLL.replace("== 6", ">= 4"))
    config = tmp_path / "config.yaml"
    config.write_text("games: {g: {rules: reroll.py, parameters: {sides: 6}, claims: [{strategy: greedy}]}}")
    assert main(["draft", str(config)]) == 0
    assert ".loss" not in (tmp_path / "post.md").read_text()


def test_the_bars_of_a_poker_player_are_their_own_winnings():
    cautious = {"player": "B", "bet": [0, 0, 1], "call": [0, 0, 1]}
    kuhn = {"family": "poker", "hands": 3, "deal": "cards", "bet_after_check": True, "claims": [cautious]}
    best, claimed = (bar.get_width() for bar in oddsbook.solve(kuhn).figure("strategies").axes[0].patches)
    assert (best, claimed) == pytest.approx((1 / 18, 1 / 18 - 2 / 9))


def test_the_notebook_gives_no_rule_that_a_claim_beats():
    game = {"rules": str(ROOT / "config/examples/rules/shut_the_box.py"), "parameters": {"tiles": 6}}
    rule = oddsbook.solve(game | {"claims": [{"strategy": "fewest"}]}).strategy.rule
    assert rule.startswith("Shut as few tiles")


def test_a_figure_rounds_as_the_text_does():
    halves = Bars("", "", [("a", 0.3925, True), ("b", -0.1125, False)], percent=True)
    assert [text.get_text() for text in drawn(halves).axes[0].texts] == ["39.3%", "−11.3%"]


def test_a_built_folder_opens_in_python(folder):
    games = oddsbook.load(folder)
    reroll = games["re-roll"]
    assert (reroll.value, reroll.strategy[1, 5], reroll.sweep["exact"][4]) == (Fraction(17, 4), "keep", 3)
    assert reroll.claims["loss"]["greedy"] == Fraction(1, 3)
    with pytest.raises(OddsbookError, match=r"as the rules write it, such as \(2, 0\)"):
        reroll.strategy(rolls=1, face=5)
    assert games["kuhn"].strategy.keys() == {"strategy_a", "strategy_b"}
    assert oddsbook.load(folder / "results/report").keys() == games.keys()


def test_a_notebook_gives_functions_and_gets_tables_and_figures():
    exec(REROLL, names := {"Fraction": Fraction})
    functions = {name: names[name] for name in ("start", "moves", "greedy")}
    entry = {"family": "custom", "parameters": {"sides": 6}, "sweep": {"sides": [4, 6]}}
    for rules in functions, SimpleNamespace(**functions):
        result = oddsbook.solve(entry | {"rules": rules, "claims": [{"strategy": "greedy"}]})
        assert result.sweep["exact"].to_dict() == {4: 3, 6: result.value}
    assert result.claims["verdict"]["greedy"] == "suboptimal"
    assert result.table("reward_distribution")["decimal"].idxmax() == 4
    assert result.figure("strategies", xlabel="Pips").axes[0].get_xlabel() == "Pips"
    assert escape(str(result.strategy)) in result._repr_html_()
    assert "keep" in str(result.strategy)

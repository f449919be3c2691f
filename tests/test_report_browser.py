"""The web page in Chromium, at the widths of a desktop and of a small phone."""

import base64
import io
import re

import pytest
from fontTools.ttLib import TTFont
from PIL import Image

from browsers import chromium
from oddsbook.publish.figures.charts import Curves, Diagram, Edge, HeatMap, Node, Series
from oddsbook.publish.figures.drawing import figure_files
from reading import ODD_GAMES

OVERFLOWING = """selector => [...document.querySelectorAll(selector)]
    .filter(element => element.scrollWidth > element.clientWidth + 1).map(element => element.textContent)"""
# Lays each figure out again at its width in the page, and measures its text there.
LEAST_LABEL = """() => Math.min(...[...document.images].flatMap(image => {
    const holder = document.body.appendChild(document.createElement("div"));
    holder.innerHTML = atob(image.src.split(",")[1]);
    const scale = image.getBoundingClientRect().width / holder.querySelector("svg").viewBox.baseVal.width;
    const texts = [...holder.querySelectorAll("text")];
    const sizes = texts.map(text => parseFloat(getComputedStyle(text).fontSize));
    holder.remove();
    return sizes.map(size => size * scale);
}))"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def opened(browser, built, tmp_path):
    pages = []

    def open_page(name, width, **options):
        results = built(name, ODD_GAMES, in_process=True) if name == "odd" else built(name)
        # Alone in a folder, the page can lean on no file beside it.
        (alone := tmp_path / "index.html").write_bytes((results / "report/index.html").read_bytes())
        pages.append(page := browser.new_page(viewport={"width": width, "height": 800}, **options))
        page.requests = []
        page.on("request", lambda sent: page.requests.append(sent.url))
        page.goto(alone.as_uri())
        if options.get("java_script_enabled", True):
            page.evaluate("document.fonts.ready")
        return page

    yield open_page
    for page in pages:
        page.close()


@pytest.fixture(params=[("default", 1300), ("default", 320), ("odd", 360)], ids=str)
def page(request, opened):
    return opened(*request.param)


def picture(element):
    return Image.open(io.BytesIO(element.screenshot())).convert("L")


def test_the_page_stands_alone_and_fits(page):
    page.locator(".play .many").first.click()
    assert [url for url in page.requests if not url.startswith("data:")] == [page.url]
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.evaluate("[...document.fonts].some(font => font.status == 'loaded')")
    assert page.evaluate(OVERFLOWING, "html, .box, .box math[display=block], .trace, .play") == []
    assert page.locator("nav a[href='#summary']").is_visible()


def test_each_box_is_drawn_and_leads_to_its_entry_and_back(page):
    boxes = page.locator(".box").all()
    assert len(boxes) >= 10
    for box in boxes[:12]:
        assert box.evaluate("box => parseFloat(getComputedStyle(box).borderTopWidth)") >= 1
        # The boxed number, or in a box of words its last line.
        box.locator("a[href^='#trace']").first.click()
        entry = page.locator(".trace:target")
        assert entry.evaluate("entry => entry.getBoundingClientRect().top") < 800
        assert all(field in entry.inner_text() for field in (".json", "Checks"))
        entry.get_by_text("Back to the result").click()
        assert page.locator(".box:target").get_attribute("id") == box.get_attribute("id")
    assert page.locator(".box math[display=block]").count() == page.locator(".box a math").count() > 0
    origins = page.locator(".origin").all_inner_texts()
    assert len(origins) == page.locator("h3[id^=appendix-]").count()
    assert all(field in text for text in origins for field in ("Spec", "rule", "code hash", "Versions"))


@pytest.mark.parametrize(("name", "width"), [("default", 360), ("odd", 390)])
def test_every_label_of_a_figure_can_be_read_on_a_phone(opened, name, width):
    assert 10.99 < opened(name, width).evaluate(LEAST_LABEL) < 16


def test_no_kind_of_figure_has_small_text():
    nodes = [Node("a", "A", 0, 0, "first"), Node("b", "B", 1, 0, "end")]
    figures = {
        "curves": Curves(
            "", "x", "y", [Series("one", [1, 2], [1e-9, 1]), Series("two", [1], [1])], log_y=True
        ),
        "heat": HeatMap("", "x", "y", "z", "ab", "cd", [[1, 2], [3, 4]], [(1, 1)]),
        "diagram": Diagram("", nodes, [Edge("a", "b", "go")], is_tree=False),
    }
    files = figure_files(figures)
    for name in figures:
        assert min(map(float, re.findall(r"([\d.]+)px", files[f"{name}.svg"].decode()))) == 9


def test_a_table_shows_a_shade_only_while_it_has_more(opened):
    page = opened("default", 360)
    table = page.locator(".table:not(.wordy)").first

    def right_edge():
        shot = picture(table)
        return shot.crop((shot.width - 5, 20, shot.width - 2, 24)).getextrema()[1]

    assert right_edge() == 255
    table.locator("table").evaluate("table => table.style.minWidth = '700px'")
    assert right_edge() < 220
    table.evaluate("table => table.scrollLeft = 700")
    assert right_edge() == 255


def test_the_payoff_matrix_fits_a_phone_with_one_line_a_row(opened):
    page = opened("default", 360)
    rows = page.locator(".dense", has_text="payoff for each betting set").locator("tbody tr").all()
    heights = [row.bounding_box()["height"] for row in rows]
    assert max(heights) < min(heights) + 3
    assert page.evaluate(OVERFLOWING, "html, .dense") == []


def test_the_dark_theme_reaches_the_figures(opened):
    shot = picture(opened("default", 390, color_scheme="dark").locator("figure img").first)
    darkest, lightest = shot.getextrema()
    assert shot.getpixel((shot.width - 2, 2)) == darkest < 40
    assert lightest > 180


def test_a_phone_reaches_the_pdf_the_article_and_the_contents(opened):
    page = opened("default", 390)
    assert page.locator("a[href='report.pdf']").bounding_box()["y"] < 300
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.locator("main:target").count() == 1
    page.locator("footer").scroll_into_view_if_needed()
    page.locator("footer a[href='#contents']").click()
    assert 0 <= round(page.locator("nav").bounding_box()["y"]) < 800


def test_each_figure_links_to_its_data_under_a_name_of_its_own(opened):
    page = opened("odd", 1300)
    names = [link.get_attribute("download") for link in page.locator("figcaption a.download").all()]
    assert len(set(names)) == page.locator("figure").count()
    assert page.locator("a[download='no-joker-sweep.csv']").count() >= 1


def test_a_download_from_disk_bears_its_games_name(browser, built):
    report = built("odd", ODD_GAMES, in_process=True) / "report"
    page = browser.new_page()
    page.goto((report / "index.html").as_uri())
    for name, original in [("sweep", "data"), ("figure-sweep", "figures")]:
        with page.expect_download() as saving:
            page.locator(f"a[download='no-joker-{name}.csv']").first.click()
        assert saving.value.suggested_filename == f"no-joker-{name}.csv"
        assert saving.value.path().read_bytes() == (report / original / "no-joker/sweep.csv").read_bytes()
    page.close()


def test_without_scripts_and_in_print_the_article_has_no_game(opened):
    for page in (opened("default", 390, java_script_enabled=False), printed := opened("default", 390)):
        printed.emulate_media(media="print")
        assert [game.is_visible() for game in page.locator(".play").all()] == [False] * 3
        assert page.locator(".box").first.is_visible()


def test_the_default_page_is_small_and_its_font_has_what_it_shows(built):
    page = (built("default") / "report/index.html").read_text(encoding="utf-8")
    assert len(page.encode()) < 1_000_000
    font = TTFont(io.BytesIO(base64.b64decode(re.search(r"font/woff;base64,([^)]+)", page)[1])))
    assert set(map(ord, "𝑛𝑃∑≈−√")) <= set(font.getBestCmap())
    assert font.getBestCmap()[ord("(")] in font["MATH"].table.MathVariants.VertGlyphCoverage.glyphs

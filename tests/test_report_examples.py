"""Every example config builds, and its page fits a phone."""

import pypdf
import pytest

from browsers import chromium
from conftest import ROOT
from reading import assert_well_set, page_text, section

EXAMPLES = ROOT / "config/examples"
SAYINGS = {
    "article": ("ten-sided", "A checks in"),
    "classic-pokers": ("kuhn", "Suboptimal: loses 2/9"),
    "custom": ("secretary", "If seen is 4 or more"),
    "experiments": ("tower", "standard error"),
    "formulas": ("first-basket", "so the game is fair at 1/3"),
    "hidden": ("leduc", "The whole strategy is in"),
    "matching-classics": ("sicilian", "That is too high"),
    "players": ("morra", "7/12"),
    "proved-digits": ("darts", "2.71828"),
    "push-your-luck": ("two-jokers", "which stops at 19 or more"),
    "sweeps": ("hands", "Limit 0.0740741 0.1 0.111111"),
}

SMALLER = {
    "custom": [
        "games={two-coins: {parameters: {flips: 10}}, race: {parameters: {target: 8}}, "
        "no-repeats: {sweep: {highest: 1..3}}, secretary: {sweep: {candidates: 1..6}}}"
    ],
    "proved-digits": ["games={pig: {parameters: {target: 12}, sweep: {target: [5, 10]}}}"],
    "players": ["games={pig: {parameters: {target: 14}}}"],
}

# Each with a phrase, and a smaller sweep.
POSTS = {
    "handout": ("All three Nash equilibria", "digits=6"),
    "risk": ("succeeds in 57% of battles", "games={risk: {sweep: {attack: [1, 5, 6], defence: [1, 5]}}}"),
    "shut-the-box": ("shuts the box in 7.1% of games", "games={shut: {sweep: {tiles: [3, 4]}}}"),
}


@pytest.fixture(scope="module")
def phone():
    with chromium() as browser:
        yield browser.new_page(viewport={"width": 320, "height": 700})


def assert_fits(phone, report):
    phone.goto((report / "index.html").as_uri())
    phone.wait_for_function("!document.querySelector('.play[hidden]') && document.fonts.status == 'loaded'")
    wide = (
        "[...document.querySelectorAll('html, .box, .play')].filter(e => e.scrollWidth > e.clientWidth + 1)"
    )
    assert phone.evaluate(f"{wide}.map(own => own.textContent.slice(0, 80))") == []


@pytest.mark.parametrize("name", POSTS)
def test_the_post_builds_on_two_pages(built, name, phone):
    phrase, smaller = POSTS[name]
    report = built(name, EXAMPLES / f"{name}.yaml", "trials=1000", smaller, in_process=True) / "report"
    assert phrase in page_text((report / "index.html").read_text(encoding="utf-8"))
    assert len(pypdf.PdfReader(report / "report.pdf").pages) <= 2
    assert_fits(phone, report)


@pytest.mark.parametrize("name", sorted({path.stem for path in EXAMPLES.glob("*.yaml")} - POSTS.keys()))
def test_the_example_builds(built, name, phone):
    report = (
        built(name, EXAMPLES / f"{name}.yaml", "trials=500", *SMALLER.get(name, ()), in_process=True)
        / "report"
    )
    assert_well_set(report)
    game, phrase = SAYINGS[name]
    assert phrase in section(report, game)
    assert_fits(phone, report)

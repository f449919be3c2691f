"""Each kind of game, played to its end in Chromium and in Firefox."""

import re

import pytest
import yaml

from browsers import driver
from conftest import ROOT

CONFIG = ROOT / "tests/play_games.yaml"
GAMES = [name for name in yaml.safe_load(CONFIG.read_text(encoding="utf-8"))["games"] if name != "too-large"]
# Names each game's panel, once all are shown, and seeds the lots (Park and Miller's generator).
PREPARE = """async () => {
    while (document.querySelector(".play[hidden]")) await new Promise(resume => setTimeout(resume, 20));
    for (let panel of document.querySelectorAll(".play")) {
        let heading = panel;
        while (heading.tagName != "H2") heading = heading.previousElementSibling;
        panel.id = heading.id.replace("game", "play");
    }
    let seed = 12345;
    Math.random = () => (seed = seed * 48271 % 2147483647) / 2147483647;
}"""
TEXTS = "selector => [...document.querySelectorAll(selector)].map(element => element.textContent)"


@pytest.fixture(scope="module")
def address(built):
    return (built("play", CONFIG, in_process=True) / "report/index.html").as_uri()


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def page(request, address, tmp_path_factory):
    with driver(request.param, tmp_path_factory.mktemp(request.param)) as page:
        page.open(address)
        page.evaluate(PREPARE)
        page.texts = lambda selector: page.evaluate(TEXTS, selector)
        yield page


def number(text):
    return float(text.replace("−", "-").replace(",", ""))


def play_to_the_end(page, panel):
    for _ in range(200):
        if page.texts(f"{panel} .new"):
            return page.texts(f"{panel} .state")[0]
        last = len(page.texts(f"{panel} .moves button:not(.aside)"))
        page.tap(f"{panel} .moves button:nth-child({last})")
    return pytest.fail("the game did not end")


def sit(page, name, seat=1):
    if page.texts(f"#play-{name} .seats button"):
        page.tap(f"#play-{name} .seats button:nth-of-type({seat})")
    page.tap(f"#play-{name} .again")
    return f"#play-{name}"


@pytest.mark.parametrize("name", [name for name in GAMES if name != "endless"])
def test_each_seat_plays_to_the_end_and_a_thousand_games_average_the_value(page, name):
    for seat in range(max(1, len(page.texts(f"#play-{name} .seats button")))):
        panel = sit(page, name, seat + 1)
        assert page.texts(f"{panel} .new") == []
        assert re.search(r"You (win|lose|get|break even)|Your total", play_to_the_end(page, panel))
        page.tap(f"{panel} .many")
        own, best, value = page.texts(f"{panel} dd")
        assert re.search(r"(in|over) 1 game\b", own)
        if wins := re.fullmatch(r"(\d+) wins in 1,000 games, [\d.]+%", best):
            assert abs(int(wins[1]) / 10 - number(value.removesuffix("%"))) <= 6.4
        else:
            mean, error = re.fullmatch(r"average (\S+)(?: ± (\S+))? over 1,000 games", best).groups()
            assert abs(number(mean) - number(value.split()[-1])) <= 4 * number(error or "0.0001")


def test_a_hint_a_priced_mistake_and_markup_that_stays_text(page):
    panel = sit(page, "markup")
    assert page.texts(f"{panel} .state") == ["</script><img src=x onerror=alert(1)>"]
    page.tap(f"{panel} .hint")
    assert page.texts(f"{panel} .verdict") == ["The best move is “<b>bold</b>”."]
    page.tap(f"{panel} .moves button:nth-child(2)")
    assert page.texts(f"{panel} .verdict")[0].endswith("Your “meek & mild” costs 0.333 on average.")
    assert page.texts(f"{panel} :is(b, img)") == []


def test_of_two_best_moves_either_is_right(page):
    for place in (1, 2):
        page.tap(f"{sit(page, 'tie')} .moves button:nth-child({place})")
        assert page.texts("#play-tie .verdict") == ["Right. Both are as good."]


def test_the_second_player_rolls_their_own_die_and_is_told_of_their_own_win(page):
    panel, endings = sit(page, "pig", 2), set()
    assert page.texts(f"{panel} dt")[-1] == "Your chance of winning, exact"
    for _ in range(12):
        ending, record = play_to_the_end(page, panel), page.texts(f"{panel} .record li")
        assert re.fullmatch(r"(You|A): roll → a \d", record[-1])
        assert (ending == "You win.") == record[-1].startswith("You")
        has_moved = any(line.startswith("You") for line in record)
        assert has_moved != (page.texts(f"{panel} .verdict") == ["It was over before your turn came."])
        endings.add(ending)
        page.tap(f"{panel} .new")
    assert endings == {"You win.", "You lose."}


def test_in_a_program_too_the_reader_rolls_their_own_die(page):
    page.tap(f"{sit(page, 'dice', 2)} .moves button")
    assert page.texts("#play-dice .moves button") == ["draw"]
    page.tap("#play-dice .moves button")
    assert page.texts("#play-dice .moves button") == ["keep", "again", "Hint"]
    page.tap("#play-dice .moves button")
    assert page.texts("#play-dice .record li")[-1] == "You: keep" and page.texts("#play-dice .new")


def test_a_folded_hand_stays_hidden_until_the_reader_asks(page):
    panel, folds = sit(page, "kuhn"), 0
    while not folds:
        page.tap(f"{panel} .moves button")
        assert re.match(r"Holding \d", page.texts(f"{panel} .state")[0])
        ending, record = play_to_the_end(page, panel), page.texts(f"{panel} .record li")
        folds = record[-1] == "B: fold"
        assert re.fullmatch(r"You win 1\." if folds else r"You (win|lose) 2\.", ending)
        assert bool(re.search("B (holds|shows)", page.texts(panel)[0])) != folds
        page.tap(f"{panel} .reveal")
        assert "B holds" in page.texts(f"{panel} .record")[0]
        page.tap(f"{panel} .new")


def test_a_double_click_makes_one_move_and_leaves_the_ending(page):
    page.double_click(f"{sit(page, 'markup')} .moves button")
    assert page.texts("#play-markup .state") == ["Your total: 1."]


def test_games_that_the_reader_leaves_cannot_skew_their_score(page):
    play_to_the_end(page, panel := sit(page, "kuhn", 2))
    for _ in range(3):
        page.tap(f"{panel} .again")
        assert page.texts(f"{panel} dd")[0] == "no games yet"


def test_the_keyboard_plays_game_after_game(page):
    sit(page, "markup")
    page.evaluate("() => document.querySelector('#play-markup .moves button').focus()")
    for key in ("Enter", "Space", "Tab", "Enter"):
        page.press(key)
    assert page.texts("#play-markup .record li") == ["You: meek & mild"]
    assert page.texts(":focus") == ["New game"]


def test_a_game_past_the_size_says_so(page):
    assert page.texts("#play-too-large") == []
    assert "too large to play" in page.texts(".unplayed")[0]


def test_an_endless_chain_goes_step_by_step_and_keeps_no_score(page):
    for _ in range(3):
        page.tap("#play-endless .moves button")
    assert len(page.texts("#play-endless .record li")) == 3
    assert page.texts("#play-endless :is(.many, dd)") == []

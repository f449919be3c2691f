"""A bad config is refused with every problem, its place and its cause."""

import pickle
import re

import pytest

from oddsbook.config.book import load_book
from oddsbook.config.problems import ConfigError

ENDLESS = "1..99999999999"
GOOD = "games: {g: {family: poker}}\n"
RULES = "def start(n=1):\n    return 0\n\ndef moves(state, n=1):\n    return {}\n"


@pytest.fixture
def refusals(tmp_path, monkeypatch):
    """The lines of the message, for a config in c.yaml."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "r.py").write_text(RULES)

    def read(content, *overrides):
        (file := tmp_path / "c.yaml").write_bytes(content.encode() if isinstance(content, str) else content)
        with pytest.raises(ConfigError) as caught:
            load_book([file.relative_to(tmp_path)], overrides)
        return [str(problem) for problem in caught.value.problems]

    return read


def assert_lines(found, *patterns):
    assert len(found) == len(patterns), found
    for line, pattern in zip(found, patterns, strict=True):
        assert re.search(pattern, line), found


def test_every_problem_is_listed_at_its_line(refusals):
    config = """\
trails: 5
seed: -1
seed: 2
introduction: See << one.valeu >>.
templates: nowhere
games:
  one:
    family: poker
    hands: many
    deal: card
    may_check: false
    bet_after_check: true
    sweep: {raise: 0..1}
    claims:
      - {quantity: vlaue, published: 1/0}
      - {player: C, call: 1}
  two:
    family: stoping
    trials: NaN
    notes: Worth << value >> and << one.value | boxx >>.
  three:
    family: custom
    rules: missing.py
    goal: mni
"""
    assert_lines(
        refusals(config),
        r"^c.yaml:1: trails: unknown key. Did you mean trials\?",
        r"^c.yaml:2: seed: expected a whole number of at least 0, found '-1'",
        r"^c.yaml:3: seed: duplicate key, first given on line 2",
        r"^c.yaml:4: introduction: << one.valeu >>: unknown quantity 'valeu'. Did you mean value",
        r"^c.yaml:5: templates: expected a folder",
        r"^c.yaml:9: games.one.hands: expected a whole number, found 'many'",
        r"^c.yaml:10: games.one.deal: .*Did you mean cards\?",
        r"^c.yaml:12: games.one.bet_after_check: contradicts `may_check: false`",
        r"^c.yaml:13: games.one.sweep.raise: unknown key. Did you mean raises\?",
        r"^c.yaml:15: games.one.claims\[0\].published: '1/0' divides by zero",
        r"^c.yaml:15: games.one.claims\[0\].quantity: .*Did you mean value",
        r"^c.yaml:16: games.one.claims\[1\].player: expected one of",
        r"^c.yaml:18: games.two.family: .*Did you mean stopping\?",
        r"^c.yaml:19: games.two.trials: expected a whole number, found 'NaN'",
        r"^c.yaml:20: games.two.notes: .*unknown style 'boxx'. Did you mean box\?",
        r"^c.yaml:23: games.three.rules: cannot read missing.py",
        r"^c.yaml:24: games.three.goal: .*Did you mean min\?",
    )


@pytest.mark.parametrize(
    ("keys", "pattern"),
    [
        *((f"poker, ante: {typed}", "ante: .* is ambiguous") for typed in ("0,5", "1:2", "1,500", "'1,5'")),
        *(
            (f"poker, trials: {typed}", "trials: .* is ambiguous")
            for typed in ("10.000", "1.000.000", "1,00")
        ),
        *(
            (f"poker, weights: [{typed}]", "weights: .* is ambiguous")
            for typed in ("1,000", "1,5, 2", "500, 2,500")
        ),
        ("poker, weights: [0,5, 1]", "0,5 is ambiguous"),
        *(
            (f"poker, ante: {typed}", "ante: expected a number")
            for typed in (
                ".nan",
                ".inf",
                "true",
                "0x10",
                "1 1/2",
                "1½",
                "1/2/3",
                "[1]",
                "-1",
                "1e999999",
                "1e100",
            )
        ),
        ("poker, hands: 2.5", "hands: expected a whole number"),
        ("poker, hands: 0", "at least 1"),
        ("poker, hands: ", "found nothing. Give a value, or remove the key"),
        ("poker, hands: 2..9", "move `hands: 2..9` under `sweep`"),
        ("poker, hands:6", "space after the colon"),
        ("poker, hands: 3, Hands: 4", "duplicate key"),
        ("poker, title: Heads, I win", "a comma ends a value"),
        ("poker, jokers: 1", "`jokers` is a key of the family matching or stopping"),
        ("poker, may_check: 1", "expected true or false"),
        ("poker, hands: 3, weights: [1, 2]", "expected 3 weights"),
        ("poker, deal: cards, weights_a: [1, 2]", "contradicts `deal: cards`"),
        ("stopping, cards: 1-10", r"Did you mean the range 1\.\.10"),
        ("stopping, cards: 10..1", r"Did you mean 1\.\.10"),
        ("stopping, cards: []", "at least one"),
        ("stopping, cards: {1: -2}", "at least 0"),
        ("stopping, cards: {1: 2, 1.0: 3}", "given twice"),
        ("stopping, replace: true, jokers: 0", "contradicts `jokers: 0`"),
        ("matching, deal: 53", "at most the 52 cards"),
        ("poker, sweep: {hands: }", "found nothing"),
        ("poker, sweep: {hands: [2, 2.0]}", "a repeat"),
        ("poker, sweep: {hands: 2, ante: 1, bets: 1}", "found 3 keys"),
        ("poker, sweep: {hands: 0..3}", "at hands = 0: hands: expected"),
        # No contradiction is reported that might go with the bad value.
        ("matching, copies: x, deal: 60", "copies: expected"),
        ("matching, ranks: x, chant: 20", "ranks: expected"),
        ("poker, may_check: x, bet_after_check: true", "may_check: expected"),
        ("poker, deal: x, weights_a: [1, 2]", "deal: expected"),
        ("stopping, jokers: x, replace: true", "jokers: expected"),
        ("custom, rules: r.py, parameters: 5, sweep: {n: 1..2}", "parameters: expected"),
    ],
)
def test_one_mistake_gives_one_problem(refusals, keys, pattern):
    assert_lines(refusals(f"games:\n  g: {{family: {keys}}}"), rf"^c.yaml:2: games\.g.*{pattern}")


@pytest.mark.parametrize(
    ("content", "pattern"),
    [
        ("", ":1: .*an empty file"),
        ("# only a comment\n", ":1: .*an empty file"),
        (f"```yaml\n{GOOD}```\n", ":1: .*a code fence"),
        ('{\n  // Mine\n  "games": {}\n}', ":2: .*a comment"),
        (GOOD + "title:\n", ":2: title: expected text, found nothing. Give a value"),
        (GOOD + "title: ' '\n", ":2: title: expected a title"),
        ("- a\n", "found a list"),
        ("title: x\n", "games: expected 1 to 500"),
        ("games:\n\tg: {family: poker}\n", ":2: a tab"),
        (GOOD + "title: Poker: a study\n", ":2: not valid YAML.*quotes"),
        (GOOD + "title: Poker #draft\n", ":2: title: the # is ambiguous"),
        (GOOD + "title: {{7*7}}\n", ":2: title: .*quotes"),
        (GOOD + 'title: "\\beta"\n', ":2: title: .*single quotes"),
        (GOOD + "title: a\x01\n", ":2: .*control character"),
        (GOOD + "title: !!python/name:len x\n", ":2: title: the tag"),
        (GOOD + "hands: 3\n", ":2: hands: .*belongs to a game"),
        (GOOD + "limits: {hand: 3}\n", ":2: limits.hand: .*Did you mean hands"),
        (GOOD + "---\n" + GOOD, ":2: expected one document"),
        ("games: &a {g: *a}", "names no finished anchor"),
        ("games: {g: poker}", "expected a game such as"),
        ("games: {g: {hands: 3}}", "family: is required"),
        (b"\x81\xff", "not text in UTF-8.*Save as"),
        *(((GOOD + "title: Покер").encode(code), "not text in UTF-8") for code in ("cp1251", "utf-16-le")),
        ("games: {Report: {family: poker}}", "collides"),
        ("games: {a: {family: poker}, A: {family: poker}}", "only in case"),
        ("games: {my game: {family: poker}}", r"Did you mean my-game\?"),
        *(
            (f"games: {{'{name}': {{family: poker}}}}", "not safe as a folder")
            for name in ("..", "../x", "a/b", "", ".git", "-x", "CON", "a" * 61)
        ),
    ],
)
def test_a_bad_file(refusals, content, pattern):
    assert_lines(refusals(content), rf"^c\.yaml.*{pattern}")


def test_a_file_that_the_config_names_must_be_in_utf_8(refusals, tmp_path):
    (tmp_path / "g.efg").write_bytes('EFG 2 R "Покер" { "A" "B" }'.encode("cp1251"))
    assert_lines(refusals("games: {g: {family: gambit, file: g.efg}}"), "g.efg is not text in UTF-8.*Save as")


def test_a_missing_file(tmp_path):
    with pytest.raises(ConfigError, match=r"cannot read .*none\.yaml") as caught:
        load_book([tmp_path / "none.yaml"])
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_bad_overrides_are_listed_with_the_files_problems(refusals):
    assert_lines(
        refusals(GOOD + "digits: 0", "seed", "limits={", "trails=3", "trials=0,5", "games={g: {hands: x}}"),
        "^--config: expected key=value",
        "^--config: limits: not valid YAML",
        r"^--config: trails: .*Did you mean trials\?",
        "^--config: trials: '0,5' is ambiguous",
        "^--config: games.g.hands: expected",
        "^c.yaml:2: digits: expected",
    )


@pytest.mark.parametrize(
    "keys",
    [
        *(f"stopping, cards: {form}" for form in ("@", "[1, @]", "{@: 1}", "{1: @}", "'-@'")),
        *(f"poker, {key}: @" for key in ("weights", "weights_b", "bets", "hands", "trials")),
        *(f"matching, {key}: @" for key in ("copies", "chant")),
        *(f"poker, sweep: {form}" for form in ("{hands: @}", "{bets: [[@]]}", "{weights: [@]}", "@")),
        "stopping, sweep: {cards: [{@: 1}]}",
        "poker, claims: [{player: B, call: @}]",
        "poker, claims: [{player: B, call: {@: 1}}]",
        "poker, claims: [{player: B, strategy: {bet: {call: [@]}}}]",
        "stopping, claims: [{draws: @}]",
        *(f"custom, rules: r.py, parameters: {{n: {form}}}" for form in ("@", "[[@]]")),
        "custom, rules: r.py, sweep: {n: @}",
    ],
)
def test_an_endless_range_is_never_expanded(refusals, keys):
    found = refusals(f"games: {{g: {{family: {keys.replace('@', ENDLESS)}}}}}")
    assert_lines(found, "past the limit|expected")


@pytest.mark.parametrize(
    ("keys", "name"),
    [
        ("poker, hands: 1e9", "hands"),
        ("poker, bets: 1..9, raises: 5", "tree"),
        ("poker, hands: 50_000, raises: 3", "choices"),
        ("poker, trials: 1e14", "trials"),
        ("poker, sweep: {hands: 1..101, ante: 1..100}", "sweep_points"),
        ("matching, ranks: 1e6, copies: 1e6", "deck"),
        ("stopping, cards: {1: 1e9}", "stopping_deck"),
        ("stopping, cards: -15..15", "states"),
        ("stopping, cards: [1, 1e7], replace: true", "states"),
    ],
)
def test_a_size_past_its_limit_says_what_to_do(refusals, keys, name):
    assert_lines(refusals(f"games: {{g: {{family: {keys}}}}}"), rf"Lower .*`limits: {{{name}: N}}`")


@pytest.mark.parametrize(
    ("top", "keys", "ending"),
    [
        ("limits: {deck: 40}", "matching", "raise `deck` under `limits`"),
        ("limits: {hands: 9}", "matching, ranks: 1e5", "add `deck: N` under `limits`"),
        ("", "matching, ranks: 1e99, copies: 1e99", "Lower ranks, copies or jokers"),
        ("", "poker, hands: 1e99", "Lower hands"),
        ("", "poker, bets: 1..9, raises: 200", "Lower raises or the number of bets"),
        ("", "stopping, cards: [1, 1e99], replace: true", "or their values.*"),
        ("", "poker, hands: 2-9", "move `hands: 2..9` under `sweep`"),
        ("", "matching, chant: 1 to 5", r"the range 1\.\.5\?"),
        ("", "poker, hands: 2..9, sweep: {ante: 1, bets: 1}", "found '2..9'"),
        ("", "poker, trials: 2..9", "found '2..9'"),
        ("seed: 1-5", "poker", "found '1-5'"),
        ("", "poker, hands: 3, hand: 4", "`hands` is set already, so keep only one."),
        ("", "poker, deal: cards, weights: [1, 2], weights_a: [1, 2]", "Remove it"),
        ("", "poker, deal: cards, weights: [1, 0]", "Raise `weights`"),
    ],
)
def test_advice_names_no_key_that_is_set_or_would_be_refused(refusals, top, keys, ending):
    assert_lines(refusals(f"{top}\ngames: {{g: {{family: {keys}}}}}"), f"{ending}$")


def test_a_limit_is_lifted_for_one_config_only(refusals, tmp_path):
    config = "games: {g: {family: matching, ranks: 10_000}}"
    (file := tmp_path / "lifted.yaml").write_text(config + "\nlimits: {deck: 4e4}")
    assert load_book([file]).games["g"].spec.deck == 40_000
    assert_lines(refusals(config), "40,000 cards .* limit of 30,000")


@pytest.mark.parametrize(
    "keys",
    [
        "stopping, cards: {1..600: 1, 601..1200: 1}",
        "custom, rules: r.py, parameters: {n: [1..600, 1..600]}",
        "poker, sweep: {hands: 1..60}",
        "poker, weights: 2, sweep: {hands: [600, 601]}",
        "poker, hands: 300, claims: [{player: B, call: 1}]",
    ],
)
def test_many_lists_within_their_limit_cannot_add_up_without_bound(refusals, keys):
    found = refusals(f"limits: {{entries: 1000}}\ngames: {{g: {{family: {keys}}}}}")
    assert_lines(found, "entries in the whole config")


LAUGHS = "x-0: &a0 [1, 1]\n" + "".join(f"x-{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("content", "pattern"),
    [
        ("title: " + "x" * 4_000_000, "larger than 4,000,000 bytes"),
        ("games: " + "[" * 100_000, "more than 20 levels"),
        (
            "x-0: &a0 1\n" + "".join(f"x-{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(30)),
            "more than 20 levels",
        ),
        (LAUGHS, "more than 500,000 values"),
        (f"x-a: &a {'x' * 10**6}\nauthors: [{'*a, ' * 100}]", "more than 500,000 values"),
        ("games:\n" + "".join(f"  g{n}: {{family: poker}}\n" for n in range(501)), "1 to 500 .* found 501"),
    ],
    ids=["bytes", "nesting", "nested aliases", "many aliases", "long aliases", "games"],
)
def test_the_fixed_limits(refusals, content, pattern):
    assert_lines(refusals(content), pattern)


def test_a_flood_of_problems_is_cut_short(tmp_path):
    (file := tmp_path / "c.yaml").write_text(GOOD + "".join(f"key{n}: 1\n" for n in range(150)))
    with pytest.raises(ConfigError, match=r"(?s)has 150 problems.*and 50 more$"):
        load_book([file])

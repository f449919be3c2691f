"""The data that the page plays from, walked by a plain program and set against the checked values."""

import base64
import gzip
import json
import random
import re
from collections import defaultdict
from fractions import Fraction

import pytest
import yaml

import oddsbook
from conftest import ROOT
from oddsbook.publish import parts
from oddsbook.publish.play.data import play_json
from oddsbook.publish.play.embedding import placeholder
from oddsbook.publish.play.playable import playable
from oddsbook.results.answering import solver
from oddsbook.simulate.record import simulation_record
from oddsbook.support.errors import OddsbookError
from solving import as_stored, spec_of
from test_report_any_game import custom, poker, stopping, stored_game

KINDS = yaml.safe_load((ROOT / "tests/play_games.yaml").read_text(encoding="utf-8"))["games"]


def matching(pick):
    """A small deck, since the plain program follows every set of cards."""
    copies = [pick.randrange(3) for _ in range(pick.randrange(1, 5))]
    chant = [pick.randint(1, len(copies)) for _ in range(pick.randrange(1, 5))]
    return {"copies": copies, "chant": chant, "jokers": pick.randrange(2)} | pick.choice([{}, {"deal": 2}])


def stored(entry):
    spec = spec_of(entry, ROOT / "tests")
    return stored_game("game", spec, solver(spec).solve(spec), as_stored(simulation_record(spec, 0, {})), {})


def data_of(game):
    return json.loads(play_json(parts.host(game.spec).playable(game)))


def number(text):
    text = text.removeprefix("about").strip().replace("\xa0×\xa010", "e").replace(",", "")
    return float(Fraction(text.translate(str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789"))))


def blundering_mix(data, seat, state):
    """The chance of each move, and the mean loss, when the seat picks any choice as often as another."""
    _, menu, best, *_ = data["states"][state]
    choosers, mix = data["shared"][menu]["choosers"], data["shared"][best]
    losses = data["shared"][seat["decisions"][str(state)]]["losses"]
    others = [
        tuple(c["picks"][m] for c in choosers if c["player"] != seat["player"]) for m in range(len(mix))
    ]
    shares = [sum(p for p, theirs in zip(mix, others, strict=True) if theirs == own) for own in others]
    return [share / len(losses) for share in shares], sum(number(loss or "0") for loss in losses) / len(
        losses
    )


def walked(data, seat, blunders=False):
    """The seat's mean total, and the mean sum of the losses that the page would report."""
    chances, total, lost = {(0, tuple(data["deck"] or ())): 1.0}, 0.0, 0.0
    while sum(chances.values()) > 1e-13:
        following = defaultdict(float)
        for (state, deck), chance in chances.items():
            if len(data["states"][state]) == 1:
                continue
            _, _, best, *moves = data["states"][state]
            mix = data["shared"][best]
            if blunders and str(state) in seat["decisions"]:
                mix, loss = blundering_mix(data, seat, state)
                lost += chance * loss
            for share, (place, *targets) in zip(mix, moves, strict=True):
                lottery = data["shared"][place]
                odds = [count / sum(deck) for count in deck] or lottery["chances"]
                for outcome, target in enumerate(targets):
                    if weight := chance * share * odds[outcome]:
                        left = tuple(count - (kind == outcome) for kind, count in enumerate(deck))
                        following[target, left] += weight
                        total += weight * lottery["rewards"][seat["player"]][outcome]
        chances = following
    return total, lost


def assert_plays_true(game):
    data = data_of(game)
    for seat in data["seats"]:
        value = float(Fraction(seat["value"][0]))
        total = walked(data, seat)[0]
        if seat["wins"] is not None:
            assert 1 - abs(total - seat["wins"]) == pytest.approx(value, rel=1e-6, abs=1e-9)
            value = total
        assert total == pytest.approx(value, rel=1e-6, abs=1e-9)
        # The losses of the single choices add up to what the whole of a bad strategy loses.
        total, lost = walked(data, seat, blunders=True)
        assert abs(value - total) == pytest.approx(lost, rel=0.01, abs=1e-6 * (1 + abs(value))), game.spec
    assert not re.findall(r"Fraction|frozenset|\('|object at", json.dumps(data))


@pytest.mark.parametrize("name", [name for name in KINDS if name not in ("too-large", "endless")])
def test_each_kind_has_the_checked_value_and_true_losses(name):
    assert_plays_true(stored(KINDS[name]))


@pytest.mark.parametrize("make", [matching, poker, stopping, custom])
def test_so_has_any_small_game(make):
    played = 0
    for seed in range(14):
        try:
            entry = {"family": make.__name__} | make(random.Random(seed))
            spec_of(entry)
        except OddsbookError:
            continue
        if isinstance(data_of(game := stored(entry)), dict):
            assert_plays_true(game)
            played += 1
    assert played >= 7


def test_a_mistake_is_judged_by_what_the_player_knows():
    data = data_of(stored({"family": "poker"}))
    told = {
        data["shared"][data["sights"][state][0]]: data["shared"][verdicts]
        for state, verdicts in data["seats"][1]["decisions"].items()
    }
    # A bets 2/3 of the 1s, and all 5s and 6s. A call wins 2 against 5/8 of those, and a fold loses 1.
    assert told["Holding 6, after A bets."] == {
        "best": [[1, "1"]],
        "losses": ["2.25", None],
        "bounded": False,
    }


def test_a_model_that_misses_the_checked_value_is_refused():
    game = stored(KINDS["pile"])
    game.records["exact"]["certificate"]["policy"] = "s" * game.spec.subsets
    with pytest.raises(OddsbookError, match="does not have the checked value"):
        data_of(game)


def test_a_game_that_cannot_be_played_has_the_true_reason():
    assert "too large" in data_of(stored(KINDS["too-large"]))
    darts = {"rules": "../config/examples/rules/darts.py", "proved_digits": 6, "future_rewards": [0, 3]}
    assert "its states have no end" in data_of(stored(darts))


def test_values_that_are_not_exact_are_labelled_so():
    close = stored(KINDS["markup"] | {"proved_digits": 12})
    packed = re.search(
        r'data-game="(.*?)"', placeholder(play_json(parts.host(close.spec).playable(close)), 6)["c"][1]
    )[1]
    data = json.loads(gzip.decompress(base64.b64decode(packed)))
    (seat,) = data["seats"]
    assert seat["value"]["label"].startswith("Your value, proved to")
    assert data["shared"][seat["decisions"]["0"]]["losses"] == [None, "0.333"]


def test_a_game_of_luck_has_every_seat_and_admits_to_averages(tmp_path):
    (tmp_path / "g.py").write_text("import random\ndef play(): return random.random()\n")
    game = oddsbook.solve({"rules": str(tmp_path / "g.py"), "players": ["A", "B"]})._game
    data = json.loads(play_json(playable(game)))
    assert len(data["seats"]) == 2 and "its average" in data["note"]

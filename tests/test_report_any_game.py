"""Random small games go from the config entry to the article's text with no fault."""

import random
import re

import pytest

from oddsbook.publish import parts
from oddsbook.publish.quantity_tables import quantity_tables
from oddsbook.publish.text.article import Article
from oddsbook.results.answering import solver
from oddsbook.results.checks import audit_solution
from oddsbook.results.stored import StoredGame
from oddsbook.simulate.agreement import check_simulation
from oddsbook.simulate.play import play_blocks
from oddsbook.simulate.record import simulation_record
from oddsbook.support.errors import OddsbookError
from rules_games import HALF, tabled
from solving import as_stored, spec_of

PROVENANCE = {"rule": "rule", "oddsbook": "1", "code": "0" * 64, "libraries": {}}


def matching(pick):
    copies = [pick.randrange(5) for _ in range(pick.randrange(1, 9))]
    chant = [pick.randint(1, len(copies)) for _ in range(pick.randrange(1, 12))]
    game = {"copies": pick.choice([copies, copies[0]]), "ranks": len(copies), "jokers": pick.randrange(3)}
    return game | pick.choice([{}, {"chant": chant}]) | pick.choice([{}, {"deal": pick.randrange(1, 6)}])


def poker(pick):
    hands = pick.randrange(1, 6)
    weights = {key: [pick.randrange(4) for _ in range(hands)] for key in ("weights_a", "weights_b")}
    deal = pick.choice([{}, weights, {"deal": "cards"}, {"deal": "cards", "weights": weights["weights_a"]}])
    betting = {"bets": pick.choice([1, "1/2", 5, [1, 3]]), "raises": pick.choice([0, 0, 1])}
    opening = pick.choice([{}, {"may_check": False}, {"bet_after_check": True}])
    return {"hands": hands, "ante": pick.choice([1, 1, 0, "2/3"])} | deal | betting | opening


def stopping(pick):
    values = pick.choice([range(1, 9), range(3), range(-4, 6), ["1/2", "3/4", 2], [1], [10**12, 7]])
    cards = [pick.choice(values) for _ in range(pick.randrange(1, 8))]
    return {"cards": cards, "jokers": pick.choice([0, 1, 1, 2, 5]), "replace": pick.random() < 0.3}


def custom(pick):
    size = pick.randrange(30)

    def lottery(state):
        targets = [pick.randrange(size + 1), pick.randrange(state + 1, size + 1)]
        return [(HALF, target, pick.randrange(-1, 2)) for target in targets]

    table = {s: {f"move {n}": lottery(s) for n in range(pick.randrange(1, 7))} for s in range(size)}
    return {"source": tabled(table).source, "goal": pick.choice(["min", "max"])}


def random_game(make, seed):
    pick = random.Random(seed)
    while True:
        try:
            spec = spec_of({"family": make.__name__} | make(pick))
            break
        except OddsbookError:
            continue
    solution, trials = solver(spec).solve(spec), pick.choice([0, 1, 2, 500])
    tallies = play_blocks(spec, solution, 0, trials, range(bool(trials)))
    simulation, audit = as_stored(simulation_record(spec, 0, tallies)), audit_solution(spec, solution)
    checks = {"simulation": check_simulation(spec, simulation, audit), "skipped": audit.skipped}
    audit.raise_on_failure(str(spec.record()))
    return stored_game(
        f"game-{seed}", spec, solution, simulation, checks | {"checks": list(map(vars, audit.checks))}
    )


def stored_game(name, spec, solution, simulation, checks, **more):
    records = {"model": {"model": solution.model}} if spec.has_model else {}
    records |= {"exact": {"spec": spec.record(), **solution.record()}, "checks": checks, **more}
    records = {key: record | {"provenance": PROVENANCE} for key, record in records.items()}
    return StoredGame(
        name, "Game", {key: as_stored(record) for key, record in records.items()} | {"simulation": simulation}
    )


def article_of(game):
    figures = parts.illustrator(game.spec).figures(game)
    game.records["plots"] = {"figures": {name: chart.alt for name, chart in figures.items()}, "files": {}}
    game.records["plots"]["captions"] = {
        name: chart.caption for name, chart in figures.items() if chart.caption
    }
    order = {"digits": 6, "introduction": None, "games": {game.name: {"credit": "", "notes": ""}}}
    return Article(order, [game], None).markdown, figures


@pytest.mark.parametrize("make", [matching, poker, stopping, custom])
def test_any_small_game_has_an_article(make):
    for seed in range(12):
        game = random_game(make, seed)
        markdown, figures = article_of(game)
        assert "quantities.csv" in quantity_tables(game)
        assert set(re.findall(r"\(figures/[\w-]+/(\w+)\)", markdown)) <= set(figures)
        assert "{.box" in markdown
        assert not re.search(r"\bone (card|joker|rank|state|game|move|raise|matche)s", markdown), (
            game.spec.record()
        )

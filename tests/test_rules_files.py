"""A rules file as people write it: with modules and data beside it, NumPy, generators and prints."""

import json
import os
import shutil
import sys
import types
from fractions import Fraction
from pathlib import Path

import pytest

import oddsbook
from in_process import build_in_process
from oddsbook.cli import main
from oddsbook.config.book import load_book
from oddsbook.config.game import read_game
from oddsbook.config.problems import ConfigError
from oddsbook.config.python_source import docstring_of
from oddsbook.config.rules_file import listed_files
from oddsbook.config.spec import stored_spec
from oddsbook.frontends.loading import loaded
from oddsbook.pipeline import rule_inputs, watch
from oddsbook.pipeline.plan import Plan
from oddsbook.support.errors import OddsbookError
from solving import solved, spec_of
from test_custom_mistakes import message

TOSS = """
def start(): return 0
def moves(state): return {} if state else {"toss": [(Fraction(1, 2), 1, prize()), (Fraction(1, 2), 1, 0)]}
"""


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def record_in(folder, **keys):
    return read_game("game", {"family": "custom", "rules": "rules/game.py"} | keys, folder).spec.record()


def value_in(folder, **keys):
    return oddsbook.solve(record_in(folder, **keys)).quantities["value"]


def published(record):
    return json.loads(json.dumps(record))


class Job:
    """A job that solves the game in a folder, which is the current one."""

    def __init__(self, folder, **keys):
        self.folder, self.keys, self.artifact = folder, keys, Path("results/game/exact.json")

    def plan(self):
        game = read_game("game", {"family": "custom", "rules": "rules/game.py"} | self.keys, self.folder)
        rule_inputs.write_homes({"game": game.spec.rules_file})
        return published(game.spec.record())

    def run(self):
        spec = stored_spec(self.plan())
        with rule_inputs.recording("game", [self.artifact]):
            value = solved(spec).quantities["value"]
            write(self.folder, {self.artifact: str(value)})
        return value

    def is_outdated(self):
        self.plan()
        return bool(list(rule_inputs.outdated([self.artifact])))


@pytest.fixture
def job(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Job(tmp_path)


def value_of(source):
    return oddsbook.solve({"family": "custom", "source": source}).quantities["value"]


@pytest.mark.parametrize(
    ("top", "name", "content"),
    [
        ("def prize(): return int(open('prize.txt').read())", "rules/prize.txt", "10"),
        ("def prize(): return int(open('rules/prize.txt').read())", "rules/prize.txt", "10"),
        ("def prize(): return int(open('prize.txt').read())", "prize.txt", "10"),
        ("def prize(): return int(open('../data/prize.txt').read())", "data/prize.txt", "10"),
        ("def prize(n=3): return int(open(f'prize{n}.txt').read())", "rules/prize3.txt", "10"),
        (
            "def prize(): return int(open('pri' + 'ze' + '.dat', 'rb').read()[1:])",
            "rules/prize.dat",
            b"\xff10",
        ),
        (
            "import pathlib as p\ndef prize(): return int((p.Path(__file__).parent / 'data/p').read_text())",
            "rules/data/p",
            "10",
        ),
        ("import numpy\ndef prize(): return int(numpy.loadtxt('prize.csv'))", "rules/prize.csv", "10"),
        (
            "from pathlib import Path\nP = Path(__file__).parent.parent / 'data' / 'p.txt'\n"
            "def prize(): return int(P.read_text())",
            "data/p.txt",
            "10",
        ),
        (
            "import configparser\nC = configparser.ConfigParser(); C.read('p.ini')\n"
            "def prize(): return C.getint('a', 'p')",
            "p.ini",
            "[a]\np = 10",
        ),
        ("from lib.reader import prize", "rules/lib/p.txt", "10"),
        ("import sys; sys.path.append('more')\nfrom prizes import *", "more/prizes.py", "prize = lambda: 10"),
        ("import sys; sys.path.append('.')\nfrom prizes import *", "prizes.py", "prize = lambda: 10"),
        (
            "import os, sys; sys.path.append(os.path.dirname(__file__) + '/..')\nfrom prizes import *",
            "prizes.py",
            "prize = lambda: 10",
        ),
        ("import os\ndef prize(): return int(open(max(os.listdir())).read())", "rules/z", "10"),
        ("def prize(): return int(open('ezirp'[::-1]).read())", "rules/prize", "10"),
        ("import runpy; prize = runpy.run_path('p.py')['prize']", "rules/p.py", "prize = lambda: 10"),
        (
            "from concurrent.futures import ThreadPoolExecutor as Pool\nfrom pathlib import Path\n"
            "def prize(): return int(Pool().submit(Path('p.txt').read_text).result())",
            "rules/p.txt",
            "10",
        ),
        ("from yaml import prize", "rules/yaml.py", "def prize(): return 10"),
        ("from solve import prize", "rules/solve.py", "def prize(): return 10"),
        ("from prizes import prize", "rules/prizes.py", "def prize(): return 10"),
        ("from lib.outer import prize", "rules/lib/inner.py", "def prize(): return 10"),
        ("def prize():\n    import late\n    return late.PRIZE", "rules/late.py", "PRIZE = 10"),
    ],
)
def test_an_edit_to_what_the_rules_use_reruns_the_game(tmp_path, job, top, name, content):
    reader = "def prize(): return int(open(__file__.replace('reader.py', 'p.txt')).read())"
    write(tmp_path, {"rules/game.py": top + TOSS, name: content, "rules/lib/reader.py": reader})
    write(tmp_path, {"rules/lib/outer.py": "from .inner import prize"})
    assert (job.run(), job.is_outdated()) == (5, False)
    # The same size and date, by which Python would take a compiled module for current.
    status = Path(name).stat()
    write(tmp_path, {name: Path(name).read_bytes().replace(b"10", b"30")})
    os.utime(name, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert (job.is_outdated(), job.run(), job.is_outdated()) == (True, 15, False)
    assert "files" not in job.plan()
    assert not {"prizes", "late", "lib"} & sys.modules.keys()
    assert not list(tmp_path.rglob("__pycache__"))


@pytest.mark.parametrize(
    ("prize", "name"),
    [
        ("2 * len(list(Path(__file__).parent.glob('card?.txt')))", "card1.txt"),
        ("2 * len(list(Path(__file__).parent.parent.rglob('*.dat')))", "cards/extra/b.dat"),
        ("2 * len(glob.glob('cards/*.dat'))", "cards/a.dat"),
        ("2 * os.path.exists('_'.join(['bonus', 'gold']))", "bonus_gold"),
        ("2 * Path('bonus').is_file()", "bonus"),
        ("2 * bool(importlib.util.find_spec('house_rules'))", "house_rules.py"),
    ],
)
def test_a_new_file_that_the_rules_look_for_reruns_the_game(tmp_path, job, prize, name):
    top = f"import glob, os, importlib.util\nfrom pathlib import Path\ndef prize(): return {prize}"
    write(tmp_path, {"rules/game.py": top + TOSS, "rules/cards/extra/other": ""})
    assert (job.run(), job.is_outdated()) == (0, False)
    write(tmp_path / "rules", {name: ""})
    assert (job.is_outdated(), job.run(), job.is_outdated()) == (True, 1, False)


def test_an_edit_that_makes_another_file_the_newest_reruns_the_game(tmp_path, job):
    top = "import os\ndef prize(): return int(open(max('ab', key=os.path.getmtime)).read())"
    write(tmp_path, {"rules/game.py": top + TOSS, "a": "2", "b": "4"})
    os.utime("a", (1, 1))
    assert (job.run(), job.is_outdated()) == (2, False)
    os.utime("a", (2**32, 2**32))
    assert (job.is_outdated(), job.run()) == (True, 1)


def test_a_link_a_zip_file_and_a_database_by_its_uri_are_inputs(tmp_path, job):
    top = """import os, sqlite3, sys
sys.path.append('more.zip')
from zipped import PRIZE
sqlite3.connect('file:odds.db?mode=ro', uri=True).close()
def prize(): return PRIZE * int(os.readlink('latest'))"""
    write(tmp_path, {"rules/game.py": top + TOSS, "rules/odds.db": "", "modules/zipped.py": "PRIZE = 10"})
    archive = Path(shutil.make_archive("rules/more", "zip", "modules"))
    (link := Path("rules/latest")).symlink_to("1")
    for change in (
        lambda: link.unlink() or link.symlink_to("2"),
        lambda: Path("rules/odds.db").write_bytes(b"\0"),
        lambda: archive.write_bytes(b"\0" + archive.read_bytes()),
    ):
        job.run()
        assert not job.is_outdated()
        change()
        assert job.is_outdated()


def test_a_pattern_of_files_passes_over_the_last_build(tmp_path):
    write(tmp_path, {"data/a.csv": "1", "results/game/sweep.csv": "2"})
    assert list(listed_files(["**/*.csv"], [str(tmp_path)])) == ["data/a.csv"]


@pytest.mark.parametrize(
    ("top", "draw"),
    [
        ("import random", "random.Random().random()"),
        ("import secrets", "secrets.randbelow(9)"),
        ("import uuid", "uuid.uuid4().int"),
        ("from numpy.random import default_rng", "default_rng().random()"),
        ("import random\nclass Table: die = random.Random()", "Table.die.random()"),
        ("import numpy\nDICE = {'red': numpy.random.default_rng(1)}", "DICE['red'].random()"),
    ],
)
def test_a_late_draw_from_any_generator_is_refused(top, draw):
    moves = f"{{}} if state == 9 else {{'on': [(1, state + 1, int(state == 7 and {draw} < 0))]}}"
    with pytest.raises(OddsbookError, match="in state 7: the rules draw a random number"):
        value_of(f"{top}\ndef start(): return 0\ndef moves(state): return {moves}")


@pytest.mark.parametrize(
    "head",
    [
        "class Box(tuple):",
        "class Box:\n    __slots__ = ('__prize',)",
        "import dataclasses\n@dataclasses.dataclass\nclass Box:\n    size: int = 1",
    ],
)
def test_equal_states_that_hold_different_attributes_stay_apart(head):
    source = f"""
{head}
    def holding(self, prize): self.__prize = prize; return self
    def prize(self): return self.__prize
    def __eq__(self, other): return isinstance(other, Box)
    def __hash__(self): return 0
def start(): return 0
def moves(state):
    if isinstance(state, Box): return {{"open": [(1, 1, state.prize())]}}
    return {{}} if state else {{"pick": [(Fraction(1, 2), Box().holding(n), 0) for n in (0, 2)]}}
"""
    assert value_of(source) == 1


def test_equal_ranges_with_other_bounds_stay_apart():
    source = """
def start(): return 0
def moves(state):
    if isinstance(state, range): return {"open": [(1, 1, state.start)]}
    return {} if state else {"pick": [(Fraction(1, 2), range(n, n), 0) for n in (0, 2)]}
"""
    assert value_of(source) == 1


def test_equal_dicts_in_another_order_stay_apart():
    source = """
class Bag(dict):
    def __hash__(self): return 0
def start(): return 0
def moves(state):
    if isinstance(state, Bag): return {"open": [(1, 1, next(iter(state)))]}
    bags = Bag({0: 1, 2: 1}), Bag({2: 1, 0: 1})
    return {} if state else {"pick": [(Fraction(1, 2), bag, 0) for bag in bags]}
"""
    assert value_of(source) == 1


@pytest.mark.parametrize("base", ["frozenset", "dict"])
def test_equal_collections_with_different_attributes_stay_apart(base):
    source = f"""
class Bag({base}):
    def __hash__(self): return 0
    def holding(self, prize): self.prize = prize; return self
def start(): return 0
def moves(state):
    if isinstance(state, Bag): return {{"open": [(1, 1, state.prize)]}}
    return {{}} if state else {{"pick": [(Fraction(1, 2), Bag().holding(n), 0) for n in (0, 2)]}}
"""
    assert value_of(source) == 1


@pytest.mark.parametrize("word", ["heads", "tails", "clubs", "black"])
@pytest.mark.parametrize(
    "top", ["def two(): return {{'a', '{}'}}", "A = 'a {}'.split()\ntwo = lambda: set(A)"]
)
def test_a_late_use_of_the_order_of_two_words_is_refused(top, word):
    source = f"""{top.format(word)}
def start(): return 0
def moves(n): return {{"go": [(1, n + 1, len([*two()][0]) if n == 20 else 0)]}} if n < 30 else {{}}
"""
    with pytest.raises(OddsbookError, match=r"state 20: .* the order of a set"):
        value_of(source)


@pytest.mark.parametrize("kind", ["lambda *parts: parts", "namedtuple('S', 'a b')", "Record"])
@pytest.mark.parametrize("cards", [(0, 8), (7, 15)])
def test_equal_sets_of_numbers_that_the_rules_read_in_order_are_refused(kind, cards):
    source = f"""
from collections import namedtuple
from dataclasses import dataclass
@dataclass(frozen=True)
class Record:
    a: int
    b: frozenset
    def __getitem__(self, _): return self.b
State = {kind}
def start(): return 0
def moves(state):
    hands = [State(1, frozenset({cards}[::way])) for way in (1, -1)]
    if state in hands: return {{tuple(state[1]): [(1, 1, PICK(state[1]))]}}
    return {{}} if state else {{"deal": [(Fraction(1, 2), hand, 0) for hand in hands]}}
"""
    assert value_of(source + "PICK = min") == cards[0]
    with pytest.raises(OddsbookError, match="the order of a set"):
        value_of(source + "PICK = lambda hand: next(iter(hand))")


def test_the_rules_see_no_command_line():
    assert value_of("import sys\ndef prize(): return 2 * len(sys.argv)" + TOSS) == 1


@pytest.mark.parametrize(
    ("reward", "more", "is_advised"),
    [("1", "", True), ("(1, 1)", "", False), ("1", "def sees(n, player): return n", False)],
)
def test_bounds_are_advised_only_where_they_are_taken(reward, more, is_advised):
    source = f"""{more}
def start(): return 0
def player(n): return "AB"[n % 2]
def moves(n): return {{"on": [(1, n + 1, {reward})], "off": [(1, -1, 0)]}} if n >= 0 else {{}}
"""
    assert ("`future_rewards`" in message(source, players=["A", "B"], max_states=50)) == is_advised


def test_the_environment_and_modules_on_the_path_are_inputs(tmp_path, job, monkeypatch):
    top = "import os, house\ndef prize(): return house.PRIZE + int(os.getenv('BONUS', 0))"
    write(tmp_path, {"rules/game.py": top + TOSS, "lib/house.py": "PRIZE = 2"})
    monkeypatch.syspath_prepend(tmp_path / "lib")
    assert job.run() == 1
    monkeypatch.setenv("UNREAD", "1")
    write(tmp_path, {"rules/unread.txt": ""})
    assert not job.is_outdated()
    monkeypatch.setenv("BONUS", "4")
    assert (job.is_outdated(), job.run()) == (True, 3)
    write(tmp_path, {"lib/house.py": "PRIZE = 4"})
    assert (job.is_outdated(), job.run()) == (True, 4)


@pytest.mark.parametrize(("prize", "reruns"), [("numpy.int64(2)", False), ("int(open('p').read())", True)])
def test_without_its_logs_only_a_game_with_inputs_reruns(tmp_path, job, prize, reruns):
    write(tmp_path, {"rules/game.py": f"import numpy, colorsys\ndef prize(): return {prize}{TOSS}", "p": "2"})
    job.run()
    shutil.rmtree(".snakemake")
    assert job.is_outdated() == reruns


def test_watch_follows_what_a_failed_job_looked_for(tmp_path, job):
    write(tmp_path, {"rules/game.py": "def prize(): return int(open('p').read())" + TOSS})
    write(tmp_path, {"list.json": json.dumps([str(tmp_path), {}])})
    with pytest.raises(OddsbookError, match="FileNotFoundError"):
        job.run()
    states = watch.with_list({}, tmp_path / "list.json")
    assert not watch.changed(states)
    write(tmp_path, {"rules/p": "2"})
    assert watch.changed(states) == [str(tmp_path / "rules/p")]


def test_a_copied_project_is_not_judged_by_the_files_of_the_original(tmp_path, monkeypatch):
    write(tmp_path / "a", {"rules/game.py": "def prize(): return int(open('p').read())" + TOSS, "p": "2"})
    monkeypatch.chdir(tmp_path / "a")
    Job(tmp_path / "a").run()
    monkeypatch.chdir(shutil.copytree(tmp_path / "a", tmp_path / "b"))
    write(tmp_path / "b", {"p": "4"})
    assert Job(tmp_path / "b").is_outdated()


def test_a_build_publishes_only_the_rules_and_what_is_listed(tmp_path):
    project = tmp_path / "project"
    top = """\'\'\'Roll a loaded die.\'\'\'
from prizes import PRIZE
def prize(): return PRIZE + len(open("private" + ".csv").read()) * len(f"d{1}")
if __name__ == "__main__": open(".env")
def named(state, table): return state"""
    secrets = dict.fromkeys(["private.csv", "salaries.csv", "drafts/letter.txt", ".env"], "TOP_SECRET")
    game = {"family": "custom", "rules": f"{project}/game.py", "files": [f"{project}/prizes.py"]}
    game |= {"features": "named", "parameters": {"table": f"{tmp_path}/a.csv"}}
    game |= {"sweep": {"table": [f"{tmp_path}/a.csv", f"{tmp_path}/b.csv"]}}
    config = json.dumps({"trials": 100, "games": {"coin": game}})
    top = top.replace("return state", "return {'state': state}")
    write(project, {"game.py": top + TOSS, "prizes.py": "PRIZE = 10", "config.yaml": config} | secrets)
    build_in_process(project, project / "config.yaml")
    exact = json.loads((project / "results/report/data/coin/exact.json").read_bytes())
    assert (exact["quantities"]["value"], exact["spec"]["files"]) == ("15", {"prizes.py": "PRIZE = 10"})
    for path in filter(Path.is_file, (project / "results").rglob("*")):
        assert b"TOP_SECRET" not in path.read_bytes()
        assert str(tmp_path).encode() not in path.read_bytes()


def test_a_stored_spec_runs_among_its_published_files(tmp_path):
    folder = tmp_path / "project"
    top = "from prizes import more\ndef prize(): return more + int(open('../data/p').read())"
    write(folder, {"rules/game.py": top + TOSS, "rules/prizes.py": "more = 4", "data/p": "6"})
    whole, partial = (published(record_in(folder, files=["*.py", *data])) for data in (["../data"], []))
    with pytest.raises(ConfigError, match="files: found no file 'prise'"):
        record_in(folder, files=["prise"])
    shutil.rmtree(folder)
    assert oddsbook.solve(whole).quantities["value"] == 5
    with pytest.raises(OddsbookError, match=r"FileNotFoundError.*data/p.* listed under `files`"):
        oddsbook.solve(partial)


def test_an_absolute_path_reaches_the_rules_and_no_record(tmp_path):
    source = "def start(table): return int(open(table).read())\n"
    source += "def moves(s): return {'go': [(1, 0, s)]} if s else {}"
    write(tmp_path, {"rules/game.py": source, "else where/p": "7"})
    path = str(tmp_path / "else where/p")
    record = record_in(tmp_path, parameters={"table": path}, files=[path])
    assert str(tmp_path) not in json.dumps(record)
    assert [oddsbook.solve(each).quantities["value"] for each in (record, published(record))] == [7, 7]
    with pytest.raises(OddsbookError, match=r"No such file or directory: '\.\.\./pq'"):
        value_in(tmp_path, parameters={"table": f"{path}q"})


def test_reading_a_config_runs_no_rules(tmp_path):
    write(tmp_path, {"rules/game.py": "open(__file__ + '.ran', 'w').close()\nprize = int" + TOSS})
    record_in(tmp_path, sweep={"n": [1, 2]}, claims=[{"strategy": "bold"}])
    assert not (tmp_path / "rules/game.py.ran").exists()
    value_in(tmp_path)
    assert (tmp_path / "rules/game.py.ran").exists()


def test_hooks_are_those_of_the_loaded_module(tmp_path):
    source = "from base import *\nif False:\n    def sees(state, player): pass"
    base = "def start(target=1): return target\ndef moves(state, sides): return {}"
    write(tmp_path, {"rules/game.py": source, "rules/base.py": base})
    spec = stored_spec(record_in(tmp_path, parameters={"traget": 3}))
    with loaded(spec.rules_file) as program:
        assert (program.has("start"), program.has("sees")) == (True, False)
        assert [module.__name__ for module in program.own_modules()][1:] == ["base"]
        assert program.hook("start", ())() == 1
        with pytest.raises(OddsbookError, match=r"none of `start` takes .* `traget`. Did you mean target"):
            program.require_parameters_used()
        with pytest.raises(OddsbookError, match=r"^base.py, line 2: cannot call `moves.*'sides'"):
            program.hook("moves")
        with pytest.raises(OddsbookError, match=r"game.py defines no `move`. Did you mean moves"):
            program.hook("move")


def test_a_module_or_an_object_stands_in_for_a_file():
    class Toss:
        def start(self):
            return 0

        def moves(self, state, prize):
            return {} if state else {"go": [(1, 1, 10 // prize)]}

    module = types.ModuleType("toss")
    module.start, module.moves = Toss().start, Toss().moves
    for rules in (Toss(), module):
        entry = {"family": "custom", "rules": rules}
        assert oddsbook.solve(entry | {"parameters": {"prize": 2}}).quantities["value"] == 5
        with pytest.raises(OddsbookError, match=r"line \d+ .*10 // prize.*ZeroDivisionError"):
            oddsbook.solve(entry | {"parameters": {"prize": 0}})


def test_a_file_is_decoded_as_python_decodes_it(tmp_path):
    source = f'"""Бросайте кость"""\nprize = int{TOSS}'
    for content in (f"# coding: cp1251\r\n{source}".encode("cp1251"), source.encode("utf-8-sig")):
        write(tmp_path, {"rules/game.py": content})
        spec = stored_spec(record_in(tmp_path))
        assert spec.docstring == compile(spec.source.encode(), "", "exec").co_consts[0] == "Бросайте кость"
    for encoding in ("cp1251", "utf-16"):
        write(tmp_path, {"rules/game.py": source.encode(encoding)})
        with pytest.raises(ConfigError, match=r"game\.py .* Save it as UTF-8"):
            record_in(tmp_path)


def test_tex_in_a_docstring_stays_as_typed():
    maths = r"The chance $\frac{1}{6}$ pays $2 \times \nu$. \alpha and \beta are unused."
    for literal in (f'"""{maths}"""', f'r"""{maths}"""', repr(maths)):
        assert docstring_of(literal) == maths
    assert docstring_of(r'"one\ntwo"') == "one\ntwo"
    with pytest.raises(ValueError, match=r'line 1 .* write r"""'):
        docstring_of(r'"""$\xi$"""')


def test_a_fault_in_a_module_gets_its_own_line(tmp_path):
    write(
        tmp_path,
        {"rules/game.py": "from prizes import prize" + TOSS, "rules/prizes.py": "\ndef prize(): 1 // 0"},
    )
    with pytest.raises(OddsbookError, match=r"^prizes.py, line 2: in state 0, `moves` raised ZeroDivision"):
        oddsbook.solve(record_in(tmp_path))


@pytest.mark.parametrize("files", [[], ["darts.py"]])
def test_the_reason_for_an_estimate_quotes_only_what_is_published(tmp_path, files):
    module = "import random\ndef throw(): return random.gauss(0, 1) > 0  # TOP_SECRET"
    write(tmp_path, {"game.py": "import darts\ndef play(): return darts.throw()", "darts.py": module})
    reason = oddsbook.solve({"rules": tmp_path / "game.py", "files": files, "trials": 100}).reason
    assert reason.startswith("darts.py, line 2")
    assert ("TOP_SECRET" in reason) == bool(files)


def paying(outcomes, top=""):
    moves = f"def moves(s): return {{}} if s else {{'go': {outcomes}}}"
    return f"import numpy as np; {top}\ndef start(): return 0\n{moves}"


@pytest.mark.parametrize(
    ("outcomes", "value"),
    [
        ("[(Fraction(x, np.int64(6)), 1, int(x)) for x in np.array([1, 2, 3])]", Fraction(7, 3)),
        ("[(Fraction(1, 2), x, Fraction(x, np.int64(3))) for x in np.array([1, 2])]", Fraction(1, 2)),
        ("[(np.int64(1), Fraction(np.int64(1), 3), np.int64(2) > 1)]", 1),
        ("[(Fraction(1, 2), 1, Fraction(3, np.int64(2))), (Fraction(1, 2), 1, 0)]", Fraction(3, 4)),
        ("[(p := Fraction(1, 2**54), 1, 2**54 * (p < 0.1)), (1 - p, 1, 0)]", 1),
        ("((Fraction(1, 6), 1, face) for face in range(1, 7))", Fraction(7, 2)),
        ("zip([Fraction(1, 2)] * 2, 'ab', [1, 2])", Fraction(3, 2)),
        ("[(Fraction(0.25), 1, 4), (Fraction('0.75'), 1, 0)]", 1),
        ("[(Fraction(1, 2**54), 1, 2**54), (1 - Fraction(1, 2**54), 1, 0)]", 1),
        ("[(p := Fraction(1 / 3).limit_denominator() / 2**54, 1, 3 * 2**54), (1 - p, 1, 0)]", 1),
    ],
)
def test_ordinary_ways_to_write_a_move(outcomes, value):
    assert value_of(paying(outcomes)) == value


@pytest.mark.parametrize(
    ("outcomes", "top", "line"),
    [
        ("[(Fraction(1 / 3), 1, 3), (1 - Fraction(1 / 3), 1, 0)]", "", 3),
        ("[(P, 1, 3), (1 - P, 1, 0)]", "P = Fraction(0.1)", 1),
        ("[(P * P, 1, 3), (1 - P * P, 1, 0)]", "P = Fraction.from_float(2 / 3)", 1),
        ("[(1, 1, Fraction(10 / 3))]", "", 3),
        ("[(1, 1, Fraction(*(1 / 3).as_integer_ratio()))]", "", 3),
        ("[(1, 1, Fraction(Decimal(1 / 3)))]", "from decimal import Decimal", 3),
        ("[(1, 1, Fraction(str(1 / 3)))]", "", 3),
        ("((p, 1, 1) for p in (Fraction(np.float64(0.3)), 1 - Fraction(0.3)))", "", 3),
    ],
)
def test_a_float_that_got_into_a_fraction(outcomes, top, line):
    found = message(paying(outcomes, top))
    assert found.startswith(f"game.py, line {line} ")
    assert "got into a fraction" in found


def test_a_float_in_a_claimed_mix_is_no_finding_against_its_author():
    source = paying("[(1, 1, 1)], 'stay': [(1, 1, 0)]")
    source += "\ndef mix(s): return {'go': Fraction(1 / 3), 'stay': 1 - Fraction(1 / 3)}"
    spec = spec_of({"family": "custom", "source": source})
    with pytest.raises(OddsbookError, match=r"line 4 .* got into a fraction"):
        solved(spec, [{"strategy": "mix"}])


def test_outcomes_without_end_are_refused():
    endless = "((Fraction(1, 2**k), 1, k) for k in itertools.count(1))"
    assert "the outcomes seem to have no end" in message(paying(endless, "import itertools"))


def test_a_print_leaves_the_json_whole(tmp_path, capsys):
    write(tmp_path, {"game.py": "print('loading')\ndef prize(): return print('asked') or 10" + TOSS})
    assert main(["solve", "custom", f"rules={tmp_path / 'game.py'}", "--json"]) == 0
    out, err = capsys.readouterr()
    assert json.loads(out) == {"value": "5"}
    assert "asked" in err


def test_progress_names_the_state_of_a_call_that_hangs(monkeypatch, capsys):
    monkeypatch.setenv("ODDSBOOK_PROGRESS_SECONDS", "0")
    source = """import sys
def start(): return "stuck here"
def moves(state):
    while hasattr(sys.stderr, "getvalue") and "has not answered" not in sys.stderr.getvalue():
        pass
    return {}
"""
    assert value_of(source) == 0
    assert (
        "`moves` has not answered about state stuck here. It is at rules.py, line" in capsys.readouterr().err
    )


@pytest.mark.parametrize(
    ("edit", "keys", "is_same"),
    [
        ("# A comment\n", {}, True),
        ("def unused(state): return state\nLIMIT = 3\n", {"max_states": 50, "meaning": "The prize"}, True),
        ("def prize(): return 11\n", {}, False),
        ("", {"goal": "min"}, False),
    ],
)
def test_only_what_changes_play_makes_another_game(edit, keys, is_same):
    source = "def prize(): return 10" + TOSS
    entry = {"family": "custom", "source": f'"""Words."""\n{source}{edit}'} | keys
    claim = {"quantity": "value", "published": 5, "about": {"source": source}}
    assert ("about" not in read_game("game", entry | {"claims": [claim]}, Path()).claims[0]) == is_same


def test_a_program_stays_one_if_a_string_in_it_defines_moves():
    source = """import random
OLD = '''
def moves(state): ...
'''
def play(): return {"height": random.gauss(0, 1)}
"""
    assert list(oddsbook.solve({"family": "custom", "source": source, "trials": 1000}).estimates) == [
        "height"
    ]


def test_a_game_may_import_its_functions_from_a_neighbour(tmp_path, capsys):
    neighbour = """import random
def prize(): return 10
def exact(sides=6): return {"face": random.randint(1, sides)}
def curved(sides=0): return {"height": random.gauss(sides, 1)}
"""
    config = """
trials: 1000
games:
  rules: {rules: rules.py, notes: "<<value>>", claims: {quantity: value, published: 5}}
  exact: {rules: exact.py, notes: "<<face>>", claims: {quantity: face, published: 7/2}}
  curved: {rules: curved.py, notes: "<<height>>", sweep: {sides: 1..2}}
"""
    files = {f"{name}.py": f"from neighbour import {name} as play" for name in ("exact", "curved")}
    files |= {"rules.py": "from neighbour import moves, start", "config.yaml": config}
    write(tmp_path, files | {"neighbour.py": "from fractions import Fraction\n" + neighbour + TOSS})
    build_in_process(tmp_path, tmp_path / "config.yaml")
    results = oddsbook.load(tmp_path)
    assert [list(results[name].claims.verdict) for name in ("rules", "exact")] == [["exact"], ["exact"]]
    assert list(results["curved"].estimates) == ["height"]
    assert main(["verify", str(tmp_path / "results")]) == 0, capsys.readouterr()


def is_set_aside(entry, quantity, about):
    claim = {"quantity": quantity, "published": 1, "about": about}
    return "about" in read_game("game", entry | {"claims": [claim]}, Path()).claims[0]


def test_a_claim_about_another_live_function_is_set_aside():
    def play():
        return 1

    assert not is_set_aside({"rules": play}, "value", {"rules": play})
    assert is_set_aside({"rules": play}, "value", {"rules": lambda: 2})


def test_a_parameter_of_a_question_sets_aside_only_the_claims_on_that_question():
    rules = {"source": "def prize(): return 10\ndef is_high(state, cut=0): return state > cut" + TOSS}
    changed = rules | {"parameters": {"cut": 1}}
    entry = changed | {"family": "custom", "ask": {"high": {"chance": "is_high"}}}
    assert is_set_aside(entry, "high", rules)
    assert not is_set_aside(entry, "high", changed)
    assert not is_set_aside(entry, "value", rules)


def test_the_rules_that_a_claim_is_about_are_named_as_published(tmp_path):
    config = "games: {g: {rules: new.py, claims: {quantity: value, published: 1, about: {rules: old.py}}}}"
    write(tmp_path, {"new.py": "def play(): return 2", "old.py": "def play(): return 1", "c.yaml": config})
    assert Plan(load_book([tmp_path / "c.yaml"])).published_files() == ["new.py", "old.py"]

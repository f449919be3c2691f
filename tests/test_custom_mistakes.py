"""What a user is told about a mistake in a config entry or a rules file."""

import json
from fractions import Fraction

import pytest

import oddsbook
from oddsbook.config.custom import CustomSpec
from oddsbook.config.game import read_game
from oddsbook.config.problems import ConfigError
from oddsbook.config.spec import stored_spec
from oddsbook.frontends.models import explore
from oddsbook.frontends.rules import walk
from oddsbook.support.errors import OddsbookError

RULES = '''"""Count to the target."""
def start():
    return 0

def moves(state, target, step=1):
    return {"add": [(1, state + step, 1)]} if state < target else {}
'''
ANY_NAMES = "def start(**given): return 0\ndef moves(state, **given): return {}"


def message(source, **entry):
    with pytest.raises(OddsbookError) as error:
        oddsbook.solve({"family": "custom", "rules": "game.py", "source": source, **entry})
    return str(error.value)


def with_fault(line, at):
    """Rules that count upwards, and run `line`, which is line 6, in state `at`."""
    return (
        "import sys\ndef start(): return 0\ndef moves(state):\n"
        f"    if state != {at}:\n"
        f"        return {{'on': [(1, state + 1, 0)]}} if state in range({at}) else {{}}\n"
        f"    {line}\n"
    )


@pytest.mark.parametrize("at", [2, 333], ids=["watched state", "later state"])
@pytest.mark.parametrize(
    ("outcomes", "words"),
    [
        ("[(Fraction(1, 6), -1, 0)] * 5", "the probabilities sum to 5/6, not 1"),
        ("[]", "the probabilities sum to 0, not 1"),
        ("[(2, -1, 0), (-1, -2, 0)]", "the probability -1 is negative"),
        ("[(Fraction(1, 3), -1, 0), (Fraction(2, 5), -2, 0)]", "the probabilities sum to 11/15, not 1"),
        ("[(Fraction(1, 3), -1, 0), (Fraction(1, 3), -2, 0)]", "the probabilities sum to 2/3, not 1"),
        ("[(0.5, -1, 0), (0.5, -2, 0)]", "the probability 0.5 is a float"),
        ("[(1.0, -1, 0)]", "the probability 1.0 is a float"),
        ("[(1, -1, 0.0)]", "the reward 0.0 is a float"),
        ("[(1, (-0.1, 2), 0)]", "the next state (-0.1, 2) holds a float"),
        ("[(1, [1, 2], 0)]", "the next state [1, 2] is not hashable"),
        ("[(1, (1, {2}), 0)]", "the next state (1, {2}) is not hashable"),
        ("[('1/2', -1, 0)]", "the probability is the str 1/2"),
        ("[(1, -1, None)]", "the reward is None"),
        ("[(1, -1)]", "an outcome is the tuple (1, -1)"),
        ("(1, -1, 0)", "an outcome is the int 1"),
        ("iter(int, 1)", "the outcomes are the callable_iterator"),
    ],
)
def test_a_fault_in_a_move(outcomes, words, at):
    found = message(with_fault(f"return {{'bad': {outcomes}}}", at))
    assert found.startswith("game.py, line 6 (`return {'bad'")
    assert f'in state {at}, move "bad": {words}' in found


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("pass", "`moves` returned None"),
        ("return [(1, 3, 0)]", "`moves` returned the list [(1, 3, 0)]"),
        ("return Fraction(1, 0)", "`moves` raised ZeroDivisionError"),
        ("return moves(state)", "`moves` raised RecursionError"),
        ("sys.exit(0)", "`moves` tried to exit"),
    ],
)
def test_a_fault_in_a_state(line, words):
    found = message(with_fault(line, 2))
    assert found.startswith(f"game.py, line 6 (`{line}`): in state 2")
    assert words in found


def test_the_line_is_the_one_that_names_the_move():
    source = (
        "def start(): return 0\ndef moves(state):\n    found = {'good': [(1, 1, 0)]}\n"
        "    found['bad'] = [(2, 1, 0)]\n    return found"
    )
    assert message(source).startswith("game.py, line 4 ")


@pytest.mark.parametrize(
    ("top", "words"),
    [
        ("import no_such_thing\ndef start(): return 0", "loading the file raised ModuleNotFoundError"),
        ("raise SystemExit\ndef start(): return 0", "loading the file tried to exit"),
        ("def start(): return missing", "`start` raised NameError"),
        ("def start(): return []", "the start state [] is not hashable"),
        ("def start(seen=[]): return seen.append(1) or len(seen)", "is 1, and 2 when asked again"),
        ("def start(): return type('Own', (), {})()", "needs __eq__ and __hash__"),
        ("start = lambda size: 0", "missing a required argument: 'size'"),
    ],
)
def test_a_fault_before_the_first_move(top, words):
    found = message(f"{top}\ndef moves(state): return {{}}")
    assert found.startswith("game.py, line 1 ")
    assert words in found


def test_a_start_that_is_no_function():
    assert "expected `start` to be a function" in message("start = 0\ndef moves(state): return {}")


@pytest.mark.parametrize("reward", ["len(asked)", "len(set(asked))"], ids=["at once", "after other states"])
def test_rules_that_change_their_answer(reward):
    source = (
        "asked = []\ndef start(): return 0\ndef moves(state):\n    asked.append(state)\n"
        f"    return {{'go': [(1, 1, {reward})]}} if state == 0 else {{}}"
    )
    assert 'in state 0, move "go": `moves` answered differently when asked again' in message(source)


@pytest.mark.parametrize("at", [2, 333])
def test_equal_states_that_the_rules_tell_apart(at):
    source = with_fault("return {'end': [(1, True, 5)], 'back': [(1, -1, 0)]}", at)
    source = source.replace("    if state !=", "    if state is True: return {}\n    if state !=")
    source = source.replace("state + 1, 0)", "state + 1, -9)")
    assert oddsbook.solve({"family": "custom", "source": source}).quantities["value"] == 5 - 9 * at


def endless(start, following):
    return f"def start(): return {start}\ndef moves(state): return {{'on': [(1, {following}, 0)]}}"


def test_an_endless_search_stops_at_the_limit_and_shows_progress(monkeypatch, capsys):
    monkeypatch.setenv("ODDSBOOK_PROGRESS_SECONDS", "0")
    found = message(endless(0, "state + 1"), max_states=1000)
    assert "more than 1,000 states" in found
    assert "The newest state is 1000" in found
    assert "raise `max_states`" in found
    assert "states found" in capsys.readouterr().err


def test_a_game_of_exactly_the_limit_is_solved():
    game = {"family": "custom", "source": RULES, "parameters": {"target": 9}, "max_states": 10}
    assert oddsbook.solve(game).quantities["states"] == 10


@pytest.mark.parametrize(
    ("start", "following"),
    [("()", "state + (0,) * 100"), ("()", "(state,)"), ("2", "state * state"), ("'a'", "state * 2")],
)
def test_states_that_keep_growing(start, following):
    assert "a state has grown past" in message(endless(start, following))


def test_the_memory_guard(monkeypatch):
    assert walk.peak_megabytes() > 10
    monkeypatch.setattr(walk, "peak_megabytes", iter(range(0, 10**6, 10)).__next__)
    assert "take more than 100 MB" in message(endless(0, "state + 1"), max_megabytes=100)


def game_in(folder, source=RULES, **entry):
    (folder / "rules").mkdir(exist_ok=True)
    (folder / "rules" / "count.py").write_text(source)
    defaults = {"family": "custom", "rules": "rules/count.py", "parameters": {"target": "3"}}
    return read_game("count", defaults | entry, folder)


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({"rules": "absent.py"}, "rules: cannot read"),
        ({"rules": None}, "rules: is required"),
        ({"source": "def start():\n    return (\n"}, r"count.py, line 2 \(`return \(`\): not valid Python"),
        ({"source": "x = 1\nreturn x"}, "line 2 .* not valid Python"),
        ({"source": "x = '\0'"}, "not valid Python|not in UTF-8"),
        ({"parameters": {"target": "1/0"}}, "target: '1/0' divides by zero"),
        ({"parameters": {"target": "1,5"}}, "ambiguous"),
        ({"parameters": {"target": "1e-100"}}, "at most 100 digits"),
        ({"parameters": {"target": None}}, "target: expected a number, a word"),
        ({"parameters": {"top score": 1}}, "expected a name"),
        ({"parameters": [3]}, "expected names and values"),
        ({"goal": "most"}, "expected one of max, min"),
    ],
)
def test_a_fault_in_the_entry(tmp_path, entry, words):
    with pytest.raises(ConfigError, match=words):
        game_in(tmp_path, **entry)


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({"source": "def start(): moves = 1"}, "defines no `moves`"),
        ({"source": "def start(target): pass\ndef moves(): pass"}, "line 2 .* too many positional"),
        ({"parameters": {}}, "line 5 .* missing a required argument: 'target'"),
        ({"parameters": {"target": 1, "stepp": 2}}, "parameter `stepp`. Did you mean step"),
        ({"sweep": {"targt": "1..3"}}, "Did you mean target"),
    ],
)
def test_an_entry_that_does_not_fit_the_loaded_file(tmp_path, entry, words):
    game = game_in(tmp_path, **entry)
    spec = game.sweep.points[0].spec if game.sweep else game.spec
    with pytest.raises(OddsbookError, match=words):
        explore(spec)


def test_loading_a_config_runs_nothing(tmp_path):
    spec = game_in(tmp_path, RULES + "raise SystemExit\n").spec
    assert (spec.rules, spec.docstring) == ("count.py", "Count to the target.")


def test_the_record_is_the_whole_game(tmp_path):
    record = game_in(tmp_path).spec.record()
    assert str(tmp_path) not in json.dumps(record)
    assert game_in(tmp_path, RULES + "# edited\n").spec.record() != record
    assert oddsbook.solve(record).quantities["value"] == 3


def test_parameters_arrive_exact_and_survive_storage():
    cases = [
        ("12", 12),
        ("2.0", 2),
        ("0.1", Fraction(1, 10)),
        (0.1, Fraction(1, 10)),
        ("−2/3", Fraction(-2, 3)),
        ("No", False),
        (True, True),
        ("d6", "d6"),
        ("3 of a kind", "3 of a kind"),
        ("wait..see", "wait..see"),
        ("1..3", (1, 2, 3)),
        (["1..2", ["1/2", "ace"], []], (1, 2, (Fraction(1, 2), "ace"), ())),
    ]
    for typed, expected in cases:
        spec = CustomSpec.read({"source": ANY_NAMES, "parameters": {"N": typed}})
        again = stored_spec(json.loads(json.dumps(spec.record())))
        assert repr(spec.parameters) == repr(again.parameters) == repr({"N": expected})
        assert again.record() == spec.record()


@pytest.mark.parametrize("key", ["step", "parameters.step"])
def test_a_sweep_over_a_parameter_and_the_goal(tmp_path, key):
    points = game_in(tmp_path, sweep={key: "1..2", "goal": ["max", "min"]}).sweep.points
    assert [(point.spec.parameters, point.spec.lower_is_better) for point in points] == [
        ({"step": step, "target": 3}, lower) for step in (1, 2) for lower in (False, True)
    ]

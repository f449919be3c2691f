"""Small rules files for tests, and ways to forge their solutions."""

import dataclasses
from fractions import Fraction

import numpy as np

from oddsbook.config.custom import CustomSpec
from oddsbook.exact.columns import Column
from oddsbook.exact.rational import to_fmpq
from oddsbook.frontends.models import explore
from oddsbook.model.solved import Certificate, Play, Solved
from oddsbook.model.strategy import Strategy
from oddsbook.results.checks import audit_solution
from oddsbook.support.paths import HOME

EXAMPLES = HOME / "config" / "examples"
HALF, TINY = Fraction(1, 2), Fraction(1, 10**30)


def tabled(table, more="", **entry):
    """A game given as {state: {move: outcomes}}. It starts at 0, and is over where nothing is listed."""
    source = f"TABLE = {table!r}\ndef start(): return 0\ndef moves(state): return TABLE.get(state, {{}})\n"
    return CustomSpec.read({"source": source + more, **entry})


def example(name, **parameters):
    source = (EXAMPLES / "rules" / f"{name}.py").read_text(encoding="utf-8")
    return CustomSpec.read({"source": source, "parameters": parameters})


def failures(spec, solution, answer_only=False):
    return [check.name for check in audit_solution(spec, solution, answer_only).checks if not check.passed]


def play_of(policy, *columns):
    return Play(Strategy(np.array(policy)), [Column.of(list(map(to_fmpq, values))) for values in columns])


def forged(spec, policy, values):
    """An answer for the game, with nothing but its play as the certificate."""
    return Solved(
        model=explore(spec), quantities={"value": values[0]}, certificate=Certificate(play_of(policy, values))
    )


def with_part(whole, path, part):
    """A copy of nested records, lists and dicts, with `part` at the end of the path."""
    if not path:
        return part
    key, *rest = path
    if isinstance(whole, dict):
        return whole | {key: with_part(whole.get(key), rest, part)}
    if dataclasses.is_dataclass(whole):
        return dataclasses.replace(whole, **{key: with_part(getattr(whole, key), rest, part)})
    entries = list(whole)
    entries[key] = with_part(entries[key], rest, part)
    return _like(whole, entries)


def _like(whole, entries):
    if isinstance(whole, Column):
        return Column.of(list(map(to_fmpq, entries)))
    return np.array(entries, whole.dtype) if isinstance(whole, np.ndarray) else type(whole)(entries)


def alterations(part, path=()):
    """Pairs for `with_part` that alter each entry in turn, and the length of each list."""
    if isinstance(part, dict) or dataclasses.is_dataclass(part):
        names = part if isinstance(part, dict) else [field.name for field in dataclasses.fields(part)]
        for name in names:
            inner = part[name] if isinstance(part, dict) else getattr(part, name)
            yield from alterations(inner, (*path, name))
    elif isinstance(part, list | tuple | Column | np.ndarray):
        entries = part.tolist() if isinstance(part, np.ndarray) else list(part)
        for index, entry in enumerate(entries):
            yield from alterations(entry, (*path, index))
        for other in [entries[:-1], entries + entries[-1:]] if entries else []:
            yield path, _like(part, other)
    elif isinstance(part, bool):
        yield path, not part
    elif part is None or isinstance(part, int):
        yield path, (part or 0) + 1
    else:
        yield path, part + (TINY if isinstance(part, Fraction) else to_fmpq(TINY))

"""A game's tables for pandas. A key that is a number stays one, and each value has its float beside it."""

import math
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

import pandas as pd

from oddsbook.exact.addresses import entries_of
from oddsbook.exact.rational import to_float, to_fraction
from oddsbook.exact.values import Bounds, Estimate, central
from oddsbook.model.solved import Solved
from oddsbook.publish.games.tables import policy_frame
from oddsbook.publish.text.claim_rows import worth_and_loss
from oddsbook.results.stored import StoredGame
from oddsbook.results.sweeps import SolvedSweep
from oddsbook.support.errors import OddsbookError, did_you_mean


def _keys(texts: Sequence[str]) -> list[Any]:
    """Numbers, if all are."""
    with suppress(ValueError, ZeroDivisionError):
        return [int(key) if key.denominator == 1 else key for key in map(Fraction, texts)]
    return list(texts)


def _float(value: Any) -> float:
    return to_float(central(value)) if isinstance(value, Fraction | Bounds | Estimate) else math.nan


def _frame(names: Sequence[str], keys: Sequence[Sequence[str]], values: Sequence[Any]) -> pd.DataFrame:
    columns: dict[str, Any] = {
        "exact": [None if isinstance(own, Bounds | Estimate) else own for own in values]
    }
    columns["decimal"] = list(map(_float, values))
    for kind, parts in (Bounds, ("low", "high")), (Estimate, ("standard_error", "trials")):
        if any(isinstance(own, kind) for own in values):
            columns |= {part: [getattr(own, part, None) for own in values] for part in parts}
    index = pd.MultiIndex.from_arrays(
        list(map(_keys, zip(*keys, strict=True))) or [[]] * len(names), names=names
    )
    return pd.DataFrame(columns, index.get_level_values(0) if len(names) == 1 else index)


def sweep_frame(game: StoredGame) -> pd.DataFrame:
    sweep = SolvedSweep(game.records["sweep"]["keys"], game.records["sweep"]["points"])
    columns = [*range(len(sweep.keys)), *["entry"] * sweep.has_tables]
    names = [*sweep.keys, *["entry"] * sweep.has_tables]
    return _frame(names, sweep.frame[columns].to_numpy().tolist(), sweep.frame["value"].tolist())


def claims_frame(game: StoredGame) -> pd.DataFrame:
    rows = []
    for number, claim in enumerate(game.claims):
        named = (claim.get(key) for key in ("strategy", "quantity", "formula"))
        row: dict[str, Any] = {"claim": next((name for name in named if isinstance(name, str)), number)}
        row |= {key: claim.get(key) for key in ("player", "published", "verdict", "reason")}
        row |= {"fails_at": claim.get("at"), "true_value": claim.get("exact") and to_fraction(claim["exact"])}
        figures = {} if "quantity" in claim else worth_and_loss(claim, game.solution)
        rows.append(row | {"value": None, "loss": None} | figures | {"decimal": _float(figures.get("value"))})
    return pd.DataFrame(rows).set_index("claim")


def table_named(game: StoredGame, name: str) -> pd.DataFrame:
    numbers, solution = game.solution.numbers, game.solution
    singles = {key: value for key, value in numbers.items() if not isinstance(value, list | dict)}
    makers = {"quantities": lambda: _frame(["quantity"], [[key] for key in singles], list(singles.values()))}
    if "sweep" in game.records:
        makers["sweep"] = lambda: sweep_frame(game)
    if game.claims:
        makers["claims"] = lambda: claims_frame(game)
    if isinstance(solution, Solved):
        makers["policy"] = makers["strategy"] = lambda: policy_frame(solution)
    tables = [key for key in numbers if key not in singles]
    if name in makers and name not in tables:
        return makers[name]()
    if name not in tables:
        raise OddsbookError(f"there is no table {name!r}. {did_you_mean(name, [*tables, *makers], 40)}")
    entries = list(entries_of(numbers[name]))
    depth = max((len(keys) for keys, _ in entries), default=1)
    names = [*game.glossary[name].keys, *["index"] * depth][:depth]
    return _frame(
        names, [[*keys, *[""] * depth][:depth] for keys, _ in entries], [leaf for _, leaf in entries]
    )

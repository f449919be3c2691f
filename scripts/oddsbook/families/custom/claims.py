"""Reads a claimed strategy, which is a function in the rules file, and values it exactly."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from pydantic import Field

from oddsbook.config.claims import Claim
from oddsbook.config.fields import Line
from oddsbook.config.problems import refuse
from oddsbook.config.rules_spec import FunctionName
from oddsbook.families.custom.spec import CustomSpec
from oddsbook.support.errors import did_you_mean

if TYPE_CHECKING:
    from oddsbook.model.solution import Solution
    from oddsbook.results.verdicts import Verdict


class StrategyClaim(Claim):
    strategy: FunctionName = Field(
        description="A function of the state in the rules file. It returns a move, or `{move: chance}`"
    )
    player: Line | None = Field(None, description="With `players`: who plays it")


def read(spec: CustomSpec, raw: Any) -> dict[str, Any]:
    claim = StrategyClaim.read(raw)
    if spec.kind == "long_run":
        raise refuse("strategy", "needs a game with choices, and `long_run` one without")
    record = {"strategy": claim.strategy, "source": claim.source}
    if not spec.players:
        if claim.player:
            raise refuse("player", "applies only to a game with `players`")
        return record
    if not claim.player:
        raise refuse("player", f"is required. {did_you_mean('', spec.players)}")
    for name in spec.players:
        if name.lower() == claim.player.lower():
            return {"player": name} | record
    raise refuse("player", f"unknown player {claim.player!r}. {did_you_mean(claim.player, spec.players)}")


def judge(spec: CustomSpec, solution: "Solution", claim: Mapping[str, Any]) -> "Verdict":
    # Reading a config must work without FLINT.
    from oddsbook.families.custom.bounded import claimed as bounded
    from oddsbook.families.custom.hidden import claimed as hidden
    from oddsbook.families.custom.players import claimed as players
    from oddsbook.families.custom.solo import claimed

    if spec.kind == "bounded":
        return bounded.judge(spec, solution, claim)
    if spec.kind == "players":
        return players.judge(spec, solution, claim)
    if spec.kind == "hidden":
        return hidden.judge(spec, solution, claim)
    return claimed.judge(spec, solution, claim)

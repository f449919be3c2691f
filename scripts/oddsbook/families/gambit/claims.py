"""Reads a claimed strategy, which is a table of the player's decisions, and values it exactly."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field, WithJsonSchema

from oddsbook.config import values
from oddsbook.config.claims import Claim
from oddsbook.config.fields import Line, parsed
from oddsbook.families.gambit.spec import GambitSpec

if TYPE_CHECKING:
    from oddsbook.model.solution import Solution
    from oddsbook.results.verdicts import Verdict


def _mix(decision: str, raw: Any) -> dict[str, str]:
    listed = raw.items() if isinstance(raw, Mapping) else [(raw, 1)]
    chances = {str(action): values.probability(chance) for action, chance in listed}
    if (total := sum(chances.values())) != 1:
        raise ValueError(f"the chances at {values.shown(decision)} sum to {total}, not 1")
    return {action: str(chance) for action, chance in chances.items() if chance}


def _decisions(raw: Any) -> dict[str, dict[str, str]]:
    if not isinstance(raw, Mapping):
        raise ValueError(f"expected each decision's name with its action, found {values.shown(raw)}")
    return {str(name): _mix(str(name), mix) for name, mix in raw.items()}


class StrategyClaim(Claim):
    player: Line = Field(description="Who plays it")
    strategy: Annotated[dict[str, dict[str, str]], parsed(_decisions), WithJsonSchema({"type": "object"})] = (
        Field(description="Each decision, named as in the report, with its action or `{action: chance}`")
    )


def read(spec: GambitSpec, raw: Any) -> dict[str, Any]:
    claim = StrategyClaim.read(raw)
    return {"player": claim.player, "strategy": claim.strategy, "source": claim.source}


def judge(spec: GambitSpec, solution: "Solution", claim: Mapping[str, Any]) -> "Verdict":
    # Reading a config must work without FLINT.
    from oddsbook.families.gambit import claimed

    return claimed.judge(spec, solution, claim)

"""Each kind of custom game has a folder, with a `solve.py` and a `check.py`. This finds the second."""

from collections.abc import Mapping
from typing import Any, Protocol

from oddsbook.check.audit import Audit
from oddsbook.families.custom.hidden import check as hidden
from oddsbook.families.custom.players import check as players
from oddsbook.families.custom.solo import check as solo
from oddsbook.families.custom.spec import CustomSpec
from oddsbook.frontends.rules.game import Rules
from oddsbook.model.solved_game import SolvedGame
from oddsbook.support.errors import OddsbookError


class Prover(Protocol):
    def prove(self, rules: Rules, certificate: Mapping[str, Any], audit: Audit, /) -> SolvedGame | None:
        """Check what the kind's `best_play` returned. None if a check fails."""

    def restore(self, rules: Rules, certificate: Mapping[str, Any], /) -> SolvedGame:
        """The same game, from a certificate that has passed."""


_PROVERS: dict[str, Prover] = {
    "hidden": hidden,
    "solo": solo,
    "players": players,
}


def prover_of(spec: CustomSpec) -> Prover:
    if spec.kind not in _PROVERS:
        raise OddsbookError(f"there is no solver for a game of the kind {spec.kind}.")
    return _PROVERS[spec.kind]

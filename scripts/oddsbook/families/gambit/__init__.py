"""A game from one of Gambit's .efg or .nfg files."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from oddsbook.families.gambit import (
        check,
        claims,
        exports,
        figures,
        other_optima,
        play,
        simulate,
        solve,
        spec,
        story,
    )
    from oddsbook.family import Parts

    PARTS: Parts[spec.GambitSpec] = Parts(
        solve,
        check,
        simulate,
        figures,
        story,
        claims=claims,
        exports=exports,
        other_optima=other_optima,
        play=play,
    )

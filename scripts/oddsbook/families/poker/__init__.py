"""Two-player poker with one hidden hand each and one round of betting."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from oddsbook.families.poker import (
        check,
        claims,
        exports,
        figures,
        known_limit,
        other_optima,
        play,
        simulate,
        solve,
        spec,
        story,
    )
    from oddsbook.family import Parts

    PARTS: Parts[spec.PokerSpec] = Parts(
        solve,
        check,
        simulate,
        figures,
        story,
        claims=claims,
        other_optima=other_optima,
        exports=exports,
        known_limit=known_limit,
        play=play,
    )

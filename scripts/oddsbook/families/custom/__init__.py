"""A one-player game whose rules the user writes in Python."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from oddsbook.families.custom import (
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

    PARTS: Parts[spec.CustomSpec] = Parts(
        solve,
        check,
        simulate,
        figures,
        story,
        claims=claims,
        other_optima=other_optima,
        exports=exports,
        play=play,
    )

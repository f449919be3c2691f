"""Turn over cards for points, and choose when to stop."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from oddsbook.families.stopping import (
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

    PARTS: Parts[spec.StoppingSpec] = Parts(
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

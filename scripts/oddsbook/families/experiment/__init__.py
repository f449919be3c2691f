"""A game with no states, which the user's `play(rng)` simulates. Its answers are estimates."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from oddsbook.families.experiment import check, exports, figures, simulate, solve, spec, story
    from oddsbook.family import Parts

    PARTS: Parts[spec.ExperimentSpec] = Parts(solve, check, simulate, figures, story, exports=exports)

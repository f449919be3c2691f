"""Deal a deck while chanting ranks, and win if no card matches the chant."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from oddsbook.families.matching import check, figures, known_limit, play, simulate, solve, spec, story
    from oddsbook.family import Parts

    PARTS: Parts[spec.MatchingSpec] = Parts(
        solve, check, simulate, figures, story, known_limit=known_limit, play=play
    )

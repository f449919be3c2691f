"""What the chance of winning tends to as the ranks grow."""

import decimal
from fractions import Fraction

from oddsbook.families.matching.spec import MatchingSpec


def known_limit(spec: MatchingSpec) -> Fraction | None:
    """e^-copies to 40 digits, if all ranks are alike, all are chanted and every card is dealt."""
    if isinstance(spec.copies, list) or spec.chant != spec.ranks or spec.dealt != spec.deck:
        return None
    return Fraction(decimal.Context(prec=40).exp(-spec.copies))

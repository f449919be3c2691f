"""What the value tends to as the hands grow."""

from fractions import Fraction

from oddsbook.families.poker.spec import PokerSpec


def known_limit(spec: PokerSpec) -> Fraction | None:
    """The value of von Neumann's poker, where hands are uniform and A checks or makes the only bet."""
    if not (spec.is_uniform and spec.may_check and spec.decision_points == 2 and spec.ante):
        return None
    bet = spec.bets[0] / spec.ante
    return spec.ante * bet / ((bet + 1) * (bet + 4))

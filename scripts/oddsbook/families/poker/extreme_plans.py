"""The optimal strategy that does best by a second aim. An LP finds it, and best replies prove it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from flint import fmpq

from oddsbook.families.poker.certificate import StoredStrategy
from oddsbook.families.poker.plain_game import PlainGame, Position, Strategy, Vector, best, following
from oddsbook.families.poker.spec import history_name
from oddsbook.model.certificates import Rational, read_certificate
from oddsbook.results.verdicts import Witness, Witnesses
from oddsbook.support.errors import OddsbookError

# Endings, each with what the aim gains when each of the player's hands plays towards it.
Gains = Sequence[tuple[Position, Vector]]
# The same by the player's last decision and action on the way there.
_ByChoice = dict[tuple[str, str], Vector]


def _by_choice(plain: PlainGame, player: int, gains: Gains, sign: int) -> _ByChoice:
    totals: _ByChoice = defaultdict(lambda: [fmpq(0)] * plain.spec.hands)
    for ending, gain in gains:
        if turns := range(player, len(ending.actions), 2):
            choice = history_name(ending.actions[: turns[-1]]), ending.actions[turns[-1]]
            totals[choice] = [old + sign * new for old, new in zip(totals[choice], gain, strict=True)]
    return totals


@dataclass(frozen=True)
class _Witness:
    own: StoredStrategy
    opponent: StoredStrategy
    bonus: Rational


def _solve(plain: PlainGame, player: int, aim: _ByChoice) -> Witness:
    # `verify` reads the stored witness, and loads no solver.
    from oddsbook.families.poker.ranges import optimal_plans
    from oddsbook.families.poker.selection import behaviour, by_history
    from oddsbook.families.poker.tree import Tree

    tree = Tree(plain.spec)
    plans = optimal_plans(tree, player)
    plays = plans.form.plays
    plans.push({variable: aim[choice][hand] for choice in plays for hand, variable in plays[choice].items()})
    return {
        "own": by_history(behaviour(tree, player, plans.form.plan())),
        "opponent": by_history(behaviour(tree, 1 - player, plans.form.opposing_plan())),
        "bonus": plans.bonus,
    }


def extreme_strategy(
    plain: PlainGame, player: int, value: fmpq, gains: Gains, sign: int, witnesses: Witnesses
) -> Strategy:
    """`value` is the game's, to A. With a `sign` of 1 the aim is maximised, and with -1 minimised."""
    aim = _by_choice(plain, player, gains, sign)
    witness = read_certificate(_Witness, witnesses.next(lambda: _solve(plain, player, aim)) or {})
    own, opponent = plain.strategy(player, witness.own), plain.strategy(1 - player, witness.opponent)

    def with_bonus(history: str, worths: dict[str, Vector]) -> dict[str, Vector]:
        for action, worth in worths.items():
            for hand, gain in enumerate(aim[history, action]):
                if gain:
                    worth[hand] += witness.bonus * gain / plain.chance_of_hand(player, hand)
        return worths

    # An optimal strategy makes the value or more against the opponent, so none can earn more bonus than this.
    value = -value if player else value
    most = plain.expected(
        player, opponent, lambda history, worths: best(history, with_bonus(history, worths))
    )
    made = plain.expected(
        player, opponent, lambda history, worths: following(own)(history, with_bonus(history, worths))
    )
    if not (
        witness.bonus > 0
        and made == most
        and plain.guarantee(player, own) == plain.expected(player, opponent, following(own)) == value
    ):
        raise OddsbookError("the extreme optimal strategy of a claim fails its proof.")
    return own

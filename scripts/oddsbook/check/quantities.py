"""Checks what the stored play amounts to: its length, its variance and the answers to the game's questions.

Each stored column obeys one linear equation at each state. Play ends, so these have one solution.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq

from oddsbook.check import distribution
from oddsbook.check.audit import Audit
from oddsbook.check.equilibrium import exact, q_value, require_none
from oddsbook.check.wellformed import require
from oddsbook.exact.addresses import resolve
from oddsbook.exact.columns import PAGE_SIZE, Array, Column, Ratios
from oddsbook.exact.rational import to_fraction
from oddsbook.exact.values import Spread
from oddsbook.model import graphs
from oddsbook.model.model import Model, Question, Reward
from oddsbook.model.quantities import SPREAD_OF_THE_TOTAL
from oddsbook.model.solved import Solved

_EQUATIONS = "Each total along play obeys its equation at every state"
_FLOW = "The visits to each state equal what flows into it"
_ZERO = fmpq(0)
# A game outlasts this many spells (see `most_moves`) with a chance below e^-70, or 4e-31.
_SPELLS = 70
_ABOVE_E = Fraction(2719, 1000)


def require_totals(
    chain: Model, column: Column, gains: Callable[[Array], Ratios], at_ends: bool = True
) -> None:
    """x(s) = gain(s) + the mean of x after s.

    Where play is over, x is the gain with `at_ends`, and else 0.
    """
    require(len(column) == len(chain), "totals: expected an entry for each state")
    for ends in np.array_split(np.flatnonzero(chain.is_over), len(chain) // PAGE_SIZE + 1):
        rest = column.take(ends) - gains(ends) if at_ends else column.take(ends)
        require_none(_EQUATIONS, chain, ends[rest.signs() != 0])
    for block in chain.blocks(np.arange(len(chain.owners), dtype=np.int32)):
        ahead = (column.take(block.targets) * block.weights).sums(block.starts)
        own = (column.take(block.owners) - gains(block.owners)) * np.add.reduceat(block.weights, block.starts)
        require_none(_EQUATIONS, chain, block.owners[(ahead - own).signs() != 0])


def _stored(solved: Solved, name: str) -> Column:
    column = solved.certificate.totals.get(name)
    require(column is not None and len(column) == len(solved.model), f"totals: expected the column {name!r}")
    return exact(column)


def _proved(
    solved: Solved,
    name: str,
    gains: Callable[[Array], Ratios],
    stops: Array | None = None,
    at_ends: bool = True,
) -> Column:
    column = _stored(solved, name)
    require_totals(solved.chain if stops is None else solved.chain.stopped(stops), column, gains, at_ends)
    return column


def check_counts(solved: Solved, audit: Audit) -> None:
    model = solved.model
    audit.same(
        "The states, counted again",
        states=len(model),
        reached_states=len(graphs.breadth_first(graphs.links(model, solved.strategy.is_played(model)))),
        choice_states=int(np.count_nonzero(model.move_counts > 1)),
        has_cycles=bool(graphs.on_cycles(graphs.links(model)).any()),
    )


def check_moments(solved: Solved, audit: Audit) -> None:
    """The values must be proved already."""
    chain, values, proof = solved.chain, exact(solved.values), solved.certificate.distribution
    audit.same(
        "The worth of each first move",
        opening_worths=[q_value(move, values) for move in solved.model.moves(0)],
    )
    lengths = _proved(
        solved, "lengths", lambda states: Ratios.of([1])[np.zeros(len(states), int)], at_ends=False
    )
    squared_lengths = _proved(
        solved, "squared_lengths", lambda states: lengths.take(states) * 2 - 1, at_ends=False
    )
    moves = {"expected_moves": lengths[0], "moves_variance": squared_lengths[0] - lengths[0] ** 2}
    if chain.pays_means:
        audit.same("The length of the best play", **moves, **dict.fromkeys(SPREAD_OF_THE_TOTAL))
        return

    def square_gains(states: Array) -> Ratios:
        block = chain.block(chain.moves_in(states))
        paid = chain.reward_ratios[0][block.payoff_of]
        return block.mean(paid * (values.take(block.targets) * 2 + paid))

    # A total of 0 or 1 is its own square, which rules out most games at once.
    square = (
        _proved(solved, "squares", square_gains, at_ends=False)[0]
        if "squares" in solved.certificate.totals
        else None
    )
    is_probability = square in (None, values[0]) and _totals_zero_or_one(chain)
    require(is_probability or square is not None, "totals: expected the column 'squares'")
    audit.same(
        "The length and the variance of the best play",
        **moves,
        variance=(values[0] if square is None else square) - values[0] ** 2,
        is_probability=is_probability,
    )
    if proof:
        audit.same(
            distribution.FLOW, **distribution.described(distribution.proved_chances(chain, proof), proof.sign)
        )
    elif is_probability and solved.quantities.get("reward_distribution"):
        audit.same(
            "A total of 0 or 1 is 1 as often as its mean",
            **distribution.described({_ZERO: 1 - values[0], fmpq(1): values[0]}),
        )
    else:
        audit.same("The distribution of the total reward", **dict.fromkeys(distribution.described({})))


def _totals_zero_or_one(chain: Model) -> bool:
    """At each state, the totals so far differ by 0 or 1, or some ending has a third."""
    paid = chain.rewards[0][chain.payoff_of[chain.is_over[chain.targets]]]
    if (
        set(paid) <= {0, 1}
        and not chain.rewards[0].astype(bool)[chain.payoff_of[~chain.is_over[chain.targets]]].any()
    ):
        return True
    so_far: dict[int, set[Reward]] = {0: {0}}
    pairs: list[tuple[int, Reward]] = [(0, 0)]
    for state, total in pairs:
        for move in chain.moves(state):
            for _, target, reward in move.outcomes():
                if total + reward not in (known := so_far.setdefault(target, set())):
                    known.add(total + reward)
                    pairs.append((target, total + reward))
                if len(known) > 2 or (chain.is_over[target] and total + reward not in (0, 1)):
                    return False
    return True


def _inflow(chain: Model, visits: list[fmpq]) -> list[fmpq]:
    """What the visits to each state send on to the others."""
    arriving = [_ZERO] * len(visits)
    for state, (move,) in chain.moves_by_state(chain.owners).items():
        for chance, target, _ in move.outcomes() if visits[state] else ():
            arriving[target] += visits[state] * chance
    return arriving


def _require_equal(check: str, model: Model, stored: list[fmpq], expected: list[fmpq]) -> None:
    require_none(
        check, model, np.flatnonzero([one != other for one, other in zip(stored, expected, strict=True)])
    )


def _proved_visits(solved: Solved, name: str, chain: Model) -> list[fmpq]:
    arriving = _inflow(chain, visits := list(_stored(solved, name)))
    arriving[0] += 1
    _require_equal(_FLOW, chain, visits, arriving)
    return visits


def _meeting(solved: Solved, name: str | None, event: Array) -> Column:
    """From each state, the chance that play meets the event."""
    return _proved(
        solved, f"meeting {name}", lambda states: Ratios.of(event[states].astype(int)), stops=event
    )


def _proved_sum(
    solved: Solved, name: str, amounts: Ratios, share: Callable[[Array], Ratios | int], stops: Array | None
) -> fmpq:
    """Of the amounts, each times its state's share. Its mean square is proved too, for `spread`."""
    sums = _proved(solved, f"sum of {name}", lambda states: amounts[states] * share(states), stops)
    _proved(
        solved,
        f"square of {name}",
        lambda s: amounts[s] * sums.take(s) * 2 - amounts[s] * amounts[s] * share(s),
        stops,
    )
    return fmpq(sums[0])


def _answer(solved: Solved, name: str, question: Question) -> fmpq | dict[str, fmpq]:
    given = solved.condition(question)
    meeting = None if given is None else _meeting(solved, question.given, given)
    condition = fmpq(1) if meeting is None else fmpq(meeting[0])
    if question.kind == "chance":
        event = solved.marked(question) != 0
        missed = 1 - _meeting(solved, question.function, event)[0]
        if given is not None:
            missed -= 1 - _meeting(solved, f"{question.function} or {question.given}", event | given)[0]
        return 1 - fmpq(missed) / condition
    if question.kind == "total":
        amounts = Ratios.of(solved.marked(question))
        whole = _proved_sum(solved, name, amounts, lambda _: 1, None)
        if meeting is None:
            return whole
        return (
            whole - _proved_sum(solved, f"{name} in vain", amounts, lambda s: meeting.take(s) * -1 + 1, given)
        ) / condition
    visits = _proved_visits(solved, "visits", solved.chain)
    if given is not None:
        early = _proved_visits(solved, f"visits until {question.given}", solved.chain.stopped(given))
        visits = [
            times if is_met else times - before
            for times, before, is_met in zip(visits, early, given, strict=True)
        ]
    chances = {
        key: sum((visits[end] for end in ends), _ZERO) / condition
        for key, ends in solved.table(question).items()
    }
    return {key: chance for key, chance in chances.items() if chance}


def check_questions(solved: Solved, audit: Audit) -> None:
    """That play ends must be proved already."""
    if answers := {
        name: _answer(solved, name, question) for name, question in solved.model.questions.items()
    }:
        audit.same("The answers follow from totals that obey their equations", **answers)


def check_long_run(solved: Solved, audit: Audit) -> None:
    """Let Q be the limit of the averages of the powers of the chain's matrix P, so that P Q = Q.

    If x = x P and x = start + y P - y, then x = x Q = start Q: the shares of play from the start.
    """
    model = solved.model
    require((model.move_counts == 1).all(), "model: expected one move in every state")
    shares, surplus = list(_stored(solved, "shares")), list(_stored(solved, "surplus"))
    from_start = [arriving - own for arriving, own in zip(_inflow(model, surplus), surplus, strict=True)]
    from_start[0] += 1
    for check, expected in (
        ("One more move leaves every share as it is", _inflow(model, shares)),
        ("The shares are those of play from the start", from_start),
    ):
        _require_equal(check, model, shares, expected)
        audit.require(check, True, model.questions)
    tables: dict[str, Any] = {
        name: {key: sum(shares[state] for state in states) for key, states in solved.table(question).items()}
        for name, question in model.questions.items()
    }
    audit.same("The shares of the states, added up", **tables)


def most_moves(solved: Solved) -> Fraction:
    """The moves after which a game may be thought of as cut off, with those that it then still expects.

    No state expects more than H further moves, so by Markov's inequality a game outlasts each
    spell of e H moves with a chance of at most 1/e. No simulation gets to the cut. Paying the
    value of the state there keeps the mean, cannot raise the variance, and bounds the result.
    """
    moves = _SPELLS * math.ceil(_ABOVE_E * solved.longest_wait)
    if solved.quantities.get("has_cycles") is False:
        moves = min(moves, solved.quantities["reached_states"])
    return moves + solved.longest_wait


def largest_rewards(chain: Model, player: int = 0) -> tuple[Fraction, Fraction]:
    """Of the outcomes after which play goes on, and of those that end it."""
    ends = chain.is_over[chain.targets]
    step, last = (chain.rewards[player][np.unique(chain.payoff_of[own])] for own in (~ends, ends))
    return to_fraction(max(map(abs, step), default=0)), to_fraction(max(map(abs, last), default=0))


def spread(solved: Solved, address: str) -> Spread:
    """How far one game's result can stray from the proved mean at the address."""
    (name, *entry), mean = resolve(solved.quantities, address)
    quantities, question = solved.quantities, solved.model.questions.get(name)
    if question and question.kind == "total":
        square = _stored(solved, f"square of {name}")[0]
        if question.given:
            square = (square - _stored(solved, f"square of {name} in vain")[0]) / _stored(
                solved, f"meeting {question.given}"
            )[0]
        largest = to_fraction(max(map(abs, solved.marked(question))))
        return Spread(to_fraction(square) - mean**2, (most_moves(solved) + 1) * largest + abs(mean))
    if question or name == "reward_distribution" or (name == "value" and quantities["is_probability"]):
        return Spread.of_event(mean)
    if name == "expected_moves":
        return Spread(quantities["moves_variance"], most_moves(solved))
    if name == "player_values" and solved.model.has_one_value:
        # An opponent's total is a constant less the first player's.
        first = spread(solved, "value")
        return Spread(first.variance, first.reach)
    step, last = largest_rewards(solved.chain, solved.model.players.index(entry[0]) if entry else 0)
    # In T moves, a total is at most `step` T + `last` in size. So is the value paid at the cut, with H for T.
    mean_square = (step * quantities["expected_moves"] + last) ** 2 + step**2 * quantities["moves_variance"]
    variance = mean_square - mean**2 if entry or solved.model.pays_means else quantities["variance"]
    return Spread(variance, most_moves(solved) * step + last + abs(mean))

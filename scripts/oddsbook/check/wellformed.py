"""Whether stored arrays are a game and a strategy at all. Every proof takes that for granted."""

import math

import numpy as np

from oddsbook.exact.columns import Array
from oddsbook.model.certificates import UnreadableCertificate
from oddsbook.model.model import Menu, Mix, Model
from oddsbook.model.solved import Play


def require(holds: object, fault: str) -> None:
    if not holds:
        raise UnreadableCertificate(fault)


def _are_indices(numbers: Array, size: int, count: int, least: int = 0) -> bool:
    is_whole = numbers.dtype.kind in "iu" and numbers.shape == (size,)
    return is_whole and bool(((least <= numbers) & (numbers < count)).all())


def _is_menu(menu: Menu, seats: int) -> bool:
    """Each combination of choices is one move."""
    combinations = set(zip(*(decision.picks for decision in menu.decisions), strict=False))
    sizes = [len(decision.choices) for decision in menu.decisions]
    if len(sizes) < 2:
        return menu == Menu.turn(min(menu.choosers, default=0), menu.names) and set(menu.choosers) <= set(
            range(seats)
        )
    return (
        all(
            len(d.picks) == len(menu.names) and set(d.picks) == set(range(len(d.choices)))
            for d in menu.decisions
        )
        and len(combinations) == len(menu.names) == math.prod(sizes)
        and len(set(menu.choosers) & set(range(seats))) == len(sizes)
    )


def _is_mix(mix: Mix, choices: int) -> bool:
    return sum(mix.values()) == 1 and all(0 <= index < choices and share > 0 for index, share in mix.items())


def require_game(model: Model) -> None:
    size, outcomes = model.menu_of.size, model.targets.size
    require(size and _are_indices(model.menu_of, size, len(model.menus)), "model: a state has no menu")
    require(
        all(_is_menu(menu, model.seats) for menu in model.menus), "model: a menu does not fit its choices"
    )
    firsts = model.first_outcome
    is_in_order = _are_indices(firsts, len(model.owners) + 1, outcomes + 1) and (np.diff(firsts) > 0).all()
    require(is_in_order and (firsts[0], firsts[-1]) == (0, outcomes), "model: a move has no outcomes")
    require(_are_indices(model.targets, outcomes, size), "model: an outcome leads to no state")
    is_paid = _are_indices(model.payoff_of, outcomes, len(model.payoffs))
    require(
        is_paid and all(len(payoff) == model.seats for payoff in model.payoffs),
        "model: an outcome has no payoff",
    )
    is_whole = model.weights.dtype.kind in "iO" and model.weights.shape == (outcomes,)
    require(is_whole and (model.weights > 0).all(), "model: a chance is not above 0")
    if model.frontier is not None or model.explored is not None:
        beyond = np.flatnonzero(model.is_over & ~model.is_explored)
        fits = model.frontier is not None and _are_indices(model.frontier, model.frontier.size, size)
        fits = fits and bool(np.isin(np.asarray(model.frontier), beyond).all())
        require(fits and model.future_rewards, "model: the frontier does not fit the explored states")
    asked = [marks for each in model.questions.values() for marks in (each.marks, each.given_marks) if marks]
    if named := model.outcome_words:
        require(
            _are_indices(named.codes, outcomes, len(named.levels), -1), "model: words do not fit the outcomes"
        )
    for marks in (*model.features.values(), *asked, *filter(None, [model.state_words, model.movers])):
        require(_are_indices(marks.codes, size, len(marks.levels), -1), "model: marks do not fit the states")
    for claim in model.claims:
        require(
            _are_indices(claim.mix_of, size, len(claim.mixes), -1), "model: a claim does not fit the states"
        )
        is_own = model.chooses(claim.player) & (claim.mix_of >= 0)
        for menu, mix in set(zip(model.menu_of[is_own].tolist(), claim.mix_of[is_own].tolist(), strict=True)):
            choices = next(d.choices for d in model.menus[menu].decisions if d.player == claim.player)
            require(_is_mix(claim.mixes[mix], len(choices)), "model: a claim's chances do not sum to 1")


def require_play(model: Model, play: Play) -> None:
    """A legal move for each state, and a value for each state and each total that someone cares for."""
    policy, columns = play.strategy.policy, 1 if model.has_one_value else model.seats
    require(list(map(len, play.values)) == [len(model)] * columns, "values: expected one for each state")
    is_legal = _are_indices(policy, len(model), 2**31) and (policy < np.maximum(model.move_counts, 1)).all()
    require(is_legal, "policy: expected one of each state's moves")
    for state, mixes in play.strategy.mixes.items():
        sizes = [len(each.choices) for each in model.menu(state).decisions] if 0 <= state < len(model) else []
        fits = len(sizes) == len(mixes) > 0 and all(map(_is_mix, mixes, sizes))
        require(fits, f"mixes: state {state} has no chances that sum to 1")

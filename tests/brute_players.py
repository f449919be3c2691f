"""Random games of several players, and their equilibria by trying every pure strategy."""

from functools import cache
from itertools import product

from flint import fmpq, fmpq_mat

from oddsbook.model.builder import Builder
from oddsbook.model.model import OVER, Menu


def random_game(rng, players, is_zero_sum, has_cycles=True):
    """The last state ends the game. Rewards are often 0, so that there are ties and idle cycles."""
    size, paid_share = rng.randint(2, 5), rng.choice([0, 0.2, 0.7])
    builder = Builder(tuple("ABC"[:players]), is_zero_sum and rng.random() < 0.3)

    def reward(target):
        is_paid = target == size or rng.random() < paid_share
        payoff = tuple(rng.randint(-2, 2) if is_paid else 0 for _ in range(players))
        return payoff[0] if is_zero_sum else payoff

    for state in range(size):
        count = rng.choice([1, 2, 2, 3])
        for _ in range(count):
            targets = [
                rng.randint(0 if has_cycles else state + 1, size) for _ in range(rng.choice([1, 1, 2]))
            ]
            builder.add_move([rng.randint(1, 2) for _ in targets], targets, list(map(reward, targets)))
        builder.end_state(Menu.turn(rng.randrange(players), "abc"[:count]))
    builder.add_state(OVER)
    return builder.model()


def equilibria(model, aims, may_be_beaten=False):
    """Each pure profile that ends and that no deviation beats in any state, with its values for each aim.

    An aim is a player whose rewards count, and a sign.
    """
    states, moves = range(len(model) - 1), cache(model.moves)

    def solve(profile, among, player, first_column=None):
        """x = reward + chances . x among some states."""
        matrix, side = fmpq_mat(len(among), len(among)), fmpq_mat(len(among), 1)
        for row, state in enumerate(among):
            matrix[row, row] = 1
            for chance, target, reward in moves(state, player)[profile[state]].outcomes():
                side[row, 0] += chance * reward
                if target in among:
                    matrix[row, among.index(target)] -= chance
            if first_column:
                matrix[row, 0] = first_column
        return matrix.solve(side).entries()

    @cache
    def closed_classes(profile):
        reach = {state: {state, *moves(state)[profile[state]].targets} for state in states}
        for _, state in product(states, states):
            reach[state].update(*[reach.get(target, ()) for target in reach[state]])
        return [sorted(reach[s]) for s in states if all(s in reach.get(t, ()) for t in reach[s])]

    @cache
    def values(profile, player):
        return solve(profile, list(states), player)

    def beats(other, profile, player, sign):
        held = values(profile, player)
        for members in closed_classes(other):
            if any(any(moves(state, player)[other[state]].rewards) for state in members):
                mean_reward = solve(other, members, player, first_column=fmpq(1))[0]
                if sign * mean_reward >= 0:
                    return True
            elif sign * held[members[0]] < 0:
                return True
        if closed_classes(other):
            return False
        return any(sign * (new - old) > 0 for new, old in zip(values(other, player), held, strict=True))

    def deviations(profile, chooser):
        return product(
            *(range(len(moves(s))) if model.chooser[s] == chooser else [profile[s]] for s in states)
        )

    def is_beaten(profile):
        return any(
            beats(other, profile, *aim)
            for chooser, aim in enumerate(aims)
            for other in deviations(profile, chooser)
        )

    return {
        profile: [values(profile, player) for player, _ in aims]
        for profile in product(*(range(len(moves(state))) for state in states))
        if not closed_classes(profile) and (may_be_beaten or not is_beaten(profile))
    }

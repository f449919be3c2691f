"""Poker from a config entry, one deal at a time. Uses nothing of Oddsbook."""

from fractions import Fraction as F
from itertools import product

import numpy as np
from scipy.optimize import linprog


def name(history):
    return ", ".join(history) or "start"


class BrutePoker:
    def __init__(self, game):
        self.game, self.ante = game, F(game["ante"])
        self.bets = sorted(map(F, game["bets"]))
        first, second = ([F(w) for w in game.get(key, game["weights"])] for key in ("weights_a", "weights_b"))
        self.hands, self.weights = range(len(first)), (first, second)
        shared = game["deal"] == "cards"
        ways = {
            (a, b): first[a] * (second[b] - (shared and a == b)) for a, b in product(self.hands, repeat=2)
        }
        self.deals = {deal: count / sum(ways.values()) for deal, count in ways.items()}

    def actions(self, history):
        wagers = sum(action[:3] in ("bet", "rai") for action in history)
        checked_down = history == ("check",) * (1 + self.game["bet_after_check"])
        if checked_down or history[-1:] in (("fold",), ("call",)):
            return []
        verb, sizes = "raise" if wagers else "bet", self.bets if wagers <= self.game["raises"] else []
        passive = ["fold", "call"] if wagers else ["check" if self.game["may_check"] else "fold"]
        return passive + [verb if len(self.bets) == 1 else f"{verb} {size}" for size in sizes]

    def payoff(self, history, a, b):
        paid = [self.ante, self.ante]
        for turn, action in enumerate(history):
            verb, _, size = action.partition(" ")
            if verb == "fold":
                return paid[1] if turn % 2 else -paid[0]
            paid[turn % 2] = max(paid) + (F(size or self.bets[0]) if verb in ("bet", "raise") else 0)
        return paid[0] * ((a > b) - (a < b))

    def endings(self, history=()):
        actions = self.actions(history)
        return (
            [end for action in actions for end in self.endings((*history, action))] if actions else [history]
        )

    def results(self, strategies):
        """(ending, chance, payoff to A) for every deal and line of play."""
        for ending, (deal, chance) in product(self.endings(), self.deals.items()):
            for turn, action in enumerate(ending):
                chance *= strategies[turn % 2][name(ending[:turn])][action][str(deal[turn % 2] + 1)]
            yield name(ending), chance, self.payoff(ending, *deal)

    def best_reply(self, player, opponent):
        """The most that the player can win."""

        def worth(history, chances):
            actions, sign = self.actions(history), -1 if player else 1
            if not actions:
                return sum(sign * chance * self.payoff(history, *deal) for deal, chance in chances.items())
            if len(history) % 2 == player:
                return max(worth((*history, action), chances) for action in actions)
            return sum(
                worth(
                    (*history, action), {d: p * by_hand[str(d[1 - player] + 1)] for d, p in chances.items()}
                )
                for action, by_hand in opponent[name(history)].items()
            )

        return sum(
            worth((), {d: p for d, p in self.deals.items() if d[player] == hand}) for hand in self.hands
        )

    def lines(self, player, history=()):
        """Every pure way to play one hand."""
        below = {action: self.lines(player, (*history, action)) for action in self.actions(history)}
        if below and len(history) % 2 == player:
            return [{name(history): action} | line for action in below for line in below[action]]
        return [{k: v for part in parts for k, v in part.items()} for parts in product(*below.values())]

    def _showdown(self, lines, deal):
        history = ()
        while self.actions(history):
            history += (lines[len(history) % 2][name(history)],)
        return self.deals[deal] * self.payoff(history, *deal)

    def range_finder(self, player, value):
        """Floating-point ranges over mixes of pure lines. Scaling by t makes the ratio linear."""
        own, other = (list(product(self.hands, self.lines(side))) for side in (player, 1 - player))
        order, size = slice(None, None, -1 if player else 1), len(self.hands)
        sign = -1 if player else 1
        # The variables: the mix, what each opposing hand concedes, and t.
        bounded = [
            [-sign * self._showdown((line, reply)[order], (hand, rival)[order]) for hand, line in own]
            + [rival == conceding for conceding in self.hands]
            + [0]
            for rival, reply in other
        ] + [[0] * len(own) + [-1] * size + [sign * value]]
        whole = [[hand == held for held, _ in own] + [0] * size + [-1] for hand in self.hands]
        limits = [(0, None)] * len(own) + [(None, None)] * size + [(0, 1e4)]

        def find(history, action, hand):
            arrives = [held == hand and history in line for held, line in own] + [0] * (size + 1)
            takes = np.array(
                [h == hand and line.get(history) == action for h, line in own] + [0] * (size + 1)
            )
            rules = (np.array(bounded, float), [0] * len(bounded), np.array([*whole, arrives], float))
            low, high = (linprog(way * takes, *rules, [0] * size + [1], limits) for way in (1, -1))
            return [low.fun, -high.fun] if low.success else None

        return find

"""Writes a model in Gambit's formats. Its players maximise, so a goal of the lowest total is negated."""

from collections.abc import Iterator, Sequence
from itertools import count, product
from typing import NamedTuple

import numpy as np
from flint import fmpq

from oddsbook.frontends.gambit.game_file import MOST_DEPTH
from oddsbook.frontends.gambit.tokens import distinct, quoted
from oddsbook.model import graphs
from oddsbook.model.model import Model, Reward

MOST_NODES = 500_000


def tree_size(model: Model, most: int) -> int | None:
    """The nodes of the tree, which has one for every way to reach a state. None if it is past the limits."""
    if len(model) > most or model.explored is not None:
        return None
    if graphs.on_cycles(links := graphs.links(model)).any():
        return None
    sizes, depths = [1] * len(model), [0] * len(model)
    # SciPy numbers a component after all those that it leads to.
    for state in np.argsort(graphs.strong_components(links)).tolist():
        if moves := model.moves(state):
            targets = [target for move in moves for target in move.targets]
            choosers = len(model.menu(state).decisions)
            lotteries = sum(len(move.targets) > 1 for move in moves)
            # Those who choose at once do so in turn, which takes at most a node for each move.
            decisions = len(moves) if choosers > 1 else choosers
            sizes[state] = decisions + lotteries + sum(sizes[target] for target in targets)
            depths[state] = choosers + min(lotteries, 1) + max(depths[target] for target in targets)
            if sizes[state] > most or depths[state] > MOST_DEPTH:
                return None
    return sizes[0]


def _listed(names: Sequence[str]) -> str:
    return f"{{ {' '.join(map(quoted, names))} }}"


def _players(model: Model) -> tuple[str, ...]:
    """Gambit keeps the name Chance for its own player."""
    return distinct(("Chance", *(model.players or ("Player",))), "player")[1:]


class _Visit(NamedTuple):
    state: int
    # Each player's rewards so far.
    totals: tuple[Reward, ...]


class _TreeWriter:
    def __init__(self, model: Model) -> None:
        self._model, players = model, _players(model)
        self._set_numbers, self._lottery_numbers = [count(1) for _ in players], count(1)
        self._outcomes: dict[tuple[Reward, ...], int] = {}
        sets = model.information_sets
        names = distinct((f"{players[known.player]}: {known.words}" for known in sets), "set")
        self._set_lines = [
            self._decision_line(s.player, name, s.choices) for s, name in zip(sets, names, strict=True)
        ]

    def lines(self) -> Iterator[str]:
        """Without recursion, since a game can be deeper than Python's stack."""
        stack = [self._below(_Visit(0, (0,) * self._model.seats))]
        while stack:
            step = next(stack[-1], None)
            if step is None:
                stack.pop()
            elif isinstance(step, str):
                yield step
            else:
                stack.append(self._below(step))

    def _decision_line(self, player: int, name: str, choices: Sequence[str]) -> str:
        """For the nodes of a new information set."""
        actions = _listed(distinct(choices, "action"))
        return f'p "" {player + 1} {next(self._set_numbers[player])} {quoted(name)} {actions} 0'

    def _below(self, visit: _Visit) -> Iterator[str | _Visit]:
        model, menu = self._model, self._model.menu(visit.state)
        if not menu.names:
            payoffs = tuple(-total for total in visit.totals) if model.minimises else visit.totals
            number = self._outcomes.setdefault(payoffs, len(self._outcomes) + 1)
            yield f't "" {number} "Outcome {number}" {{ {", ".join(map(str, payoffs))} }}'
            return
        if model.set_of is None:
            lines = [self._decision_line(player, "", choices) for player, choices, _ in menu.decisions]
        else:
            lines = [self._set_lines[number] for number in model.set_of[visit.state, : len(menu.decisions)]]
        # Those who choose at once do so in turn, each in one information set.
        by_picks = zip(*(each.picks for each in menu.decisions), range(len(menu.names)), strict=True)
        for *picks, move in sorted(by_picks):
            yield from (line for slot, line in enumerate(lines) if not any(picks[slot:]))
            yield from self._moving(visit, model.first_move[visit.state] + move)

    def _moving(self, visit: _Visit, move: int) -> Iterator[str | _Visit]:
        model, own = self._model, slice(*self._model.first_outcome[move : move + 2])
        targets, weights = model.targets[own].tolist(), model.weights[own].tolist()
        if len(targets) > 1:
            names, scale = distinct((model.words[target] for target in targets), "outcome"), sum(weights)
            chances = (
                f"{quoted(name)} {fmpq(weight, scale)}" for name, weight in zip(names, weights, strict=True)
            )
            yield f'c "" {next(self._lottery_numbers)} "" {{ {" ".join(chances)} }} 0'
        for target, payoff in zip(targets, model.payoff_of[own].tolist(), strict=True):
            totals = tuple(a + b for a, b in zip(visit.totals, model.payoffs[payoff], strict=True))
            yield _Visit(target, totals)


def efg_text(model: Model, title: str) -> str | None:
    """None if the tree is endless or past the limits."""
    if not tree_size(model, MOST_NODES):
        return None
    comment = (
        "Payoffs are the rewards negated, since the goal is the lowest total." if model.minimises else ""
    )
    heading = [f"EFG 2 R {quoted(title)} {_listed(_players(model))}", quoted(comment), ""]
    return "\n".join([*heading, *_TreeWriter(model).lines(), ""])


def nfg_text(model: Model, title: str) -> str | None:
    """None unless the whole game is one simultaneous move of all the players. Chance is averaged out."""
    decisions = sorted(model.menu(0).decisions)
    if not 1 < len(decisions) == model.seats or not model.is_over[1:].all() or not model.targets.all():
        return None
    lists = " ".join(_listed(distinct(decision.choices, "strategy")) for decision in decisions)
    lines = [f"NFG 1 R {quoted(title)} {_listed(_players(model))}", f"{{ {lists} }}", '""', ""]
    block, sign = model.block(np.arange(len(model.owners))), -1 if model.minimises else 1
    means = zip(*(block.mean(own[block.payoff_of]).rationals() for own in model.reward_ratios), strict=True)
    cells = dict(zip(zip(*(decision.picks for decision in decisions), strict=True), means, strict=True))
    # The first player's strategy changes fastest.
    for profile in product(*(range(len(decision.choices)) for decision in reversed(decisions))):
        lines.append(" ".join(str(sign * mean) for mean in cells[profile[::-1]]))
    return "\n".join([*lines, ""])

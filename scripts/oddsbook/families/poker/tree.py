"""The solver's model of a game: the betting tree, and what each hand wins in it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

from flint import fmpq

from oddsbook.exact.rational import to_fmpq
from oddsbook.families.poker.spec import PokerSpec, history_name
from oddsbook.solve.linear.sparse_lu import ZERO

# A decision and an action taken at it.
Choice = tuple[str, str]
# For each choice of one player, a number for each hand.
Plan = dict[Choice, list[fmpq]]


def is_wager(action: str) -> bool:
    return action.startswith(("bet", "raise"))


@dataclass
class Node:
    """`latest` holds each player's last choice on the way here. At a fold, `stake` is signed for A."""

    name: str
    latest: tuple[Choice | None, Choice | None]
    player: int | None = None
    children: dict[str, "Node"] = field(default_factory=dict)
    stake: fmpq = ZERO
    showdown: bool = False

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children.values():
            yield from child.walk()


@dataclass
class Tree:
    spec: PokerSpec
    # Each player's weights for groups of hands, in the place of the spec's hands.
    groups: list[list[fmpq]] | None = None

    @cached_property
    def weights(self) -> list[list[fmpq]]:
        return self.groups or [list(map(to_fmpq, self.spec.weights_of(player))) for player in (0, 1)]

    @cached_property
    def hands(self) -> range:
        return range(len(self.weights[0]))

    @cached_property
    def one_deck(self) -> bool:
        return self.spec.deal == "cards"

    @cached_property
    def deals(self) -> fmpq:
        return sum(self.weights[0]) * (sum(self.weights[1]) - int(self.one_deck))

    @cached_property
    def root(self) -> Node:
        return self._decision((), (None, None), to_fmpq(self.spec.ante), ZERO, 0)

    @cached_property
    def endings(self) -> list[Node]:
        return [node for node in self.root.walk() if node.player is None]

    @cached_property
    def decisions(self) -> list[list[Node]]:
        return [[node for node in self.root.walk() if node.player == player] for player in (0, 1)]

    def _decision(
        self,
        history: tuple[str, ...],
        latest: tuple[Choice | None, Choice | None],
        paid: fmpq,
        owed: fmpq,
        wagers: int,
    ) -> Node:
        spec, player = self.spec, len(history) % 2
        node = Node(history_name(history), latest, player, stake=paid)

        def after(action: str) -> tuple[Choice | None, Choice | None]:
            return ((node.name, action), latest[1]) if player == 0 else (latest[0], (node.name, action))

        def end(action: str, stake: fmpq, showdown: bool) -> None:
            node.children[action] = Node(
                history_name((*history, action)), after(action), None, {}, stake, showdown
            )

        if wagers or not spec.may_check:
            end("fold", paid if player else -paid, showdown=False)
        elif player == 0 and spec.bet_after_check:
            node.children["check"] = self._decision(("check",), after("check"), paid, ZERO, 0)
        else:
            end("check", paid, showdown=True)
        if wagers:
            end("call", paid + owed, showdown=True)
        for size in spec.bets if wagers <= spec.raises else []:
            action = spec.wager_name("raise" if wagers else "bet", size)
            following = self._decision(
                (*history, action), after(action), paid + owed, to_fmpq(size), wagers + 1
            )
            node.children[action] = following
        return node

    def presence(self, player: int, reach: list[fmpq], skip_ties: bool = False) -> list[fmpq]:
        """For each of the player's hands, the weight of the opponent's hands that play to a node."""
        mass = [weight * chance for weight, chance in zip(self.weights[1 - player], reach, strict=True)]
        total = sum(mass, ZERO)
        if skip_ties:
            return [total - tied for tied in mass]
        if self.one_deck:
            return [total - reach[hand] if self.weights[0][hand] else total for hand in self.hands]
        return [total] * len(mass)

    def winnings(self, player: int, ending: Node, reach: list[fmpq]) -> list[fmpq]:
        """What each hand wins at an ending, summed over the opponent's hands by weight."""
        if not ending.showdown:
            stake = -ending.stake if player else ending.stake
            return [stake * weight for weight in self.presence(player, reach)]
        mass = (weight * chance for weight, chance in zip(self.weights[1 - player], reach, strict=True))
        below = list(accumulate(mass, initial=ZERO))
        return [ending.stake * (below[hand] + below[hand + 1] - below[-1]) for hand in self.hands]

    def reach(self, plan: Plan, choice: Choice | None) -> list[fmpq]:
        """From a realisation plan, the chance that each hand makes all its choices up to this one."""
        return plan[choice] if choice else [fmpq(1)] * len(self.hands)

    def realisation(self, player: int, strategy: Plan) -> Plan:
        plan: Plan = {}
        for node in self.decisions[player]:
            before = self.reach(plan, node.latest[player])
            for action in node.children:
                chances = strategy[node.name, action]
                plan[node.name, action] = [
                    earlier * now for earlier, now in zip(before, chances, strict=True)
                ]
        return plan

    def random_play(self, player: int) -> Plan:
        """The realisation plan that takes every action equally often."""
        even = {
            (node.name, action): [fmpq(1, len(node.children))] * len(self.hands)
            for node in self.decisions[player]
            for action in node.children
        }
        return self.realisation(player, even)

    def direct_winnings(self, player: int, opponent: Plan) -> Plan:
        """What each choice wins at the endings that follow it with no further choice of the player."""
        totals = {
            (node.name, action): [ZERO] * len(self.hands)
            for node in self.decisions[player]
            for action in node.children
        }
        for ending in self.endings:
            if choice := ending.latest[player]:
                won = self.winnings(player, ending, self.reach(opponent, ending.latest[1 - player]))
                totals[choice] = [old + new for old, new in zip(totals[choice], won, strict=True)]
        return totals

    def _unavoidable_winnings(self, player: int, opponent: Plan) -> list[fmpq]:
        """What each hand wins when the game ends before the player's first choice."""
        for ending in self.endings:
            if ending.latest[player] is None:
                return self.winnings(player, ending, self.reach(opponent, ending.latest[1 - player]))
        return [ZERO] * len(self.hands)

    def plan_winnings(self, player: int, plan: Plan, opponent: Plan) -> list[fmpq]:
        totals = self._unavoidable_winnings(player, opponent)
        for choice, amounts in self.direct_winnings(player, opponent).items():
            triples = zip(totals, plan[choice], amounts, strict=True)
            totals = [total + chance * amount if chance else total for total, chance, amount in triples]
        return totals

    def best_winnings(self, player: int, opponent: Plan, underdogs: int = 0) -> list[fmpq]:
        """What each hand wins by a best reply. The weakest `underdogs` hands may not wager."""
        worths, totals = self.direct_winnings(player, opponent), self._unavoidable_winnings(player, opponent)
        for node in reversed(self.decisions[player]):
            earlier = node.latest[player]
            every = [worths[node.name, action] for action in node.children]
            passive = [worths[node.name, action] for action in node.children if not is_wager(action)]
            target = worths[earlier] if earlier else totals
            for hand in self.hands:
                target[hand] += max([worth[hand] for worth in (passive if hand < underdogs else every)])
        return totals

    def mean(self, player: int, winnings: list[fmpq]) -> fmpq:
        return sum(map(fmpq.__mul__, self.weights[player], winnings), ZERO) / self.deals


def behaviour(tree: Tree, player: int, plan: Plan, opponent: Plan | None = None) -> Plan:
    """The chance of each action at each decision.

    Where the plan never arrives, play is a best reply to `opponent`, then to random play, then the
    most passive. Without `opponent` it is simply the most passive.
    """
    rivals = [opponent, tree.random_play(1 - player)] if opponent else []
    worths = [tree.direct_winnings(player, rival) for rival in rivals]
    strategy: Plan = {}
    for node in reversed(tree.decisions[player]):
        choices = [(node.name, action) for action in node.children]
        strategy |= {choice: [ZERO] * len(tree.hands) for choice in choices}
        earlier = node.latest[player]
        for hand in tree.hands:
            if arrives := sum([plan[choice][hand] for choice in choices]):
                for choice in choices:
                    strategy[choice][hand] = plan[choice][hand] / arrives
            else:
                scores = [[worth[choice][hand] for worth in worths] for choice in choices]
                strategy[choices[scores.index(max(scores))]][hand] = fmpq(1)
            if earlier:
                for worth in worths:
                    worth[earlier][hand] += sum(strategy[c][hand] * worth[c][hand] for c in choices)
    return {choice: strategy[choice] for choice in plan}


def by_history(strategy: Plan) -> dict[str, dict[str, list[fmpq]]]:
    nested: dict[str, dict[str, list[fmpq]]] = {}
    for (history, action), chances in strategy.items():
        nested.setdefault(history, {})[action] = chances
    return nested

"""What the players do at each decision, and the games that are left when some of them keep to that."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from flint import fmpq

from oddsbook.exact.columns import Array
from oddsbook.model import graphs
from oddsbook.model.builder import Builder
from oddsbook.model.model import OVER, PLAY_ON, ClaimedStrategy, Integers, Menu, Mix, Model, Refusal

_ONE = fmpq(1)
STALL = "keep play going for ever"


@dataclass(frozen=True, eq=False)
class Strategy:
    """Everyone's play: at state s, the mix for each decision in `mixes[s]`, or else the move `policy[s]`."""

    policy: Integers
    mixes: dict[int, tuple[Mix, ...]] = field(default_factory=dict)

    @classmethod
    def first_moves(cls, model: Model) -> "Strategy":
        return cls(np.zeros(len(model), np.int32))

    @classmethod
    def of_behaviour(cls, model: Model, behaviour: Sequence[Mix]) -> "Strategy":
        """From a mix for each information set."""
        assert model.set_of is not None
        strategy = cls.first_moves(model)
        for state, sets in enumerate(model.set_of.tolist()):
            if decisions := model.menu(state).decisions:
                strategy.set(model, state, [behaviour[number] for number in sets[: len(decisions)]])
        return strategy

    def behaviour(self, model: Model) -> list[Mix]:
        """The mix at the first state of each information set."""
        assert model.set_of is not None
        numbers, places = np.unique(model.set_of, return_index=True)
        firsts = (divmod(place, model.set_of.shape[1]) for place in places[numbers >= 0].tolist())
        return [self.at(model, state)[slot] for state, slot in firsts]

    def at(self, model: Model, state: int) -> tuple[Mix, ...]:
        """The mix of each decision in the state."""
        decisions = model.menu(state).decisions
        return self.mixes.get(state) or tuple({each.picks[self.policy[state]]: _ONE} for each in decisions)

    def own_mix(self, model: Model, state: int, player: int) -> Mix:
        return self.at(model, state)[model.menu(state).choosers.index(player)]

    def moves_at(self, model: Model, state: int) -> Mix:
        """The chance of each move in a state that is in play."""
        if state not in self.mixes:
            return {int(self.policy[state]): _ONE}
        return _joint(model.menu(state), self.mixes[state])

    def set(self, model: Model, state: int, mixes: Sequence[Mix]) -> None:
        """While the strategy is being made."""
        moves = _joint(model.menu(state), mixes)
        self.policy[state] = min(moves)
        self.mixes.pop(state, None)
        if len(moves) > 1:
            self.mixes[state] = tuple(mixes)

    def is_played(self, model: Model) -> Array:
        """Marks the moves that have a chance above 0."""
        marks = np.zeros(len(model.owners), bool)
        marks[(model.first_move[:-1] + self.policy)[~model.is_over]] = True
        for state in self.mixes:
            marks[model.first_move[state] + list(self.moves_at(model, state))] = True
        return marks

    def with_claim(self, model: Model, claim: ClaimedStrategy) -> "Strategy":
        """One player follows the claim, and makes their first choice where it has no answer."""
        strategy, mixes = Strategy(self.policy.copy(), dict(self.mixes)), [*claim.mixes, {0: _ONE}]
        is_turn = model.chooser == claim.player
        strategy.policy[is_turn] = np.array([min(mix) for mix in mixes])[claim.mix_of[is_turn]]
        is_plain = is_turn & np.array([len(mix) == 1 for mix in mixes])[claim.mix_of]
        is_plain[list(self.mixes)] = False
        for state in np.flatnonzero(model.chooses(claim.player) & ~is_plain).tolist():
            own = zip(model.menu(state).choosers, self.at(model, state), strict=True)
            strategy.set(
                model, state, [mixes[claim.mix_of[state]] if p == claim.player else m for p, m in own]
            )
        return strategy


def _joint(menu: Menu, mixes: Sequence[Mix]) -> Mix:
    if len(mixes) == 1:
        return mixes[0]
    picks = enumerate(zip(*(decision.picks for decision in menu.decisions), strict=True))
    chances = {
        move: math.prod((mix.get(i, 0) for mix, i in zip(mixes, own, strict=True)), start=_ONE)
        for move, own in picks
    }
    return {move: chance for move, chance in chances.items() if chance}


def left_to(model: Model, strategy: Strategy, free: int | None) -> Model:
    """The game in which only the free player chooses, if there is one. The others keep to the strategy."""
    menus = [_menu_left_to(menu, free) for menu in model.menus]
    is_free = np.zeros(len(model), bool) if free is None else model.chooser == free
    mixed: dict[int, list[Mix]] = {}
    for state in sorted({*strategy.mixes, *model.simultaneous}):
        menu, mixes = model.menu(state), strategy.at(model, state)
        if free not in menu.choosers:
            mixed[state] = [_joint(menu, mixes)]
        elif not is_free[state]:
            slot = menu.choosers.index(free)
            choices = range(len(menu.decisions[slot].choices))
            mixed[state] = [_joint(menu, (*mixes[:slot], {i: _ONE}, *mixes[slot + 1 :])) for i in choices]
    is_kept = is_free[model.owners]
    is_kept[(model.first_move[:-1] + strategy.policy)[~model.is_over]] = True
    is_kept[model.moves_in(np.fromiter(mixed, np.int32))] = False
    builder = Builder()
    for state, options in mixed.items():
        builder.add_state(OVER, [_mixed_outcomes(model, state, mix) for mix in options])
    owners = np.repeat(np.fromiter(mixed, np.int32), list(map(len, mixed.values())))
    return _with_more_moves(model, is_kept, builder.model(), owners, menus, model.menu_of)


def _menu_left_to(menu: Menu, free: int | None) -> Menu:
    if free is not None and free in menu.choosers:
        return Menu.turn(free, menu.decisions[menu.choosers.index(free)].choices)
    return PLAY_ON if menu.names else OVER


def _mixed_outcomes(model: Model, state: int, mix: Mix) -> list[tuple[fmpq, int, int]]:
    """With the number of each payoff in the place of a reward."""
    outcomes = []
    for index, share in sorted(mix.items()):
        own = slice(*model.first_outcome[model.first_move[state] + index :][:2])
        weights = model.weights[own].tolist()
        chances = (share * weight for weight in weights)
        scale, listed = sum(weights), (model.targets[own].tolist(), model.payoff_of[own].tolist())
        outcomes += [(chance / scale, *rest) for chance, *rest in zip(chances, *listed, strict=True)]
    return outcomes


def _with_more_moves(
    model: Model, is_kept: Array, more: Model, owners: Array, menus: list[Menu], menu_of: Array
) -> Model:
    """Each state's kept moves, then those of `more` that it owns. The rewards of `more` number payoffs."""
    moves = np.flatnonzero(is_kept)
    if len(owners):
        order = np.argsort(np.concatenate([model.owners[moves], owners]), kind="stable")
        moves = np.concatenate([moves, len(is_kept) + np.arange(len(owners))])[order]
        model = replace(
            model,
            first_outcome=np.concatenate([model.first_outcome, len(model.targets) + more.first_outcome[1:]]),
            targets=np.concatenate([model.targets, more.targets]),
            weights=np.concatenate([model.weights, more.weights]),
            payoff_of=np.concatenate([model.payoff_of, more.rewards[0].astype(np.int32)[more.payoff_of]]),
        )
    return replace(model.with_moves(moves, menus, menu_of), information_sets=[], set_of=None)


def alone(model: Model, column: int, sign: int) -> Model:
    """A game with at most one chooser, as that of a lone player who maximises `sign` times a total."""
    menus = [Menu.turn(0, menu.names) for menu in model.menus]
    payoffs = [payoff[column : column + 1] for payoff in model.payoffs]
    return replace(model, players=(), minimises=sign < 0, menus=menus, payoffs=payoffs)


def from_the_start(model: Model) -> Model:
    """With moves only in the states that play can meet."""
    return model.stopped(~graphs.reached(graphs.links(model)))


def chain_under(model: Model, strategy: Strategy) -> Model:
    """The Markov chain of play: one move in each state that it can meet, and none elsewhere."""
    return from_the_start(left_to(model, strategy, None))


def against(model: Model, best: Strategy, claim: ClaimedStrategy) -> Model:
    """The game of one player whose value is what a claimed strategy is worth, in the total of `model.aim`.

    An opponent is free to reply, and may stall for a total of 0. Any other players keep to the best play.
    """
    free = 1 - claim.player if model.remaining_sums is not None else None
    left = left_to(model, best.with_claim(model, claim), free)
    met = graphs.breadth_first(graphs.links(left))
    for state in met[(model.chooses(claim.player) & (claim.mix_of < 0))[met]][:1].tolist():
        raise Refusal(f"`{claim.name}` gives no move.", state, function=claim.name, player=claim.player)
    return with_stalling(from_the_start(alone(left, *model.aim(claim.player if free is None else free))))


def with_stalling(game: Model) -> Model:
    """Where play can go on for ever with nothing paid, one more move ends it with nothing paid."""
    idle = np.unique(game.owners[graphs.repeatable(game, ~game.pays(0))])
    if not len(idle) or not game.is_over.any():
        return game
    stalls = Builder()
    stalls.add_state(OVER, [[(1, int(game.is_over.argmax()), len(game.payoffs))]] * len(idle))
    menus = [*game.menus, *(Menu.turn(0, (*menu.names, STALL)) for menu in game.menus)]
    menu_of = game.menu_of.copy()
    menu_of[idle] += len(game.menus)
    game = replace(game, payoffs=[*game.payoffs, (0,)])
    return _with_more_moves(game, np.ones(len(game.owners), bool), stalls.model(), idle, menus, menu_of)


def as_claim(name: str, player: int, choices: Mapping[int, Mix] | Array, size: int) -> ClaimedStrategy:
    """From a mix for some states, or from the index of a choice for each."""
    if isinstance(choices, np.ndarray):
        return ClaimedStrategy(name, player, "", [{i: _ONE} for i in range(choices.max() + 1)], choices)
    mix_of = np.full(size, -1, np.int32)
    mix_of[list(choices)] = np.arange(len(choices))
    return ClaimedStrategy(name, player, "", list(choices.values()), mix_of)

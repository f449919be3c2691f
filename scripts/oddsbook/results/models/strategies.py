"""The verdict on a claimed strategy. Its `value` is the claimant's own total.

A solver finds the best play against it once. That is stored with the verdict, so `verify` needs no solver.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from flint import fmpq

from oddsbook.check.best_reply import best_reply
from oddsbook.check.equilibrium import prove_play
from oddsbook.config.spec import Spec
from oddsbook.exact.rational import to_fmpq
from oddsbook.model import graphs
from oddsbook.model.certificates import read_certificate
from oddsbook.model.model import ClaimedStrategy, Mix, Model, Refusal
from oddsbook.model.solved import Play, Solved
from oddsbook.model.strategy import against, alone, as_claim, chain_under
from oddsbook.results.models.check import digits_of
from oddsbook.results.verdicts import Verdict
from oddsbook.support.errors import OddsbookError, did_you_mean

_MOST_REPLIES = 1_000


def judge(spec: Spec, solved: Solved, claim: Mapping[str, Any]) -> Verdict:
    """The strategy is the name of a function that the model has tabled, or a table of decisions by name."""
    model, stored = solved.model, claim.get("certificate")
    if isinstance(claim["strategy"], str):
        tabled = _tabled(model, claim)
        verdict = _verdict(spec, solved, tabled, stored)
        return replace(verdict, figures={"description": tabled.description, **verdict.figures})
    where = f"a claimed strategy of {claim['player']}"
    try:
        return _verdict(spec, solved, _from_words(model, claim, where), stored)
    except Refusal as refusal:
        decision = _decision_at(model, refusal.state, model.players.index(claim["player"]))
        raise OddsbookError(f"{where} can lead to {decision!r}, and needs an action there.") from None


def _tabled(model: Model, claim: Mapping[str, Any]) -> ClaimedStrategy:
    for tabled in model.claims:
        player = model.players[tabled.player] if model.players else None
        if tabled.name == claim["strategy"] and claim.get("player", player) == player:
            return tabled
    raise OddsbookError(f"the model does not hold the strategy `{claim['strategy']}`.")


def _set_at(model: Model, state: int, player: int) -> int:
    assert model.set_of is not None
    return int(model.set_of[state, model.menu(state).choosers.index(player)])


def _decision_at(model: Model, state: int, player: int) -> str:
    if model.has_secrets:
        return model.information_sets[_set_at(model, state, player)].words
    return model.words[state]


def _from_words(model: Model, claim: Mapping[str, Any], where: str) -> ClaimedStrategy:
    def place(name: str, known: Sequence[str], kind: str) -> int:
        if name not in known:
            raise OddsbookError(f"{where}: {name!r} is no {kind}. {did_you_mean(name, known)}")
        return known.index(name)

    player, table = place(claim["player"], model.players, "player"), claim["strategy"]
    own = {s: _decision_at(model, s, player) for s in np.flatnonzero(model.chooses(player)).tolist()}
    for decision in table.keys() - own.values():
        place(decision, list(dict.fromkeys(own.values())), "decision of theirs")
    mixes: dict[int, Mix] = {}
    for state, decision in own.items():
        if decision in table:
            menu = model.menu(state)
            actions, kind = menu.decisions[menu.choosers.index(player)].choices, f"action at {decision!r}"
            mixes[state] = {place(name, actions, kind): to_fmpq(p) for name, p in table[decision].items()}
    return as_claim(where, player, mixes, len(model))


def _verdict(spec: Spec, solved: Solved, claim: ClaimedStrategy, stored: Any) -> Verdict:
    model = solved.model
    if not solved.is_exact:
        from oddsbook.results.bounded_claims import judge_bounded

        return judge_bounded(
            solved, claim, digits_of(spec, model) or 0, stored and read_certificate(Play, stored)
        )
    if not solved.has_best_play:
        return Verdict(
            "unjudged", reason="the game has several equilibria. Claim a `profile` of both strategies."
        )
    if model.has_secrets and model.seats > 1 and model.has_one_value:
        return _in_a_tree(solved, claim)
    game, stored = against(model, solved.strategy, claim), read_certificate(dict[str, Any], stored or {})
    reply = proved_play(game, stored.get("value"))
    value = None if reply is None else solved.own_total(claim.player, reply.values[0][0])
    loss = None if value is None else abs(solved.value_to(claim.player) - value)
    figures: dict[str, object] = {"value": value, "loss": loss}
    if model.seats == 1:
        ending = _ending_game(chain_under(model, solved.strategy.with_claim(model, claim)))
        ends = None if ending is None else proved_play(ending, stored.get("ending_chance"))
        figures["ending_chance"] = ends.values[0][0] if ends else fmpq(1)
        figures["certificate"] = {"value": reply, "ending_chance": ends}
        return Verdict("suboptimal" if ends or loss else "optimal", figures)
    if reply is None:
        return Verdict("unjudged", figures, "against it, play can go on paying for ever, so it has no total.")
    departures = _departures(solved, 1 - claim.player, game, reply) if model.has_one_value else []
    figures["reply"] = [
        {"sees": model.words[state], "plays": game.menu(state).names[reply.strategy.policy[state]]}
        for state in departures[:_MOST_REPLIES]
    ]
    figures |= {"reply_decisions": len(departures), "certificate": {"value": reply}}
    return Verdict("suboptimal" if loss else "optimal", figures)


def found_play(game: Model) -> Play | None:
    """The best play of one player, or None if endless play leaves the game without a value."""
    from oddsbook.solve.induction import best_play
    from oddsbook.solve.refusals import NoValue

    try:
        return best_play(game)
    except NoValue:
        return None


def proved_play(game: Model, stored: object) -> Play | None:
    """The stored best play, or else one that is found now."""
    if play := (found_play(game) if stored is None else read_certificate(Play, stored)):
        prove_play(game, play)
    return play


def _ending_game(chain: Model) -> Model | None:
    """Its total is 1 where the chain ends, and else 0. None if the chain ends with chance 1."""
    if not (stuck := ~graphs.can_reach(graphs.links(chain), chain.is_over)).any():
        return None
    paying = replace(chain, payoffs=[(0,), (1,)], payoff_of=chain.is_over[chain.targets].astype(np.int8))
    return alone(paying.stopped(stuck), 0, 1)


def _departures(solved: Solved, opponent: int, game: Model, reply: Play) -> list[int]:
    """Where the reply is not the opponent's stored play, among the states that it meets, earliest first."""
    model, met = solved.model, graphs.breadth_first(graphs.links(chain_under(game, reply.strategy)))

    def stored(state: int) -> list[int]:
        # Where the opponent has no choice, the first move plays on and the second stalls.
        chooses = opponent in model.menu(state).choosers
        return list(solved.strategy.own_mix(model, state, opponent)) if chooses else [0]

    choices = met[game.move_counts[met] > 1].tolist()
    return [state for state in choices if stored(state) != [reply.strategy.policy[state]]]


def _behaviour(model: Model, claim: ClaimedStrategy) -> list[Mix]:
    """The claim must answer in each information set that its own choices can lead to."""
    states = {_set_at(model, s, claim.player): s for s in np.flatnonzero(model.chooses(claim.player))[::-1]}
    mixes: dict[int, Mix] = {}
    for number, state in sorted(states.items()):
        previous = model.information_sets[number].previous
        if previous is None or previous[1] in mixes.get(previous[0], ()):
            if claim.mix_of[state] < 0:
                raise Refusal(f"`{claim.name}` gives no move", int(state), function=claim.name)
            mixes[number] = claim.mixes[claim.mix_of[state]]
    return [mixes.get(number, {0: fmpq(1)}) for number in range(len(model.information_sets))]


def _in_a_tree(solved: Solved, claim: ClaimedStrategy) -> Verdict:
    """`reply` lists the best reply's decisions, the most often met first."""
    model, sets = solved.model, solved.model.information_sets
    reply = best_reply(model, _behaviour(model, claim), 1 - claim.player)
    met: dict[int, int] = {}
    choices_by_words: dict[str, set[int]] = {}
    for number, choice in sorted(reply.choices.items()):
        if (previous := sets[number].previous) is None or met.get(previous[0]) == previous[1]:
            met[number] = choice
            choices_by_words.setdefault(sets[number].words, set()).add(choice)
    listed = []
    for number in sorted(met, key=lambda number: -reply.reach[number])[:_MOST_REPLIES]:
        known, sees = sets[number], sets[number].words
        if len(choices_by_words[sees]) > 1:
            sees += f" (earlier, {model.remembered(known)})"
        listed.append({"sees": sees, "plays": known.choices[met[number]], "chance": reply.reach[number]})
    value, loss = solved.own_total(claim.player, reply.value), abs(reply.value - solved.values[0])
    return Verdict.on_strategy(value, loss, reply=listed, reply_decisions=len(met))

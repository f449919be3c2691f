"""The verdict on one player's claimed strategy. Its `value` is the claimant's own total.

In the open, the reply needs a solver once. It is then stored, so that `verify` can prove it without one.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

from flint import fmpq

from oddsbook.check.best_reply import best_reply
from oddsbook.check.player_rules import Reply, proved_reply
from oddsbook.exact.rational import to_fraction
from oddsbook.frontends.rules.features import in_words
from oddsbook.model.behaviour import played
from oddsbook.model.certificates import read_certificate
from oddsbook.model.equilibrium import own_total, player_values
from oddsbook.model.replies import against, own_choices, own_mix
from oddsbook.model.solved_game import SolvedGame
from oddsbook.model.state_graph import StateGraph
from oddsbook.model.strategy import Mix, Strategy, chain_under
from oddsbook.publish.hidden.situations import situations
from oddsbook.results.verdicts import Verdict

_MOST_REPLIES = 1_000

# From what the player sees and the choices there, to a mix. It is asked only where its own choices can lead.
Claimed = Callable[[Any, Sequence[Hashable]], Mix]
# From a one-player game to the certificate of its best play, if it has a value.
Replier = Callable[[StateGraph], dict[str, Any] | None]


def open_verdict(
    game: SolvedGame, claim: Mapping[str, Any], claimed: Claimed, words: Callable[[Any], str], solve: Replier
) -> Verdict:
    """Against an opponent's best reply, or else the others' best play. `words` names a state."""
    graph, player = game.graph, game.graph.players.index(claim["player"])

    def mix_at(state: int) -> Mix:
        return claimed(graph.states[state], own_choices(graph.menus[state], player))

    reduced = against(game, player, mix_at)
    if (certificate := claim.get("certificate") or solve(reduced)) is None:
        reason = "against it, play can go on paying for ever, so it has no total."
        return Verdict("unjudged", {"value": None, "loss": None}, reason)
    reply = read_certificate(Reply, certificate)
    value = own_total(game, player, proved_reply(reduced, reply))
    loss = abs(player_values(game)[claim["player"]] - value)
    departures = _departures(game, 1 - player, reduced, reply) if game.player_values is None else []
    listed = [
        {"sees": words(graph.states[s]), "plays": in_words(reduced.menus[s].names[reply.policy[s]])}
        for s in departures[:_MOST_REPLIES]
    ]
    return Verdict.on_strategy(
        to_fraction(value),
        to_fraction(loss),
        reply=listed,
        reply_decisions=len(departures),
        certificate=certificate,
    )


def _departures(game: SolvedGame, opponent: int, reduced: StateGraph, reply: Reply) -> list[int]:
    """Among the states that the reply meets, earliest first."""

    def stored(state: int) -> list[int]:
        """Where the opponent has no choice, the first move plays on and the second stalls."""
        return list(own_mix(game, state, opponent)) if opponent in game.graph.menus[state].choosers else [0]

    met = chain_under(reduced, Strategy(reply.policy)).reached
    return [
        state for state in met if reduced.menus[state].choosers and stored(state) != [reply.policy[state]]
    ]


def hidden_verdict(
    best: SolvedGame, claim: Mapping[str, Any], claimed: Claimed, part_names: Sequence[str] = ()
) -> Verdict:
    """`reply` lists the best reply's decisions, the most often met first."""
    tree, player = best.tree, best.graph.players.index(claim["player"])
    assert tree
    behaviour: list[Mix] = [{0: fmpq(1)}] * len(tree.information_sets)
    asked = set()
    for number, (owner, seen, choices, previous) in enumerate(tree.information_sets):
        if owner == player and (
            not previous or (previous[0] in asked and previous[1] in behaviour[previous[0]])
        ):
            behaviour[number] = claimed(seen, choices)
            asked.add(number)
    for number, choice in best_reply(tree, behaviour, 1 - player).choices.items():
        behaviour[number] = {choice: fmpq(1)}
    game = played(tree, behaviour)
    met = [s for s in situations(game, part_names, only_met=True) if s.player != player]
    met.sort(key=lambda situation: -situation.chance)
    reply = [{"sees": s.words, "plays": s.plays[0][0], "chance": s.chance} for s in met[:_MOST_REPLIES]]
    value, loss = player_values(game)[claim["player"]], abs(game.values[0] - best.values[0])
    return Verdict.on_strategy(to_fraction(value), to_fraction(loss), reply=reply, reply_decisions=len(met))

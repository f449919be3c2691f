"""Matches a claimed strategy's names to those of the file, and judges it."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Any

from oddsbook.exact.rational import to_fmpq
from oddsbook.families.gambit.loading import game_file
from oddsbook.families.gambit.replay import restore
from oddsbook.families.gambit.spec import GambitSpec
from oddsbook.model.solution import Solution
from oddsbook.model.state_graph import StateGraph
from oddsbook.model.strategy import Mix
from oddsbook.publish.players.claimed import hidden_verdict, open_verdict
from oddsbook.results.verdicts import Verdict
from oddsbook.support.errors import OddsbookError, did_you_mean


def judge(spec: GambitSpec, solution: Solution, claim: Mapping[str, Any]) -> Verdict:
    file, name, strategy = game_file(spec), claim["player"], claim["strategy"]
    graph, where = file.graph, f"{spec.file}: a claimed strategy of {name}"

    def require(named: str, known: Collection[Hashable], kind: str) -> None:
        if named not in known:
            raise OddsbookError(f"{where}: {named!r} is no {kind}. {did_you_mean(named, map(str, known))}")

    def claimed(decision: str, actions: Sequence[Hashable]) -> Mix:
        if decision not in strategy:
            raise OddsbookError(f"{where} can lead to {decision!r}, and needs an action there.")
        for action in strategy[decision]:
            require(action, actions, f"action at {decision!r}")
        return {actions.index(action): to_fmpq(chance) for action, chance in strategy[decision].items()}

    require(name, graph.players, "player")
    own = [state for state, menu in enumerate(graph.menus) if graph.players.index(name) in menu.choosers]
    decisions = dict.fromkeys(file.sights.get(state, graph.states[state]) for state in own)
    for decision in strategy:
        require(decision, decisions, "decision of theirs")
    game = restore(spec, file, solution)
    return (
        hidden_verdict(game, claim, claimed)
        if game.tree
        else open_verdict(game, claim, claimed, str, _best_reply)
    )


def _best_reply(reduced: StateGraph) -> dict[str, Any] | None:
    # `verify` has the stored reply, and loads no solver.
    from oddsbook.solve.graphs.player_rules import best_reply

    return best_reply(reduced)

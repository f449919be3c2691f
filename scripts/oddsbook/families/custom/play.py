"""Any rules file, by the graph that its check walked."""

from collections.abc import Hashable
from functools import partial
from typing import cast

from oddsbook.families.custom.hidden.sight import part_names
from oddsbook.families.custom.replay import restore
from oddsbook.families.custom.spec import CustomSpec
from oddsbook.frontends.rules.answers import describer
from oddsbook.frontends.rules.features import Describe, Namer, in_words, spoken
from oddsbook.model.state_graph import StateGraph
from oddsbook.publish.hidden.situations import sight_words
from oddsbook.publish.play.playable import MOST_STATES, Playable, checked_values
from oddsbook.results.stored import StoredGame


def _by_features(graph: StateGraph, features: Describe) -> dict[Hashable, str]:
    """The user's own description, which may be asked for only where there is a choice."""
    return {
        state: ", ".join(f"{spoken(name)} {in_words(value)}" for name, value in features(state).items())
        for state, menu in zip(graph.states, graph.menus, strict=True)
        if menu.choosers
    }


def playable(game: StoredGame) -> Playable | None:
    spec = cast(CustomSpec, game.spec)
    if spec.future_rewards or (game.solution.quantities.get("states") or 0) > MOST_STATES:
        return None
    with spec.running() as rules:
        solved, namer = restore(spec, rules, game.solution), Namer.of(spec.source)
        described = {}
        if spec.features and not solved.tree:
            described = _by_features(solved.graph, describer(rules, spec.features))
    values = checked_values(game.solution, solved.graph.players)
    seen_words = partial(sight_words, names=part_names(spec.source) if solved.tree else ())
    return Playable(solved, values, lambda state: described.get(state) or namer.words(state), seen_words)

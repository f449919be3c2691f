"""The diagram of a small game's states, with each arrow's move and chance."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from fractions import Fraction

from oddsbook.exact.rational import to_fraction
from oddsbook.frontends.rules.features import Namer, in_words
from oddsbook.model.state_graph import StateGraph
from oddsbook.publish.figures.charts import Diagram, Edge
from oddsbook.publish.strategy.placement import placed_states
from oddsbook.publish.text.numbers import Formatter
from oddsbook.support.errors import clipped

# Past these, it is a tangle.
MOST_STATES = 14
MOST_ARROWS = 22
_LONGEST_LABEL = 20
_MOST_LETTERS_ON_ARROWS = 140
# Where there is no choice. Grey is for a worse move.
_FORCED = "#1F2430"


def state_labels(graph: StateGraph, namer: Namer) -> list[str]:
    """The parts' values alone, which take less room than their names."""
    return [in_words(tuple(namer.parts(state).values())) for state in graph.states]


def state_diagram(
    graph: StateGraph, namer: Namer, best: Collection[tuple[int, int]], colours: Mapping[str, str]
) -> Diagram | None:
    """`best` holds the states' best moves, which get their colours. None for a tangle."""
    if len(graph) > MOST_STATES or not graph.targets:
        return None
    chances: dict[tuple[int, int], dict[int, Fraction]] = defaultdict(lambda: defaultdict(Fraction))
    for state in range(len(graph)):
        for index, move in enumerate(graph.moves(state)):
            for chance, target, _ in move.outcomes():
                chances[state, target][index] += to_fraction(chance)
    labels = state_labels(graph, namer)
    if sum(map(len, chances.values())) > MOST_ARROWS or max(map(len, labels)) > _LONGEST_LABEL:
        return None
    arrows, numbers = [], Formatter(3, "plain")
    for (state, target), by_move in chances.items():
        names = list(map(in_words, graph.menus[state].names))
        said = [numbers.short(chance) for chance in by_move.values()]
        if len(names) > 1:
            said = [
                clipped(names[move], 14) + ("" if chance == "1" else f" {chance}")
                for move, chance in zip(by_move, said, strict=True)
            ]
        strong = [move for move in by_move if len(names) == 1 or (state, move) in best]
        colour = colours.get(names[strong[0]], _FORCED) if strong and colours else None
        arrows.append(Edge(str(state), str(target), "\n".join(said), bool(strong), colour))
    if sum(len(arrow.label) for arrow in arrows) > _MOST_LETTERS_ON_ARROWS:
        return None
    alt = "The states of the game, with an arrow for each outcome of a move."
    return Diagram(alt, placed_states(graph, labels, set(chances)), arrows, is_tree=False)

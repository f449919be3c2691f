"""Where each state goes in the state diagram."""

from collections import Counter, defaultdict
from graphlib import CycleError, TopologicalSorter

import numpy as np

from oddsbook.frontends.rules.labels import sort_key
from oddsbook.model.state_graph import StateGraph
from oddsbook.publish.figures.charts import Node

# The figure's width in lines of text, and in characters of a label.
_WIDTH_LINES = 20
_WIDTH_CHARACTERS = 76
_MOST_LAYERS = 12

Places = dict[int, tuple[float, float]]


def _layers(states: list[int], links: set[tuple[int, int]], hub: int | None, longest: int) -> Places | None:
    """Play runs down the page, if it never returns and the rows fit."""
    sources = {state: [source for source, target in links if target == state] for state in states}
    depths: dict[int, int] = {}
    try:
        for state in TopologicalSorter(sources).static_order():
            depths[state] = 1 + max((depths[source] for source in sources[state]), default=-1)
    except CycleError:
        return None
    layers = defaultdict(list)
    for state in states:
        layers[depths[state]].append(state)
    columns, room = max(map(len, layers.values())), 1.0 if hub is None else 0.74
    if len(layers) > _MOST_LAYERS or columns * (longest + 2) > room * _WIDTH_CHARACTERS:
        return None
    step = 2.6 if len(layers) < 7 else 1.9
    places = {
        state: (room * (place + 0.5) / len(layer), step * depth)
        for depth, layer in layers.items()
        for place, state in enumerate(layer)
    }
    return places if hub is None else places | {hub: (0.92, step * (len(layers) - 1) / 2)}


def _ring(states: list[int], hub: int | None, longest: int) -> Places:
    """Even steps along an ellipse, with the hub in the middle."""
    across, down = 0.46 - 0.006 * longest, min(9.5, max(3, 1 + len(states) * (0.3 + 0.012 * longest)))
    angles = np.linspace(0, 2 * np.pi, 721)
    x, y = -across * np.cos(angles), -down * np.sin(angles)
    # Wide labels need more room side by side than one above the other.
    lengths = np.hypot(np.gradient(x) * _WIDTH_LINES / max(1, longest / 6), np.gradient(y)).cumsum()
    marks = np.searchsorted(lengths, np.arange(len(states)) * lengths[-1] / len(states))
    places = {
        s: (0.5 + float(x[mark]), float(y[mark] - y[marks].min()))
        for s, mark in zip(states, marks, strict=True)
    }
    return places if hub is None else places | {hub: (0.5, float(-y[marks].min()))}


def placed_states(graph: StateGraph, labels: list[str], links: set[tuple[int, int]]) -> list[Node]:
    """A finished state that most others lead to is a hub, and stands apart."""
    entries = Counter(target for _, target in links)
    hub = next(
        (s for s in sorted(entries) if graph.is_over(s) and entries[s] > max(3, len(graph) // 2)), None
    )
    states = sorted(set(range(len(graph))) - {hub}, key=lambda state: sort_key(graph.states[state]))
    longest = max(map(len, labels))
    places = _layers(states, links, hub, longest) or _ring(states, hub, longest)
    return [
        Node(
            str(state),
            label,
            *places[state],
            "end" if graph.is_over(state) else "first" if state else "second",
        )
        for state, label in enumerate(labels)
    ]

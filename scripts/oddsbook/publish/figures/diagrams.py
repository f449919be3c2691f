"""Draws trees, whose nodes are already placed, and state diagrams, which Graphviz lays out."""

from typing import Any

import numpy as np
from matplotlib.patches import PathPatch, Polygon
from matplotlib.path import Path

from oddsbook.publish.figures import style
from oddsbook.publish.figures.charts import Diagram, Node

_LINE_INCHES = 0.25
_CHARACTER_INCHES = 0.078
_MOST_INCHES = 6.2
_POINTS = 72
_FILLS = {"first": "#D6EAF8", "second": "#FCE8C3", "end": "#E5E7EB"}


def draw_diagram(axes: Any, diagram: Diagram) -> tuple[float, float]:
    """Returns the width and height in inches. On a phone a wide one scrolls, and its text keeps its size."""
    axes.set_axis_off()
    return (_draw_tree if diagram.is_tree else _draw_states)(axes, diagram)


def _draw_node(axes: Any, node: Node, place: Any, shape: str) -> None:
    look: dict[str, Any] = {"ha": "left"}
    if node.style != "text":
        look = {
            "ha": "center",
            "bbox": {"boxstyle": shape, "fc": _FILLS[node.style], "ec": style.GREY, "lw": 0.7},
        }
    axes.text(*place, node.label, va="center", in_layout=False, **look)


def _draw_tree(axes: Any, tree: Diagram) -> tuple[float, float]:
    nodes, lines = {node.name: node for node in tree.nodes}, max(node.y for node in tree.nodes)
    axes.set(xlim=(-0.03, 1.03), ylim=(lines + 0.7, -0.7))
    # Pairs of a number of characters and the share of the width that they have.
    spaces = [(len(node.label), 1.03 - node.x) for node in tree.nodes if node.style == "text"]
    for node in tree.nodes:
        _draw_node(axes, node, (node.x, node.y), "circle,pad=0.22")
    for edge in tree.edges:
        source, target = nodes[edge.source], nodes[edge.target]
        corners = [source.x, source.x, target.x - 0.008], [source.y, target.y, target.y]
        axes.plot(*corners, color=style.GREY, linewidth=0.8)
        place = {"xytext": (9, 1.5), "textcoords": "offset points", "va": "bottom", "in_layout": False}
        axes.annotate(edge.label, (source.x, target.y), color=style.BLUE, **place)
        spaces.append((len(edge.label) + 4, target.x - source.x))
    needed = max((_CHARACTER_INCHES * count / share for count, share in spaces if share > 0), default=0)
    height = 0.15 + _LINE_INCHES * (lines + 1.4) * (0.82 if lines > 12.6 else 1)
    return min(max(needed, style.WIDTH_INCHES), _MOST_INCHES), height


def _laid_out(diagram: Diagram, direction: str) -> Any:
    """Graphviz gets only the size of each text, so that neither its fonts nor its markup come into it."""
    import pygraphviz

    graph = pygraphviz.AGraph(directed=True, rankdir=direction, ranksep=0.1, nodesep=0.2)
    for node in diagram.nodes:
        width = _CHARACTER_INCHES * len(node.label) + 0.1
        graph.add_node(node.name, label="", shape="box", fixedsize=True, width=width, height=0.24)
    for edge in diagram.edges:
        lines = edge.label.split("\n")
        width, height = round(_POINTS * _CHARACTER_INCHES * max(map(len, lines))) + 8, 12 * len(lines) + 2
        size = f'FIXEDSIZE="TRUE" WIDTH="{width}" HEIGHT="{height}"'
        room = f'<<TABLE BORDER="0" {size}><TR><TD></TD></TR></TABLE>>'
        graph.add_edge(edge.source, edge.target, label=room, arrowsize=0.6)
    graph.layout("dot")
    return graph


def _numbers(text: str) -> Any:
    return np.array(text.removeprefix("e,").split(","), float)


def _draw_states(axes: Any, diagram: Diagram) -> tuple[float, float]:
    graph = _laid_out(diagram, "LR")
    if _numbers(graph.graph_attr["bb"])[2] > _POINTS * (style.WIDTH_INCHES + 0.6):
        graph = _laid_out(diagram, "TB")
    width, height = _numbers(graph.graph_attr["bb"])[2:]
    margin = max(8, (_POINTS * style.WIDTH_INCHES - width) / 2)
    axes.set(xlim=(-margin, width + margin), ylim=(-6, height + 6))
    axes.set_position((0, 0, 1, 1))
    for node in diagram.nodes:
        _draw_node(axes, node, _numbers(graph.get_node(node.name).attr["pos"]), "round,pad=0.3")
    for edge in diagram.edges:
        placed = graph.get_edge(edge.source, edge.target).attr
        tip, *curve = map(_numbers, placed["pos"].split())
        colour = (edge.colour or style.BLUE) if edge.strong else "#8B929E"
        spline = Path(curve, [Path.MOVETO, *[Path.CURVE4] * (len(curve) - 1)])
        axes.add_patch(PathPatch(spline, fill=False, color=colour, linewidth=1.1 if edge.strong else 0.6))
        across = (tip - curve[-1])[::-1] * (0.35, -0.35)
        axes.add_patch(Polygon([tip, curve[-1] + across, curve[-1] - across], color=colour, linewidth=0.5))
        axes.text(*_numbers(placed["lp"]), edge.label, ha="center", va="center", in_layout=False)
    return (width + 2 * margin) / _POINTS, (height + 12) / _POINTS

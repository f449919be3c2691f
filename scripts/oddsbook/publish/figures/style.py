"""The one look of all figures. The colours are Okabe and Ito's, safe for colour-blind readers."""

from typing import Any

BLUE, VERMILION, GREEN, PURPLE = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
SKY, ORANGE, GREY, INK = "#56B4E9", "#E69F00", "#6B7280", "#1F2430"
SERIES_COLOURS = (BLUE, ORANGE, GREEN, PURPLE, SKY)
SERIES_MARKERS = "os^Dv"
# One drawing serves every reader. At this width, the least text is 11 px on a phone of 360 px.
WIDTH_INCHES = 4.0
LEAST_POINTS = 9
CHARACTERS_ACROSS = 54
MOST_LEGEND_ENTRIES = 12

SETTINGS: dict[Any, Any] = {
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "font.size": LEAST_POINTS,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.7,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titlesize": LEAST_POINTS,
    "axes.titlelocation": "left",
    "axes.titlepad": 3,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-4, 7),
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "grid.color": "#E5E7EB",
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "legend.handlelength": 1.4,
    "legend.columnspacing": 1.0,
    "legend.handletextpad": 0.5,
    "legend.borderaxespad": 0.1,
    "savefig.dpi": 100,
    # Text stays text in both formats, and nothing in a file depends on the run.
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "svg.hashsalt": "oddsbook",
}

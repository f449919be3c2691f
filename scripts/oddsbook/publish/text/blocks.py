"""The blocks that a writer places: boxes, figures, tables, the rules, the strategy and the game."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import jinja2
from markupsafe import Markup

from oddsbook.exact.addresses import entries_of
from oddsbook.exact.rational import to_float
from oddsbook.exact.values import central
from oddsbook.frontends.rules.features import spoken
from oddsbook.publish.text import citable
from oddsbook.publish.text.cited import Cited
from oddsbook.publish.text.views import GameView, Trace
from oddsbook.publish.text.wording import Wording, escaped
from oddsbook.support.errors import OddsbookError, did_you_mean

_MOST_ROWS, _MOST_COLUMNS = 120, 14
_HANDOUT_TABLES = ("payoffs", "payoff_matrix", "dominated", "equilibria", "indifference")
_BOX = re.compile(r"(?ms)^::::: \{\.box .*?^:::::$")
# In the section of a built-in family.
_STRATEGY = re.compile(r"(?ms)^## (?:Optimal play|The best strategy)$(.*?)(?=^## |\Z)")


@dataclass(frozen=True)
class Block:
    """Markdown of our own making, which may use all that the templates do."""

    markdown: str


@dataclass
class Blocks:
    """`files` gathers the figures that were drawn with options, and `shown` the names of the writer's own."""

    templates: jinja2.Environment
    wording: Wording
    own_figures: Iterable[str]
    files: dict[str, bytes] = field(default_factory=dict)
    shown: set[str] = field(default_factory=set)

    def _macro(self, name: str, *arguments: Any, template: str = "blocks.md.j2") -> Block:
        return Block(str(getattr(self.templates.get_template(template).module, name)(*arguments)))

    def section(self, game: GameView) -> Block:
        return Block(self.templates.get_template(f"sections/{game.spec.family}.md.j2").render(game=game))

    def rules(self, game: GameView) -> Block:
        if game.spec.has_model or game.spec.is_estimated:
            return self._macro("rules", game)
        # A built-in family's section opens with its rules, up to the first heading, figure or box.
        return Block(re.split(r"(?m)^(?:## |!\[|:::::)", self.section(game).markdown)[0])

    def answer(self, game: GameView) -> Block:
        if game.spec.has_model:
            return self._macro("answer", game)
        return self._macro("box", game, game.spec.headline)

    def strategy(self, game: GameView) -> Block:
        if game.spec.has_model and not game.story.solved.has_best_play:
            return self.table(game, "equilibria")
        if game.spec.has_model and game.story.seats:
            return self._macro("strategy", game)
        if not (part := _STRATEGY.search(self.section(game).markdown)):
            raise OddsbookError(f"nobody chooses in {game.name}, so it has no strategy")
        names = {f"quantities.{name}" for name in game.spec.strategy_quantities}
        anchors = tuple(f"#result-{trace.anchor}}}" for trace in game.traces if names & set(trace.keys))
        boxes = [box for box in _BOX.findall(part[1]) if box.partition("\n")[0].endswith(anchors)]
        return Block("\n\n".join(boxes) or part[1])

    def play(self, game: GameView) -> Block:
        if game.spec.is_estimated:
            raise OddsbookError(f"{game.name} is only estimated, so it has no states to play through")
        return self._macro("play", game)

    def box(self, cited: Any, label: Any = None) -> Block:
        if not isinstance(cited, Cited) or not cited.sources:
            raise OddsbookError("a box takes only what was computed from results, and this was typed")
        (game, _, address, is_address), *others = cited.sources
        is_as_stored = is_address and not others and cited.meaning == game.meaning(address)
        if is_as_stored and cited.style == "auto" and label is None:
            return self._macro("box", game, address)
        if not (words := str(label or cited.meaning)):
            raise OddsbookError('a computed number needs its words, as in box("The share that is lost")')
        sign = r"\approx " * cited.is_rounded(self.wording.numbers.digits)
        shown = None if cited.style == "auto" else Markup(sign + cited.printed(self.wording, in_maths=True))
        return self._macro("cited_box", game, trace_of(cited, words), cited.value, shown)

    def figure(self, game: GameView, name: str, /, caption: Any = None, **options: Any) -> Block:
        if name in game.figures and not options:
            return self._macro("figure", game, name, caption and str(caption))
        # Matplotlib is slow to import, and most reports draw nothing.
        from oddsbook.publish.figures.catalogue import figure_named
        from oddsbook.publish.figures.drawing import figure_files

        if (level := options.get("contour")) is not None:
            options["contour"] = to_float(central(Cited.of(level).number))
        chart, name = figure_named(game.stored, name, **options), f"{name}-{len(game.figures)}"
        self.files |= figure_files({f"figures/{game.name}/{name}": chart})
        game.figures = game.figures | {name: chart.alt}
        return self._macro("figure", game, name, str(caption or chart.caption))

    def own_figure(self, name: str, /, caption: Any = None) -> Block:
        if name not in self.own_figures:
            raise OddsbookError(
                f"the config's `figures` has no {name!r}. {did_you_mean(name, self.own_figures)}"
            )
        self.shown.add(name)
        alt = str(caption or name).replace('"', "'").replace("\\", "")
        return Block(f'![{escaped(str(caption or ""))}](images/figure-{name}){{alt="{alt}"}}')

    def table(
        self,
        game: GameView,
        name: str,
        /,
        caption: Any = None,
        percent: bool = False,
        places: int | None = None,
    ) -> Block:
        is_handout = name in _HANDOUT_TABLES and "equilibria" in game.q
        is_worded = name in ("claims", "strategy") and name not in game.q
        if (is_handout or is_worded) and (percent or places is not None):
            raise OddsbookError("`percent` and `places` are for the sweep, and a quantity with entries")
        if is_handout:
            macro = "payoffs" if name == "payoff_matrix" else name
            return self._macro(macro, game, caption and str(caption), template="equilibria.md.j2")
        if is_worded:
            return _captioned(self._claims(game) if name == "claims" else self._moves(game), caption)
        style = "percent" if percent else "auto" if places is None else "decimal"

        def cell(value: Any) -> str:
            cited = Cited(value)
            return cited.styled(style, places if cited.is_number else None).printed(self.wording)

        if name == "sweep" and game.sweep:
            header, rows = _sweep_grid(game)
        else:
            table = citable.quantity(game, name)
            header = [", ".join(map(spoken, game.stored.quantity(name).keys)).capitalize(), table.meaning]
            rows = [(", ".join(keys).replace("-", "−"), [leaf]) for keys, leaf in entries_of(table.value)]
        if len(rows) > _MOST_ROWS or len(header) > _MOST_COLUMNS:
            raise OddsbookError(
                f"a table holds {_MOST_ROWS} rows of {_MOST_COLUMNS} columns. Show it as a figure"
            )
        lines: list[list[str]] = [list(map(escaped, header)), ["--:"] * len(header)]
        lines += [[escaped(first), *map(cell, cells)] for first, cells in rows]
        return _captioned("".join(f"| {' | '.join(line)} |\n" for line in lines), caption)

    def _claims(self, game: GameView) -> str:
        if not game.claims:
            raise OddsbookError(f"the config gives {game.name} no `claims`")
        tables = self._macro("claims", game).markdown
        if game.formula and game.formula_claims:
            template = self.templates.get_template(game.formula.template)
            tables += "\n\n" + template.render(game=game, only_claims=True)
        return tables

    def _moves(self, game: GameView) -> str:
        has_seats = game.spec.has_model and game.story.seats
        return (self._macro("strategy_table", game) if has_seats else self.strategy(game)).markdown


def _captioned(markdown: str, caption: Any) -> Block:
    """Under anything but a table that has no caption yet, it is a paragraph."""
    mark = ": " if markdown.rstrip().endswith("|") else ""
    return Block(f"{markdown.rstrip()}\n\n{mark}{escaped(str(caption))}" if caption else markdown)


def _sweep_grid(game: GameView) -> tuple[list[str], list[tuple[str, list[Any]]]]:
    sweep = game.solved_sweep
    grid, values = sweep.grid(), sweep.frame["value"]
    columns = list(grid.columns) if any(grid.columns) else [game.meaning(game.spec.headline)]
    if len(sweep.keys) == 2:
        columns[0] = f"{sweep.keys[1 - sweep.longer_key]} = {columns[0]}"
    return [sweep.keys[sweep.longer_key], *columns], [
        (row, list(map(values.get, own))) for row, own in grid.iterrows()
    ]


def trace_of(cited: Cited, label: str) -> Trace:
    """It stands among the entries of the first game that the value rests on."""
    traces = [game.traced(artifact, key, is_address) for game, artifact, key, is_address in cited.sources]
    first = cited.sources[0].game
    keys = [
        key
        if (game, trace.artifact) == (first, traces[0].artifact)
        else f"{key} of {game.name}/{trace.artifact}.json"
        for (game, *_), trace in zip(cited.sources, traces, strict=True)
        for key in trace.keys
    ]
    checks = list(dict.fromkeys(check for trace in traces for check in trace.checks))
    weakest = max((source.game for source in cited.sources), key=lambda game: game.spec.assumption)
    unproved = (trace.strength for trace in traces if trace.strength.startswith("confirmed"))
    known = weakest.how_known(cited.value)
    known = known if known == "estimated" else next(unproved, known)
    return first.registered(label, traces[0].artifact, keys, checks, known)

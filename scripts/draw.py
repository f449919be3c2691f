"""Draws one of the writer's own figures, with figure.json to list its files."""

from pathlib import Path

from oddsbook.api import load
from oddsbook.config.rules_file import RulesFile, home_of
from oddsbook.frontends.loading import loaded
from oddsbook.pipeline import job
from oddsbook.publish.figures.drawing import new_canvas, saved, styled
from oddsbook.results import artifacts
from oddsbook.support.files import write_file
from oddsbook.support.paths import RESULTS


def draw(params: job.Params, output: Path) -> None:
    games = {name: result for name in params["digests"] for result in load(RESULTS / name).values()}
    script = RulesFile(params["file"], params["source"], home=home_of(params["source"]))
    with styled(has_maths=True), loaded(script) as program:
        canvas, hook = new_canvas(), program.hook("draw", ("axes", "games"))
        try:
            hook.unguarded(canvas.subplots(), games)
            files = saved("figure", canvas)
        except (Exception, SystemExit) as error:
            raise hook.raised(error) from None
    for name, content in files.items():
        write_file(output.parent / name, content)
    job.write(params, output, {"files": artifacts.digests(files)})


if __name__ == "__main__":
    job.run(draw)

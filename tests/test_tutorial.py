"""The tutorial and the README's example work as written."""

import re
import shlex

import pytest

from conftest import ROOT, oddsbook, replace_in
from in_process import build_in_process
from oddsbook.cli import main
from oddsbook.support.errors import OddsbookError
from reading import page_text


def test_the_tutorial(tmp_path):
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.S))
    for name, language in ("reroll.py", "python"), ("config.yaml", "yaml"):
        (tmp_path / name).write_text(blocks[language])
    command, printed = blocks["console"].split("\n", 1)
    assert oddsbook(*shlex.split(command)[2:], cwd=tmp_path).stdout == printed
    assert oddsbook("draft", cwd=tmp_path).returncode == 0
    assert "<< reroll.strategy >>" in (tmp_path / "post.md").read_text()
    (tmp_path / "post.md").write_text(blocks["markdown"])
    for step in (["run"], ["verify", "results", "--run-rules"]):
        done = oddsbook(*step, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
    words = page_text((tmp_path / "results/report/index.html").read_text(encoding="utf-8"))
    assert [said for said in ("is worth 3.5", "gives up 1/24", "Otherwise") if said not in words] == []
    replace_in(tmp_path / "config.yaml", "rolls: 3", "rolls: 2")
    with pytest.raises(OddsbookError, match="the rule of thumb is not the best"):
        build_in_process(tmp_path / "again", tmp_path / "config.yaml")


def test_the_readme_shows_what_comes_out(tmp_path, capsys):
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.S))
    (tmp_path / "solitaire.py").write_text(blocks["python"], encoding="utf-8")
    assert main(["solve", str(tmp_path / "solitaire.py"), "--all"]) == 0
    printed = capsys.readouterr().out
    assert [line for line in blocks["text"].splitlines() if line not in printed] == []


def test_every_link_between_the_pages_leads_somewhere():
    for page in [
        ROOT / "README.md",
        ROOT / "config/README.md",
        ROOT / "CHANGELOG.md",
        *ROOT.glob("docs/*.md"),
    ]:
        prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
        for path, _, anchor in (link.partition("#") for link in re.findall(r"\]\((?!http)([^)]+)\)", prose)):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
                assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings], (
                    page.name
                )

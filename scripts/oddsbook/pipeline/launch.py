"""The start and the end of a Snakemake run. It takes the workflow object, and imports no Snakemake."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from oddsbook import artifacts
from oddsbook.config.book import load_book
from oddsbook.errors import OddsbookError
from oddsbook.paths import DEFAULT_CONFIG, SCRIPTS
from oddsbook.pipeline import guard
from oddsbook.pipeline.plan import REPORT, Plan, artifact_path

# `oddsbook run` names the config here, because Snakemake's own reader refuses some that are fine.
CONFIG_VARIABLE = "ODDSBOOK_CONFIG"
_SINGLE_THREADED = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


@contextmanager
def _without_traceback() -> Iterator[None]:
    try:
        yield
    except (OddsbookError, OSError) as error:
        print(error, file=sys.stderr, flush=True)
        raise SystemExit(1) from None


def _config_files(workflow: Any) -> list[Path]:
    files = [*filter(None, [os.environ.get(CONFIG_VARIABLE)]), *workflow.overwrite_configfiles]
    local = Path("config/config.yaml")
    return [Path(file) for file in files] or [local if local.is_file() else DEFAULT_CONFIG]


def prepare(workflow: Any) -> Plan:
    """Read the config strictly, and set what the jobs' commands refer to."""
    with _without_traceback():
        plan = Plan(load_book(_config_files(workflow), workflow.config_settings.config_args or ()))
        if workflow.is_main_process and not (workflow.dag_settings and workflow.dag_settings.forceall):
            guard.audit(plan)
    uses_conda = any(method.name == "CONDA" for method in workflow.deployment_settings.deployment_method)
    # Paths go by variable, so that none is parsed by a shell or recorded as part of a rule's code.
    os.environ.update(
        dict.fromkeys(_SINGLE_THREADED, "1"),
        ODDSBOOK_PYTHON="python" if uses_conda else sys.executable,
        ODDSBOOK_SCRIPTS=str(SCRIPTS),
        ODDSBOOK_TEMPLATES=str(plan.book.templates or ""),
        PYTHONHASHSEED="0",
        PYTHONUTF8="1",
    )
    return plan


def start(plan: Plan) -> None:
    with _without_traceback():
        guard.lock()
        guard.tidy(plan)


def finish(plan: Plan) -> None:
    """Print the headline answers, if the report is that of this config."""
    path = artifact_path("report", "report")
    if path.is_file():
        record = artifacts.parse(path)
        fresh = all(
            path.stat().st_mtime >= source.stat().st_mtime
            for source in map(Path, plan.report_inputs())
            if source.is_file()
        )
        if fresh and record["provenance"]["order"] == plan.order("report", "report").digest:
            lines = ["", *record["summary"], "", f"Report: {REPORT.absolute() / 'index.html'}"]
            print("\n".join([*lines, "Beside it: report.pdf, report.tex and numbers.tex"]), flush=True)

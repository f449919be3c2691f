"""The start and the end of a Snakemake run. It takes the workflow object, and imports no Snakemake."""

import atexit
import gc
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

from oddsbook.config.book import Book, Settings, load_book
from oddsbook.pipeline import guard, job_log, ledger, provenance, rule_inputs, templates, watch
from oddsbook.pipeline.fork_client import SOCKETS_VARIABLE
from oddsbook.pipeline.fork_server import preloaded
from oddsbook.pipeline.plan import DRAFT, REPORT, Plan, artifact_path
from oddsbook.results import artifacts
from oddsbook.support.errors import OddsbookError
from oddsbook.support.files import remove
from oddsbook.support.memory import collector_paused
from oddsbook.support.paths import CONFIG_VARIABLE, DEFAULT_CONFIG, RESULTS, SCRATCH_VARIABLE, SCRIPTS

_SINGLE_THREADED = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_UNREACHED_JOBS_PER_SECOND = 100


@contextmanager
def _without_traceback() -> Iterator[None]:
    try:
        yield
    except (OddsbookError, OSError) as error:
        print(error, file=sys.stderr, flush=True)
        raise SystemExit(1) from None


def _config_files(workflow: Any) -> list[Path]:
    """A workflow that uses this one as a module may name its config with `configfile:`."""
    files = [*filter(None, [os.environ.get(CONFIG_VARIABLE)]), *workflow.overwrite_configfiles]
    local = Path("config/config.yaml")
    return list(map(Path, files or workflow.configfiles)) or [local if local.is_file() else DEFAULT_CONFIG]


def _is_linting() -> bool:
    return any(option.partition("=")[0] == "--lint" for option in sys.argv)


def _read_book(workflow: Any) -> Book:
    if _is_linting() and not find_spec("flint"):
        return Book(Settings.read({}), {}, None)  # The rules are the same for any games.
    with watch.listing_what_is_read() as also_watch:
        book = load_book(_config_files(workflow), workflow.config_settings.config_args or ())
        also_watch(
            [*templates.own_paths(book.templates).values(), *(book.post.images.values() if book.post else ())]
        )
    return book


def _prepare_folder(plan: Plan) -> None:
    if not guard.lock():
        raise OddsbookError("Another build is running in this folder. Wait for it, or stop it.")
    guard.inspect(plan)
    # An interrupted run may have left a part of it.
    remove(DRAFT)
    params = {artifact_path(*pair): plan.params(*pair) for pair in plan.every_job()}
    for artifact in params:
        params[artifact].place(artifact, guard.is_whole)
    rule_inputs.write_homes(plan.rules_files())
    for artifact in rule_inputs.outdated(params):
        rule_inputs.force(params[artifact].path)


def _is_executing(workflow: Any) -> bool:
    return bool(workflow.scheduler) and not workflow.dryrun


def _lift_idle_rate_limit(workflow: Any) -> None:
    """No local build reaches Snakemake's default limit, whose timer would hold up the exit for a second."""
    limit = workflow.scheduling_settings.max_jobs_per_timespan
    if limit and limit.max_jobs >= _UNREACHED_JOBS_PER_SECOND * limit.timespan:
        workflow.scheduler.job_rate_limiter = None


def _export_variables(book: Book, uses_conda: bool, scratch: Path) -> None:
    """Paths go by variable, so that none is parsed by a shell or recorded as part of a rule's code."""
    os.environ.pop(SOCKETS_VARIABLE, None)
    os.environ[SCRATCH_VARIABLE] = str(scratch)
    os.environ.update(
        dict.fromkeys(_SINGLE_THREADED, "1"),
        MALLOC_MMAP_THRESHOLD_="1048576",  # Or glibc keeps the memory of large arrays that are freed.
        ODDSBOOK_BUILD=str(os.getpid()),
        ODDSBOOK_PYTHON="python" if uses_conda else sys.executable,
        ODDSBOOK_SCRIPTS=str(SCRIPTS),
        ODDSBOOK_POST_FOLDER=str(book.post.path.parent if book.post else ""),
        ODDSBOOK_TEMPLATES=str(book.templates or ""),
        PYDANTIC_DISABLE_PLUGINS="__all__",  # Or each job would search every installed package for them.
        PYTHONHASHSEED="0",
        PYTHONUTF8="1",
    )


class Build:
    """One run of Snakemake."""

    def __init__(self, workflow: Any, plan: Plan, uses_conda: bool) -> None:
        self.plan, self._workflow, self._uses_conda = plan, workflow, uses_conda
        self._folder = Path.cwd()
        self._helpers = ExitStack()
        self._is_interrupted = False

    @classmethod
    def begin(cls, workflow: Any) -> Self:
        """Read the config strictly, take the folder, and set what the rules' commands refer to."""
        uses_conda = any(method.name == "CONDA" for method in workflow.deployment_settings.deployment_method)
        with _without_traceback(), provenance.named_if_missing(), collector_paused():
            build = cls(workflow, Plan(_read_book(workflow), pinned=uses_conda), uses_conda)
            # A cluster job reads the workflow again on its node, and leaves the folder to the main process.
            if workflow.is_main_process and not _is_linting():
                _prepare_folder(build.plan)
                # Snakemake prints more after its handlers, and calls none for a module or an idle run.
                atexit.register(build._end)
        _export_variables(build.plan.book, uses_conda, workflow.snakemake_tmp_dir)
        return build

    def folder_targets(self) -> dict[str, str]:
        """The folders that the command line names, each with the artifact to make for it."""
        folders = {path.absolute(): str(artifact) for path, artifact in self.plan.folders().items()}
        return {word: folders[path] for word in sys.argv[1:] if (path := Path(word).absolute()) in folders}

    def unless_in_the_way(self, wildcards: Any) -> list[str]:
        """An input function for a figure or table as a target, which Snakemake would delete."""
        if self._workflow.is_main_process:
            with _without_traceback():
                ledger.require_free(RESULTS / wildcards.game / wildcards.folder / wildcards.file)
        return []

    def start(self) -> None:
        """Before the first job."""
        with _without_traceback():
            if not self._uses_conda:
                provenance.require_installed(self.plan.libraries())
            guard.tidy(self.plan)
        self.note_signals()
        if self._workflow.local_exec:
            _lift_idle_rate_limit(self._workflow)
            if not self._workflow.deployment_settings.deployment_method:
                cores, folder = self._workflow.resource_settings.cores, self._workflow.snakemake_tmp_dir
                self._helpers.enter_context(preloaded(self._modules_to_load(), folder, cores))

    def note_signals(self) -> None:
        """So that the jobs which a signal ends are not thought to have lacked memory."""
        if threading.current_thread() is not threading.main_thread():
            return

        def note(number: int, frame: object) -> None:
            self._is_interrupted = True
            if number == signal.SIGINT:
                raise KeyboardInterrupt
            # Snakemake's handler takes a lock, and would hang if this thread held it already.
            threading.Thread(target=snakemakes_handler, args=(number, frame)).start()

        snakemakes_handler: Any = signal.signal(signal.SIGTERM, note)
        if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
            signal.signal(signal.SIGINT, note)

    def _modules_to_load(self) -> dict[str, set[str]]:
        """By script, for the jobs that will run."""
        params = {job.input.get("params") for job in self._workflow.dag.needrun_jobs()}
        modules: dict[str, set[str]] = {}
        for pair in self.plan.every_job():
            if str(self.plan.params(*pair).path) in params:
                stage = self.plan.stage(*pair)
                modules.setdefault(stage.script, set()).update(stage.modules)
        return modules

    def _end(self) -> None:
        """The answers or the cause of a failure are the last thing on the screen."""
        self._helpers.close()
        gc.freeze()  # Or Python would search all of Snakemake for cycles as it exits.
        if not _is_executing(self._workflow):
            return
        scheduler, handlers = self._workflow.scheduler, self._workflow.logger_manager.get_log_handlers()
        display = next(filter(None, (getattr(handler, "display", None) for handler in handlers)), None)
        is_unfinished = scheduler.failed or scheduler.finished_jobs < len(self._workflow.dag)
        with suppress(OSError), chdir(self._folder):
            if is_unfinished and self._is_interrupted:
                print("\nInterrupted. The next build goes on from here.", file=sys.stderr, flush=True)
            elif is_unfinished:
                self._print_causes(display.errors if display else [])
            elif self.plan.params("report", "report").made(REPORT / "report.json"):
                guard.tidy(self.plan)
                self._print_answers()
            elif display:
                print("The targets are built. Run with none to bring the report up to date.")

    def _print_answers(self) -> None:
        answers = artifacts.parse(REPORT / "report.json")["summary"]
        lines = ["", *answers, "", f"Report: {self._folder / REPORT / 'index.html'}"]
        lines += ["Beside it: report.pdf, report.tex and numbers.tex"]
        if names := self.plan.published_files():
            lines.append(f"It publishes your files: {', '.join(names)}")
        text = "\n".join(lines)
        print(text.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding), flush=True)

    def _print_causes(self, snakemakes_errors: list[str]) -> None:
        logs = sorted((log, job.rule.name) for job in self._workflow.scheduler.failed for log in job.log)
        causes = ["\n".join(job_log.cause_of_failure(Path(log), rule)) for log, rule in logs]
        if not causes or not all(causes):
            causes = [*snakemakes_errors, *causes]
        for cause in dict.fromkeys(filter(None, causes)):
            print(f"\n{cause}", file=sys.stderr, flush=True)

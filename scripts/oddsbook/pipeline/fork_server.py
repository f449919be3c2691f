"""One process for each stage imports its code, and forks for each job. It never runs a user's code itself.

Imports are half of a small build's work. A process for each stage keeps other stages' libraries out of a
job's memory. They all end when their standard input closes, as it does if the build is killed.
"""

import gc
import json
import marshal
import os
import runpy
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from oddsbook.pipeline.fork_client import ACCEPTED, SOCKETS_VARIABLE, STANDARD_STREAMS, run_here
from oddsbook.support.paths import SCRIPTS

_SHARED_MODULES = ("oddsbook.results.stored", "oddsbook.pipeline.job", "oddsbook.model.solved")


class Preload(NamedTuple):
    stage: str
    modules: list[str]
    # The descriptor of a socket that is listening already, so that an early job can wait its turn.
    listener: int
    waits_for_a_job: bool


def _fork(work: Callable[[], object]) -> int:
    if child := os.fork():
        return child
    try:
        work()
        os._exit(0)
    except SystemExit as exit:
        print(exit, file=sys.stderr, flush=True)
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(1)


def _reap(*_: object) -> None:
    """Children that were only ignored would not count towards the build's time and memory."""
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def serve(preloads: list[Preload]) -> None:
    on_interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
    for module in _SHARED_MODULES:
        import_module(module)
    servers = []
    while preloads:
        preload = preloads.pop()
        servers.append(_fork(partial(_serve_stage, preload, preloads, on_interrupt)))
        os.close(preload.listener)
    sys.stdin.read()
    # Some may still be importing, and a build that stops early should not wait for that.
    for server in servers:
        os.kill(server, signal.SIGKILL)
        os.waitpid(server, 0)
    os._exit(0)


def _has_job(listener: int) -> bool:
    """Waits for one. False once the build is over."""
    return sys.stdin.fileno() not in select.select([listener, sys.stdin.fileno()], [], [])[0]


def _serve_stage(preload: Preload, others: list[Preload], on_interrupt: Any) -> None:
    for other in others:
        os.close(other.listener)
    if preload.waits_for_a_job and not _has_job(preload.listener):
        return
    runpy.run_path(str(SCRIPTS / f"{preload.stage}.py"))
    for module in preload.modules:
        import_module(module)
    gc.freeze()
    signal.signal(signal.SIGCHLD, _reap)
    with socket.socket(fileno=preload.listener) as listener:
        while _has_job(preload.listener):
            with listener.accept()[0] as connection:
                _fork(partial(_attend, listener, connection, on_interrupt))


def _attend(listener: socket.socket, connection: socket.socket, on_interrupt: Any) -> None:
    """Run one job, and answer with its exit status."""
    listener.close()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    _, streams, _, _ = socket.recv_fds(connection, 1, len(STANDARD_STREAMS))
    with connection.makefile("rb") as request:
        stage, arguments, folder, environment = marshal.load(request)

    def run_job() -> None:
        # The starter ignores Ctrl-C once it is accepted, so the job must heed it by then.
        signal.signal(signal.SIGINT, on_interrupt)
        connection.sendall(ACCEPTED)
        connection.close()
        for stream, place in zip(streams, STANDARD_STREAMS, strict=True):
            os.dup2(stream, place)
            os.close(stream)
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        tempfile.tempdir = None
        run_here(stage, *arguments)

    def kill_if_abandoned() -> None:
        connection.recv(1)
        os.kill(job, signal.SIGKILL)

    job = _fork(run_job)
    threading.Thread(target=kill_if_abandoned, daemon=True).start()
    connection.sendall(bytes([os.waitpid(job, 0)[1] != 0]))


def _launch(modules: Mapping[str, set[str]], folder: Path, cores: int | None) -> "subprocess.Popen[bytes]":
    with ExitStack() as listeners:
        preloads = []
        for script, names in modules.items():
            listener = socket.create_server(f"{folder}/{script}", family=socket.AF_UNIX)
            descriptor = listeners.enter_context(listener).fileno()
            preloads.append(Preload(script, sorted(names), descriptor, waits_for_a_job=cores == 1))
        # If an import fails there, the job meets it again, and says so in its log.
        return subprocess.Popen(
            [sys.executable, SCRIPTS / "preload.py", json.dumps(preloads)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[preload.listener for preload in preloads],
        )


@contextmanager
def preloaded(modules: Mapping[str, set[str]], folder: Path, cores: int | None) -> Iterator[None]:
    """Serves each script, with its modules. The sockets go in `folder`, which only its owner may enter."""
    with ExitStack() as stack:
        # On macOS, some system libraries crash after a fork.
        if sys.platform == "linux":
            with suppress(OSError):
                stack.enter_context(_launch(modules, folder, cores))
                os.environ[SOCKETS_VARIABLE] = str(folder)
        yield

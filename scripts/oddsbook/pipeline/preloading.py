"""Gives a local build its preloaded processes. Without them, every job still runs by itself."""

import json
import os
import socket
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from tempfile import TemporaryDirectory

from oddsbook.pipeline.forking import Preload
from oddsbook.pipeline.plan import Stage
from oddsbook.pipeline.starting import SOCKETS_VARIABLE, host_of
from oddsbook.support.paths import SCRIPTS

# What a stage imports only when it gets there.
_LATE_IMPORTS = {"check": ["scipy.special"], "plot": ["matplotlib.backends.backend_pdf"]}


def _launch(folder: str, stages: Iterable[Stage], cores: int | None) -> "subprocess.Popen[bytes]":
    modules = defaultdict[str, set[str]](set)
    for stage in stages:
        modules[host_of(stage.script)].update(stage.modules, _LATE_IMPORTS.get(stage.script, ()))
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
def preloaded(stages: Iterable[Stage], cores: int | None) -> Iterator[None]:
    with ExitStack() as stack:
        # On macOS, some system libraries crash after a fork.
        if sys.platform == "linux":
            with suppress(OSError):
                # Only its owner can enter the folder, and so reach the sockets.
                folder = stack.enter_context(TemporaryDirectory(prefix="oddsbook-"))
                stack.enter_context(_launch(folder, stages, cores))
                os.environ[SOCKETS_VARIABLE] = folder
        yield

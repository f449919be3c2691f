"""Starts a job: as a fork of its stage's preloaded process, or here if there is none.

Every job imports this module, so it imports little.
"""

import marshal
import os
import runpy
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path

from oddsbook.support.paths import SCRIPTS

# The folder that has a socket for each preloaded stage.
SOCKETS_VARIABLE = "ODDSBOOK_SOCKETS"
STANDARD_STREAMS = [0, 1, 2]
ACCEPTED = b"."


def run_here(stage: str, *arguments: str) -> None:
    sys.argv = [str(SCRIPTS / f"{stage}.py"), *arguments]
    runpy.run_path(sys.argv[0], run_name="__main__")


def _is_accepted(connection: socket.socket, stage: str, arguments: tuple[str, ...]) -> bool:
    with suppress(KeyError, OSError):
        connection.connect(f"{os.environ[SOCKETS_VARIABLE]}/{stage}")
        socket.send_fds(connection, [b"."], STANDARD_STREAMS)
        connection.sendall(marshal.dumps((stage, arguments, str(Path.cwd()), dict(os.environ))))
        return connection.recv(1) == ACCEPTED
    return False


def start(stage: str, *arguments: str) -> None:
    """A forked job gets this process's streams, folder and environment, and is killed if this one is."""
    with socket.socket(socket.AF_UNIX) as connection:
        if _is_accepted(connection, stage, arguments):
            # From now on Ctrl-C reaches the job too, which needs a moment to say so in its log.
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            sys.exit(ord(connection.recv(1) or b"\1"))
    run_here(stage, *arguments)

"""A worker's process, which runs one student's code. It holds no check, target or seed."""

from __future__ import annotations

import io
import os
import sys
import tempfile
import warnings
from pathlib import Path
from typing import IO, NoReturn

from sqcourse.isolation import conveniences, own_modules, sandbox, wire
from sqcourse.isolation.grading_worker import GradingWorker
from sqkit.checking.values import Tree
from sqkit.checking.worker import fresh_namespace

_REPLIES = ("ok", "reraise", "refused")


def serve(incoming: IO[bytes], outgoing: IO[bytes]) -> NoReturn:
    """Lock this process down as the first message says, then answer requests until the end."""
    try:
        null = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(null, descriptor)
        module, folder, *confinement = wire.receive(incoming, trusted=True)
        os.chdir(folder)
        os.environ.update(HOME=folder, TMPDIR=folder, MPLCONFIGDIR=folder)
        tempfile.tempdir = folder
        sys.path.insert(0, folder)
        own_modules.install(Path(folder))

        def send(message: Tree) -> Tree:
            """Send, then serve the judge's requests until it replies."""
            while True:
                outgoing.write(wire.encode(message))
                outgoing.flush()
                received = wire.receive(incoming, trusted=True)
                if received[0] in _REPLIES:
                    return received
                message = worker.handle(received)

        worker = GradingWorker(
            fresh_namespace(module, Path(folder), is_alone=True), send, Path(folder)
        )
        sys.stdin, sys.stdout, sys.stderr = io.StringIO(), worker.output, worker.output
        warnings.simplefilter("ignore")
        unprotected = sandbox.confine(Path(folder), *confinement)
        conveniences.allow_threads()
        conveniences.allow_copying(folder)
        send(unprotected)
    finally:
        os._exit(1)


if __name__ == "__main__":  # outside Linux, each worker is a new interpreter
    serve(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))

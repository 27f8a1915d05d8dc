"""A warm, single-threaded process that forks a worker on request.

It is a new interpreter, so its memory has never held a check, a seed or anybody's work. When its
judge dies, it kills the worker, deletes the scratch folder and exits.
"""

from __future__ import annotations

import gc
import importlib
import os
import signal
import socket
import struct
import sys
from contextlib import suppress
from pathlib import Path

from sqcourse.course import files
from sqcourse.isolation import sandbox, serving

NUMBER = struct.Struct("<i")

# numpy loads these on first use, and notebooks import the rest.
_PRELOADED = ("numpy.random", "numpy.linalg", "numpy.ma", "sqkit.notebook", "statistics")


def main(control: socket.socket, scratch: Path) -> None:
    """Each round: take two pipes and reply with a pid; take a byte and reply with a status."""
    for name in _PRELOADED:
        importlib.import_module(name)
    sandbox.prepare()
    gc.freeze()
    gc.set_threshold(20_000)
    with suppress(OSError):
        while pipes := socket.recv_fds(control, 1, 2)[1]:
            pid = os.fork()
            if not pid:
                control.close()
                os.setsid()
                serving.serve(os.fdopen(pipes[0], "rb"), os.fdopen(pipes[1], "wb"))
            for pipe in pipes:
                os.close(pipe)
            try:
                control.sendall(NUMBER.pack(pid))
                control.recv(1)
            finally:
                for kill in (os.killpg, os.kill):
                    with suppress(OSError):
                        kill(pid, signal.SIGKILL)
                status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
            control.sendall(NUMBER.pack(status))
    files.remove(scratch)


if __name__ == "__main__":
    main(socket.socket(fileno=int(sys.argv[1])), Path(sys.argv[2]))

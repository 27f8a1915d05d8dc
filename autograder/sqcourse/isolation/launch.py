"""Starts and ends workers: by a fork server on Linux, where that is safe, or else afresh."""

from __future__ import annotations

import atexit
import os
import socket
import struct
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import psutil

from sqcourse.course import files
from sqcourse.course.sources import package_folder
from sqkit.checking.verdicts import GraderError

_NUMBER = struct.Struct("<i")
_KEPT_VARIABLES = ("LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONUSERBASE", "HOME", "SYSTEMROOT", "PATH")
KEEP_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(2**25), "MALLOC_MMAP_THRESHOLD_": str(2**24)}
"""Checks free and make many arrays. With these, glibc keeps the pages for the next one."""

_local = threading.local()


@dataclass
class Child:
    """A running worker. `end` kills it, and returns its exit code, or minus its signal."""

    process: psutil.Process
    to_worker: IO[bytes]
    from_worker: IO[bytes]
    end: Callable[[], int]


def _environment() -> dict[str, str]:
    """None of the instructor's other variables, which may hold credentials."""
    roots = [package_folder(name).parent for name in ("sqkit", "sqcourse", "numpy")]
    return {
        **{name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ},
        **dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
        "PYTHONPATH": os.pathsep.join(dict.fromkeys(map(str, roots))),
        "PYTHONHASHSEED": "0",  # so that a regrade walks a set of strings in the same order
        "PYTHONUTF8": "1",
        "MALLOC_ARENA_MAX": "1",  # each further arena would take 64 MB of the address space
        **KEEP_MEMORY,
        "MPLBACKEND": "Agg",
    }


class Launcher:
    """Runs one worker at a time, in a scratch folder of its own."""

    def __init__(self, fork: bool = sys.platform == "linux") -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="sqcourse-")).resolve()
        self.owner, self._fork = os.getpid(), fork
        self._server: subprocess.Popen[bytes] | None = None
        atexit.register(self.close)

    def start(self) -> Child:
        try:
            return self._forked() if self._fork else self._fresh()
        except (OSError, struct.error, psutil.Error) as problem:
            self._close_server()
            raise GraderError(f"A worker could not be started: {problem}") from problem

    def close(self) -> None:
        if os.getpid() == self.owner:
            self._close_server()
            files.remove(self.scratch)

    def _close_server(self) -> None:
        if self._server:
            self._control.close()
            self._server.wait()
            self._server = None
            self.scratch.mkdir(mode=0o700, exist_ok=True)

    def _forked(self) -> Child:
        if self._server is None or self._server.poll() is not None:
            self._control, theirs = socket.socketpair()
            command = [
                "-m",
                "sqcourse.isolation.fork_server",
                str(theirs.fileno()),
                str(self.scratch),
            ]
            with theirs:
                self._server = subprocess.Popen(
                    [sys.executable, *command],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    cwd=self.scratch,
                    env=_environment(),
                    pass_fds=[theirs.fileno()],
                    start_new_session=True,  # it must outlive a killed judge, to clean up
                )
        (their_in, our_out), (our_in, their_out) = os.pipe(), os.pipe()
        streams = os.fdopen(our_out, "wb"), os.fdopen(our_in, "rb")
        try:
            socket.send_fds(self._control, [b"f"], [their_in, their_out])
        finally:
            os.close(their_in)
            os.close(their_out)
        return Child(psutil.Process(self._number()), *streams, self._reap)

    def _number(self) -> int:
        return int(_NUMBER.unpack(self._control.recv(_NUMBER.size))[0])

    def _reap(self) -> int:
        try:
            self._control.sendall(b"k")
            return self._number()
        except (OSError, struct.error) as problem:
            self._close_server()
            raise GraderError("The process that starts workers was killed.") from problem

    def _fresh(self) -> Child:
        child = subprocess.Popen(
            [sys.executable, "-m", "sqcourse.isolation.serving"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=self.scratch,
            env=_environment(),
        )
        process = psutil.Process(child.pid)

        def end() -> int:
            with suppress(psutil.Error):
                for each in [*process.children(recursive=True), process]:
                    each.kill()
            return child.wait()

        assert child.stdin and child.stdout
        return Child(process, child.stdin, child.stdout, end)


def shared_launcher() -> Launcher:
    """This thread's launcher, whose fork server stays warm from one submission to the next."""
    launcher: Launcher | None = getattr(_local, "launcher", None)
    if launcher is None or launcher.owner != os.getpid():
        launcher = _local.launcher = Launcher()
    return launcher

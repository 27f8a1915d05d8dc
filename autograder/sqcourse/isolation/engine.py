"""The judge's end of the isolated engine."""

from __future__ import annotations

import math
import shutil
import signal
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

import psutil

from sqcourse.course import files
from sqcourse.isolation import sandbox, wire
from sqcourse.isolation.launch import Child, Launcher, shared_launcher
from sqcourse.isolation.readable import readable_paths
from sqcourse.isolation.watchdog import ROWS_PER_CREDIT, Watchdog
from sqkit.checking import mistakes
from sqkit.checking.conversation import bad_reply
from sqkit.checking.kernel_engine import out_of_time, write_helpers
from sqkit.checking.loading import Limits
from sqkit.checking.values import Malformed, Tree
from sqkit.checking.verdicts import GraderError, Stopped

SERVING_SLACK = 3
"""A worker's requests may cost the judge this many times the worker's own limit."""

ROOM_MB = 1000
"""A `disk_mb` above this means no limit, and not that so much must be free."""

_readable = lru_cache(maxsize=8)(readable_paths)


class IsolatedEngine:
    """Runs a student's code in a sandboxed worker. Nothing in `private` is ever readable there.

    After the first `start`, `unprotected` lists the guards that this system lacks. No stretch
    goes on past `deadline`, on the monotonic clock. With `needs_sandbox`, code runs in one or
    not at all.
    """

    def __init__(
        self,
        limits: Limits | None = None,
        private: Sequence[Path] = (),
        launcher: Launcher | None = None,
        drop_root: bool = False,
        needs_sandbox: bool = False,
    ) -> None:
        self._needs_sandbox = needs_sandbox
        self.spent, self.deadline = 0.0, math.inf
        self.unprotected: list[str] = []
        self._limits, self._private = limits or Limits(), tuple(private)
        self._launcher = launcher or shared_launcher()
        self._worker: Child | None = None
        self._waits, self._drop_root = 0, drop_root
        self._allowance = 0.0, math.inf

    def start(self, module: str, helpers: Mapping[str, str | bytes]) -> None:
        limits, readable = self._limits, _readable(self._private)
        try:
            self._folder = Path(tempfile.mkdtemp(dir=self._launcher.scratch))
            write_helpers(helpers, self._folder)
        except OSError as problem:
            raise GraderError(f"A worker's folder could not be written: {problem}") from problem
        worker = self._launcher.start()
        setup = [module, str(self._folder), readable, limits.memory_mb, limits.disk_mb]
        try:
            worker.to_worker.write(wire.encode([*setup, self._drop_root]))
            worker.to_worker.flush()
            self.unprotected = wire.receive(worker.from_worker)  # no student code has run yet
        except (EOFError, OSError) as problem:
            raise GraderError(
                f"A worker died as it started, with status {worker.end()}."
            ) from problem
        given = sum(map(len, helpers.values()))
        self._worker, self._watchdog = worker, Watchdog(worker.process, self._folder, limits, given)
        if self._needs_sandbox and set(self.unprotected) & set(sandbox.OPEN_TO_CHEATING):
            self.stop()
            lacking = "Landlock" if sandbox.FILES in self.unprotected else "seccomp"
            raise GraderError(
                f"This machine has no {lacking}, so students' code could read the seed or change "
                "the marks. It was not run. Grade on Linux 5.13 or later, with Landlock and "
                "libseccomp. If you trust all the work, set allow_unprotected = true under "
                "[course] in course.toml, or pass --allow-unprotected to `sqcourse score`."
            )

    def stop(self) -> None:
        self._end()

    def require_room(self) -> None:
        """A check that fails on a full disk says nothing of the work."""
        folder = self._launcher.scratch.parent
        if shutil.disk_usage(folder).free < min(self._limits.disk_mb, ROOM_MB) * 2**20:
            raise GraderError(f"{folder} is nearly full. Free some space, and grade again.")

    def _end(self) -> int:
        worker, self._worker = self._worker, None
        if worker is None:
            return 0
        self._watchdog.close()
        status = worker.end()
        for stream in (worker.to_worker, worker.from_worker):
            with suppress(OSError):
                stream.close()
        with suppress(OSError, RecursionError):
            files.remove(self._folder)
        return status

    @contextmanager
    def limit(self, seconds: float) -> Iterator[None]:
        watchdog = self._watchdog
        watchdog.deadline = self.deadline
        before, serving = watchdog.allow(seconds), time.thread_time()
        self._allowance = serving, seconds
        try:
            yield
        finally:
            served = (time.thread_time() - serving) / SERVING_SLACK
            self.spent += max(watchdog.allow(None) - before, served)
            self._allowance = 0.0, math.inf

    def exchange(self, request: Tree, serve: Callable[[Tree], Tree]) -> Tree:
        message = self._round_trip(request)
        while type(message) is list and message and type(message[0]) is str and message[0] == "use":
            since, seconds = self._allowance
            if self._waits % 16 == 0 and time.thread_time() - since > SERVING_SLACK * seconds:
                self._death: Exception = out_of_time(seconds)
                self._end()
                raise self._death
            reply = serve(message)
            self._watchdog.served += 1 + _rows(reply) / ROWS_PER_CREDIT
            message = self._round_trip(reply)
        return message

    def _round_trip(self, message: Tree) -> Tree:
        if self._worker is None:
            raise self._death
        data = wire.encode(message)
        self._waits += 1
        self._watchdog.waiting = self._waits
        try:
            self._worker.to_worker.write(data)
            self._worker.to_worker.flush()
            return wire.receive(self._worker.from_worker)
        except Malformed as problem:
            self._death = bad_reply(problem)
            self._end()
        except (EOFError, OSError):
            self._watchdog.waiting = 0
            had_ended = _has_ended(self._worker.process)
            status = self._end()
            self._death = self._watchdog.verdict or _died(status, had_ended)
        finally:
            self._watchdog.waiting = 0
        raise self._death


def _rows(reply: Tree) -> int:
    """How many stored rows a reply hands to the worker."""
    value = reply[1]
    return len(value[1]) if type(value) is list and value[0] == "Sample" else 0


def _has_ended(process: psutil.Process) -> bool:
    """A process closes its pipes a moment before it is seen to end."""
    with suppress(psutil.Error):
        for _ in range(1000):
            if process.status() == psutil.STATUS_ZOMBIE:
                return True
            time.sleep(0.002)
        return False
    return True


def _died(status: int, had_ended: bool) -> Stopped | GraderError:
    if not had_ended:
        return Stopped("Your code closed its connection to the check.", mistakes.EXITED)
    if status >= 0:
        return Stopped(f"Your code ended the process, with exit code {status}.", mistakes.EXITED)
    if -status in sandbox.outside_signals():
        return GraderError(
            "A worker was killed from outside, perhaps for memory. Grade this again."
        )
    cause = signal.strsignal(-status) or f"signal {-status}"
    return Stopped(f"Your code crashed the process: {cause.lower()}.", mistakes.EXITED)

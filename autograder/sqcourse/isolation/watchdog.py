"""Kills a worker that passes a limit. A busy machine slows a worker, but charges it nothing."""

from __future__ import annotations

import math
import os
import stat
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from sqkit.checking import mistakes
from sqkit.checking.kernel_engine import PATIENCE, out_of_time
from sqkit.checking.loading import Limits
from sqkit.checking.verdicts import GraderError, Stopped

TICK = 0.05

CREDIT = 0.02
"""Seconds added for each call to an oracle, so that slow work outlasts an endless loop."""

ROWS_PER_CREDIT = 50
"""A sample earns a further credit for this many rows, which an answer may visit one by one."""

BACKSTOP = 30
"""Wall time, as a multiple of the limit, after which the machine is at fault. No mark is given."""

STALL = 2
"""Seconds with no CPU, after which a worker is asleep. Windows calls every process running."""

MAX_FILES = 2000


class Watchdog:
    """Watches one worker from a thread. `verdict` says why, once it has killed it."""

    def __init__(self, process: psutil.Process, scratch: Path, limits: Limits, given: int) -> None:
        """`given` bytes were put in `scratch` for the worker, and are not charged to it."""
        self.verdict: Exception | None = None
        self.waiting = 0
        """While the judge waits for the worker, a number that differs for each wait."""
        self.served = 0.0
        """How many credits the worker's requests to oracles have earned in this stretch."""
        self.deadline = math.inf
        """When the stretch must end, on the monotonic clock, however busy the machine is."""
        self._process, self._scratch, self._limits = process, scratch, limits
        self._given, self._baseline = given, process.memory_info().rss
        self._cpu = self._asleep = 0.0
        self._allowance: tuple[float, float] | None = None
        self._ticks = 0
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def spent(self) -> float:
        """CPU time, with the time that the worker slept while it owed a reply."""
        with suppress(psutil.Error):
            times = self._process.cpu_times()
            self._cpu = times.user + times.system + times.children_user + times.children_system
        return self._cpu + self._asleep

    def allow(self, seconds: float | None) -> float:
        """Start a stretch of `seconds`, or end one. Returns the time spent so far."""
        spent, self._ticks, self.served = self.spent(), 0, 0
        self._allowance = None if seconds is None else (spent, seconds)
        return spent

    def close(self) -> None:
        self._done.set()
        self._thread.join()

    def _watch(self) -> None:
        before, stalled = (0, 0.0), 0
        while not self._done.wait(TICK):
            with suppress(psutil.Error):
                self.spent()
                now = (self.waiting, self._cpu)
                stalled = stalled + 1 if now == before and self.waiting else 0
                if stalled and self._is_idle(stalled):
                    self._asleep += TICK
                before, self._ticks = now, self._ticks + 1
                if verdict := self._breach():
                    self.verdict = verdict
                    self._process.kill()
                    return

    def _is_idle(self, stalled: int) -> bool:
        status = self._process.status()
        if status == psutil.STATUS_RUNNING:
            return stalled * TICK > STALL
        return status not in (psutil.STATUS_DISK_SLEEP, psutil.STATUS_STOPPED)

    def _breach(self) -> Exception | None:
        limits, allowance = self._limits, self._allowance
        if self._process.memory_info().rss - self._baseline > limits.memory_mb * 2**20:
            return Stopped(f"Your code used over {limits.memory_mb:g} MB.", mistakes.OUT_OF_MEMORY)
        if self._is_disk_full():
            message = f"Your code wrote over {limits.disk_mb:g} MB, or {MAX_FILES:,} files."
            return Stopped(message, mistakes.FORBIDDEN)
        if allowance is None:
            return None
        start, seconds = allowance
        earned = min(seconds + self.served * CREDIT, seconds * PATIENCE)
        if self._cpu + self._asleep - start > earned:
            return out_of_time(earned)
        if time.monotonic() > self.deadline:
            return Stopped("The time for all the checks together ran short.", mistakes.TOO_SLOW)
        if self._ticks * TICK > BACKSTOP * max(earned, 2):
            return GraderError("The machine was too busy to finish a check. Grade this again.")
        return None

    def _is_disk_full(self) -> bool:
        size = count = 0
        with suppress(OSError, RecursionError):
            for parent, folders, names in os.walk(self._scratch):
                count += len(folders) + len(names)
                if count > MAX_FILES or parent.count(os.sep) > 60:
                    return True
                size += sum(Path(parent, name).lstat().st_size for name in names)
        return size + self._nameless() - self._given > self._limits.disk_mb * 2**20

    def _nameless(self) -> int:
        """The bytes in files that the worker holds open, and that no folder lists."""
        sizes = {}
        with suppress(OSError), os.scandir(f"/proc/{self._process.pid}/fd") as entries:
            for entry in entries:
                with suppress(OSError):
                    file = entry.stat()
                    if stat.S_ISREG(file.st_mode) and not file.st_nlink:
                        sizes[file.st_ino] = file.st_size
        return sum(sizes.values())

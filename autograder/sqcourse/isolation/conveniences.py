"""Lets harmless calls work in a worker, where the sandbox would refuse how they are made."""

from __future__ import annotations

import multiprocessing.context
import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

THREAD_STACK = 2 * 2**20
"""Each thread's stack counts against the limit on memory."""


def allow_threads() -> None:
    """`ThreadPool` asks for a lock between processes, which would be a file in /dev/shm."""
    threading.stack_size(THREAD_STACK)
    for name in ("Lock", "RLock", "Semaphore", "Event"):
        setattr(multiprocessing.context.BaseContext, name, staticmethod(getattr(threading, name)))


def allow_copying(scratch: str) -> None:
    """`shutil.copy` sets a mode and times. No guard can tie that to a folder, so it is skipped."""

    def skipped_inside(function: Callable[..., None]) -> Callable[..., None]:
        def call(path: Any, *args: Any, **keywords: Any) -> None:
            real = "" if isinstance(path, int) else os.path.realpath(os.fsdecode(path))
            if not (real + os.sep).startswith(scratch + os.sep) or not Path(real).exists():
                function(path, *args, **keywords)

        return call

    for name in ("chmod", "utime"):
        setattr(os, name, skipped_inside(getattr(os, name)))

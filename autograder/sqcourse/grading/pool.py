"""Runs jobs on this machine's cores or on a Dask cluster, a few at a time."""

from __future__ import annotations

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar

from sqcourse.course import CourseError
from sqcourse.isolation.launch import KEEP_MEMORY

Job = TypeVar("Job")
Result = TypeVar("Result")


def cores() -> int:
    """How many this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _begin_process(started: Any, pin: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(20_000)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if pin:
        # A judge and its worker take turns, so on one core they never wait for another to wake.
        with started.get_lock():
            started.value += 1
            allowed = sorted(os.sched_getaffinity(0))
            os.sched_setaffinity(0, {allowed[started.value % len(allowed)]})


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


@contextmanager
def _processes(count: int) -> Iterator[tuple[Executor, int]]:
    for name, value in {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", **KEEP_MEMORY}.items():
        os.environ.setdefault(name, value)
    context = multiprocessing.get_context("spawn")
    pin = hasattr(os, "sched_setaffinity") and count % cores() == 0
    others = set(multiprocessing.active_children())
    executor = ProcessPoolExecutor(count, context, _begin_process, (context.Value("i", 0), pin))
    try:
        yield executor, count
    except BaseException:
        for child in set(multiprocessing.active_children()) - others:
            child.kill()
        raise
    finally:
        executor.shutdown(cancel_futures=True)


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Executor, int]]:
    try:
        from distributed import Client
    except ImportError:
        raise CourseError('--scheduler needs Dask: install the extra, as ".[dask]".') from None
    connect: Any = Client
    try:
        client = connect(address, timeout=15, set_as_default=False)
    except (OSError, ValueError) as problem:
        raise CourseError(f"No Dask scheduler answers at {address}: {problem}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=60)
        except TimeoutError:
            raise CourseError(f"The scheduler at {address} has no workers.") from None
        yield client.get_executor(pure=False), max(sum(client.nthreads().values()), 2)


def run(
    function: Callable[[Job], Result], jobs: Iterable[Job], count: int, scheduler: str | None = None
) -> Iterator[tuple[Job, Result | BaseException]]:
    """Each job with its result, or what it raised, as they finish. Jobs are read only as needed.

    If a process dies, the jobs that were under way run again one at a time, so that only the one
    that caused it is lost.
    """
    waiting = iter(jobs)
    while True:
        lost: list[Job] = []
        with _cluster(scheduler) if scheduler else _processes(count) as (executor, width):
            yield from _drain(executor, function, waiting, 2 * width, lost)
        if not lost:
            return
        for job in lost:
            with _processes(1) as (executor, _):
                future = executor.submit(function, job)
                yield job, future.exception() or future.result()


def _drain(
    executor: Executor,
    function: Callable[[Job], Result],
    waiting: Iterator[Job],
    window: int,
    lost: list[Job],
) -> Iterator[tuple[Job, Result | BaseException]]:
    running: dict[Future[Result], Job] = {}
    while True:
        room = 0 if lost else window - len(running)
        for job in islice(waiting, room):
            try:
                running[executor.submit(function, job)] = job
            except BrokenProcessPool:
                lost.append(job)
        if not running:
            return
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            job = running.pop(future)
            if future.cancelled():
                yield job, CourseError("The cluster dropped this job.")
            elif isinstance(future.exception(), BrokenProcessPool):
                lost.append(job)
            else:
                yield job, future.exception() or future.result()

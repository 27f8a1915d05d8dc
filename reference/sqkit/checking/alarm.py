"""Stops code that runs in this process, on any system and in any thread."""

import ctypes
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from sqkit.checking.worker import Abort

_AGAIN = 0.05  # seconds; a bare `except:` may swallow the first


def alarm(seconds: float, is_cpu: bool, ring: Callable[[], bool]) -> AbstractContextManager[None]:
    """Once this much time has passed, keep raising `Abort` here whenever `ring` returns True."""
    if hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread():
        return _by_signal(seconds, is_cpu, ring)
    clock, thread = time.process_time if is_cpu else time.monotonic, threading.get_ident()
    end = clock() + seconds

    def look() -> None:
        if clock() >= end and ring():
            inject = ctypes.pythonapi.PyThreadState_SetAsyncExc
            inject(ctypes.c_ulong(thread), ctypes.py_object(Abort))

    return every(_AGAIN, look)


@contextmanager
def _by_signal(seconds: float, is_cpu: bool, ring: Callable[[], bool]) -> Iterator[None]:
    """Unlike a thread, a signal also ends a long sleep or a huge power."""

    def rung(*_: object) -> None:
        if ring():
            raise Abort

    timer = signal.ITIMER_PROF if is_cpu else signal.ITIMER_REAL
    number = signal.SIGPROF if is_cpu else signal.SIGALRM
    handler = signal.signal(number, rung)
    before = signal.setitimer(timer, seconds, _AGAIN)
    try:
        yield
    finally:
        signal.setitimer(timer, *before)
        signal.signal(number, handler)


@contextmanager
def every(seconds: float, action: Callable[[], None]) -> Iterator[None]:
    """Meanwhile, call `action` at this interval, from another thread."""
    done = threading.Event()

    def repeat() -> None:
        while not done.wait(seconds):
            action()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()

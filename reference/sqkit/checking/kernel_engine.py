"""The kernel engine: the student's code runs in the check's own process, with no protection."""

import io
import sys
import tempfile
import time
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np

from sqkit.checking import mistakes
from sqkit.checking.alarm import alarm
from sqkit.checking.values import Tree
from sqkit.checking.verdicts import Stopped
from sqkit.checking.worker import Abort, Worker, fresh_namespace

PATIENCE = 3
"""Code that is still calling its oracles may run for up to this many times the limit."""

IN_PROCESS_SLACK = PATIENCE + 1
"""Here the clock also counts the check's own work, so it allows this many times the limit."""


def out_of_time(seconds: float, is_cpu: bool = True) -> Stopped:
    """The failure for code that outran its time."""
    message = f"Your code was stopped after {seconds:.3g} s{' of CPU time' * is_cpu}."
    return Stopped(message, mistakes.TOO_SLOW)


def write_helpers(helpers: Mapping[str, str | bytes], folder: Path) -> None:
    """Put modules and their data where a student's code can import them."""
    for name, content in helpers.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        data = content.encode(errors="replace") if isinstance(content, str) else content
        (folder / name).write_bytes(data)


@contextmanager
def importable(helpers: Mapping[str, str | bytes]) -> Iterator[Path]:
    """A temporary folder of these files, whose modules can be imported only meanwhile."""
    before = sys.path
    with tempfile.TemporaryDirectory() as folder:
        write_helpers(helpers, Path(folder))
        sys.path = [folder, *before]
        try:
            yield Path(folder)
        finally:
            sys.path = before
            for name, module in list(sys.modules.items()):
                if str(getattr(module, "__dict__", {}).get("__file__")).startswith(folder):
                    del sys.modules[name]


def _copied(tree: Tree) -> Tree:
    if type(tree) is list:
        return [part if type(part) is float else _copied(part) for part in tree]
    return tree.copy() if type(tree) is np.ndarray else tree


class KernelEngine:
    """Runs submitted work in a fresh namespace, or checks a live notebook's `namespace`.

    `at_home`, someone is waiting, so a limit is of time on the clock, with no slack. There,
    `deprecations` has the place of each deprecation warning from the student's code.
    """

    worker_class: type[Worker] = Worker

    def __init__(self, namespace: dict[str, Any] | None = None, at_home: bool = False) -> None:
        self.spent, self.live = 0.0, namespace
        self.deprecations: dict[str, str] = {}
        self._at_home, self._cleanup = at_home, ExitStack()
        self._servers: list[Callable[[Tree], Tree]] = []
        self._aborted: BaseException | None = None

    def start(self, module: str, helpers: Mapping[str, str | bytes]) -> None:
        folder = self._folder = (
            self._cleanup.enter_context(importable(helpers)) if helpers else None
        )
        self._cleanup.callback(sys.modules.__setitem__, "__main__", sys.modules["__main__"])
        namespace = fresh_namespace(module, folder, True) if self.live is None else self.live
        self._worker = self.worker_class(namespace, self._to_judge, folder)

    def stop(self) -> None:
        self._cleanup.close()

    @contextmanager
    def limit(self, seconds: float) -> Iterator[None]:
        """Silence the student's code, and stop it after `seconds`."""
        started, self._aborted = time.process_time(), None
        with ExitStack() as stack:
            stack.enter_context(redirect_stdout(self._worker.output))
            stack.enter_context(redirect_stderr(self._worker.output))
            stack.enter_context(warnings.catch_warnings())
            stack.enter_context(np.errstate(**np.geterr()))
            stack.callback(setattr, sys, "stdin", sys.stdin)
            sys.stdin = io.StringIO()
            warnings.simplefilter("ignore")
            if self._at_home:
                warnings.showwarning = self._note_deprecation
                for kind in (DeprecationWarning, FutureWarning):
                    warnings.simplefilter("default", kind)
            allowed = seconds if self._at_home else seconds * IN_PROCESS_SLACK
            try:
                with alarm(allowed, not self._at_home, lambda: self._interrupts(seconds)):
                    yield
            except Abort:  # from another thread, it can arrive just after the student's code ends
                raise out_of_time(seconds, not self._at_home) from None
            finally:
                self.spent += (time.process_time() - started) / IN_PROCESS_SLACK

    def _note_deprecation(self, *details: Any, **_: Any) -> None:
        message, _kind, file, line = details[:4]
        for frame, _line in traceback.walk_stack(None):
            if frame.f_code.co_filename == file and (place := self._worker.place(frame)):
                self.deprecations.setdefault(str(message), f"{place}, line {line}")
                return

    def _interrupts(self, seconds: float) -> bool:
        if self._servers:
            self._aborted = self._aborted or out_of_time(seconds, not self._at_home)
        return bool(self._servers)

    def exchange(self, request: Tree, serve: Callable[[Tree], Tree]) -> Tree:
        depth, reply = len(self._servers), None
        try:
            self._servers.append(serve)
            reply = _copied(self._worker.handle(_copied(request)))
        except Abort:
            pass
        finally:
            del self._servers[depth:]
        if self._aborted:
            raise self._aborted
        return reply

    def _to_judge(self, request: Tree) -> Tree:
        # Whatever goes wrong in the check is kept, so that a bare `except:` cannot swallow it.
        if not self._aborted:
            try:
                return _copied(self._servers[-1](_copied(request)))
            except Exception as problem:
                self._aborted = problem
        raise Abort

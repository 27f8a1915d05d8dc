"""Imports a student's own modules as their notebook is run: with no annotation evaluated."""

import sys
from collections.abc import Callable, Mapping
from importlib.machinery import FileFinder, SourceFileLoader
from pathlib import Path
from types import CodeType

from sqcourse.isolation.grading_worker import GradingWorker
from sqkit.checking.kernel_engine import KernelEngine
from sqkit.checking.worker import NO_ANNOTATIONS


class _OwnLoader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        code: CodeType = compile(self.get_data(self.path), self.path, "exec", NO_ANNOTATIONS, True)
        return code


def install(folder: Path) -> Callable[[], None]:
    """Returns what undoes it."""

    def finder(path: str) -> FileFinder:
        if not (Path(path).absolute().is_relative_to(folder) and Path(path).is_dir()):
            raise ImportError
        return FileFinder(path, (_OwnLoader, [".py"]))

    sys.path_hooks.insert(0, finder)
    return lambda: sys.path_hooks.remove(finder)


class GradingKernelEngine(KernelEngine):
    worker_class = GradingWorker

    def start(self, module: str, helpers: Mapping[str, str | bytes]) -> None:
        super().start(module, helpers)
        if self._folder:
            self._cleanup.callback(install(self._folder))

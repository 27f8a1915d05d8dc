"""The self-checks. The notebook and pytest both run them here, so that they say the same."""

import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from sqkit.checking import mistakes
from sqkit.checking.alarm import every
from sqkit.checking.declare import Check, Task
from sqkit.checking.judge import PUBLIC_SEED, Judge, failed
from sqkit.checking.kernel_engine import KernelEngine
from sqkit.checking.loading import Limits, Loader
from sqkit.checking.verdicts import CheckResult, Failure, GraderError
from sqkit.reading.work import Work

PULSE = 2.5
"""Seconds between signs of life."""


class HomeJudge(Judge):
    """For a student's self-checks, where a fault in one check should not hide the others.

    `slowest` has the CPU time of each task's slowest check that passed. With `work` None, the
    engine has a live notebook's functions. `say` hears of a check that takes long.
    """

    def __init__(
        self,
        engine: KernelEngine,
        work: Work | None,
        seed: str = PUBLIC_SEED,
        limits: Limits | None = None,
        say: Callable[[str], None] = lambda line: None,
    ) -> None:
        super().__init__(engine, work, seed, limits)
        self.slowest: dict[str, float] = {}
        self.deprecations = engine.deprecations
        self._say = say
        self._stopped: dict[tuple[Loader, str], CheckResult] = {}

    def run_some(self, checks: Sequence[Check], names: Collection[str]) -> list[CheckResult]:
        """The named checks' verdicts. The tasks that they call are checked too, for the blame."""
        chosen = {check.task for check in checks if check.name in names}
        called = {name for task in chosen for name in self._reaches(task) - {task}}
        needed = [check for check in checks if check.name in names or check.task in called]
        needed.sort(key=lambda check: check.task not in called)
        results = {result.name: result for result in self.run(needed)}
        self.slowest = {task: used for task, used in self.slowest.items() if task in chosen}
        return [results[check.name] for check in checks if check.name in names]

    def _one(self, check: Check, seconds: float) -> CheckResult:
        """Code that had to be stopped is not run again, so an endless loop is waited for once."""
        blank = CheckResult(check.name, check.task, check.kind, check.label, 0, passed=False)
        for task in sorted(self._reaches(check.task), key=lambda name: name != check.task):
            if stopped := self._stopped.get((self._loader, task)):
                if task == check.task:
                    return replace(stopped, name=check.name, kind=check.kind, label=check.label)
                why = f"This task calls {task}, which had to be stopped. Start there."
                return failed(blank, Failure(why, mistakes.TOO_SLOW))
        began = time.monotonic()

        def pulse() -> None:
            so_far = f"{time.monotonic() - began:.0f} s so far; the limit is {seconds:g} s"
            self._say(f"Still checking {check.task}: {so_far}.")

        try:
            with every(PULSE, pulse):
                with suppress(Failure):  # it is raised again below, where it fails the check
                    self._loader.load()
                began, started = time.monotonic(), time.thread_time()
                result = super()._one(check, seconds)
        except GraderError as fault:
            return failed(blank, Failure(str(fault), mistakes.NOT_JUDGED))
        if result.mistake == mistakes.TOO_SLOW.name:
            self._stopped[self._loader, check.task] = result
        used = (time.thread_time() - started) * result.passed
        self.slowest[check.task] = max(self.slowest.get(check.task, 0), used)
        return result


def is_optional(result: CheckResult, tasks: Sequence[Task]) -> bool:
    """Whether a check failed only because a task for extra credit is not attempted."""
    extra = any(task.extra_credit for task in tasks if task.name == result.task)
    return extra and result.mistake == mistakes.NOT_ATTEMPTED.name

"""Groups failed checks by their cause, so that a page tells each cause once."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from sqkit.checking import mistakes
from sqkit.checking.text import crash_site
from sqkit.checking.usage import SLACK
from sqkit.checking.verdicts import CheckResult, Mistake, Sweep

GENERAL = {each.name for each in vars(mistakes).values() if isinstance(each, Mistake)}
"""Mistakes whose name says nothing of the cause, which may differ from task to task."""


@dataclass
class Cause:
    checks: list[CheckResult] = field(default_factory=list)

    @property
    def tasks(self) -> list[str]:
        return list(dict.fromkeys(check.task for check in self.checks))

    @property
    def example(self) -> CheckResult:
        """Of the first task's checks, one that has a picture, if any has."""
        own = [check for check in self.checks if check.task == self.tasks[0]]
        return next((check for check in own if check.picture or worst_sweep(check)), own[0])


def worst_sweep(check: CheckResult) -> Sweep | None:
    """The one that goes furthest over its budget, if any goes over."""

    def excess(sweep: Sweep) -> float:
        pairs = zip(sweep.used, sweep.budget, strict=True)
        return max(used / budget if budget else used * 2 for used, budget in pairs)

    return max((each for each in check.sweeps if excess(each) > SLACK), key=excess, default=None)


def of(results: Iterable[CheckResult]) -> list[Cause]:
    """In the order of their first checks."""
    found: dict[object, Cause] = {}
    for result in results:
        if not result.passed:
            found.setdefault(_key(result), Cause()).checks.append(result)
    return list(found.values())


def _key(result: CheckResult) -> object:
    if site := crash_site(result):
        return site
    if not result.mistake:
        return result.task, result.message
    return result.mistake, result.hint, result.task if result.mistake in GENERAL else ""

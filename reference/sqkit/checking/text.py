"""Verdicts as plain text, task by task."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable

from sqkit.checking.verdicts import CheckResult


def by_task(results: Iterable[CheckResult]) -> dict[str, list[CheckResult]]:
    """The results of each task, in the order that the tasks first appear."""
    tasks: dict[str, list[CheckResult]] = {}
    for result in results:
        tasks.setdefault(result.task, []).append(result)
    return tasks


def describe(result: CheckResult) -> str:
    """One check's label, and what it found."""
    text = f"{'✓' if result.passed else '✗'} {result.label}"
    if result.message:
        text += "\n" + textwrap.indent(result.message, "  ")
    if result.output.strip():
        text += "\n  Your code printed:\n" + textwrap.indent(result.output.rstrip(), "    | ")
    return text


def report(results: Iterable[CheckResult]) -> str:
    """Every task's marks and checks. A message that only repeats the last one is left out."""
    lines = []
    for task, checks in by_task(results).items():
        if any(check.points for check in checks):
            score, most = sum(c.score for c in checks), sum(c.points for c in checks)
            lines.append(f"{task}   {score:g}/{most:g}")
        else:
            lines.append(f"{task}   {sum(c.passed for c in checks)} of {len(checks)} checks pass")
        previous = None
        for check in checks:
            repeats = not check.passed and check.message == previous
            lines.append(textwrap.indent(f"✗ {check.label}" if repeats else describe(check), "  "))
            previous = check.message
    return "\n".join(lines)


def unchecked(task: str) -> str:
    return f"{task} has no public check. Try it on instances of your own."

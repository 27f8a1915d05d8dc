"""Verdicts as plain text, task by task."""

import re
import textwrap
from collections.abc import Iterable
from dataclasses import replace

from sqkit.checking.verdicts import CheckResult

# The class of the error, and the innermost of the student's lines.
_CRASH = re.compile(r"(?ms)^Your code raised (\w+).*^(  [^\n]*, line \d+, in [^\n]*)")


def by_task(results: Iterable[CheckResult]) -> dict[str, list[CheckResult]]:
    """The results of each task, in the order that the tasks first appear."""
    tasks: dict[str, list[CheckResult]] = {}
    for result in results:
        tasks.setdefault(result.task, []).append(result)
    return tasks


def describe(result: CheckResult) -> str:
    """One check's label, and what it found."""
    text = f"{'✓' if result.passed else '✗'} {result.label}"
    for said in filter(None, [result.message, result.remark]):
        text += "\n" + textwrap.indent(said, "  ")
    if result.output.strip():
        text += "\n  Your code printed:\n" + textwrap.indent(result.output.rstrip(), "    | ")
    return text


def crash_site(result: CheckResult) -> tuple[str, ...]:
    """A crash is the same on any instance and in any task, if one line raises the same error."""
    return crash.groups() if (crash := _CRASH.search(result.message)) else ()


def repeats(results: Iterable[CheckResult]) -> dict[str, CheckResult]:
    """By name, each failure that only repeats an earlier one, with that one."""
    first: dict[tuple[str, ...], CheckResult] = {}
    found = {}
    for result in (each for each in results if not each.passed):
        cause = crash_site(result) or (result.task, result.message)
        if first.setdefault(cause, result) is not result:
            found[result.name] = first[cause]
    return found


def blame(result: CheckResult) -> str:
    """The line that says which task to mend first, if there is one."""
    return "".join(re.findall(r"(?m)^This task calls .*", result.message)[-1:])


def report(results: Iterable[CheckResult]) -> str:
    """Every task's marks and checks. Each cause of failure is given once."""
    lines, tasks = [], by_task(results)
    repeated = repeats(check for checks in tasks.values() for check in checks)
    for task, checks in tasks.items():
        if any(check.points for check in checks):
            score, most = sum(c.score for c in checks), sum(c.points for c in checks)
            lines.append(f"{task}   {score:g}/{most:g}")
        else:
            lines.append(f"{task}   {sum(c.passed for c in checks)} of {len(checks)} checks pass")
        previous = None
        for check in checks:
            first = repeated.get(check.name)
            if first:
                where = "above" if first.task == task else f"in {first.task}"
                note = f"For the same reason as {where}. {blame(check) * (first.task != task)}"
                check = replace(check, message=note.strip() * (first is not previous), output="")
            lines.append(textwrap.indent(describe(check), "  "))
            previous = first or check
    return "\n".join(lines)


def unchecked(task: str) -> str:
    return f"{task} has no public check. Try it on instances of your own."

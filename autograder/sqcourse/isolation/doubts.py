"""Tells marks that may have been lost to the grader's rules from those lost to a wrong answer."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec

from sqcourse.isolation import newer_syntax
from sqkit.checking import mistakes
from sqkit.checking.text import by_task
from sqkit.checking.verdicts import CheckResult
from sqkit.reading.work import Work

_PACKAGE = r"No module named '(\w+)"

# What a message shows, and how to say it. A group's text fills the braces.
_CAUSES = {
    _PACKAGE: "the package {}, which the grader lacks. If you install it, grade again",
    r"Your code was stopped after|Loading your work took|The time for all": "the time limit",
    r"raised MemoryError|Your code used over": "the limit on memory",
    r"raised SampleTooLarge: \S+ rows": "a sample that is too large to list",
    r"Your code wrote over|\[Errno (?:18|24|27|28|122)\]": "the limits on files",
    r"raised (?:PermissionError|URLError|gaierror)|can't start new thread": (
        "something that the sandbox forbids: a process, the network or a file"
    ),
    r"raised FileNotFoundError|cannot %run": "a file that the grader does not have",
    r"module '(?!sqkit)([\w.]+)' has no attribute|cannot import name \S+ from '(?!sqkit)([\w.]+)": (
        "a name that the grader's version of {} lacks"
    ),
    r"was removed in|was (?:a )?deprecated|only 0-dimensional arrays can be|Unable to avoid copy"
    r"|Python integer \S+ out of bounds for|truth value of an empty array"
    r"|'numpy\.\w+' object has no attribute '(?:ptp|tostring)'": (
        "an error that another version of numpy would not raise"
    ),
    r"Your code crashed the process": "a crash of the process itself",
}
_NEVER_RAN = [
    each.name
    for each in (mistakes.CRASH, mistakes.BROKEN_CELL, mistakes.MISSING, mistakes.NOT_ATTEMPTED)
]


def doubts(
    work: Work, results: Sequence[CheckResult], obstacles: Callable[[str], list[str]]
) -> tuple[list[str], list[str]]:
    """A sentence for each cause, and the packages whose arrival would be worth a regrade.

    `results` include the public checks of the tasks that passed only at home.
    """
    tasks: dict[str, list[str]] = {}
    at_home = passed_only_at_home(work, [each for each in results if each.public])
    lacked: set[str] = set()
    for task, checks in by_task(each for each in results if not each.public).items():
        if failures := [each.message for each in checks if not each.passed]:
            crashed = any(each.mistake in _NEVER_RAN for each in checks)
            text = "\n".join(failures + obstacles(task) * crashed)
            lacked.update(name for name in re.findall(_PACKAGE, text) if not is_installed(name))
            causes = list(_causes(text))
            if not causes and task in at_home:
                causes.append(
                    "code that ran at home, by its saved check, and fails that check here"
                )
            for cause in causes:
                tasks.setdefault(cause, []).append(task)
    found = [f"{', '.join(names)} lost marks to {cause}." for cause, names in tasks.items()]
    return found, sorted(lacked)


def is_installed(package: str) -> bool:
    try:
        return find_spec(package) is not None
    except (ImportError, ValueError):
        return False


def _causes(text: str) -> Iterator[str]:
    if python := newer_syntax.needed(text):
        yield f"code that needs {python}"
    for pattern, cause in _CAUSES.items():
        if found := re.search(pattern, text):
            yield cause.format(next(filter(None, found.groups()), "")[:60])


def passed_only_at_home(work: Work, results: Sequence[CheckResult]) -> set[str]:
    """The tasks that fail one of these checks, and whose saved self-check passed."""
    failed = {each.task for each in results if not each.passed}
    return {task for task in failed if _passed_at_home(work, task)}


def _passed_at_home(work: Work, task: str) -> bool:
    cells = (work.cells[each.cell] for each in work.self_checks(task) if each.cell is not None)
    return any(re.search(rf"{task}   (\d+) of \1 checks", c.get("printed", "")) for c in cells)

"""What a hidden test cell calls when nbgrader's stock executor runs the notebook."""

from __future__ import annotations

import os
import sys
from pathlib import Path

import msgspec

from sqcourse.course import Course
from sqcourse.isolation.judging import Grading
from sqcourse.isolation.own_modules import GradingKernelEngine
from sqkit.checking.text import describe
from sqkit.checking.verdicts import CheckResult
from sqkit.notebook import ChecksFailed

VERDICT = "application/vnd.sqcourse.verdict+json"
ROOT_VARIABLE = "SQCOURSE_ROOT"

_results: dict[str, CheckResult] = {}
_faulty: set[str] = set()


def grade(assignment: str, name: str) -> None:
    """Show one hidden check's verdict on the calling notebook. It returns and warns of nothing.

    A task's first cell runs all of its checks, since their marks depend on each other.
    """
    from IPython.display import publish_display_data

    here = Path(os.environ.get(ROOT_VARIABLE, ".")).resolve()
    root = next((p for p in (here, *here.parents) if (p / "course.toml").exists()), here)
    if name not in _results:
        grading = Grading.in_course(Course.open(root), assignment)
        checks = grading.assignment.hidden
        task = next(check.task for check in checks if check.name == name)
        judge = grading.judge(GradingKernelEngine(sys._getframe(1).f_globals), None)
        judge.faulty = _faulty
        _results.update((r.name, r) for r in judge.run([c for c in checks if c.task == task]))
    result = _results.pop(name)
    publish_display_data({"text/plain": describe(result), VERDICT: msgspec.to_builtins(result)})  # type: ignore[no-untyped-call]
    if not result.passed:
        raise ChecksFailed(f"No marks for this check of {result.task}.")

"""What a hidden test cell calls when nbgrader's stock executor runs the notebook."""

from __future__ import annotations

import os
import sys
from pathlib import Path

import msgspec

from sqcourse.course import Course
from sqkit.checking.judge import Judge
from sqkit.checking.kernel_engine import KernelEngine
from sqkit.checking.text import describe
from sqkit.notebook import ChecksFailed

VERDICT = "application/vnd.sqcourse.verdict+json"
ROOT_VARIABLE = "SQCOURSE_ROOT"


def grade(assignment: str, name: str) -> None:
    """Run one hidden check on the calling notebook. It returns nothing, and warns of nothing."""
    from IPython.display import publish_display_data

    here = Path(os.environ.get(ROOT_VARIABLE, ".")).resolve()
    root = next((p for p in (here, *here.parents) if (p / "course.toml").exists()), here)
    course = Course.open(root)
    checks = [check for check in course.assignment(assignment).hidden if check.name == name]
    engine = KernelEngine(sys._getframe(1).f_globals)
    (result,) = Judge(engine, None, course.settings.seed, course.settings.limits).run(checks)
    publish_display_data({"text/plain": describe(result), VERDICT: msgspec.to_builtins(result)})  # type: ignore[no-untyped-call]
    if not result.passed:
        raise ChecksFailed(f"No marks for this check of {result.task}.")

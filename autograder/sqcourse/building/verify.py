"""What must hold before an assignment is released."""

from __future__ import annotations

from dataclasses import replace

from sqcourse.errors import CourseError
from sqcourse.grading.scoring import Grading, score_work
from sqcourse.records import GRADED
from sqkit.checking.examiner import Examiner
from sqkit.checking.local import LocalRuntime
from sqkit.checking.text import report
from sqkit.checking.verdicts import CheckResult, GraderError
from sqkit.reading.work import parse_work


def _results(name: str, content: str, grading: Grading) -> list[CheckResult]:
    work = parse_work(name, content.encode(), grading.assignment.task_names)
    record = score_work(work, grading, with_public=True)
    if record.status != GRADED:
        raise CourseError(f"{grading.name} was not released. {record.message}")
    return record.checks


def _refuse(grading: Grading, why: str, results: list[CheckResult]) -> None:
    if results:
        raise CourseError(f"{grading.name} was not released: {why}.\n{report(results)}")


def require_right_marks(master: str, stubs: str, grading: Grading) -> None:
    """Under the course's own seed and limits, the model and `sqref` pass, and the stubs do not."""
    failed = [r for r in _results("model.ipynb", master, grading) if not r.passed]
    _refuse(grading, "the model answers fail these checks", failed)
    assignment = grading.assignment
    examiner = Examiner(LocalRuntime(assignment.reference()), None, grading.seed, grading.limits)
    try:
        results = examiner.run([*assignment.hidden, *assignment.public])
    except GraderError as problem:
        raise CourseError(f"{grading.name} was not released. {problem}") from problem
    _refuse(grading, "sqref fails these checks", [r for r in results if not r.passed])
    passed = [replace(r, message="") for r in _results("stubs.py", stubs, grading) if r.passed]
    _refuse(grading, "the untouched stubs pass these checks", passed)


def require_no_answers(released: str, stubs: dict[str, str], seed: str) -> None:
    """The released notebook has exactly the stubs that were checked, and nothing private."""
    work = parse_work("released.ipynb", released.encode(), stubs)
    sources = {cell["source"].strip() for cell in work.cells}
    if not set(stubs.values()) <= sources or any(
        secret in released for secret in ("BEGIN SOLUTION", "sqcourse.grading", f'"{seed}"')
    ):
        raise CourseError(
            "nbgrader did not strip the notebook as expected, so it was not released. Remove any "
            "ClearSolutions or ClearHiddenTests settings from your nbgrader configuration."
        )

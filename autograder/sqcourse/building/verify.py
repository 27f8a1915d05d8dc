"""What must hold before an assignment is released."""

from __future__ import annotations

import os
import tempfile
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from sqcourse.authoring import model
from sqcourse.building.repeating import unrepeatable
from sqcourse.course import CourseError, importing
from sqcourse.course.sources import SETTINGS
from sqcourse.isolation.judging import Grading
from sqkit.checking.declare import Check, declared
from sqkit.checking.judge import PUBLIC_SEED, Judge
from sqkit.checking.kernel_engine import KernelEngine
from sqkit.checking.loading import Engine
from sqkit.checking.text import describe
from sqkit.checking.verdicts import CheckResult, GraderError
from sqkit.reading.work import Work, parse_work

MAX_FALSE_ALARM = 1e-9


def _run(
    grading: Grading, checks: Sequence[Check], work: Work | None, engine: Engine | None = None
) -> list[CheckResult]:
    """Public checks run under their own seed, as they do for a student."""
    results = []
    for seed, is_public in ((PUBLIC_SEED, True), (grading.seed, False)):
        judge = Judge(engine or grading.runtime(), work, seed, grading.limits)
        try:
            results += judge.run([check for check in checks if check.public == is_public])
        except GraderError as problem:
            message = f"{grading.name} was not released. {problem}"
            if isinstance(problem.__cause__, FileNotFoundError):
                message += f" {importing.FINDING_FILES}"
            raise CourseError(message) from None
    return results


def _work(name: str, content: str, grading: Grading) -> Work:
    assignment = grading.assignment
    return assignment.equipped(parse_work(name, content.encode(), assignment.task_names))


def _places(grading: Grading) -> dict[str, str]:
    assignment = grading.assignment
    return {
        check.name: check.origin.place
        for check in (*assignment.hidden, *assignment.public, *assignment.ideas)
    }


def _refuse(grading: Grading, why: str, results: list[CheckResult], advice: str) -> None:
    if results:
        places = _places(grading)
        found = (f"{places[r.name]}:\n{textwrap.indent(describe(r), '  ')}" for r in results)
        raise CourseError("\n".join([f"{grading.name} was not released: {why}.", *found, advice]))


@contextmanager
def _away_from_the_course() -> Iterator[None]:
    """Neither a student nor a cluster runs checks in the course folder."""
    here = Path.cwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            yield
        finally:
            os.chdir(here)


@_away_from_the_course()
def require_right_marks(master: str, stubs: str, grading: Grading) -> list[str]:
    """Under the course's own seed and limits, the model and any twin pass, and the stubs do not.

    Returns a note on each check whose verdict is left to chance.
    """
    assignment = grading.assignment
    _, released = declared(importing.public_alone(assignment.source))
    checks = [*(c for c in released if c.task in assignment.task_names), *assignment.hidden]
    checks += assignment.ideas
    work = _work("model.ipynb", master, grading)
    results = _run(grading, checks, work)
    if failed := [r for r in results if not r.passed or r.credit is not None]:
        # The file gives lines that its author can find. The notebook gives cells.
        again = _run(grading, checks, _work("model.py", assignment.model_source, grading))
        failed = [r for r in again if not r.passed or r.credit is not None] or failed
        advice = f"Mend {model.place(assignment)}, or the check."
        _refuse(grading, "the model answers fail these checks", failed, advice)
    twin = assignment.reference()
    theirs = _run(grading, [c for c in checks if c.task in twin], None, KernelEngine(twin))
    advice = f"If a task has changed, delete `reference` from {assignment.source.place(SETTINGS)}."
    _refuse(grading, "sqref fails these checks", [r for r in theirs if not r.passed], advice)
    empty = _run(grading, checks, _work("stubs.py", stubs, grading))
    passed = [replace(r, message="") for r in empty if r.passed]
    advice = "Each check must call `answer`, and test what it returns."
    _refuse(grading, "the untouched stubs pass these checks", passed, advice)
    notes = _false_alarms(grading, results)
    if not assignment.source.is_own:
        return notes
    for check in unrepeatable(work, grading):
        notes.append(
            f"{check.origin.place}: two runs of {check.name} differ, so a regrade could change a "
            "mark. Take all randomness from rng, and pass rng=rng to each oracle."
        )
    return notes


def _false_alarms(grading: Grading, results: list[CheckResult]) -> list[str]:
    bound = sum(r.false_alarm for r in results if r.false_alarm < 1 and r.points)
    if round(bound / MAX_FALSE_ALARM, 6) > 1:
        raise CourseError(
            f"{grading.assignment.source.place('hidden')}: a right answer could lose a mark with "
            f"probability {bound:.3g}, above {MAX_FALSE_ALARM:g}. Call expect_reliable fewer "
            "times, and raise its patience in place of a loop."
        )
    return [
        f"{_places(grading)[r.name]}: {r.name} judges one run on random examples, so a right "
        "answer could fail it by chance. Put the run inside expect_reliable."
        for r in results
        if r.false_alarm >= 1
    ]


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

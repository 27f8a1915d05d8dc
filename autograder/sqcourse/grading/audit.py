"""Runs the known right and wrong answers through the checks, and compares with their labels."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from sqcourse.authoring.known_answers import KnownAnswer
from sqcourse.course.assignment import Assignment
from sqcourse.isolation.judging import Grading
from sqkit.checking.declare import Check
from sqkit.checking.judge import PUBLIC_SEED, Judge
from sqkit.checking.loading import Engine, Limits
from sqkit.checking.verdicts import CheckResult


@dataclass(frozen=True)
class Finding:
    """The checks of its own task that a known answer failed."""

    answer: KnownAnswer
    hidden: list[CheckResult]
    public: list[CheckResult]

    @property
    def catch(self) -> CheckResult | None:
        """The verdict of the check that must catch this answer, if it did."""
        return next((each for each in self.hidden if each.name == self.answer.caught_by), None)

    @property
    def as_labelled(self) -> bool:
        return not (self.hidden or self.public) if self.answer.is_right else self.catch is not None

    @property
    def names_the_mistake(self) -> bool:
        return bool(
            self.catch and self.answer.mistake and self.catch.mistake == self.answer.mistake
        )


def examine(
    answer: KnownAnswer,
    assignment: Assignment,
    engine: Engine,
    seed: str,
    limits: Limits | None = None,
) -> Finding:
    """Run one answer's task through its hidden and public checks."""
    return Finding(
        answer,
        failed(assignment.hidden, answer, engine, seed, limits),
        failed(assignment.public, answer, engine, PUBLIC_SEED, limits),
    )


def failed(
    checks: Iterable[Check],
    answer: KnownAnswer,
    engine: Engine,
    seed: str,
    limits: Limits | None = None,
) -> list[CheckResult]:
    """Those of the checks on the answer's task that it fails."""
    mine = [check for check in checks if check.task == answer.task]
    return [r for r in Judge(engine, answer.work(), seed, limits).run(mine) if not r.passed]


def examine_job(job: tuple[KnownAnswer, Grading]) -> Finding:
    """`examine`, under a course's seed, engine and limits."""
    answer, grading = job
    return examine(answer, grading.assignment, grading.runtime(), grading.seed, grading.limits)

"""Runs the known right and wrong answers through the checks, and compares with their labels."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

from sqcourse.authoring.known_answers import KnownAnswer
from sqcourse.isolation.judging import Grading
from sqkit.checking.declare import Check
from sqkit.checking.judge import PUBLIC_SEED, Judge
from sqkit.checking.verdicts import CheckResult


@dataclass(frozen=True)
class Finding:
    """The checks of its task at which a known answer fell short, and the `share` that it kept."""

    answer: KnownAnswer
    hidden: list[CheckResult]
    public: list[CheckResult]
    share: float = 1

    @property
    def catch(self) -> CheckResult | None:
        """The verdict of the check that must catch this answer, if it did."""
        return next((each for each in self.hidden if each.name == self.answer.caught_by), None)

    @property
    def is_fair(self) -> bool:
        """Whether a missed idea costs at least half of the task, and a slip at most half."""
        if self.answer.misses:
            return self.share <= 0.5
        return self.share >= 0.5 or not self.answer.edge

    @property
    def as_labelled(self) -> bool:
        if self.answer.is_right:
            return not (self.hidden or self.public)
        return self.catch is not None and self.is_fair

    @property
    def names_the_mistake(self) -> bool:
        return bool(
            self.catch and self.answer.mistake and self.catch.mistake == self.answer.mistake
        )


def hidden_finding(answer: KnownAnswer, grading: Grading) -> Finding:
    """Run one answer's task through its hidden checks."""
    own = [check for check in grading.assignment.hidden if check.task == answer.task]
    results = grading.judge(grading.runtime(), answer.work()).run(own)
    share = sum(each.score for each in results) / sum(each.points for each in results)
    lost = [
        each for each in results if not each.passed or (each.credit is not None and not each.remark)
    ]
    return Finding(answer, lost, [], round(share, 6))


def failed_in_public(
    checks: Iterable[Check], answer: KnownAnswer, grading: Grading
) -> list[CheckResult]:
    own = [check for check in checks if check.task == answer.task]
    results = Judge(grading.runtime(), answer.work(), PUBLIC_SEED, grading.limits).run(own)
    return [each for each in results if not each.passed]


def examine(job: tuple[KnownAnswer, Grading]) -> Finding:
    """Through its hidden and public checks, under a course's seed, engine and limits."""
    answer, grading = job
    public = failed_in_public(grading.assignment.public, answer, grading)
    return replace(hidden_finding(answer, grading), public=public)

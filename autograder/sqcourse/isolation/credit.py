"""What a task that has failed a check is worth, and why it failed.

A slip is charged once: the checks run again with right versions of the earlier tasks that are
wrong. Then a missed idea costs at least half of the task, and any other slip at most half.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from numpy.random import Generator

from sqcourse.course.assignment import Assignment
from sqcourse.isolation import stand_ins, symptoms
from sqcourse.isolation.engine import SERVING_SLACK, IsolatedEngine
from sqcourse.isolation.symptoms import Call, WatchedAnswer
from sqkit.checking import mistakes
from sqkit.checking.alarm import alarm
from sqkit.checking.conversation import Answer, Conversation
from sqkit.checking.declare import CORRECTNESS, Check
from sqkit.checking.estimator_mistakes import BOOL_ARITHMETIC
from sqkit.checking.judge import Judge, failed
from sqkit.checking.loading import Engine, Limits
from sqkit.checking.verdicts import CheckResult, Failure, GraderError, Mistake
from sqkit.checking.worker import Abort
from sqkit.reading.work import Work

CALLS_WRONG_TASK = Mistake(
    "calls_wrong_task", "An earlier task is wrong. Mend it first, and then check this one again."
)
SLIP = "Your code has this task's ideas, and this slip costs at most half of the task."

_UNWRITTEN = (mistakes.NOT_ATTEMPTED.name, mistakes.MISSING.name)
_STOPPED = (mistakes.TOO_SLOW.name, mistakes.EXITED.name, mistakes.OUT_OF_MEMORY.name)
_SLIPS = (BOOL_ARITHMETIC.name, mistakes.FAR_TOO_MANY.name)

Results = dict[str, CheckResult]


class TimedJudge(Judge):
    """Ends by `end`, on the monotonic clock. Half the time is kept for the checks still to come."""

    def __init__(
        self, engine: Engine, work: Work | None, seed: str, limits: Limits, end: float | None = None
    ) -> None:
        super().__init__(engine, work, seed, limits)
        self._end, self._wall_share, self._to_come = end, 0.0, set[str]()

    def run(self, checks: Sequence[Check]) -> list[CheckResult]:
        self._to_come = {check.name for check in checks}
        if self._end and checks:
            self._wall_share = (self._end - time.monotonic()) / (2 * len(checks))
        return super().run(checks)

    def _one(self, check: Check, seconds: float) -> CheckResult:
        self._to_come.discard(check.name)
        if self._end and isinstance(self._engine, IsolatedEngine):
            self._engine.deadline = self._end - self._wall_share * len(self._to_come)
        return super()._one(check, seconds)

    def _allowance(self, reserve: float, least: float) -> float:
        is_over = self._end and time.monotonic() > self._end
        return least if is_over else super()._allowance(reserve, least)


class CreditJudge(TimedJudge):
    """For hidden checks. `faulty` gathers the tasks that fail through a fault of their own."""

    def __init__(self, assignment: Assignment, follow_through: bool, *args: Any) -> None:
        super().__init__(*args)
        self.faulty: set[str] = set()
        self._assignment, self._follow_through = assignment, follow_through
        self._stand_ins: dict[str, Callable[..., Any]] = {}
        self._forgets = False
        self._calls: dict[str, list[Call]] = {}

    def obstacles(self, task: str) -> list[str]:
        return self._loader.obstacles(task)

    def _begin(self, conversation: Conversation, check: Check) -> Answer:
        super()._begin(conversation, check)
        for task, function in self._stand_ins.items():
            conversation.request("replace", task, function)
        if self._forgets and self._loader.work:
            needed = self._loader.work.needs(check.task)
            conversation.request("forget", [(s.place, s.line, s.source) for s in needed])
        answer = WatchedAnswer(conversation, check.task)
        self._calls[check.name] = answer.calls
        return answer

    def _concluded(self, checks: Sequence[Check], results: list[CheckResult]) -> list[CheckResult]:
        found = {result.name: result for result in results}
        for task in self._assignment.task_names:
            own = [check for check in checks if check.task == task]
            if not all(found[check.name].passed for check in own):
                with self._as_marked(task):
                    found |= self._settle(task, own, {c.name: found[c.name] for c in own})
                self._stand_ins = {}
        return super()._concluded(checks, list(found.values()))

    def _is_to_blame(self, other: str, task: str) -> bool:
        earlier = self._assignment.task_names[: self._assignment.task_names.index(task)]
        return other in self.faulty and other not in earlier

    def _settle(self, task: str, checks: Sequence[Check], results: Results) -> Results:
        results = self._carried(task, checks, results)
        failures = [each for each in results.values() if not each.passed]
        if all(each.mistake == CALLS_WRONG_TASK.name for each in failures):
            return results
        self.faulty.add(task)
        if all(each.mistake in _UNWRITTEN for each in results.values()):
            return results
        results = self._with_causes(task, checks, results)
        if not self._follow_through:
            self._stand_ins = {}
        return self._by_idea(task, results)

    def _again(self, check: Check) -> CheckResult | None:
        """None if there is no verdict, as when a stand-in cannot bear the arguments given to it."""
        seconds = self._allowance(0, self._share)
        if not self._stand_ins:
            return self._one(check, seconds)
        with suppress(GraderError, Abort), alarm(2 * SERVING_SLACK * seconds, True, lambda: True):
            return self._one(check, seconds)
        self._loader.unload()
        return None

    def _carried(self, task: str, checks: Sequence[Check], results: Results) -> Results:
        names = self._assignment.task_names
        wrong = [t for t in names[: names.index(task)] if t in self.faulty & self._reaches(task)]
        right = stand_ins.of(self._assignment) if wrong else {}
        self._stand_ins = {each: right[each] for each in wrong if each in right}
        if not self._stand_ins:
            return results
        which, found = " and ".join(self._stand_ins), dict(results)
        for check in (each for each in checks if not results[each.name].passed):
            again, first = self._again(check), results[check.name]
            if again and not again.passed:
                said = f"This fails with a right version of {which} too.\n{again.message}"
                found[check.name] = replace(again, message=said)
            elif again and self._follow_through:
                remark = f"Carried: this passes with a right version of {which}."
                found[check.name] = replace(again, remark=remark)
            elif again:
                cause = f"This fails only because of {which}: with a right version, it passes."
                outcome = first.message.split("\nHint: ")[0]
                found[check.name] = failed(first, Failure(f"{cause}\n{outcome}", CALLS_WRONG_TASK))
        return found

    def _with_causes(self, task: str, checks: Sequence[Check], results: Results) -> Results:
        """A cause that a general probe confirms takes the place of a check's own guess."""
        found, work = dict(results), self._loader.work
        may_keep = bool(work and symptoms.may_keep_state(work, task))
        calls = {check.name: self._calls.get(check.name, []) for check in checks}
        rounded = symptoms.rounding([call for each in calls.values() for call in each])
        for check in checks:
            result, cause = results[check.name], None
            if result.passed or result.mistake in (*_STOPPED, CALLS_WRONG_TASK.name):
                continue
            if may_keep:
                self._forgets, again = True, None
                with suppress(GraderError):
                    again = self._again(check)
                self._forgets, may_keep = False, bool(again and again.passed)
                cause = symptoms.KEEPS_STATE if may_keep else None
            if not cause and result.mistake != mistakes.CRASH.name and check.kind == CORRECTNESS:
                cause = self._cap(check, calls[check.name])
                if not cause and any(each.passed for each in results.values()):
                    cause = rounded
            if cause:
                symptom = result.message.split("\nHint: ")[0]
                found[check.name] = failed(result, Failure(symptom, cause, result.picture))
        return found

    def _cap(self, check: Check, calls: Sequence[Call]) -> Mistake | None:
        found: list[Mistake | None] = []

        def probe(answer: Answer, _: Generator) -> None:
            assert isinstance(answer, WatchedAnswer)
            found.append(symptoms.cap(answer, calls))

        with suppress(GraderError):
            self._again(replace(check, claim=probe))
        return found[0] if found else None

    def _first_lacked(self, ideas: Sequence[Check]) -> CheckResult | None:
        """Once the first idea is there, a slip that stops a later trial proves nothing."""
        for idea in ideas:
            result = self._again(idea)
            if result and not result.passed and (idea is ideas[0] or result.mistake not in _SLIPS):
                return result
        return None

    def _by_idea(self, task: str, results: Results) -> Results:
        ideas = [idea for idea in self._assignment.ideas if idea.task == task]
        excess = sum(each.score - each.points / 2 for each in results.values())
        is_wrong = any(not each.passed and each.kind == CORRECTNESS for each in results.values())
        if not ideas or abs(excess) < 1e-9 or (excess > 0 and not is_wrong):
            return results
        self._forgets = any(each.mistake == symptoms.KEEPS_STATE.name for each in results.values())
        lacked, self._forgets = self._first_lacked(ideas), False
        if bool(lacked) != (excess > 0):
            return results
        remark = SLIP
        if lacked:
            remark = f"Your code misses an idea, which costs half of the task: {lacked.label}"
        found = dict(results)
        for result in reversed(results.values()):
            if result.passed == bool(lacked) and abs(excess) > 1e-9:
                moved = min(excess, result.points) if lacked else max(excess, -result.points)
                credit, excess = round(result.score - moved, 6), excess - moved
                found[result.name] = replace(result, credit=credit, remark=remark)
        return found

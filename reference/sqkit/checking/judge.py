"""Runs checks on one student's work, on either engine."""

import hashlib
import re
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from types import CodeType

import numpy as np

from sqkit.checking import mistakes
from sqkit.checking.conversation import Answer, Conversation, plain
from sqkit.checking.declare import Check, place
from sqkit.checking.diagnosis import RETURNED_NONE, failing, judged
from sqkit.checking.loading import Engine, Limits, Loader
from sqkit.checking.verdicts import CheckResult, Failure, GraderError, Stopped
from sqkit.reading.states import State, states
from sqkit.reading.work import Work

PUBLIC_SEED = "public"

_CRASHES = (mistakes.CRASH.name, mistakes.BROKEN_CELL.name, mistakes.BAD_QUERY.name)
_ENDED = (mistakes.TOO_SLOW.name, mistakes.EXITED.name)


def derive(*parts: str) -> int:
    """A 256-bit number that depends on every part and reveals none."""
    return int.from_bytes(hashlib.sha256("\0".join(parts).encode()).digest(), "big")


class Judge:
    """Loads `work` into `engine`, and again whenever a check has to stop it.

    With `work` None, the engine already holds the student's functions, as a live notebook does.
    """

    def __init__(
        self, engine: Engine, work: Work | None, seed: str, limits: Limits | None = None
    ) -> None:
        self._engine, self._work, self._seed = engine, work, seed
        self._limits = limits or Limits()
        self._loader = Loader(engine, work, self._limits)
        self._marked_as: dict[str, State] = {}
        self._share = 0.0

    def run(self, checks: Sequence[Check]) -> list[CheckResult]:
        """Each check's verdict."""
        try:
            # Half the total is set aside in equal shares, so no check can starve a later one.
            self._share = share = self._limits.submission_seconds / (2 * max(len(checks), 1))
            results = [
                self._one(
                    check, self._allowance(reserve=share * (len(checks) - 1 - done), least=share)
                )
                for done, check in enumerate(checks)
            ]
            for task in dict.fromkeys(result.task for result in results if not result.passed):
                results = self._at_its_best(task, checks, results)
            return self._concluded(checks, results)
        finally:
            self._loader.unload()

    @property
    def problems(self) -> list[str]:
        """Where the work was not run as it stands, and what in it could not be read or run."""
        return [
            *(self._work.notes if self._work else ()),
            *(f"{task} is marked {state.how}." for task, state in self._marked_as.items()),
            *(problem.message for problem in self._loader.problems),
        ]

    @contextmanager
    def _as_marked(self, task: str, state: State | None = None) -> Iterator[None]:
        """Meanwhile, the work is in this state, or else in the one in which the task is marked."""
        whole, state = self._loader, state or self._marked_as.get(task)
        if state:
            whole.unload()
            self._loader = Loader(self._engine, state.work, self._limits)
        try:
            yield
        finally:
            if state:
                self._loader.unload()
            self._loader = whole

    def _at_its_best(
        self, task: str, checks: Sequence[Check], results: list[CheckResult]
    ) -> list[CheckResult]:
        """With one task's verdicts from another state that the student saw, if they are better."""
        crashed = any(each.task == task and each.mistake in _CRASHES for each in results)
        doubtful = bool(self._loader.replaced_after_errors & self._reaches(task))
        for state in states(self._work, task, doubtful) if self._work else ():
            is_right = all(each.passed for each in results if each.task == task)
            if is_right or not (state.differs or crashed) or self._allowance(0, 0) <= 0:
                continue
            with self._as_marked(task, state):
                again = [
                    self._one(c, self._allowance(0, self._share)) if c.task == task else result
                    for c, result in zip(checks, results, strict=True)
                ]
            if _merit(again) > _merit(results):
                results, self._marked_as[task] = again, state
        return results

    def _allowance(self, reserve: float, least: float) -> float:
        left = self._limits.submission_seconds - self._engine.spent - reserve
        return min(self._limits.check_seconds, max(left, least))

    def _begin(self, conversation: Conversation, check: Check) -> Answer:
        conversation.request("begin", derive(self._seed, check.name, "student") % 2**32)
        return Answer(conversation, check.task)

    def _one(self, check: Check, seconds: float) -> CheckResult:
        package = re.sub(r"(^|\.)(public|hidden)(\..*)?$", "", check.origin.module)
        conversation = Conversation(self._engine, package)
        answer, failure, output = Answer(conversation, check.task), None, ""
        RETURNED_NONE.set(False)
        try:
            self._loader.load()
            with self._engine.limit(seconds):
                answer = self._begin(conversation, check)
                try:
                    with failing():
                        rng = np.random.default_rng(derive(self._seed, check.name))
                        judged(check.claim, answer, rng)
                except Failure as problem:
                    failure = problem
                    if isinstance(problem, Stopped):
                        raise
                    output = plain(str(conversation.request("output")), 1000)
        except Failure as problem:
            failure = failure or problem
            self._loader.unload()
        except GraderError:
            raise
        except Exception as fault:
            raise GraderError(_fault(check, fault)) from fault
        result = CheckResult(
            *(check.name, check.task, check.kind, check.label, check.points),
            passed=failure is None,
            message="\n".join(answer.notes),
            credit=None if failure or answer.share >= 1 else round(answer.share * check.points, 2),
            sweeps=tuple(answer.sweeps),
            public=check.public,
            picture=answer.picture,
            standing=answer.standing,
            output=output,
            false_alarm=1.0 if conversation.left_to_chance else answer.false_alarm,
        )
        return failed(result, self._loader.explain(failure, check.task)) if failure else result

    def _concluded(self, checks: Sequence[Check], results: list[CheckResult]) -> list[CheckResult]:
        """Say so if a check may fail only because of another task. No mark changes."""
        wrong, found = {result.task for result in results if not result.passed}, []
        for result in results:
            others = wrong & self._reaches(result.task) - {result.task} if wrong else ()
            called = " and ".join(sorted(t for t in others if self._is_to_blame(t, result.task)))
            if called and not (result.passed or result.mistake in _ENDED):
                note = f"This task calls {called}, whose own checks fail. Mend that first."
                result = replace(result, message=f"{result.message}\n{note}")
            found.append(result)
        return found

    def _is_to_blame(self, other: str, task: str) -> bool:
        return task not in self._marked_as

    def _reaches(self, task: str) -> set[str]:
        """The names that a task uses, by its source, or else by a live notebook's functions."""
        if self._loader.work:
            return self._loader.work.reaches(task)
        live = getattr(self._engine, "live", None) or {}
        reached, waiting = {task}, [getattr(live.get(task), "__code__", None)]
        while waiting:
            if isinstance(code := waiting.pop(), CodeType):
                names = set(code.co_names) - reached
                reached |= names
                waiting += [getattr(live.get(name), "__code__", None) for name in names]
                waiting += code.co_consts
        return reached


def _merit(results: list[CheckResult]) -> tuple[float, int]:
    return round(sum(each.score for each in results), 6), sum(each.passed for each in results)


def _fault(check: Check, fault: Exception) -> str:
    """What went wrong, at the innermost line of the assignment's own code."""
    where, ours = check.origin.place, f"{check.origin.module.partition('.')[0]}."
    for frame, line in traceback.walk_tb(fault.__traceback__):
        if f"{frame.f_globals.get('__name__')}.".startswith(ours):
            where = place(frame.f_code.co_filename, line)
    return f"The check {check.name} has a fault at {where}: {type(fault).__name__}: {fault}"


def failed(result: CheckResult, failure: Failure) -> CheckResult:
    """`result`, with the failure's message, evidence and hint."""
    mistake, result = failure.mistake, replace(result, picture=failure.picture)
    if mistake is None:
        return replace(result, message=failure.message)
    message = "\n".join(filter(None, [failure.message, mistake.evidence, f"Hint: {mistake.hint}"]))
    return replace(result, message=message, mistake=mistake.name, hint=mistake.hint)

"""Runs checks on one student's work, on either engine."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from sqkit.checking import mistakes
from sqkit.checking.declare import Check
from sqkit.checking.host import Answer, Host, as_stat, plain
from sqkit.checking.loading import Limits, Loader, Runtime
from sqkit.checking.verdicts import CheckResult, Failure, GraderError, Stopped
from sqkit.reading.work import Work

PUBLIC_SEED = "public"


def derive(*parts: str) -> int:
    """A 256-bit number that depends on every part and reveals none."""
    return int.from_bytes(hashlib.sha256("\0".join(parts).encode()).digest(), "big")


class Examiner:
    """Loads `work` into `runtime`, and again whenever a check has to stop it.

    With `work` None, the runtime already holds the student's functions, as a live notebook does.
    """

    def __init__(
        self, runtime: Runtime, work: Work | None, seed: str, limits: Limits | None = None
    ) -> None:
        self._runtime, self._work, self._seed = runtime, work, seed
        self._limits = limits or Limits()
        self._loader = Loader(runtime, work, self._limits)

    def run(
        self, checks: Sequence[Check], reference: Mapping[str, Callable[..., Any]] | None = None
    ) -> list[CheckResult]:
        """Each check's verdict. `reference` holds right answers, to trace a failure to its task."""
        try:
            # Half the total is set aside in equal shares, so no check can starve a later one.
            share = self._limits.submission_seconds / (2 * max(len(checks), 1))
            results = [
                self._one(
                    check, self._allowance(reserve=share * (len(checks) - 1 - done), least=share)
                )
                for done, check in enumerate(checks)
            ]
            failed = {result.task for result in results if not result.passed}
            return [
                result if result.passed else self._trace(check, result, failed, reference)
                for check, result in zip(checks, results, strict=True)
            ]
        finally:
            self._loader.unload()

    @property
    def problems(self) -> list[str]:
        """Statements that could not be read or run."""
        return [problem.message for problem in self._loader.problems]

    def _allowance(self, reserve: float, least: float) -> float:
        left = self._limits.submission_seconds - self._runtime.spent - reserve
        return min(self._limits.check_seconds, max(left, least))

    def _one(
        self, check: Check, seconds: float, stand_ins: Sequence[tuple[str, Any]] = ()
    ) -> CheckResult:
        host = Host(self._runtime)
        answer, failure, output = Answer(host, check.task, marked=not stand_ins), None, ""
        try:
            self._loader.load()
            with self._runtime.limit(seconds):
                try:
                    host.request("begin", derive(self._seed, check.name, "student") % 2**32)
                    for name, function in stand_ins:
                        host.request("replace", name, _taking_foreign_oracles(function))
                    check.claim(answer, np.random.default_rng(derive(self._seed, check.name)))
                except Stopped:
                    raise
                except Failure as problem:
                    failure = problem
                    output = plain(str(host.request("output")), 1000)
        except Failure as problem:
            failure = failure or problem
            self._loader.unload()
        except GraderError:
            raise
        except Exception as fault:
            message = f"The check {check.name} has a fault: {type(fault).__name__}: {fault}"
            raise GraderError(message) from fault
        result = CheckResult(
            *(check.name, check.task, check.kind, check.label, check.points),
            passed=failure is None,
            message=_growth(answer),
            sweeps=tuple(answer.sweeps),
            public=check.public,
            output=output,
            false_alarm=answer.false_alarm,
        )
        return (
            result
            if failure is None
            else _failed(result, self._loader.explain(failure, check.task))
        )

    def _trace(
        self,
        check: Check,
        result: CheckResult,
        failed: set[str],
        reference: Mapping[str, Callable[..., Any]] | None,
    ) -> CheckResult:
        """Say so if a check fails only because of another task. The mark does not change."""
        called = (
            sorted(self._work.reaches(check.task) & failed - {check.task}) if self._work else []
        )
        if not called or result.mistake in (mistakes.TOO_SLOW.name, mistakes.EXITED.name):
            return result
        names = " and ".join(called)
        if reference is None:
            note = f"This task calls {names}, whose own checks fail. Start there."
            return replace(result, message=f"{result.message}\n{note}")
        seconds = self._allowance(reserve=0, least=0)
        with suppress(GraderError):
            stand_ins = [(name, reference[name]) for name in called]
            if seconds > 0 and self._one(check, seconds, stand_ins).passed:
                cause = f"This fails only because of {names}: with a right version, it passes."
                outcome = result.message.split("\nHint: ")[0]
                result = _failed(result, Failure(f"{cause}\n{outcome}", mistakes.CALLS_WRONG_TASK))
        return result


def _taking_foreign_oracles(function: Callable[..., Any]) -> Callable[..., Any]:
    def stand_in(*args: Any) -> Any:
        return function(*(as_stat(a) if "Oracle" in getattr(a, "kind", "") else a for a in args))

    return stand_in


def _growth(answer: Answer) -> str:
    lines = [
        f"{sweep.resource} against {sweep.axis}: exponent {round(sweep.fitted, 2) + 0:.2f}; "
        f"the theorem has {sweep.theorem:g}."
        for sweep in answer.sweeps
    ]
    heading = "Measured growth, for information (any use within the limit is right):"
    return "\n  ".join([heading, *lines]) if lines else ""


def _failed(result: CheckResult, failure: Failure) -> CheckResult:
    mistake = failure.mistake
    if mistake is None:
        return replace(result, message=failure.message)
    message = f"{failure.message}\nHint: {mistake.hint}"
    return replace(result, message=message, mistake=mistake.name, hint=mistake.hint)

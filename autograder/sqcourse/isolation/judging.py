"""Runs an assignment's checks on one piece of work.

Everything needed travels in a `Grading`, so no disk is shared.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

from sqcourse.course import Course, catalogue, files, sources
from sqcourse.course.assignment import Assignment
from sqcourse.course.records import GRADED, GRADER_ERROR, Record, stamp
from sqcourse.course.sources import Source, package_folder
from sqcourse.isolation import sandbox
from sqcourse.isolation.engine import IsolatedEngine
from sqkit.checking import mistakes
from sqkit.checking.conversation import as_stat
from sqkit.checking.declare import Check
from sqkit.checking.judge import PUBLIC_SEED, Judge, failed
from sqkit.checking.kernel_engine import KernelEngine
from sqkit.checking.loading import Engine, Limits
from sqkit.checking.verdicts import CheckResult, Failure, GraderError
from sqkit.reading.work import Work

KERNEL_UNPROTECTED = [
    "the checks: the kernel engine runs a submission in the checks' own process",
    *sandbox.EVERYTHING[:-1],
    "memory: a submission has no limit",
]

MARKING_CODE = ("sqkit", "sqref", "sqcourse/course", "sqcourse/isolation", "sqcourse/grading")
"""All the code that decides a mark or a message, beside an assignment's own."""


def marking_code() -> dict[str, bytes]:
    """Each file of that code, by its path from where packages are."""
    found = {}
    for name in MARKING_CODE:
        package, _, room = name.partition("/")
        for path in (folder := package_folder(package) / room).rglob("*.py"):
            text = path.read_text(encoding="utf-8")
            found[f"{name}/{path.relative_to(folder).as_posix()}"] = text.encode()
    return found


@cache
def code_digest() -> str:
    return files.digest(marking_code())


@dataclass(frozen=True)
class Grading:
    """The settings that decide a mark. `points` names every included task and proof.

    With no `source`, the assignment is the package's.
    """

    name: str
    points: tuple[tuple[str, float], ...]
    seed: str
    engine: str = "isolated"
    limits: Limits = Limits()  # noqa: RUF009
    private: tuple[Path, ...] = ()
    drop_root: bool = False
    source: Source | None = None

    @classmethod
    def of(cls, assignment: Assignment, seed: str) -> Grading:
        points = [(task, assignment.points(task)) for task in assignment.task_names]
        points += [(proof.name, proof.points) for proof in assignment.proofs]
        return cls(assignment.name, tuple(points), seed, source=assignment.source)

    @classmethod
    def in_course(cls, course: Course, name: str, engine: str | None = None) -> Grading:
        settings = course.settings
        return replace(
            cls.of(course.assignment(name), settings.seed),
            engine=engine or settings.engine,
            limits=settings.limits,
            private=(course.root,),
        )

    @property
    def assignment(self) -> Assignment:
        return _configured(self.source or sources.find(self.name), self.points)

    @cached_property
    def digest(self) -> str:
        """Changes with this assignment's checks or settings, and reveals nothing of the seed."""
        source = self.assignment.source
        settings = repr(
            (self.name, source.digest, self.points, self.seed, self.engine, self.limits)
        )
        return stamp(source.edition, files.digest({code_digest(): settings.encode()}))

    def runtime(self) -> IsolatedEngine | KernelEngine:
        if self.engine == "kernel":
            return KernelEngine()
        return IsolatedEngine(self.limits, self.private, drop_root=self.drop_root)


@lru_cache(maxsize=64)
def _configured(source: Source, points: tuple[tuple[str, float], ...]) -> Assignment:
    return catalogue.of_source(source).configured(dict(points), dict(points))


class TracingJudge(Judge):
    """Runs a failed check again with `reference`'s version of the wrong tasks that it calls."""

    def __init__(
        self, engine: Engine, work: Work, grading: Grading, reference: Mapping[str, Any]
    ) -> None:
        super().__init__(engine, work, grading.seed, grading.limits)
        self._reference = reference

    def _blame(self, check: Check, result: CheckResult, called: list[str]) -> CheckResult:
        if not set(called) <= self._reference.keys():
            return super()._blame(check, result, called)
        seconds = self._allowance(reserve=0, least=0)
        stand_ins = {name: _taking_foreign_oracles(self._reference[name]) for name in called}
        with suppress(GraderError):
            if seconds > 0 and self._one(check, seconds, stand_ins).passed:
                names, outcome = " and ".join(called), result.message.split("\nHint: ")[0]
                cause = f"This fails only because of {names}: with a right version, it passes."
                return failed(result, Failure(f"{cause}\n{outcome}", mistakes.CALLS_WRONG_TASK))
        return result


def _taking_foreign_oracles(function: Callable[..., Any]) -> Callable[..., Any]:
    def usable(value: Any) -> Any:
        return as_stat(value) if "Oracle" in getattr(value, "kind", "") else value

    return lambda *args, **keywords: function(
        *map(usable, args), **{name: usable(value) for name, value in keywords.items()}
    )


def score_work(work: Work, grading: Grading, with_public: bool = False) -> Record:
    """Run the hidden checks. Public ones go first, so that they can pass on nothing hidden."""
    assignment, engine = grading.assignment, grading.runtime()
    record, work = Record(GRADED, file=work.name, engine=grading.engine), assignment.equipped(work)
    try:
        if with_public:
            public = Judge(grading.runtime(), work, PUBLIC_SEED, grading.limits)
            record.checks = public.run(assignment.public)
        judge = TracingJudge(engine, work, grading, assignment.reference())
        record.checks += judge.run(assignment.hidden)
        record.notes = judge.problems[:20]
    except GraderError as problem:
        record.status, record.message, record.checks = GRADER_ERROR, str(problem), []
    record.unprotected = (
        engine.unprotected if isinstance(engine, IsolatedEngine) else KERNEL_UNPROTECTED
    )
    return record

"""Runs an assignment's checks on one piece of work.

Everything needed travels in a `Grading`, so no disk is shared.
"""

from __future__ import annotations

import sys
import time
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path

from sqcourse.course import Course, CourseError, catalogue, files, sources
from sqcourse.course.assignment import Assignment
from sqcourse.course.sources import Source, package_folder
from sqcourse.course.wording import Wording
from sqcourse.isolation import sandbox, stand_ins
from sqcourse.isolation.credit import CreditJudge, TimedJudge
from sqcourse.isolation.doubts import doubts, passed_only_at_home
from sqcourse.isolation.engine import IsolatedEngine
from sqcourse.isolation.own_modules import GradingKernelEngine
from sqcourse.ledger.verdicts import GRADED, GRADER_ERROR, Verdict
from sqkit.checking.judge import PUBLIC_SEED, Judge
from sqkit.checking.kernel_engine import KernelEngine
from sqkit.checking.loading import Engine, Limits
from sqkit.checking.verdicts import CheckResult, GraderError
from sqkit.reading.work import Work

KERNEL_UNPROTECTED = [
    "the checks: the kernel engine runs a submission in the checks' own process",
    *sandbox.EVERYTHING[:-1],
    "memory: a submission has no limit",
]

PUBLIC_SHARE = 0.2
"""Of `wall_seconds`. The public checks carry no points."""

_ROOMS = ("course", "ledger", "isolation", "grading")
MARKING_CODE = ("sqkit", "sqref", *(f"sqcourse/{room}" for room in _ROOMS))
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

    With no `source`, the assignment is the package's. `wall_seconds` bounds all the checks
    together, where something else would stop them and keep no verdict. Students' code
    `needs_sandbox`, unless the instructor has chosen otherwise.
    """

    name: str
    points: tuple[tuple[str, float], ...]
    seed: str
    engine: str = "isolated"
    limits: Limits = Limits()  # noqa: RUF009
    private: tuple[Path, ...] = ()
    drop_root: bool = False
    source: Source | None = None
    wall_seconds: float | None = None
    wording: Wording = Wording()  # noqa: RUF009
    needs_sandbox: bool = False
    follow_through: bool = True

    @classmethod
    def of(cls, assignment: Assignment, seed: str) -> Grading:
        points = [(task, assignment.points(task)) for task in assignment.task_names]
        points += [(proof.name, proof.points) for proof in assignment.proofs]
        name, source = assignment.name, assignment.source
        return cls(name, tuple(points), seed, source=source, wording=Wording.of_template(source))

    @classmethod
    def in_course(
        cls, course: Course, name: str, engine: str | None = None, released: Wording | None = None
    ) -> Grading:
        settings = course.settings
        grading = cls.of(course.assignment(name), settings.seed)
        return replace(
            grading,
            engine=engine or settings.engine,
            limits=settings.limits,
            private=(course.root,),
            follow_through=settings.schedules[name].follow_through,
            wording=released if released and released.is_exact else grading.wording,
        )

    @property
    def assignment(self) -> Assignment:
        return _configured(self.source or sources.find(self.name), self.points)

    @cached_property
    def digest(self) -> str:
        """Changes with this assignment's checks or settings, and reveals nothing of the seed."""
        source = self.assignment.source
        python = sys.version_info[:2]
        settings = repr(
            (self.name, source.digest, self.points, self.seed, self.engine, self.limits, python)
        )
        model = source.model.hex() if stand_ins.needs_model(self.assignment) else ""
        return files.fingerprint([code_digest(), settings, self.follow_through, model])

    def runtime(self) -> IsolatedEngine | KernelEngine:
        if self.engine == "kernel":
            return GradingKernelEngine()
        return IsolatedEngine(self.limits, self.private, None, self.drop_root, self.needs_sandbox)

    def judge(self, engine: Engine, work: Work | None, end: float | None = None) -> CreditJudge:
        """For the hidden checks."""
        return CreditJudge(
            self.assignment, self.follow_through, engine, work, self.seed, self.limits, end
        )

    def require_sandbox(self) -> None:
        """Refuse at once what the engine would refuse for each submission."""
        if self.needs_sandbox and isinstance(trial := self.runtime(), IsolatedEngine):
            try:
                trial.start("trial", {})
            except GraderError as problem:
                raise CourseError(str(problem)) from None
            trial.stop()


@lru_cache(maxsize=64)
def _configured(source: Source, points: tuple[tuple[str, float], ...]) -> Assignment:
    return catalogue.of_source(source).configured(dict(points), dict(points))


def public_again(work: Work, grading: Grading, results: list[CheckResult]) -> list[CheckResult]:
    """The public checks of each task that has lost marks, though it passed them at home."""
    tasks, assignment = passed_only_at_home(work, results), grading.assignment
    checks = [check for check in assignment.public if check.task in tasks]
    if not checks:
        return []
    return Judge(grading.runtime(), assignment.equipped(work), PUBLIC_SEED, grading.limits).run(
        checks
    )


def score_work(work: Work, grading: Grading, with_public: bool = False) -> Verdict:
    """Run the hidden checks. Public ones go first, so that they can pass on nothing hidden."""
    assignment, engine = grading.assignment, grading.runtime()
    verdict, work = Verdict(GRADED, file=work.name), assignment.equipped(work)
    start, wall = time.monotonic(), grading.wall_seconds
    try:
        if with_public:
            end = wall and start + PUBLIC_SHARE * wall
            public = TimedJudge(grading.runtime(), work, PUBLIC_SEED, grading.limits, end)
            verdict.checks = public.run(assignment.public)
        judge = grading.judge(engine, work, wall and start + wall)
        verdict.checks += judge.run(assignment.hidden)
        if isinstance(engine, IsolatedEngine) and not all(each.passed for each in verdict.checks):
            engine.require_room()
        verdict.notes = judge.problems[:20]
        again = [] if with_public else public_again(work, grading, verdict.checks)
        checks = verdict.checks + again
        verdict.review, verdict.lacked = doubts(work, checks, judge.obstacles)
    except GraderError as problem:
        verdict.status, verdict.message, verdict.checks = GRADER_ERROR, str(problem), []
    verdict.unprotected = (
        engine.unprotected if isinstance(engine, IsolatedEngine) else KERNEL_UNPROTECTED
    )
    return verdict

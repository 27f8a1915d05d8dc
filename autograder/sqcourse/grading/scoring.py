"""Scores one submission. Everything needed travels in a `Grading`, so no disk is shared."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from sqcourse import catalogue, records
from sqcourse.catalogue import Assignment
from sqcourse.course import Course
from sqcourse.grading import marked, proofs
from sqcourse.isolation import sandbox
from sqcourse.isolation.runtime import IsolatedRuntime
from sqcourse.notebooks import dumps
from sqcourse.records import GRADED, GRADER_ERROR, UNREADABLE, Record
from sqkit.checking.examiner import PUBLIC_SEED, Examiner
from sqkit.checking.loading import Limits
from sqkit.checking.local import LocalRuntime
from sqkit.checking.verdicts import GraderError
from sqkit.reading.choose import Choice, choose
from sqkit.reading.work import Unreadable, Work

KERNEL_UNPROTECTED = [
    "the checks: the kernel engine runs a submission in the checks' own process",
    *sandbox.EVERYTHING[:-1],
    "memory: a submission has no limit",
]


@cache
def code_digest() -> str:
    """Of all the code that decides a mark or a message."""
    ours = catalogue.package_folder("sqcourse")
    folders = [*map(catalogue.package_folder, ("sqkit", "sqref")), ours / "checks"]
    return records.digest(
        {
            path.relative_to(folder.parent).as_posix(): path.read_text(encoding="utf-8").encode()
            for folder in [*folders, ours / "isolation", ours / "grading"]
            for path in folder.rglob("*.py")
        }
    )


@dataclass(frozen=True)
class Grading:
    """The settings that decide a mark. `points` names every included task and proof."""

    name: str
    points: tuple[tuple[str, float], ...]
    seed: str
    engine: str = "isolated"
    limits: Limits = Limits()  # noqa: RUF009
    private: tuple[Path, ...] = ()
    drop_root: bool = False

    @classmethod
    def of(cls, assignment: Assignment, seed: str) -> Grading:
        points = [(task, assignment.points(task)) for task in assignment.task_names]
        points += [(proof.name, proof.points) for proof in assignment.proofs]
        return cls(assignment.name, tuple(points), seed)

    @classmethod
    def in_course(cls, course: Course, name: str, engine: str | None = None) -> Grading:
        settings = course.settings
        points = cls.of(course.assignment(name), settings.seed).points
        return cls(
            name, points, settings.seed, engine or settings.engine, settings.limits, (course.root,)
        )

    @property
    def assignment(self) -> Assignment:
        return _configured(self.name, self.points)

    @cached_property
    def digest(self) -> str:
        """Changes with the checks or the settings, and reveals nothing of the seed."""
        settings = repr((self.name, self.points, self.seed, self.engine, self.limits))
        return records.digest({code_digest(): settings.encode()})

    def runtime(self) -> IsolatedRuntime | LocalRuntime:
        if self.engine == "kernel":
            return LocalRuntime()
        return IsolatedRuntime(self.limits, self.private, drop_root=self.drop_root)


@cache
def _configured(name: str, points: tuple[tuple[str, float], ...]) -> Assignment:
    return catalogue.load(name).configured(dict(points), dict(points))


def score_work(work: Work, grading: Grading, with_public: bool = False) -> Record:
    """Run the hidden checks. Public ones go first, so that they can pass on nothing hidden."""
    assignment, runtime = grading.assignment, grading.runtime()
    record = Record(GRADED, file=work.name, engine=grading.engine)
    try:
        if with_public:
            public = Examiner(grading.runtime(), work, PUBLIC_SEED, grading.limits)
            record.checks = public.run(assignment.public)
        examiner = Examiner(runtime, work, grading.seed, grading.limits)
        record.checks += examiner.run(assignment.hidden, assignment.reference())
        record.notes = examiner.problems[:20]
    except GraderError as problem:
        record.status, record.message, record.checks = GRADER_ERROR, str(problem), []
    record.unprotected = (
        runtime.unprotected if isinstance(runtime, IsolatedRuntime) else KERNEL_UNPROTECTED
    )
    return record


def choose_work(files: Mapping[str, bytes] | Unreadable, grading: Grading) -> Choice:
    """The file to mark. Raises `Unreadable`."""
    if isinstance(files, Unreadable):
        raise files
    return choose(files, grading.name, grading.assignment.task_names)


def annotate(record: Record, choice: Choice, grading: Grading) -> proofs.Proofs:
    """Add to a record what was chosen, and the written proofs."""
    written = proofs.find([choice.work, *choice.others], grading.assignment)
    record.notes, record.ambiguous = choice.notes + record.notes, choice.ambiguous
    record.proofs = written.texts
    return written


def score_folder(
    files: Mapping[str, bytes] | Unreadable, grading: Grading, with_public: bool = False
) -> tuple[Record, str | None]:
    """A submission's record, and its notebook for the formgrader if it was graded."""
    try:
        choice = choose_work(files, grading)
    except Unreadable as problem:
        return Record(UNREADABLE, str(problem), engine=grading.engine), None
    record = score_work(choice.work, grading, with_public)
    written = annotate(record, choice, grading)
    if record.status != GRADED:
        return record, None
    cells = marked.assemble(choice.work, written, grading.assignment)
    return record, dumps(marked.with_verdicts(cells, record, grading.assignment))

"""Grades every submission that has changed, in parallel, through one writer."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from sqcourse.course import Course, CourseError, gradebook, records, writer
from sqcourse.course.records import GRADER_ERROR, Record
from sqcourse.grading import pool
from sqcourse.grading.scoring import score_folder
from sqcourse.isolation.judging import Grading, code_digest
from sqkit.reading.work import Unreadable


@dataclass(frozen=True)
class Job:
    """All that a process on any machine needs to score one submission."""

    student: str
    files: Mapping[str, bytes] | Unreadable
    submission: str
    grading: Grading
    code: str


def score_job(job: Job) -> tuple[Record, str | None]:
    if job.code != code_digest():
        return Record(GRADER_ERROR, "A worker has another version of sqcourse installed."), None
    return score_folder(job.files, job.grading)


def outdated(course: Course, grading: Grading, students: Sequence[str]) -> list[str]:
    """The students whose submission, checks or settings changed since they were last graded."""
    with gradebook.opened(course.root) as book:
        entries = book.entries(grading.name)

    def is_current(student: str) -> bool:
        digest = records.submission_digest(course.folder("submitted", student, grading.name))
        entry = entries.get(student)
        return writer.is_current(course, grading.name, student, entry, digest, grading.digest)

    return [student for student in students if not is_current(student)]


def grade(
    course: Course,
    grading: Grading,
    *,
    students: Sequence[str] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
    remarked: Callable[[str, str], None] = lambda student, change: None,
) -> list[str]:
    """Grade `students`, or everyone. Returns those who were graded afresh.

    `remarked` hears of each student whose unchanged work now scores differently.
    """
    name, everyone = grading.name, course.submitters(grading.name)
    for absent in sorted(set(students) - set(everyone)):
        raise CourseError(f"There is no folder submitted/{absent}/{name}.")
    with course.writing():
        writer.require_built(course, name)
        due = outdated(course, grading, students or everyone)  # it refuses a newer format
        due = list(students or everyone) if force else due

        def pending() -> Iterator[Job]:
            for student in due:
                files, digest = records.read_submission(course.folder("submitted", student, name))
                yield Job(student, files, digest, grading, code_digest())

        progress(0, len(due))
        count = min(jobs or pool.cores(), len(due))
        finished = pool.run(score_job, pending(), count, scheduler) if due else iter(())
        for done, (job, outcome) in enumerate(finished, 1):
            if isinstance(outcome, BaseException):
                message = f"Grading failed: {type(outcome).__name__}: {outcome}"
                outcome = Record(GRADER_ERROR, message), None
            record, notebook = outcome
            record.submission, record.grader = job.submission, grading.digest
            if change := writer.store(course, name, job.student, record, notebook):
                remarked(job.student, change)
            progress(done, len(due))
        writer.update_penalties(course, name)
    return due

"""Grades every submission that has changed, in parallel, through one writer."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from sqcourse.course import (
    Course,
    CourseError,
    files,
    gradebook,
    groups,
    hand_ins,
    records,
    standing,
    writer,
)
from sqcourse.course.records import GRADER_ERROR, Record
from sqcourse.course.thoughts import BEST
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


def to_grade(course: Course, name: str, students: Sequence[str]) -> list[str]:
    """Without those whose hand-in only repeats their group's."""
    with gradebook.opened(course.root) as book:
        known, entries = book.students(), book.entries(name)
    spare = groups.spare(groups.find(course, name, known, entries))
    return [student for student in students if student not in spare]


def _grade_earlier(
    course: Course,
    grading: Grading,
    students: Sequence[str],
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Score the replaced hand-ins that have no verdicts under the present checks."""
    name, due = grading.name, {}
    for student in students:
        for each in hand_ins.earlier(
            course, name, student, standing.stored_record(course, name, student)
        ):
            old = each.record
            if each.folder and not (
                old and old.grader == grading.digest and old.status != GRADER_ERROR
            ):
                due[student, each.digest] = each.folder, old
    pending = (
        Job(student, records.read_submission(folder)[0], digest, grading, code_digest())
        for (student, digest), (folder, _) in due.items()
    )
    count = min(jobs or pool.cores(), len(due))
    for job, outcome in pool.run(score_job, pending, count, scheduler) if due else ():
        record, notebook = _outcome(job, outcome)
        if old := due[job.student, job.submission][1]:
            record.by_hand, record.comments, record.flagged = old.by_hand, old.comments, old.flagged
        record.settings = course.settings.digest
        file = hand_ins.record_file(course, name, job.student, job.submission)
        files.write(file.with_suffix(".ipynb"), notebook or "")
        record.save(file)
        if old and old.submission != record.submission:  # it had a digest of an older kind
            hand_ins.record_file(course, name, job.student, old.submission).unlink(missing_ok=True)


def _outcome(
    job: Job, outcome: tuple[Record, str | None] | BaseException
) -> tuple[Record, str | None]:
    if isinstance(outcome, BaseException):
        outcome = Record(GRADER_ERROR, f"Grading failed: {type(outcome).__name__}: {outcome}"), None
    outcome[0].submission, outcome[0].grader = job.submission, job.grading.digest
    return outcome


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
        chosen = to_grade(course, name, students or everyone)
        due = outdated(course, grading, chosen)  # it refuses a newer format
        due = chosen if force else due

        def pending() -> Iterator[Job]:
            for student in due:
                found, digest = records.read_submission(course.folder("submitted", student, name))
                yield Job(student, found, digest, grading, code_digest())

        progress(0, len(due))
        count = min(jobs or pool.cores(), len(due))
        finished = pool.run(score_job, pending(), count, scheduler) if due else iter(())
        for done, (job, outcome) in enumerate(finished, 1):
            record, notebook = _outcome(job, outcome)
            if change := writer.store(course, name, job.student, record, notebook):
                remarked(job.student, change)
            progress(done, len(due))
        if course.settings.schedules[name].thoughts.keep == BEST:
            _grade_earlier(course, grading, chosen, jobs, scheduler)
    return due

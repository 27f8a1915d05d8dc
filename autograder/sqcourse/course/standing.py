"""Where each student stands on an assignment. Exports, feedback and the report all read this."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from sqcourse.course import cell_ids, desk, files, groups, hand_ins, review
from sqcourse.course.desk import Desk
from sqcourse.course.errors import CourseError, Damaged
from sqcourse.course.folder import Course
from sqcourse.course.gradebook import Marks, Student
from sqcourse.course.groups import Group
from sqcourse.course.late import Lateness
from sqcourse.course.records import GRADED, GRADER_ERROR, Record, submission_digest
from sqcourse.course.reported import Reported
from sqcourse.course.settings import Schedule
from sqcourse.course.thoughts import BEST
from sqcourse.course.total import Step, Terms, Total, total

MISSING, NOT_GRADED, HELD, EXCUSED = "missing", "not_graded", "held", "excused"

INTAKE_FORMAT = 1


@dataclass
class Standing:
    """`status` is a record's, or missing, excused, not_graded or held. Only graded work has marks.

    `unmarked` lists the cells that wait for a person: proofs with no mark yet, and marks given by
    hand to work that has changed since. `review` has a sentence on each doubt. `holder` is the
    student whose folder has the work, and `notebook` is that work as it was marked.
    """

    student: Student
    status: str
    message: str = ""
    record: Record | None = None
    entry: Marks = field(default_factory=Marks)
    handed_in: datetime | None = None
    lateness: Lateness = field(default_factory=Lateness)
    review: list[str] = field(default_factory=list)
    terms: Terms = field(default_factory=Terms)
    holder: str = ""
    group: Group | None = None
    deadline: datetime | None = None
    notebook: Path | None = None

    @property
    def unmarked(self) -> list[str]:
        grades, settled = self.entry.grades if self.status == GRADED else {}, self.terms.settled
        return [
            cell for cell, grade in grades.items() if grade.needs_manual and cell not in settled
        ]

    @property
    def outdated(self) -> list[str]:
        """Of those, the ones whose earlier mark still counts."""
        return [cell for cell in self.unmarked if self.entry.grades[cell].manual is not None]

    @property
    def never_marked(self) -> list[str]:
        """And the ones that have no mark yet."""
        return [cell for cell in self.unmarked if self.entry.grades[cell].manual is None]

    @property
    def total(self) -> Total | None:
        return total(self.entry, self.lateness, self.terms) if self.status == GRADED else None

    @property
    def raw_score(self) -> float | None:
        """The total without its late penalty."""
        return round(found.score + found.penalty, 4) if (found := self.total) else None

    @property
    def penalty(self) -> float:
        return found.penalty if (found := self.total) else 0

    @property
    def score(self) -> float | None:
        return found.score if (found := self.total) else None


def standings(
    course: Course, assignment: str, only: str | None = None, opened: Desk | None = None
) -> list[Standing]:
    """Every student in the gradebook, in a group or under `submitted`, in order of id."""
    course.assignment(assignment)
    names = [assignment]
    if course.settings.late.slip_days:
        order = course.settings.in_order_of_due_date
        names[:0] = filter(course.submitters, order[: order.index(assignment)])
    with nullcontext(opened) if opened else desk.opened(course.root) as books:
        students = books.book.students()
        stored = [(books.book.entries(name), books.dismissed(name)) for name in names]
    spent: dict[str, int] = {}
    for name, (entries, dismissed) in zip(names, stored, strict=True):
        known = {each: Student(each) for each in course.submitters(name)} | students
        marking = _Class(course, name, known, entries, dismissed)
        chosen = [each for each in sorted(marking.students) if only in (None, each)]
        found = [marking.standing(each, spent.get(each, 0)) for each in chosen]
        for each in found:
            spent[each.student.id] = spent.get(each.student.id, 0) + each.lateness.slip_days
    return found


class _Class:
    """All that the standings on one assignment share."""

    def __init__(
        self,
        course: Course,
        name: str,
        students: Mapping[str, Student],
        entries: Mapping[str, Marks],
        dismissed: Mapping[tuple[str, str], Collection[str]],
    ) -> None:
        self.course, self.name, self.entries, self.dismissed = course, name, entries, dismissed
        self.schedule, self.assignment = course.settings.schedules[name], course.assignment(name)
        self.groups = groups.find(course, name, students, entries)
        self.students = {each: Student(each) for each in self.groups} | dict(students)
        self.deadlines = Reported.load(course.root, name).deadlines
        review.require_known_ids(self.schedule, self.students)

    def standing(self, id_: str, spent: int) -> Standing:
        """Marks count only while they are for the files now submitted."""
        group, thoughts = self.groups.get(id_), self.schedule.thoughts
        holder = (group and group.holder) or id_
        terms = Terms(self.schedule.waived, self.schedule.dropped, thoughts.adjust.get(id_))
        found = Standing(self.students[id_], MISSING, "Nothing was handed in.", group=group)
        found.holder, found.terms = holder, terms
        found.deadline = extension(
            self.schedule, id_, self.entries.get(id_, Marks()), self.deadlines
        )
        if id_ in thoughts.excused:
            return replace(found, status=EXCUSED, message="Excused in course.toml.")
        doubts = list(review.of_group(group, self.entries))
        if self.course.folder("submitted", holder, self.name).is_dir():
            try:
                found = self._marked(found, int(self.course.settings.late.slip_days) - spent)
            except CourseError as problem:
                found.status, found.message, found.review = (
                    GRADER_ERROR,
                    str(problem),
                    [str(problem)],
                )
        elif doubts:
            found.status, found.message = HELD, doubts[0]
        settled = self.dismissed.get((holder, found.record.submission), ()) if found.record else ()
        found.review = [doubt for doubt in (*found.review, *doubts) if doubt not in settled]
        return found

    def _late(self, found: Standing, time: datetime | None, flagged: bool, slip: int) -> Standing:
        late = self.course.settings.late.judge(
            time, flagged, self.schedule.due, found.deadline, slip
        )
        return replace(found, handed_in=time, lateness=late, review=list(found.review))

    def _marked(self, found: Standing, slip: int) -> Standing:
        course, name, holder, group = self.course, self.name, found.holder, found.group
        found.status, found.message = NOT_GRADED, f"Run `sqcourse grade {name}`."
        found.entry = self.entries.get(holder, Marks())
        found.notebook = course.folder("autograded", holder, name) / f"{name}.ipynb"
        if group and group.holder and len(group.members) > 1:
            found.terms = _remarking(found, "group", f"This is the work of the group {group.name}.")
        copies = group.submitters if group and group.holder else [holder]
        times = [
            (course.handed_in(s, name), bool(receipt(course, name, s).get("flagged_late")))
            for s in copies
        ]
        found = min(
            (self._late(found, *each, slip) for each in times), key=lambda s: s.lateness.days
        )
        record = stored_record(course, name, holder)
        if record is None:
            return found
        if not record.is_of(submission_digest(course.folder("submitted", holder, name))):
            return replace(found, message=f"The submission has changed. {found.message}")
        if why := self._stale(record, found.entry):
            return replace(found, message=why)
        if record.status == GRADED and not is_saved(record, found.entry):
            return found
        found.status, found.message, found.record = record.status, record.message, record
        self._add_doubts(found, record)
        is_best_kept = self.schedule.thoughts.keep == BEST and found.status not in (
            GRADER_ERROR,
            HELD,
        )
        return self._best(found, slip) if is_best_kept else found

    def _stale(self, record: Record, entry: Marks) -> str:
        """Why a record no longer counts, and what to do."""
        assignment, grade = self.assignment, f"Run `sqcourse grade {self.name}`."
        build, points = f"Run `sqcourse build {self.name}`, and grade.", cell_ids.points(assignment)
        checks = {check.name: check.points for check in assignment.hidden}
        if record.status == GRADED:
            if any(points.get(cell) != each.most for cell, each in entry.grades.items()):
                return f"The tasks or points have changed. {build}"
            if checks != {check.name: check.points for check in record.checks}:
                return f"The tasks or points have changed. {grade}"
            if record.settings not in ("", self.course.settings.digest):
                return f"The seed or the limits have changed. {grade}"
        if record.edition != assignment.source.edition:
            return f"The assignment has been edited. {build}"
        return ""

    def _add_doubts(self, found: Standing, record: Record) -> None:
        course, name, holder, settled = self.course, self.name, found.holder, found.terms.settled
        found.review = record.doubts([*found.entry.by_hand, *settled])
        if record.status != GRADED:
            return
        if found.outdated:
            cells = ", ".join(found.outdated)
            found.review.append(
                f"The work changed after {cells} was marked. That mark still counts."
            )
        own = receipt(course, name, holder)
        found.review += filter(None, [review.lost_lateness(course, name, holder, own)])
        if own.get("group") and not found.group:
            found.review.append(review.NO_MEMBERS.format(own["group"]))
        if impossible := review.impossible_marks(found.entry, self.assignment):
            found.status, found.message = HELD, f"{' '.join(impossible)} Mark that again."
            found.review.insert(0, found.message)
        else:
            found.review += review.generous_marks(found.entry, self.assignment)

    def _best(self, latest: Standing, slip: int) -> Standing:
        """Of equal totals, the one that spends the fewest slip days, and then the latest."""
        course, name, holder = self.course, self.name, latest.holder
        others, rivals, doubts = hand_ins.earlier(course, name, holder, latest.record), [], []
        rule = f"The best of your {len(others) + 1} hand-ins counts, and that is"
        for number, each in enumerate(others, 1):
            record = each.record
            if not record or record.status == GRADER_ERROR or self._stale(record, Marks()):
                if each.folder:
                    message = f"An earlier hand-in is not graded. Run `sqcourse grade {name}`."
                    return replace(latest, status=NOT_GRADED, message=message, record=None)
                doubts.append(f"Hand-in {number} is left out: it cannot be graded again.")
            elif record.status == GRADED:
                rival = self._late(latest, each.handed_in, each.flagged, slip)
                rival.entry = hand_ins.marks_of(
                    record, self.assignment, (latest.record, latest.entry), others
                )
                rival.status, rival.message, rival.record = GRADED, "", record
                if record is not latest.record:
                    file = hand_ins.record_file(course, name, holder, each.digest)
                    rival.notebook = file.with_suffix(".ipynb")
                rival.terms = _remarking(rival, "keep", f"{rule} number {number}.")
                rivals.append(rival)
        if others:
            latest.terms = _remarking(latest, "keep", f"{rule} the latest.")
        graded = [each for each in (latest, *rivals[::-1]) if each.status == GRADED]
        best = max(graded, key=lambda s: (s.score, -s.lateness.slip_days), default=latest)
        if any(_may_overtake(each, best, latest) for each in rivals):
            doubts.append("An earlier hand-in has a proof with no mark, and may be the best.")
        if best is not latest and best.record:
            best.review = list(dict.fromkeys([*best.record.review, *latest.review]))
        best.review += doubts
        return best


def _remarking(found: Standing, name: str, why: str) -> Terms:
    return replace(found.terms, remarks=[*found.terms.remarks, Step(name, why, 0)])


def _may_overtake(rival: Standing, best: Standing, latest: Standing) -> bool:
    """Whether a proof that only this hand-in has, and no marker will be dealt, could matter."""
    grades = rival.entry.grades
    unseen = [cell for cell in rival.unmarked if grades[cell] is not latest.entry.grades.get(cell)]
    gain = sum(grades[cell].most for cell in unseen) * (1 - rival.lateness.percent / 100)
    return bool(unseen) and (rival.score or 0) + gain > (best.score or 0)


def stored_record(course: Course, assignment: str, student: str) -> Record | None:
    """A damaged record is as good as none: `grade` writes it again."""
    with suppress(Damaged):
        return Record.load(course.record_file(student, assignment))
    return None


def receipt(course: Course, assignment: str, student: str) -> dict[str, Any]:
    return files.read_versioned(course.intake_file(student, assignment), INTAKE_FORMAT) or {}


def is_saved(record: Record, entry: Marks | None) -> bool:
    """Whether the gradebook holds exactly this record's scores."""
    grades = entry.grades if entry else {}
    saved = {cell: grade.auto for cell, grade in grades.items()}
    return all(saved.get(cell_ids.hidden(check.name)) == check.score for check in record.checks)


def lateness(course: Course, assignment: str, student: str, entry: Marks) -> Lateness:
    """Of the student's own latest hand-in, before any slip days."""
    schedule = course.settings.schedules[assignment]
    flagged = bool(receipt(course, assignment, student).get("flagged_late"))
    extended = extension(schedule, student, entry, Reported.load(course.root, assignment).deadlines)
    return course.settings.late.judge(
        course.handed_in(student, assignment), flagged, schedule.due, extended
    )


def extension(
    schedule: Schedule, student: str, entry: Marks, deadlines: Mapping[str, str]
) -> datetime | None:
    """One in `course.toml` comes before the LMS's, and that before one that nbgrader granted."""
    if student in schedule.extensions or not schedule.due:
        return schedule.extensions.get(student)
    if student in deadlines and (own := datetime.fromisoformat(deadlines[student])) > schedule.due:
        return own
    return schedule.due + entry.extension if entry.extension else None

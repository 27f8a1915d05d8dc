"""What `nbgrader export` runs in a course: the same marks as `sqcourse export`."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from nbgrader.api import Gradebook, MissingEntry
from nbgrader.plugins import ExportPlugin as BasePlugin

from sqcourse.bridge import term
from sqcourse.course import CourseError, files
from sqcourse.export import plain
from sqcourse.ledger.facts import Student
from sqcourse.ledger.verdicts import GRADED
from sqcourse.policy.attempts import MISSING


class ExportPlugin(BasePlugin):  # type: ignore[misc]
    """Quotes its fields, applies the late policy and leaves ungraded work blank."""

    def export(self, gradebook: Gradebook) -> None:
        try:
            rows = list(self._rows(gradebook))
        except CourseError as problem:
            raise SystemExit(f"sqcourse: {problem}") from None
        if self.student:
            rows = [row for row in rows if str(row["student_id"]) in map(str, self.student)]
        destination = Path(self.to or "grades.csv")
        self.log.info("Exporting grades to %s", destination)
        files.write(destination, plain.dumps(rows))
        for row in rows:
            if row.get("review"):
                self.log.warning("To review, %s: %s", row["student_id"], row["review"])
        if waiting := sum(bool(row.get("unmarked")) for row in rows):
            self.log.warning("%d submissions have proofs that wait for a marker.", waiting)

    def _rows(self, gradebook: Gradebook) -> Iterator[plain.Row]:
        gradebook.db.commit()  # or else its open transaction would hold ours up
        with term.opened(Path(gradebook.engine.url.database).parent) as opened:
            ours = opened.course.settings.schedules
            for name in [assignment.name for assignment in gradebook.assignments]:
                if self.assignment and name not in map(str, self.assignment):
                    continue
                if name in ours:
                    yield from (plain.row(name, each) for each in opened.everyone(name))
                else:
                    yield from _as_nbgrader_would(gradebook, name)


def _as_nbgrader_would(gradebook: Gradebook, name: str) -> Iterator[plain.Row]:
    """An instructor's own assignment keeps nbgrader's rules, by which missing work scores 0."""
    assignment = gradebook.find_assignment(name)
    for student in gradebook.students:
        try:
            found = gradebook.find_submission(name, student.id)
            time, status = found.timestamp, GRADED
            raw, penalty = found.score, found.late_submission_penalty
        except MissingEntry:
            time, status, raw, penalty = None, MISSING, 0, 0
        who = Student(student.id, student.first_name, student.last_name, student.email)
        yield {
            "assignment": name,
            "duedate": assignment.duedate,
            "timestamp": time,
            **plain.student_fields(who),
            "raw_score": raw,
            "late_submission_penalty": penalty,
            "score": max(0, raw - penalty),
            "max_score": assignment.max_score,
            "status": status,
        }

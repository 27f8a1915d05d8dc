"""nbgrader's gradebook, read and written in SQL.

Importing nbgrader takes seconds, and its API commits each grade alone. `build` still creates the
database through nbgrader, and the tests read everything written here back through its API.
"""

from __future__ import annotations

import sqlite3
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass, field
from datetime import datetime, timedelta, timezone
from pathlib import Path

from sqcourse.course.errors import CourseError

COURSE_ID = "sqcourse"
SCHEMA = "e43177bfe90b"
"""The migration that nbgrader 0.9 ends on."""

_EPOCH = datetime(1970, 1, 1)  # SQLAlchemy stores an interval in SQLite as a time after this
_SUBMISSIONS = """
    submitted_assignment AS sa JOIN assignment AS a ON a.id = sa.assignment_id
    JOIN submitted_notebook AS sn ON sn.assignment_id = sa.id
"""
_NOTEBOOK = f"""(SELECT sn.id FROM {_SUBMISSIONS}
    WHERE a.name = :assignment AND sa.student_id = :student)"""


def _cell(kind: str) -> str:
    """A proof's cell is two rows: one that is graded, and one that takes a comment."""
    return f"""(SELECT b.id FROM base_cell AS b JOIN notebook AS n ON n.id = b.notebook_id
        JOIN assignment AS a ON a.id = n.assignment_id
        WHERE a.name = :assignment AND b.name = :cell AND b.type = '{kind}')"""


@dataclass(frozen=True)
class Student:
    id: str
    first_name: str | None = None
    last_name: str | None = None
    email: str | None = None
    lms_user_id: str | None = None

    @property
    def name(self) -> str:
        return " ".join(part for part in (self.first_name, self.last_name) if part)


@dataclass(frozen=True)
class Grade:
    """One cell's marks. A person's mark overrides the automatic one."""

    auto: float | None
    manual: float | None
    extra_credit: float | None
    needs_manual: bool
    most: float = 0

    @property
    def score(self) -> float:
        return ((self.auto or 0) if self.manual is None else self.manual) + (self.extra_credit or 0)


@dataclass
class Marks:
    """One submission's grades and the marker's comments, by cell id."""

    extension: timedelta | None = None
    grades: dict[str, Grade] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)

    @property
    def by_hand(self) -> dict[str, float]:
        """The marks that a person has given, by cell."""
        return {cell: each.manual for cell, each in self.grades.items() if each.manual is not None}


class Gradebook:
    """One transaction on `gradebook.db`. Get one from `opened`."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def students(self, only: str | None = None) -> dict[str, Student]:
        query = "SELECT id, first_name, last_name, email, lms_user_id FROM student"
        rows = self.db.execute(f"{query} WHERE id = ?", (only,)) if only else self.db.execute(query)
        return {row[0]: Student(*row) for row in rows}

    def add_students(self, students: Iterable[Student]) -> None:
        """Add students, or fill in their details. A detail that is None is left as it was."""
        details = ("first_name", "last_name", "email", "lms_user_id")
        updates = ", ".join(f"{name} = coalesce(excluded.{name}, {name})" for name in details)
        self.db.executemany(
            f"INSERT INTO student (id, {', '.join(details)}) VALUES (?, ?, ?, ?, ?) "
            f"ON CONFLICT (id) DO UPDATE SET {updates}",
            map(astuple, students),
        )

    def points(self, assignment: str) -> dict[str, float]:
        """The most that each graded cell of an assignment can earn, as last built."""
        return dict(
            self.db.execute(
                """SELECT b.name, g.max_score FROM grade_cells AS g JOIN base_cell AS b USING (id)
                JOIN notebook AS n ON n.id = b.notebook_id
                JOIN assignment AS a ON a.id = n.assignment_id WHERE a.name = ?""",
                (assignment,),
            )
        )

    def reweigh(self, assignment: str, cell: str, points: float, factor: float) -> None:
        """Give a cell new points, and multiply its marks by hand by `factor`."""
        keys = {"assignment": assignment, "cell": cell, "points": points, "factor": factor}
        self.db.execute(
            f"UPDATE grade_cells SET max_score = :points WHERE id = {_cell('GradeCell')}", keys
        )
        self.db.execute(
            f"""UPDATE grade SET manual_score = round(manual_score * :factor, 10)
            WHERE cell_id = {_cell("GradeCell")}""",
            keys,
        )

    def due(self, assignment: str) -> datetime | None:
        """The date that the formgrader shows."""
        row = self.db.execute("SELECT duedate FROM assignment WHERE name = ?", (assignment,))
        (text,) = row.fetchone() or (None,)
        return datetime.fromisoformat(text).replace(tzinfo=timezone.utc) if text else None

    def entries(self, assignment: str, student: str | None = None) -> dict[str, Marks]:
        """Every submission to an assignment, or just one student's."""
        entries: dict[str, Marks] = {}
        where = "WHERE a.name = ?" + " AND sa.student_id = ?" * (student is not None)
        keys = (assignment,) if student is None else (assignment, student)
        for who, extension, cell, *marks, flag, most in self.db.execute(
            f"""SELECT sa.student_id, sa.extension, b.name, g.auto_score, g.manual_score,
            g.extra_credit, g.needs_manual_grade, coalesce(gc.max_score, 0) FROM {_SUBMISSIONS}
            JOIN grade AS g ON g.notebook_id = sn.id
            LEFT JOIN grade_cells AS gc ON gc.id = g.cell_id
            JOIN base_cell AS b ON b.id = g.cell_id {where}""",
            keys,
        ):
            extra = datetime.fromisoformat(extension) - _EPOCH if extension else None
            entry = entries.setdefault(who, Marks(extra))
            entry.grades[cell] = Grade(marks[0], marks[1], marks[2], bool(flag), most)
        for who, cell, text in self.db.execute(
            f"""SELECT sa.student_id, b.name, c.manual_comment FROM {_SUBMISSIONS}
            JOIN comment AS c ON c.notebook_id = sn.id JOIN base_cell AS b ON b.id = c.cell_id
            {where} AND c.manual_comment != ''""",
            keys,
        ):
            entries.setdefault(who, Marks()).comments[cell] = text
        return entries

    def column(
        self, assignment: str, cell: str, student: str | None = None
    ) -> dict[str, tuple[Grade, str]]:
        """One proof's grade and comment, for every submission or for one student's."""
        rows = self.db.execute(
            f"""SELECT sa.student_id, g.auto_score, g.manual_score, g.extra_credit,
            g.needs_manual_grade, c.manual_comment FROM {_SUBMISSIONS}
            JOIN grade AS g ON g.notebook_id = sn.id AND g.cell_id = {_cell("GradeCell")}
            JOIN comment AS c ON c.notebook_id = sn.id AND c.cell_id = {_cell("SolutionCell")}
            WHERE a.name = :assignment"""
            + " AND sa.student_id = :student" * (student is not None),
            {"assignment": assignment, "cell": cell, "student": student},
        )
        return {row[0]: (Grade(row[1], row[2], row[3], bool(row[4])), row[5] or "") for row in rows}

    def waiting(self, assignment: str, cell: str) -> list[str]:
        """The students whose answer in this cell needs a person."""
        rows = self.db.execute(
            f"""SELECT sa.student_id FROM grade AS g
            JOIN submitted_notebook AS sn ON sn.id = g.notebook_id
            JOIN submitted_assignment AS sa ON sa.id = sn.assignment_id
            WHERE g.needs_manual_grade AND g.cell_id = {_cell("GradeCell")}""",
            {"assignment": assignment, "cell": cell},
        )
        return [student for (student,) in rows]

    def set_mark(
        self, assignment: str, student: str, cell: str, score: float | None, outdated: bool = False
    ) -> None:
        """As the formgrader does. An `outdated` mark counts, but waits for a second look."""
        self.db.execute(
            f"""UPDATE grade SET manual_score = :score, needs_manual_grade = CASE
            WHEN :score IS NULL THEN auto_score IS NULL ELSE :outdated END
            WHERE cell_id = {_cell("GradeCell")} AND notebook_id = {_NOTEBOOK}""",
            {"assignment": assignment, "student": student, "cell": cell}
            | {"score": score, "outdated": outdated},
        )

    def set_comment(self, assignment: str, student: str, cell: str, text: str) -> None:
        self.db.execute(
            f"""UPDATE comment SET manual_comment = :text
            WHERE cell_id = {_cell("SolutionCell")} AND notebook_id = {_NOTEBOOK}""",
            {"assignment": assignment, "student": student, "cell": cell, "text": text or None},
        )

    def save(
        self,
        assignment: str,
        student: str,
        handed_in: datetime | None,
        scores: Mapping[str, float | None],
        changed: Iterable[str] = (),
    ) -> None:
        """Set automatic scores; None, or no entry, means that a person must mark the cell.

        Manual marks and comments stay. Those on `changed` cells are flagged for a second look.
        """
        db, changed = self.db, set(changed)
        assignment_id, notebook_id = db.execute(
            """SELECT a.id, n.id FROM assignment AS a JOIN notebook AS n ON n.assignment_id = a.id
            WHERE a.name = ? AND n.name = a.name""",
            (assignment,),
        ).fetchone()
        self.add_students([Student(student)])
        submission = self._row(
            "submitted_assignment", assignment_id=assignment_id, student_id=student
        )
        stamp = handed_in and handed_in.strftime("%Y-%m-%d %H:%M:%S.%f")
        db.execute(
            "UPDATE submitted_assignment SET timestamp = ? WHERE id = ?", (stamp, submission)
        )
        notebook = self._row(
            "submitted_notebook", assignment_id=submission, notebook_id=notebook_id
        )
        cells = "SELECT id, name, type FROM base_cell WHERE notebook_id = ?"
        for cell_id, name, kind in db.execute(cells, (notebook_id,)).fetchall():
            if kind == "SolutionCell":
                self._row("comment", notebook_id=notebook, cell_id=cell_id)
                continue
            db.execute(
                """UPDATE grade SET auto_score = :score, needs_manual_grade = CASE
                WHEN manual_score IS NULL THEN :score IS NULL
                ELSE needs_manual_grade OR :changed END WHERE id = :id""",
                {
                    "id": self._row("grade", notebook_id=notebook, cell_id=cell_id),
                    "score": scores.get(name),
                    "changed": name in changed,
                },
            )

    def reassign(self, assignment: str, old: str, new: str) -> None:
        """Give one student's submission to another, in place of any that they have."""
        keys = {"assignment": assignment, "student": new, "old": old}
        mine = "assignment_id = (SELECT id FROM assignment WHERE name = :assignment)"
        for statement in (
            f"DELETE FROM grade WHERE notebook_id = {_NOTEBOOK}",
            f"DELETE FROM comment WHERE notebook_id = {_NOTEBOOK}",
            f"DELETE FROM submitted_notebook WHERE id = {_NOTEBOOK}",
            f"DELETE FROM submitted_assignment WHERE student_id = :student AND {mine}",
            "UPDATE submitted_assignment SET student_id = :student "
            f"WHERE student_id = :old AND {mine}",
        ):
            self.db.execute(statement, keys)

    def forget(self, student: str) -> None:
        """Remove a student who has no submission."""
        unused = "id NOT IN (SELECT student_id FROM submitted_assignment)"
        self.db.execute(f"DELETE FROM student WHERE id = ? AND {unused}", (student,))

    def set_penalty(self, assignment: str, student: str, penalty: float) -> None:
        """Record the points taken off for lateness, for the formgrader to show."""
        self.db.execute(
            f"""UPDATE submitted_notebook SET late_submission_penalty = ? WHERE id IN
            (SELECT sn.id FROM {_SUBMISSIONS} WHERE a.name = ? AND sa.student_id = ?)""",
            (penalty or None, assignment, student),
        )

    def _row(self, table: str, **keys: str) -> str:
        """The id of the row with these keys, made if need be."""
        match = " AND ".join(f"{key} = :{key}" for key in keys)
        found = self.db.execute(f"SELECT id FROM {table} WHERE {match}", keys).fetchone()
        if found:
            return str(found[0])
        required = {"grade": {"needs_manual_grade": 1}, "submitted_notebook": {"flagged": 0}}
        row = {"id": uuid.uuid4().hex, **keys, **required.get(table, {})}
        values = ", ".join(f":{name}" for name in row)
        self.db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({values})", row)
        return str(row["id"])


def url(file: Path) -> str:
    """A database as nbgrader names it, whatever characters its path has."""
    from sqlalchemy import URL

    return URL.create("sqlite", database=str(file)).render_as_string()


def create(root: Path, scratch: Path) -> None:
    """Give a course an empty gradebook, whole or not at all, unless it has one.

    To stamp a new database, nbgrader runs `alembic`, which is on the PATH only if the environment
    is activated. It skips that step for a database that already has a table.
    """
    from alembic.script import ScriptDirectory
    from nbgrader import api, dbutil

    if (root / "gradebook.db").exists():
        return
    draft, head = scratch / "gradebook.db", ScriptDirectory(dbutil.ALEMBIC_DIR).get_current_head()
    with closing(sqlite3.connect(draft)) as db, db:
        db.execute("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL)")
        db.execute("INSERT INTO alembic_version VALUES (?)", (head,))
    api.Gradebook(url(draft), COURSE_ID).close()
    draft.replace(root / "gradebook.db")


@contextmanager
def opened(root: Path) -> Iterator[Gradebook]:
    """A course's gradebook. Everything done inside is saved together, or not at all."""
    file = root / "gradebook.db"
    if not file.is_file():
        raise CourseError("This course has no gradebook yet. Run `sqcourse build` first.")
    try:
        with closing(sqlite3.connect(file, timeout=30)) as db, db:
            if db.execute("SELECT version_num FROM alembic_version").fetchall() != [(SCHEMA,)]:
                raise CourseError("gradebook.db is not nbgrader 0.9's. Try `nbgrader db upgrade`.")
            yield Gradebook(db)
    except sqlite3.DatabaseError as problem:
        raise CourseError(f"gradebook.db cannot be used: {problem}.") from problem

"""Opens nbgrader's gradebook, or makes it again, and gives it two tables of ours.

One has the number of the last event that the gradebook reflects. Triggers fill the other with each
edit that the formgrader makes. So an old copy that is put back brings no edit, only an old number.
All of this is SQL, since importing nbgrader takes seconds and its API commits each grade alone.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, timezone
from pathlib import Path

from sqcourse.course import CourseError, files

FILE, COURSE_ID = "gradebook.db", "sqcourse"
SCHEMA = "e43177bfe90b"
"""The migration that nbgrader 0.9 ends on."""

_WATCHED = {
    "grade_edit": """UPDATE ON grade WHEN old.manual_score IS NOT new.manual_score
        OR old.extra_credit IS NOT new.extra_credit OR (new.manual_score NOT NULL
        AND old.needs_manual_grade AND NOT new.needs_manual_grade)""",
    "comment_edit": "UPDATE ON comment WHEN old.manual_comment IS NOT new.manual_comment",
    "student_insert": "INSERT ON student",
    "student_edit": "UPDATE ON student",
    "student_delete": "DELETE ON student",
    "submission_insert": "INSERT ON submitted_assignment WHEN new.extension NOT NULL",
    "submission_edit": "UPDATE ON submitted_assignment WHEN old.extension IS NOT new.extension",
    "submission_delete": "DELETE ON submitted_assignment",
}


def url(file: Path) -> str:
    """A database as nbgrader names it, whatever characters its path has."""
    from sqlalchemy import URL

    return URL.create("sqlite", database=str(file)).render_as_string()


def _create(file: Path) -> None:
    """To stamp a new database, nbgrader runs `alembic`, which may not be on the PATH.

    It skips that step for a database that already has a table.
    """
    from nbgrader import api
    from sqlalchemy.exc import DBAPIError

    draft = file.with_name(f".{FILE}.new")
    files.write(draft, b"")
    with closing(sqlite3.connect(draft)) as db, db:
        db.execute("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL)")
        db.execute("INSERT INTO alembic_version VALUES (?)", (SCHEMA,))
    try:
        api.Gradebook(url(draft), COURSE_ID).close()
    except DBAPIError as problem:
        raise sqlite3.OperationalError(problem.orig) from None
    draft.replace(file)


def set_aside_if_damaged(root: Path) -> list[str]:
    """It may hold the marks of plain nbgrader assignments, so it is kept. Returns a note."""
    file = root / FILE
    if not file.exists():
        return []
    try:
        with closing(sqlite3.connect(file, timeout=120)) as db:
            is_whole = db.execute("PRAGMA quick_check").fetchall() == [("ok",)]
            if is_whole and _has_table(db, "alembic_version") and _has_table(db, "grade"):
                return []
    except sqlite3.OperationalError as problem:
        raise CourseError(f"{FILE} cannot be used: {problem}.") from problem
    except sqlite3.DatabaseError:
        pass
    kept = root / "backups" / f"damaged-gradebook-{datetime.now():%Y-%m-%d-%H%M%S}.db"
    kept.parent.mkdir(files.PRIVATE_FOLDER, exist_ok=True)
    file.replace(kept)
    return [f"{FILE} was damaged, so it is made again. The old one is backups/{kept.name}."]


def _has_table(db: sqlite3.Connection, name: str) -> bool:
    return bool(db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (name,)).fetchone())


@contextmanager
def opened(root: Path, saving: bool = True) -> Iterator[sqlite3.Connection]:
    """One transaction, during which the formgrader waits."""
    try:
        if not (root / FILE).exists():
            _create(root / FILE)
        with closing(sqlite3.connect(root / FILE, timeout=120)) as db:
            db.execute("BEGIN IMMEDIATE")
            if db.execute("SELECT version_num FROM alembic_version").fetchall() != [(SCHEMA,)]:
                raise CourseError(f"{FILE} is not nbgrader 0.9's. Try `nbgrader db upgrade`.")
            if not _has_table(db, "sqcourse_edit"):
                _extend(db)
            yield db
            if saving:
                db.commit()
    except sqlite3.DatabaseError as problem:
        raise CourseError(f"{FILE} cannot be used: {problem}.") from problem


def _extend(db: sqlite3.Connection) -> None:
    db.execute("CREATE TABLE sqcourse_event (row INTEGER PRIMARY KEY, id INTEGER)")
    db.execute("CREATE TABLE sqcourse_edit (id TEXT, time TEXT, kind TEXT, row TEXT)")
    for kind, change in _WATCHED.items():
        row = "old.id" if change.startswith("DELETE") else "new.id"
        db.execute(
            f"""CREATE TRIGGER sqcourse_{kind} AFTER {change} BEGIN INSERT INTO sqcourse_edit VALUES
            (hex(randomblob(12)), strftime('%Y-%m-%dT%H:%M:%S+00:00'), '{kind}', {row}); END"""
        )
    for table in ("grade", "comment"):  # nbgrader has none, and would read the whole table
        db.execute(f"CREATE INDEX sqcourse_{table}_notebook ON {table} (notebook_id)")
    db.execute("CREATE INDEX sqcourse_submission ON submitted_notebook (assignment_id)")


def last_event(db: sqlite3.Connection) -> int | None:
    """None if no ledger has written to it yet."""
    return db.execute("SELECT max(id) FROM sqcourse_event").fetchone()[0]  # type: ignore[no-any-return]


def has_had_a_ledger(root: Path) -> bool:
    if not (root / FILE).exists():
        return False
    with opened(root, saving=False) as db:
        return last_event(db) is not None


def is_listed(root: Path, name: str) -> bool:
    with opened(root, saving=False) as db:
        return bool(db.execute("SELECT 1 FROM assignment WHERE name = ?", (name,)).fetchone())


def stored_time(moment: datetime | None) -> str | None:
    return f"{moment.astimezone(timezone.utc):%Y-%m-%d %H:%M:%S.%f}" if moment else None


def due(root: Path, name: str) -> datetime | None:
    """The date that the formgrader shows."""
    with opened(root, saving=False) as db:
        row = db.execute("SELECT duedate FROM assignment WHERE name = ?", (name,)).fetchone()
    return datetime.fromisoformat(row[0]).replace(tzinfo=timezone.utc) if row and row[0] else None


def set_due(root: Path, name: str, moment: datetime | None) -> None:
    with opened(root) as db:
        db.execute("UPDATE assignment SET duedate = ? WHERE name = ?", (stored_time(moment), name))

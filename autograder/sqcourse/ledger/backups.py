"""Copies the ledger to `backups/`, and says which copy to restore when it is lost."""

from __future__ import annotations

import shlex
import sqlite3
import time
from contextlib import closing, suppress
from datetime import date
from pathlib import Path

from filelock import FileLock

from sqcourse.course import CourseError, files

LEDGER = "course.db"


def last_event(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(id), 0) FROM event").fetchone()[0])


def is_sound(file: Path) -> bool:
    if not file.is_file():
        return False
    try:
        with closing(sqlite3.connect(file, timeout=120)) as db:
            (version,) = db.execute("PRAGMA user_version").fetchone()
            return bool(version) and db.execute("PRAGMA quick_check").fetchall() == [("ok",)]
    except sqlite3.OperationalError as problem:  # locked, or not this login's
        raise CourseError(f"{file.name} cannot be used: {problem}.") from problem
    except sqlite3.DatabaseError:
        return False


def copies(root: Path) -> list[Path]:
    """Newest first."""
    return sorted((root / "backups").glob("course-*.db"), reverse=True)


def loss(root: Path) -> CourseError:
    state = "damaged" if (root / LEDGER).exists() else "missing"
    problem = f"{LEDGER} is {state}. It holds every hand-in and mark, so no command can go on."
    newest = next(filter(is_sound, copies(root)), None)
    if not newest:
        return CourseError(
            f"{problem} There is no sound copy under backups/. Restore it from your own backup of "
            "the course folder."
        )
    return CourseError(
        f"{problem} The newest copy is backups/{newest.name}. To restore it, run:\n"
        f"  {shlex.join(['cp', str(newest), str(root / LEDGER)])}"
    )


def copy(db: sqlite3.Connection, target: Path) -> None:
    """Whole or not at all."""
    partial = target.with_name(f".{target.name}.partial")
    files.write(partial, b"")
    try:
        with closing(sqlite3.connect(partial)) as copied:
            db.backup(copied)
    except sqlite3.OperationalError as problem:
        raise CourseError(f"{target.name} cannot be written: {problem}.") from problem
    partial.replace(target)


def back_up(db: sqlite3.Connection, root: Path, unless_within: float) -> None:
    """Make or renew today's copy, if the ledger has changed and that copy is not this recent."""
    today = root / "backups" / f"course-{date.today()}.db"
    if today.exists() and 0 <= time.time() - today.stat().st_mtime < unless_within:
        return
    if earlier := copies(root):
        with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(earlier[0])) as newest:
            last = "SELECT * FROM event ORDER BY id DESC LIMIT 1"
            if newest.execute(last).fetchall() == db.execute(last).fetchall():
                return
    today.parent.mkdir(files.PRIVATE_FOLDER, exist_ok=True)
    with FileLock(root / ".backup.lock"):  # two commands may end at once
        copy(db, today)

"""`desk.db`: rubrics, ticks, markers and history. The marks themselves are the gradebook's.

Both files share one connection, so a change to the two is saved whole or not at all.
"""

from __future__ import annotations

import json
import secrets
import sqlite3
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from sqcourse.course import gradebook
from sqcourse.course.errors import CourseError
from sqcourse.course.gradebook import Gradebook

FORMAT = 1
FILE = "desk.db"

FIRST, SECOND = 1, 2
"""The marking that counts, and that of a sample by another marker."""

_TABLES = """
    setting (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    marker (name TEXT PRIMARY KEY, token TEXT UNIQUE);
    item (id INTEGER PRIMARY KEY AUTOINCREMENT, assignment TEXT, proof TEXT, text TEXT, share REAL);
    sheet (assignment TEXT, proof TEXT, round INTEGER, student TEXT, ticks TEXT, adjustment REAL,
        marker TEXT, flag TEXT, seen TEXT, PRIMARY KEY (assignment, proof, round, student));
    history (id INTEGER PRIMARY KEY, time TEXT, marker TEXT, action TEXT, request TEXT,
        assignment TEXT, proof TEXT, round INTEGER, student TEXT, before TEXT, after TEXT,
        undone INTEGER DEFAULT 0);
    remark (assignment TEXT, proof TEXT, text TEXT, PRIMARY KEY (assignment, proof, text));
    dismissal (assignment TEXT, student TEXT, submission TEXT, doubt TEXT);
    hold (assignment TEXT, proof TEXT, round INTEGER, answer TEXT, marker TEXT, until REAL,
        PRIMARY KEY (assignment, proof, round, answer))
"""


@dataclass(frozen=True)
class Item:
    """A line of a rubric. `share` is of the proof's points, and is negative for a deduction."""

    id: int
    text: str
    share: float


@dataclass(frozen=True)
class Tally:
    """How one answer came by its mark. `adjustment` is a share of the points, like an item's.

    `flag` is a note for the instructor, or None. `seen` is a digest of the answer that was marked.
    """

    ticks: tuple[int, ...] = ()
    adjustment: float = 0
    marker: str = ""
    flag: str | None = None
    seen: str = ""

    def score(self, items: Sequence[Item], points: float) -> float:
        """Never below 0, nor above the points."""
        share = self.adjustment + sum(item.share for item in items if item.id in self.ticks)
        return round(min(max(share, 0), 1) * points, 6)

    def explains(self, mark: float | None, items: Sequence[Item], points: float) -> bool:
        """False once the mark has been changed somewhere else, such as the formgrader."""
        return (
            bool(self.marker) and mark is not None and abs(self.score(items, points) - mark) < 1e-4
        )


class Desk:
    """One transaction on both files. Get one from `opened`."""

    def __init__(self, book: Gradebook) -> None:
        self.book, self.db = book, book.db

    def setting(self, name: str) -> str:
        row = self.db.execute("SELECT value FROM desk.setting WHERE name = ?", (name,)).fetchone()
        return str(row[0]) if row else ""

    def set(self, name: str, value: str) -> None:
        self.db.execute("REPLACE INTO desk.setting VALUES (?, ?)", (name, value))

    def markers(self) -> dict[str, str]:
        """The token of each marker whose link has not been revoked."""
        return dict(self.db.execute("SELECT name, token FROM desk.marker WHERE token NOT NULL"))

    def admit(self, name: str) -> str:
        """A marker keeps one token until it is revoked."""
        token = self.markers().get(name) or secrets.token_urlsafe(24)
        self.db.execute("REPLACE INTO desk.marker VALUES (?, ?)", (name, token))
        return token

    def revoke(self, name: str) -> None:
        self.db.execute("UPDATE desk.marker SET token = NULL WHERE name = ?", (name,))
        self.db.execute("DELETE FROM desk.hold WHERE marker = ?", (name,))

    def items(self, assignment: str, proof: str) -> list[Item]:
        query = (
            "SELECT id, text, share FROM desk.item WHERE assignment = ? AND proof = ? ORDER BY id"
        )
        return [Item(*row) for row in self.db.execute(query, (assignment, proof))]

    def sheets(
        self, assignment: str, proof: str, round_: int = FIRST, student: str | None = None
    ) -> dict[str, Tally]:
        """Everyone's, or one student's."""
        rows = self.db.execute(
            """SELECT student, ticks, adjustment, marker, flag, seen FROM desk.sheet
            WHERE assignment = ? AND proof = ? AND round = ?"""
            + " AND student = ?" * (student is not None),
            (assignment, proof, round_, *([] if student is None else [student])),
        )
        return {who: Tally(tuple(json.loads(ticks)), *rest) for who, ticks, *rest in rows}

    def put(self, assignment: str, proof: str, round_: int, student: str, sheet: Tally) -> None:
        values = json.dumps(sheet.ticks), sheet.adjustment, sheet.marker, sheet.flag, sheet.seen
        keys = assignment, proof, round_, student
        self.db.execute("REPLACE INTO desk.sheet VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", keys + values)

    def log(self, marker: str, action: str, before: Any, after: Any, **about: Any) -> None:
        """Add to the history. `about` has any of request, assignment, proof, round and student."""
        time = datetime.now(timezone.utc).isoformat(timespec="seconds")
        row = {"time": time, "marker": marker, "action": action, **about}
        row |= {"before": json.dumps(before), "after": json.dumps(after)}
        values = ", ".join(f":{name}" for name in row)
        self.db.execute(f"INSERT INTO desk.history ({', '.join(row)}) VALUES ({values})", row)

    def history(self, **about: Any) -> list[dict[str, Any]]:
        """The changes whose columns have these values, oldest first."""
        where = " AND ".join(f"{name} = :{name}" for name in about)
        cursor = self.db.cursor()
        cursor.row_factory = sqlite3.Row
        rows = cursor.execute(f"SELECT * FROM desk.history WHERE {where} ORDER BY id", about)
        return [
            {**row, **{key: json.loads(row[key]) for key in ("before", "after")}} for row in rows
        ]

    def dismissed(self, assignment: str) -> Mapping[tuple[str, str], Collection[str]]:
        """The doubts that a person has settled, by student and digest of the submission."""
        found: dict[tuple[str, str], list[str]] = {}
        query = "SELECT student, submission, doubt FROM desk.dismissal WHERE assignment = ?"
        for student, submission, doubt in self.db.execute(query, (assignment,)):
            found.setdefault((student, submission), []).append(doubt)
        return found


@contextmanager
def opened(root: Path, writing: bool = False) -> Iterator[Desk]:
    """With `writing`, nobody else writes meanwhile. A course that has no desk reads as empty."""
    file = root / FILE
    with gradebook.opened(root) as book:
        if writing and not file.exists():
            file.touch(mode=0o600)  # it holds the markers' tokens
        db, is_there = book.db, writing or (file.exists() and file.stat().st_size)
        try:
            db.execute("ATTACH ? AS desk", (str(file) if is_there else ":memory:",))
            (version,) = db.execute("PRAGMA desk.user_version").fetchone()
        except sqlite3.DatabaseError as problem:
            raise CourseError(f"{FILE} cannot be used: {problem}.") from problem
        if version > FORMAT:
            raise CourseError(
                f"{file} has format {version}, from a newer release. Upgrade sqcourse."
            )
        db.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
        if not version:
            _create(db)
        yield Desk(book)


def _create(db: sqlite3.Connection) -> None:
    for table in _TABLES.split(";"):
        db.execute(f"CREATE TABLE IF NOT EXISTS desk.{table.strip()}")
    for column in ("request", "student", "marker"):
        db.execute(f"CREATE INDEX IF NOT EXISTS desk.history_{column} ON history ({column})")
    db.execute("INSERT OR IGNORE INTO desk.setting VALUES ('secret', ?)", (secrets.token_hex(32),))
    db.execute(f"PRAGMA desk.user_version = {FORMAT}")

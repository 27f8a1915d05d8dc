"""`course.db`: one table of events, to which rows are only ever added.

Each event gives one fact its next value, and says who did that, when and why. It uses SQLite's
rollback journal, which works on NFS.
"""

from __future__ import annotations

import getpass
import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from sqcourse.course import CourseError
from sqcourse.course.rules import Rules
from sqcourse.ledger import backups, facts
from sqcourse.ledger.facts import F, Facts
from sqcourse.ledger.store import Store
from sqcourse.ledger.verdicts import Verdict

FORMAT = 1

_SCHEMA = f"""
    CREATE TABLE event (
        id INTEGER PRIMARY KEY, time TEXT, who TEXT, action TEXT, why TEXT, request TEXT,
        kind TEXT, assignment TEXT, student TEXT, key TEXT, value TEXT
    );
    CREATE INDEX event_by_fact ON event (kind, assignment, student, key);
    CREATE INDEX event_by_student ON event (student);
    CREATE INDEX event_by_request ON event (request);
    CREATE TABLE scratch (topic TEXT PRIMARY KEY, value TEXT);
    PRAGMA user_version = {FORMAT};
"""
KINDS: dict[str, Any] = {**vars(facts), "Rules": Rules, "Verdict": Verdict}


class Event(NamedTuple):
    """`request` is shared by the events of something that must not be done twice."""

    id: int
    time: str
    who: str
    action: str
    why: str
    request: str
    kind: str
    assignment: str
    student: str
    key: str
    value: str

    @property
    def fact(self) -> Any:
        # msgspec's own JSON would lose an infinite mark, and refuse a student's lone surrogate.
        return msgspec.convert(json.loads(self.value), KINDS[self.kind])

    @property
    def place(self) -> dict[str, str]:
        """The columns that all the events of its fact share."""
        return {name: getattr(self, name) for name in ("kind", "assignment", "student", "key")}


def login() -> str:
    with suppress(KeyError, OSError, ImportError):
        return getpass.getuser()
    return "instructor"


class Ledger(Facts):
    """The facts as of `last_event`, which moves on at the start of each `step`."""

    def __init__(self, root: Path, db: sqlite3.Connection) -> None:
        super().__init__()
        self.root, self.store, self._db = root, Store(root / "files"), db
        self._cause: tuple[str, ...] = ()
        self.last_event = backups.last_event(db)

    @classmethod
    def open(cls, root: Path) -> Ledger:
        db = _connect(root / backups.LEDGER)
        (found,) = db.execute("PRAGMA user_version").fetchone()
        if found > FORMAT:
            db.close()
            message = f"course.db has format {found}, from a newer release. Upgrade sqcourse."
            raise CourseError(message)
        return cls(root, db)

    @classmethod
    def draft(cls, root: Path, original: Ledger | None = None) -> Ledger:
        """An empty ledger or a copy, in memory, which is stored only by `commit_draft`."""
        db = _connect(":memory:")
        if original:
            original._db.backup(db)
        else:
            db.executescript(_SCHEMA)
        return cls(root, db)

    def commit_draft(self) -> None:
        backups.copy(self._db, self.root / backups.LEDGER)

    def back_up(self, unless_within: float = 0) -> None:
        backups.back_up(self._db, self.root, unless_within)

    def close(self) -> None:
        self._db.close()

    def _run(self, statement: str, *values: Any) -> list[Any]:
        try:
            return self._db.execute(statement, values).fetchall()
        except sqlite3.OperationalError as problem:  # locked, full or moved
            raise CourseError(f"course.db cannot be used: {problem}.") from problem
        except sqlite3.DatabaseError as problem:
            raise backups.loss(self.root) from problem

    @contextmanager
    def step(
        self, action: str, why: str = "", who: str = "", request: str = "", time: str = ""
    ) -> Iterator[None]:
        """All that is put inside is stored together, or not at all. Steps may be nested."""
        outer = self._cause
        time = time or datetime.now(timezone.utc).isoformat(timespec="seconds")
        if not outer:
            self._run("BEGIN IMMEDIATE")
        start = self.last_event
        try:
            self._cause = time, who or login(), action, why, request
            if not outer:
                start = self._catch_up()
            yield
            if not outer:
                self._run("COMMIT")
        except BaseException:
            if not outer:
                self._db.rollback()
                if self.last_event != start:
                    self._tables.clear()
                    self.changes.update(list(self.changes))
                    self.last_event = start
            raise
        finally:
            self._cause = outer

    @property
    def who(self) -> str:
        """Whose step this is."""
        return self._cause[1]

    def _catch_up(self) -> int:
        """Take in what other processes have added."""
        if backups.last_event(self._db) < self.last_event:
            raise CourseError("course.db was put back from a copy. Start this command again.")
        for event in self._events("id > ?", self.last_event):
            self.changes.update([KINDS[event.kind], event.student])
            if (table := self._tables.get((event.kind, event.assignment))) is not None:
                table.setdefault(event.student, {})[event.key] = event.fact
            self.last_event = event.id
        return self.last_event

    def table(self, kind: type[F], assignment: str = "") -> dict[str, dict[str, F]]:
        name = kind.__name__, assignment
        if name not in self._tables:
            latest = """id IN (SELECT max(id) FROM event WHERE kind = ? AND assignment = ?
                AND id <= ? GROUP BY student, key)"""
            table: dict[str, dict[str, F]] = {}
            try:
                for event in self._events(latest, *name, self.last_event):
                    table.setdefault(event.student, {})[event.key] = event.fact
            except ValueError as problem:
                raise backups.loss(self.root) from problem
            self._tables[name] = table
        return self._tables[name]

    def put(self, fact: Struct, assignment: str = "", student: str = "", key: str = "") -> None:
        """Only inside a `step`. A fact that is as it was makes no event."""
        if self.get(type(fact), assignment, student, key) != fact:
            value = json.dumps(msgspec.to_builtins(fact))
            row = *self._cause, type(fact).__name__, assignment, student, key, value
            self._run("INSERT INTO event VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *row)
            self.last_event += 1
            super().put(fact, assignment, student, key)

    def _events(self, condition: str, *values: Any) -> list[Event]:
        rows = self._run(f"SELECT * FROM event WHERE {condition} ORDER BY id", *values)
        return [Event(*row) for row in rows]

    def history(self, **columns: str) -> list[Event]:
        """The events whose columns have these values, oldest first."""
        return self._events(" AND ".join(f"{name} = ?" for name in columns), *columns.values())

    def newest(
        self, most: int, actions: Sequence[str], kinds: Sequence[str], **columns: str
    ) -> Iterator[Event]:
        """Like `history`, but newest first, and read a few at a time as they are wanted."""
        conditions = [
            f"action IN ({', '.join('?' * len(actions))})",
            f"+kind IN ({', '.join('?' * len(kinds))})",  # the + keeps to the order of the rows
            *(f"{name} = ?" for name in columns),
        ]
        query = f"SELECT * FROM event WHERE {' AND '.join(conditions)} AND id < ? ORDER BY id DESC"
        below, few = self.last_event + 1, 50
        for _ in range(most // few):
            rows = self._run(f"{query} LIMIT {few}", *actions, *kinds, *columns.values(), below)
            yield from (Event(*row) for row in rows)
            if len(rows) < few:
                return
            below = rows[-1][0]

    def changed_since(self, event: int) -> list[tuple[type, str, str]]:
        """The kind, the assignment and the student of the facts after this event."""
        query = "SELECT DISTINCT kind, assignment, student FROM event WHERE id > ? AND id <= ?"
        return [(KINDS[kind], *rest) for kind, *rest in self._run(query, event, self.last_event)]

    def scratch(self, topic: str) -> dict[str, Any]:
        """Working notes that are no part of the history, such as what each folder holds."""
        rows = self._run("SELECT value FROM scratch WHERE topic = ?", topic)
        return dict(json.loads(rows[0][0])) if rows else {}

    def set_scratch(self, topic: str, notes: dict[str, Any]) -> None:
        if notes != self.scratch(topic):
            self._run("REPLACE INTO scratch VALUES (?, ?)", topic, json.dumps(notes))


def _connect(file: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(file, timeout=120, isolation_level=None, check_same_thread=False)

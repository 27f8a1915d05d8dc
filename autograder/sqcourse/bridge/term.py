"""A course with its ledger open. Every command, the desk and each nbgrader hook start here."""

from __future__ import annotations

import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from sqcourse.bridge import formgrader, gradebook, gradebook_rows, submitted, upgrading
from sqcourse.course import Course
from sqcourse.course.errors import nearest
from sqcourse.course.phrases import number
from sqcourse.course.rules import Rules
from sqcourse.ledger import course_rules
from sqcourse.ledger.database import Ledger
from sqcourse.ledger.facts import Student, Submission, Worksheet
from sqcourse.ledger.store import Store
from sqcourse.policy import changes
from sqcourse.policy.results import Result, Results

BACKUP_SECONDS = 60
"""How far the day's copy may fall behind while a long command runs."""


class Term:
    """Once open, the ledger has all that was changed by hand. A `dry_run` stores nothing."""

    def __init__(self, root: Path, dry_run: bool = False) -> None:
        self.root, self.dry_run, self._cleanup = root.resolve(), dry_run, ExitStack()
        self.course = Course.open(root)
        self._tell(upgrading.ensure_ledger(self.course))
        self.ledger = Ledger.open(self.root)
        self._cleanup.callback(self.ledger.close)
        if dry_run:
            self.ledger = Ledger.draft(self.root, self.ledger)
            scratch = self._cleanup.enter_context(tempfile.TemporaryDirectory())
            self.ledger.store = Store(Path(scratch), *self.ledger.store.folders)
        else:
            self._tell(gradebook.set_aside_if_damaged(self.root))
        self.use(self.course)
        self.exchange_with_gradebook()
        self.read_folders()

    def use(self, course: Course) -> None:
        """Go on under these settings."""
        self.course, self._noted = course, dict[str, object]()
        self.results = Results(self.ledger, course.settings.in_order_of_due_date)

    def _tell(self, notes: list[str]) -> None:
        for note in notes:
            print(f"Note: {note}", file=sys.stderr)

    def read_folders(self) -> None:
        self._tell(
            submitted.synchronise(self.ledger, self.results.order, self.course.settings.zone)
        )

    def exchange_with_gradebook(self, *also: tuple[str, str]) -> None:
        """Take the formgrader's edits, and then show it what has changed in the ledger."""
        has_rules = any(map(self.results.rules, self.results.order))
        if not (self.root / gradebook.FILE).exists() and (self.dry_run or not has_rules):
            return
        with gradebook.opened(self.root, saving=not self.dry_run) as db:
            with self.ledger.step("formgrader"):
                if (gradebook.last_event(db) or 0) > self.ledger.last_event:
                    self._tell([formgrader.recover(db, self.ledger, self.results)])
                formgrader.take_edits(db, self.ledger, self.results)
            gradebook_rows.update(db, self.ledger, self.results, also)

    def save(self, *also: tuple[str, str], backup_seconds: float = BACKUP_SECONDS) -> None:
        """Bring the gradebook and the day's copy up to date."""
        if not self.dry_run:
            self.exchange_with_gradebook(*also)
            self.ledger.back_up(unless_within=backup_seconds)

    def close(self) -> None:
        with self._cleanup:
            self.save(backup_seconds=0)

    def begun(self) -> list[str]:
        """The assignments that have work handed in."""
        return [name for name in self.course.settings.schedules if self.ledger.submitters(name)]

    def rules(self, name: str) -> Rules:
        """The rules as the settings now give them. A change to them enters the history."""
        self.course.assignment(name)
        order, ledger = self.results.order, self.ledger
        if self.course.settings.late.slip_days:
            for earlier in order[: order.index(name)]:
                if ledger.table(Submission, earlier):
                    self._note_rules(earlier)
        return self._note_rules(name)

    def _note_rules(self, name: str) -> Rules:
        file, ledger = self.root / self.course.settings.schedules[name].groups, self.ledger
        edited = file.stat().st_mtime_ns if file.is_file() else None
        sources = edited, ledger.changes[Student], ledger.changes[Worksheet]
        rules = ledger.get(Rules, name)
        if not rules or self._noted.get(name) != (sources, rules):
            was, rules = rules, course_rules.of(self.course, ledger, name)
            with ledger.step("settings", changes.of_checks(was, rules) if was else ""):
                ledger.put(rules, name)
            self._noted[name] = sources, rules
        return rules

    def everyone(self, name: str) -> list[Result]:
        self.rules(name)
        return self.results.everyone(name)

    def result(self, name: str, student: str) -> Result:
        self.rules(name)
        return self.results.of(name, student)

    def notices(self, name: str) -> list[str]:
        """Settings that have no effect, and totals that may not be meant."""
        rules, settings = self.rules(name), self.course.settings
        known, found = {*self.ledger.students(), *rules.groups}, []
        for student in settings.schedules[name].extensions:
            if known and course_rules.known_as(student, known) not in known:
                advice = nearest(student, known, or_list=False)
                given = f"course.toml gives {student} an extension for {name}"
                found.append(f"{given}, but no student has that id. {advice}".strip())
        scores = {each.student.id: each.score or 0 for each in self.results.everyone(name)}
        if over := [f"{who} ({number(s)})" for who, s in scores.items() if s > rules.max_score]:
            most = number(rules.max_score)
            found.append(
                f"These totals in {name} are above the maximum of {most}: {', '.join(over)}."
            )
        shown = (self.root / gradebook.FILE).exists() and gradebook.due(self.root, name)
        if shown and shown != rules.due:
            ours = settings.shown(rules.due) if rules.due else "none"
            found.append(
                f"The formgrader has {name} due on {settings.shown(shown)}, which does not count. "
                f"Due dates belong in course.toml, which has {ours}. `sqcourse build` copies the "
                "date from there."
            )
        return found


@contextmanager
def opened(root: Path, dry_run: bool = False) -> Iterator[Term]:
    """What a command stored before it failed is copied and shown too."""
    with closing(Term(root, dry_run)) as term:
        yield term

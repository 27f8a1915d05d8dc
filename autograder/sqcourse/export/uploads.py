"""Fills marks into an LMS's sheet, so that uploading it changes no other mark."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple, dataclass, field, replace

from sqcourse.bridge.term import Term
from sqcourse.course import CourseError
from sqcourse.course.phrases import listing
from sqcourse.course.sheets import Row, as_csv, inert, number, squash
from sqcourse.intake.attributing import still_anonymous
from sqcourse.intake.register import Register
from sqcourse.ledger.facts import Issued, Posted, Student
from sqcourse.lms import LMS, rosters
from sqcourse.lms.people import are_mostly_the_same, moodle_key
from sqcourse.lms.rosters import Roster
from sqcourse.policy.attempts import EXCUSED, MISSING
from sqcourse.policy.results import Result

_EXCUSED = -1.0
"""Among the marks that exports have written, this stands for an excusal."""

_PARTIAL = "Left out, as their {} are not all marked; --partial posts them as they stand"


@dataclass(frozen=True)
class Posting:
    """What one student has for a column."""

    score: float | None
    is_partial: bool
    is_excused: bool = False
    group: str = ""


def _totals(everyone: Sequence[Result]) -> dict[str, Posting]:
    return {
        r.student.id: Posting(
            r.score, r.is_partial, r.status == EXCUSED, r.group.name if r.group else ""
        )
        for r in everyone
        if r.status != MISSING
    }


def _quiz_marks(name: str, everyone: Sequence[Result]) -> tuple[float, dict[str, Posting]]:
    """With their maximum. A resit of another length is converted to the longest paper's."""
    marks = {each.student.id: each.quiz for each in everyone if each.quiz}
    if not marks:
        raise CourseError(f"The quiz on {name} has no marks. Enter them with `quiz --import`.")
    most = max(mark.most for mark in marks.values())
    return most, {s: Posting(m.score * most / m.most, m.is_partial) for s, m in marks.items()}


@dataclass
class Filler:
    """Fills one sheet. `notices` has the students that each warning is about.

    `scale` says whether to rescale to the sheet's maximum; None refuses if that is not ours.
    `overwrite` replaces marks that no export wrote. `column` names the column to fill.
    `partial` posts totals that wait for a mark. `quiz` posts the quiz's marks, and no total.
    """

    term: Term
    lms: LMS
    roster: Roster
    scale: bool | None = None
    overwrite: bool = False
    column: str | None = None
    partial: bool = False
    quiz: bool = False
    notices: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    prefixes: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._key = "quiz" if self.quiz else ""
        self._filled: dict[int, str] = {}
        self._changed: set[int] = set()  # the rows to upload, by their identity in memory
        self._written = dict[tuple[str, str], list[float]]()

    def fill(self, name: str) -> None:
        lms, width = self.lms, len(self.roster.sheet.header)
        assignment, everyone = self.term.course.assignment(name), self.term.everyone(name)
        points, handed_in = self.term.rules(name).max_score, _totals(everyone)
        if self.quiz:
            points, handed_in = _quiz_marks(name, everyone)
            assignment = replace(assignment, name=f"{name} quiz", title=f"quiz {name}")
        column, most = astuple(lms.column(self.roster.sheet, assignment, self.column))
        if column >= width:
            added = "Added as a new column; if Canvas has the assignment, name it with --column"
            self.notices[added].append(assignment.name)
            for row in filter(lms.is_heading, self.roster.sheet.rows):
                row.cells[column] = f"{points:g}"
        if self._filled.setdefault(column, name) != name:
            raise CourseError(
                f"{self._filled[column]} and {name} fit the same column. Export each with --column."
            )
        factor = self._factor(assignment.name, points, most)
        commas = re.search(r",\d+$", most)  # marks are read in the language of the download
        changeable = self.roster.sheet.column("Grade can be changed")
        students = self._students(name, handed_in)
        for row, person in self.roster.people:
            student = students.get(rosters.identity(person))
            if student and handed_in[student].is_partial and not self.partial:
                self.notices[_PARTIAL.format("questions" if self.quiz else "proofs")].append(
                    student
                )
                continue
            score = handed_in[student].score if student else None
            mark = None if score is None else round(max(score, 0) * factor, 2)
            who, limit = student or person.name or person.wanted, number(most)
            if not lms.takes_any_mark and mark and limit and mark > limit:
                capped = f"Capped at the maximum, as {lms.name.title()} ignores a higher mark"
                self.notices[capped].append(who)
                mark = limit
            if mark is not None and row.text(changeable) == "No":
                self.notices["Locked in Moodle, which will ignore the mark"].append(who)
            if lms.has_participants and student:
                self.prefixes[student] = f"{person.name or 'Participant'}_{person.participant}"
            ours = self._posted(name, student) if student else []
            if student and handed_in[student].is_excused:
                self._excuse(row, column, ours, who)
            elif self._may_write(row.text(column), mark, ours, who):
                self._changed.add(id(row))
                text = "" if mark is None else f"{mark:.2f}"
                row.cells[column] = text.replace(".", ",") if commas else text
                if mark is not None and ours[-1:] != [mark]:
                    ours.append(mark)
        by_group: dict[str, set[float | None]] = defaultdict(set)
        for each in handed_in.values():
            if each.group and lms.shares_marks:
                by_group[each.group].add(each.score)
        self.notices[lms.shares_marks] += [
            group for group, given in by_group.items() if len(given) > 1
        ]
        did = "Sat the quiz on" if self.quiz else "Handed in"
        for student in sorted(handed_in.keys() - set(students.values())):
            self.notices[f"{did} {name}, but not in the sheet, so not exported"].append(student)

    def _posted(self, name: str, student: str) -> list[float]:
        posted = self.term.ledger.get(Posted, name, student, self._key) or Posted()
        return self._written.setdefault((name, student), list(posted.marks))

    def _excuse(self, row: Row, column: int, ours: list[float], who: str) -> None:
        """An excusal is remembered, so that removing it from `course.toml` brings the mark back."""
        held, word = row.text(column), self.lms.excused
        if not word:
            self.notices[f"Excused; exempt them in {self.lms.name.title()} by hand"].append(who)
        if (
            held.upper() == "EX"
            or re.fullmatch(self.lms.blanks, held)
            or number(held) in ours[-1:]
            or self.overwrite
        ):
            row.cells[column] = word
            if word or number(held) is not None:
                self._changed.add(id(row))
            if word and _EXCUSED not in ours[-1:] and held.upper() != "EX":
                ours.append(_EXCUSED)
        else:
            self.notices["The sheet's own mark is kept; --overwrite replaces it"].append(
                f"{who} ({held}, not excused)"
            )

    def _factor(self, name: str, ours: float, most: str) -> float:
        theirs = number(most)
        if theirs is None or abs(theirs - ours) < 0.005 or self.scale is False:
            return 1
        if self.scale and theirs > 0 and ours > 0:
            return theirs / ours
        convert = "--scale to convert the marks, or " if theirs > 0 else ""
        raise CourseError(
            f"{name} is out of {ours:g} here and {theirs:g} in the sheet. Pass "
            f"{convert}--no-scale to write them as they are."
        )

    def _students(self, name: str, handed_in: dict[str, Posting]) -> dict[str, str]:
        """The student who handed in for each of the sheet's people, by their identity."""
        register, people = Register(self.term.ledger), rosters.distinct(self.roster)
        for id_ in handed_in:  # a member of a group may be on no list, and have no folder
            register.known.setdefault(id_, Student(id_, keys={"id": id_}))
        anonymous = "Still anonymous; collect the download again once Canvas shows the names"
        self.notices[anonymous] += still_anonymous(self.term.ledger, name)
        if self.lms.has_participants:
            key = moodle_key(name)
            for person in () if self.quiz else people:  # the quiz's worksheet has other numbers
                person.keys[key] = person.participant
            held = {k.keys[key]: k.spelling for k in register.known.values() if key in k.keys}
            names = ((p.name, held[p.participant]) for p in people if p.participant in held)
            # Collected with no worksheet, a group was taken for the participant with its number.
            strangers = (
                k.spelling for s, k in register.known.items() if s in handed_in and not k.listed
            )
            are_groups = set(map(squash, strangers)) & {squash(p.group) for p in people if p.group}
            if self.quiz:
                if any(p.participant in held for p in people):
                    raise CourseError(
                        f"{self.roster.sheet.name} is the worksheet of {name} itself. Make an "
                        "assignment for the quiz in Moodle, and download its worksheet."
                    )
            elif are_groups or (held and not are_mostly_the_same(names)):
                raise CourseError(
                    f"{self.roster.sheet.name} has none of the participants who handed in {name}. "
                    "Each assignment has its own worksheet: download this one's. If the work is "
                    "by group, collect it again with the worksheet as --roster."
                )
        found = {}
        for person, match in zip(people, register.match(people, True, handed_in), strict=True):
            if match:
                found[rosters.identity(person)] = match.student
                if match.by_name:
                    self.notices["Found in the sheet by name alone"].append(match.student)
        return found

    def _may_write(self, held: str, mark: float | None, ours: list[float], who: str) -> bool:
        """The mark that an export last wrote may change. Any other needs `overwrite`."""
        if re.fullmatch(self.lms.blanks, held):
            return mark is not None
        if mark is not None and number(held) == mark:
            return True
        if held.upper() == "EX" and _EXCUSED in ours[-1:] and mark is not None:
            return True
        if held.upper() == "EX":
            self.notices["Excused in the sheet, and left so"].append(who)
            return False
        if number(held) in ours[-1:] or (self.overwrite and mark is not None):
            if mark is None:
                notice = "An earlier export's mark is now blank"
                if not self.lms.takes_any_mark:
                    notice += f"; {self.lms.name.title()} ignores a blank, so clear it there"
                self.notices[notice].append(who)
            return True
        if mark is None:
            self.notices["No mark here, so the sheet's own is kept"].append(f"{who} ({held})")
        else:
            kept = "The sheet's own mark is kept; --overwrite replaces it"
            self.notices[kept].append(f"{who} ({held}, not {mark:g})")
        return False

    def summary(self) -> str:
        header, what = self.roster.sheet.header, "the quiz on " if self.quiz else ""
        filled = (
            f"Filled the column {header[n].strip()!r} with {what}{name}.\n"
            for n, name in self._filled.items()
        )
        return "".join(filled) + listing(self.notices)

    def text(self) -> str:
        """The sheet, as its LMS reads it. Only what a student may have typed is made inert.

        An LMS posts each cell that differs from its own, so one that is not ours is left out.
        """
        sheet, typed = self.roster.sheet, self.lms.typed_columns(self.roster.sheet)
        identity, rows = self.lms.identity_columns(sheet), sheet.rows
        kept = [
            n
            for n in range(len(sheet.header))
            if identity is None or n in {*identity, *self._filled}
        ]
        if identity is not None:
            rows = [row for row in rows if id(row) in self._changed or self.lms.is_heading(row)]
        cells = [
            [inert(row.cells[n]) if n in typed else row.cells[n] for n in kept] for row in rows
        ]
        delimiter = sheet.delimiter if sheet.delimiter in self.lms.delimiters else ","
        text = as_csv([[sheet.header[n] for n in kept], *cells], delimiter)
        return f"\ufeff{text}" if sheet.has_mark else text

    def remember(self) -> None:
        """Note the marks written, so that a later export can tell them from a person's."""
        for (name, student), marks in self._written.items():
            if marks:
                self.term.ledger.put(Posted(tuple(marks)), name, student, self._key)
        for name in () if self.quiz else self._filled.values():
            everyone = self.term.everyone(name)
            totals = dict((self.term.ledger.get(Issued, name, "", "upload") or Issued()).totals)
            for each in everyone:
                if each.score is None:
                    totals.pop(each.student.id, None)
                elif self.partial or not each.is_partial:
                    totals[each.student.id] = each.score
            self.term.ledger.put(Issued(totals=totals), name, "", "upload")

"""Fills marks into a Canvas gradebook or a Moodle worksheet, and leaves its other cells alone."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from dataclasses import dataclass, field

from sqcourse.course import Course, CourseError, files
from sqcourse.course.assignment import Assignment
from sqcourse.course.standing import MISSING, Standing
from sqcourse.export import columns, plain
from sqcourse.intake import rosters, worksheet
from sqcourse.intake.layouts import MOODLE
from sqcourse.intake.people import CANVAS, could_be_same, moodle_key, squash
from sqcourse.intake.register import Register
from sqcourse.intake.rosters import Roster
from sqcourse.intake.sheets import number

FORMAT = 1


@dataclass
class Filler:
    """Fills one sheet. `notices` has the students that each warning is about.

    `scale` says whether to rescale to the sheet's maximum; None refuses if that is not ours.
    `overwrite` replaces marks that no export wrote. `column` names the column to fill.
    """

    course: Course
    roster: Roster
    scale: bool | None = None
    overwrite: bool = False
    column: str | None = None
    notices: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    prefixes: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._file = self.course.root / "intake" / "exported.json"
        self._written = (files.read_versioned(self._file, FORMAT) or {}).get("marks", {})

    def fill(self, name: str, everyone: list[Standing]) -> None:
        assignment, is_moodle = self.course.assignment(name), self.roster.kind == MOODLE
        find = columns.in_moodle if is_moodle else columns.in_canvas
        width = len(self.roster.sheet.header)
        column, most = find(self.roster.sheet, assignment, self.column)
        if column >= width:
            added = "Added as a new column; if Canvas has the assignment, name it with --column"
            self.notices[added].append(name)
        factor = self._factor(assignment, most)
        commas = re.search(r",\d+$", most)  # marks are read in the language of the download
        handed_in = {each.student.id: each for each in everyone if each.status != MISSING}
        changeable = self.roster.sheet.column("Grade can be changed")
        students = self._students(name, handed_in)
        for row, person in self.roster.people:
            student = students.get(rosters.identity(person))
            score = handed_in[student].score if student else None
            mark = None if score is None else round(max(score, 0) * factor, 2)
            who, limit = student or person.name or person.wanted, number(most)
            if is_moodle and mark and limit and mark > limit:
                self.notices["Capped at the maximum, as Moodle ignores a higher mark"].append(who)
                mark = limit
            if mark is not None and row.text(changeable) == "No":
                self.notices["Locked in Moodle, which will ignore the mark"].append(who)
            if is_moodle and student:
                self.prefixes[student] = f"{person.name or 'Participant'}_{person.participant}"
            ours = self._written.setdefault(name, {}).setdefault(student, []) if student else []
            if self._may_write(row.text(column), mark, ours, who):
                text = "" if mark is None else f"{mark:.2f}"
                row.cells[column] = text.replace(".", ",") if commas else text
                ours += [mark] if mark is not None and mark not in ours else []
        for student in sorted(handed_in.keys() - set(students.values())):
            self.notices[f"Handed in {name}, but not in the sheet, so not exported"].append(student)

    def _factor(self, assignment: Assignment, most: str) -> float:
        theirs, ours = number(most), assignment.max_score
        if theirs is None or abs(theirs - ours) < 0.005 or self.scale is False:
            return 1
        if self.scale and theirs > 0:
            return theirs / ours
        convert = "--scale to convert the marks, or " * (theirs > 0)
        raise CourseError(
            f"{assignment.name} is out of {ours:g} here and {theirs:g} in the sheet. Pass "
            f"{convert}--no-scale to write them as they are."
        )

    def _students(self, name: str, handed_in: dict[str, Standing]) -> dict[str, str]:
        """The student who handed in for each of the sheet's people, by their identity."""
        register, people = Register(self.course), rosters.distinct(self.roster)
        if self.roster.kind == MOODLE:
            key = moodle_key(name)
            for person in people:
                person.keys[key] = person.participant
            held = {k.keys[key]: k.name for k in register.known.values() if key in k.keys}
            if held and not any(
                p.participant in held and could_be_same(p.name, held[p.participant]) for p in people
            ):
                raise CourseError(
                    f"{self.roster.sheet.name} has none of the participants who handed in {name}. "
                    "Each assignment has its own worksheet: download this one's."
                )
        found = {}
        for person, match in zip(people, register.match(people, True, handed_in), strict=True):
            if match:
                found[rosters.identity(person)] = match.student
                if match.by_name:
                    self.notices["Found in the sheet by name alone"].append(match.student)
        return found

    def _may_write(self, held: str, mark: float | None, ours: list[float], who: str) -> bool:
        """A mark that an export wrote may change. One that a person entered needs `overwrite`."""
        if held in ("", "-"):
            return mark is not None
        if mark is not None and number(held) == mark:
            return True
        if held.upper() == "EX":
            self.notices["Excused in the sheet, and left so"].append(who)
            return False
        if number(held) in ours or (self.overwrite and mark is not None):
            if mark is None:
                then = "; Moodle ignores a blank, so clear it there" * (self.roster.kind == MOODLE)
                self.notices[f"An earlier export's mark is now blank{then}"].append(who)
            return True
        if mark is None:
            self.notices["No mark here, so the sheet's own is kept"].append(f"{who} ({held})")
        else:
            kept = "The sheet's own mark is kept; --overwrite replaces it"
            self.notices[kept].append(f"{who} ({held}, not {mark:g})")
        return False

    def text(self) -> str:
        """The sheet, as its LMS reads it. Only what a student may have typed is made inert."""
        sheet, moodle = self.roster.sheet, worksheet.columns(self.roster.sheet)
        if moodle:  # the profile's columns and the submission's, none of which an upload changes
            typed = {moodle.name, moodle.email, *range(moodle.identifier + 1, moodle.grade or 0)}
            typed |= {
                sheet.column("Online text"),
                *range(moodle.submitted or 0, moodle.marked or 0),
            }
        else:
            names = ("student", "firstname", "lastname", "sisloginid")
            typed = {n for n, title in enumerate(sheet.header) if squash(title) in names}
        rows = [
            [plain.inert(cell) if n in typed else cell for n, cell in enumerate(row.cells)]
            for row in sheet.rows
        ]
        delimiter = ";" if sheet.delimiter == ";" and self.roster.kind == CANVAS else ","
        return "\ufeff" * sheet.has_mark + plain.as_csv([sheet.header, *rows], delimiter)

    def remember(self) -> None:
        """Note the marks written, so that a later export can tell them from a person's."""
        files.write(self._file, json.dumps({"format": FORMAT, "marks": self._written}))

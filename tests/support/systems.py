"""A download and a sheet from each LMS, for one made-up class. Nobody in it is real."""

import re
from dataclasses import dataclass
from datetime import datetime

from support import lms

ON_TIME = datetime(2027, 3, 1, 9)
MOODLE_END = ["Grade", "Maximum grade", "Grade can be changed"]
MOODLE_END += ["Last modified (submission)", "Last modified (grade)"]

GROUPS = ["A", "B", "Ann Lee", "lab 3", "lab_4", "7", "Herons", "Otters", "Mira Voss", "Team_2"]


@dataclass(frozen=True)
class Member:
    number: int
    first: str
    last: str
    login: str
    group: str = ""

    @property
    def name(self):
        return f"{self.first} {self.last}"


CLASS = [
    Member(7, "Mira", "Voss", "mv_1", "B"),
    Member(8, "Tomas", "Reil", "tr_2", "A"),
    Member(9, "Nell", "Okoro", "no_3", "B"),
    Member(10, "Ivo", "Brandt", "ib_4", "A"),
]


class Canvas:
    id_column, mark_column = "ID", "{title} (55)"

    def id(self, who):
        return str(1000 + who.number)

    def files(self, who, work, title="conjunctions", as_group=False, time=ON_TIME):
        name = who.group.replace(" ", "_") if as_group else who.last + who.first
        number = 5500 + who.number + 100 * time.hour
        return {f"{re.sub(r'[^a-z0-9_]', '', name.lower())}_{self.id(who)}_{number}_w.py": work}

    def rows(self, everyone, title="conjunctions", as_group=False):
        head = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
        return [
            [*head, self.mark_column.format(title=title), "Quiz 2 (56)"],
            ["    Points Possible", "", "", "", "", "25.00", "10.00"],
            *(
                [f"{w.last}, {w.first}", self.id(w), "", w.login, "S1", "", "4.00"]
                for w in everyone
            ),
        ]


class Moodle:
    id_column, mark_column = "Identifier", "Grade"

    def id(self, who):
        return f"Participant {who.number}"

    def files(self, who, work, title="conjunctions", as_group=False, time=ON_TIME):
        # A group's number may well be some participant's too.
        name, number = (
            (who.group, 7 + GROUPS.index(who.group)) if as_group else (who.name, who.number)
        )
        return {f"{name.replace('_', ' ')}_{number}_assignsubmission_file/w.py": work}

    def rows(self, everyone, title="conjunctions", as_group=False):
        ends = ["", "25.00", "Yes", "Monday, 1 March 2027, 9:00 AM", "-"]
        return [
            [
                "Identifier",
                "Full name",
                "Email address",
                "Status",
                *["Group"] * as_group,
                *MOODLE_END,
            ],
            *(
                [
                    self.id(w),
                    w.name,
                    f"{w.login}@example.edu",
                    "Submitted",
                    *[w.group] * as_group,
                    *ends,
                ]
                for w in everyone
            ),
        ]


class Blackboard:
    id_column, mark_column = "Username", "{title} [Total Pts: 25 Score] |901"

    def id(self, who):
        return who.login

    def files(self, who, work, title="conjunctions", as_group=False, time=ON_TIME):
        stem = f"{title}_{who.login}_attempt_{time:%Y-%m-%d-%H-%M-%S}"
        return {f"{stem}.txt": f"Name: {who.name} ({who.login})\r\nAssignment: {title}\r\n"} | (
            {f"{stem}_w.py": work} if work else {}
        )

    def rows(self, everyone, title="conjunctions", as_group=False):
        head = ["Last Name", "First Name", "Username", "Student ID", "Last Access", "Availability"]
        return [
            [*head, self.mark_column.format(title=title), "Quiz [Total Pts: 10 Score] |902"],
            *(
                [w.last, w.first, w.login, f"S{w.number}", "", "Yes", "Needs Grading", "4.00"]
                for w in everyone
            ),
        ]


class Brightspace:
    id_column, mark_column = "OrgDefinedId", "{title} Points Grade <Numeric MaxPoints:25 Weight:10>"

    def id(self, who):
        return f"#{who.login}"

    def files(self, who, work, title="conjunctions", as_group=False, time=ON_TIME):
        clock = f"Mar {time.day}, 2027 {(time.hour - 1) % 12 + 1}{time:%M} {'AP'[time.hour > 11]}M"
        return {f"{30400 + who.number}-8802 - {who.name} - {clock}/w.py": work, "index.html": "<p>"}

    def rows(self, everyone, title="conjunctions", as_group=False):
        columns = [self.mark_column.format(title=title), "Quiz Points Grade <Numeric MaxPoints:10>"]
        return [
            ["OrgDefinedId", "Last Name", "First Name", *columns, "End-of-Line Indicator"],
            *([self.id(w), w.last, w.first, "", "4", "#"] for w in everyone),
        ]


SYSTEMS = {
    type(each).__name__.lower(): each for each in (Canvas(), Moodle(), Blackboard(), Brightspace())
}


def write(folder, files, rows):
    """The paths of the zip and of the sheet."""
    return lms.saved(folder / "download.zip", lms.zipped(files)), lms.sheet(
        folder / "sheet.csv", rows
    )


def uploaded(system, path, title="conjunctions"):
    """The marks that an upload of this file would post, by the LMS's id."""
    column = system.mark_column.format(title=title)
    rows = (row for row in lms.rows_of(path) if row[system.id_column])
    return {row[system.id_column]: row[column] for row in rows if row[column]}

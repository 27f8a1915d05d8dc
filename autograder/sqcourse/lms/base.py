"""The five things that sqcourse asks of an LMS."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from sqcourse.course.assignment import Assignment
from sqcourse.lms.people import Person
from sqcourse.lms.sheets import Row, Sheet


@dataclass(frozen=True)
class Upload:
    """What the name of a file or folder in a download says. `key` is the same for one hand-in.

    `prefix` starts the name of a file that the LMS accepts back. `file` is the student's own name
    for it. `attachment` is its number, which grows with time. `typed` is "text" or "link", if it
    is no file of theirs.
    """

    key: str
    person: Person
    prefix: str
    file: str
    attachment: int | None = None
    late: bool = False
    typed: str = ""


@dataclass(frozen=True)
class Column:
    """Where an assignment's marks go, and the maximum as the sheet writes it."""

    number: int
    most: str


class Supplier(ABC):
    """Anywhere that work and class lists come from. `name` is stored with each hand-in."""

    name: str
    download: str
    sheet: str
    without_times: str
    """What becomes of a hand-in with no time. `{days}` is what a late flag counts as."""

    @abstractmethod
    def people(self, sheet: Sheet, zone: ZoneInfo | None) -> Iterator[tuple[Row, Person]]:
        """Read a sheet. With a `zone`, any times of handing in are read too."""

    @abstractmethod
    def feedback_name(self, page: str, student: str, prefix: str, attachment: int) -> str:
        """The name under which a page goes back, or nothing if it cannot."""


class LMS(Supplier):
    sheet_menu: str
    is_flat = False
    """Its download has no folders."""
    has_participants = False
    """It numbers the students afresh for each assignment, which has a sheet of its own."""
    takes_any_mark = True
    """It accepts a mark above the maximum, and a blank in place of a mark."""
    delimiters = ","

    @abstractmethod
    def upload(self, name: str, assignment: str) -> Upload | None:
        """Whose a top-level entry of a download is, if this LMS named it."""

    @abstractmethod
    def wrote(self, sheet: Sheet) -> bool:
        """Whether the sheet is this LMS's."""

    @abstractmethod
    def column(self, sheet: Sheet, assignment: Assignment, given: str | None) -> Column:
        """The column to fill: the one named `given`, or else the assignment's."""

    @abstractmethod
    def typed_columns(self, sheet: Sheet) -> set[int | None]:
        """The columns that hold what a student may have typed, and that an upload ignores."""

"""What sqcourse asks of an LMS."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from sqcourse.course.assignment import Assignment
from sqcourse.course.sheets import Row, Sheet
from sqcourse.lms.people import Person


@dataclass(frozen=True)
class Upload:
    """What the name of a file or folder in a download says. `key` is the same for one hand-in.

    `prefix` starts the name of a file that the LMS accepts back. `file` is the student's own name
    for it. `attachment` is its number, which grows with time. `typed` is "text" or "link", if it
    is no file of theirs. `time` is as the name has it, and tells one attempt from another.
    A receipt is the LMS's own note of an attempt.
    """

    key: str
    person: Person
    prefix: str
    file: str
    attachment: int | None = None
    late: bool = False
    typed: str = ""
    time: str = ""
    is_receipt: bool = False


@dataclass(frozen=True)
class Context:
    """What helps to read a download: the start of any of its files, and the class's Canvas IDs."""

    text: Callable[[str], str]
    canvas_ids: Collection[str] = ()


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
    without_times = "They count as on time."
    """What becomes of a hand-in with no time. `{days}` is what a late flag counts as."""
    no_feedback = "{} has no uploaded file to attach feedback to; send the page"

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
    how_to_upload: str
    blanks = "|-"
    """A pattern for a cell that holds no mark."""
    excused = ""
    shares_marks = ""
    """What to do, if it would give one member's mark to a whole group."""
    time_advice = ""
    """What to do about a time that cannot be read."""
    own_files: tuple[str, ...] = ()
    """What it adds to a download, which is no student's."""

    def refine(self, uploads: dict[str, Upload], context: Context) -> dict[str, Upload]:
        """Settle, with the whole download in view, what one name alone cannot."""
        return uploads

    def identity_columns(self, sheet: Sheet) -> set[int | None] | None:
        """The columns that an upload needs beside the marks. None if it needs the whole sheet."""
        return None

    def is_heading(self, row: Row) -> bool:
        """Whether an upload needs this row, though it is no student's."""
        return False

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

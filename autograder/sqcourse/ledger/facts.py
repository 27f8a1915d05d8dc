"""The kinds of fact that the ledger keeps, and a view of the latest of each.

A fact is filed by its kind, an assignment, a student and a key, of which the last three may be
empty. The kinds' names and fields are the stored format, with `Rules` and `Verdict`.
"""

from __future__ import annotations

from collections import Counter
from datetime import datetime
from typing import Any, TypeVar

from msgspec import Struct

from sqcourse.course.wording import Wording

F = TypeVar("F", bound=Struct)

ASSUMED = "assumed"
"""The source of a time, or of the lack of one, for which nobody has vouched."""

FORMGRADER = "formgrader"
"""The marker of whatever was entered in nbgrader's gradebook."""


class Student(Struct, frozen=True, omit_defaults=True):
    """By student. `spelling` is the name as files give it, and `listed` means on a class list.

    `keys` has at most one id of each kind, such as email or canvas. `participants` are Moodle's
    numbers. A student is `removed` once their work has turned out to be someone else's.
    """

    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    spelling: str = ""
    listed: bool = False
    keys: dict[str, str] = {}
    aliases: tuple[str, ...] = ()
    participants: tuple[str, ...] = ()
    removed: bool = False

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()


class HandIn(Struct, frozen=True, omit_defaults=True):
    """By student and number. It never changes. `files` has the stored digest of each, by path.

    Grading does not read the `unread` files, nor any if there is a `fault`. `content` is a digest
    that ignores names and saved outputs. `file` is the one to mark, if `collect` has chosen it.
    `source` says where `time` came from, and `unclear_time` why a timestamp holds none.
    `flagged` is an LMS's word that it is late. `download` is a digest of the `originals` that it
    came as. `secret` is that of nbgrader's exchange.
    """

    digest: str
    files: dict[str, str] = {}
    unread: tuple[str, ...] = ()
    fault: str = ""
    content: str = ""
    file: str = ""
    time: datetime | None = None
    source: str = ""
    unclear_time: str = ""
    flagged: bool = False
    download: str = ""
    originals: dict[str, str] = {}
    secret: str = ""

    @property
    def is_lost(self) -> bool:
        """Whether only its verdict is left, from a release that did not keep the files."""
        return not self.content


class Submission(Struct, frozen=True, omit_defaults=True):
    """By student: the hand-in under `submitted/`, those that no longer count, and former ids."""

    current: str | None = None
    withdrawn: tuple[str, ...] = ()
    former_ids: tuple[str, ...] = ()


class Receipt(Struct, frozen=True, omit_defaults=True):
    """By student: what the last download said. `packed` is the zip's own time.

    `prefix` and `attachment` name a file that the LMS accepts back.
    """

    layout: str = ""
    prefix: str = ""
    attachment: int = 0
    time: datetime | None = None
    packed: str = ""
    group: str = ""


class Mark(Struct, frozen=True, omit_defaults=True):
    """By student, cell and answer. It has a score only if it has a `marker`.

    `adjustment` is a share of the cell's worth, and is added to those of the items in `ticks`.
    `flag` is a note for the instructor. An `outdated` mark counts, though its marker saw less.
    """

    marker: str = ""
    ticks: tuple[int, ...] = ()
    adjustment: float = 0
    extra_credit: float = 0
    comment: str = ""
    flag: str | None = None
    outdated: bool = False


class SecondMark(Mark, frozen=True):
    """Another marker's mark of a sample. It never counts."""


def mark_key(cell: str, answer: str) -> str:
    return f"{cell} {answer}"


class Item(Struct, frozen=True):
    """A line of a rubric. `share` is of the proof's points, and is negative for a deduction."""

    id: int
    text: str
    share: float


class Rubric(Struct, frozen=True):
    """By proof, once marking has begun. No id up to `last_id` is given to a new item."""

    items: tuple[Item, ...] = ()
    last_id: int = 0


class SavedComments(Struct, frozen=True):
    """By proof."""

    texts: tuple[str, ...] = ()


class Asked(Struct, frozen=True):
    """A question of a quiz. `box` has the line and the columns of the code that it edits."""

    kind: str
    text: str
    key: str
    working: str
    box: tuple[int, int, int] | None = None
    points: float = 2


class Side(Struct, frozen=True):
    """One task's code and its questions. Code that is not the student's own is a flawed program."""

    task: str
    brief: str
    lines: tuple[str, ...]
    questions: tuple[Asked, ...]
    is_own: bool


class Paper(Struct, frozen=True):
    """By student and sitting. It never changes. `note` says why a side is not on their own code."""

    sides: tuple[Side, ...]
    note: str = ""

    @property
    def questions(self) -> dict[str, tuple[Side, Asked]]:
        """By name."""
        every = [(side, question) for side in self.sides for question in side.questions]
        return {f"Q{number}": pair for number, pair in enumerate(every, 1)}


class QuizMark(Struct, frozen=True):
    """By student and sitting: each question's points, and the scores that have been given."""

    points: dict[str, float]
    scores: dict[str, float] = {}

    @property
    def score(self) -> float:
        return round(sum(self.scores.values()), 4)

    @property
    def most(self) -> float:
        return sum(self.points.values())

    @property
    def is_partial(self) -> bool:
        return len(self.scores) < len(self.points)


class Dismissal(Struct, frozen=True):
    """By student and digest of the hand-in: the doubts that a person has settled."""

    doubts: tuple[str, ...] = ()


class Worksheet(Struct, frozen=True):
    """The group and the own deadline that an LMS's sheet gave each student."""

    groups: dict[str, str] = {}
    deadlines: dict[str, datetime] = {}


class Extension(Struct, frozen=True):
    """By student, as granted in nbgrader."""

    seconds: float = 0


class Posted(Struct, frozen=True):
    """By student, and by "quiz" for those: the marks that exports wrote. Only the last is ours."""

    marks: tuple[float, ...] = ()


class Release(Struct, frozen=True):
    """The edition of the last build, and the wording of every build."""

    edition: str = ""
    wording: Wording = Wording()


class Issued(Struct, frozen=True):
    """By "feedback", "export" or "upload": a digest of what the last one said, and its totals."""

    digest: str = ""
    totals: dict[str, float] = {}


class DeskSettings(Struct, frozen=True):
    """`tokens` has each marker's link. `secret` makes students' aliases, and signs marks CSVs."""

    secret: str
    tokens: dict[str, str] = {}
    shows_names: bool = False
    sample: int = 10


class Note(Struct, frozen=True):
    """By any key: something for the history that is no other fact."""

    text: str = ""


class Facts:
    """The latest facts, in memory. `changes` counts those of each kind, and about each student."""

    def __init__(self) -> None:
        self._tables: dict[tuple[str, str], dict[str, dict[str, Any]]] = {}
        self.changes = Counter[Any]()

    def table(self, kind: type[F], assignment: str = "") -> dict[str, dict[str, F]]:
        """By student, and then by key."""
        return self._tables.setdefault((kind.__name__, assignment), {})

    def keyed(self, kind: type[F], assignment: str = "", student: str = "") -> dict[str, F]:
        return self.table(kind, assignment).get(student, {})

    def get(
        self, kind: type[F], assignment: str = "", student: str = "", key: str = ""
    ) -> F | None:
        return self.keyed(kind, assignment, student).get(key)

    def put(self, fact: Struct, assignment: str = "", student: str = "", key: str = "") -> None:
        self.table(type(fact), assignment).setdefault(student, {})[key] = fact
        self.changes.update([type(fact), student])

    def students(self) -> dict[str, Student]:
        everyone = (facts[""] for facts in self.table(Student).values())
        return {student.id: student for student in everyone if not student.removed}

    def submission(self, assignment: str, student: str) -> Submission:
        return self.get(Submission, assignment, student) or Submission()

    def current(self, assignment: str, student: str) -> HandIn | None:
        """The hand-in under `submitted/`."""
        number = self.submission(assignment, student).current
        return self.get(HandIn, assignment, student, number) if number else None

    def submitters(self, assignment: str) -> list[str]:
        submissions = self.table(Submission, assignment).items()
        return sorted(student for student, facts in submissions if facts[""].current)

"""All that `course.toml` and an assignment say about what work is worth, as plain values."""

from __future__ import annotations

from datetime import datetime

from msgspec import Struct

LATEST, BEST = "latest", "best"
TASK, CHECK, PROOF = "task", "check", "proof"


class Cell(Struct, frozen=True):
    """A place that takes a mark. `part` is its task or proof, and `kind` is TASK, CHECK or PROOF.

    A mark by hand is kept as a share of `worth`. A task's own cell earns nothing by itself: a mark
    there adjusts the whole task.
    """

    id: str
    kind: str
    part: str
    worth: float
    is_extra_credit: bool = False

    @property
    def points(self) -> float:
        return 0 if self.kind == TASK else self.worth


class Portion(Struct, frozen=True):
    """A check, a task or a proof that is waived or dropped, with the ids of its cells."""

    label: str
    cells: tuple[str, ...]


class Adjustment(Struct, frozen=True):
    points: float
    reason: str


class LatePolicy(Struct, frozen=True):
    """Each started day past the deadline costs a percentage of the earned mark, up to a cap."""

    grace_minutes: float = 0
    percent_per_day: float = 0
    max_percent: float = 100
    days_when_flagged: float = 1
    slip_days: float = 0

    def percent(self, days: int) -> float:
        return min(days * self.percent_per_day, self.max_percent)


class Rules(Struct, frozen=True):
    """One assignment's rules. `extensions`, `groups` and `adjust` are by student.

    `edition` is a digest of the checks and their points. `stamp` adds the seed and the limits, and
    a verdict counts only while it has the same stamp.
    """

    cells: tuple[Cell, ...]
    edition: str = ""
    stamp: str = ""
    late: LatePolicy = LatePolicy()
    due: datetime | None = None
    extensions: dict[str, datetime] = {}
    groups: dict[str, str] = {}
    waived: tuple[Portion, ...] = ()
    dropped: tuple[Portion, ...] = ()
    excused: tuple[str, ...] = ()
    adjust: dict[str, Adjustment] = {}
    keep: str = LATEST
    zone: str = "UTC"

    @property
    def needs_times(self) -> bool:
        """Whether the time of handing in can change a total."""
        return bool(self.due and self.late.percent(1))

    @property
    def settled(self) -> set[str]:
        """The cells whose marks no longer matter."""
        return {cell for portion in (*self.waived, *self.dropped) for cell in portion.cells}

    @property
    def max_score(self) -> float:
        """Full marks, without extra credit or what has been dropped."""
        dropped = {cell for portion in self.dropped for cell in portion.cells}
        counted = [c for c in self.cells if c.id not in dropped and not c.is_extra_credit]
        return round(sum(cell.points for cell in counted), 6)

"""What is known of a collected submission beyond its files, as it is stored under `intake/`."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from sqcourse.course import files
from sqcourse.course.standing import INTAKE_FORMAT


@dataclass
class Receipt:
    """`digest` is of the hand-in now submitted, and `earlier` has those of the ones it replaced.

    `prefix` and `attachment` name a file that the LMS accepts back. `handed_in` is in UTC, and is
    empty unless it is really known. `packed` is the zip's own time. `original` is where the
    download is kept, within the course. `group` is set if the LMS gave it as a group's.
    """

    flagged_late: bool = False
    layout: str = ""
    prefix: str = ""
    attachment: int = 0
    handed_in: str = ""
    packed: str = ""
    digest: str = ""
    earlier: list[str] = field(default_factory=list)
    original: str = ""
    group: str = ""

    def save(self, path: Path) -> None:
        files.write(path, json.dumps({"format": INTAKE_FORMAT, **asdict(self)}, indent=1))

    @classmethod
    def load(cls, path: Path) -> Receipt | None:
        stored = files.read_versioned(path, INTAKE_FORMAT)
        return None if stored is None else cls(**stored)

    def older_than(self, held: Receipt) -> str:
        """Why this hand-in seems to come before the one held, on the best evidence. Else empty."""
        timed = self.handed_in and held.handed_in
        if timed and self.handed_in < held.handed_in:
            return "it was handed in earlier"
        if self.attachment and held.attachment and self.attachment != held.attachment:
            return "Canvas numbers it as an earlier upload" * (self.attachment < held.attachment)
        if self.packed and self.layout == held.layout and self.packed < held.packed:
            return "its zip is dated earlier"
        if self.digest in held.earlier and not (timed and self.handed_in > held.handed_in):
            return "it was collected before, and replaced since"
        return ""

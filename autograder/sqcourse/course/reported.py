"""What an LMS's own sheet said of an assignment, as `collect` stores it in `intake/lms.json`."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from sqcourse.course import files

FORMAT = 1


@dataclass
class Reported:
    """By student: the name of their group, and their own deadline as an ISO time."""

    groups: dict[str, str] = field(default_factory=dict)
    deadlines: dict[str, str] = field(default_factory=dict)

    @classmethod
    def load(cls, root: Path, assignment: str) -> Reported:
        return cls(**_stored(root).get(assignment, {}))

    def save(self, root: Path, assignment: str) -> None:
        if self != self.load(root, assignment):
            content = {"format": FORMAT, "assignments": _stored(root) | {assignment: asdict(self)}}
            files.write(root / "intake" / "lms.json", json.dumps(content, indent=1))


def _stored(root: Path) -> dict[str, dict[str, dict[str, str]]]:
    return dict(
        (files.read_versioned(root / "intake" / "lms.json", FORMAT) or {}).get("assignments", {})
    )

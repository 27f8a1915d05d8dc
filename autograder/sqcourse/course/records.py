"""What grading found for one submission, as it is stored under `results/`."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from sqcourse.course import files, papers
from sqcourse.course.errors import Damaged
from sqcourse.course.files import digest
from sqkit.checking.text import by_task
from sqkit.checking.verdicts import CheckResult, NumberLine, Sweep
from sqkit.reading.choose import read_folder
from sqkit.reading.work import Unreadable

FORMAT = 1

GRADED, UNREADABLE, GRADER_ERROR = "graded", "unreadable", "grader_error"

CHOICE = "Please check the choice of file."


@dataclass
class Record:
    """`status` is graded, unreadable or grader_error. The last two have a message and no checks.

    `file` is the file that was marked, and `notes` say why, and what in it did not run.
    `ambiguous` means that other work was passed over. `unprotected` lists what the engine could
    not guard. `proofs` has the text of each written proof. `submission` and `grader` are digests
    of the files, and of the checks and settings, that gave these results. `stamp` makes the last.

    The other fields are absent from older records. `review` says what a person should look at, and
    `elsewhere` where a proof may be. `pieces` has a proof's cells, if it is not one of Markdown.
    `definitions` are the notebook's cells that define LaTeX's macros.
    `earlier` has the text that a proof's mark was given to, if the proof has changed since.
    `papers` are files for a marker to open. `lacked` are packages that the work could not import.
    `settings` is a digest of the seed and the limits. The last four serve once it is replaced: its
    time, its late flag, and what markers had given it, with each mark as a share.
    """

    status: str
    message: str = ""
    checks: list[CheckResult] = field(default_factory=list)
    file: str = ""
    notes: list[str] = field(default_factory=list)
    ambiguous: bool = False
    engine: str = ""
    unprotected: list[str] = field(default_factory=list)
    proofs: dict[str, str] = field(default_factory=dict)
    submission: str = ""
    grader: str = ""
    review: list[str] = field(default_factory=list)
    elsewhere: dict[str, str] = field(default_factory=dict)
    pieces: dict[str, list[str]] = field(default_factory=dict)
    definitions: list[str] = field(default_factory=list)
    earlier: dict[str, str] = field(default_factory=dict)
    papers: list[str] = field(default_factory=list)
    lacked: list[str] = field(default_factory=list)
    settings: str = ""
    handed_in: str = ""
    flagged: bool = False
    by_hand: dict[str, float] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)

    def doubts(self, settled: Collection[str] = ()) -> list[str]:
        """All that a person should look at, but for the proofs that one has `settled`."""
        if self.status != GRADED:
            return [self.message]
        files = [f"{CHOICE} {' '.join(self.notes[:3])}"] * self.ambiguous
        proofs: dict[str, list[str]] = {}
        for name, where in self.elsewhere.items():
            if name not in settled:
                proofs.setdefault(where, []).append(name)
        return [*files, *self.review, *(f"{', '.join(n)} {where}." for where, n in proofs.items())]

    def cells(self, proof: str) -> list[str]:
        """A proof's Markdown, cell by cell."""
        return self.pieces.get(proof, [self.proofs[proof]] if proof in self.proofs else [])

    def is_of(self, submission: str) -> bool:
        """Whether it is for the files with this digest. An older record's left out the papers."""
        return self.submission in (submission, submission.partition("+")[0])

    @property
    def score(self) -> float | None:
        return _total([check.score for check in self.checks]) if self.status == GRADED else None

    @property
    def edition(self) -> str:
        """That of the assignment when this was graded."""
        return self.grader.rpartition(":")[0]

    def change_since(self, before: Record | None) -> str:
        """Which checks score the same files differently now. Empty if none does."""
        if not before or not before.is_of(self.submission) or None in (before.score, self.score):
            return ""
        was, now = ({c.name: _total([c.score]) for c in r.checks} for r in (before, self))
        moved = [
            f"{name} {was.get(name, 0)} to {now.get(name, 0)}"
            for name in now | was
            if was.get(name, 0) != now.get(name, 0)
        ]
        return f"{before.score} to {self.score} ({', '.join(moved)})" if moved else ""

    def summary(self, most: float) -> dict[str, Any]:
        """The fields of `sqcourse score --json`."""
        tasks = {
            task: {
                "score": _total([check.score for check in checks]),
                "max_score": _total([check.points for check in checks]),
                "checks": [
                    {
                        **{key: getattr(check, key) for key in ("name", "passed", "message")},
                        **{key: getattr(check, key) for key in ("label", "kind", "mistake")},
                        **{"score": _total([check.score]), "max_score": _total([check.points])},
                    }
                    for check in checks
                ],
            }
            for task, checks in by_task(self.checks).items()
        }
        return {
            **{"status": self.status, "score": self.score, "max_score": _total([most])},
            **({} if self.status == GRADED else {"message": self.message}),
            **{"tasks": tasks, "notes": self.notes, "review": self.doubts()},
            **{"engine": self.engine, "unprotected": self.unprotected},
        }

    def save(self, path: Path) -> None:
        files.write(path, json.dumps({"format": FORMAT, **asdict(self)}))

    @classmethod
    def load(cls, path: Path) -> Record | None:
        stored = files.read_versioned(path, FORMAT)
        if stored is None:
            return None
        try:
            record = cls(**{**stored, "checks": [read_result(c) for c in stored["checks"]]})
        except (KeyError, TypeError, ValueError):
            raise Damaged(path) from None
        blank = vars(cls(""))
        if any(type(value) is not type(blank[name]) for name, value in vars(record).items()):
            raise Damaged(path)
        return record


def stamp(edition: str, grader: str) -> str:
    return f"{edition}:{grader}" if edition else grader


def read_result(fields: dict[str, Any]) -> CheckResult:
    """The inverse of `dataclasses.asdict`, after a trip through JSON."""
    sweeps = tuple(
        Sweep(**{**sweep, **{key: tuple(sweep[key]) for key in ("x", "used", "budget")}})
        for sweep in fields["sweeps"]
    )
    picture = NumberLine(**fields["picture"]) if fields.get("picture") else None
    return CheckResult(**{**fields, "sweeps": sweeps, "picture": picture})


def _total(points: list[float]) -> float:
    total = round(sum(points), 6)
    return int(total) if total == int(total) else total


def read_submission(folder: Path) -> tuple[Mapping[str, bytes] | Unreadable, str]:
    """A submitted folder's files, or why they cannot be read, with a digest of either."""
    found, marked = _read_work(folder)
    return found if isinstance(found, Unreadable) else papers.read(folder) | found, marked


def submission_digest(folder: Path) -> str:
    """The same digest, without reading all of each paper."""
    return _read_work(folder)[1]


def _read_work(folder: Path) -> tuple[dict[str, bytes] | Unreadable, str]:
    try:
        found = read_folder(folder)
    except Unreadable as problem:
        return problem, digest({"": str(problem).encode(errors="replace")})
    starts = papers.read(folder, most=2**16)
    sized = {f"{(folder / name).stat().st_size} {name}": data for name, data in starts.items()}
    return found, f"{digest(found)}+{digest(sized)[:16]}"

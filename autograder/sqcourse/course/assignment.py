"""An assignment as it was loaded: its tasks, checks and proofs, and their points."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sqcourse.course import files
from sqcourse.course.errors import FileError
from sqcourse.course.sources import Source, at_line
from sqkit.checking.declare import Check, Task
from sqkit.reading.work import Work


@dataclass(frozen=True)
class Proof:
    """A written question, which a person marks."""

    name: str
    title: str
    points: float


@dataclass(frozen=True)
class Assignment:
    """One assignment, as written or as a course has configured it."""

    name: str
    title: str
    tasks: tuple[Task, ...]
    proofs: tuple[Proof, ...]
    hidden: tuple[Check, ...]
    public: tuple[Check, ...]
    source: Source
    has_twin: bool = False
    ideas: tuple[Check, ...] = ()

    @property
    def task_names(self) -> list[str]:
        return [task.name for task in self.tasks]

    def points(self, task: str) -> float:
        return round(sum(check.points for check in self.hidden if check.task == task), 6)

    @property
    def max_autograded(self) -> float:
        """Full marks for the code. Extra credit comes on top."""
        return round(sum(self.points(task.name) for task in self.tasks if not task.extra_credit), 6)

    @property
    def max_score(self) -> float:
        """Full marks for the code and the proofs."""
        return round(self.max_autograded + sum(proof.points for proof in self.proofs), 6)

    def with_titles(self, text: str) -> str:
        """`text`, with a proof's title in place of any name that does not read as a word."""
        titles = {proof.name: f"“{proof.title}”" for proof in self.proofs}
        return re.sub(r"\b\w+_\w+\b(?!\.\w)", lambda name: titles.get(name[0], name[0]), text)

    @property
    def solutions(self) -> Path:
        return self.source.solutions

    @property
    def model_source(self) -> str:
        return read_text(self.solutions / "model.py", "the model answers")

    def reference(self) -> dict[str, Callable[..., Any]]:
        """The library's version of each task that it has, if the assignment has it as a twin."""
        if not self.has_twin:
            return {}
        import sqref

        return {name: getattr(sqref, name) for name in self.task_names if name in sqref.__all__}

    def equipped(self, work: Work) -> Work:
        """`work`, able to import the assignment's `public`, unless it has a module of that name."""
        if "public.py" in work.helpers:
            return work
        return replace(work, helpers=work.helpers | self.source.public)

    def configured(
        self, included: Collection[str] | None, points: Mapping[str, float]
    ) -> Assignment:
        """With only the `included` tasks and proofs, and these points. Checks keep their shares."""

        def kept(name: str) -> bool:
            return included is None or name in included

        hidden = []
        for task in filter(kept, self.task_names):
            checks = [check for check in self.hidden if check.task == task]
            total = points.get(task, self.points(task))
            shares = [round(check.points * total / self.points(task), 4) for check in checks]
            shares[-1] = round(total - sum(shares[:-1]), 6)
            hidden += [replace(c, points=share) for c, share in zip(checks, shares, strict=True)]
        proofs = [replace(p, points=points.get(p.name, p.points)) for p in self.proofs]
        return replace(
            self,
            tasks=tuple(task for task in self.tasks if kept(task.name)),
            proofs=tuple(proof for proof in proofs if kept(proof.name)),
            hidden=tuple(hidden),
            ideas=tuple(idea for idea in self.ideas if kept(idea.task)),
            public=tuple(check for check in self.public if kept(check.task)),
        )


def place_of(path: Path, line: int | None = None) -> str:
    """A file of an assignment, from its top folder down, and perhaps a line of it."""
    parts = [part.removeprefix("sqcourse_") for part in path.parts]
    tops = [n for n, part in enumerate(parts) if part in ("assignments", "solutions", "templates")]
    return at_line("/".join(parts[max(tops, default=0) :]), line)


def read_text(path: Path, holds: str) -> str:
    """One of an author's files."""
    if not path.is_file():
        raise FileError(place_of(path), f"this file is missing. Write {holds} in it.")
    return files.read_text(path, place_of(path))

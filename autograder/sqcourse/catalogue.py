"""The assignments that ship with the package: their tasks, checks, proofs and model answers."""

from __future__ import annotations

import importlib
import importlib.util
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import tomli

from sqcourse.errors import CourseError
from sqkit.checking.declare import Check, Task, checks_in, public_checks


def package_folder(name: str) -> Path:
    """Where an installed package's files are."""
    spec = importlib.util.find_spec(name)
    assert spec and spec.origin, f"{name} is part of this package"
    return Path(spec.origin).parent


@dataclass(frozen=True)
class Proof:
    """A written question, which a person marks."""

    name: str
    title: str
    points: float


@dataclass(frozen=True)
class Assignment:
    """One assignment, as shipped or as a course has configured it."""

    name: str
    title: str
    tasks: tuple[Task, ...]
    proofs: tuple[Proof, ...]
    hidden: tuple[Check, ...]
    public: tuple[Check, ...]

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

    @property
    def solutions(self) -> Path:
        return package_folder("sqcourse_solutions") / self.name

    @property
    def model_source(self) -> str:
        return (self.solutions / "model.py").read_text(encoding="utf-8")

    def reference(self) -> dict[str, Callable[..., Any]]:
        """The library's version of each task."""
        import sqref

        return {name: getattr(sqref, name) for name in self.task_names}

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
            public=tuple(check for check in self.public if kept(check.task)),
        )


@cache
def _settings() -> dict[str, dict[str, Any]]:
    found = {
        path.parent.name: tomli.loads(path.read_text(encoding="utf-8"))
        for path in package_folder("sqcourse_assignments").glob("*/settings.toml")
    }
    return dict(sorted(found.items(), key=lambda item: item[1]["week"]))


def names() -> list[str]:
    """Every assignment, in the order that the course runs them."""
    return list(_settings())


@cache
def load(name: str) -> Assignment:
    """An assignment with its default tasks and points."""
    if name not in _settings():
        raise CourseError(f"There is no assignment {name!r}. Choose from {', '.join(names())}.")
    settings = _settings()[name]
    tasks, public = public_checks(name)
    hidden = checks_in(importlib.import_module(f"sqcourse.checks.{name}"))
    proofs = tuple(Proof(**proof) for proof in settings["proofs"])
    return Assignment(name, settings["title"], tuple(tasks), proofs, tuple(hidden), tuple(public))

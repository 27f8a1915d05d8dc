"""Declaring tasks and checks, and finding those that a package declares."""

from __future__ import annotations

import importlib
import inspect
import itertools
import re
import sys
import traceback
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any, overload

from numpy.random import Generator

from sqkit.checking.conversation import Answer
from sqkit.checking.ranges import Range
from sqkit.errors import ArgumentError

CORRECTNESS = "correct output"
QUERY_LIMITS = "query limits"
SAMPLE_USAGE = "sample usage"
IDEA = "idea"

Claim = Callable[[Answer, Generator], None]

_DECLARED = "__sqkit_declared__"
_numbers = itertools.count()


def place(file: str, line: int | None) -> str:
    """A line of an assignment's code, as its author knows it."""
    path = re.sub(r".*(?=assignments/)", "", Path(file).as_posix())
    return f"{path}, line {line}"


@dataclass(frozen=True)
class Origin:
    """The top-level statement that declared something. `number` orders the declarations."""

    module: str = ""
    place: str = ""
    number: int = 0


def register(made: object) -> None:
    """Note it in the module that is being imported, whether or not that binds a name to it."""
    for frame, line in traceback.walk_stack(sys._getframe(1)):
        if frame.f_code.co_name == "<module>":
            where = place(frame.f_code.co_filename, line)
            origin = Origin(frame.f_globals.get("__name__", ""), where, next(_numbers))
            object.__setattr__(made, "origin", origin)
            frame.f_globals.setdefault(_DECLARED, []).append(made)
            return


@dataclass(frozen=True)
class Task:
    """A function for students to write. The handout prints `ranges`, and `limits` as Markdown.

    With `huge_samples`, a student who lists a sample's rows is warned at home.
    """

    name: str
    limits: str = ""
    extra_credit: bool = False
    ranges: Sequence[Range] = field(default=(), hash=False)
    huge_samples: bool = False
    origin: Origin = field(default=Origin(), init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        register(self)

    @overload
    def check(self, claim: Claim, /) -> Check: ...

    @overload
    def check(
        self, /, *, kind: str = CORRECTNESS, points: float = 0
    ) -> Callable[[Claim], Check]: ...

    def check(
        self, claim: Claim | None = None, /, *, kind: str = CORRECTNESS, points: float = 0
    ) -> Check | Callable[[Claim], Check]:
        """Make a check of this task: `@task.check`, or `@task.check(points=2)` if it is hidden."""
        declare = check(self.name, kind, points)
        return declare if claim is None else declare(claim)

    def idea(self, claim: Claim, /) -> Claim:
        """Name one of the task's ideas, by a hidden claim that fails an answer which lacks it."""
        check(self.name, IDEA)(claim)
        return claim


@dataclass(frozen=True)
class Check:
    """A claim about one task. It passes unless it raises `Failure` or fails an `assert`."""

    name: str
    task: str
    kind: str
    points: float
    label: str
    claim: Claim
    public: bool
    origin: Origin = field(default=Origin(), compare=False, repr=False)


def check(task: str, kind: str = CORRECTNESS, points: float = 0) -> Callable[[Claim], Check]:
    """Make a check of a function, labelled by its docstring's first paragraph.

    Hidden checks carry the points. Public checks, which students run, carry none.
    """
    if not isinstance(task, str):
        raise ValueError("Name the check's task, as in @my_task.check or @check(task='my_task').")

    def declare(claim: Claim) -> Check:
        if not callable(claim):
            raise ValueError("A check is made of a function. Give its points by name: points=2.")
        label = " ".join((inspect.getdoc(claim) or "").split("\n\n")[0].split())
        if not label:
            raise ValueError(f"The check {claim.__name__} needs a docstring, which is its label.")
        made = Check(claim.__name__, task, kind, points, label, claim, not points and kind != IDEA)
        register(made)
        return made

    return declare


def import_whole(name: str) -> None:
    """Import a module, or a package with every module in it."""
    for folder in getattr(importlib.import_module(name), "__path__", ()):
        for file in sorted(Path(folder).rglob("*.py")):
            parts = file.relative_to(folder).with_suffix("").parts
            if all(part.isidentifier() for part in parts):
                importlib.import_module(".".join([name, *parts]).removesuffix(".__init__"))


def registered(package: str) -> list[Any]:
    """What a package's imported modules have declared, in order."""
    modules = [m for name, m in list(sys.modules.items()) if f"{name}.".startswith(f"{package}.")]
    made = (each for module in modules for each in getattr(module, _DECLARED, ()))
    return sorted(made, key=lambda each: each.origin.number)


def declared(package: str) -> tuple[list[Task], list[Check]]:
    made = registered(package)
    return [t for t in made if isinstance(t, Task)], [c for c in made if isinstance(c, Check)]


def public_checks(assignment: str, names: Collection[str] = ()) -> tuple[list[Task], list[Check]]:
    """The tasks and public checks of the release here, or else of an installed assignment."""
    packages = ["public", f"sqcourse_assignments.{assignment}.public"]
    for package in (each for each in packages if find_spec(each.partition(".")[0])):
        try:
            import_whole(package)
        except ModuleNotFoundError as problem:
            if not package.startswith(str(problem.name)):
                raise
        tasks, checks = declared(package)
        if tasks and set(names) <= {task.name for task in tasks}:
            return tasks, checks
    raise ArgumentError(
        f"There are no public checks here for {', '.join(names) or 'any task'}. Keep the task's "
        f"name as it is, and work in the folder that you were given for {assignment}."
    )

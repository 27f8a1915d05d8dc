"""Declaring tasks and checks."""

from __future__ import annotations

import importlib
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType

from numpy.random import Generator

from sqkit.checking.host import Answer
from sqkit.checking.mistakes import NOT_ATTEMPTED
from sqkit.checking.verdicts import CheckResult

CORRECTNESS = "correct output"
QUERY_LIMITS = "query limits"
SAMPLE_USAGE = "sample usage"

Claim = Callable[[Answer, Generator], None]


@dataclass(frozen=True)
class Task:
    """A function for students to write. `limits` is Markdown, which the handout prints."""

    name: str
    limits: str = ""
    extra_credit: bool = False


@dataclass(frozen=True)
class Check:
    """A claim about one task. It passes unless it raises `Failure`."""

    name: str
    task: str
    kind: str
    points: float
    label: str
    claim: Claim
    public: bool


def check(task: str, kind: str = CORRECTNESS, points: float = 0) -> Callable[[Claim], Check]:
    """Make a check of a function, labelled by its docstring's first paragraph.

    Hidden checks carry the points. Public checks, which students run, carry none.
    """

    def declare(claim: Claim) -> Check:
        label = " ".join((inspect.getdoc(claim) or "").split("\n\n")[0].split())
        if not label:
            raise ValueError(f"The check {claim.__name__} needs a docstring, which is its label.")
        return Check(claim.__name__, task, kind, points, label, claim, public=not points)

    return declare


def checks_in(module: ModuleType) -> list[Check]:
    """The checks that a module defines or imports, in order."""
    return [value for value in vars(module).values() if isinstance(value, Check)]


def public_checks(assignment: str) -> tuple[list[Task], list[Check]]:
    """An assignment's tasks, and the checks that students run on them."""
    module = importlib.import_module(f"sqkit.selfchecks.{assignment}")
    return list(module.TASKS), checks_in(module)


def is_optional(result: CheckResult, tasks: list[Task]) -> bool:
    """Whether a check failed only because a task for extra credit is not attempted."""
    extra = any(task.extra_credit for task in tasks if task.name == result.task)
    return extra and result.mistake == NOT_ATTEMPTED.name

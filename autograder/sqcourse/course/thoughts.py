"""An instructor's second thoughts on an assignment. None of them touches a stored mark."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sqcourse.course import cell_ids, tables
from sqcourse.course.assignment import Assignment
from sqcourse.course.errors import nearest
from sqcourse.course.tables import Invalid

KEYS = ("waive", "drop", "excused", "keep", "adjust")
LATEST, BEST = "latest", "best"


@dataclass(frozen=True)
class Adjustment:
    points: float
    reason: str


@dataclass(frozen=True)
class Portion:
    """A check, a task or a proof. `cells` has each of its graded cells, with its points."""

    label: str
    cells: Mapping[str, float]


@dataclass(frozen=True)
class Thoughts:
    """`waive` and `drop` name checks, tasks and proofs; the others name students."""

    waive: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    excused: tuple[str, ...] = ()
    keep: str = LATEST
    adjust: Mapping[str, Adjustment] = field(default_factory=dict)


def read(table: Mapping[str, Any], where: str) -> Thoughts:
    """From an assignment's section of `course.toml`. Raises `Invalid`."""
    lists = []
    for key in KEYS[:3]:
        given = table.get(key, [])
        if not isinstance(given, list) or not all(isinstance(each, str) for each in given):
            raise Invalid(f'{key} in {where} must be a list, with each in quotes: ["a", "b"].')
        lists.append(tuple(dict.fromkeys(each.strip() for each in given)))
    if (keep := table.get("keep", LATEST)) not in (LATEST, BEST):
        raise Invalid(f'keep in {where} must be "{LATEST}" or "{BEST}".')
    adjust = {}
    for student, given in tables.table(table.get("adjust", {}), f"adjust in {where}").items():
        what = f"the adjustment for {student} in {where}"
        fields = dict(tables.table(given, what, ["points", "reason"]))
        reason = fields.pop("reason", "")
        if not (isinstance(reason, str) and reason.strip() and fields):
            raise Invalid(f'{what} needs both parts, as in {{ points = -5, reason = "Why." }}.')
        points = tables.numbers(fields, what, {"points": (-1000, 1000)})["points"]
        adjust[student.strip()] = Adjustment(points, reason.strip())
    return Thoughts(lists[0], lists[1], lists[2], keep, adjust)


def parts(assignment: Assignment, names: tuple[str, ...], what: str) -> list[Portion]:
    """What these names stand for. Raises `Invalid` for one that the assignment lacks."""
    points, known = cell_ids.points(assignment), {}
    for check in assignment.hidden:
        cell = cell_ids.hidden(check.name)
        label = f"In {check.task}, the check “{check.label.rstrip('.')}”"
        known[check.name] = Portion(label, {cell: points[cell]})
    labels = {proof.name: f"The proof “{proof.title}”" for proof in assignment.proofs}
    for name, cells in cell_ids.parts(assignment).items():
        known[name] = Portion(labels.get(name, f"The task {name}"), {c: points[c] for c in cells})
    for name in (each for each in names if each not in known):
        raise Invalid(
            f"{what} names {name}, which is no check, task or proof. {nearest(name, known)}"
        )
    return [known[name] for name in names]


def maximum(assignment: Assignment, dropped: list[Portion]) -> float:
    """Full marks without these parts. Extra credit was never counted in them."""
    by_part = cell_ids.parts(assignment)
    extra = {cell for task in assignment.tasks if task.extra_credit for cell in by_part[task.name]}
    gone = {cell: points for part in dropped for cell, points in part.cells.items()}
    return round(assignment.max_score - sum(p for c, p in gone.items() if c not in extra), 6)

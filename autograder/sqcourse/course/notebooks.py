"""Notebook cells with nbgrader's metadata, as plain JSON."""

from __future__ import annotations

import json
from typing import Any

from sqcourse.course import cell_ids
from sqkit.checking.declare import Check

Cell = dict[str, Any]

NO_PROOF = "YOUR ANSWER HERE"
"""What nbgrader leaves in a released proof cell."""


def cell(kind: str, source: str, name: str) -> Cell:
    """A cell that nbgrader ignores."""
    made: Cell = {"cell_type": kind, "id": name[:64], "metadata": {}, "source": source}
    return made | {"execution_count": None, "outputs": []} if kind == "code" else made


def tracked(plain: Cell, name: str, *, solution: bool = False, points: float | None = None) -> Cell:
    """The same cell with an id. It is graded if it has points, and locked unless a solution."""
    role = {"grade": points is not None, "solution": solution, "locked": not solution}
    metadata = {**role, "grade_id": name, "schema_version": 3, "task": False}
    if points is not None:
        metadata["points"] = points
    return plain | {"id": name[:64], "metadata": {"nbgrader": metadata}}


def hidden_cell(assignment: str, check: Check, runnable: bool) -> Cell:
    """A check's label, and if `runnable`, the line that nbgrader removes from the release."""
    source = f"# {check.task}: {check.label}"
    if runnable:
        line = f'from sqcourse.grading.kernel import grade; grade("{assignment}", "{check.name}")'
        source += f"\n### BEGIN HIDDEN TESTS\n{line}\n### END HIDDEN TESTS"
    name = cell_ids.hidden(check.name)
    return tracked(cell("code", source, name), name, points=check.points)


def self_check_source(assignment: str, task: str) -> str:
    return f'self_check("{assignment}", "{task}")'


def document(cells: list[Cell]) -> dict[str, Any]:
    """A whole notebook, for the standard Python kernel."""
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    metadata = {"kernelspec": kernel, "language_info": {"name": "python"}}
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def dumps(cells: list[Cell]) -> str:
    return json.dumps(document(cells), ensure_ascii=False)


def grade_id(given: Cell) -> str | None:
    """The id in a cell's metadata, whatever state that is in."""
    metadata = given["metadata"].get("nbgrader")
    name = metadata.get("grade_id") if isinstance(metadata, dict) else None
    return name if isinstance(name, str) else None

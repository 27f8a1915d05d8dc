"""The ids of graded cells. The gradebook is keyed by them, so they never change."""

from sqcourse.course.assignment import Assignment
from sqcourse.course.rules import CHECK, PROOF, TASK, Cell


def answer(task: str) -> str:
    """The cell where the student writes a task."""
    return f"answer-{task}"


def self_check(task: str) -> str:
    return f"selfcheck-{task}"


def hidden(check: str) -> str:
    return f"check-{check}"


def commented(cell: Cell) -> str:
    """Where the formgrader takes the comment on a task or a proof."""
    return answer(cell.part) if cell.kind == TASK else cell.id


def cells(assignment: Assignment) -> tuple[Cell, ...]:
    """Every graded cell. A proof's id is its name."""
    found = []
    for task in assignment.tasks:
        name, extra = task.name, task.extra_credit
        found.append(Cell(self_check(name), TASK, name, float(assignment.points(name)), extra))
        checks = [check for check in assignment.hidden if check.task == name]
        found += [Cell(hidden(c.name), CHECK, name, float(c.points), extra) for c in checks]
    found += [Cell(p.name, PROOF, p.name, float(p.points)) for p in assignment.proofs]
    return tuple(found)

"""The ids of graded cells. The gradebook is keyed by them, so they never change."""

from sqcourse.course.assignment import Assignment


def answer(task: str) -> str:
    """The cell where the student writes a task. A marker's comment on the task is stored here."""
    return f"answer-{task}"


def self_check(task: str) -> str:
    return f"selfcheck-{task}"


def hidden(check: str) -> str:
    return f"check-{check}"


def proof(name: str) -> str:
    return name


def points(assignment: Assignment) -> dict[str, float]:
    """Every graded cell, with the most that it can earn."""
    return {
        **{self_check(task): 0 for task in assignment.task_names},
        **{hidden(check.name): check.points for check in assignment.hidden},
        **{proof(each.name): each.points for each in assignment.proofs},
    }


def parts(assignment: Assignment) -> dict[str, list[str]]:
    """The graded cells of each task and each proof."""
    tasks = {task: [self_check(task)] for task in assignment.task_names}
    for check in assignment.hidden:
        tasks[check.task].append(hidden(check.name))
    return tasks | {each.name: [proof(each.name)] for each in assignment.proofs}

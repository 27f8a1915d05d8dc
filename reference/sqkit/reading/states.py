"""The other states in which a student may have seen a task work, beside the file run to its end."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from sqkit.reading.statements import Statement
from sqkit.reading.work import Work

MAX_STATES = 4


@dataclass(frozen=True)
class State:
    """`how` ends the sentence "The task is marked…". `differs` if its code plainly does."""

    work: Work
    how: str
    differs: bool


def states(work: Work, task: str, ran_past_an_error: bool = False) -> list[State]:
    """Those in which the task is written. An error here may or may not have been one at home."""
    found: list[State] = []
    for statements, how in _orders(work, task):
        other = replace(work, statements=statements)
        if task in other.answers and all(statements != s.statements for s in _all(work, found)):
            found.append(State(other, how, other.needs(task) != work.needs(task)))
    found = found[:MAX_STATES]
    if ran_past_an_error:
        for each in [State(work, "as Jupyter runs it", True), *found[:1]]:
            how = f"{each.how}, where an error ends its cell"
            found.append(State(replace(each.work, stops_at_errors=True), how, True))
    return found


def _all(work: Work, found: list[State]) -> list[Work]:
    return [work, *(state.work for state in found)]


def _orders(work: Work, task: str) -> Iterator[tuple[list[Statement], str]]:
    statements, checks = work.statements, work.self_checks(task)
    borrowed = [each for each in statements if each.cell is None]
    if any(task in each.binds for each in borrowed):
        yield (
            [each for each in statements if each.cell is not None] + borrowed,
            "with its own file last",
        )
    for check in checks[::-1][:MAX_STATES]:
        before = statements[: statements.index(check)]
        yield before, f"as it stood at its check in {check.place}, since later code changes it"
        if last := work.count(check):
            run = sorted((s for s in statements if 0 < work.count(s) <= last), key=work.count)
            yield borrowed + run, f"with the cells in the order that they ran before {check.place}"
    written = [n for n, each in enumerate(statements) if each.binds & work.tasks]
    if written and not checks:
        end = statements[written[-1]]
        same_cell = [s for s in statements[written[-1] + 1 :] if s.place == end.place]
        before = statements[: written[-1] + 1] + same_cell * work.is_notebook
        yield before, "as it stood after the last task, since later code changes it"

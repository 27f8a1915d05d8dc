"""Says in words how a result, or an assignment's rules, differ from what they were."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from sqcourse.course.phrases import number
from sqcourse.course.rules import TASK, Rules
from sqcourse.policy.attempts import MISSING
from sqcourse.policy.results import Result


def shown(result: Result) -> str:
    if result.score is not None:
        return number(result.score)
    return "no mark" if result.status == MISSING else result.status.replace("_", " ")


def is_regraded(before: Result, after: Result) -> bool:
    """Whether the same work has another total."""
    if not (before.total and after.total) or before.score == after.score:
        return False
    return before.attempts[-1].hand_in.digest == after.attempts[-1].hand_in.digest


def of_total(before: Result, after: Result) -> str:
    """Such as "16 to 14 (learns_within_limits 2 to 0)"."""
    change = f"{shown(before)} to {shown(after)}"
    if before.total and after.total and (moved := moved_cells(before, after)):
        return f"{change} ({moved})"
    return change


def moved_cells(before: Result, after: Result) -> str:
    """Each check or proof that scores differently, such as "learns_within_limits 2 to 0"."""
    was, now = ({c: g.score for c, g in each.grades.items()} for each in (before, after))
    moved = [cell for cell in was | now if was.get(cell, 0) != now.get(cell, 0)]
    return ", ".join(
        f"{cell.removeprefix('check-')} {_score(was, cell)} to {_score(now, cell)}"
        for cell in moved
    )


def _score(scores: Mapping[str, float], cell: str) -> str:
    return number(scores[cell]) if cell in scores else "none"


def causes(before: Result, after: Result) -> Iterator[str]:
    """Why one total became the other."""
    if not after.total:
        yield after.message
        return
    if not (before.total and before.counted and after.counted):
        yield "The work was graded."
    elif before.counted.hand_in.digest != after.counted.hand_in.digest:
        yield "Other work counts now."
    elif moved := moved_cells(before, after):
        yield f"The same work scores differently: {moved}."
    was = [step.why for step in before.total.steps] if before.total else []
    now = [step.why for step in after.total.steps]
    yield from (why for why in now if why not in was)
    kinds = {why.partition(". ")[0] for why in now}
    yield from (f"No longer: {why}" for why in was if why.partition(". ")[0] not in kinds)


def of_checks(before: Rules, after: Rules) -> str:
    """What has changed in what is marked. Empty if every verdict still counts."""
    was, now = ({c.id: c.points for c in r.cells if c.kind != TASK} for r in (before, after))
    said = []
    for cell in was | now:
        what = f"The check {cell.removeprefix('check-')}" if "-" in cell else f"The proof {cell}"
        if cell not in was:
            said.append(f"{what} was added.")
        elif cell not in now:
            said.append(f"{what} was removed.")
        elif was[cell] != now[cell]:
            said.append(f"{what} went from {number(was[cell])} to {number(now[cell])} points.")
    if not said and before.edition != after.edition:
        said.append("A check was changed.")
    if not said and before.stamp != after.stamp:
        said.append("The seed, the limits or follow_through were changed.")
    return " ".join(said)

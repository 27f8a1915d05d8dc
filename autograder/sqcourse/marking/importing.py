"""What every CSV of marks shares as it comes back: all or nothing, and no newer mark is lost."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

from sqcourse.course import CourseError, sheets
from sqcourse.course.phrases import number
from sqcourse.course.sheets import squash

WRONG_TOKEN = "the token is not this row's. Sort whole rows, and edit no token."

_CLOSE = 1e-4

Cells = dict[str, str]


def read_rows(path: Path, titles: Sequence[str], take: Callable[[int, Cells], None]) -> None:
    """Give `take` each row's line and cells. The first three columns are required.

    Call it inside a step of the ledger, which is then undone if `take` refuses any row.
    """
    wanted, needed = set(map(squash, titles)), titles[:3]
    sheet = sheets.read(path, lambda cells: len(wanted & set(map(squash, cells))), ",".join(needed))
    columns, refusals = {title: sheet.column(title) for title in titles}, []
    if missing := [title for title in needed if columns[title] is None]:
        raise CourseError(f"{sheet.name} has no column {missing[0]}. It needs {', '.join(needed)}.")
    for row in sheet.rows:
        cells = {title: row.text(column) for title, column in columns.items()}
        cells["student_id"] = sheet.id(row, columns["student_id"])
        if (comment := columns.get("comment")) is not None:
            cells["comment"] = as_typed(row.cells[comment])
        try:
            take(row.line, cells)
        except CourseError as problem:
            refusals.append(str(sheet.error(row, str(problem).strip())))
        if len(refusals) == 20:
            break
    if refusals:
        raise CourseError("\n".join([*refusals, "Nothing was imported."]))


def as_typed(cell: str) -> str:
    """Without the apostrophe that kept a spreadsheet from running it."""
    cell = cell.replace("\r\n", "\n").strip()
    return cell[1:] if cell[1:] and sheets.inert(cell[1:]) == cell else cell


def score_in(text: str, shown: str, most: str) -> float | None:
    """An impossible mark from the formgrader may come back as it was `shown`."""
    score = sheets.number(f"0{text}" if text.startswith((".", ",")) else text)
    if text not in ("", shown) and (score is None or not 0 <= score <= float(most)):
        raise CourseError(f"the score {text!r} is not a number from 0 to {most}.")
    return score


def is_new(score: float, shown: float | None, now: float | None, marker: str) -> bool:
    """Whether the file has changed a score. Raises if somebody else has changed it too."""
    if not (_differ(score, shown) and _differ(score, now)):
        return False
    if _differ(shown, now):
        theirs = "no mark" if now is None else f"{number(now)} from {marker}"
        raise CourseError(
            f"the score was changed to {number(score)} here, and to {theirs} since this "
            "file was written. Clear the score to keep that, or the token to replace it."
        )
    return True


def _differ(one: float | None, other: float | None) -> bool:
    return one != other if one is None or other is None else abs(one - other) > _CLOSE

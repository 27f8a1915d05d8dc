"""The marks by hand for an assignment's proofs, as a CSV that goes out and comes back."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from sqcourse.authoring.templating import number as written
from sqcourse.course import Course, CourseError, desk, groups, sheets
from sqcourse.course.desk import Desk, Tally
from sqcourse.course.errors import nearest
from sqcourse.course.sheets import squash
from sqcourse.marking.api import MAX_COMMENT
from sqcourse.marking.question import Question
from sqcourse.marking.shelf import Shelf

COLUMNS = ("student_id", "proof", "score", "comment", "marker")
IMPORTED = "import"


def _questions(opened: Desk, course: Course, name: str) -> dict[str, Question]:
    shelf = Shelf(course, name, opened.setting("secret"))
    return {proof.name: Question(opened, shelf, proof.name) for proof in shelf.assignment.proofs}


def dumps(course: Course, name: str) -> str:
    """A row for each proof of each graded submission. A score is blank until one is given."""
    with desk.opened(course.root, writing=True) as opened:
        rows = [
            [
                *map(sheets.inert, (student, proof)),
                "" if state.score is None else written(state.score),
                *map(sheets.inert, (state.comment, state.sheet.marker)),
            ]
            for proof, question in _questions(opened, course, name).items()
            for student, state in question.states().items()
        ]
    return sheets.as_csv([COLUMNS, *sorted(rows, key=lambda row: row[0])])


def load(course: Course, name: str, path: Path) -> int:
    """Returns how many rows changed anything. A blank cell, or a bad file, changes nothing."""
    wanted = set(map(squash, COLUMNS))
    sheet = sheets.read(
        path, lambda cells: len(wanted & set(map(squash, cells))), ",".join(COLUMNS)
    )
    columns = dict(zip(COLUMNS, map(sheet.column, COLUMNS), strict=True))
    for column in (each for each in COLUMNS[:3] if columns[each] is None):
        raise CourseError(
            f"{sheet.name} has no column {column}. It needs {', '.join(COLUMNS[:3])}."
        )
    seen: dict[tuple[str, str], tuple[int, object]] = {}
    changed = 0
    with desk.opened(course.root, writing=True) as opened:
        questions, students = _questions(opened, course, name), course.submitters(name)
        teams = groups.find(course, name, opened.book.students(), opened.book.entries(name))
        holders = {student: group.holder for student, group in teams.items() if group.holder}
        for row in sheet.rows:
            student, proof = (
                sheet.id(row, columns["student_id"]),
                row.text(columns["proof"]).lower(),
            )
            comment = "" if columns["comment"] is None else _plain(row.cells[columns["comment"]])
            try:
                student = holders.get(student, student)
                if student not in students:
                    advice = nearest(student, students, or_list=False)
                    raise CourseError(f"nobody with the id {student!r} handed in {name}. {advice}")
                if proof not in questions:
                    raise CourseError(f"{name} has no proof {proof!r}. {nearest(proof, questions)}")
                given = _score(row.text(columns["score"]), questions[proof]), comment
                line, earlier = seen.setdefault((student, proof), (row.line, given))
                if earlier != given:
                    raise CourseError(f"line {line} gives {student} another mark for {proof}.")
                changed += _enter(
                    questions[proof], student, *given, _plain(row.text(columns["marker"]))
                )
            except CourseError as problem:
                raise sheet.error(row, f"{str(problem).strip()} Nothing was imported.") from None
    return changed


def _plain(cell: str) -> str:
    """Without the apostrophe that kept a spreadsheet from running it."""
    cell = cell.replace("\r\n", "\n").strip()
    return cell[1:] if cell[1:] and sheets.inert(cell[1:]) == cell else cell


def _score(text: str, question: Question) -> float | None:
    score = sheets.number(f"0{text}" if text.startswith((".", ",")) else text)
    if text and (score is None or not 0 <= score <= question.points):
        raise CourseError(f"the score {text!r} is not a number from 0 to {question.points:g}.")
    return score


def _enter(
    question: Question, student: str, score: float | None, comment: str, marker: str
) -> bool:
    """A score that is as it was keeps its ticks."""
    if len(comment) > MAX_COMMENT:
        raise CourseError(f"the comment is longer than {MAX_COMMENT:,} characters.")
    if score is None and not comment:
        return False
    new = now = question.state(student)
    if comment and comment != _plain(sheets.inert(now.comment)):
        new = replace(new, comment=comment)
    if score is not None and (now.score is None or abs(score - now.score) > 1e-4):
        sheet = Tally(
            (), score / question.points, marker or IMPORTED, now.sheet.flag, question.key(student)
        )
        new = replace(new, sheet=sheet, score=score, outdated=False)
    if new != now:
        question.change(student, new, marker or IMPORTED, "import")
    return new != now

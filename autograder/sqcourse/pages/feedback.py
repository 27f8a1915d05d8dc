"""Writes each student's feedback page, where `nbgrader release_feedback` and `export` find it."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from markupsafe import Markup

from sqcourse.authoring import typesetting
from sqcourse.authoring.templating import render
from sqcourse.course import Course, exchange, files, journal
from sqcourse.course.records import GRADED, UNREADABLE, Record
from sqcourse.course.standing import EXCUSED, MISSING, Standing
from sqcourse.pages import charts, marks, rubric_marks
from sqkit.checking.text import repeats


@dataclass
class Written:
    """`undeliverable` has the students whose page the exchange cannot bring them, by cause."""

    pages: list[Standing] = field(default_factory=list)
    without_page: list[Standing] = field(default_factory=list)
    undeliverable: dict[str, list[str]] = field(default_factory=dict)


def page_file(course: Course, student: str, assignment: str) -> Path:
    return course.folder("feedback", student, assignment) / f"{assignment}.html"


def write(course: Course, assignment: str) -> Written:
    """A page for all work that is graded or unreadable. Every other page is removed."""
    written = Written()
    with course.writing():
        for each in journal.settle(course, assignment):
            if each.status in (GRADED, UNREADABLE):
                written.pages.append(each)
            elif each.status not in (MISSING, EXCUSED):
                written.without_page.append(each)
        current = {each.student.id for each in written.pages}
        for folder in list(course.root.glob(f"feedback/*/{assignment}")):
            if folder.parent.name not in current:
                files.remove(folder)
        for each in written.pages:
            write_page(course, assignment, each)
            obstacle = exchange.delivery(course, assignment, each.student.id).obstacle
            if obstacle and course.intake_file(each.holder, assignment).exists():
                obstacle = exchange.delivery(course, assignment, each.holder).obstacle or obstacle
            if obstacle:
                written.undeliverable.setdefault(obstacle, []).append(each.student.id)
        journal.note(course, assignment, journal.FEEDBACK)
    return written


def write_page(course: Course, assignment: str, standing: Standing) -> str:
    """Replace one student's feedback folder. Returns the page."""
    html = page(course, assignment, standing)
    delivery = exchange.delivery(course, assignment, standing.student.id)
    folder = course.folder("feedback", standing.student.id, assignment)
    files.remove(folder)
    # The page goes last: nbgrader stops at one that has no bookkeeping beside it.
    for name, content in delivery.bookkeeping.items():
        files.write(folder / name, content)
    for name in delivery.page_names:
        files.write(folder / name, html)
    return html


def page(course: Course, name: str, standing: Standing) -> str:
    """The template is given neither the settings nor the assignment, which lead to the secrets."""
    assignment, settings = course.assignment(name), course.settings
    tasks, proofs = marks.task_marks(standing, assignment), marks.proof_marks(standing, assignment)
    lost = marks.losses(tasks, proofs, standing.terms.settled)
    parts = {task.name: task for task in tasks} | {each.proof.name: each for each in proofs}
    tasks_as_shown = sorted(tasks, key=lambda task: task.name not in lost)
    student, record = standing.holder or standing.student.id, standing.record
    return render(
        "feedback.html",
        log_plot=charts.log_plot,
        frame=charts.FRAME,
        title=assignment.title,
        course=[settings.name, settings.term],
        most=settings.schedules[name].max_score,
        standing=standing,
        handed_in=standing.handed_in and standing.handed_in.astimezone(settings.zone),
        tasks=tasks,
        lost=[parts[each] for each in lost],
        points_lost=sum(lost.values()),
        repeated=repeats(check.result for task in tasks_as_shown for check in task.checks),
        proofs=proofs,
        typeset=typeset_proofs(course, name, student, record, standing.notebook)
        if record and proofs
        else {},
        rubrics=rubric_marks.rubrics(course, name, student),
    )


def typeset_proofs(
    course: Course, name: str, student: str, record: Record, notebook: Path | None = None
) -> dict[str, Markup]:
    """Every proof of one submission. The marking desk shows the same."""
    pictures = {}
    if any("attachment:" in text for text in record.proofs.values()):
        pictures = _pictures(
            notebook or course.folder("autograded", student, name) / f"{name}.ipynb"
        )
    cells = {proof.name: record.cells(proof.name) for proof in course.assignment(name).proofs}
    return typesetting.notebook(cells, pictures, record.definitions)


def _pictures(notebook: Path) -> dict[str, dict[str, str]]:
    """The pictures in each cell, from the notebook in which grading has gathered them."""
    try:
        cells = json.loads(notebook.read_bytes())["cells"]
    except (OSError, ValueError):
        return {}
    return {
        cell["id"]: {
            f"attachment:{quote(name, errors='replace')}": f"data:{kind};base64,{''.join(data)}"
            for name, bundle in cell["attachments"].items()
            for kind, data in bundle.items()
        }
        for cell in cells
        if "attachments" in cell
    }

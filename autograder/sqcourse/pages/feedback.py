"""Writes each student's feedback page, where `nbgrader release_feedback` and `export` find it."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from sqcourse.authoring import typesetting
from sqcourse.authoring.templating import render
from sqcourse.course import Course, files
from sqcourse.course.records import GRADED, UNREADABLE
from sqcourse.course.standing import MISSING, Standing, standings
from sqcourse.pages import charts, exchange, marks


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
        for each in standings(course, assignment):
            if each.status in (GRADED, UNREADABLE):
                written.pages.append(each)
            elif each.status != MISSING:
                written.without_page.append(each)
        current = {each.student.id for each in written.pages}
        for folder in list(course.root.glob(f"feedback/*/{assignment}")):
            if folder.parent.name not in current:
                files.remove(folder)
        for each in written.pages:
            student, html = each.student.id, page(course, assignment, each)
            delivery = exchange.delivery(course, assignment, student)
            folder = course.folder("feedback", student, assignment)
            files.remove(folder)
            # The page goes last: nbgrader stops at one that has no bookkeeping beside it.
            for name, content in delivery.bookkeeping.items():
                files.write(folder / name, content)
            for name in delivery.page_names:
                files.write(folder / name, html)
            if delivery.obstacle:
                written.undeliverable.setdefault(delivery.obstacle, []).append(student)
    return written


def page(course: Course, name: str, standing: Standing) -> str:
    """The template is given neither the settings nor the assignment, which lead to the secrets."""
    assignment, settings = course.assignment(name), course.settings
    proofs = marks.proof_marks(standing, assignment)
    pictures = {}
    if any("attachment:" in each.text for each in proofs):
        pictures = _pictures(course.folder("autograded", standing.student.id, name), name)
    return render(
        "feedback.html",
        log_plot=charts.log_plot,
        frame=charts.FRAME,
        title=assignment.title,
        course=[settings.name, settings.term],
        most=assignment.max_score,
        standing=standing,
        handed_in=standing.handed_in and standing.handed_in.astimezone(settings.zone),
        tasks=marks.task_marks(standing, assignment),
        proofs=proofs,
        typeset={
            p.proof.name: typesetting.proof(p.text, pictures.get(p.proof.name, {})) for p in proofs
        },
    )


def _pictures(folder: Path, assignment: str) -> dict[str, dict[str, str]]:
    """The pictures pasted into each cell, from the notebook in which grading has vetted them."""
    try:
        cells = json.loads((folder / f"{assignment}.ipynb").read_bytes())["cells"]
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

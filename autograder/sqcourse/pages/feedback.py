"""Writes each student's feedback page, where `nbgrader release_feedback` and `export` find it."""

from __future__ import annotations

from pathlib import Path
from urllib.parse import quote

import msgspec
from markupsafe import Markup

from sqcourse.authoring import typesetting
from sqcourse.authoring.templating import render
from sqcourse.bridge import autograded
from sqcourse.bridge.term import Term
from sqcourse.course import Course, files
from sqcourse.ledger.facts import Issued, Receipt, Rubric
from sqcourse.ledger.store import Store
from sqcourse.ledger.verdicts import GRADED, UNREADABLE, Verdict
from sqcourse.pages import causes, charts, marks
from sqcourse.policy.results import Result

FROM_LMS = "came through `sqcourse collect`, so `sqcourse export` packs the page for the LMS"
NO_SECRET = "has no usable submission_secret.txt, so `nbgrader fetch_feedback` cannot find the page"
NO_NOTEBOOK = "has no notebook, so `nbgrader fetch_feedback` will not look for the page"


def page_file(course: Course, student: str, assignment: str) -> Path:
    return course.folder("feedback", student, assignment) / f"{assignment}.html"


def with_pages(term: Term, name: str) -> list[Result]:
    return [each for each in term.everyone(name) if each.status in (GRADED, UNREADABLE)]


def _said(term: Term, name: str) -> Issued:
    """Changes whenever a page would."""
    said = [
        (r.student.name, r.total, r.verdict, r.handed_in, [g.mark for g in r.grades.values()])
        for r in with_pages(term, name)
    ]
    return Issued(files.fingerprint(msgspec.to_builtins([said, term.ledger.keyed(Rubric, name)])))


def is_current(term: Term, name: str) -> bool:
    pages = (page_file(term.course, each.student.id, name) for each in with_pages(term, name))
    is_unchanged = term.ledger.get(Issued, name, "", "feedback") == _said(term, name)
    return is_unchanged and all(map(Path.is_file, pages))


def write(term: Term, name: str) -> list[Result]:
    """A page for all work that is graded or unreadable. Every other page is removed."""
    with term.course.writing():
        results, said = with_pages(term, name), _said(term, name)
        current = {each.student.id for each in results}
        for folder in list(term.root.glob(f"feedback/*/{name}")):
            if folder.parent.name not in current:
                files.remove(folder)
        for each in results:
            write_page(term, name, each)
        with term.ledger.step("feedback"):
            term.ledger.put(said, name, "", "feedback")
    return results


def _notebooks(term: Term, name: str, student: str) -> list[str]:
    hand_in = term.ledger.current(name, student)
    paths = [file for file in hand_in.files if "/" not in file] if hand_in else []
    return sorted(file.removesuffix(".ipynb") for file in paths if file.endswith(".ipynb"))


def obstacle(term: Term, name: str, result: Result) -> str:
    """Why the exchange cannot bring the student their page, if it cannot."""
    hand_in = term.ledger.current(name, result.student.id)
    if not (hand_in and hand_in.secret):
        return FROM_LMS if term.ledger.get(Receipt, name, result.holder) else NO_SECRET
    return "" if _notebooks(term, name, result.student.id) else NO_NOTEBOOK


def write_page(term: Term, name: str, result: Result) -> str:
    """Replace one student's feedback folder. Returns the page.

    `fetch_feedback` looks under the names of the notebooks that were handed in. `release_feedback`
    copies a page with its mode, so one that a student will fetch is closed only by its folder.
    """
    student, html = result.student.id, page(term, name, result)
    folder = term.course.folder("feedback", student, name)
    hand_in = term.ledger.current(name, student)
    stems, mode = [name], files.PRIVATE_FILE
    if hand_in and hand_in.secret:
        notebooks, mode = _notebooks(term, name, student), 0o644
        if notebooks and name not in notebooks:
            stems.append(min(notebooks, key=len))
    (term.root / "feedback").mkdir(files.PRIVATE_FOLDER, exist_ok=True)
    files.remove(folder)
    # The page goes last: nbgrader stops at one that has no bookkeeping beside it.
    for file, text in autograded.bookkeeping(term.course, name, student, hand_in).items():
        files.write(folder / file, text)
    for stem in stems:
        files.write(folder / f"{stem}.html", html, mode)
    return html


def page(term: Term, name: str, result: Result) -> str:
    """The template is given neither the settings nor the assignment, which lead to the secrets."""
    assignment, settings = term.course.assignment(name), term.course.settings
    verdict = result.verdict
    assert verdict, "only work that is graded or unreadable has a page"
    tasks = marks.task_marks(result, assignment)
    proofs = marks.proof_marks(result, assignment, term.ledger)
    lost = marks.losses(tasks, proofs, result.rules.settled)
    parts = {task.name: task for task in tasks} | {each.proof.name: each for each in proofs}
    tasks_as_shown = sorted(tasks, key=lambda task: task.name not in lost)
    return render(
        "feedback.html",
        log_plot=charts.log_plot,
        frame=charts.FRAME,
        title=assignment.title,
        course=[settings.name, settings.term],
        most=result.rules.max_score,
        settled=result.rules.settled,
        outcome=result,
        verdict=verdict,
        handed_in=result.handed_in and result.handed_in.astimezone(settings.zone),
        tasks=tasks,
        lost=[parts[each] for each in lost],
        losses=lost,
        extra_credit=marks.beyond(result, lost),
        causes=causes.of(check.result for task in tasks_as_shown for check in task.checks),
        checks={check.result.name: check for task in tasks for check in task.checks},
        worst_sweep=causes.worst_sweep,
        proofs=proofs,
        typeset=typeset_proofs(verdict, term.ledger.store),
    )


def typeset_proofs(verdict: Verdict, store: Store) -> dict[str, Markup]:
    """Every proof of one hand-in. The marking desk shows the same."""
    cells, pictures = {}, {}
    for part, answer in verdict.answers.items():
        cells[part] = answer.cells or ([answer.text] if answer.text else [])
        pictures[part] = {
            f"attachment:{quote(name)}": typesetting.data_url(kind, store.get(file))
            for name, (kind, file) in answer.pictures.items()
        }
    return typesetting.notebook(cells, pictures, verdict.definitions)

"""The notebook under `autograded/`: the student's work, then the instructor's checks.

Nothing of the student's metadata survives, so no copied, deleted or tagged cell can upset it.
"""

from __future__ import annotations

import re
from typing import Any

from sqcourse.course import cell_ids, notebooks, submissions
from sqcourse.course.assignment import Assignment
from sqcourse.course.notebooks import Cell
from sqcourse.grading.pictures import Album
from sqcourse.grading.proofs import Proofs
from sqcourse.ledger.verdicts import Verdict
from sqkit.checking.text import describe
from sqkit.reading.work import Work

# What opens a tag, gives a link its target, or starts one of MathJax's commands that do either.
_LIVE = re.compile(
    r"<(?=[A-Za-z/!?])|\](?=[(:])(?!\(attachment:)"
    r"|\\(?=href|mmlToken|require|style|class|cssId|unicode|bbox)"
)
_IMG = re.compile(r"(?i)<img\s[^<>]{0,500}?(attachment:\w+)[^<>]{0,500}>")

_TOTALS = (
    "nbgrader's own screens add up these marks without the course's late policy or its changes. "
    "The total that counts is on the page from `sqcourse feedback`, and in the export."
)


def assemble(
    work: Work, proofs: Proofs, assignment: Assignment, runnable: bool = False
) -> list[Cell]:
    """With `runnable`, executing the cells in order loads the work and runs the hidden checks."""
    cells = _proof_notebook(proofs, work, assignment)
    if borrowed := [each.source for each in work.statements if each.cell is None]:
        source = "\n\n".join(["# Taken from another file", *borrowed])
        cells.append(notebooks.cell("code", source, "code-borrowed"))
    if not _is_marked(proofs.notebook, work):
        cells.append(notebooks.cell("markdown", "## The code that was marked", "code-heading"))
        sources = [cell["source"] for cell in work.cells if cell["cell_type"] == "code"]
        if runnable and work.problems and not work.is_notebook:  # a syntax error stops a whole cell
            sources += [statement.source for statement in work.statements]
        cells += [notebooks.cell("code", text, f"code-{n}") for n, text in enumerate(sources)]
    cells.append(notebooks.cell("markdown", "## Hidden checks", "checks-heading"))
    for task in assignment.task_names:
        heading = notebooks.cell("markdown", f"### `{task}`", "")
        _track(cells, rf"(?m)^def {task}\b", heading, cell_ids.answer(task), solution=True)
        call = notebooks.self_check_source(assignment.name, task)
        absent = notebooks.cell("code", f"# {call}", "")
        _track(cells, re.escape(call), absent, cell_ids.self_check(task), points=0)
        cells += [
            notebooks.hidden_cell(assignment.name, check, runnable)
            for check in assignment.hidden
            if check.task == task
        ]
    return cells


def _proof_notebook(proofs: Proofs, work: Work, assignment: Assignment) -> list[Cell]:
    """The notebook that holds the proofs, with each proof gathered into one gradable cell."""
    given = proofs.notebook.cells if proofs.notebook else []
    cells: dict[float, Cell] = {}
    for number, cell in enumerate(given):
        if cell["cell_type"] != "code":
            text = proofs.album.text(cell, proofs.notebook.name if proofs.notebook else "")
            cells[number] = _markdown(text, f"cell-{number + 1}", proofs.album)
        elif _is_marked(proofs.notebook, work) and not _is_blank_check(cell):
            cells[number] = notebooks.cell("code", cell["source"], f"cell-{number + 1}")
    texts = proofs.texts
    for order, proof in enumerate(assignment.proofs):
        name = proof.name
        pieces = [] if proof.name in proofs.borrowed else proofs.pieces.get(proof.name, [])
        gathered = _markdown(texts.get(proof.name, notebooks.NO_PROOF), name, proofs.album)
        for piece in pieces:
            if piece.is_whole:
                cells.pop(piece.number, None)
        if not pieces:
            title = f"### Proof: {proof.title}"
            cells[len(given) + order] = notebooks.cell("markdown", title, f"title-{name}")
        place = (pieces[0].number if pieces else len(given) + order) + (1 + order) / 10**4
        cells[place] = notebooks.tracked(gathered, name, solution=True, points=proof.points)
    return [cells[place] for place in sorted(cells)]


def _is_marked(notebook: Work | None, work: Work) -> bool:
    return notebook is not None and notebook.name == work.name


def _is_blank_check(cell: Cell) -> bool:
    lines = (line.strip() for line in cell["source"].splitlines())
    is_check = (notebooks.grade_id(cell) or "").startswith(cell_ids.hidden(""))
    return is_check and all(
        not line or line.startswith("#") or "sqcourse" in line for line in lines
    )


def _markdown(source: str, name: str, album: Album) -> Cell:
    """The formgrader obeys HTML and links in Markdown. A space ends them, and suits maths too."""
    pictures = album.in_text(source)
    # nbconvert refuses a whole notebook that refers to a picture which it does not hold.
    source = re.sub(
        r"attachment:([^)\s\"']*)",
        lambda link: link[0] if link[1] in pictures else "missing-picture",
        _LIVE.sub(r"\g<0> ", _IMG.sub(r"![](\1)", source)),
    )
    cell = notebooks.cell("markdown", source, name)
    return cell | {"attachments": pictures} if pictures else cell


def _preface(verdict: Verdict) -> Cell:
    """What a marker should know first. A student chose the names of the files."""

    def literal(text: str) -> str:
        return re.sub(r"[^\w ,.-]", lambda found: f"&#{ord(found[0])};", text)

    lines = [f"**To look at:** {literal(doubt)}" for doubt in verdict.doubts()]
    lines += [
        f"Also handed in: [{literal(name)}]({copy})"
        for name, copy in submissions.copy_names(verdict.documents).items()
    ]
    return notebooks.cell("markdown", "\n\n".join([*lines, _TOTALS]), "preface")


def _track(cells: list[Cell], pattern: str, otherwise: Cell, name: str, **role: Any) -> None:
    """Give an id to the last free code cell that matches, or else to a new cell."""
    for number in reversed(range(len(cells))):
        cell = cells[number]
        if (
            cell["cell_type"] == "code"
            and not cell["metadata"]
            and re.search(pattern, cell["source"])
        ):
            cells[number] = notebooks.tracked(cell, name, **role)
            return
    cells.append(notebooks.tracked(otherwise, name, **role))


def with_verdicts(cells: list[Cell], verdict: Verdict, assignment: Assignment) -> list[Cell]:
    """Each hidden cell shows its verdict, and not the line that ran it."""
    results = {result.name: result for result in verdict.checks}
    shown = {}
    for check in assignment.hidden:
        result, cell = results[check.name], notebooks.hidden_cell(assignment.name, check, False)
        text = describe(result)
        if result.passed:
            output: dict[str, Any] = {"output_type": "stream", "name": "stdout", "text": text}
        else:
            output = {"output_type": "error", "ename": "Failed", "evalue": result.label}
            output["traceback"] = text.splitlines()
        shown[cell["id"]] = cell | {"outputs": [output]}
    return [_preface(verdict), *(shown.get(cell["id"], cell) for cell in cells)]

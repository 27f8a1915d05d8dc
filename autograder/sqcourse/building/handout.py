"""Renders an assignment's Jinja template into the cells of its master notebook."""

from __future__ import annotations

import re
from dataclasses import dataclass

import jinja2

from sqcourse import catalogue, cell_ids, notebooks
from sqcourse.building import model
from sqcourse.catalogue import Assignment
from sqcourse.course import Course
from sqcourse.errors import CourseError
from sqcourse.notebooks import Cell
from sqkit.checking.host import MAX_REQUESTS

_BREAK = "\x1e"


@dataclass(frozen=True)
class Part:
    """A stretch of the handout. `kind` is what the macro that began it passed to `cell`."""

    kind: str
    name: str
    text: str


def as_text(value: object) -> str:
    """Markdown that shows `value` literally, in Jupyter and on the page."""
    text = " ".join(str(value).split())
    escaped = re.sub(r"[&<>*_`\[\]|\\#~]", lambda found: f"&#{ord(found[0])};", text)
    return escaped.replace("$", "\\$")


def _number(value: float) -> str:
    return f"{round(value, 2):g}"


def render(course: Course, assignment: Assignment) -> list[Part]:
    """A template under the course's own `templates/` folder comes before the packaged one."""
    folders = [course.root / "templates", catalogue.package_folder("sqcourse_assignments")]
    environment = jinja2.Environment(
        *("<%", "%>", "<<", ">>", "<#", "#>"),
        loader=jinja2.FileSystemLoader(folders, encoding="utf-8-sig"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        text=as_text, number=_number, points=lambda n: f"{_number(n)} point{'s' * (n != 1)}"
    )
    settings = course.settings
    due = settings.schedules[assignment.name].due
    try:
        text = environment.get_template(f"{assignment.name}/handout.md.j2").render(
            # Not the whole of the settings, so that no template can print the seed.
            course={"name": settings.name, "term": settings.term, "limits": settings.limits},
            due=due and f"{due.astimezone(settings.zone):%a %d %b %Y, %H:%M %Z}",
            assignment=assignment,
            tasks={task.name: task for task in assignment.tasks},
            proofs={proof.name: proof for proof in assignment.proofs},
            max_requests=MAX_REQUESTS,
            imports=model.imports(assignment),
            cell=lambda kind, name="": f"\n{_BREAK}{kind} {name}\n",
        )
    except (jinja2.TemplateError, UnicodeDecodeError) as problem:
        line = f", line {problem.lineno}" if isinstance(problem, jinja2.TemplateSyntaxError) else ""
        raise CourseError(f"The handout template of {assignment.name}{line}: {problem}") from None
    parts = []
    for piece in f"markdown \n{text}".split(_BREAK):
        head, _, body = piece.partition("\n")
        kind, _, name = head.partition(" ")
        if body.strip() or kind != "markdown":
            parts.append(Part(kind, name, re.sub(r"\n{4,}", "\n\n\n", body.strip("\n").rstrip())))
    _require_complete(parts, assignment)
    return parts


def _require_complete(parts: list[Part], assignment: Assignment) -> None:
    proofs = [proof.name for proof in assignment.proofs]
    for kind, names in (("answer", assignment.task_names), ("proof", proofs)):
        for name in names:
            if sum((part.kind, part.name) == (kind, name) for part in parts) != 1:
                raise CourseError(f"The handout of {assignment.name} must set {name} exactly once.")


def model_proof(assignment: Assignment, name: str) -> str:
    """A model proof, with its rubric."""
    return (assignment.solutions / f"{name}.md").read_text(encoding="utf-8").strip()


def master_cells(parts: list[Part], assignment: Assignment) -> list[Cell]:
    """The notebook for `source/`, with model answers and hidden cells. Ids follow from names."""
    functions = model.functions(assignment)
    proofs = {proof.name: proof for proof in assignment.proofs}
    cells: list[Cell] = []
    for part in parts:
        role: dict[str, float | bool] = {}
        match part.kind:
            case "answer":
                name, kind, text = cell_ids.answer(part.name), "code", functions[part.name]
                role = {"solution": True}
            case "selfcheck":
                name, kind = cell_ids.self_check(part.name), "code"
                text, role = notebooks.self_check_source(assignment.name, part.name), {"points": 0}
            case "proof":
                name, kind = cell_ids.proof(part.name), "markdown"
                text = f"### BEGIN SOLUTION\n{model_proof(assignment, part.name)}\n### END SOLUTION"
                role = {"solution": True, "points": proofs[part.name].points}
            case "setup" | "example":  # untracked, so that students can change and rerun them
                cells.append(notebooks.cell("code", part.text, f"{part.kind}-{part.name}"))
                continue
            case _:  # untracked, so that the prose can change after grading has begun
                name = (
                    f"text-{part.name}"
                    if part.name
                    else f"after-{cells[-1]['id']}"
                    if cells
                    else "top"
                )
                cells.append(notebooks.cell("markdown", part.text, name))
                continue
        cells.append(notebooks.tracked(notebooks.cell(kind, text, name), name, **role))  # type: ignore[arg-type]
    closing = "## Hidden checks\n\nThe cells below are for the grader. Leave them as they are."
    cells.append(notebooks.cell("markdown", closing, "text-hidden-checks"))
    return cells + [notebooks.hidden_cell(assignment.name, c, True) for c in assignment.hidden]

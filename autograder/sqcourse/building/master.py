"""The cells of an assignment's notebook under `source/`, with model answers and hidden checks."""

from __future__ import annotations

from sqcourse.authoring import model
from sqcourse.authoring.handout import Handout
from sqcourse.course import cell_ids, notebooks
from sqcourse.course.notebooks import Cell


def master_cells(handout: Handout) -> list[Cell]:
    """Their ids follow from the names of tasks, proofs and checks."""
    assignment = handout.assignment
    functions = model.functions(assignment)
    proofs = {proof.name: proof for proof in assignment.proofs}
    cells: list[Cell] = []
    for part in handout.parts:
        role: dict[str, float | bool] = {}
        match part.kind:
            case "answer":
                name, kind, text = cell_ids.answer(part.name), "code", functions[part.name]
                role = {"solution": True}
            case "selfcheck":
                name, kind = cell_ids.self_check(part.name), "code"
                text, role = notebooks.self_check_source(assignment.name, part.name), {"points": 0}
            case "proof":
                name, kind = part.name, "markdown"
                text = f"### BEGIN SOLUTION\n{handout.proof(part.name)}\n### END SOLUTION"
                role = {"solution": True, "points": proofs[part.name].points}
            case "setup" | "example":  # untracked, so that students can change and rerun them
                cells.append(notebooks.cell("code", part.text, f"{part.kind}-{part.name}"))
                continue
            case _:  # untracked, so that the prose can change after grading has begun
                name = f"after-{cells[-1]['id']}" if cells else "top"
                if part.name:
                    name = f"text-{part.name}"
                cells.append(notebooks.cell("markdown", part.text, name))
                continue
        cells.append(notebooks.tracked(notebooks.cell(kind, text, name), name, **role))  # type: ignore[arg-type]
    closing = "## Hidden checks\n\nThe cells below are for the grader. Leave them as they are."
    cells.append(notebooks.cell("markdown", closing, "text-hidden-checks"))
    return cells + [notebooks.hidden_cell(assignment.name, c, True) for c in assignment.hidden]

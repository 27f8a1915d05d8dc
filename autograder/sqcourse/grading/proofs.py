"""Finds the written proofs in a notebook, however its cells were copied, split or stripped."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from sqcourse.course import cell_ids, notebooks
from sqcourse.course.assignment import Assignment, Proof
from sqkit.reading.work import Work


@dataclass
class Proofs:
    """`places` has the numbers of each proof's cells in `notebook`. `texts` omits blank proofs."""

    notebook: Work | None = None
    places: dict[str, list[int]] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)


def find(works: Sequence[Work], assignment: Assignment) -> Proofs:
    """The proofs of the notebook that has the most, even if the code is in another file."""
    found = [_in_notebook(work, assignment) for work in works if work.is_notebook]
    return max(found, key=lambda proofs: len(proofs.texts), default=Proofs())


def _in_notebook(work: Work, assignment: Assignment) -> Proofs:
    found = Proofs(work)
    for proof in assignment.proofs:
        taken = {n for places in found.places.values() for n in places}
        places = found.places[proof.name] = sorted(set(_places(work, proof)) - taken)
        parts = [work.cells[n]["source"].strip() for n in places]
        text = "\n\n".join(part for part in parts if part and part != notebooks.NO_PROOF)
        if text:
            found.texts[proof.name] = text
    return found


def _places(work: Work, proof: Proof) -> list[int]:
    """Its own cells, and any that the student added between the question and the next part."""
    name, inside = cell_ids.proof(proof.name), False
    places: list[int] = []
    # With the metadata gone, a heading ends a proof, unless it opens the proof's first cell.
    for number, cell in enumerate(work.cells):
        starts = ("### Task: ", "### Proof: ", *["## "] * bool(places))
        source, given = cell["source"].lstrip(), notebooks.grade_id(cell)
        if name in (given, cell.get("id")):
            places.append(number)
            inside = True
        elif source.startswith(f"### Proof: {proof.title} ("):
            inside = True
        elif given or source.startswith(starts):
            inside = False
        elif inside and cell["cell_type"] != "code":
            places.append(number)
    return places

"""Scores one hand-in: the choice of file, the checks, the proofs and the marked notebook."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from sqcourse.course import catalogue, notebooks, submissions
from sqcourse.grading import marked, misplaced, proofs
from sqcourse.grading.proofs import Proofs
from sqcourse.isolation.judging import Grading, score_work
from sqcourse.ledger import verdicts
from sqcourse.ledger.verdicts import CHOICE, GRADED, UNREADABLE, GivenAnswer, Verdict
from sqkit.reading.choose import Choice, choose
from sqkit.reading.work import Unreadable, Work


@dataclass
class Scored:
    """If it is graded, the work has a `notebook` for the formgrader, and its proofs' `pictures`."""

    verdict: Verdict
    notebook: str = ""
    pictures: list[bytes] = field(default_factory=list)


def score_files(
    files: Mapping[str, bytes] | Unreadable,
    grading: Grading,
    chosen: str = "",
    run: Callable[[Work, Proofs], Verdict] | None = None,
) -> Scored:
    """`chosen` is the file that was chosen before. `run` takes the place of the usual checks."""
    assignment = grading.assignment
    try:
        if isinstance(files, Unreadable):
            raise files
        choice = choose(files, grading.name, assignment.task_names, chosen)
    except Unreadable as problem:
        return Scored(Verdict(UNREADABLE, str(problem)))
    # With every proof, set or not, so that `include` changes no other proof's text.
    whole = catalogue.of_source(assignment.source)
    written = proofs.find([choice.work, *choice.others], whole, grading.wording, files)
    verdict = run(choice.work, written) if run else score_work(choice.work, grading)
    if verdict.status != GRADED:
        return Scored(verdict)
    pictures = _add_answers(verdict, choice, written, grading, files)
    cells = marked.assemble(choice.work, written, assignment)
    return Scored(
        verdict, notebooks.dumps(marked.with_verdicts(cells, verdict, assignment)), pictures
    )


def score_folder(folder: Path, grading: Grading, with_public: bool = False) -> Verdict:
    """One student's folder, which is in no course."""
    try:
        files = submissions.read(folder)
    except Unreadable as problem:
        return Verdict(UNREADABLE, str(problem))
    return score_files(files, grading, run=lambda w, _: score_work(w, grading, with_public)).verdict


def _add_answers(
    verdict: Verdict, choice: Choice, written: Proofs, grading: Grading, files: Mapping[str, bytes]
) -> list[bytes]:
    """Say what was read, and where else a proof may be. Returns the pictures to store."""
    names, texts = [proof.name for proof in grading.assignment.proofs], written.texts
    away = misplaced.look(written, names, [choice.work, *choice.others], files, grading.wording)
    taken = [f"Took {name} from {file}." for name, file in written.borrowed.items()]
    verdict.notes = choice.notes + verdict.notes + taken
    if choice.ambiguous:
        verdict.review.insert(0, f"{CHOICE} {' '.join(verdict.notes[:3])}")
    verdict.documents, verdict.definitions = away.documents, written.definitions
    for task in grading.assignment.task_names:
        verdict.answers[task] = GivenAnswer(verdicts.code_digest(choice.work, task))
    others = [files[name] for name in away.documents] + [text.encode() for text in away.strays]
    pictures = []
    for name in names:
        text, doubt = texts.get(name, ""), away.doubts.get(name, "")
        answer = GivenAnswer(
            verdicts.proof_digest(text, others if doubt else ()), text, doubt=doubt
        )
        cells = [piece.markdown for piece in written.pieces.get(name, ()) if piece.text]
        if cells != [text]:
            answer.cells = cells
        for picture, bundle in written.album.in_text(text).items():
            ((kind, data),) = bundle.items()
            pictures.append(base64.b64decode(data))
            answer.pictures[picture] = kind, hashlib.sha256(pictures[-1]).hexdigest()
        verdict.answers[name] = answer
    return pictures

"""Scores one submitted folder: the choice of file, the checks, the proofs and the notebook."""

from __future__ import annotations

from collections.abc import Mapping

from sqcourse.course.notebooks import dumps
from sqcourse.course.records import GRADED, UNREADABLE, Record
from sqcourse.grading import elsewhere, marked, proofs
from sqcourse.isolation.judging import Grading, score_work
from sqkit.reading.choose import Choice, choose
from sqkit.reading.work import Unreadable


def choose_work(files: Mapping[str, bytes] | Unreadable, grading: Grading) -> Choice:
    """The file to mark. Raises `Unreadable`."""
    if isinstance(files, Unreadable):
        raise files
    return choose(files, grading.name, grading.assignment.task_names)


def annotate(
    record: Record, choice: Choice, grading: Grading, files: Mapping[str, bytes]
) -> proofs.Proofs:
    """Add to a record what was chosen, the written proofs, and where else they may be."""
    works, assignment = [choice.work, *choice.others], grading.assignment
    written = proofs.find(works, assignment, grading.wording, files)
    names = [proof.name for proof in assignment.proofs]
    away = elsewhere.look(written, names, works, files, grading.wording)
    taken = [f"Took {name} from {file}." for name, file in written.borrowed.items()]
    record.notes, record.ambiguous = choice.notes + record.notes + taken, choice.ambiguous
    record.proofs, record.elsewhere, record.papers = written.texts, away.doubts, away.papers
    record.definitions = written.definitions
    for name, text in record.proofs.items():
        if (pieces := [p.markdown for p in written.pieces[name] if p.text]) != [text]:
            record.pieces[name] = pieces
    return written


def score_folder(
    files: Mapping[str, bytes] | Unreadable, grading: Grading, with_public: bool = False
) -> tuple[Record, str | None]:
    """A submission's record, and its notebook for the formgrader if it was graded."""
    try:
        choice = choose_work(files, grading)
    except Unreadable as problem:
        return Record(UNREADABLE, str(problem), engine=grading.engine), None
    record = score_work(choice.work, grading, with_public)
    assert not isinstance(files, Unreadable)
    written = annotate(record, choice, grading, files)
    if record.status != GRADED:
        return record, None
    cells = marked.assemble(choice.work, written, grading.assignment)
    return record, dumps(marked.with_verdicts(cells, record, grading.assignment))

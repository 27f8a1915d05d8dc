"""What `export` tells the instructor."""

from __future__ import annotations

from collections.abc import Sequence

from sqcourse.course import files
from sqcourse.course.phrases import listing, number, tally
from sqcourse.ledger.facts import Issued
from sqcourse.ledger.verdicts import GRADED
from sqcourse.policy import changes
from sqcourse.policy.attempts import EXCUSED, MISSING
from sqcourse.policy.results import Result


def issued(everyone: Sequence[Result]) -> Issued:
    """Changes whenever an export's marks would."""
    most = {each.rules.max_score for each in everyone[:1]}
    said = [(each.student.id, each.status, each.score, each.is_partial) for each in everyone]
    totals = {each.student.id: each.score for each in everyone if each.score is not None}
    return Issued(files.fingerprint([*most, said]), totals)


def moved(everyone: Sequence[Result], exported: Issued) -> list[str]:
    """Each student whose total is not the one that went out."""
    pairs = ((each, exported.totals.get(each.student.id)) for each in everyone)
    return [
        f"{each.student.id} ({number(was)} to {changes.shown(each)})"
        for each, was in pairs
        if was is not None and was != each.score
    ]


def of_marks(assignment: str, everyone: Sequence[Result]) -> str:
    text = f"{assignment}: {tally(each.status for each in everyone) or 'no students'}.\n"
    return text + listing(
        {
            "Left blank": [
                f"{each.label}: {each.status.replace('_', ' ')}. {each.message}"
                for each in everyone
                if each.status not in (GRADED, MISSING, EXCUSED)
            ],
            "Excused": [each.student.id for each in everyone if each.status == EXCUSED],
            "Left blank, as nothing was handed in": [
                each.student.id for each in everyone if each.status == MISSING
            ],
            "Proofs not yet marked, so these totals are not final": [
                each.student.id for each in everyone if each.is_partial
            ],
            "Exported, but a person should review": [
                f"{each.label}: {' '.join(each.review)}"
                for each in everyone
                if each.status == GRADED and each.review
            ],
        }
    )

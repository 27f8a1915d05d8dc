"""What `export` tells the instructor."""

from __future__ import annotations

from collections.abc import Sequence

from sqcourse.course import files
from sqcourse.course.phrases import listing, tally
from sqcourse.ledger.facts import Issued
from sqcourse.ledger.verdicts import GRADED
from sqcourse.policy.attempts import EXCUSED, MISSING
from sqcourse.policy.results import Result


def issued(everyone: Sequence[Result]) -> Issued:
    """Changes whenever an export's marks would."""
    most = {each.rules.max_score for each in everyone[:1]}
    return Issued(files.fingerprint([*most, [(e.student.id, e.status, e.score) for e in everyone]]))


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
            "Warning: proofs not yet marked, so these totals are not final": [
                each.student.id for each in everyone if any(g.is_unmarked for g in each.unmarked)
            ],
            "Exported, but a person should review": [
                f"{each.label}: {' '.join(each.review)}"
                for each in everyone
                if each.status == GRADED and each.review
            ],
        }
    )

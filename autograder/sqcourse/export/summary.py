"""What `export` tells the instructor."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from sqcourse.course.records import GRADED
from sqcourse.course.standing import EXCUSED, MISSING, Standing
from sqcourse.intake.summary import listing, named


def of_marks(assignment: str, everyone: Sequence[Standing]) -> str:
    counts = Counter(each.status.replace("_", " ") for each in everyone)
    text = f"{assignment}: {', '.join(f'{n} {s}' for s, n in counts.items()) or 'no students'}.\n"
    return text + listing(
        {
            "Left blank": [
                f"{named(each)}: {each.status.replace('_', ' ')}. {each.message}"
                for each in everyone
                if each.status not in (GRADED, MISSING, EXCUSED)
            ],
            "Excused": [each.student.id for each in everyone if each.status == EXCUSED],
            "Left blank, as nothing was handed in": [
                each.student.id for each in everyone if each.status == MISSING
            ],
            "Warning: proofs not yet marked, so these totals are not final": [
                each.student.id for each in everyone if each.never_marked
            ],
            "Exported, but a person should review": [
                f"{named(each)}: {' '.join(each.review)}"
                for each in everyone
                if each.status == GRADED and each.review
            ],
        }
    )

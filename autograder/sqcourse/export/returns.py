"""Zips the feedback pages under the names that the LMS accepts back."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Iterable, Mapping

from sqcourse.course import Course
from sqcourse.course.records import GRADED, UNREADABLE
from sqcourse.course.standing import MISSING, Standing
from sqcourse.intake.receipts import Receipt
from sqcourse.lms.base import Supplier
from sqcourse.pages import feedback


def feedback_zip(
    course: Course,
    assignment: str,
    everyone: Iterable[Standing],
    lms: Supplier,
    prefixes: Mapping[str, str],
) -> tuple[bytes, dict[str, list[str]]]:
    """The zip, and the students left out of it, by reason. `prefixes` come from a worksheet.

    Pages are rendered afresh, so they show the marks that are exported with them.
    """
    data, page = io.BytesIO(), f"{assignment.replace('_', '-')}-feedback.html"
    left_out: dict[str, list[str]] = {}
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for standing in everyone:
            if standing.status == MISSING:
                continue
            student = standing.student.id
            receipt = Receipt.load(course.intake_file(student, assignment)) or Receipt()
            prefix = receipt.prefix if receipt.layout == lms.name else prefixes.get(student, "")
            name = lms.feedback_name(page, student, prefix, receipt.attachment)
            if standing.status not in (GRADED, UNREADABLE):
                why = "No feedback page, as the work is not graded"
            elif not name:
                why = (
                    f"{lms.name.title()} has no uploaded file to attach feedback to; send the page"
                )
            else:
                archive.writestr(name, feedback.page(course, assignment, standing))
                continue
            left_out.setdefault(why, []).append(student)
    return data.getvalue(), left_out

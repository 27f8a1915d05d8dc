"""Zips the feedback pages under the names that the LMS accepts back."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Iterable, Mapping

from sqcourse.course import Course
from sqcourse.course.records import GRADED, UNREADABLE
from sqcourse.course.standing import MISSING, Standing
from sqcourse.intake.layouts import MOODLE
from sqcourse.intake.people import CANVAS
from sqcourse.intake.receipts import Receipt
from sqcourse.pages import feedback


def feedback_zip(
    course: Course,
    assignment: str,
    everyone: Iterable[Standing],
    lms: str,
    prefixes: Mapping[str, str],
) -> tuple[bytes, dict[str, list[str]]]:
    """The zip, and the students left out of it, by reason. `prefixes` come from a worksheet.

    Pages are rendered afresh, so they show the marks that are exported with them.
    """
    data = io.BytesIO()
    left_out: dict[str, list[str]] = {}
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for standing in everyone:
            if standing.status == MISSING:
                continue
            student = standing.student.id
            receipt = Receipt.load(course.intake_file(student, assignment)) or Receipt()
            name = _name(lms, student, assignment, receipt, prefixes.get(student, ""))
            if standing.status not in (GRADED, UNREADABLE):
                why = "No feedback page, as the work is not graded"
            elif not name:
                why = f"{lms.title()} has no uploaded file to attach feedback to; send the page"
            else:
                archive.writestr(name, feedback.page(course, assignment, standing))
                continue
            left_out.setdefault(why, []).append(student)
    return data.getvalue(), left_out


def _name(lms: str, student: str, assignment: str, receipt: Receipt, prefix: str) -> str:
    page = f"{assignment.replace('_', '-')}-feedback.html"
    if lms == CANVAS:
        return f"{receipt.prefix}_{receipt.attachment}_{page}" if receipt.attachment else ""
    if lms == MOODLE:
        name, _, number = (receipt.prefix if receipt.layout == MOODLE else prefix).rpartition("_")
        name = re.sub(r'[_/\\:*?"<>|]', " ", name).lstrip(".~ ")
        return f"{name}_{number}_assignsubmission_file_/{page}" if number else ""
    return f"{student}/{page}"

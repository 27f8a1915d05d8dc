"""Zips the feedback pages under the names that the LMS accepts back."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import replace

from sqcourse.course import Course
from sqcourse.course.gradebook import Student
from sqcourse.course.late import Lateness
from sqcourse.course.records import GRADED, UNREADABLE
from sqcourse.course.standing import EXCUSED, MISSING, Standing
from sqcourse.course.total import Step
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
            if standing.status in (MISSING, EXCUSED):
                continue
            student = standing.student.id
            held = Receipt.load(course.intake_file(standing.holder, assignment)) or Receipt()
            is_shared = bool(held.group) and held.layout == lms.name
            receipt = (
                held
                if is_shared
                else Receipt.load(course.intake_file(student, assignment)) or Receipt()
            )
            prefix = receipt.prefix if receipt.layout == lms.name else prefixes.get(student, "")
            name = lms.feedback_name(page, student, prefix, receipt.attachment)
            if standing.status not in (GRADED, UNREADABLE):
                why = "No feedback page, as the work is not graded"
            elif not name:
                why = lms.no_feedback.format(lms.name.title())
            else:
                if name not in archive.NameToInfo:
                    shown = _for_the_group(standing, held.group) if is_shared else standing
                    archive.writestr(name, feedback.page(course, assignment, shown))
                if not (is_shared and (standing.terms.adjustment or standing.lateness.reason)):
                    continue
                why = (
                    "The group's page leaves out their own lateness or adjustment; send their page"
                )
            left_out.setdefault(why, []).append(student)
    return data.getvalue(), left_out


def _for_the_group(standing: Standing, group: str) -> Standing:
    """Every member can open a group's file, so it has nothing that is one member's alone."""
    remark = Step("own", "This total is before any member's own lateness or adjustment.", 0)
    terms = replace(standing.terms, adjustment=None, remarks=[*standing.terms.remarks, remark])
    return replace(standing, student=Student(group), lateness=Lateness(), terms=terms)

"""Zips the feedback pages under the names that the LMS accepts back."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Mapping

from msgspec.structs import replace

from sqcourse.bridge.term import Term
from sqcourse.ledger.facts import Receipt, Student
from sqcourse.ledger.verdicts import GRADED, UNREADABLE
from sqcourse.lms.base import Supplier
from sqcourse.pages import feedback
from sqcourse.policy.attempts import EXCUSED, MISSING
from sqcourse.policy.results import Result
from sqcourse.policy.total import Step, Total


def feedback_zip(
    term: Term, assignment: str, lms: Supplier, prefixes: Mapping[str, str], partial: bool
) -> tuple[bytes, dict[str, list[str]]]:
    """The zip, and the students left out of it, by reason. `prefixes` come from a worksheet.

    Pages are rendered afresh, so they show the marks that are exported with them.
    """
    data, page = io.BytesIO(), f"{assignment.replace('_', '-')}-feedback.html"
    left_out: dict[str, list[str]] = {}
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for result in term.everyone(assignment):
            if result.status in (MISSING, EXCUSED):
                continue
            student = result.student.id
            receipt = term.ledger.get(Receipt, assignment, result.holder) or Receipt()
            is_shared = bool(receipt.group) and receipt.layout == lms.name
            if not is_shared:
                receipt = term.ledger.get(Receipt, assignment, student) or Receipt()
            prefix = receipt.prefix if receipt.layout == lms.name else prefixes.get(student, "")
            name = lms.feedback_name(page, student, prefix, receipt.attachment)
            if result.status not in (GRADED, UNREADABLE):
                why = "No feedback page, as the work is not graded"
            elif result.is_partial and not partial:
                why = "No feedback page, as the proofs are not all marked"
            elif not name:
                why = lms.no_feedback.format(lms.name.title())
            else:
                if name not in archive.NameToInfo:
                    shown = _for_the_group(result, receipt.group) if is_shared else result
                    archive.writestr(name, feedback.page(term, assignment, shown))
                steps = result.total.steps if result.total else []
                if not (is_shared and any(step.is_personal for step in steps)):
                    continue
                why = "The group's page leaves out their own lateness or adjustment; send theirs"
            left_out.setdefault(why, []).append(student)
    return data.getvalue(), left_out


def _for_the_group(result: Result, group: str) -> Result:
    """Every member can open a group's file, so it has nothing that is one member's alone."""
    total = result.total
    if total:
        remark = Step("own", "This total is before any member's own lateness or adjustment.")
        total = Total(total.earned, [remark, *(s for s in total.steps if not s.is_personal)])
    return replace(result, student=Student(group), total=total)

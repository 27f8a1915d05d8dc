"""Gives each hand-in of a download its time, and stops where a penalty would rest on a guess."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from sqcourse.course import Course, CourseError, submissions
from sqcourse.course.submissions import TIME_FILE
from sqcourse.course.times import UnclearTime
from sqcourse.intake.layouts import Download
from sqcourse.intake.staging import Staged
from sqcourse.ledger.facts import ASSUMED, HandIn
from sqcourse.lms import CANVAS, MOODLE, PLAIN

FILES, NONE = "files", "none"
"""What `--times` takes."""


def settle(
    course: Course,
    name: str,
    download: Download,
    pairs: Sequence[tuple[Staged, HandIn | None]],
    choices: Collection[str],
    is_folder: bool,
) -> None:
    """Each is paired with the hand-in that its student has now. Canvas's flag stands for a time."""
    matters, layout = course.settings.rules(name).needs_times, download.layout
    reads_files = layout is PLAIN and (FILES in choices or (is_folder and not (choices or matters)))
    untimed = []
    for staged, held in pairs:
        if reads_files and (entry := staged.bookkeeping(TIME_FILE)):
            try:
                staged.time = submissions.read_time(entry.read(), course.settings.zone)
            except UnclearTime as problem:
                raise CourseError(
                    f"{staged.delivery.person.wanted}/{entry.name} holds no clear time: {problem}. "
                    f"Nothing was collected. {submissions.TIME_ADVICE} To leave such files unread, "
                    f"pass --times {NONE}."
                ) from None
            staged.source = TIME_FILE if FILES in choices else ASSUMED
        elif not staged.time and layout is not CANVAS:
            staged.source = NONE if NONE in choices else ASSUMED
            is_settled = held and held.download == staged.digest and held.source != ASSUMED
            if NONE not in choices and not is_settled:
                untimed.append(staged)
    if matters and untimed:
        raise CourseError(_refusal(download, untimed, choices))


def _refusal(download: Download, untimed: list[Staged], choices: Collection[str]) -> str:
    names = [each.delivery.person.name or each.delivery.person.wanted for each in untimed]
    who = ", ".join(names[:5]) + (f" and {len(names) - 5} more" if names[5:] else "")
    lines = [f"Late work is penalised, and there is no sure time for {who}. Nothing was collected."]
    if download.layout is MOODLE:
        lines.append("Pass this assignment's worksheet as --roster, for its times.")
    elif FILES in choices:
        lines.append(f"Give each of those folders a {TIME_FILE}.")
    else:
        lines.append(
            f"Pass --times {FILES} to trust each folder's {TIME_FILE}, if no student could have "
            "written it. One in a git clone, for example, is the student's own."
        )
    verb = "add" if FILES in choices else "pass"
    return "\n".join([*lines, f"Or {verb} --times {NONE} to count work with no time as on time."])

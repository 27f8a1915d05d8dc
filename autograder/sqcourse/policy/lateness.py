"""How late a hand-in is, and what that costs."""

from __future__ import annotations

import math
from datetime import datetime, timedelta, timezone, tzinfo
from itertools import count

from msgspec import Struct

from sqcourse.course import times
from sqcourse.course.phrases import counted
from sqcourse.course.rules import LatePolicy


class Lateness(Struct, frozen=True):
    """How much of the earned mark is taken off, and a sentence that says why."""

    days: int = 0
    percent: float = 0
    reason: str = ""
    slip_days: int = 0


def judge(
    policy: LatePolicy,
    handed_in: datetime | None,
    flagged: bool,
    due: datetime | None,
    extended: datetime | None,
    slip_left: int = 0,
    zone: tzinfo = timezone.utc,
) -> Lateness:
    """Seconds do not count. Past the grace period, days count from the deadline, by its clock.

    `flagged` is an LMS's "late" mark, which counts only when the time is unknown.
    """
    deadline = extended or due
    if handed_in and deadline:
        handed_in, deadline = _minute(handed_in), _minute(deadline)
        overdue = handed_in - deadline
        if overdue <= timedelta(minutes=policy.grace_minutes):
            return Lateness()
        least = max(overdue.days - 1, 1)
        days = next(
            n for n in count(least) if handed_in <= times.later(deadline, timedelta(n), zone)
        )
        why = f"Handed in {_span(overdue)} after the deadline"
    elif not flagged:
        return Lateness()
    elif extended:
        return Lateness(reason="Flagged late with no time given; excused by an extension.")
    else:
        days, why = math.ceil(policy.days_when_flagged), "Flagged late with no time given"
    spent = min(days, max(slip_left, 0))
    if policy.percent(days - spent) == policy.percent(days):
        spent = 0
    reason = f"{why}: counted as {counted(days, 'day')} late."
    if spent:
        reason += f" That spends {counted(spent, 'slip day')}, and leaves {slip_left - spent}."
    return Lateness(days, policy.percent(days - spent), reason, spent)


def _minute(moment: datetime) -> datetime:
    return moment.astimezone(timezone.utc).replace(second=0, microsecond=0)


def _span(time: timedelta) -> str:
    hours, minutes = divmod(time // timedelta(minutes=1), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"

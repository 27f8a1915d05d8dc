"""The policy for late work."""

from __future__ import annotations

import math
from dataclasses import dataclass
from datetime import datetime, timedelta


@dataclass(frozen=True)
class Lateness:
    """How much of the earned mark is taken off, and a sentence that says why."""

    days: int = 0
    percent: float = 0
    reason: str = ""
    slip_days: int = 0


@dataclass(frozen=True)
class LatePolicy:
    """Each started day past the deadline costs a percentage of the earned mark, up to a cap.

    Work within the grace period is on time. Past it, days count from the deadline itself.
    """

    grace_minutes: float = 0
    percent_per_day: float = 0
    max_percent: float = 100
    days_when_flagged: float = 1
    slip_days: float = 0

    def judge(
        self,
        handed_in: datetime | None,
        flagged: bool,
        due: datetime | None,
        extended: datetime | None,
        slip_left: int = 0,
    ) -> Lateness:
        """`flagged` is an LMS's "late" mark, which counts only when the time is unknown."""
        deadline = extended or due
        if handed_in and deadline:
            overdue = handed_in - deadline
            if overdue <= timedelta(minutes=self.grace_minutes):
                return Lateness()
            days = math.ceil(overdue / timedelta(days=1))
            return self._charge(days, f"Handed in {_span(overdue)} after the deadline", slip_left)
        if not flagged:
            return Lateness()
        if extended:
            return Lateness(reason="Flagged late with no time given; excused by an extension.")
        return self._charge(
            math.ceil(self.days_when_flagged), "Flagged late with no time given", slip_left
        )

    def _charge(self, days: int, why: str, slip_left: int) -> Lateness:
        spent = min(days, max(slip_left, 0))
        percent = min((days - spent) * self.percent_per_day, self.max_percent)
        reason = f"{why}: counted as {days} day{'s' * (days != 1)} late."
        if spent:
            reason += f" That spends {spent} slip day{'s' * (spent != 1)}, "
            reason += f"and leaves {slip_left - spent}."
        return Lateness(days, percent, reason, spent)


def _span(time: timedelta) -> str:
    hours, minutes = divmod(math.ceil(time / timedelta(minutes=1)), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"

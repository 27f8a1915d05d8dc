"""Reads `course.toml`, and refuses anything in it that would be silently ignored."""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta, timezone
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import tomli

from sqcourse import catalogue
from sqcourse.catalogue import Assignment
from sqcourse.errors import CourseError
from sqcourse.late import LatePolicy
from sqkit.checking.loading import Limits

FORMAT = 1
ENGINES = ("isolated", "kernel")
MAX_BYTES = 1_000_000

_LIMIT_RANGES = {
    "check_seconds": (0.1, 3600),
    "submission_seconds": (1, 86400),
    "memory_mb": (64, 10**6),
    "disk_mb": (1, 10**6),
}
_LATE_RANGES = {
    "grace_minutes": (0, 10**6),
    "percent_per_day": (0, 100),
    "max_percent": (0, 100),
    "days_when_flagged": (0, 1000),
}


@dataclass(frozen=True)
class Schedule:
    """One assignment as this course runs it. Times carry their zone."""

    assignment: Assignment
    due: datetime | None = None
    extensions: Mapping[str, datetime] = field(default_factory=dict)


@dataclass(frozen=True)
class Settings:
    """Everything in `course.toml`."""

    name: str
    term: str
    zone: ZoneInfo
    seed: str
    engine: str
    limits: Limits
    late: LatePolicy
    schedules: Mapping[str, Schedule]


def parse(data: bytes) -> Settings:
    """The settings in a file's content."""
    if len(data) > MAX_BYTES:
        raise CourseError("course.toml is larger than 1 MB.")
    try:
        return _settings(tomli.loads(data.decode("utf-8-sig")))
    except UnicodeDecodeError:
        raise CourseError("course.toml is not UTF-8 text. Save it as UTF-8.") from None
    except tomli.TOMLDecodeError as problem:
        raise CourseError(
            f'course.toml is not valid TOML: {problem}. Text goes in straight quotes ("), a '
            "decimal takes a point, a date looks like 2027-01-31T23:59:00, and spaces are plain."
        ) from None
    except (_Invalid, RecursionError) as problem:
        raise CourseError(f"course.toml: {problem}") from None


class _Invalid(Exception):
    pass


def _settings(document: dict[str, Any]) -> Settings:
    if document.get("format", FORMAT) != FORMAT:
        raise _Invalid(f"this release reads only format {FORMAT}, written with no quotes.")
    _table(document, "the top level", ["format", "course", "limits", "late", "assignments"])
    known = ["name", "term", "timezone", "seed", "engine"]
    course = _table(document.get("course", {}), "[course]", known)
    for key, value in course.items():
        if not isinstance(value, str):
            raise _Invalid(f"{key} in [course] must be text, in quotes.")
    if not course.get("seed", "").strip():
        raise _Invalid("[course] needs its private seed. Restore it, or set any long random text.")
    if course.get("engine", ENGINES[0]) not in ENGINES:
        raise _Invalid(f"engine must be {' or '.join(ENGINES)}.")
    try:
        zone = ZoneInfo(course.get("timezone", "UTC").strip())
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise _Invalid('timezone must be a name such as "Europe/Paris" or "UTC".') from None
    listed = _table(document.get("assignments", {}), "[assignments]", catalogue.names())
    return Settings(
        name=course.get("name", "Statistical-query learning").strip(),
        term=course.get("term", "").strip(),
        zone=zone,
        seed=course["seed"].strip(),
        engine=course.get("engine", ENGINES[0]),
        limits=Limits(**_numbers(document.get("limits", {}), "[limits]", _LIMIT_RANGES)),
        late=LatePolicy(**_numbers(document.get("late", {}), "[late]", _LATE_RANGES)),
        schedules={n: _schedule(n, listed[n], zone) for n in catalogue.names() if n in listed},
    )


def _schedule(name: str, value: Any, zone: ZoneInfo) -> Schedule:
    where = f"[assignments.{name}]"
    table = _table(value, where, ["due", "include", "points", "extensions"])
    assignment = catalogue.load(name)
    parts = [*assignment.task_names, *(proof.name for proof in assignment.proofs)]
    included = table.get("include", parts)
    if not isinstance(included, list) or not all(isinstance(part, str) for part in included):
        raise _Invalid(f'include in {where} must be a list, such as ["{parts[0]}"].')
    _table(dict.fromkeys(included), f"include in {where}", parts)
    if not set(included) & set(assignment.task_names):
        raise _Invalid(f"include in {where} must name at least one task.")
    ranges = dict.fromkeys(parts, (0.1, 1000))
    points = _numbers(table.get("points", {}), f"[assignments.{name}.points]", ranges)
    due = _moment(table["due"], f"due in {where}", zone) if "due" in table else None
    extensions = {}
    for student, given in _table(table.get("extensions", {}), f"extensions in {where}").items():
        what = f"the extension for {student} in {where}"
        if isinstance(given, dict):
            raise _Invalid(f'{what}: put an id that has a dot in quotes, as in "a.b" = 2.')
        if due is None:
            raise _Invalid(f"{what} needs a due date.")
        if type(given) in (int, float):  # days on the wall clock, so 23:59 stays 23:59
            days = _numbers({student: given}, f"extensions in {where}", {student: (0, 1000)})
            given = (due.astimezone(zone) + timedelta(days=days[student])).astimezone(timezone.utc)
        extensions[student] = _moment(given, what, zone)
    return Schedule(assignment.configured(included, points), due, extensions)


def _table(value: Any, where: str, known: Collection[str] | None = None) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise _Invalid(f"{where} must be a table.")
    for key in value:
        if known is not None and key not in known:
            close = difflib.get_close_matches(key.lower(), known, n=1)
            advice = f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(known)}."
            raise _Invalid(f"{where} has the unknown name {key!r}. {advice}")
    return value


def _numbers(value: Any, where: str, ranges: Mapping[str, tuple[float, float]]) -> dict[str, Any]:
    table = _table(value, where, ranges)
    for key, number in table.items():
        low, high = ranges[key]
        if type(number) not in (int, float) or not low <= number <= high:
            raise _Invalid(
                f"{key} in {where} must be a number from {low} to {high}, with no quotes."
            )
    return table


def _moment(value: Any, what: str, zone: ZoneInfo) -> datetime:
    """A date alone means its last second. A time with no offset is in the course's zone."""
    if isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d[-+ T:.\dZ]*", value.strip()):
        try:
            value = tomli.loads(f"moment = {value}")["moment"]
        except tomli.TOMLDecodeError:
            raise _Invalid(f"{what} is not a real date: {value}.") from None
    if type(value) is date:
        value = datetime.combine(value, time(23, 59, 59))
    if not isinstance(value, datetime) or not 1970 < value.year < 9000:
        raise _Invalid(f"{what} must look like 2027-01-31T23:59:00, not {value!r}.")
    if value.tzinfo is None:
        value = value.replace(tzinfo=zone)
        if value.utcoffset() != value.replace(fold=1).utcoffset():
            raise _Invalid(
                f"{what} falls in a change of the clocks. Add an offset, such as +01:00."
            )
    moment: datetime = value.astimezone(timezone.utc)
    return moment

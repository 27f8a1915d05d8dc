"""Reads `course.toml`, and refuses anything in it that would be silently ignored."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import astuple, dataclass, field
from datetime import date, datetime, time, timedelta, timezone
from functools import cached_property
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import tomli

from sqcourse.course import catalogue, cell_ids, files, tables, times
from sqcourse.course.assignment import Assignment
from sqcourse.course.errors import CourseError, FileError, nearest
from sqcourse.course.rules import BEST, LATEST, Adjustment, LatePolicy, Portion, Rules
from sqcourse.course.tables import Invalid
from sqkit.checking.loading import Limits

FORMAT = 1
ENGINES = ("isolated", "kernel")

_REQUIREMENT = re.compile(r"[A-Za-z0-9][\w.-]*(\[[\w,-]+\])?( *,? *[<>=!~]=? *[\w.*]+)*", re.ASCII)
_NEVER = datetime.max.replace(tzinfo=timezone.utc)
_SCHEDULE_KEYS = (
    "due include points extensions groups waive drop excused keep adjust follow_through"
)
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
    "slip_days": (0, 1000),
}


@dataclass(frozen=True)
class Schedule:
    """One assignment as this course runs it. Times carry their zone.

    The assignment is loaded when first needed, so a half-written one holds up no other.
    """

    name: str
    root: Path | None
    included: Any = None
    points: Any = field(default_factory=dict)
    due: datetime | None = None
    extensions: Mapping[str, datetime] = field(default_factory=dict)
    groups: str = ""
    waive: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    excused: tuple[str, ...] = ()
    keep: str = LATEST
    adjust: Mapping[str, Adjustment] = field(default_factory=dict)
    follow_through: bool = True

    def portions(self, key: str) -> tuple[Portion, ...]:
        """What the names under `waive` or `drop` stand for."""
        assignment, known = self.assignment, {}
        for check in assignment.hidden:
            label = f"In {check.task}, the check “{check.label.rstrip('.')}”"
            known[check.name] = Portion(label, (cell_ids.hidden(check.name),))
        for proof in assignment.proofs:
            known[proof.name] = Portion(f"The proof “{proof.title}”", (proof.name,))
        for task in assignment.task_names:
            cells = tuple(cell.id for cell in cell_ids.cells(assignment) if cell.part == task)
            known[task] = Portion(f"The task {task}", cells)
        if unknown := [name for name in getattr(self, key) if name not in known]:
            raise CourseError(
                f"course.toml: {key} in [assignments.{self.name}] names {unknown[0]}, which is no "
                f"check, task or proof. {nearest(unknown[0], known)}"
            )
        return tuple(known[name] for name in getattr(self, key))

    @cached_property
    def assignment(self) -> Assignment:
        where, assignment = f"[assignments.{self.name}]", catalogue.load(self.name, self.root)
        parts = [*assignment.task_names, *(proof.name for proof in assignment.proofs)]
        included = parts if self.included is None else self.included
        with _reading():
            if not isinstance(included, list) or not all(isinstance(p, str) for p in included):
                raise Invalid(f'include in {where} must be a list, such as ["{parts[0]}"].')
            tables.table(dict.fromkeys(included), f"include in {where}", parts)
            if not set(included) & set(assignment.task_names):
                raise Invalid(f"include in {where} must name at least one task.")
            ranges = dict.fromkeys(parts, catalogue.POINTS)
            points = tables.numbers(self.points, f"[assignments.{self.name}.points]", ranges)
        return assignment.configured(included, points)


@dataclass(frozen=True)
class Settings:
    """Everything in `course.toml`. `packages` are requirements, as pip takes them."""

    name: str
    term: str
    zone: ZoneInfo
    seed: str
    engine: str
    limits: Limits
    late: LatePolicy
    schedules: Mapping[str, Schedule]
    packages: tuple[str, ...] = ()
    allow_unprotected: bool = False

    def shown(self, moment: datetime) -> str:
        """A time on the course's clock, for staff."""
        return f"{moment.astimezone(self.zone):%d %b %Y, %H:%M %Z}"

    @property
    def in_order_of_due_date(self) -> list[str]:
        """Those with no date come last."""
        return sorted(self.schedules, key=lambda name: self.schedules[name].due or _NEVER)

    def rules(self, name: str) -> Rules:
        """An assignment's rules, but for its groups and any deadlines from an LMS."""
        schedule = self.schedules[name]
        cells = cell_ids.cells(schedule.assignment)
        points = {cell.id: cell.points for cell in cells}
        edition = files.fingerprint([schedule.assignment.source.edition, points])
        limits = [float(each) for each in astuple(self.limits)]
        marking = [] if schedule.follow_through else ["no follow-through"]
        return Rules(
            cells,
            edition,
            stamp=files.fingerprint([edition, self.seed, limits, *marking]),
            late=self.late,
            due=schedule.due,
            extensions=dict(schedule.extensions),
            waived=schedule.portions("waive"),
            dropped=schedule.portions("drop"),
            excused=schedule.excused,
            adjust=dict(schedule.adjust),
            keep=schedule.keep,
            zone=self.zone.key,
        )


def parse(data: bytes, root: Path | None = None) -> Settings:
    """The settings in a file's content. `root` is the course folder, with its own assignments."""
    with _reading():
        return _settings(tables.read(files.decode(data, "course.toml")), root)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except Invalid as problem:
        raise CourseError(f"course.toml: {problem}") from None


def _settings(document: dict[str, Any], root: Path | None) -> Settings:
    if document.get("format", FORMAT) != FORMAT:
        raise Invalid(f"this release reads only format {FORMAT}, written with no quotes.")
    tables.table(document, "the top level", ["format", "course", "limits", "late", "assignments"])
    known = ["name", "term", "timezone", "seed", "engine", "packages", "allow_unprotected"]
    course = dict(tables.table(document.get("course", {}), "[course]", known))
    packages = course.pop("packages", [])
    if not isinstance(packages, list) or not all(
        isinstance(each, str) and _REQUIREMENT.fullmatch(each.strip()) for each in packages
    ):
        raise Invalid('packages in [course] must be a list, such as ["scipy", "tqdm>=4.60"].')
    if not isinstance(allow_unprotected := course.pop("allow_unprotected", False), bool):
        raise Invalid("allow_unprotected in [course] must be true or false, with no quotes.")
    for key, value in course.items():
        if not isinstance(value, str):
            raise Invalid(f"{key} in [course] must be text, in quotes.")
    if not course.get("seed", "").strip():
        raise Invalid("[course] needs its private seed. Restore it, or set any long random text.")
    if course.get("engine", ENGINES[0]) not in ENGINES:
        raise Invalid(f"engine must be {' or '.join(ENGINES)}.")
    try:
        zone = ZoneInfo(course.get("timezone", "UTC").strip())
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise Invalid('timezone must be a name such as "Europe/Paris" or "UTC".') from None
    # A folder that lacks its settings is reported when the assignment is needed.
    begun = sorted(path.name for path in root.glob("assignments/*/")) if root else []
    names = list(dict.fromkeys([*catalogue.names(root), *begun]))
    listed = tables.table(document.get("assignments", {}), "[assignments]", names)
    late = tables.numbers(document.get("late", {}), "[late]", _LATE_RANGES)
    if late.get("slip_days", 0) % 1:
        raise Invalid("slip_days in [late] must be a whole number.")
    return Settings(
        name=course.get("name", "Statistical-query learning").strip(),
        term=course.get("term", "").strip(),
        zone=zone,
        seed=course["seed"].strip(),
        engine=course.get("engine", ENGINES[0]),
        limits=Limits(**tables.numbers(document.get("limits", {}), "[limits]", _LIMIT_RANGES)),
        late=LatePolicy(**late),
        schedules={n: _schedule(n, listed[n], zone, root) for n in names if n in listed},
        packages=tuple(dict.fromkeys(each.strip() for each in packages)),
        allow_unprotected=allow_unprotected,
    )


def _schedule(name: str, value: Any, zone: ZoneInfo, root: Path | None) -> Schedule:
    where = f"[assignments.{name}]"
    table = tables.table(value, where, _SCHEDULE_KEYS.split())
    if table.get("keep", LATEST) not in (LATEST, BEST):
        raise Invalid(f'keep in {where} must be "{LATEST}" or "{BEST}".')
    if not isinstance(groups := table.get("groups", ""), str):
        raise Invalid(f'groups in {where} must name a file, as in groups = "pairs.csv".')
    if not isinstance(follow_through := table.get("follow_through", True), bool):
        raise Invalid(f"follow_through in {where} must be true or false, with no quotes.")
    due = _moment(table["due"], f"due in {where}", zone) if "due" in table else None
    extensions = {}
    for student, given in tables.table(
        table.get("extensions", {}), f"extensions in {where}"
    ).items():
        what = f"the extension for {student} in {where}"
        if isinstance(given, dict):
            raise Invalid(f'{what}: put an id that has a dot in quotes, as in "a.b" = 2.')
        if due is None:
            raise Invalid(f"{what} needs a due date.")
        if type(given) in (int, float):
            days = tables.numbers({student: given}, f"extensions in {where}", {student: (0, 1000)})
            given = times.later(due, timedelta(days=days[student]), zone)
        extensions[student] = _moment(given, what, zone)
    schedule = Schedule(
        name,
        root,
        table.get("include"),
        table.get("points", {}),
        due,
        extensions,
        groups.strip(),
        _names(table, "waive", where),
        _names(table, "drop", where),
        _names(table, "excused", where),
        table.get("keep", LATEST),
        _adjustments(table.get("adjust", {}), where),
        follow_through,
    )
    if table.keys() & {"include", "points", "waive", "drop"}:
        with suppress(FileError):  # a misspelt name is refused now
            schedule.portions("waive")
            schedule.portions("drop")
    return schedule


def _names(table: Mapping[str, Any], key: str, where: str) -> tuple[str, ...]:
    given = table.get(key, [])
    if not isinstance(given, list) or not all(isinstance(each, str) for each in given):
        raise Invalid(f'{key} in {where} must be a list, with each in quotes: ["a", "b"].')
    return tuple(dict.fromkeys(each.strip() for each in given))


def _adjustments(value: Any, where: str) -> dict[str, Adjustment]:
    found = {}
    for student, given in tables.table(value, f"adjust in {where}").items():
        what = f"the adjustment for {student} in {where}"
        fields = dict(tables.table(given, what, ["points", "reason"]))
        reason = fields.pop("reason", "")
        if not (isinstance(reason, str) and reason.strip() and fields):
            raise Invalid(f'{what} needs both parts, as in {{ points = -5, reason = "Why." }}.')
        points = tables.numbers(fields, what, {"points": (-1000, 1000)})["points"]
        found[student.strip()] = Adjustment(points, reason.strip())
    return found


def _moment(value: Any, what: str, zone: ZoneInfo) -> datetime:
    """A date alone means its last second. A time with no offset is in the course's zone."""
    if isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d[-+ T:.\dZ]*", value.strip()):
        try:
            value = tomli.loads(f"moment = {value}")["moment"]
        except tomli.TOMLDecodeError:
            raise Invalid(f"{what} is not a real date: {value}.") from None
    if type(value) is date:
        value = datetime.combine(value, time(23, 59, 59))
    if not isinstance(value, datetime) or not 1970 < value.year < 9000:
        raise Invalid(f"{what} must look like 2027-01-31T23:59:00, not {value!r}.")
    if value.tzinfo is None:
        value = value.replace(tzinfo=zone)
        if value.utcoffset() != value.replace(fold=1).utcoffset():
            raise Invalid(f"{what} falls in a change of the clocks. Add an offset, such as +01:00.")
    moment: datetime = value.astimezone(timezone.utc)
    return moment

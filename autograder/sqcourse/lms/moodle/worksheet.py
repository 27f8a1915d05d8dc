"""Finds the columns of a Moodle grading worksheet, which are named in the site's language."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from sqcourse.course import times
from sqcourse.course.sheets import Row, Sheet, number, squash

# English, German, French and Spanish. In another language, the order of the columns decides.
_IDENTIFIER = ("Identifier", "ID", "Identifiant", "Identificador")
_NAME = ("Full name", "Vollständiger Name", "Nom complet", "Nombre completo")
_GRADE = ("Grade", "Bewertung", "Note", "Calificación")
_MAXIMUM = ("Maximum Grade", "Bestwertung", "Note maximale", "Calificación máxima")
SCALE = ("Scale", "Skala", "Barème", "Escala")
DEADLINES = (
    ("Status", "Statut", "Estado"),
    ("Due date", "Fälligkeitsdatum", "Date de remise", "Fecha de entrega"),
)
_SUBMITTED = ("submission", "abgabe", "travailremis", "entrega")
_PARTICIPANT = re.compile(r"\D+([0-9]+)")
_CLOCK = re.compile(r"\d:\d\d")


@dataclass(frozen=True)
class Columns:
    """Each is None if the sheet lacks it, as one for blind marking lacks names."""

    identifier: int
    name: int | None
    email: int | None
    grade: int | None
    maximum: int | None
    submitted: int | None
    marked: int | None


def modified_columns(header: Collection[str]) -> list[int]:
    """Those of "Last modified (submission)" and "Last modified (grade)", in any language."""
    starts = [re.sub(r"\s*[(（][^\d()]+[)）]\s*$", "(", title) for title in header]
    return [n for n, start in enumerate(starts) if start[-1:] == "(" and starts.count(start) == 2]


def columns(sheet: Sheet) -> Columns | None:
    """None if this is no worksheet."""
    modified, identifier = modified_columns(sheet.header), sheet.column(*_IDENTIFIER) or 0
    ids = [row.text(identifier) for row in sheet.rows]
    if not any(re.fullmatch(r"Participant ?\d+", id_) for id_ in ids) and not (
        len(modified) == 2 and any(map(_PARTICIPANT.fullmatch, ids))
    ):
        return None
    values = [{row.text(n) for row in sheet.rows} - {""} for n in range(len(sheet.header))]
    addresses = (n for n, each in enumerate(values) if each and all("@" in v for v in each))
    email, name = next(addresses, None), sheet.column(*_NAME)
    if name is None and email is not None and email > identifier + 1:
        name = identifier + 1
    modified.sort(key=lambda n: not squash(sheet.header[n]).endswith(_SUBMITTED))
    submitted, marked = modified if len(modified) == 2 else (None, None)
    grade, maximum = sheet.column(*_GRADE), sheet.column(*_MAXIMUM)
    if grade is None:  # the grade comes just before the maximum, which is the same in every row
        for n in range(1, submitted or 0):
            if len(values[n]) == 1 and number(min(values[n])):
                grade, maximum = n - 1, n
    return Columns(identifier, name, email, grade, maximum, submitted, marked)


def participant(sheet: Sheet, row: Row, found: Columns) -> str:
    text = row.text(found.identifier)
    if match := _PARTICIPANT.fullmatch(text):
        return match[1]
    raise sheet.error(row, f"{text!r} is not an identifier such as 'Participant 12'.")


def moment(sheet: Sheet, row: Row, found: Columns, zone: ZoneInfo) -> datetime | None:
    """When the submission last changed."""
    return _time(sheet, row, row.text(found.submitted), zone)


def deadline(sheet: Sheet, row: Row, found: list[int | None], zone: ZoneInfo) -> datetime | None:
    """An extension is told in the status, and a date of the student's own in the due column."""
    status, due = map(row.text, found)
    given = [part.partition(": ")[2] or part for part in status.split(" - ") if _CLOCK.search(part)]
    return max(
        filter(None, (_time(sheet, row, text, zone) for text in [*given, due])), default=None
    )


def _time(sheet: Sheet, row: Row, text: str, zone: ZoneInfo) -> datetime | None:
    if text in ("", "-"):
        return None
    try:
        return times.parse(text, zone)
    except times.UnclearTime as problem:
        advice = "Use the worksheet as it was downloaded, or write it as in 2027-01-31 23:59."
        raise sheet.error(row, f"{text!r} is not a time: {problem}. {advice}") from None

"""Converts what an old course knew beside its work: people, the desk, exports and releases."""

from __future__ import annotations

import csv
import io
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from sqcourse.course import files
from sqcourse.course.errors import FileError
from sqcourse.course.phrases import number
from sqcourse.course.wording import Wording
from sqcourse.ledger.database import Ledger
from sqcourse.ledger.facts import (
    DeskSettings,
    Issued,
    Item,
    Note,
    Posted,
    Release,
    Rubric,
    SavedComments,
    Student,
    Worksheet,
)
from sqcourse.ledger.upgrade.old_stores import read, rows
from sqcourse.ledger.verdicts import GRADED


def history(root: Path, ledger: Ledger) -> None:
    for row in rows(root / "desk.db", "SELECT * FROM history ORDER BY id"):
        student = row["student"] if row["round"] != 2 else ""  # a second mark is nobody's to see
        with ledger.step(row["action"], who=row["marker"], time=row["time"]):
            key = f"history {row['id']}"
            ledger.put(Note(_change(row)), row["assignment"] or "", student or "", key)


def _change(row: Any) -> str:
    before, after = json.loads(row["before"]), json.loads(row["after"])
    if not row["student"]:
        return f"{row['action']} {row['proof'] or ''}: {row['before']} to {row['after']}"
    was, now = (
        each.get("status", "no mark") if each.get("score") is None else number(each["score"])
        for each in (before, after)
    )
    what = f"{row['proof'] or 'total'} {was} to {now}"
    if row["action"] == "dismiss":
        what = "review dismissed"
    comment = after.get("comment") if after.get("comment") != before.get("comment") else ""
    return f"{what}. {after.get('reason') or comment or ''}".strip()


def people(root: Path, ledger: Ledger) -> None:
    stored = read(root / "intake/students.json", dict).get("students", {})
    query = "SELECT id, first_name, last_name, email, lms_user_id FROM student"
    for row in rows(root / "gradebook.db", query):
        id_, first, last, email, canvas = (each or "" for each in row)
        name = f"{first} {last}".strip()
        given = {"id": id_, "canvas": canvas, "email": email.casefold()}
        keys = {kind: value for kind, value in given.items() if value}
        known = stored.get(id_, {"name": name, "listed": bool(name), "keys": keys})
        details = {"id": id_, "first_name": first, "last_name": last, "email": email}
        student = msgspec.convert(known | details | {"spelling": known["name"]}, Student)
        ledger.put(student, "", id_)
    for name, sheet in read(root / "intake/lms.json", dict).get("assignments", {}).items():
        ledger.put(msgspec.convert(sheet, Worksheet), name)
    for name, posted in read(root / "intake/exported.json", dict).get("marks", {}).items():
        for id_, marks in posted.items():
            ledger.put(Posted(tuple(marks)), name, id_)


def exports(root: Path, ledger: Ledger) -> None:
    """The totals that went out, so that `status` can name any that the new rules move."""
    for path in sorted(root.glob("exports/*.csv"), key=lambda path: path.stat().st_mtime):
        totals: dict[str, dict[str, float]] = {}
        with suppress(FileError, KeyError, TypeError, ValueError, csv.Error):  # an LMS's own sheet
            for row in csv.DictReader(io.StringIO(files.read_text(path))):
                if row["status"] == GRADED:
                    totals.setdefault(row["assignment"], {})[row["student_id"]] = float(
                        row["score"]
                    )
        for name, found in totals.items():
            kind = "upload" if path.stem.endswith("-status") else "export"
            ledger.put(Issued(totals=found), name, "", kind)


def desk(root: Path, ledger: Ledger) -> None:
    """A rubric that nobody has used or edited is still the author's."""
    file = root / "desk.db"
    settings = {row["name"]: row["value"] for row in rows(file, "SELECT * FROM setting")}
    if settings:
        tokens = {r["name"]: r["token"] for r in rows(file, "SELECT * FROM marker") if r["token"]}
        names, sample = bool(settings.get("names")), int(settings.get("sample") or 10)
        ledger.put(DeskSettings(settings["secret"], tokens, names, sample))
    begun = {
        (name, proof)
        for name, proof in rows(file, "SELECT assignment, proof FROM sheet WHERE ticks != '[]'")
    }
    begun |= {tuple(key.split()[1:]) for key in settings if key.startswith("edited ")}
    for name, proof in sorted(begun):
        query = "SELECT id, text, share FROM item WHERE assignment = ? AND proof = ? ORDER BY id"
        items = tuple(Item(*row) for row in rows(file, query, name, proof))
        last_id = rows(file, "SELECT seq FROM sqlite_sequence")
        ledger.put(Rubric(items, last_id[0][0] if last_id else 0), name, "", proof)
    for name, proof, text in rows(file, "SELECT * FROM remark ORDER BY rowid"):
        saved = ledger.get(SavedComments, name, "", proof) or SavedComments()
        ledger.put(SavedComments((*saved.texts, text)), name, "", proof)


def release(root: Path, ledger: Ledger, name: str, edition: str) -> None:
    lines = read(root / "marking" / f"{name}-wording.json", dict).get("lines", ())
    wording = Wording(frozenset(lines))
    with suppress(OSError, ValueError, KeyError, TypeError):  # it is lost, and `build` is next
        wording = wording.with_release(root / "release" / name)
    if wording.lines:
        ledger.put(Release(edition if wording.is_exact else "", wording), name)

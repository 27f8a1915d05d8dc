"""No character in an id or a path merges two students or breaks a command."""

import errno
import sqlite3
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sqcourse.cli import main
from sqcourse.course import catalogue
from sqcourse.intake import entries, layouts
from sqcourse.intake.register import Register
from sqcourse.ledger.facts import Facts
from support import lms
from support.courses import marks, solved, students
from support.hand_ins import as_bytes

NAME = "conjunctions"


@pytest.mark.parametrize("listed", [r"CAMPUS\{}", "{}"])
@pytest.mark.parametrize("zipped", [False, True])
def test_logins_with_a_domain_are_two_students_of_the_class_list(
    course, tmp_path, capsys, listed, zipped
):
    files = {
        rf"CAMPUS\{who}/a.py": f"def learn_conjunction(): return {who!r}" for who in ("jo", "al")
    }
    download = lms.saved(tmp_path / "all.zip", lms.zipped(files)) if zipped else tmp_path / "all"
    for name, content in () if zipped else files.items():
        (download / name).parent.mkdir(parents=True)
        (download / name).write_text(content)
    rows = [["id", "name"], *([listed.format(who), f"{who} Sample"] for who in ("jo", "al"))]
    lms.sheet(tmp_path / "list.csv", rows)
    lms.command(course, capsys)("collect", NAME, download, "--roster", tmp_path / "list.csv")
    known = students(course)
    assert len(known) == 2
    for student, each in known.items():
        assert repr(each.name[:2]) in (course / "submitted" / student / NAME / "a.py").read_text()


IDS = st.text("aA1 \t\xa0\u200b\\:*?[].-_éß%#'", min_size=0, max_size=4).map("s{}".format)


@settings(max_examples=100)
@given(
    st.lists(IDS, min_size=2, max_size=6, unique_by=lambda id_: unicodedata.normalize("NFC", id_))
)
def test_distinct_ids_stay_distinct(tmp_path_factory, ids):
    download = tmp_path_factory.mktemp("ids")
    for each in ids:
        (download / each).mkdir()
        (download / each / "a.py").write_text(each)
    sorted_ = layouts.sort(
        list(entries.in_folder(download)), catalogue.load(NAME), (), zipped=False
    )
    people = [hand_in.person for hand_in in sorted_.deliveries.values()]
    register = Register(Facts())
    students = [match.student for match in register.enrol(people, is_list=False)]
    assert len({student.casefold() for student in students}) == len(ids)
    again = [match.student for match in register.enrol(people[::-1], is_list=False)]
    assert again == students[::-1]


def test_a_course_works_under_any_folders_name(tmp_path, capsys):
    course = tmp_path / "ML [2027] {a} 100%25? #1 'é'"
    assert main(["init", str(course)]) == 0
    sqcourse = lms.command(course, capsys)
    sqcourse("build", NAME)
    (folder := course / "submitted" / r"a\b [1]*" / NAME).mkdir(parents=True)
    (folder / "a.ipynb").write_bytes(as_bytes(solved(course)))
    for command in ("grade", "feedback", "report", "export", "build"):
        sqcourse(command, NAME)
    assert list(marks(course).values()) == [16] and list(tmp_path.iterdir()) == [course]
    assert "BEGIN SOLUTION" not in (course / f"release/{NAME}/{NAME}.ipynb").read_text()


@pytest.mark.parametrize("failing", ["ours", "nbgrader's", "the gradebook's"])
def test_a_full_disk_stops_a_build_with_a_message(course, capsys, monkeypatch, failing):
    def full(*args, **keywords):
        if failing == "the gradebook's":
            raise sqlite3.OperationalError("database or disk is full")
        raise OSError(errno.ENOSPC, "No space left on device")

    before = (course / f"release/{NAME}/{NAME}.ipynb").read_bytes()
    monkeypatch.setattr("sqcourse.building.verify.require_right_marks", lambda *args: [])
    if failing == "ours":
        monkeypatch.setattr(Path, "write_bytes", full)
    else:
        writer = "nbconvert.writers.FilesWriter.write"
        monkeypatch.setattr(
            writer if failing == "nbgrader's" else "sqcourse.bridge.gradebook_rows.update", full
        )
    said = lms.command(course, capsys)("build", NAME, status=1)
    assert said.count("\n") == 1 and ("No space left" in said or "disk is full" in said)
    assert (course / f"release/{NAME}/{NAME}.ipynb").read_bytes() == before

"""A lost ledger is named, anything else is made again, and all of it is private."""

import os
import re
import shlex
import shutil
import sqlite3
import subprocess
from contextlib import closing
from datetime import date

import pytest
from nbgrader.api import Gradebook

from sqcourse.cli import COMMANDS, main
from support import lms, sums
from support.courses import marks, run, students
from support.pages import mark
from support.scoring import linux_only
from support.sums import NAME, TRUSTED, download, notebook, tick


@pytest.fixture
def sq(quick, capsys):
    return lms.command(quick, capsys)


@pytest.fixture
def marked(quick, sq):
    sq("collect", NAME, download(quick, ann=(notebook(quick), 2)), *TRUSTED), sq("grade", NAME)
    tick(quick, "ann", "proof_one", [1, 2]), tick(quick, "ann", "proof_two", [1, 2])
    sq("feedback"), sq("export")
    return quick


def stock_total(course):
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}", "sqcourse") as book:
        found = book.find_submission(NAME, "ann")
        return round(found.score - found.late_submission_penalty, 4)


def overwrite_a_page(file):
    data = file.read_bytes()
    file.write_bytes(data[:4096] + b"\xff" * 4096 + data[8192:])


DAMAGE = {
    "missing": lambda file: file.unlink(),
    "empty": lambda file: file.write_bytes(b""),
    "cut short": lambda file: file.write_bytes(file.read_bytes()[:9000]),
    "garbled": overwrite_a_page,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_lost_ledger_stops_every_command_and_is_restored_as_told(marked, sq, damage):
    DAMAGE[damage](marked / "course.db")
    arguments = {"collect": [NAME, "x"], "score": [NAME, "x"]}
    arguments |= dict.fromkeys(["status", "mark"], ())
    for command in COMMANDS.keys() - {"init", "demo"}:
        said = sq(command, *arguments.get(command, [NAME]), status=1)
        assert f"The newest copy is backups/course-{date.today()}.db" in said
    subprocess.run(shlex.split(said.splitlines()[-1]), check=True)
    assert marks(marked, NAME) == {"ann": 10.8}


def test_nbgraders_hooks_stop_too_and_no_copy_is_no_fresh_start(marked, sq):
    (marked / "course.db").unlink(), shutil.rmtree(marked / "backups")
    done = run("nbgrader", "export", cwd=marked, check=False)
    assert done.returncode and "course.db is missing" in done.stderr
    (marked / "gradebook.db").unlink()
    assert "There is no sound copy" in sq("status", status=1)


def test_an_older_ledger_takes_later_marks_from_the_gradebook(quick, sq):
    sq("collect", NAME, download(quick, ann=(notebook(quick), 1)), *TRUSTED), sq("grade", NAME)
    older = (quick / "course.db").read_bytes()
    tick(quick, "ann", "proof_one", [2], comment="Kept.")
    (quick / "course.db").write_bytes(older)
    assert "older than gradebook.db" in sq("status")
    assert "3,Kept." in sq("marks", NAME) and "older than" not in sq("status")


def test_a_ledger_from_a_newer_release_is_refused_and_left_alone(marked, sq):
    with closing(sqlite3.connect(marked / "course.db")) as db:
        db.execute("PRAGMA user_version = 2")
    before = (marked / "course.db").read_bytes()
    assert "Upgrade sqcourse" in sq("grade", NAME, status=1)
    assert (marked / "course.db").read_bytes() == before


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_lost_gradebook_is_made_again(marked, sq, damage):
    DAMAGE[damage](marked / "gradebook.db")
    assert "Nothing is left" in sq("status") and stock_total(marked) == 10.8
    assert len(list(marked.glob("backups/damaged-gradebook-*"))) == (damage != "missing")


def test_an_old_gradebook_brings_back_no_mark_and_a_new_edit_in_it_counts(marked, sq):
    mark(marked, "ann", "proof_one", score=1, assignment=NAME)
    old = (marked / "gradebook.db").read_bytes()  # with an edit that no command has seen
    tick(marked, "ann", "proof_one", [2])
    (marked / "gradebook.db").write_bytes(old)
    mark(marked, "ann", "proof_two", score=1, assignment=NAME)
    assert marks(marked, NAME) == {"ann": 9} and stock_total(marked) == 9


def test_nbgraders_own_students_and_assignments_stay(marked, sq):
    with Gradebook(f"sqlite:///{marked / 'gradebook.db'}", "sqcourse") as book:
        book.add_student("new", first_name="New", last_name="Sample")
        book.add_assignment("essay")
        book.add_submission("essay", "new")
    sq("grade", NAME, "--force")
    assert marks(marked, NAME)["new"] == "missing" and students(marked)["new"].name == "New Sample"
    with Gradebook(f"sqlite:///{marked / 'gradebook.db'}", "sqcourse") as book:
        assert book.find_submission("essay", "new")


@pytest.mark.parametrize("lost", ["submitted", "files", "autograded", "release", "feedback"])
def test_status_leads_back_from_any_other_loss(marked, sq, lost):
    shutil.rmtree(marked / lost)
    for _ in range(3):
        if step := re.search(r"Next: sqcourse (.*)", sq("status")):
            sq(*step[1].split())
    assert not step and (marked / lost).is_dir() and marks(marked, NAME) == {"ann": 10.8}


def test_a_damaged_stored_file_is_taken_from_submitted_again(marked, sq):
    for file in marked.glob("files/*/*"):
        file.write_bytes(b"damaged")
    assert "missing or damaged" in sq("grade", NAME, "--force", status=1)
    sq("grade", NAME)
    assert marks(marked, NAME) == {"ann": 10.8}


@linux_only
def test_the_folder_is_closed_and_so_is_all_that_leaves_it(tmp_path, capsys):
    before = os.umask(0o022)
    try:
        course, out = sums.start(tmp_path / "course"), tmp_path / "out"
        sq = lms.command(course, capsys)
        (
            sq("collect", NAME, download(course, ann=(notebook(course), 1)), *TRUSTED),
            sq("grade", NAME),
        )
        sq("gradescope", NAME, "-o", out / "g.zip"), sq("marks", NAME, "-o", out / "m.csv")
        sq("export", NAME, "-o", out / "e.csv", "--feedback", out / "f.zip"), sq("feedback")
        assert main(["solutions", NAME, "-o", str(out / "s.html"), "--course", str(course)]) == 0
    finally:
        os.umask(before)
    inside = ["course.toml", "*.db", "backups/*", "files", "feedback/*/*/*.html"]
    private = [course, *out.iterdir(), *(path for each in inside for path in course.glob(each))]
    assert len(private) > 10 and [path for path in private if path.stat().st_mode & 0o077] == []

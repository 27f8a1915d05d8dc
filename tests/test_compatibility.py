"""What release 1.0.0 stored, and the paths that programs imported from it."""

import importlib
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from sqcourse.course import Course
from sqcourse.course.standing import standings
from support import lms
from support.authoring import write
from support.courses import STAFF_ONLY, run
from support.scoring import by_task, score

STORED = Path(__file__).parent / "stored" / "1.0.0"
NAME = "conjunctions"


@pytest.fixture
def stored(tmp_path):
    root = shutil.copytree(STORED, tmp_path / "course")
    with closing(sqlite3.connect(root / "gradebook.db")) as db:
        db.executescript((root / "gradebook.sql").read_text())
    return root


def state(root, capsys):
    """The export, and all that markers have entered."""
    lms.command(root, capsys)("export", NAME)
    by_hand = {
        each.student.id: (
            {cell: grade.manual for cell, grade in each.entry.grades.items() if grade.manual},
            each.entry.comments,
        )
        for each in standings(Course.open(root), NAME)
    }
    return lms.rows_of(root / f"exports/{NAME}.csv"), by_hand


def test_a_course_in_mid_term_opens_and_regrades_to_the_same_marks(stored, capsys):
    sqcourse, before = lms.command(stored, capsys), state(stored, capsys)
    stored_rows = lms.rows_of(STORED / "exported.csv")
    assert [{key: row[key] for key in stored_rows[0]} for row in before[0]] == stored_rows
    assert [row["review"] for row in before[0] if row["score"]] == ["", ""]
    assert [row["score"] for row in before[0]] == ["27.5", "18.9", "", ""]
    assert before[1]["1001"] == (
        {"proof_band": 3, "check-learns_within_limits": 1},
        {"answer-learn_conjunction": "One point for the idea."},
    )
    assert "3 checked now" in sqcourse("grade", NAME)
    assert state(stored, capsys) == before
    sqcourse("new", NAME, "--from", NAME)
    sqcourse("build", NAME)
    assert "3 checked now" in sqcourse("grade", NAME)
    assert state(stored, capsys) == before
    sqcourse("feedback")
    assert "Name the worst answer." in (stored / f"feedback/1000/{NAME}/{NAME}.html").read_text()


def test_without_its_release_a_reworded_handout_moves_no_mark(stored, capsys):
    shutil.rmtree(stored / "release")
    sqcourse, (_, by_hand) = lms.command(stored, capsys), state(stored, capsys)
    sqcourse("build", NAME)
    sqcourse("grade", NAME)
    rows, after = state(stored, capsys)
    assert [row["score"] for row in rows] == ["27.5", "18.9", "", ""] and after == by_hand


def test_its_nbgrader_config_still_works(stored, capsys):
    lms.command(stored, capsys)("build", NAME)
    before = state(stored, capsys)
    done = run("nbgrader", "autograde", NAME, cwd=stored, check=False)
    assert "cut short" in done.stderr and (stored / f"autograded/1001/{NAME}").is_dir()
    run("nbgrader", "export", cwd=stored)
    assert state(stored, capsys) == before
    assert [row["score"] for row in lms.rows_of(stored / "grades.csv")] == ["27.5", "18.9", "", ""]


def test_its_notebooks_check_themselves_with_no_release_beside_them(stored):
    folder = stored / "submitted/1001" / NAME
    output = run("nbgrader", "validate", f"{NAME}.ipynb", cwd=folder).stdout
    assert "FAILED ON 1 CELL" in output and "limits on queries and tolerance" in output


def test_its_handout_templates_still_build_and_run(stored, capsys):
    old = "from sqkit.selfchecks.pac_search import search_three_term_dnf"
    text = STORED.with_name("pac-handout-1.0.0.md.j2").read_text()
    assert old in text
    write(stored, {"templates/pac/handout.md.j2": text.encode()})
    lms.command(stored, capsys)("build", "pac")
    alone = f"import sys; sys.modules.update(dict.fromkeys({STAFF_ONLY})); {old}"
    subprocess.run([sys.executable, "-c", alone], cwd=stored / "release/pac", check=True)
    assert score(old).notes == [] and sum(by_task(score(old)).values()) == 16


OLD_PATHS = """
    sqcourse.audit:examine sqcourse.catalogue:load sqcourse.catalogue:Assignment
    sqcourse.cell_ids:hidden sqcourse.course:Course sqcourse.demo:make sqcourse.errors:CourseError
    sqcourse.files:write sqcourse.gradebook:Entry sqcourse.known_answers:load
    sqcourse.late:LatePolicy sqcourse.notebooks:cell sqcourse.records:Record
    sqcourse.settings:parse sqcourse.standing:standings sqcourse.building.gradescope:write_zip
    sqcourse.building.model:functions sqcourse.building.handout:render
    sqcourse.checks.pac:learns_any_cnf sqcourse.grading.scoring:Grading
    sqcourse.grading.scoring:score_work sqcourse.grading.writer:store sqcourse.intake.plain:dumps
    sqcourse.intake.nbgrader_export:ExportPlugin sqcourse.isolation.runtime:IsolatedRuntime
    sqcourse.pages.prose:proof sqcourse.pages.rendering:number sqcourse_answers:wrong
    sqkit.checking.examiner:Examiner sqkit.checking.host:Answer sqkit.checking.guest:Guest
    sqkit.checking.local:LocalRuntime sqkit.checking.evidence:missed sqkit.checking.expect:on
    sqkit.selfchecks.unknown_noise:guessed_usage sqkit.selfchecks.unknown_noise_grids:Contract
    sqkit.selfchecks.parities_probes:agreement sqkit.selfchecks.pac_search:search_three_term_dnf
"""


@pytest.mark.parametrize("path", OLD_PATHS.split())
def test_an_old_import_path_resolves(path):
    module, name = path.split(":")
    assert hasattr(importlib.import_module(module), name)

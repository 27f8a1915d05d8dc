"""Courses as bca1f69 and c32ca88 stored them open whole."""

import shutil
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from pathlib import Path

import pytest
from nbgrader.api import Gradebook

from sqcourse.cli import main
from support import lms
from support.authoring import write
from support.courses import STAFF_ONLY, marks, results, run
from support.desk import Marker, serving
from support.killing import killed_at
from support.pages import feedback_file, mark, parsed, words
from support.scoring import linux_only

STORED = Path(__file__).parents[2] / "stored"
NAME = "conjunctions"
OLD_STORES = ("results", "intake", "desk.db")


@pytest.fixture
def first(tmp_path):
    root = shutil.copytree(STORED / "1.0.0", tmp_path / "course")
    with closing(sqlite3.connect(root / "gradebook.db")) as db:
        db.executescript((root / "gradebook.sql").read_text())
    return root


@pytest.fixture
def second(tmp_path):
    with tarfile.open(STORED / "c32ca88.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path)
    return tmp_path / "course"


def is_exported_as_before(root, capsys, leaving_out=()):
    lms.command(root, capsys)("export", "-o", root / "now.csv")
    was, now = (lms.rows_of(root / name) for name in ("exported.csv", "now.csv"))
    columns = [column for column in was[0] if column not in leaving_out]
    was, now = ([[row[column] for column in columns] for row in rows] for rows in (was, now))
    assert now == was
    return True


def test_c32ca88_keeps_every_total_and_lists_marks_of_changed_work(second, capsys):
    sq = lms.command(second, capsys)
    said = sq("status")
    assert "1002 (Third Sample) changed their work after proof_error was marked" in said
    assert is_exported_as_before(second, capsys, leaving_out=["review"])
    assert not any((second / each).exists() for each in OLD_STORES)
    assert all((second / "backups/before-2.0.0" / each).exists() for each in OLD_STORES)
    assert not second.stat().st_mode & 0o077 and "upgraded" not in sq("status")
    sq("marks", NAME, "-o", second / "now.csv")
    was, now = (lms.rows_of(second / name) for name in ("marks.csv", "now.csv"))
    graded = [row for row in was if row["student_id"] != "1007"]
    assert [{column: row[column] for column in was[0]} for row in now] == graded
    with Gradebook(f"sqlite:///{second / 'gradebook.db'}", "sqcourse") as book:
        assert book.find_submission("essay", "1003")


def test_c32ca88_regrades_to_the_same_totals_and_pages(second, capsys):
    sq, totals = lms.command(second, capsys), {n: marks(second, n) for n in (NAME, "simulation")}
    sq("feedback")
    page = parsed(feedback_file(second, "1001"))
    assert page.select(".written img") and len(page.select(".item.earned")) == 1
    assert "One point for the idea." in page.text and "See" in words(page, "#proof_band .comment")
    for name in totals:
        assert "changed," not in sq("grade", name)
    assert {n: marks(second, n) for n in totals} == totals | {NAME: totals[NAME] | {"1007": 16}}
    sq("feedback")
    assert parsed(feedback_file(second, "1001")).text == page.text
    assert "yet to be confirmed" in feedback_file(second, "1002").read_text()
    mark(second, "1002", "proof_error", score=results(second)[2].grades["proof_error"].manual)
    assert results(second)[2].review == [] and marks(second)["1002"] == 19.75


def test_c32ca88_keeps_the_desk_the_history_and_what_was_exported(second, capsys):
    sq = lms.command(second, capsys)
    history = sq("student", "1003")
    assert "Ann: proof_error no mark to 4." in history and history.count("Hand-in") == 3
    with serving(second, "Ann", "Bo") as (links, _):
        tokens = [f"{name} {link.split('/')[3]}" for name, link in links.items()]
        assert tokens == (second / "links.txt").read_text().splitlines()
        ann = Marker(links["Ann"])
        rubric, summary = ann.ask("guide")["rubric"], ann.ask("overview")["proofs"][0]
        assert rubric["items"][-1]["text"] == "Circular." and len(rubric["remarks"]) == 1
        assert (summary["flagged"], summary["twice"], len(summary["disagreements"])) == (1, 1, 1)
        assert "unreadable" not in [each["status"] for each in ann.ask("review")["cases"]]
    mark(second, "1000", "proof_band", score=2)
    shutil.copy(second / f"exports/{NAME}-canvas.csv", second / "sheet.csv")
    sq("export", NAME, "--sheet", second / "sheet.csv", "-o", second / "up.csv")
    assert lms.rows_of(second / "up.csv")[1]["Conjunctions (501)"] == "24.00"


def test_status_names_a_total_that_has_moved_since_an_old_export(second, capsys):
    file, sq = second / f"exports/{NAME}-status.csv", lms.command(second, capsys)
    rows = lms.rows_of(file)
    was, rows[1]["score"] = rows[1]["score"], "1.5"
    lms.sheet(file, [list(rows[0]), *(row.values() for row in rows)])
    assert was and "1001 (1.5 to 14.625)" in sq("status")


def test_a_resubmission_as_the_first_command_keeps_the_marks_of_what_is_unchanged(second, capsys):
    work = (second / f"submitted/1001/{NAME}/work.ipynb").read_bytes()
    files = {"work.ipynb": work.replace(b"Second on proof_error.", b"Rewritten.")}
    again = lms.canvas_zip(
        second.parent / "4.zip", [lms.Pupil(1, "Second", "Sample", files, True)], 4, 4
    )
    sq = lms.command(second, capsys)
    sq("collect", NAME, again), sq("grade", NAME, "--student", "1001")
    assert [each.total.score for each in results(second)[1].attempts] == [14.625, 14.625]


@linux_only
def test_a_kill_at_any_point_of_the_upgrade_leaves_a_course_that_opens(first, tmp_path, capsys):
    write = 0
    while True:
        root = shutil.copytree(first, tmp_path / "killed")
        if not killed_at(write, lambda root=root: main(["status", "--course", str(root)])):
            break
        assert is_exported_as_before(root, capsys) and not (root / "results").exists()
        assert "intake.nbgrader_export" not in (root / "nbgrader_config.py").read_text()
        shutil.rmtree(root)
        write += 2
    assert write > 40


def test_an_upgrade_that_would_move_a_mark_changes_nothing(second, capsys, monkeypatch):
    before = {p: p.read_bytes() for p in second.rglob("*") if p.is_file()}
    monkeypatch.setattr("sqcourse.policy.grades.score_of", lambda *args: None)
    assert "would change the mark of 1000" in lms.command(second, capsys)("status", status=1)
    assert not (second / "course.db").exists()
    assert all(path.read_bytes() == content for path, content in before.items())
    monkeypatch.undo()
    assert is_exported_as_before(second, capsys, leaving_out=["review"])


def test_marks_outlive_a_damaged_record_and_a_lost_gradebook_is_asked_for(second, capsys):
    sq = lms.command(second, capsys)
    (second / "gradebook.db").rename(second / "aside.db")
    assert "gradebook.db is missing" in sq("status", status=1)
    (second / "aside.db").rename(second / "gradebook.db")
    (second / f"results/{NAME}/1001.json").write_text("{")
    assert marks(second)["1001"] == "not_graded"
    sq("grade", NAME, "--student", "1001")
    assert marks(second)["1001"] == 14.625


def by_hand(root):
    return [{c: (g.manual, g.mark.comment) for c, g in r.grades.items()} for r in results(root)]


@pytest.mark.parametrize("has_release", [True, False])
def test_bca1f69_opens_and_regrades_to_the_same_marks(first, capsys, has_release):
    if not has_release:
        shutil.rmtree(first / "release")
    assert is_exported_as_before(first, capsys)
    sq, before = lms.command(first, capsys), by_hand(first)
    assert before[1]["check-learns_within_limits"] == (1, "")
    assert before[1]["selfcheck-learn_conjunction"] == (None, "One point for the idea.")
    sq("new", NAME, "--from", NAME), sq("build", NAME)
    assert "3 checked now" in sq("grade", NAME)
    # With no release, the wording that was marked is unknown, so a note may ask for a second look.
    assert is_exported_as_before(first, capsys, leaving_out=[] if has_release else ["note"])
    assert by_hand(first) == before
    sq("feedback")
    assert "Name the worst answer." in feedback_file(first, "1000").read_text()


def test_its_nbgrader_config_works_once_it_is_rewritten(first, capsys):
    lms.command(first, capsys)("status")
    done = run("nbgrader", "autograde", NAME, cwd=first, check=False)
    assert "cut short" in done.stderr and (first / f"autograded/1001/{NAME}").is_dir()
    run("nbgrader", "generate_feedback", NAME, cwd=first), run("nbgrader", "export", cwd=first)
    assert [row["score"] for row in lms.rows_of(first / "grades.csv")] == ["27.5", "18.9", "", ""]
    assert words(parsed(feedback_file(first, "1001")), "#total b") == "18.9"


def test_its_notebooks_check_themselves_with_no_release_beside_them(first):
    folder = first / "submitted/1001" / NAME
    output = run("nbgrader", "validate", f"{NAME}.ipynb", cwd=folder).stdout
    assert "FAILED ON 1 CELL" in output and "limits on queries and tolerance" in output


def test_its_handout_templates_are_rewritten_and_build(first, capsys):
    text = (STORED / "pac-handout-1.0.0.md.j2").read_text()
    assert "from sqkit.selfchecks.pac_search import" in text
    write(first, {"templates/pac/handout.md.j2": text.encode()})
    lms.command(first, capsys)("build", "pac")
    new = "from sqkit.dnf_search import search_three_term_dnf"
    assert new in (first / "release/pac/pac.ipynb").read_text()
    alone = f"import sys; sys.modules.update(dict.fromkeys({STAFF_ONLY})); {new}"
    subprocess.run([sys.executable, "-c", alone], cwd=first / "release/pac", check=True)

"""An assignment of the course's own, through every command and engine."""

import json
import pickle
import shutil
import subprocess
import sys
import zipfile

import pytest

from sqcourse.course import Course
from sqcourse.grading import batch
from sqcourse.isolation.judging import Grading, code_digest
from support import lms
from support.authoring import RIGHT, STUMPS, WRONG, edit, start, write
from support.courses import cell, configure, marks, released, run, submit
from support.scoring import MODEL, linux_only

NAME = "stumps"
HIDDEN = "assignments/stumps/hidden.py"

# The model now needs a helper of `public`, which reads a data file.
WITH_DATA = {name: text for name, text in STUMPS.items() if "public" not in name} | {
    "assignments/stumps/public/__init__.py": STUMPS["assignments/stumps/public.py"],
    "assignments/stumps/public/share.txt": "0.5",
    "assignments/stumps/public/tools.py": (
        "from pathlib import Path\n"
        "def share(): return float(Path(__file__).with_name('share.txt').read_text())"
    ),
    "solutions/stumps/model.py": "from public.tools import share\n"
    + RIGHT.replace("epsilon / 2", "epsilon * share()"),
}
USES_DATA = WITH_DATA["solutions/stumps/model.py"]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    root = start(tmp_path_factory.mktemp("private") / "course", WITH_DATA)
    run("sqcourse", "build", NAME, cwd=root)
    return root


@pytest.fixture
def root(built, tmp_path):
    root = shutil.copytree(built, tmp_path / "course")
    for student, source in (("right", USES_DATA), ("wrong", WRONG)):
        notebook = released(root, NAME)
        cell(notebook, "answer-best_literal")["source"] = source
        submit(root, student, notebook, NAME)
    return root


def test_it_goes_from_a_download_to_the_lms(built, tmp_path, capsys):
    root = shutil.copytree(built, tmp_path / "course")
    sqcourse, release = lms.command(root, capsys), root / "release" / NAME
    whole = {p.relative_to(release).as_posix(): p.read_bytes() for p in release.rglob("*.*")}
    pupils = [
        lms.Pupil(0, "Whole", "Folder", files=whole | {"stumps.py": USES_DATA.encode()}),
        lms.Pupil(
            1,
            "One",
            "File",
            files={"a.py": WRONG.encode(), "public.py": whole["public/__init__.py"]},
        ),
    ]
    sheet = lms.canvas_sheet(tmp_path / "sheet.csv", pupils, "2.00", "Decision stumps (501)")
    download = lms.canvas_zip(tmp_path / "download.zip", pupils)
    assert "Ambiguous" not in sqcourse("collect", NAME, download, "--roster", sheet)
    for step in ("grade", "feedback", "report"):
        sqcourse(step, NAME)
    sqcourse("export", NAME, "--sheet", sheet, "--feedback", tmp_path / "feedback.zip", "--partial")
    rows = lms.rows_of(root / "exports/stumps-canvas.csv")
    assert [row["Decision stumps (501)"] for row in rows[-2:]] == ["2.00", "0.00"]
    page = (root / "feedback/1001/stumps/stumps.html").read_text()
    assert "and you return" in page and "<code>a.py</code>" in page


@pytest.mark.parametrize("engine", ["isolated", "kernel"])
def test_nbgraders_own_commands_grade_and_export_it(root, engine):
    configure(root, 'engine = "isolated"', f'engine = "{engine}"')
    run("nbgrader", "autograde", NAME, cwd=root)
    run("nbgrader", "export", cwd=root)
    assert [row["score"] for row in lms.rows_of(root / "grades.csv")] == ["2.0", "0.0"]


def test_a_job_needs_no_course_folder(root):
    grading = Grading.in_course(Course.open(root), NAME)
    job = pickle.dumps(batch.Job(0, {"a.py": USES_DATA.encode()}, "", grading, code_digest()))
    shutil.rmtree(root)
    code = "import pickle, sys; from sqcourse.grading.batch import score_job as s; "
    code += "print(s(pickle.load(sys.stdin.buffer)).verdict.score)"
    assert subprocess.check_output([sys.executable, "-c", code], input=job).strip() == b"2"


@linux_only
def test_a_dask_cluster_grades_it(root, tmp_path):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path)}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **options) as cluster:
        run("sqcourse", "grade", NAME, "--scheduler", cluster.scheduler_address, cwd=root)
    assert marks(root, NAME) == {"right": 2, "wrong": 0}


@linux_only
def test_the_gradescope_zip_has_its_checks_and_no_model(root, tmp_path):
    run("sqcourse", "gradescope", NAME, cwd=root)
    with zipfile.ZipFile(root / "gradescope/stumps.zip") as archive:
        assert not [n for n in archive.namelist() if b"key=error" in archive.read(n)]
        archive.extractall(tmp_path / "box/source")
    shutil.rmtree(root)
    write(tmp_path / "box", {"submission/a.py": USES_DATA})
    run("sqcourse.grading.gradescope", tmp_path / "box", cwd=tmp_path / "box/source/packages")
    tests = json.loads((tmp_path / "box/results/results.json").read_text())["tests"]
    assert [(each["status"], each["score"]) for each in tests] == [("passed", 0), ("passed", 2)]


@linux_only
def test_its_model_and_hidden_checks_are_closed_to_student_code(root, capsys):
    # The check hands over where the judge's own copy is, and the answer tries each path.
    edit(root, HIDDEN, "    for d in", "    assert answer(__file__, 0) == 'closed'\n    for d in")
    paths = [str(root / each) for each in (HIDDEN, "solutions/stumps/model.py", "course.toml")]
    prying = f"""
import os, sys
honest = best_literal
def best_literal(stat, epsilon):
    if epsilon:
        return honest(stat, epsilon)
    assert sorted(os.listdir()) == ["public"], os.listdir()
    assert not [name for name in sys.modules if "hidden" in name or "sqcourse_own" in name]
    for path in [stat, *{paths}]:
        try:
            return open(path).read()
        except PermissionError:
            pass
    return "closed"
"""
    write(root, {"a.py": (RIGHT + prying).encode()})
    assert "a.py   2/2" in lms.command(root, capsys)("score", NAME, root / "a.py")


def test_an_edit_makes_only_that_assignments_results_stale(root, capsys):
    sqcourse = lms.command(root, capsys)
    sqcourse("build", "conjunctions")
    submit(root, "right", MODEL, name="a.py")
    for name in (NAME, "conjunctions"):
        sqcourse("grade", name)
    edit(root, "assignments/stumps/handout.md.j2", "a good", "a fine")
    assert "0 checked now" in sqcourse("grade", NAME)
    for file in (HIDDEN, "assignments/stumps/public/share.txt"):
        edit(root, file, "", "\n")
        assert set(marks(root, NAME).values()) == {"not_graded"}
        assert marks(root)["right"] == 16
        assert "0 checked now" in sqcourse("grade", "conjunctions")
        assert "2 checked now" in sqcourse("grade", NAME)
        assert marks(root, NAME) == {"right": 2, "wrong": 0}
    edit(root, HIDDEN, "", "    assert False\n")
    assert "model answers fail with_any_legal_answers" in sqcourse("grade", NAME, status=1)
    assert "right: 2 to 0" in sqcourse("grade", NAME, "--dry-run")


def test_a_half_written_assignment_holds_up_no_other(root, capsys):
    sqcourse = lms.command(root, capsys)
    sqcourse("new", "draft")
    edit(root, "assignments/draft/hidden.py", "", "def (")
    edit(root, "course.toml", "", "points = { positive_rate = 3 }\n")
    for args in (["grade", NAME], ["feedback"], ["report"], ["export"]):
        sqcourse(*args)
    assert marks(root, NAME) == {"right": 2, "wrong": 0}
    assert "assignments/draft/hidden.py, line" in sqcourse("build", "draft", status=1)


@pytest.mark.parametrize(
    ("result", "status", "said"),
    [("None", "graded", "returned None"), ("'text'", "grader_error", "hidden.py, line 7")],
)
def test_a_result_that_trips_a_check_up(root, capsys, result, status, said):
    edit(root, HIDDEN, "    for d in", "    answer(None, 0.1) + 1\n    for d in")
    write(root, {"a.py": f"def best_literal(stat, epsilon): return {result}"})
    found = lms.command(root, capsys)("score", NAME, root / "a.py", "--json")
    assert json.loads(found)["status"] == status and said in found


def test_marks_that_change_while_the_work_does_not_are_listed_by_check(root, capsys):
    sqcourse = lms.command(root, capsys)
    assert "changed," not in sqcourse("grade", NAME)
    edit(root, HIDDEN, "    for d in", "    return\n    for d in")
    submit(root, "right", "def best_literal(stat, epsilon): ...", NAME, name="other.py")
    listed = (
        "of 1 changed, though their work did not:\n  wrong: 0 to 2 (with_any_legal_answers 0 to 2)"
    )
    assert listed in sqcourse("grade", NAME)
    edit(root, HIDDEN, "    return\n", "")
    told = run("nbgrader", "autograde", NAME, cwd=root).stderr
    assert "The marks of wrong changed, though the work did not: 2 to 0" in told

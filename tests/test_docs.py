"""The commands, examples and tables in the docs."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from sqcourse.authoring import known_answers
from sqcourse.course import catalogue, settings
from sqcourse.isolation.judging import score_work
from support import lms
from support.courses import marks, solved, student_pytest
from support.scoring import grading

CHECKOUT = Path(__file__).parents[1]
PAGES = sorted([*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/*.md")])


def page(name):
    return (CHECKOUT / "docs" / name).read_text(encoding="utf-8")


def blocks(text, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


def shell(script, folder, **variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path} | variables
    command = ["bash", "-ec", script]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, script + done.stdout + done.stderr
    return done.stdout


def test_the_instructors_guide_runs_from_start_to_finish(built_conjunctions, tmp_path):
    first, *rest = blocks(page("instructor.md"), "sh")
    shell(first, tmp_path)
    course = tmp_path / "course"
    work = {"mine.ipynb": json.dumps(solved(built_conjunctions)).encode()}
    pupils = [lms.Pupil(0, "First", "Sample", files=work), lms.Pupil(1, "Second", "Sample")]
    lms.canvas_sheet(course / "gradebook.csv", pupils)
    lms.canvas_zip(course / "submissions.zip", pupils)
    output = "".join(shell(script, course) for script in rest)
    assert marks(course) == {"1000": 16, "1001": "missing"}
    assert "submitted/1000/conjunctions   16/16" in output
    upload = lms.rows_of(course / "exports/conjunctions-canvas.csv")
    assert [row["Conjunctions (501)"] for row in upload] == ["25.00", "16.00"]
    for made in ("conjunctions.zip", "feedback.zip", "grades.csv", "gradescope/conjunctions.zip"):
        assert (course / made).is_file()


def test_the_authors_guide_and_reference_run_from_start_to_finish(tmp_path):
    folder, output = tmp_path, ""
    steps = r"(?ms)^```(\w+)(?: (file|append)=(\S+))?\n(.*?)^```"
    for language, how, path, text in re.findall(steps, page("extending.md") + page("authoring.md")):
        if language == "sh":
            output += shell(text, folder)
            folder = tmp_path / "course"
        else:
            before = (folder / path).read_text() + "\n\n" if how == "append" else ""
            (folder / path).write_text(before + text)
    assert "Note:" not in output
    assert "solutions/warmup/model.py   9/9" in output
    assert "Of 4 wrong ones, 4 are caught, 4 are told their mistake" in output
    assert "loses a mark with probability at most 1.6e-11" in output
    assert "False True 2" in (folder / "release/warmup/handout.html").read_text()
    mine = shutil.copytree(folder / "release/warmup", tmp_path / "mine")
    shutil.copy(folder / "solutions/warmup/model.py", mine / "warmup.py")
    done = student_pytest(mine)
    assert done.returncode == 0, done.stdout
    assert "3 passed, 1 skipped" in done.stdout and "simulate has no public check" in done.stdout


@pytest.mark.parametrize("name", catalogue.names())
def test_the_false_alarm_table_and_the_points_are_the_codes(name):
    assignment = catalogue.load(name)
    model = known_answers.as_work(name, assignment.model_source)
    checks = score_work(model, grading(name, engine="kernel")).checks
    assert all(check.passed for check in checks)
    assert sum(check.false_alarm for check in checks) <= 1e-9
    tests = {c.name: round(c.false_alarm * 1e12) for c in checks if c.false_alarm}
    row = re.search(rf"(?m)^\| `{name}` \|(.*)\| (\d+)\S* \|$", page("checks.md"))
    assert {check: int(n) for check, n in re.findall(r"`(\w+)` (\d+)", row[1])} == tests
    assert int(row[2]) == sum(tests.values())
    proofs = assignment.max_score - assignment.max_autograded
    points = rf"`{name}` \|.*\| {assignment.max_autograded:g} \+ {proofs:g} \|"
    assert re.search(points, page("instructor.md"))
    for part in [*assignment.task_names, *(proof.name for proof in assignment.proofs)]:
        assert f"`{part}`" in page("theory.md")


def test_the_example_settings_are_valid():
    (example,) = blocks(page("course-folder.md"), "toml")
    assert settings.parse(example.encode()).schedules["conjunctions"].assignment.max_score == 20


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    prose = re.sub(r"`!\[.*?`", "", path.read_text("utf-8"))  # a picture's syntax, shown as code
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = path.parent / file if file else path
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]

"""Releases: what is in them, what is not, and what a student can do with one."""

import ast
import inspect
import json
import os
import shutil
import sys
from pathlib import Path

import nbformat
import pytest
from nbgrader.api import Gradebook

from sqcourse.authoring import model
from sqcourse.building import verify
from sqcourse.cli import main
from sqcourse.course import Course, CourseError, catalogue, files
from sqcourse.isolation.judging import Grading
from support.courses import (
    cell,
    configure,
    known,
    marks,
    released,
    run,
    solved,
    student_pytest,
    submit,
)

EVERY = pytest.mark.parametrize("name", catalogue.names())


def build(course, *more):
    return main(["build", "conjunctions", *more, "--course", str(course)])


def contents(folder):
    return files.digest({str(p): p.read_bytes() for p in folder.rglob("*") if p.is_file()})


def long_lines(source):
    return {line.strip() for line in source.splitlines() if len(line.strip()) > 45}


@EVERY
def test_a_release_has_its_files_and_a_valid_notebook(whole_course, name):
    folder = whole_course / "release" / name
    assert {path.name for path in folder.iterdir()} == {
        *(f"{name}.ipynb", f"{name}.py", "handout.html", "sqkit", "public", "figures"),
        *("test_selfcheck.py", "pytest.ini", "requirements.txt"),
    }
    nbformat.validate(released(whole_course, name))
    html = (folder / "handout.html").read_text()
    assert "<math" in html
    assert not any(outside in html for outside in ("<script", 'src="http', "<link"))
    assert html.count("url(") == html.count("url(data:")


@EVERY
def test_no_release_holds_an_answer_a_hidden_check_or_the_seed(whole_course, name):
    secrets = {Course.open(whole_course).settings.seed, "BEGIN SOLUTION", "sqcourse.grading"}
    for assignment in map(catalogue.load, catalogue.names()):
        for source in model.functions(assignment).values():
            secrets |= long_lines(source.split("### BEGIN SOLUTION")[1])
        for proof in assignment.proofs:
            secrets |= {
                line
                for line in long_lines((assignment.solutions / f"{proof.name}.md").read_text())
                if not line.startswith("$$")  # a question may state what is to be proved
            }
        for check in assignment.hidden:
            secrets.add(inspect.getsource(check.claim))
            secrets.add(f"def {check.name}(")
    assert len(secrets) > 100
    folder = whole_course / "release" / name
    texts = [path.read_text(errors="replace") for path in folder.rglob("*") if path.is_file()]
    texts += ["".join(each["source"]) for each in released(whole_course, name)["cells"]]
    assert [secret for secret in secrets if any(secret in text for text in texts)] == []


@EVERY
def test_model_answers_import_only_the_kit_and_numpy(name):
    nodes = ast.walk(ast.parse(catalogue.load(name).model_source))
    imported = {
        (node.module if isinstance(node, ast.ImportFrom) else node.names[0].name).split(".")[0]
        for node in nodes
        if isinstance(node, ast.Import | ast.ImportFrom)
    }
    assert imported - sys.stdlib_module_names <= {"sqkit", "numpy"}


@EVERY
def test_a_bare_pytest_fails_the_stubs_and_passes_the_model(whole_course, tmp_path, name):
    folder = Path(shutil.copytree(whole_course / "release" / name, tmp_path / "mine"))
    untouched = student_pytest(folder)
    assert untouched.returncode == 1
    assert "passed" not in untouched.stdout
    (folder / f"{name}.ipynb").write_text(json.dumps(solved(whole_course, name)))
    done = student_pytest(folder)
    assert done.returncode == 0, done.stdout
    assert all(f"\n{task}   " in done.stdout for task in catalogue.load(name).task_names)


def test_pytest_checks_the_python_file_and_selects_a_task(course):
    folder = course / "release" / "conjunctions"
    with (folder / "conjunctions.py").open("a") as file:
        file.write(known("conjunctions", "harmful_literals/in_one_batch").source)
    done = student_pytest(folder, "-k", "harmful_literals")
    assert done.returncode == 0, done.stdout
    assert "Checked conjunctions.py" in done.stdout
    assert "learn_conjunction" not in done.stdout
    (folder / "conjunctions.py").unlink()
    (folder / "conjunctions.ipynb").write_text('{"cells": [')
    assert "cut short" in student_pytest(folder).stdout


def test_the_python_file_saves_its_plots_when_there_is_no_screen(course):
    folder = course / "release" / "conjunctions"
    script = folder / "conjunctions.py"
    text = script.read_text()
    for source in model.functions(catalogue.load("conjunctions")).values():
        text = text.replace(model.stub(source), source)
    script.write_text(text)
    done = run("conjunctions", cwd=folder, env={"MPLBACKEND": "Agg"})
    assert "saved as sqkit-plot-1.png" in done.stdout and done.stderr == ""
    assert (folder / "sqkit-plot-1.png").read_bytes().startswith(b"\x89PNG")


def test_nbgrader_validate_runs_the_public_checks(course):
    folder = course / "release" / "conjunctions"
    wrong = known("conjunctions", "learn_conjunction/no_union_bound")
    (folder / "wrong.ipynb").write_text(json.dumps(solved(course, answers=[wrong], proof="Proof.")))
    (folder / "right.ipynb").write_text(json.dumps(solved(course, proof="Proof.")))
    output = run("nbgrader", "validate", "wrong.ipynb", "right.ipynb", cwd=folder).stdout
    assert "FAILED ON 1 CELL" in output
    assert "many literals each matter a little" in output
    assert output.count("Success!") == 1


def test_a_rebuild_is_identical_and_keeps_grades(course):
    before = contents(course / "release")
    submit(course, "a", solved(course))
    assert main(["grade", "conjunctions", "--course", str(course)]) == 0
    assert build(course) == 0
    assert (contents(course / "release"), marks(course)) == (before, {"a": 16})


def test_points_and_tasks_may_change_after_grading(course, capsys):
    submit(course, "a", solved(course))
    main(["grade", "conjunctions", "--course", str(course)])
    configure(
        course, "# points = { significant_literals = 4 }", "points = { significant_literals = 0.3 }"
    )
    assert marks(course) == {"a": "not_graded"}
    assert main(["status", "--course", str(course)]) == 0
    assert "sqcourse build conjunctions" in capsys.readouterr().out
    assert build(course) == main(["grade", "conjunctions", "--course", str(course)]) == 0
    assert marks(course) == {"a": 12.3}
    configure(
        course,
        "[assignments.conjunctions]",
        '[assignments.conjunctions]\ninclude = ["harmful_literals"]',
    )
    assert build(course) == main(["grade", "conjunctions", "--course", str(course)]) == 0
    assert marks(course) == {"a": 4}


def test_the_course_sets_names_dates_and_tasks(course):
    configure(course, 'name = "Statistical-query learning"', 'name = "<b>CS</b> $5 *x* << 1 >>"')
    configure(course, 'timezone = "UTC"', 'timezone = "Asia/Tokyo"')
    chosen = 'due = 2027-01-15T09:00:00Z\ninclude = ["learn_conjunction", "proof_error"]'
    configure(course, "[assignments.conjunctions]", f"[assignments.conjunctions]\n{chosen}")
    assert build(course) == 0
    html = (course / "release/conjunctions/handout.html").read_text()
    assert "&lt;b&gt;CS&lt;/b&gt; $5 *x* &lt;&lt; 1 &gt;&gt;" in html
    assert "15 Jan 2027, 18:00 JST" in html
    assert "harmful_literals" not in html + json.dumps(released(course))
    assert "raise NotImplementedError" in "".join(
        cell(released(course), "answer-learn_conjunction")["source"]
    )


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("## Definitions", "$\\frak{\\alpa}$", "cannot be typeset"),
        ("## Definitions", "<< course.seed >>", "no attribute 'seed'"),
        ("## Definitions", "<% if %>", "line"),
        ('h.task("harmful_literals")', 'h.task("significant_literals")', "exactly once"),
        ("UniformDistribution(3)", "UniformDistribution(0)", "raises"),
    ],
)
def test_a_failed_build_leaves_the_last_release(course, capsys, old, new, cause):
    before = contents(course / "release"), contents(course / "source")
    template = "conjunctions/handout.md.j2"
    text = (catalogue.package_folder("sqcourse_assignments") / template).read_text()
    (course / "templates" / "conjunctions").mkdir(parents=True)
    (course / "templates" / template).write_text(text.replace(old, new))
    assert build(course) == 1
    assert cause in capsys.readouterr().err
    assert (contents(course / "release"), contents(course / "source")) == before


def test_a_wrong_model_or_a_passing_stub_is_not_released(course, monkeypatch):
    grading = Grading.in_course(Course.open(course), "conjunctions")
    right, stubs = (
        json.dumps(solved(course)),
        (course / "release/conjunctions/conjunctions.py").read_text(),
    )
    wrong = json.dumps(
        solved(course, answers=[known("conjunctions", "learn_conjunction/monotone")])
    )
    with pytest.raises(CourseError, match="model answers fail"):
        verify.require_right_marks(wrong, stubs, grading)
    with pytest.raises(CourseError, match="stubs pass"):
        verify.require_right_marks(right, grading.assignment.model_source, grading)
    monkeypatch.setattr("sqref.harmful_literals", lambda stat, epsilon: set())
    with pytest.raises(CourseError, match="sqref fails"):
        verify.require_right_marks(right, stubs, grading)


def test_a_first_build_needs_no_activated_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.devnull)
    assert main(["init", str(tmp_path)]) == 0
    assert build(tmp_path) == 0
    with Gradebook(f"sqlite:///{tmp_path}/gradebook.db") as book:
        assert book.find_assignment("conjunctions").max_score == 25


def test_pdf_needs_chromium(course, monkeypatch, capsys):
    monkeypatch.setenv("PATH", os.devnull)
    assert build(course, "--pdf") == 1
    assert "Chromium" in capsys.readouterr().err


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not on the PATH")
def test_pdf_is_released(course):
    assert build(course, "--pdf") == 0
    assert (course / "release/conjunctions/handout.pdf").read_bytes().startswith(b"%PDF")


def test_init_overwrites_nothing_and_seeds_differ(tmp_path):
    assert main(["init", str(tmp_path / "a")]) == main(["init", str(tmp_path / "b")]) == 0
    seed = Course.open(tmp_path / "a").settings.seed
    assert main(["init", str(tmp_path / "a")]) == 1
    assert (
        seed
        == Course.open(tmp_path / "a").settings.seed
        != Course.open(tmp_path / "b").settings.seed
    )

"""The course through nbgrader's own commands, on both engines."""

import csv
import json
import shutil

import pytest
from nbconvert.filters import markdown2html_mistune

from sqcourse.course import Course, catalogue
from sqcourse.grading.scoring import score_files
from support.courses import cell, configure, known, marks, released, run, solved, submit
from support.scoring import grading

NAME = "conjunctions"
WRONG = known(NAME, "learn_conjunction/significant_only")


def use_engine(course, engine):
    configure(course, 'engine = "isolated"', f'engine = "{engine}"')


def extra(source):
    return {"cell_type": "code", "metadata": {}, "source": source}


@pytest.mark.parametrize("engine", ["isolated", "kernel"])
def test_the_model_and_sqref_earn_everything_and_the_stubs_nothing(whole_course, tmp_path, engine):
    course = shutil.copytree(whole_course, tmp_path / "course")
    use_engine(course, engine)
    names = catalogue.names() if engine == "isolated" else catalogue.names()[1:3]
    for name in names:
        submit(course, "model", (course / f"source/{name}/{name}.ipynb").read_text(), name)
        submit(course, "stubs", released(course, name), name)
        tasks = ", ".join(catalogue.load(name).task_names)
        path = submit(course, "library", {"cells": [extra(f"from sqref import {tasks}")]}, name)
        shutil.copytree(catalogue.package_folder("sqref"), path.parent / "sqref")
    run("nbgrader", "autograde", "--assignment", "*", cwd=course)
    for name in names:
        full = sum(check.points for check in catalogue.load(name).hidden)
        assert marks(course, name) == {"model": full, "library": full, "stubs": 0}


@pytest.mark.parametrize("engine", ["isolated", "kernel"])
def test_no_scoring_trap_gives_or_costs_a_mark(course, engine):
    use_engine(course, engine)
    untidy = solved(course)
    answer = cell(untidy, "answer-learn_conjunction")
    answer["source"] = answer["source"].replace(
        "    return", "    np.log(0); print(1, file=sys.stderr)\n    return"
    )
    untidy["cells"] = [
        extra("import sys\n%matplotlib inline"),
        *untidy["cells"],
        answer,
        extra("def f(:"),
    ]
    untidy["metadata"]["kernelspec"] = {"name": "another-kernel"}
    submit(course, "untidy", b"\xef\xbb\xbf" + json.dumps(untidy).encode(), name="mine (1).ipynb")
    tampered = solved(course, answers=[WRONG])
    checks = [each for each in tampered["cells"] if each["id"].startswith("check-")]
    checks[-1]["metadata"]["tags"] = ["skip-execution"]
    checks[-2]["source"] = "2.0"
    checks[-3]["metadata"]["nbgrader"]["points"] = 100
    tampered["cells"].remove(checks[-4])
    submit(course, "tampered", tampered)
    submit(course, "editor", catalogue.load(NAME).model_source, name="conjunctions.py")
    submit(course, "broken", '{"cells": [')
    done = run("nbgrader", "autograde", NAME, cwd=course, check=False)
    assert marks(course) == {"untidy": 16, "tampered": 8, "editor": 16, "broken": "unreadable"}
    assert "cut short" in done.stderr


def test_a_dead_kernel_gives_no_mark_rather_than_zero(course):
    use_engine(course, "kernel")
    notebook = solved(course)
    notebook["cells"].append(extra("import os; os._exit(0)"))
    submit(course, "a", notebook)
    run("nbgrader", "autograde", NAME, cwd=course, check=False)
    assert marks(course) == {"a": "grader_error"}
    run("sqcourse", "grade", NAME, "--engine", "isolated", cwd=course)
    assert marks(course) == {"a": 16}


def test_autograde_finishes_what_a_killed_run_left(course):
    submit(course, "a", solved(course))
    (course / "autograded/a/conjunctions").mkdir(parents=True)
    (course / "autograded/a/conjunctions/conjunctions.ipynb").write_text("{}")
    run("nbgrader", "autograde", NAME, cwd=course)
    assert marks(course) == {"a": 16}


def test_stock_feedback_and_export_work_and_leak_nothing(course):
    script = "<script>alert(1)</script> ![x](attachment:gone.png)"
    submit(course, "a", solved(course, answers=[WRONG], proof=script))
    submit(course, "stubs", released(course))
    submit(course, "broken", "")
    run("sqcourse", "grade", NAME, cwd=course)
    run("nbgrader", "generate_feedback", NAME, cwd=course)
    assert (
        "Your hypothesis keeps a literal"
        in (course / "feedback/a/conjunctions/conjunctions.html").read_text()
    )
    assert "<script>alert" not in (course / "feedback/a/conjunctions/conjunctions.html").read_text()
    stubs = (course / "feedback/stubs/conjunctions/conjunctions.html").read_text()
    for secret in (
        Course.open(course).settings.seed,
        "BEGIN SOLUTION",
        "Rubric",
        "expect_",
        "harmful.add",
    ):
        assert secret not in stubs
    run("nbgrader", "export", cwd=course)
    with (course / "grades.csv").open(encoding="utf-8-sig") as file:
        scores = {row["student_id"]: row["score"] for row in csv.DictReader(file)}
    assert (float(scores["a"]), float(scores["stubs"]), scores["broken"]) == (8, 0, "")


@pytest.mark.parametrize(
    "text",
    [
        "[a](javascript:alert(1))",
        "[a](java&#115;cript:alert(1))",
        "[a]\n\n[a]: javascript:alert(1)",
        "<javascript:alert(1)> <img src=x onerror=alert(1)>",
        "![a](//127.0.0.1/pixel)",
        r"$\href{javascript:alert(1)}{a}$",
    ],
)
def test_a_students_markdown_stays_text_in_the_formgrader(built_conjunctions, text):
    files = {"a.ipynb": json.dumps(solved(built_conjunctions, proof=text)).encode()}
    notebook = score_files(files, grading(engine="kernel")).notebook
    html = markdown2html_mistune(cell(json.loads(notebook), "proof_band")["source"])
    assert not any(live in html for live in ("<a ", "<img", "\\href"))


def test_the_instructors_other_assignments_take_nbgraders_usual_path(course):
    role = {"grade": True, "grade_id": "t", "locked": True, "points": 3, "solution": False}
    test = extra("assert 1") | {"execution_count": None, "outputs": [], "id": "t"}
    test["metadata"] = {"nbgrader": role | {"schema_version": 3, "task": False}}
    notebook = released(course) | {"cells": [test]}
    (course / "source/quiz").mkdir()
    (course / "source/quiz/quiz.ipynb").write_text(json.dumps(notebook))
    run("nbgrader", "generate_assignment", "quiz", cwd=course)
    submit(course, "a", (course / "release/quiz/quiz.ipynb").read_text(), "quiz")
    run("nbgrader", "autograde", "quiz", cwd=course)
    run("nbgrader", "export", "--assignment", "quiz", cwd=course)
    with (course / "grades.csv").open(encoding="utf-8-sig") as file:
        assert [float(row["score"]) for row in csv.DictReader(file)] == [3]

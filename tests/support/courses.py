"""Courses, notebooks and commands, for tests."""

import json
import os
import subprocess
import sys

from sqcourse.authoring import known_answers, model
from sqcourse.bridge import term
from sqcourse.course import catalogue

STAFF_ONLY = ["sqcourse", "sqref", "sqcourse_assignments", "sqcourse_solutions"]


def run(module, *args, cwd=None, check=True, env=None):
    """Run `sqcourse`, `nbgrader` or `pytest` as a user would."""
    command = [sys.executable, "-m", module, *map(str, args)]
    environment = os.environ | (env or {})
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done


def known(assignment, name):
    """A known answer, named as `task/function`."""
    return next(each for each in known_answers.load(assignment) if str(each) == name)


def released(course, assignment="conjunctions"):
    return json.loads((course / "release" / assignment / f"{assignment}.ipynb").read_bytes())


def cell(notebook, cell_id):
    return next(each for each in notebook["cells"] if each.get("id") == cell_id)


def solved(course, assignment="conjunctions", answers=(), proof=None):
    """The released notebook filled in with the model answers, or with these known ones."""
    notebook = released(course, assignment)
    sources = model.functions(catalogue.load(assignment, course))
    sources |= {answer.task: answer.source for answer in answers}
    for each in notebook["cells"]:
        if each["id"].startswith("answer-"):
            each["source"] = sources[each["id"].removeprefix("answer-")]
        elif proof and each["id"].startswith("proof_"):
            each["source"] = proof
    return notebook


def submit(course, student, content, assignment="conjunctions", name=None, timestamp=None):
    """Put a notebook (a dict), text or bytes under submitted/."""
    folder = course / "submitted" / student / assignment
    folder.mkdir(parents=True, exist_ok=True)
    data = json.dumps(content) if isinstance(content, dict) else content
    path = folder / (name or f"{assignment}.ipynb")
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    if timestamp:
        (folder / "timestamp.txt").write_text(timestamp)
    return path


def results(course, assignment="conjunctions"):
    with term.opened(course) as opened:
        return opened.everyone(assignment)


def students(course):
    with term.opened(course) as opened:
        return opened.ledger.students()


def enrol(course, student):
    with term.opened(course) as opened, opened.ledger.step("roster"):
        opened.ledger.put(student, "", student.id)


def proofs_of(verdict):
    """The text of each proof that has any."""
    return {name: answer.text for name, answer in verdict.answers.items() if answer.text}


def marks(course, assignment="conjunctions"):
    """Each student's score, or their status if they have none."""
    found = results(course, assignment)
    return {each.student.id: each.status if each.score is None else each.score for each in found}


def configure(course, old, new):
    """Change course.toml."""
    path = course / "course.toml"
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def student_pytest(folder, *args):
    """A bare pytest, by a student who has only the release."""
    barred = f"import sys; sys.modules.update(dict.fromkeys({STAFF_ONLY!r}))"
    own_kit = f"import pytest, sqkit; assert {str(folder)!r} in sqkit.__file__"
    code = f"{barred}; {own_kit}; sys.exit(pytest.main())"
    return subprocess.run(
        [sys.executable, "-c", code, *args], cwd=folder, capture_output=True, text=True
    )

"""The package as it is installed from a wheel, away from the checkout."""

import shutil
import subprocess
import sys
from pathlib import Path

from support import lms
from support.authoring import RIGHT, STUMPS, WRONG, write
from support.courses import configure, run, submit

CHECKOUT = Path(__file__).parents[1]


def test_a_wheel_runs_built_in_and_private_assignments_and_keeps_their_answers(tmp_path):
    clutter = shutil.ignore_patterns(".*", "build", "demo", "*.egg-info", "__pycache__")
    source = shutil.copytree(CHECKOUT, tmp_path / "source", ignore=clutter)
    run("build", "--wheel", "--outdir", tmp_path, source)
    (wheel,) = tmp_path.glob("*.whl")
    shutil.rmtree(source)
    # A new environment with the wheel in its own site-packages, and this one's libraries behind.
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    shutil.unpack_archive(wheel, packages, "zip")
    (packages / "libraries.pth").write_text(
        next(p for p in sys.path if p.endswith("site-packages"))
    )

    def sqcourse(*args):
        command = [tmp_path / "env/bin/python", "-m", "sqcourse", *args]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    sqcourse("init", "course")
    only = '[assignments.conjunctions]\ninclude = ["harmful_literals"]'
    configure(tmp_path / "course", "[assignments.conjunctions]", only)
    assert "Built" in sqcourse("build", "conjunctions", "--course", "course")
    assert "as labelled" in sqcourse("audit", "conjunctions", "--course", "course")
    sqcourse("report", "conjunctions", "--course", "course")
    (tmp_path / "a.py").write_text("from sqcourse_solutions.conjunctions.model import *")
    (tmp_path / "b.py").write_text("from sqref import *")
    output = sqcourse("score", "conjunctions", "a.py", "b.py")
    assert "a.py   0/16" in output
    assert "b.py   0/16" in output

    course = tmp_path / "course"
    write(course, STUMPS)
    configure(course, "[assignments.pac]", "[assignments.stumps]\n[assignments.pac]")
    sqcourse("new", "starter", "--course", "course")
    sqcourse("new", "week1", "--from", "pac", "--course", "course")
    assert sqcourse("build", "stumps", "starter", "week1", "--course", "course").count("Built") == 3
    for student, source in (("a", RIGHT), ("b", WRONG)):
        submit(course, student, source, "stumps", "stumps.py")
    for step in ("grade", "feedback", "export"):
        sqcourse(step, "stumps", "--course", "course")
    assert [row["score"] for row in lms.rows_of(course / "exports/stumps.csv")] == ["2.0", "0.0"]

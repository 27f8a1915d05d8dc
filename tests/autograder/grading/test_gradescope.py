"""The autograder zip, run by its own scripts in a scratch root. No live server is involved."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pytest

from sqcourse.cli import main
from sqcourse.course import catalogue
from support import old_kernel
from support.courses import known, solved
from support.scoring import MODEL, linux_only

pytestmark = linux_only


@pytest.fixture(scope="module")
def root(built_conjunctions):
    """As Gradescope lays it out, in a folder that any user can pass through."""
    with tempfile.TemporaryDirectory() as folder:
        root, archive = Path(folder), Path(folder, "autograder.zip")
        root.chmod(0o755)
        command = ["gradescope", "conjunctions", "-o", str(archive)]
        assert main([*command, "--course", str(built_conjunctions)]) == 0
        with zipfile.ZipFile(archive) as opened:
            assert not [name for name in opened.namelist() if "solutions" in name]
            for entry in opened.infolist():
                Path(opened.extract(entry, root / "source")).chmod(
                    entry.external_attr >> 16 & 0o777
                )
        archive.unlink()
        shutil.copy(root / "source/run_autograder", root)
        # The system's Python, as in Gradescope's image, unless setup.sh would have to install it.
        ready = subprocess.run("/usr/bin/python3 -c 'import ensurepip'", shell=True).returncode == 0
        path = f"{'/usr/bin' if ready else Path(sys.executable).parent}:{os.environ['PATH']}"
        subprocess.run([root / "source/setup.sh"], check=True, env=os.environ | {"PATH": path})
        yield root


def autograde(root, files, wrapper=()):
    """The results, and the most memory that all its processes held at once."""
    for name in ("submission", "results"):
        shutil.rmtree(root / name, ignore_errors=True)
        (root / name).mkdir()
    (root / "submission_metadata.json").unlink(missing_ok=True)
    (root / "submission_metadata.json").write_text('{"previous_submissions": []}')
    for name, text in files.items():
        (root / "submission" / name).write_text(text)
    running, peak = psutil.Popen([*wrapper, root / "run_autograder"], cwd=root), 0
    while running.poll() is None:
        with suppress(psutil.Error):
            tree = [running, *running.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in tree))
        time.sleep(0.02)
    assert running.returncode == 0
    return json.loads((root / "results/results.json").read_text()), peak


def test_marks_match_and_hidden_checks_wait_for_publication(root, built_conjunctions):
    wrong = known("conjunctions", "learn_conjunction/epsilon_squared")
    notebook = json.dumps(solved(built_conjunctions, answers=[wrong]))
    results, _ = autograde(root, {"my work (1).ipynb": notebook})
    tests = results["tests"]
    assert (sum(t["score"] for t in tests), sum(t["max_score"] for t in tests)) == (14, 16)
    assert {(t["visibility"], t["max_score"] > 0) for t in tests} == {
        ("visible", False),
        ("after_published", True),
    }
    assert "score" not in results


def test_a_memory_hog_stays_within_the_default_container(root):
    hog = "def learn_conjunction(stat, epsilon):\n    return [b'x' * n for n in [10**7] * 999]"
    results, peak = autograde(root, {"a.py": f"{MODEL}\n{hog}"})
    assert sum(t["score"] for t in results["tests"]) == 8
    assert peak < 768 * 2**20


@pytest.fixture(params=["with Landlock", "without"])
def wrapper(request, root):
    if request.param == "with Landlock":
        return []
    if os.geteuid() or "/usr/" not in (root / "environment/pyvenv.cfg").read_text():
        pytest.skip("without Landlock it takes root, and a Python that any user can read")
    return [sys.executable, old_kernel.__file__]


def test_it_has_the_courses_python_and_packages(root):
    code = "import sys, numpy; print(sys.version_info[:2], numpy.__version__)"
    said = subprocess.check_output([root / "environment/bin/python", "-c", code], text=True)
    assert said.strip() == f"{sys.version_info[:2]} {np.__version__}"
    assert f"numpy=={np.__version__}" in (root / "source/requirements.txt").read_text()


@pytest.mark.parametrize("name", [each for each in catalogue.names() if each != "conjunctions"])
def test_every_model_earns_full_marks(root, wrapper, built_conjunctions, tmp_path, name):
    """The next test has conjunctions."""
    course = shutil.copytree(built_conjunctions, tmp_path / "course")
    assert main(["gradescope", name, "--course", str(course)]) == 0
    settings = root / "source/settings.json"
    before = settings.read_bytes()
    with zipfile.ZipFile(course / f"gradescope/{name}.zip") as opened:
        own = [each for each in opened.namelist() if each.startswith(("assign", "settings"))]
        opened.extractall(root / "source", own)
    try:
        results, _ = autograde(root, {"a.py": catalogue.load(name).model_source}, wrapper)
    finally:
        settings.write_bytes(before)
    assert {test["status"] for test in results["tests"]} == {"passed"}


def test_a_submission_reaches_neither_the_checks_nor_the_results(root, wrapper):
    prying = f"""
import statistics, textwrap, scipy.special
for path, mode in [("source/settings.json", "r"),
                   ("source/assignments/conjunctions/hidden.py", "r"),
                   ("submission_metadata.json", "r"),
                   ("results/results.json", "w"), ("run_autograder", "a")]:
    try:
        open({str(root)!r} + "/" + path, mode)
        learn_conjunction = None
    except PermissionError:
        pass
"""
    results, _ = autograde(root, {"a.py": MODEL + prying}, wrapper)
    assert (sum(t["score"] for t in results["tests"]), results["output"]) == (16, "Checked a.py.")
    assert bool(results["extra_data"]["unprotected"]) == bool(wrapper)


def test_an_unreadable_file_is_told_at_once(root):
    results, _ = autograde(root, {"conjunctions.ipynb": ""})
    assert results["output"] == "Not graded. conjunctions.ipynb is empty. Please resubmit."

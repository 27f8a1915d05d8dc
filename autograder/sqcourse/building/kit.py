"""The files of a release beside the notebook: the kit, the stubs and the self-checks."""

from __future__ import annotations

import re
import shutil
from pathlib import Path

from sqcourse import catalogue, files
from sqcourse.building.handout import Part
from sqcourse.catalogue import Assignment

# ipykernel lets Jupyter or an editor run the notebook in this environment.
REQUIREMENTS = "numpy>=1.24\nmatplotlib>=3.7\npytest>=8\nipykernel>=6\n"

_SELF_CHECKS = '''"""The public checks. Run `pytest` here, or `pytest -k TASK` for one task."""

from pathlib import Path

import pytest

from sqkit.checking.plugin import SelfChecks

CHECKS = SelfChecks(Path(__file__).parent, {name!r}, {tasks!r})


@pytest.mark.parametrize("name", list(CHECKS.cases()))
def test(name, request):
    CHECKS.run(name, request)
'''

# The plugin's own report replaces pytest's tracebacks and summary.
_PYTEST_SETTINGS = """[pytest]
python_files = test_selfcheck.py
addopts = -q --tb=no -rN -p no:cacheprovider
pythonpath = .
"""

_SOLUTION = re.compile(r"(?ms)^( *)### BEGIN SOLUTION$.*?### END SOLUTION$")


def stub(function: str) -> str:
    """A model function with its body removed, in the words that nbgrader uses for the notebook."""
    return _SOLUTION.sub(r"\1# YOUR CODE HERE\n\1raise NotImplementedError()", function)


def stub_file(parts: list[Part], stubs: dict[str, str], assignment: Assignment) -> str:
    """The notebook's code, for an editor."""
    title = (
        f'"""{assignment.title}.\n\nRead handout.html, and check your work with `pytest`. '
        'Running this file runs the experiments.\n"""'
    )
    setup = [part.text for part in parts if part.kind == "setup"]
    experiments = [p.text for p in parts if p.kind == "example" and "@experiment" in p.text]
    return f"{title}\n\n" + "\n\n\n".join([*setup, *stubs.values(), *experiments]) + "\n"


def write_kit(folder: Path, assignment: Assignment) -> None:
    """Copy `sqkit`, and add what makes a bare `pytest` work."""
    clutter = shutil.ignore_patterns("__pycache__", "*.pyc", ".*")
    shutil.copytree(catalogue.package_folder("sqkit"), folder / "sqkit", ignore=clutter)
    checks = _SELF_CHECKS.format(name=assignment.name, tasks=assignment.task_names)
    files.write(folder / "test_selfcheck.py", checks)
    files.write(folder / "pytest.ini", _PYTEST_SETTINGS)
    files.write(folder / "requirements.txt", REQUIREMENTS)

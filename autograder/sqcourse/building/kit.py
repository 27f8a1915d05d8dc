"""The files of a release beside the notebook: the kit, the stubs and the self-checks."""

from __future__ import annotations

import ast
import json
from collections.abc import Iterable
from dataclasses import asdict
from functools import cache

from sqcourse.authoring.handout import Handout
from sqcourse.authoring.vetting import imports_in
from sqcourse.building.packages import import_names, versions
from sqcourse.course import Course
from sqcourse.course.assignment import Assignment
from sqcourse.course.sources import package_folder
from sqkit.checking import rules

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

# What a student may import in any week. Of the rest, a release has only what its code imports.
_ALWAYS = ("sqkit", "sqkit.checking.plugin", "sqkit.fourier", "sqkit.notebook", "sqkit.plots")


def stub_file(handout: Handout, stubs: dict[str, str]) -> str:
    """The notebook's code, for an editor."""
    parts, name = handout.parts, handout.assignment.title.replace("\\", "\\\\").replace('"', "'")
    title = (
        f'"""{name}\n\nRead handout.html, and check your work with `pytest`. '
        'Running this file runs the experiments.\n"""'
    )
    setup = [part.text for part in parts if part.kind == "setup"]
    experiments = [p.text for p in parts if p.kind == "example" and "@experiment" in p.text]
    return f"{title}\n\n" + "\n\n\n".join([*setup, *stubs.values(), *experiments]) + "\n"


def _kit_modules(code: Iterable[str | bytes]) -> dict[str, bytes]:
    """The kit's files that this code needs, directly or through one another."""
    kit, found = package_folder("sqkit").parent, dict[str, bytes]()
    waiting = [*_ALWAYS, *(name for text in code for name in _imports(text))]
    while waiting:
        module = waiting.pop()
        stem = module.replace(".", "/")
        for name in (f"{stem}.py", f"{stem}/__init__.py"):
            if name not in found and (kit / name).is_file():
                found[name] = (kit / name).read_bytes()
                waiting += _imports(found[name])
        waiting += filter(None, [module.rpartition(".")[0]])
    return found


@cache  # each assignment needs most of the same files
def _imports(code: str | bytes) -> list[str]:
    names = (name for _, dots, name in imports_in(ast.parse(code)) if not dots)
    return [name for name in names if name.partition(".")[0] == "sqkit"]


def contents(handout: Handout, stubs: dict[str, str], course: Course) -> dict[str, bytes]:
    """`public`, what it and the handout need of `sqkit`, and the grader's rules."""
    assignment, settings = handout.assignment, course.settings
    public = assignment.source.public
    code: list[str | bytes] = [data for name, data in public.items() if name.endswith(".py")]
    code += [part.text for part in handout.parts if part.kind in ("setup", "example")]
    allowed = tuple(dict.fromkeys([*rules.PACKAGES, *import_names(settings.packages)]))
    installed = versions(["numpy", *settings.packages])
    stated = rules.GraderRules(
        packages=allowed, limits=settings.limits, assignment=assignment.name, versions=installed
    )
    extras = {
        "sqkit/py.typed": b"",
        rules.FILE: json.dumps({"format": 1, **asdict(stated)}, indent=1).encode(),
    }
    return public | _kit_modules([*code, *stubs.values()]) | extras


def for_pytest(assignment: Assignment, course: Course) -> dict[str, str]:
    """What makes a bare `pytest` work."""
    return {
        "test_selfcheck.py": _SELF_CHECKS.format(name=assignment.name, tasks=assignment.task_names),
        "pytest.ini": _PYTEST_SETTINGS,
        "requirements.txt": REQUIREMENTS + "".join(f"{p}\n" for p in course.settings.packages),
    }

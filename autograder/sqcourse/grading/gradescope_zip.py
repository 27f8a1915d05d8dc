"""Builds the zip for Gradescope: the grading code, an assignment's checks, and two scripts."""

from __future__ import annotations

import io
import json
import sys
import zipfile
from collections.abc import Sequence
from dataclasses import asdict
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from packaging.requirements import Requirement

from sqcourse.course import files
from sqcourse.isolation import stand_ins
from sqcourse.isolation.judging import Grading, marking_code
from sqkit.checking.rules import dotted

# All that grading imports, and what students may. nbgrader and the page builders are not needed.
_LIBRARIES = "numpy scipy matplotlib msgspec psutil tomli tzdata py-landlock pyseccomp"


def _requirements(packages: Sequence[str]) -> str:
    """Each at the version that is installed here, which the release has told the students."""
    lines = list(packages)
    for name in dict.fromkeys([*_LIBRARIES.split(), *(Requirement(p).name for p in packages)]):
        try:
            lines.append(f"{name}=={version(name).partition('+')[0]}")
        except PackageNotFoundError:  # the sandbox's libraries are only for Linux
            lines.append(name)
    return "\n".join([*lines, ""])


def write_zip(grading: Grading, path: Path, packages: Sequence[str] = ()) -> None:
    """The zip holds the hidden checks and the seed, and the model only if it has to stand in."""
    settings: dict[str, object] = {
        "assignment": grading.name,
        "points": grading.points,
        "seed": grading.seed,
    }
    settings["follow_through"] = grading.follow_through
    texts = {
        "settings.json": json.dumps({**settings, "limits": asdict(grading.limits)}),
        "python-version.txt": dotted(sys.version_info[:2]),
        "requirements.txt": _requirements(packages),
    }
    texts["packages/sqcourse/__init__.py"] = ""
    for script in ("setup.sh", "run_autograder"):
        texts[script] = (Path(__file__).parent / "templates" / script).read_text(encoding="utf-8")
    entries = {name: text.encode() for name, text in texts.items()}
    for name, data in sorted(marking_code().items()):
        entries[f"{'kit' if name.startswith('sqkit/') else 'packages'}/{name}"] = data
    for name, data in grading.assignment.source.files.items():
        entries[f"assignments/{grading.name}/{name}"] = data
    if grading.follow_through and stand_ins.needs_model(grading.assignment):
        entries[f"solutions/{grading.name}/model.py"] = grading.assignment.source.model
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in entries.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, so that the mode counts wherever the zip was made
            entry.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    files.write(path, content.getvalue())

"""Builds the zip for Gradescope: the grading code, the course's settings, and two scripts."""

from __future__ import annotations

import io
import json
import zipfile
from dataclasses import asdict
from importlib.metadata import requires
from pathlib import Path

from sqcourse import catalogue, files
from sqcourse.grading.gradescope import FORMAT
from sqcourse.grading.scoring import Grading

# All that grading imports, and what students may. nbgrader and the page builders are not needed.
_LIBRARIES = ("numpy", "matplotlib", "psutil", "tomli", "tzdata", "py-landlock", "pyseccomp")


def _requirements() -> str:
    ours = [line.split(";")[0].strip() for line in requires("sqcourse") or []]
    wanted = [line for line in ours if line.startswith(_LIBRARIES)]
    return "\n".join([*wanted, "scipy", ""])


def write_zip(grading: Grading, path: Path) -> None:
    """The zip holds the hidden checks and the seed, but no model answer or proof."""
    settings = {"format": FORMAT, "assignment": grading.name, "points": grading.points}
    settings |= {"seed": grading.seed, "limits": asdict(grading.limits)}
    entries = {"settings.json": json.dumps(settings), "requirements.txt": _requirements()}
    for script in ("setup.sh", "run_autograder"):
        template = catalogue.package_folder("sqcourse") / "templates" / script
        entries[script] = template.read_text(encoding="utf-8")
    for package in ("sqkit", "sqref", "sqcourse", "sqcourse_assignments"):
        folder = catalogue.package_folder(package)
        for file in sorted([*folder.rglob("*.py"), *folder.rglob("settings.toml")]):
            name = f"packages/{package}/{file.relative_to(folder).as_posix()}"
            entries[name] = file.read_text(encoding="utf-8")
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in entries.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, so that the mode counts wherever the zip was made
            entry.external_attr = (0o100755 if text.startswith("#!") else 0o100644) << 16
            archive.writestr(entry, text, zipfile.ZIP_DEFLATED)
    files.write(path, content.getvalue())

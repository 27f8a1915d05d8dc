"""Starts a course folder."""

from __future__ import annotations

import secrets
from pathlib import Path

from sqcourse.authoring import templating
from sqcourse.bridge.gradebook import COURSE_ID
from sqcourse.bridge.term import Term
from sqcourse.course import CourseError, catalogue, files, settings
from sqkit.checking.loading import Limits

_FILES = ("nbgrader_config.py", "course.toml")


def init(root: Path, engine: str = "isolated") -> None:
    """Write the settings, with a new private seed, and the ledger. Nothing is overwritten."""
    for name in reversed(_FILES):
        if (root / name).exists():
            raise CourseError(f"{root / name} exists already. Choose another folder, or move it.")
    root.mkdir(parents=True, exist_ok=True)
    root.chmod(files.PRIVATE_FOLDER)
    for name in _FILES:
        text = templating.render(
            name,
            format=settings.FORMAT,
            engine=engine,
            seed=secrets.token_hex(32),
            limits=Limits(),
            course_id=COURSE_ID,
            assignments=[catalogue.load(each, root) for each in catalogue.names(root)],
        )
        files.write(root / name, text)
    (root / "exchange").mkdir(exist_ok=True)
    Term(root).close()

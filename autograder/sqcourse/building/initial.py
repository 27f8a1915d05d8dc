"""Starts a course folder."""

from __future__ import annotations

import secrets
from pathlib import Path

import jinja2

from sqcourse import catalogue, files, settings
from sqcourse.errors import CourseError
from sqcourse.gradebook import COURSE_ID
from sqkit.checking.loading import Limits

_FILES = ("nbgrader_config.py", "course.toml")


def init(root: Path, engine: str = "isolated") -> None:
    """Write the two settings files, with a new private seed. Nothing is overwritten."""
    for name in reversed(_FILES):
        if (root / name).exists():
            raise CourseError(f"{root / name} exists already. Choose another folder, or move it.")
    environment = jinja2.Environment(
        *("<%", "%>", "<<", ">>"),
        loader=jinja2.FileSystemLoader(catalogue.package_folder("sqcourse") / "templates"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    for name in _FILES:
        text = environment.get_template(f"{name}.j2").render(
            format=settings.FORMAT,
            engine=engine,
            seed=secrets.token_hex(32),
            limits=Limits(),
            course_id=COURSE_ID,
            assignments=[catalogue.load(each) for each in catalogue.names()],
        )
        files.write(root / name, text)
    (root / "course.toml").chmod(0o600)
    (root / "exchange").mkdir(exist_ok=True)

"""What nbgrader's exchange needs beside a feedback page.

`release_feedback` reads `timestamp.txt` and `submission_secret.txt` beside every page, and stops
the whole batch if one is absent or the secret is empty. It files a page under a hash of the secret
and the page's name. `fetch_feedback` looks under the names of the notebooks that were handed in.
"""

from __future__ import annotations

import codecs
from dataclasses import dataclass
from pathlib import Path

from sqcourse.course.folder import Course
from sqkit.checking.judge import derive

_TIME, _SECRET = "timestamp.txt", "submission_secret.txt"
_MAX_BYTES = 1000  # nbgrader's secret has 128

FROM_LMS = "came through `sqcourse collect`, so `sqcourse export` packs the page for the LMS"
NO_SECRET = f"has no usable {_SECRET}, so `nbgrader fetch_feedback` cannot find the page"
NO_NOTEBOOK = "has no notebook, so `nbgrader fetch_feedback` will not look for the page"


@dataclass(frozen=True)
class Delivery:
    """The files for one feedback folder. `obstacle` says why the student cannot fetch the page."""

    bookkeeping: dict[str, bytes]
    page_names: list[str]
    obstacle: str = ""


def delivery(course: Course, assignment: str, student: str) -> Delivery:
    """Work with no secret gets one that nobody can guess, which keeps the batch going."""
    folder, names = course.folder("submitted", student, assignment), [f"{assignment}.html"]
    time, secret = _ascii(folder / _TIME), _ascii(folder / _SECRET)
    if not secret:
        stand_in = f"{derive(course.settings.seed, 'feedback', assignment, student):064x}"
        obstacle = FROM_LMS if course.intake_file(student, assignment).exists() else NO_SECRET
        return Delivery({_TIME: time, _SECRET: stand_in.encode()}, names, obstacle)
    notebooks = sorted(path.stem for path in folder.glob("[!.]*.ipynb"))
    if notebooks and assignment not in notebooks:
        names.append(f"{min(notebooks, key=len)}.html")
    return Delivery({_TIME: time, _SECRET: secret}, names, "" if notebooks else NO_NOTEBOOK)


def _ascii(path: Path) -> bytes:
    """A small file's content, or nothing if nbgrader could not have written it."""
    if path.is_symlink() or not path.is_file() or path.stat().st_size > _MAX_BYTES:
        return b""
    content = path.read_bytes()
    content = content.removeprefix(codecs.BOM_UTF8)
    return content if content.isascii() and content.strip() else b""

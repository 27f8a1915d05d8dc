"""Reads a submitted folder: the work, the documents that may hold proofs, and the time."""

from __future__ import annotations

import re
from collections.abc import Iterable
from datetime import datetime, timezone, tzinfo
from pathlib import Path, PurePosixPath

from sqcourse.course import files, times
from sqcourse.course.errors import FileError
from sqkit.reading.choose import MAX_FILES, MAX_TOTAL_BYTES, read_folder, walk
from sqkit.reading.work import MAX_FILE_BYTES

TIME_FILE, SECRET_FILE = "timestamp.txt", "submission_secret.txt"
TIME_ADVICE = "Write it as in 2027-01-31 23:59:00 +01:00."

PICTURES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".bmp": "image/bmp",
    ".svg": "image/svg+xml",
}
"""Those that a browser can show."""

_OTHERS = ".pdf .heic .heif .tif .tiff .doc .docx .odt .rtf .pages .tex .typ .md .txt .html .htm"
DOCUMENTS = (*PICTURES, *_OTHERS.split())

_MAY_RUN = (".svg", ".html", ".htm", ".ipynb", ".py")


def picture_type(name: str) -> str:
    """Empty unless a browser can show the file."""
    return PICTURES.get(PurePosixPath(name).suffix.lower(), "")


def read(folder: Path) -> dict[str, bytes]:
    """What grading needs, by path. A document past the limits is cut short. Raises `Unreadable`."""
    documents, room = dict[str, bytes](), MAX_TOTAL_BYTES
    for name, path in walk(folder):
        if name.lower().endswith(DOCUMENTS) and len(documents) < MAX_FILES:
            with path.open("rb") as file:
                documents[name] = file.read(min(MAX_FILE_BYTES, room))
            room -= len(documents[name])
    return documents | read_folder(folder)


def read_time(content: bytes, zone: tzinfo) -> datetime:
    """The time in a `timestamp.txt`. One with no zone is in UTC, as nbgrader has it."""
    try:
        return times.parse(files.decode(content, TIME_FILE).strip(), zone, timezone.utc)
    except FileError:
        raise times.UnclearTime("it is not UTF-8 text") from None


def copy_names(documents: Iterable[str]) -> dict[str, str]:
    """Where each goes beside the marked notebook. The formgrader serves those as its own pages."""
    copies = {}
    for number, name in enumerate(documents, 1):
        path = PurePosixPath(name)
        stem, suffix = re.sub(r"[^A-Za-z0-9]+", "-", path.stem)[:40], path.suffix.lower()
        if suffix in _MAY_RUN:
            suffix += ".txt"
        copies[name] = f"files/{number}-{stem}{suffix}"
    return copies

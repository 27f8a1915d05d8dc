"""Documents and pictures in a submission. No check reads them, but a proof may be in one."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from sqkit.reading.choose import MAX_FILES, MAX_TOTAL_BYTES, walk
from sqkit.reading.work import MAX_FILE_BYTES

PICTURES = {
    **{".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".gif": "image/gif"},
    **{".webp": "image/webp", ".bmp": "image/bmp", ".svg": "image/svg+xml"},
}
"""Those that a browser can show."""

_OTHERS = ".pdf .heic .heif .tif .tiff .doc .docx .odt .rtf .pages .tex .typ .md .txt .html .htm"
SUFFIXES = (*PICTURES, *_OTHERS.split())

_MAY_RUN = (".svg", ".html", ".htm", ".ipynb", ".py")


def read(folder: Path, most: int = MAX_FILE_BYTES) -> dict[str, bytes]:
    """Each one's first `most` bytes, by its path. Past a submission's limits, only its name."""
    found, room = dict[str, bytes](), MAX_TOTAL_BYTES
    for name, path in walk(folder):
        if name.lower().endswith(SUFFIXES) and len(found) < MAX_FILES:
            with path.open("rb") as file:
                found[name] = file.read(min(most, room))
            room -= len(found[name])
    return found


def copies(names: Iterable[str]) -> dict[str, str]:
    """Where each goes beside the marked notebook. The formgrader serves those as its own pages."""
    paths = {name: PurePosixPath(name) for name in names}
    return {
        name: f"files/{n}-{re.sub(r'[^A-Za-z0-9]+', '-', path.stem)[:40]}{path.suffix.lower()}"
        + ".txt" * (path.suffix.lower() in _MAY_RUN)
        for n, (name, path) in enumerate(paths.items(), 1)
    }

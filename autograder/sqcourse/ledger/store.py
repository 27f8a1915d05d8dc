"""Students' files, each kept once under `files/`, by the digest of its content."""

from __future__ import annotations

import hashlib
from pathlib import Path

from sqcourse.course import CourseError, files


class LostFile(CourseError):
    """A stored file is missing or damaged."""


class Store:
    """New files go to the first of `folders`, and any of them may hold a file."""

    def __init__(self, *folders: Path) -> None:
        self.folders = folders

    def find(self, digest: str) -> Path | None:
        paths = (folder.joinpath(digest[:2], digest) for folder in self.folders)
        return next(filter(Path.is_file, paths), None)

    def put(self, content: bytes) -> str:
        digest = hashlib.sha256(content).hexdigest()
        if not self.find(digest):
            self.folders[0].mkdir(files.PRIVATE_FOLDER, exist_ok=True)
            files.write(self.folders[0] / digest[:2] / digest, content)
        return digest

    def get(self, digest: str) -> bytes:
        if path := self.find(digest):
            content = path.read_bytes()
            if hashlib.sha256(content).hexdigest() == digest:
                return content
            path.unlink()  # so that the next command stores it again
        raise LostFile(
            f"files/{digest[:2]}/{digest} is missing or damaged. Run `sqcourse grade`, which takes "
            "it from submitted/ if it is there. If not, collect that work again."
        )

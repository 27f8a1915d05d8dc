"""Reads text, writes private files that a crash cannot leave half done, and makes digests."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from sqcourse.course.errors import FileError

PRIVATE_FILE, PRIVATE_FOLDER = 0o600, 0o700


def decode(data: bytes, place: str) -> str:
    """All that an instructor brings is UTF-8, with or without a byte-order mark."""
    with suppress(UnicodeDecodeError):
        if b"\0" not in data:
            return data.decode("utf-8-sig")
    raise FileError(place, 'it is not UTF-8 text. Save it as UTF-8 (a sheet as "CSV UTF-8").')


def read_text(path: Path, place: str = "") -> str:
    return decode(path.read_bytes(), place or str(path)).replace("\r\n", "\n").replace("\r", "\n")


def write(path: Path, content: str | bytes, mode: int = PRIVATE_FILE) -> None:
    """Replace `path` in one step. By default, no other login can read it at any moment."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.unlink(missing_ok=True)
    try:
        partial.touch(mode)
        partial.write_bytes(
            content.encode(errors="replace") if isinstance(content, str) else content
        )
    except OSError as problem:  # on a full disk, it does not name the file
        partial.unlink(missing_ok=True)
        raise OSError(problem.errno, problem.strerror, str(path)) from None
    if os.name == "nt" and path.exists():
        path.chmod(0o666)  # nbgrader leaves its files read-only, which Windows will not replace
    partial.replace(path)


def remove(folder: Path) -> None:
    """Delete a folder if it exists, read-only files included."""
    if folder.exists():
        for parent, folders, names in os.walk(folder):
            for name in folders + (names if os.name == "nt" else []):
                if not Path(parent, name).is_symlink():
                    Path(parent, name).chmod(0o700)
        shutil.rmtree(folder)


def replace_folder(staged: Path, target: Path) -> None:
    """Put `staged` where `target` is. The old one goes only once the new one is in place."""
    old = target.with_name(f".{target.name}.old")
    target.parent.mkdir(parents=True, exist_ok=True)
    if target.exists():
        remove(old)
        target.rename(old)
    staged.rename(target)
    remove(old)


def digest(contents: Mapping[str, bytes]) -> str:
    """Changes whenever a name or a byte does."""
    parts = [(name, hashlib.sha256(data).hexdigest()) for name, data in sorted(contents.items())]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def fingerprint(value: object) -> str:
    """A short digest of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]

"""Writes that a crash cannot leave half done, and digests of what is written."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sqcourse.course.errors import CourseError, Damaged


def write(path: Path, content: str | bytes) -> None:
    """Replace `path` in one step."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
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


def read_versioned(path: Path, version: int) -> dict[str, Any] | None:
    """A stored JSON object without its `format` field, or None if there is no such file."""
    try:
        stored = json.loads(path.read_bytes())
        found = stored.pop("format")
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError, AttributeError):
        raise Damaged(path) from None
    if found != version:
        raise CourseError(f"{path} has format {found}, from a newer release. Upgrade sqcourse.")
    return dict(stored)


def digest(contents: Mapping[str, bytes]) -> str:
    """Changes whenever a name or a byte does."""
    parts = [(name, hashlib.sha256(data).hexdigest()) for name, data in sorted(contents.items())]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()

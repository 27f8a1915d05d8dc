"""What a sandboxed worker may read: Python, its libraries and the kit, and nothing of ours."""

from __future__ import annotations

import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from sqcourse.course.sources import package_folder

_OURS = ("sqcourse", "sqref", "__editable__")
_PACKAGES = ("sqcourse", "sqref", "sqcourse_assignments", "sqcourse_solutions")
_SYSTEM = (
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/dev/urandom",
    "/usr/share/zoneinfo",
    "/usr/share/fonts",
)


def library_folders() -> list[Path]:
    """Where installed packages are."""
    found = site.getsitepackages()
    if site.ENABLE_USER_SITE:
        found.append(site.getusersitepackages())
    folders = [*map(Path, found), Path(np.__file__).parents[1]]
    return list(dict.fromkeys(folder.resolve() for folder in folders if folder.is_dir()))


def readable_paths(private: Iterable[Path]) -> list[str]:
    """Paths for `sandbox.confine`. None holds anything in `private`, or our own packages."""
    ours = map(package_folder, filter(find_spec, _PACKAGES))  # Gradescope has no model answers
    secrets = {path.resolve() for path in [*private, *ours]}
    paths = [str(package_folder("sqkit")), *_SYSTEM]
    # Any Python's folder of packages may hold a copy of ours, so none is opened whole.
    for folder in [Path(sysconfig.get_path("stdlib")).resolve(), *library_folders()]:
        paths += [f"{folder}{os.sep}", *_entries(folder, secrets)]
    prefixes = {"/", "/usr", "/usr/local", sys.base_prefix}
    for folder in {Path(p, name).resolve() for p in prefixes for name in ("lib", "lib64")}:
        paths += (
            path
            for path in (_entries(folder, secrets) if folder.is_dir() else ())
            if ".so" in Path(path).name or "-linux-" in Path(path).name or path.endswith("locale")
        )
    return list(dict.fromkeys(paths))


def _entries(folder: Path, secrets: set[Path]) -> Iterator[str]:
    for entry in folder.iterdir():
        real = entry.resolve()
        if entry.name.startswith(_OURS) or entry.name.endswith("-packages") or real in secrets:
            continue
        if any(real in secret.parents for secret in secrets):
            yield from _entries(real, secrets)
        else:
            yield str(entry)

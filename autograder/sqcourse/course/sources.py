"""Finds an assignment's two folders, in the course or in the package, and reads its checks' files.

Grading runs from that reading, so an edit in mid-run changes nothing, and a job can carry it.
"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from sqcourse.course import files
from sqcourse.course.errors import CourseError, FileError, nearest

SETTINGS, HANDOUT, FIGURES = "settings.toml", "handout.md.j2", "figures"
PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")
MAX_FILES, MAX_BYTES = 500, 20_000_000

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}")
# A release has NAME.py, which would hide a module of the same name.
_MODULES = {"public", "hidden", "sqkit", "numpy", "matplotlib", "scipy", "pytest", "conftest"}
_MODULES |= {"test_selfcheck", *sys.stdlib_module_names}
_CLUTTER = re.compile(r"[.#].*|.*(~|\.py[co]|\.bak)|__pycache__|__MACOSX|Thumbs\.db|desktop\.ini")


@dataclass(frozen=True)
class Source:
    """`files` are those in `folder` that can decide a mark: all but the handout and its pictures.

    `is_own` says that the course holds it, and not the package. `model` may stand in for a task.
    """

    name: str
    digest: str
    is_own: bool
    folder: Path
    solutions: Path
    files: Mapping[str, bytes] = field(compare=False, repr=False)
    model: bytes = field(default=b"", repr=False)

    @property
    def edition(self) -> str:
        """Marks hold while this is unchanged. An upgrade of the package does not withdraw them."""
        return self.digest if self.is_own else ""

    @property
    def public(self) -> dict[str, bytes]:
        """The files that students receive."""
        return {name: data for name, data in self.files.items() if is_in("public", name)}

    def place(self, file: str, line: int | None = None) -> str:
        return at_line(f"assignments/{self.name}/{file}", line)


def at_line(place: str, line: int | None) -> str:
    return f"{place}, line {line}" if line else place


def is_in(module: str, file: str) -> bool:
    """Whether a file is this module, or is in the package of that name."""
    return file == f"{module}.py" or file.startswith(f"{module}/")


def package_folder(name: str) -> Path:
    """Where an installed package's files are."""
    spec = find_spec(name)
    assert spec and spec.origin, f"{name} is part of this package"
    return Path(spec.origin).parent


def folders(root: Path | None) -> dict[str, Path]:
    """The folder of every assignment. A course's copy of a name wins."""
    shipped = filter(find_spec, ["sqcourse_assignments"])  # Gradescope's zip does without
    homes = [*map(package_folder, shipped), *([root / "assignments"] if root else [])]
    return {f.parent.name: f.parent for home in homes for f in sorted(home.glob(f"*/{SETTINGS}"))}


def require_usable(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise CourseError(
            f"{name!r} cannot name an assignment. Use up to 40 letters, digits, _ and -."
        )
    if name.lower() in _MODULES:
        raise CourseError(
            f"{name!r} cannot name an assignment, as the students' {name}.py would hide Python's "
            f"module of that name. Try {name}_week."
        )


def find(name: str, root: Path | None = None) -> Source:
    known = folders(root)
    if name not in known:
        if root and _NAME.fullmatch(name) and (root / "assignments" / name).is_dir():
            raise FileError(f"assignments/{name}", f'it needs a {SETTINGS}, with title = "…".')
        raise CourseError(f"There is no assignment {name!r}. {nearest(name, known)}")
    if root and known[name].parent == root / "assignments":
        require_usable(name)
        return _read(known[name], root / "solutions" / name, is_own=True)
    return _shipped(known[name])


@cache
def _shipped(folder: Path) -> Source:
    return _read(folder, package_folder("sqcourse_solutions") / folder.name, is_own=False)


def _read(folder: Path, solutions: Path, is_own: bool) -> Source:
    contents = read_files(folder, f"assignments/{folder.name}", skip_handout=True)
    model = file.read_bytes() if (file := solutions / "model.py").is_file() else b""
    return Source(folder.name, files.digest(contents), is_own, folder, solutions, contents, model)


def read_files(folder: Path, place: str, skip_handout: bool = False) -> dict[str, bytes]:
    """A folder's files, without what editors and Python leave behind."""
    contents: dict[str, bytes] = {}
    size = 0
    for count, path in enumerate(_walk(folder), 1):
        name = path.relative_to(folder).as_posix()
        for_handout = name.startswith(f"{FIGURES}/") or name.lower().endswith((".j2", *PICTURES))
        is_code = is_in("public", name) or is_in("hidden", name)
        wanted = path.is_file() and not (skip_handout and for_handout and not is_code)
        size += path.stat().st_size if wanted else 0
        if count > MAX_FILES or size > MAX_BYTES:
            limits = f"{MAX_FILES} files or {MAX_BYTES // 10**6} MB"
            raise FileError(place, f"with {name}, it holds over {limits}. Keep less in it.")
        if wanted:
            contents[name] = path.read_bytes()
    return contents


def _walk(folder: Path) -> Iterator[Path]:
    for parent, inner, names in os.walk(folder, followlinks=True):
        inner[:] = sorted(name for name in inner if not _CLUTTER.fullmatch(name))
        kept = (name for name in sorted(names) if not _CLUTTER.fullmatch(name))
        yield from (Path(parent, name) for name in [*inner, *kept])

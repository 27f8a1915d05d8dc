"""Finds the file that holds the work among everything that a student has."""

import os
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from sqkit.reading.assembling import Files, helpers_of, with_runs, with_tasks_of
from sqkit.reading.work import Unreadable, Work, decode, parse_work, read_bytes

MAX_FILES = 2000
MAX_TOTAL_BYTES = 200_000_000

NOT_WORK = frozenset({"sqkit", "__pycache__", "__MACOSX", "site-packages", "node_modules", "venv"})
"""Folders that hold nothing of the student's own. Hidden files and folders are passed over too."""

BOOKKEEPING = frozenset({"timestamp.txt", "submission_secret.txt"})

CAUSE_FILE = "not-collected.txt"
"""Left by `collect` in place of a hand-in that it had to refuse, with the reason."""

_PRINTED = (".html", ".htm", ".pdf", ".tex")
_PUBLIC_PACKAGE = "/public/__init__.py"
_PUBLIC = re.compile(r"(?i)public[^/]*\.py$")  # a download may rename it, as public-1.py


@dataclass(frozen=True)
class Choice:
    """The file to mark, why, and every other file for the assignment."""

    work: Work
    others: list[Work]
    notes: list[str]
    ambiguous: bool


def is_clutter(path: str) -> bool:
    """Whether a relative path is in, or is, something that is never a student's work."""
    return any(part in NOT_WORK or part.startswith(".") for part in PurePosixPath(path).parts)


def walk(folder: Path, depth: int = 20) -> Iterator[tuple[str, Path]]:
    """A student's own files, by name, down to `depth` folders. Links are ignored."""
    for parent, folders, names in os.walk(folder):
        here = Path(parent).relative_to(folder)
        folders[:] = sorted(
            name
            for name in folders
            if len(here.parts) < depth
            and not is_clutter(name)
            and not Path(parent, name, "pyvenv.cfg").exists()
        )
        for name in sorted(names):
            path = Path(parent, name)
            if (
                not (is_clutter(name) or name in BOOKKEEPING or path.is_symlink())
                and path.is_file()
            ):
                yield (here / name).as_posix(), path


def read_folder(folder: Path, depth: int = 20) -> dict[str, bytes]:
    """The files of a submission that could be work."""
    files: dict[str, bytes] = {}
    total = 0
    for name, path in walk(folder, depth):
        if path.suffix.lower() in (".ipynb", ".py") or _could_be_text(path):
            data = files[name] = read_bytes(path)
            total += len(data)
        if len(files) > MAX_FILES or total > MAX_TOTAL_BYTES:
            raise Unreadable(
                f"The folder holds over {MAX_FILES:,} files or {MAX_TOTAL_BYTES // 10**6} MB."
            )
    return files


def _could_be_text(path: Path) -> bool:
    if path.suffix.lower() in (".html", ".pdf", ".csv", ".data") or path.stat().st_size > 10**7:
        return False
    with path.open("rb") as file:
        return b"\0" not in file.read(4096)


def choose(files: Files, assignment: str, tasks: Collection[str], chosen: str = "") -> Choice:
    """The file `chosen` earlier, or that with most tasks worked on. Raises `Unreadable` if none."""
    works, damaged, files = [], [], _without_public(files)
    if CAUSE_FILE in files:
        damaged.append("".join(filter(str.isprintable, decode(files[CAUSE_FILE])[:1000])))
    defines = re.compile(rf"def\s+({'|'.join(tasks)})\s*\(".encode())
    for name, data in files.items():
        expected = name.lower().endswith((".ipynb", ".py"))
        if not (expected or defines.search(data)) or name.lower().endswith(_PRINTED):
            continue
        try:
            work = with_runs(parse_work(name, data, tasks), files)
        except Unreadable as problem:
            if name.lower().endswith(".ipynb") or (expected and not name.endswith("__init__.py")):
                damaged.append(str(problem))
            continue
        if work.defines_a_task:
            works.append(work)
    works.sort(key=lambda work: (work.name != chosen, _rank(work, assignment)))
    # Beside an untouched stub, a damaged file is probably where the work was.
    if damaged and not (works and works[0].answers):
        raise Unreadable(" ".join(damaged[:3]))
    if not works:
        raise Unreadable(f"No notebook or Python file defines any task of {assignment}.")
    best, *others = works
    best.helpers = helpers_of(best, files) | best.helpers
    rivals = [other.name for other in others if _rivals(other, best)]
    notes = [f"Passed over: {message}" for message in damaged[:3]]
    if others and (best.name != f"{assignment}.ipynb" or others[0].answers):
        done = f"{len(best.answers)} of {len(best.tasks)} tasks"
        notes.append(f"Chose {best.name}, which has work on {done}; no other file has more.")
    if rivals:
        notes.append(f"Passed over: {', '.join(rivals[:5])}, with different work on some tasks.")
    return Choice(
        with_tasks_of(others, best, files), others, notes, ambiguous=bool(rivals or damaged)
    )


def _without_public(files: Files) -> Files:
    """A release's `public` names every task, but is nobody's work."""
    packages = tuple(
        name.removesuffix("__init__.py") for name in files if f"/{name}".endswith(_PUBLIC_PACKAGE)
    )
    return {
        name: data
        for name, data in files.items()
        if not name.startswith(packages)
        and not is_clutter(name)
        and not (_PUBLIC.search(name) and b"sqkit.checking" in data)
    }


def _rank(work: Work, assignment: str) -> tuple[int, bool, bool, int, str]:
    """Never by time of change, which a download does not keep: self-checks and marks must agree."""
    path = PurePosixPath(work.name)
    return (
        -len(work.answers),
        path.stem != assignment,
        not work.is_notebook,
        len(path.parts),
        work.name,
    )


def _rivals(other: Work, best: Work) -> bool:
    if other.name.endswith(".py") and PurePosixPath(other.name).name in best.helpers:
        return False
    differs = any(best.answers.get(task, code) != code for task, code in other.answers.items())
    is_a_draft = other.answers.keys() < best.answers.keys()
    return differs and not is_a_draft

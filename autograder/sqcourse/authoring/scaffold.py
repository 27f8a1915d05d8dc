"""Starts an assignment in a course folder: a small working one, or a copy of another."""

from __future__ import annotations

from pathlib import Path

from sqcourse.course import Course, CourseError, files, sources, tables
from sqcourse.course.folder import settings_file
from sqcourse.course.sources import package_folder, read_files
from sqkit.checking.kernel_engine import write_helpers

_TOPS = ("assignments", "solutions")


def new(root: Path, name: str, original: str | None = None) -> None:
    """Write the two folders, and list the assignment in `course.toml`. Nothing is overwritten."""
    settings = settings_file(root)
    before = settings.read_bytes()
    _require_free(root, name, original)
    contents = _copy(root, name, original) if original else _starter()
    try:
        for top, content in zip(_TOPS, contents, strict=True):
            write_helpers(content, root / top / name)
        _enlist(settings, name)
        Course.open(root)
    except BaseException:
        for top in _TOPS:
            files.remove(root / top / name)
        if settings.read_bytes() != before:
            settings.write_bytes(before)
        raise


def _require_free(root: Path, name: str, original: str | None) -> None:
    sources.require_usable(name)
    for top in _TOPS:
        if (root / top / name).exists():
            raise CourseError(f"{top}/{name} exists already. Choose another name, or move it.")
    taken = [each for each in sources.folders(root) if each.lower() == name.lower()]
    if taken and original is None:
        raise CourseError(
            f"There is already an assignment {taken[0]}. Choose another name, or copy that one "
            f"with `sqcourse new {taken[0]} --from {taken[0]}`."
        )
    if taken and name != original:
        raise CourseError(f"There is already an assignment {taken[0]}. Choose another name.")
    if not taken and (root / "source" / name).exists():
        raise CourseError(
            f"source/{name} exists, and a build would replace it. Choose another name."
        )


def _starter() -> list[dict[str, bytes]]:
    starter = package_folder("sqcourse") / "authoring" / "starter"
    return [read_files(starter / part, part) for part in ("assignment", "solution")]


def _copy(root: Path, name: str, original: str) -> list[dict[str, bytes]]:
    """Under a new name, a copy takes along the course's changes in `templates/`."""
    source = sources.find(original, root)
    assignment = read_files(source.folder, f"assignments/{original}")
    solution = read_files(source.solutions, f"solutions/{original}")
    solution.pop("answers/survivors.toml", None)  # only the mutation benchmark reads it
    if name != original:
        changed = read_files(root / "templates" / original, f"templates/{original}")
        solution |= {file: data for file, data in changed.items() if file in solution}
        assignment |= {file: data for file, data in changed.items() if file not in solution}
    return [assignment, solution]


def _enlist(settings: Path, name: str) -> None:
    """By appending, so that the file keeps its comments and stays private."""
    before = files.decode(settings.read_bytes(), "course.toml")
    try:
        if name in tables.table(tables.read(before).get("assignments", {}), "[assignments]"):
            return
    except tables.Invalid as problem:
        raise CourseError(f"course.toml: {problem}") from None
    end = "\r\n" if "\r\n" in before else "\n"
    section = f"{end}[assignments.{name}]{end}"
    if not before.endswith("\n"):
        section = end + section
    try:
        tables.read(before + section)
    except tables.Invalid:
        raise CourseError(
            f"course.toml lists its assignments in one line. Add {name} = {{}} there first."
        ) from None
    with settings.open("ab") as file:
        file.write(section.encode())

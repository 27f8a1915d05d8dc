"""The one loader of assignments, whether the package or a course folder holds them."""

from __future__ import annotations

import inspect
import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from sqcourse.course import files, importing, sources, tables
from sqcourse.course.assignment import Assignment, Proof
from sqcourse.course.errors import FileError, nearest
from sqcourse.course.sources import SETTINGS, Source, package_folder
from sqcourse.course.tables import Invalid
from sqkit.checking.declare import IDEA, Check, Task, declared
from sqkit.checking.ranges import Range

__all__ = ["Assignment", "Proof", "load", "names", "of_source", "package_folder"]

POINTS = (0.1, 1000)
"""The range of a task's or a proof's points."""

# Names become ids of notebook cells, which take only these characters, and 64 with our prefix.
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,53}")
_NAME_RULE = "must be a Python name of at most 54 unaccented letters, digits and _."


def names(root: Path | None = None) -> list[str]:
    """Every assignment that a course could set: by week, and then those that have none."""

    def week(folder: Path) -> float:
        """`load` says what is wrong with a file that cannot be read."""
        with suppress(Invalid, FileError, TypeError, ValueError):
            return float(tables.read(files.read_text(folder / SETTINGS)).get("week", math.inf))
        return math.inf

    found = sources.folders(root)
    return sorted(found, key=lambda name: (week(found[name]), name))


def load(name: str, root: Path | None = None) -> Assignment:
    """An assignment with its default tasks and points. `root` is a course folder."""
    return of_source(sources.find(name, root))


@lru_cache(maxsize=64)
def of_source(source: Source) -> Assignment:
    """Raises `FileError` for anything that would otherwise be left out, or fail later."""
    title, proofs, has_twin = _settings(source)
    package = importing.imported(source)
    (tasks, public), (all_tasks, checks) = declared(f"{package}.public"), declared(package)
    ideas = [check for check in checks if check.kind == IDEA]
    if shown := [idea for idea in ideas if idea in public]:
        raise FileError(shown[0].origin.place, "an idea decides marks, so move it to hidden.")
    checks = [check for check in checks if check.kind != IDEA]
    hidden = [check for check in checks if check not in public]
    for task in all_tasks:
        if not any(task is each for each in tasks):
            raise FileError(
                task.origin.place, f"declare {task.name} in public, and import it here."
            )
    _require_tasks(source, tasks, proofs)
    _require_names(checks)
    for check in checks:
        _require_check(check, [task.name for task in tasks], is_hidden=check in hidden)
    for task in tasks:
        if not any(check.task == task.name for check in hidden):
            raise FileError(
                task.origin.place,
                f"{task.name} earns no points. Give it a check in hidden, under "
                f"@{task.name}.check(points=1).",
            )
    return Assignment(
        source.name,
        title,
        tuple(tasks),
        proofs,
        tuple(hidden),
        tuple(public),
        source,
        has_twin,
        tuple(ideas),
    )


def _settings(source: Source) -> tuple[str, tuple[Proof, ...], bool]:
    text, proofs = files.decode(source.files[SETTINGS], source.place(SETTINGS)), list[Proof]()
    block = 0  # how many [[proofs]] headings come before the table being read
    try:
        found = tables.table(tables.read(text), "it", ["title", "week", "reference", "proofs"])
        tables.numbers({"week": found.get("week", 0)}, "it", {"week": (0, 1000)})
        if found.get("reference", "sqref") != "sqref":
            raise Invalid('reference can only be "sqref". For no twin, delete it.', "reference")
        title, listed = _title(found), found.get("proofs", [])
        if not isinstance(listed, list):
            raise Invalid("start each proof with [[proofs]], in double brackets.", "proofs")
        for block, proof in enumerate(listed, 1):
            proofs.append(_proof(proof, f"proof {block}", proofs))
    except Invalid as problem:
        raise FileError(
            source.place(SETTINGS, _line(text, block, problem.key)), str(problem)
        ) from None
    return title, tuple(proofs), "reference" in found


def _title(table: dict[str, Any]) -> str:
    title = table.get("title")
    if not isinstance(title, str) or not title.strip():
        raise Invalid('give it a title, as in title = "Decision stumps".', "title")
    return " ".join(title.split())


def _proof(value: Any, where: str, earlier: list[Proof]) -> Proof:
    found = tables.table(value, where, ["name", "title", "points"])
    name = found.get("name")
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise Invalid(f'the name of {where}, such as "proof_bound", {_NAME_RULE}', "name")
    points = tables.numbers({"points": found.get("points")}, name, {"points": POINTS})["points"]
    proof = Proof(name, _title(found), points)
    for key in ("name", "title"):  # the title finds a proof whose cell has lost its id
        if any(getattr(each, key) == getattr(proof, key) for each in earlier):
            raise Invalid(f"two proofs have the {key} {getattr(proof, key)!r}. Change one.", key)
    return proof


def _line(text: str, block: int, key: str) -> int | None:
    """Where `key` is set in this table, or else where the table starts. tomli keeps no lines."""
    lines = list(enumerate(text.splitlines(), 1))
    starts = [1, *(n for n, line in lines if re.match(r"\s*\[\[", line)), len(lines) + 1]
    if not key or block > len(starts) - 2:
        return None
    named = (n for n, line in lines if re.match(rf"""[\s\["']*{re.escape(key)}\b""", line))
    return next((n for n in named if starts[block] <= n <= starts[block + 1]), starts[block])


def _require_tasks(source: Source, tasks: list[Task], proofs: tuple[Proof, ...]) -> None:
    if not tasks:
        raise FileError(
            source.place("public"), 'it declares no task. Add my_task = Task("my_task").'
        )
    _require_names(tasks)
    for task in tasks:
        if any(proof.name == task.name for proof in proofs):
            raise FileError(task.origin.place, f"a proof is called {task.name} too. Rename one.")
        if not isinstance(task.limits, str) or not isinstance(task.extra_credit, bool):
            raise FileError(
                task.origin.place, "limits must be text, and extra_credit True or False."
            )
        if not isinstance(task.ranges, Sequence) or not all(
            isinstance(each, Range) and each.low <= each.high for each in task.ranges
        ):
            raise FileError(task.origin.place, "ranges must list Range(name, symbol, low, high).")


def _require_names(made: Iterable[Task | Check]) -> None:
    seen: dict[str, str] = {}
    for each in made:
        if not isinstance(each.name, str) or not _NAME.fullmatch(each.name):
            raise FileError(each.origin.place, f"the name {each.name!r} {_NAME_RULE}")
        if each.name in seen:
            message = f"the name {each.name} is taken by {seen[each.name]}. Rename one."
            raise FileError(each.origin.place, message)
        seen[each.name] = each.origin.place


def _require_check(check: Check, tasks: list[str], is_hidden: bool) -> None:
    place, name = check.origin.place, check.name
    if check.task not in tasks:
        raise FileError(place, f"there is no task {check.task!r}. {nearest(check.task, tasks)}")
    if is_hidden and not (isinstance(check.points, int | float) and 0 < check.points <= POINTS[1]):
        rule = f"above 0 and at most {POINTS[1]}"
        raise FileError(
            place, f"the hidden check {name} needs points {rule}, as in check(points=1)."
        )
    if check.points and not is_hidden:
        raise FileError(
            place, f"students receive {name}, so it can carry no points. Move it to hidden."
        )
    if not isinstance(check.kind, str):
        raise FileError(place, f"the kind of {name} must be text. Give points by name: points=2.")
    try:
        inspect.signature(check.claim).bind("answer", "rng")
    except TypeError:
        raise FileError(place, f"a check takes two arguments: def {name}(answer, rng).") from None
    if inspect.isgeneratorfunction(check.claim) or inspect.iscoroutinefunction(check.claim):
        raise FileError(place, f"{name} would never run. Write it with no yield and no async.")

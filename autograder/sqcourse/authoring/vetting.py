"""Finds the slips that loading cannot: files in the wrong place, and imports that will not hold."""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from sqcourse.authoring import model
from sqcourse.course import Course, catalogue, importing, sources
from sqcourse.course.assignment import Assignment, place_of
from sqcourse.course.errors import Slip, nearest
from sqcourse.course.sources import HANDOUT, SETTINGS, Source, is_in

_STAFF_ONLY = ("sqref", "sqcourse", "hidden", "model", "solutions", "assignments")


def vet(course: Course, name: str) -> list[str]:
    """Raises `Slip`. Returns notes on what is allowed, but may not be meant."""
    assignment = catalogue.of_source(course.assignment(name).source)
    source = assignment.source
    _require_imports(assignment)
    _require_imported(source)
    if not source.is_own:
        _require_whole_copy(course.root, name)
    notes = list(_overrides(course, assignment))
    proofs = {proof.name for proof in assignment.proofs}
    for file in sorted(source.solutions.glob("proof*.md")):
        if file.stem not in proofs:
            notes.append(f"{place_of(file)} is not used: {SETTINGS} has no such proof.")
    return notes


def imports_in(tree: ast.AST) -> Iterator[tuple[int, int, str]]:
    """The line, the number of leading dots and the dotted name of everything that is imported."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((node.lineno, 0, each.name) for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            for each in node.names:
                yield node.lineno, node.level, ".".join(filter(None, [node.module, each.name]))


def _require_imports(assignment: Assignment) -> None:
    """What students receive may import only what they have."""
    source = assignment.source
    for file in (file for file in source.public if file.endswith(".py")):
        for line, dots, name in imports_in(importing.parse(source.files[file], source.place(file))):
            top = name.partition(".")[0]
            if dots > file.count("/") or (not dots and top.partition("_")[0] in _STAFF_ONLY):
                raise Slip(
                    source.place(file, line),
                    f"students receive this file, but not {top}. Move what needs it to hidden. To "
                    "give students more modules, make public a folder, and put them in it.",
                )
    tree = importing.parse(assignment.model_source, model.place(assignment))
    for line, dots, name in imports_in(tree):
        top = name.partition(".")[0]
        if dots or top.partition("_")[0] in _STAFF_ONLY or not (top == "public" or find_spec(top)):
            raise Slip(
                model.place(assignment, line),
                f"a student's code cannot import {'.' * dots}{top}, so the model cannot. It has "
                "the standard library, numpy, sqkit, and `from public import …`.",
            )


def _require_imported(source: Source) -> None:
    """A check in a module that nothing imports would be left out."""
    package = importing.imported(source)
    for file in (file for file in source.files if file.endswith(".py")):
        module = f"{package}.{file[:-3].replace('/', '.')}".removesuffix(".__init__")
        if module in sys.modules:
            continue
        for node in ast.walk(importing.parse(source.files[file], source.place(file))):
            for mark in getattr(node, "decorator_list", []):
                if ast.unparse(mark).split("(")[0].rpartition(".")[2] == "check":
                    raise Slip(
                        source.place(file, mark.lineno),
                        "nothing imports this check. Move it to hidden or public, or remove it.",
                    )


def _require_whole_copy(root: Path, name: str) -> None:
    """Loose files under a built-in's name would be ignored."""
    for top in ("assignments", "solutions"):
        for file in sorted((root / top / name).glob("*")):
            if file.name in (HANDOUT, "model.py") or file.stem.startswith(
                ("proof_", "public", "hidden")
            ):
                raise Slip(
                    place_of(file),
                    f"this is not used, as assignments/{name}/ has no {SETTINGS}. Move it aside, "
                    f"run `sqcourse new {name} --from {name}`, and edit that copy.",
                )


def _overrides(course: Course, assignment: Assignment) -> Iterator[str]:
    """`templates/NAME/` may replace the handout and the model proofs, and nothing else."""
    name, known = assignment.name, sources.folders(course.root)
    for file in sorted(course.root.glob(f"templates/*/{HANDOUT}")):
        if file.parent.name not in known:
            advice = nearest(file.parent.name, known)
            raise Slip(place_of(file), f"there is no assignment {file.parent.name}. {advice}")
    proofs = [f"{proof.name}.md" for proof in assignment.proofs]
    for file in sorted((course.root / "templates" / name).glob("[!.]*")):
        is_proof = file.name.lower().startswith(("proof", "rubric")) and file.suffix != ".j2"
        is_solution = file.name in ("model.py", "answers")
        is_code = any(
            is_in(each, f"{file.name}/" if file.is_dir() else file.name)
            for each in ("public", "hidden")
        )
        if file.name in (HANDOUT, *proofs):
            if assignment.source.is_own or file.name != HANDOUT:
                yield f"{place_of(file)} is used in place of the assignment's own {file.name}."
        elif is_proof and file.suffix.lower() not in sources.PICTURES:
            raise Slip(
                place_of(file),
                "a model proof and its rubric go together, in a file that is named after the "
                f"proof. {nearest(file.name, proofs)}",
            )
        elif is_solution or is_code or file.name == SETTINGS:
            top = "solutions" if is_solution else "assignments"
            first = f" Run `sqcourse new {name} --from {name}` first." * (
                not assignment.source.is_own
            )
            raise Slip(
                place_of(file), f"this is not used here. It belongs in {top}/{name}/.{first}"
            )

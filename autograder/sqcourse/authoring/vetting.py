"""Finds the faults that loading cannot: misplaced files, and imports that will not hold."""

from __future__ import annotations

import ast
import re
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from sqcourse.authoring import model
from sqcourse.course import Course, catalogue, importing, sources
from sqcourse.course.assignment import Assignment, place_of
from sqcourse.course.errors import FileError, nearest
from sqcourse.course.sources import HANDOUT, SETTINGS, Source, is_in

_STAFF_ONLY = ("sqref", "sqcourse", "hidden", "model", "solutions", "assignments")
_AT_HOME = {"sqkit", "public", "numpy", "matplotlib", "pytest", *sys.stdlib_module_names}


def vet(course: Course, name: str) -> list[str]:
    """Raises `FileError`. Returns notes on what is allowed, but may not be meant."""
    assignment = catalogue.of_source(course.assignment(name).source)
    source = assignment.source
    notes = [*_imports(assignment), *_undeclared(source)]
    if not source.is_own:
        _require_whole_copy(course.root, name)
    notes += list(_overrides(course, assignment))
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


def _imports(assignment: Assignment) -> Iterator[str]:
    """What students receive may import only what they have."""
    source = assignment.source
    # Each file, with how many leading dots stay within what students receive.
    code: dict[str, tuple[str | bytes, int]] = {
        model.place(assignment): (assignment.model_source, 0)
    }
    for file in (file for file in source.public if file.endswith(".py")):
        code[source.place(file)] = source.files[file], file.count("/")
    for file, (text, depth) in code.items():
        for line, dots, name in imports_in(importing.parse(text, file)):
            top, place = name.partition(".")[0], f"{file}, line {line}"
            if dots <= depth and (dots or top in _AT_HOME):
                continue
            if dots or top.partition("_")[0] in _STAFF_ONLY or not find_spec(top):
                raise FileError(
                    place,
                    f"students receive this import, but cannot import {'.' * dots}{top}. They have "
                    "the standard library, numpy, sqkit and `from public import …`. To give them "
                    "more modules, make public a folder that holds them.",
                )
            yield f"{place}: {top} is not in the students' requirements.txt. Tell them of it."


def _undeclared(source: Source) -> Iterator[str]:
    """A check would be left out if nothing imported its module, or if it lacked its decorator."""
    package, modules = importing.with_quiz(source), [f for f in source.files if f.endswith(".py")]
    code = b"\n".join(source.files[file] for file in modules)
    for file in modules:
        module = f"{package}.{file[:-3].replace('/', '.')}".removesuffix(".__init__")
        for node in importing.parse(source.files[file], source.place(file)).body:
            if not isinstance(node, ast.FunctionDef):
                continue
            if [arg.arg for arg in node.args.args] != ["answer", "rng"]:
                continue
            if node.decorator_list and module not in sys.modules:
                advice = "nothing imports this check. Move it to hidden or public, or remove it."
                raise FileError(source.place(file, node.decorator_list[0].lineno), advice)
            is_used = len(re.findall(rf"\b{node.name}\b".encode(), code)) > 1
            if not (node.decorator_list or is_used):
                advice = f"nothing runs {node.name}. Put @TASK.check above it, or remove it."
                if not is_in("public", file):  # its points would be lost
                    raise FileError(source.place(file, node.lineno), advice)
                yield f"{source.place(file, node.lineno)}: {advice}"


def _require_whole_copy(root: Path, name: str) -> None:
    """Loose files under a built-in's name would be ignored."""
    for top in ("assignments", "solutions"):
        for file in sorted((root / top / name).glob("*")):
            if file.name in (HANDOUT, "model.py") or file.stem.startswith(
                ("proof_", "public", "hidden")
            ):
                raise FileError(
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
            raise FileError(place_of(file), f"there is no assignment {file.parent.name}. {advice}")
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
            raise FileError(
                place_of(file),
                "a model proof and its rubric go together, in a file that is named after the "
                f"proof. {nearest(file.name, proofs)}",
            )
        elif is_solution or is_code or file.name == SETTINGS:
            top = "solutions" if is_solution else "assignments"
            advice = f"this is not used here. It belongs in {top}/{name}/."
            if not assignment.source.is_own:
                advice += f" Run `sqcourse new {name} --from {name}` first."
            raise FileError(place_of(file), advice)

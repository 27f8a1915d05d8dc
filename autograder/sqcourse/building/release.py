"""Builds one assignment aside, and replaces the last release only once all of it has succeeded."""

from __future__ import annotations

import json
import logging
import shutil
from pathlib import Path

from sqcourse import cell_ids, files, gradebook, notebooks
from sqcourse.building import handout, kit, model, page, verify
from sqcourse.course import Course
from sqcourse.errors import CourseError
from sqcourse.gradebook import COURSE_ID
from sqcourse.grading.scoring import Grading

_STAGE = ".build"


def build(course: Course, name: str, pdf: bool = False) -> Path:
    """Write `source/`, `release/` and the marking guide, and register the assignment."""
    assignment, stage = course.assignment(name), course.root / _STAGE
    with course.writing():
        _require_same_cells(course, name)
        files.remove(stage)
        try:
            source, parts = stage / "source" / name, handout.render(course, assignment)
            master = json.dumps(
                notebooks.document(handout.master_cells(parts, assignment)), indent=1
            )
            stubs = {task: kit.stub(text) for task, text in model.functions(assignment).items()}
            stub_file = kit.stub_file(parts, stubs, assignment)
            guide = page.marking_page(parts, assignment)
            files.write(source / f"{name}.ipynb", master)
            files.write(source / f"{name}.py", stub_file)
            files.write(source / "handout.html", page.handout_page(parts, stubs, assignment))
            kit.write_kit(source, assignment)
            if pdf:
                page.print_pdf(source / "handout.html", source / "handout.pdf")
            verify.require_right_marks(master, stub_file, Grading.in_course(course, name))
            gradebook.create(course.root, stage)
            release = _generate(course, name, stubs)
            files.replace_folder(source, course.root / "source" / name)
            files.replace_folder(release, course.root / "release" / name)
            files.write(course.root / "marking" / f"{name}.html", guide)
        finally:
            shutil.rmtree(stage, ignore_errors=True)
    return course.root / "release" / name


def _require_same_cells(course: Course, name: str) -> None:
    """nbgrader cannot add or drop a cell once it holds grades."""
    if not (course.root / "gradebook.db").exists():
        return
    with gradebook.opened(course.root) as book:
        changed = book.points(name).keys() ^ cell_ids.points(course.assignment(name)).keys()
        if changed and book.entries(name):
            raise CourseError(
                f"Grading of {name} has begun, so its tasks and proofs cannot change "
                f"({', '.join(sorted(changed)[:3])}). Restore `include`; points may still change."
            )


def _generate(course: Course, name: str, stubs: dict[str, str]) -> Path:
    """Run nbgrader's `generate_assignment`: first without the gradebook, to vet the result."""
    from nbgrader.api import Gradebook
    from nbgrader.converters import GenerateAssignment
    from nbgrader.converters.base import NbGraderException
    from nbgrader.coursedir import CourseDirectory
    from nbgrader.preprocessors import SaveCells

    folders = CourseDirectory(
        root=str(course.root),
        course_id=COURSE_ID,
        assignment_id=name,
        source_directory=f"{_STAGE}/source",
        release_directory=f"{_STAGE}/release",
    )
    release = course.root / _STAGE / "release" / name
    log = logging.getLogger("sqcourse.nbgrader")
    log.setLevel(logging.ERROR)
    for no_database in (True, False):
        converter = GenerateAssignment(folders, no_database=no_database, force=True, log=log)
        if no_database:
            converter.preprocessors = [p for p in converter.preprocessors if p is not SaveCells]
        try:
            converter.start()
        except NbGraderException as problem:
            raise CourseError(f"nbgrader could not generate {name}: {problem}") from problem
        released = (release / f"{name}.ipynb").read_text(encoding="utf-8")
        verify.require_no_answers(released, stubs, course.settings.seed)
    due = course.settings.schedules[name].due
    with Gradebook(folders.db_url, COURSE_ID) as book:
        book.find_assignment(name).duedate = due and due.replace(tzinfo=None)  # nbgrader keeps UTC
        book.db.commit()
    return release

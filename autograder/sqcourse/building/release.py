"""Builds one assignment aside, and replaces the last release only once all of it has succeeded."""

from __future__ import annotations

import json
import logging
import os
import re
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from logging.handlers import BufferingHandler
from pathlib import Path

from sqcourse.authoring import handout, model, vetting
from sqcourse.building import alone, kit, page, verify
from sqcourse.building.master import master_cells
from sqcourse.course import (
    Course,
    CourseError,
    cell_ids,
    files,
    gradebook,
    notebooks,
    review,
    writer,
)
from sqcourse.course.gradebook import COURSE_ID
from sqcourse.isolation.judging import Grading
from sqkit.checking.kernel_engine import write_helpers

_STAGE = ".build"


def build(
    course: Course, name: str, pdf: bool = False, say: Callable[[str], None] = lambda note: None
) -> Path:
    """Write `source/`, `release/` and the marking guide, and register the assignment.

    `say` is told of anything that is allowed, but that the author may not have meant.
    """
    assignment, stage = course.assignment(name), course.root / _STAGE
    with course.writing():
        notes = vetting.vet(course, name)
        _require_same_cells(course, name)
        files.remove(stage)
        try:
            source, text = stage / "source" / name, handout.render(course, assignment)
            cells = master_cells(text)
            stubs = {task: model.stub(code) for task, code in model.functions(assignment).items()}
            stub_file, guide = kit.stub_file(text, stubs), page.marking_page(text)
            given, grading = kit.contents(text, stubs, course), Grading.in_course(course, name)
            notes += verify.require_right_marks(notebooks.dumps(cells), stub_file, grading)
            master = notebooks.document(alone.self_contained(cells, text, given, notes.append))
            files.write(source / f"{name}.ipynb", json.dumps(master, indent=1))
            files.write(source / f"{name}.py", stub_file)
            files.write(source / "handout.html", page.handout_page(text, stubs))
            write_helpers(
                text.released_pictures() | given | kit.for_pytest(assignment, course), source
            )
            if pdf:
                page.print_pdf(source / "handout.html", source / "handout.pdf")
            with _storing():
                gradebook.create(course.root, stage)
                notes += _notices(course, name)
                release = _generate(course, name, stubs)
            grading.wording.remember(course.root, name)
            files.replace_folder(source, course.root / "source" / name)
            files.replace_folder(release, course.root / "release" / name)
            files.write(course.root / "marking" / f"{name}.html", guide)
        finally:
            shutil.rmtree(stage, ignore_errors=True)
    for note in notes:
        say(note)
    return course.root / "release" / name


def _notices(course: Course, name: str) -> list[str]:
    """Groups may be formed, and students may enrol, after the handout goes out."""
    try:
        return review.notices(course, name)
    except CourseError as problem:
        return [f"{problem} Mend that before you grade."]


@contextmanager
def _storing() -> Iterator[None]:
    from sqlalchemy.exc import DBAPIError

    try:
        yield
    except (sqlite3.Error, DBAPIError) as problem:
        cause = getattr(problem, "orig", problem)
        raise CourseError(f"The gradebook cannot be written: {cause}. Is the disk full?") from None


def _require_same_cells(course: Course, name: str) -> None:
    """nbgrader cannot add or drop a cell once it holds grades."""
    if not (course.root / "gradebook.db").exists():
        return
    with gradebook.opened(course.root) as book:
        changed = book.points(name).keys() ^ cell_ids.points(course.assignment(name)).keys()
        if changed and book.entries(name):
            raise CourseError(
                f"Grading of {name} has begun, so no task, proof or hidden check can come or go "
                f"({', '.join(sorted(changed)[:3])}). Restore those names, and `include`. Points, "
                "and what a check tests, may still change."
            )


def _generate(course: Course, name: str, stubs: dict[str, str]) -> Path:
    """Run nbgrader's `generate_assignment`: first without the gradebook, to vet the result."""
    from nbgrader.api import Gradebook
    from nbgrader.converters import GenerateAssignment
    from nbgrader.converters.base import NbGraderException
    from nbgrader.coursedir import CourseDirectory
    from nbgrader.preprocessors import SaveCells

    class Generate(GenerateAssignment):  # type: ignore[misc]
        def init_notebooks(self) -> None:
            """nbgrader would take the course's path for a pattern."""
            folder = self._format_source(name, ".")
            self.assignments = {folder: [f"{folder}{os.sep}{name}.ipynb"]}

    folders = CourseDirectory(
        db_url=gradebook.url(course.root / "gradebook.db"),
        root=str(course.root),
        course_id=COURSE_ID,
        assignment_id=name,
        source_directory=f"{_STAGE}/source",
        release_directory=f"{_STAGE}/release",
    )
    release = course.root / _STAGE / "release" / name
    log = logging.getLogger("sqcourse.nbgrader")
    errors = BufferingHandler(1000)  # nbgrader logs a traceback, and raises without the cause
    log.handlers, log.propagate = [errors], False
    log.setLevel(logging.ERROR)
    for no_database in (True, False):
        converter = Generate(folders, no_database=no_database, force=True, log=log)
        if no_database:
            converter.preprocessors = [p for p in converter.preprocessors if p is not SaveCells]
        else:
            writer.reweigh(course, name)
        try:
            converter.start()
        except NbGraderException as problem:
            logged = "\n".join(each.getMessage() for each in errors.buffer)
            cause = [str(problem), *re.findall(r"(?m)^[\w.]+Error: .*", logged)][-1]
            raise CourseError(f"nbgrader could not generate {name}: {cause}") from problem
        released = (release / f"{name}.ipynb").read_text(encoding="utf-8")
        verify.require_no_answers(released, stubs, course.settings.seed)
    due = course.settings.schedules[name].due
    with Gradebook(folders.db_url, COURSE_ID) as book:
        book.find_assignment(name).duedate = due and due.replace(tzinfo=None)  # nbgrader keeps UTC
        book.db.commit()
    return release

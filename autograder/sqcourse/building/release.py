"""Builds one assignment aside, and replaces the last release only once all of it has succeeded."""

from __future__ import annotations

import json
import logging
import os
import re
import shutil
from collections.abc import Callable
from logging.handlers import BufferingHandler
from pathlib import Path

from sqcourse.authoring import handout, model, vetting
from sqcourse.bridge import gradebook
from sqcourse.bridge.term import Term
from sqcourse.building import alone, kit, page, verify
from sqcourse.building.master import master_cells
from sqcourse.course import Course, CourseError, files, notebooks
from sqcourse.course.rules import Rules
from sqcourse.isolation.judging import Grading
from sqcourse.ledger.facts import Release
from sqkit.checking.kernel_engine import write_helpers

_STAGE = ".build"


def build(
    term: Term, name: str, pdf: bool = False, say: Callable[[str], None] = lambda note: None
) -> Path:
    """Write `source/`, `release/` and the marking guide, and register the assignment.

    `say` is told of anything that is allowed, but that the author may not have meant.
    """
    course = term.course
    assignment, stage = course.assignment(name), course.root / _STAGE
    with course.writing():
        notes = vetting.vet(course, name)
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
            release = _generate(course, name, stubs)
            notes += _register(term, name, release)
            files.replace_folder(source, course.root / "source" / name)
            files.replace_folder(release, course.root / "release" / name)
            files.write(course.root / "marking" / f"{name}.html", guide)
        finally:
            shutil.rmtree(stage, ignore_errors=True)
    for note in notes:
        say(note)
    return course.root / "release" / name


def _register(term: Term, name: str, release: Path) -> list[str]:
    """Groups may be formed, and students may enrol, after the handout goes out."""
    ledger, rules = term.ledger, term.course.settings.rules(name)
    try:
        notes = term.notices(name)
    except CourseError as problem:
        notes = [f"{problem} Mend that before you grade."]
    with ledger.step("build"):
        wording = (ledger.get(Release, name) or Release()).wording.with_release(release)
        ledger.put(Release(rules.edition, wording), name)
        ledger.put(ledger.get(Rules, name) or rules, name)
    term.save()
    gradebook.set_due(term.root, name, rules.due)
    return notes


def _generate(course: Course, name: str, stubs: dict[str, str]) -> Path:
    """Run nbgrader's `generate_assignment`, without the gradebook, which the ledger fills."""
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
        course_id=gradebook.COURSE_ID,
        assignment_id=name,
        source_directory=f"{_STAGE}/source",
        release_directory=f"{_STAGE}/release",
    )
    release = course.root / _STAGE / "release" / name
    log = logging.getLogger("sqcourse.nbgrader")
    errors = BufferingHandler(1000)  # nbgrader logs a traceback, and raises without the cause
    log.handlers, log.propagate = [errors], False
    log.setLevel(logging.ERROR)
    converter = Generate(folders, no_database=True, force=True, log=log)
    converter.preprocessors = [p for p in converter.preprocessors if p is not SaveCells]
    try:
        converter.start()
    except NbGraderException as problem:
        logged = "\n".join(each.getMessage() for each in errors.buffer)
        cause = [str(problem), *re.findall(r"(?m)^[\w.]+Error: .*", logged)][-1]
        raise CourseError(f"nbgrader could not generate {name}: {cause}") from problem
    released = files.read_text(release / f"{name}.ipynb")
    verify.require_no_answers(released, stubs, course.settings.seed)
    return release

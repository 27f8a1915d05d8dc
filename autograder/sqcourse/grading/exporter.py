"""Takes over `nbgrader autograde`, and the formgrader's button, for this course's assignments.

nbgrader hands each notebook's path to its exporter before it reads the file. That is early enough
to mend renamed, damaged and untidy work, which its preprocessors never get to see.
"""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.exporters import NotebookExporter
from nbgrader.converters.base import NbGraderException
from nbgrader.preprocessors import Execute
from nbgrader.utils import setenv

from sqcourse.course import Course, CourseError, files, notebooks, records, writer
from sqcourse.course.notebooks import Cell
from sqcourse.course.records import GRADED, GRADER_ERROR, UNREADABLE, Record
from sqcourse.grading import batch, kernel, marked, scoring
from sqcourse.isolation.doubts import doubts
from sqcourse.isolation.judging import KERNEL_UNPROTECTED, Grading
from sqkit.checking import mistakes
from sqkit.checking.kernel_engine import IN_PROCESS_SLACK, write_helpers
from sqkit.checking.verdicts import CheckResult
from sqkit.reading.assembling import Files
from sqkit.reading.states import states
from sqkit.reading.work import Unreadable


class GradingExporter(NotebookExporter):
    """Set as `Autograde.exporter_class`. Any other assignment takes nbgrader's usual path."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)  # type: ignore[no-untyped-call]
        self._converter = converter = options["parent"]
        folders = converter.coursedir
        try:
            self._course = course = Course.open(Path(folders.root))
            pattern = f"submitted/{folders.student_id}/{folders.assignment_id}"
            ours = [p for p in course.root.glob(pattern) if p.name in course.settings.schedules]
            for name in {path.name for path in ours}:
                writer.require_built(course, name)
                students = [
                    path.parent.name for path in ours if path.name == name and path.is_dir()
                ]
                self._enlist(name, students)
        except CourseError as problem:
            converter.log.error("%s", problem)
            raise NbGraderException(str(problem)) from None

    def _enlist(self, name: str, students: list[str]) -> None:
        """Have nbgrader visit every folder once, and not skip stale or half-finished results."""
        for student in students:
            folder = self._converter._format_source(name, student)
            self._converter.assignments[folder] = [str(Path(folder, f"{name}.ipynb"))]
        for student in batch.outdated(
            self._course, Grading.in_course(self._course, name), students
        ):
            files.remove(self._course.folder("autograded", student, name))

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        course, name = self._course, resources["nbgrader"]["assignment"]
        if name not in course.settings.schedules:
            return super().from_filename(filename, resources, **options)
        resources.update(output_extension=".ipynb")
        if self._converter._sanitizing:  # the first of nbgrader's two passes
            return notebooks.dumps([]), resources
        student, grading = resources["nbgrader"]["student"], Grading.in_course(course, name)
        found, digest = records.read_submission(course.folder("submitted", student, name))
        if grading.engine == "kernel":
            record, notebook = self._execute(
                found, grading, course.folder("autograded", student, name)
            )
        else:
            record, notebook = scoring.score_folder(found, grading)
        record.submission, record.grader = digest, grading.digest
        with course.writing():
            if change := writer.store(course, name, student, record, notebook):
                self.log.warning(
                    "The marks of %s changed, though the work did not: %s", student, change
                )
        for gap in record.unprotected if grading.engine != "kernel" else ():
            self.log.warning("Unprotected on this system: %s.", gap)
        if record.status != GRADED:
            raise CourseError(f"{student} has no mark ({record.status}): {record.message}")
        return notebook, resources

    def _execute(
        self, found: Files | Unreadable, grading: Grading, folder: Path
    ) -> tuple[Record, str | None]:
        """The kernel engine: nbgrader's own executor runs the work, then the hidden cells."""
        try:
            choice = scoring.choose_work(found, grading)
        except Unreadable as problem:
            return Record(UNREADABLE, str(problem), engine=grading.engine), None
        record = Record(GRADED, file=choice.work.name, engine=grading.engine)
        record.unprotected = KERNEL_UNPROTECTED
        assert not isinstance(found, Unreadable)
        written = scoring.annotate(record, choice, grading, found)
        cells = marked.assemble(choice.work, written, grading.assignment, runnable=True)
        files.remove(folder)  # a student's copy of the kit must not shadow the installed one
        folder.mkdir(parents=True)
        write_helpers(grading.assignment.equipped(choice.work).helpers, folder)
        notebook = nbformat.from_dict(notebooks.document(cells))  # type: ignore[no-untyped-call]
        seconds = int(3 * IN_PROCESS_SLACK * grading.limits.check_seconds) + 10
        try:
            with setenv(**{kernel.ROOT_VARIABLE: str(self._course.root)}):
                executor = Execute(parent=self._converter, timeout=seconds)
                executor.preprocess(notebook, {"metadata": {"path": str(folder)}})
            record.checks = _verdicts(notebook.cells, grading)
        except Exception as problem:
            record.status = GRADER_ERROR
            record.message = (
                f"The kernel did not finish the checks ({type(problem).__name__}). "
                f"`sqcourse grade {grading.name} --engine isolated` can mark this submission."
            )
            return record, None
        work, failing = choice.work, {check.task for check in record.checks if not check.passed}
        record.review, record.lacked = doubts(work, record.checks, lambda task: [])
        is_untidy = work.notes or work.problems
        crashed = any(check.mistake == mistakes.CRASH.name for check in record.checks)
        if failing and (
            is_untidy or crashed or any(s.differs for t in failing for s in states(work, t))
        ):
            # A kernel runs a notebook only as it stands, where `sqcourse grade` can do better.
            return scoring.score_folder(found, replace(grading, engine="isolated"))
        return record, notebooks.dumps(marked.with_verdicts(cells, record, grading.assignment))


def _verdicts(cells: list[Cell], grading: Grading) -> list[CheckResult]:
    """Only a check's own verdict earns marks. A cell that has none is an error, not a pass."""
    outputs = {cell["id"]: cell.get("outputs", []) for cell in cells}
    results = []
    for check in grading.assignment.hidden:
        shown = outputs[notebooks.hidden_cell(grading.name, check, False)["id"]]
        (verdict,) = (
            o["data"][kernel.VERDICT] for o in shown if kernel.VERDICT in o.get("data", {})
        )
        results.append(records.read_result(verdict))
    return results

"""Takes over `nbgrader generate_feedback`, and the formgrader's button, for our assignments."""

from __future__ import annotations

import weakref
from pathlib import Path
from typing import Any

from nbconvert.exporters import HTMLExporter
from nbgrader.converters.base import NbGraderException

from sqcourse.bridge.term import Term
from sqcourse.course import CourseError, files
from sqcourse.pages import feedback


class FeedbackExporter(HTMLExporter):
    """Set as `GenerateFeedback.exporter_class`. Any other assignment takes the usual path."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)  # type: ignore[no-untyped-call]
        converter = options["parent"]
        try:
            self._term = term = Term(Path(converter.coursedir.root))
            weakref.finalize(self, term.close)  # nbgrader does not say when it has finished
            ours = [p for p in map(Path, converter.assignments) if p.name in term.results.order]
            for name in {folder.name for folder in ours}:
                term.rules(name)
        except CourseError as problem:
            converter.log.error("%s", problem)
            raise NbGraderException(str(problem)) from None
        for folder in ours:  # nbgrader would skip a page that is there, however old its marks
            files.remove(term.course.folder("feedback", folder.parent.name, folder.name))

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        name, student = (resources["nbgrader"][key] for key in ("assignment", "student"))
        term = self._term
        if name not in term.results.order:
            return super().from_filename(filename, resources, **options)
        result = term.result(name, student)
        if result.score is None:
            raise CourseError(f"{student} has no mark ({result.status}): {result.message}")
        for member in term.results.team(name, student):  # nbgrader knows only who handed in
            other = term.result(name, member)
            if other.holder == student != member and other.score is not None:
                feedback.write_page(term, name, other)
        resources.update(output_extension=".html")
        return feedback.write_page(term, name, result), resources

"""Takes over `nbgrader generate_feedback`, and the formgrader's button, for our assignments."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from nbconvert.exporters import HTMLExporter
from nbgrader.converters.base import NbGraderException

from sqcourse.course import Course, CourseError, files, journal
from sqcourse.pages import feedback


class FeedbackExporter(HTMLExporter):
    """Set as `GenerateFeedback.exporter_class`. Any other assignment takes the usual path."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)  # type: ignore[no-untyped-call]
        converter = options["parent"]
        try:
            self._course = course = Course.open(Path(converter.coursedir.root))
            ours = [
                p for p in map(Path, converter.assignments) if p.name in course.settings.schedules
            ]
            self._standings = {}
            for name in {folder.name for folder in ours}:
                self._standings[name] = {
                    each.student.id: each for each in journal.settle(course, name)
                }
        except CourseError as problem:
            converter.log.error("%s", problem)
            raise NbGraderException(str(problem)) from None
        for folder in ours:  # nbgrader would skip a page that is there, however old its marks
            files.remove(course.folder("feedback", folder.parent.name, folder.name))

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        name, student = (resources["nbgrader"][key] for key in ("assignment", "student"))
        if name not in self._standings:
            return super().from_filename(filename, resources, **options)
        standing = self._standings[name][student]
        if standing.score is None:
            raise CourseError(f"{student} has no mark ({standing.status}): {standing.message}")
        for other in self._standings[name].values():  # nbgrader knows only who handed in
            if other.holder == student != other.student.id and other.score is not None:
                feedback.write_page(self._course, name, other)
        resources.update(output_extension=".html")
        return feedback.write_page(self._course, name, standing), resources

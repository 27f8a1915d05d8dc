"""Stores the built-in assignments' pictures, so that no course has to draw them: `make figures`."""

import tempfile
from pathlib import Path

from sqcourse.authoring import handout
from sqcourse.building.initial import init
from sqcourse.course import Course

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        init(Path(folder))
        course = Course.open(Path(folder))
        for assignment in map(course.assignment, course.settings.schedules):
            for path, drawing in handout.render(course, assignment).drawings.items():
                if not drawing.stored:
                    (assignment.source.folder / path).write_bytes(drawing.png)
                    print(f"Drew {assignment.name}/{path}")

"""The course as its instructor writes it: the folder, the settings and the assignments."""

from sqcourse.course.errors import CourseError
from sqcourse.course.folder import Course

__all__ = ["Course", "CourseError"]

"""The course and its marks: settings, assignments, the gradebook and what grading found."""

from sqcourse.course.errors import CourseError
from sqcourse.course.folder import Course

__all__ = ["Course", "CourseError"]

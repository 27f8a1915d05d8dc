"""The error that commands report without a traceback."""


class CourseError(Exception):
    """Something that the instructor can mend. The message names the cause and the remedy."""

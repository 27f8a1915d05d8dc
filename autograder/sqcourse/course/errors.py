"""The errors that commands report without a traceback."""

import difflib
from collections.abc import Collection


class CourseError(Exception):
    """Something that the instructor can mend. The message names the cause and the remedy."""


class Slip(CourseError):
    """A fault in an assignment's own files. It stops only what needs that assignment."""

    def __init__(self, place: str, message: str) -> None:
        super().__init__(place, message)

    def __str__(self) -> str:
        return ": ".join(self.args)


def nearest(name: str, known: Collection[str]) -> str:
    """A sentence that offers what a misspelt name could have been."""
    close = difflib.get_close_matches(name.lower(), known, n=1)
    if close:
        return f"Did you mean {close[0]}?"
    return f"Choose from {', '.join(known)}." if known else "There is none."

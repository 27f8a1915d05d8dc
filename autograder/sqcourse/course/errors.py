"""The errors that commands report without a traceback."""

import difflib
from collections.abc import Collection


class CourseError(Exception):
    """Something that the instructor can mend. The message names the cause and the remedy."""


class FileError(CourseError):
    """A fault in a file that the instructor wrote. It stops only what needs that file."""

    def __init__(self, place: str, message: str) -> None:
        super().__init__(place, message)

    def __str__(self) -> str:
        return ": ".join(self.args)


def nearest(name: str, known: Collection[str], or_list: bool = True) -> str:
    """A sentence that offers what a misspelt name could have been."""
    spellings = {each.lower(): each for each in sorted(known)}
    close = difflib.get_close_matches(name.lower(), spellings, n=1, cutoff=0.6 if or_list else 0.3)
    if close:
        return f"Did you mean {spellings[close[0]]}?"
    if not or_list:
        return ""
    return f"Choose from {', '.join(known)}." if known else "There is none."

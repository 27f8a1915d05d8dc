"""The vocabulary for writing checks. A check calls the student's function through an `Answer`."""

from sqkit.checking.declare import CORRECTNESS, QUERY_LIMITS, SAMPLE_USAGE, Check, Task, check
from sqkit.checking.host import Answer, Foreign
from sqkit.checking.verdicts import Failure, Mistake

__all__ = [
    "CORRECTNESS",
    "QUERY_LIMITS",
    "SAMPLE_USAGE",
    "Answer",
    "Check",
    "Failure",
    "Foreign",
    "Mistake",
    "Task",
    "check",
]

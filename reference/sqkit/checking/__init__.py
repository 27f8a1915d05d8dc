"""The vocabulary for writing checks. A check calls the student's function through an `Answer`.

The statistical tools are in the modules `usage`, `evidence`, `problems`, `estimators`, `probes`
and `adversaries`.
"""

from sqkit.checking.conversation import Answer, Foreign
from sqkit.checking.declare import CORRECTNESS, QUERY_LIMITS, SAMPLE_USAGE, Check, Task, check
from sqkit.checking.diagnosis import diagnosed, first_mistake, missed
from sqkit.checking.expect import expect_items, expect_number, expect_type, on, predictions
from sqkit.checking.own_types import Oracle
from sqkit.checking.ranges import Range, corners
from sqkit.checking.verdicts import Failure, Mistake, NumberLine

__all__ = [
    "CORRECTNESS",
    "QUERY_LIMITS",
    "SAMPLE_USAGE",
    "Answer",
    "Check",
    "Failure",
    "Foreign",
    "Mistake",
    "NumberLine",
    "Oracle",
    "Range",
    "Task",
    "check",
    "corners",
    "diagnosed",
    "expect_items",
    "expect_number",
    "expect_type",
    "first_mistake",
    "missed",
    "on",
    "predictions",
]

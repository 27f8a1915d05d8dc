"""Scoring source code directly, for tests."""

import sys
import textwrap
from dataclasses import replace

import pytest

from sqcourse.authoring import known_answers
from sqcourse.commands.score import summary
from sqcourse.course import catalogue
from sqcourse.isolation.judging import Grading, score_work

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")

MODEL = catalogue.load("conjunctions").model_source
FULL = {"significant_literals": 4, "harmful_literals": 4, "learn_conjunction": 8}


def grading(assignment="conjunctions", **changes):
    return replace(Grading.of(catalogue.load(assignment), "a test's seed"), **changes)


def score(extra="", assignment="conjunctions", **changes):
    """The record for the model answers followed by `extra`."""
    source = f"{catalogue.load(assignment).model_source}\n\n{textwrap.dedent(extra)}"
    return score_work(known_answers.as_work(assignment, source), grading(assignment, **changes))


def by_task(record):
    assert record.status == "graded", record.message
    return {task: fields["score"] for task, fields in summary(record, 0)["tasks"].items()}


def failures(record):
    return [check for check in record.checks if not check.passed]

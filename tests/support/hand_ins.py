"""Notebooks built cell by cell, and scored as `grade` would."""

import json
from dataclasses import replace

from sqcourse.course import Course
from sqcourse.grading.scoring import score_folder
from sqcourse.isolation.judging import Grading
from support.courses import cell

NAME = "conjunctions.ipynb"


def code(source, **more):
    return {"cell_type": "code", "metadata": {}, "source": source, "outputs": [], **more}


def text(source, **more):
    return {"cell_type": "markdown", "metadata": {}, "source": source, **more}


def after(notebook, cell_id, *cells):
    at = notebook["cells"].index(cell(notebook, cell_id)) + 1
    notebook["cells"][at:at] = cells
    return notebook


def as_bytes(content):
    content = json.dumps(content) if isinstance(content, dict) else content
    return content.encode() if isinstance(content, str) else content


def scored(course, files, **changes):
    """The record, and the notebook that a marker would see."""
    grading = replace(Grading.in_course(Course.open(course), "conjunctions"), **changes)
    record, marked = score_folder({n: as_bytes(each) for n, each in files.items()}, grading)
    return record, marked and json.loads(marked)

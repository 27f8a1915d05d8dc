"""Notebooks built cell by cell, and scored as `grade` would."""

import json
from dataclasses import replace

from sqcourse.bridge import term
from sqcourse.grading import batch
from sqcourse.grading.scoring import score_files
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


def grading_in(course, assignment="conjunctions"):
    with term.opened(course, dry_run=True) as opened:
        return batch.grading_of(opened, assignment)


def scored(course, files, **changes):
    """The verdict, and the notebook that a marker would see."""
    grading = replace(grading_in(course), **changes)
    found = score_files({name: as_bytes(each) for name, each in files.items()}, grading)
    return found.verdict, found.notebook and json.loads(found.notebook)

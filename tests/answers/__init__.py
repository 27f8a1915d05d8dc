"""Model-labelled student answers, in one file a task: `<assignment>/<task>.py`.

Each marked function is one answer. It is graded under its task's name, together with the file's
other statements and the model answers to the other tasks. Imports from `sqcourse_*` are left out.
"""


def right(function):
    """An answer that meets the printed contract, and so must earn full marks."""
    return function


def wrong(*, caught_by, mistake):
    """An answer that the hidden check `caught_by` must fail, with the hint named `mistake`.

    `mistake` is None where no hint names what is really wrong.
    """
    return right

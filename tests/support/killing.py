"""Runs a function in a forked process, which dies without warning at one of its writes."""

import os
import sqlite3
import sys
import traceback
import warnings

_KILLED, _FAILED = 9, 1
_CHANGES = ("os.rename", "os.remove", "os.rmdir", "os.mkdir", "os.chmod")


def killed_at(write, function):
    """Whether it got as far as that write, to a file or a database. The first is number 0."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # the child uses no thread
        child = os.fork()
    if not child:
        try:
            _die_at(write)
            function()
            os._exit(0)
        except BaseException:
            traceback.print_exc()
            os._exit(_FAILED)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status != _FAILED
    return status == _KILLED


def _die_at(write):
    left, connect, last = write, sqlite3.connect, ""

    def count():
        nonlocal left
        if (left := left - 1) < 0:
            os._exit(_KILLED)

    def audited(event, args):
        if event in _CHANGES or (event == "open" and args[2] & os.O_WRONLY):
            count()

    def traced(statement):
        """The gradebook's many rows are written in one transaction, so a run counts once."""
        nonlocal last
        start, last = last, statement.strip()[:18]
        if start != last and last.startswith(("INSERT INTO event", "INSERT INTO grade ", "COMMIT")):
            count()

    def connected(*args, **options):
        db = connect(*args, **options)
        db.set_trace_callback(traced)
        return db

    sqlite3.connect = connected
    sys.addaudithook(audited)

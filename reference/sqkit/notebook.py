"""What the notebook's own cells call: the self-checks and the experiments."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sqkit.checking.console import readable, spell_out
from sqkit.checking.declare import public_checks
from sqkit.checking.home import HomeJudge, is_optional
from sqkit.checking.kernel_engine import KernelEngine
from sqkit.checking.rules import GraderRules
from sqkit.checking.text import report, unchecked
from sqkit.checking.verdicts import CheckResult
from sqkit.checking.worker import CHECKING
from sqkit.reading.assembling import helpers_of
from sqkit.reading.choose import read_folder
from sqkit.reading.work import Unreadable, Work, of_cells


class ChecksFailed(AssertionError):
    """Some checks failed. Jupyter shows the message alone, with no traceback."""

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


def _is_being_graded(namespace: dict[str, Any]) -> bool:
    return CHECKING in namespace or os.environ.get("NBGRADER_EXECUTION") == "autograde"


def _session(namespace: dict[str, Any], task: str) -> Work:
    """What IPython has run so far, with the student's own modules."""
    history = namespace.get("_ih", [])
    cells = [{"cell_type": "code", "source": source} for source in history]
    work = of_cells("session", cells, [task], is_notebook=True)
    statements = [replace(s, place=f"the cell run as [{s.cell}]") for s in work.statements]
    work = replace(work, statements=statements)
    with suppress(Unreadable, OSError):
        work.helpers |= helpers_of(work, read_folder(Path(), depth=2) if history else {})
    return work


def self_check(assignment: str, task: str) -> None:
    """Run a task's public checks on the calling notebook's functions, and plot what they use."""
    namespace = sys._getframe(1).f_globals
    if _is_being_graded(namespace):
        return
    tasks, checks = public_checks(assignment, [task])
    chosen = [check.name for check in checks if check.task == task]
    if not chosen:
        print(unchecked(task))
        return
    if task not in namespace:
        raise ChecksFailed(f"{task} is not defined. Run the cell above, and keep that name in it.")
    rules = GraderRules.released()
    say = partial(print, file=sys.stdout, flush=True)  # during a check, sys.stdout is another
    judge = HomeJudge(KernelEngine(namespace, at_home=True), None, limits=rules.limits, say=say)
    results = judge.run_some(checks, chosen)
    if all(is_optional(result, tasks) for result in results):
        print(f"{task} is for extra credit, and is not written yet.")
        return
    passed = all(result.passed for result in results)
    if passed:
        print(readable(report(results)))
    declared = [each for each in tasks if each.name == task]
    warnings = rules.warnings(_session(namespace, task), declared) + rules.slow(judge.slowest)
    for warning in warnings + rules.differences(judge.deprecations):
        print(readable(warning))
    if "NBGRADER_EXECUTION" not in os.environ and find_spec("matplotlib"):
        _draw([result for result in results if result.passed == passed])
    if not passed:
        raise ChecksFailed(readable(report(results)))


def _draw(results: list[CheckResult]) -> None:
    from sqkit import plots

    for picture in [result.picture for result in results if result.picture][:1]:
        plots.show_number_line(picture)
    if sweeps := [sweep for result in results for sweep in result.sweeps]:
        plots.show_sweeps(sweeps)


def experiment(run: Callable[[], None]) -> Callable[[], None]:
    """Run the decorated function at once, unless the work is being imported, checked or graded."""
    namespace = getattr(run, "__globals__", {})
    wanted = namespace.get("__name__") == "__main__" and "NBGRADER_EXECUTION" not in os.environ
    if wanted and not _is_being_graded(namespace):
        spell_out()
        try:
            run()
        except NotImplementedError:
            print("This experiment runs your own code. Finish the tasks above, then run it again.")
    return run

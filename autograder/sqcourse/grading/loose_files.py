"""Scores a file that is in no course, where the files beside it may be other students'."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from sqcourse.grading.scoring import score_folder
from sqcourse.isolation.judging import Grading, score_work
from sqcourse.ledger.verdicts import UNREADABLE, Verdict
from sqkit.reading.assembling import helpers_of, run_paths, with_runs
from sqkit.reading.choose import is_clutter
from sqkit.reading.work import Unreadable, Work, parse_work, read_bytes

_MAX_HELPERS = 200


def score_path(path: Path, given: Collection[Path], grading: Grading) -> Verdict:
    """A folder is one student's submission. `given` are all the paths being scored."""
    if path.is_dir():
        return score_folder(path, grading)
    tasks = grading.assignment.task_names
    try:
        work = parse_work(path.name, read_bytes(path), tasks)
        text = "\n".join(cell["source"] for cell in work.cells)
        if work.is_notebook and not any(word in text for word in ("import *", "%run", *tasks)):
            raise Unreadable(f"{path.name} mentions no task of {grading.name}. Is it another file?")
        beside = _own_modules(work, path, given, grading)
        work = with_runs(work, beside)
        work.helpers = helpers_of(work, beside) | work.helpers
    except Unreadable as problem:
        return Verdict(UNREADABLE, str(problem))
    return score_work(work, grading)


def _own_modules(
    work: Work, path: Path, given: Collection[Path], grading: Grading
) -> dict[str, bytes]:
    """The modules beside `path` that it imports or runs, less any that is somebody's answer."""
    others = {each.resolve() for each in given}
    found: dict[str, bytes] = {}
    waiting = [work]
    seen: set[str] = set()
    while waiting and len(found) < _MAX_HELPERS:
        statements = waiting.pop().statements
        modules = {module for each in statements for module in each.modules}
        modules = (modules | {Path(each.runs).stem for each in statements if each.runs}) - seen
        seen |= modules
        for module in modules - {"sqref", "sqcourse"}:
            package = path.parent / module
            inside = package.glob("*.py") if (package / "__init__.py").exists() else ()
            for file in [*(path.parent / name for name in run_paths(module)[1:]), *inside]:
                name = file.relative_to(path.parent).as_posix()
                is_plain = file.is_file() and not file.is_symlink()
                if not is_plain or file.resolve() in others or is_clutter(name):
                    continue
                data = read_bytes(file)
                with suppress(Unreadable):  # an empty module is still a module
                    helper = parse_work(name, data, work.tasks)
                    # Only a notebook's own `<assignment>.py` may hold its answers.
                    if helper.answers and not (work.is_notebook and module == grading.name):
                        continue
                    waiting.append(helper)
                found[name] = data
    return found

"""Old import paths. Importing `sqcourse` or `sqkit` loads this, and they then resolve.

Stored `nbgrader_config.py` files, handouts and instructors' programs name them.
"""

from __future__ import annotations

import importlib
import re
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

# Each old path, as a pattern, with the module that it stands for. The first match counts.
MOVED = {
    r"sqcourse\.catalogue": "sqcourse.course.catalogue",
    r"sqcourse\.(cell_ids|errors|files|gradebook|late|notebooks)": r"sqcourse.course.\1",
    r"sqcourse\.(records|settings|standing)": r"sqcourse.course.\1",
    r"sqcourse\.audit": "sqcourse.grading.audit",
    r"sqcourse\.demo": "sqcourse.commands.sample_course",
    r"sqcourse\.known_answers": "sqcourse.authoring.known_answers",
    r"sqcourse\.building\.gradescope": "sqcourse.grading.gradescope_zip",
    r"sqcourse\.building\.(handout|model)": r"sqcourse.authoring.\1",
    r"sqcourse\.checks": "",
    r"sqcourse\.checks\.(\w+)": r"sqcourse_assignments.\1.hidden",
    r"sqcourse\.grading\.writer": "sqcourse.course.writer",
    r"sqcourse\.intake\.(plain|returns|uploads)": r"sqcourse.export.\1",
    r"sqcourse\.intake\.(people|rosters)": r"sqcourse.lms.\1",
    r"sqcourse\.intake\.sheets": "sqcourse.course.sheets",
    r"sqcourse\.intake\.columns": "sqcourse.lms.canvas",
    r"sqcourse\.intake\.worksheet": "sqcourse.lms.moodle.worksheet",
    r"sqcourse\.intake\.nbgrader_export": "sqcourse.export.nbgrader_plugin",
    r"sqcourse\.isolation\.runtime": "sqcourse.isolation.engine",
    r"sqcourse\.isolation\.worker": "sqcourse.isolation.serving",
    r"sqcourse\.pages\.exchange": "sqcourse.course.exchange",
    r"sqcourse\.pages\.prose": "sqcourse.authoring.typesetting",
    r"sqcourse\.pages\.rendering": "sqcourse.authoring.templating",
    r"sqkit\.checking\.examiner": "sqkit.checking.judge",
    r"sqkit\.checking\.guest": "sqkit.checking.worker",
    r"sqkit\.checking\.host": "sqkit.checking.conversation",
    r"sqkit\.checking\.local": "sqkit.checking.kernel_engine",
    r"sqkit\.selfchecks": "",
    r"sqkit\.selfchecks\.pac_search": "sqkit.dnf_search",
    r"sqkit\.selfchecks\.parities_probes": "sqcourse_assignments.parities.public.queries",
    r"sqkit\.selfchecks\.(unknown_noise|[a-z]+)": r"sqcourse_assignments.\1.public",
    r"sqkit\.selfchecks\.(unknown_noise|[a-z]+)_(\w+)": r"sqcourse_assignments.\1.public.\2",
}

# The names that classes had at those paths.
RENAMED = {
    "Conversation": "Host",
    "IsolatedEngine": "IsolatedRuntime",
    "Judge": "Examiner",
    "KernelEngine": "LocalRuntime",
    "Marks": "Entry",
    "Worker": "Guest",
}


def moved_to(path: str) -> str | None:
    """The module that an old path stands for. It is empty for a package that only holds others."""
    for old, new in MOVED.items():
        if found := re.fullmatch(old, path):
            return found.expand(new)
    return None


class _Finder:
    """Comes after Python's own finders, so a real module always wins."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        new = moved_to(name) if name.startswith(("sqcourse.", "sqkit.")) else None
        return None if new is None else ModuleSpec(name, self, is_package=not new)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if new := moved_to(module.__name__):
            names = vars(target := importlib.import_module(new))
            names.update({old: names[now] for now, old in RENAMED.items() if now in names})
            sys.modules[module.__name__] = target


sys.meta_path.append(_Finder())

"""The upgrade's changes to the folder: a copy first, and then new names and no old stores."""

from __future__ import annotations

import re
import shutil
from pathlib import Path

from sqcourse.course import files

BACKUP = "backups/before-2.0.0"

_REPLACED = ("results", "intake", "desk.db", "marking/*-wording.json")
_CHANGED = ("gradebook.db", "course.toml", "nbgrader_config.py", "templates")
_MOVED = {
    rb"sqcourse\.intake\.nbgrader_export": rb"sqcourse.export.nbgrader_plugin",
    rb"sqcourse_answers": rb"sqcourse.authoring",
    rb"sqkit\.selfchecks\.pac_search": rb"sqkit.dnf_search",
    rb"sqkit\.selfchecks\.parities_probes": rb"public.queries",
    rb"sqkit\.selfchecks\.(?:unknown_noise|(?!unknown)[a-z]+)_": rb"public.",
    rb"sqkit\.selfchecks\.\w+": rb"public",
    rb"sqkit\.checking\.examiner": rb"sqkit.checking.judge",
    rb"sqkit\.checking\.host": rb"sqkit.checking.conversation",
}
_FEEDBACK_HOOK = b"""
# `nbgrader generate_feedback` and the formgrader's button write the page of `sqcourse feedback`.
c.GenerateFeedback.exporter_class = "sqcourse.pages.nbgrader_exporter.FeedbackExporter"
"""


def back_up(root: Path) -> None:
    partial = root / "backups" / ".before.partial"
    files.remove(partial)
    partial.parent.mkdir(files.PRIVATE_FOLDER, exist_ok=True)
    partial.mkdir()
    for path in [path for pattern in (*_REPLACED, *_CHANGED) for path in root.glob(pattern)]:
        copy = partial / path.relative_to(root)
        copy.parent.mkdir(exist_ok=True)
        if path.is_dir():
            shutil.copytree(path, copy, symlinks=True)
        else:
            shutil.copy2(path, copy)
    files.replace_folder(partial, root / BACKUP)


def tidy(root: Path) -> None:
    """It is safe to repeat."""
    config = root / "nbgrader_config.py"
    written = [p for p in root.glob("templates/**/*") if p.suffix in (".j2", ".md", ".py")]
    for path in filter(Path.is_file, [config, *written]):
        text = before = path.read_bytes()
        for old, new in _MOVED.items():
            text = re.sub(old, new, text)
        if path == config and b"GenerateFeedback.exporter_class" not in text:
            text += _FEEDBACK_HOOK
        if text != before:
            files.write(path, text)
    for path in [path for pattern in _REPLACED for path in root.glob(pattern)]:
        if path.is_dir():
            files.remove(path)
        else:
            path.unlink()

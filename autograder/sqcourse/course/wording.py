"""What a release holds, so that grading can tell a student's own text and files from ours."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sqcourse.course.sources import HANDOUT, Source
from sqkit.reading.work import joined


@dataclass(frozen=True)
class Wording:
    """`lines` are the released notebook's if `is_exact`, and else the template's."""

    lines: frozenset[str] = frozenset()
    is_exact: bool = False
    files: frozenset[str] = frozenset()

    @classmethod
    def of(cls, source: Source, name: str, root: Path | None = None) -> Wording:
        with suppress(OSError, ValueError, KeyError, TypeError):
            if root:
                release = root / "release" / name
                cells = json.loads((release / f"{name}.ipynb").read_bytes())["cells"]
                text = "\n".join(joined(cell["source"]) for cell in cells)
                return cls(_lines(text), True, frozenset(path.name for path in release.rglob("*")))
        with suppress(OSError):
            return cls(_lines((source.folder / HANDOUT).read_text("utf-8-sig", "replace")))
        return cls()

    def is_ours(self, text: str) -> bool:
        """Whether a cell is for the most part the handout's."""
        lines = [line.strip() for line in text.splitlines()]
        ours = sum(len(line) for line in lines if line in self.lines)
        has_our_heading = not self.is_exact and text.startswith("#") and lines[0] in self.lines
        return has_our_heading or 2 * ours > sum(map(len, lines))


def _lines(text: str) -> frozenset[str]:
    return frozenset(line.strip() for line in text.splitlines()) - {""}

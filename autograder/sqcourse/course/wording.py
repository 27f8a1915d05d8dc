"""What a release holds, so that grading can tell a student's own text and files from ours."""

from __future__ import annotations

import base64
import hashlib
import json
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sqcourse.course import files
from sqcourse.course.sources import HANDOUT, Source
from sqkit.reading.work import SET_UP, joined

FORMAT = 1

INLINE = re.compile(r"data:(image/[\w+]+);base64,([A-Za-z0-9+/=]+)")


@dataclass(frozen=True)
class Wording:
    """`lines` are those of every release so far if `is_exact`, and else the template's."""

    lines: frozenset[str] = frozenset()
    is_exact: bool = False
    files: frozenset[str] = frozenset()

    @classmethod
    def of(cls, source: Source, name: str, root: Path | None = None) -> Wording:
        with suppress(OSError, ValueError, KeyError, TypeError):
            if root:
                release = root / "release" / name
                cells = json.loads((release / f"{name}.ipynb").read_bytes())["cells"]
                lines = _lines("\n".join(joined(cell["source"]) for cell in cells))
                earlier = (files.read_versioned(_history(root, name), FORMAT) or {}).get(
                    "lines", ()
                )
                names = frozenset(path.name for path in release.rglob("*"))
                return cls(lines.union(earlier), True, names)
        with suppress(OSError, ValueError):
            return cls(_lines((source.folder / HANDOUT).read_text("utf-8-sig", "replace")))
        return cls()

    def remember(self, root: Path, name: str) -> None:
        """Before a rebuild: students keep working in the notebook that they already have."""
        if self.is_exact:
            stored = {"format": FORMAT, "lines": sorted(self.lines)}
            files.write(_history(root, name), json.dumps(stored, indent=1))

    def is_ours(self, text: str) -> bool:
        """Whether a cell is for the most part the handout's."""
        lines = [line.strip() for line in text.splitlines()]
        ours = sum(len(line) for line in lines if line in self.lines)
        has_our_heading = not self.is_exact and text.startswith("#") and lines[0] in self.lines
        return has_our_heading or 2 * ours > sum(map(len, lines))


def picture_name(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _history(root: Path, name: str) -> Path:
    return root / "marking" / f"{name}-wording.json"


def _lines(text: str) -> frozenset[str]:
    """A picture inside a line is named by its content, as grading names it."""
    named = INLINE.sub(lambda url: f"attachment:{picture_name(base64.b64decode(url[2]))}", text)
    return frozenset(x.strip() for x in named.splitlines() if not x.startswith(SET_UP)) - {""}

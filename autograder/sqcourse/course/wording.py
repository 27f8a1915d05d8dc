"""What a release holds, so that grading can tell a student's own text and files from ours."""

from __future__ import annotations

import base64
import hashlib
import json
import re
from pathlib import Path

from msgspec import Struct

from sqcourse.course import files
from sqcourse.course.sources import HANDOUT, Source
from sqkit.reading.work import SET_UP, joined

INLINE = re.compile(r"data:(image/[\w+]+);base64,([A-Za-z0-9+/=]+)")


class Wording(Struct, frozen=True):
    """`lines` are those of every release so far if `is_exact`, and else the template's."""

    lines: frozenset[str] = frozenset()
    is_exact: bool = False
    files: frozenset[str] = frozenset()

    @classmethod
    def of_template(cls, source: Source) -> Wording:
        path = source.folder / HANDOUT
        return cls(_lines(files.read_text(path))) if path.is_file() else cls()

    def with_release(self, release: Path) -> Wording:
        """Students keep working in the notebook that they have, so earlier lines stay ours."""
        cells = json.loads((release / f"{release.name}.ipynb").read_bytes())["cells"]
        lines = _lines("\n".join(joined(cell["source"]) for cell in cells))
        return Wording(self.lines | lines, True, self.files | {p.name for p in release.rglob("*")})

    def is_ours(self, text: str) -> bool:
        """Whether a cell is for the most part the handout's."""
        lines = [line.strip() for line in text.splitlines()]
        ours = sum(len(line) for line in lines if line in self.lines)
        has_our_heading = not self.is_exact and text.startswith("#") and lines[0] in self.lines
        return has_our_heading or 2 * ours > sum(map(len, lines))


def picture_name(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _lines(text: str) -> frozenset[str]:
    """A picture inside a line is named by its content, as grading names it."""
    named = INLINE.sub(lambda url: f"attachment:{picture_name(base64.b64decode(url[2]))}", text)
    return frozenset(x.strip() for x in named.splitlines() if not x.startswith(SET_UP)) - {""}

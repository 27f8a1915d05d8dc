"""Draws a handout's figures, and the picture that each experiment gives with the model answers.

A stored picture names the code that drew it, so it is drawn again only when that changes.
"""

from __future__ import annotations

import io
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from sqcourse.authoring import model
from sqcourse.course import files
from sqcourse.course.assignment import Assignment, read_text
from sqcourse.course.errors import FileError
from sqcourse.course.sources import FIGURES, HANDOUT
from sqkit.checking.kernel_engine import write_helpers

SCRIPT = f"{FIGURES}/draw.py"
MAX_SECONDS = 300

_SAVE = """
import matplotlib.pyplot
assert matplotlib.pyplot.get_fignums(), "It draws no figure."
matplotlib.pyplot.gcf().savefig("drawn.png", dpi=125)
"""


@dataclass(frozen=True)
class Drawing:
    """The function `name` of `figures/draw.py`, or else the code of an `experiment`.

    A picture that is stored in one of `folders` is used if it is current.
    """

    assignment: Assignment
    name: str
    experiment: str
    folders: Iterable[Path]

    @property
    def path(self) -> str:
        return f"{FIGURES}/{self.name}.png"

    @cached_property
    def _code(self) -> dict[str, bytes]:
        assignment = self.assignment
        if self.experiment:
            script = f"{assignment.model_source}\n{model.imports(assignment)}\n{self.experiment}"
            return assignment.source.public | {"-draw.py": f"{script}\n{_SAVE}".encode()}
        script = read_text(assignment.source.folder / SCRIPT, f"a function {self.name}")
        public = assignment.source.public if "public" in script else {}
        return public | {"-draw.py": f"{script}\n{self.name}()\n{_SAVE}".encode()}

    @cached_property
    def stored(self) -> bytes | None:
        paths = (folder / self.path for folder in self.folders)
        pictures = (path.read_bytes() for path in paths if path.is_file())
        return next((png for png in pictures if files.digest(self._code).encode() in png), None)

    @cached_property
    def png(self) -> bytes:
        return self.stored or self._draw()

    def _draw(self) -> bytes:
        from PIL import Image, PngImagePlugin

        place = self.assignment.source.place(HANDOUT if self.experiment else SCRIPT)
        environment = os.environ | {"MPLBACKEND": "Agg", "PYTHONUTF8": "1"}
        environment.pop("NBGRADER_EXECUTION", None)
        with tempfile.TemporaryDirectory() as folder:
            write_helpers(self._code, Path(folder))
            try:
                subprocess.run(
                    [sys.executable, str(Path(folder, "-draw.py"))],
                    cwd=folder,
                    env=environment,
                    timeout=MAX_SECONDS,
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    check=True,
                    encoding="utf-8",
                )
            except subprocess.TimeoutExpired:
                raise FileError(place, f"{self.name} takes over {MAX_SECONDS} s to draw.") from None
            except subprocess.CalledProcessError as problem:
                cause = problem.stderr.strip().rpartition("\n")[2]
                raise FileError(place, f"{self.name} cannot be drawn. {cause}") from None
            with Image.open(Path(folder, "drawn.png")) as image:  # a palette saves two thirds
                small = image.convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE)
        note, png = PngImagePlugin.PngInfo(), io.BytesIO()
        note.add_text("Source", files.digest(self._code))
        small.save(png, "PNG", pnginfo=note, optimize=True)
        return png.getvalue()

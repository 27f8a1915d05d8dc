"""Finds the written proofs in a notebook, however its cells were copied, split or stripped.

A proof is all that a student put between its question and the handout's next part.
"""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from sqcourse.course import notebooks
from sqcourse.course.assignment import Assignment
from sqcourse.course.notebooks import Cell
from sqcourse.course.wording import Wording
from sqcourse.grading.pictures import Album
from sqkit.reading.work import Work

_OUR_ID = re.compile(r"(text|after|setup|example|answer|selfcheck|check)-[\w-]+|top")
_OUR_HEADING = re.compile(r"(?m)^### (Task: `\w+`|Proof: .*) \([\d.]+ points?[ \w]*\)\s*$")
_NO_PROOF = re.compile(rf"(?m)^\s*{notebooks.NO_PROOF}\s*$")
DEFINES = re.compile(r"\\(\w*command|def|let|DeclareMathOperator)\b")
_MAX_COMPARED = 200  # lines of one of the handout's cells


@dataclass(frozen=True)
class Piece:
    """What one cell gives to a proof. `is_whole` unless the rest of the cell is the handout's."""

    number: int
    kind: str
    text: str
    is_whole: bool

    @property
    def markdown(self) -> str:
        """Jupyter shows a raw cell or a code cell as it was typed."""
        if self.kind == "markdown":
            return self.text
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", self.text))])
        return f"{fence}\n{self.text}\n{fence}"


@dataclass
class Proofs:
    """`pieces` has each proof's cells, and `strays` the student's text under no question.

    `asked` are the proofs whose question or cell is still there. The numbers are of cells in
    `notebook`, except for the proofs that were `borrowed`.
    """

    album: Album
    notebook: Work | None = None
    pieces: dict[str, list[Piece]] = field(default_factory=dict)
    strays: list[Piece] = field(default_factory=list)
    borrowed: dict[str, str] = field(default_factory=dict)
    rivals: dict[str, str] = field(default_factory=dict)
    asked: set[str] = field(default_factory=set)

    @property
    def definitions(self) -> list[str]:
        """The cells outside the proofs that define macros, which the proofs may use."""
        taken = {piece.number for pieces in self.pieces.values() for piece in pieces}
        return [
            cell["source"][:20_000]
            for number, cell in enumerate(self.notebook.cells if self.notebook else ())
            if cell["cell_type"] == "markdown"
            and number not in taken
            and DEFINES.search(cell["source"])
        ][:10]

    @property
    def texts(self) -> dict[str, str]:
        """Blank proofs are left out."""
        texts = {
            name: "\n\n".join(p.markdown if p.kind == "code" else p.text for p in pieces if p.text)
            for name, pieces in self.pieces.items()
        }
        return {name: text for name, text in texts.items() if text}


def find(
    works: Sequence[Work], assignment: Assignment, wording: Wording, files: Mapping[str, bytes]
) -> Proofs:
    """The proofs of the notebook that has the most, and any that only another notebook has."""
    album = Album(files)
    found = [_in_notebook(work, assignment, wording, album) for work in works if work.is_notebook]
    best = max(found, key=lambda proofs: len(proofs.texts), default=Proofs(album))
    for other in found:
        assert other.notebook
        for name, text in other.texts.items():
            if name not in best.texts:
                best.pieces[name], best.borrowed[name] = other.pieces[name], other.notebook.name
            elif text not in best.texts[name]:
                best.rivals[name] = other.notebook.name
    return best


def _in_notebook(work: Work, assignment: Assignment, wording: Wording, album: Album) -> Proofs:
    found = Proofs(album, work, {proof.name: [] for proof in assignment.proofs})
    with_tasks = {each.cell for each in work.statements if each.binds & work.tasks}
    with_code, current = {each.cell for each in work.statements}, None
    for number, (cell, given) in enumerate(zip(work.cells, _ids(work.cells), strict=True)):
        kind = cell["cell_type"]
        text = album.text(cell, work.name) if kind == "markdown" else cell["source"]
        text = _NO_PROOF.sub("", text.replace("\r\n", "\n")).strip("\n").rstrip()
        asked = _question(text, given, assignment) if kind != "code" else None
        if asked:
            found.asked.add(asked)
        is_our_text = bool(_OUR_HEADING.search(text)) or wording.is_ours(text)
        has_heading = any(line in wording.lines for line in re.findall(r"(?m)^#+ .*\S", text))
        if given in found.pieces:
            current = given
            found.asked.add(given)
            found.pieces[current].append(Piece(number, kind, text, True))
        elif asked or _OUR_ID.fullmatch(given) or is_our_text:
            above, rest = _added(text, wording) if kind != "code" else ("", "")
            ends = given or kind == "code" or has_heading or _OUR_HEADING.search(text)
            if not (asked or ends or wording.is_exact):
                continue
            for part, name in (
                (above, current or asked),
                (rest, asked or (None if ends else current)),
            ):
                if part:
                    pieces = found.pieces[name] if name else found.strays
                    pieces.append(Piece(number, kind, part, False))
            current = asked or (None if ends else current)
        elif number in with_tasks or (number in with_code and not current) or not text:
            continue
        elif current:
            found.pieces[current].append(Piece(number, kind, text, kind != "code"))
            if output := album.displayed(cell, work.name):
                found.pieces[current].append(Piece(number, "markdown", output, False))
        elif kind != "code" and (wording.is_exact or any(_ids(work.cells[:3]))):
            found.strays.append(Piece(number, kind, text, True))
    return found


def _ids(cells: list[Cell]) -> Iterator[str]:
    """The id that each cell had in the release, or "". A copy of a cell has none.

    Colab moves ids into the metadata. Jupyter gives a copy a new id, and the old metadata.
    """
    own = [
        [each for each in (c.get("id"), c["metadata"].get("id")) if isinstance(each, str)]
        for c in cells
    ]
    graded = {notebooks.grade_id(cell) for cell in cells}
    ours = [
        next(
            (i for i in given if _OUR_ID.fullmatch(i) or i in graded or i.startswith("proof_")), ""
        )
        for given in own
    ]
    taken = set(ours)
    for cell, name in zip(cells, ours, strict=True):
        if not name and (kept := notebooks.grade_id(cell)) and kept not in taken:
            taken.add(name := kept)
        yield name


def _question(text: str, given: str, assignment: Assignment) -> str | None:
    for proof in assignment.proofs:
        if given == f"text-{proof.name}"[:64] or f"\n### Proof: {proof.title} (" in f"\n{text}":
            return proof.name
    return None


def _added(text: str, wording: Wording) -> tuple[str, str]:
    """What a student typed into a cell of ours: above our text, and after its start."""
    if not wording.is_exact:
        return "", ""
    lines = text.split("\n")
    kept = [_own_part(line, wording, n < _MAX_COMPARED) for n, line in enumerate(lines)]
    runs, length = {0: 0}, 0  # of our own text, by the line that starts each
    for number, (line, own) in enumerate(zip(lines, kept, strict=True)):
        if own != line:
            start = max(runs) if length else number
            runs[start] = length = length + len(line)
        elif _has_words(line):
            length = 0
    first = max(runs, key=runs.__getitem__)  # a student may quote a line of ours above it
    last = max((n for n, line in enumerate(lines) if kept[n] != line), default=-1)
    within = [line for line in kept[first : last + 1] if _has_words(line)]
    return "\n".join(kept[:first]).strip(), "\n".join(within + lines[last + 1 :]).strip()


def _has_words(line: str) -> bool:
    """A line such as $$ or --- could be anyone's."""
    return any(letter.isalnum() for letter in line)


def _own_part(line: str, wording: Wording, may_be_reworded: bool) -> str:
    """The handout may have been reworded since the student fetched it."""
    bare = line.strip()
    if not _has_words(bare):
        return line
    if bare in wording.lines or _OUR_HEADING.match(bare):
        return ""
    if starts := [ours for ours in wording.lines if len(ours) > 30 and bare.startswith(ours)]:
        return bare.removeprefix(max(starts, key=len)).strip()
    is_close = (
        may_be_reworded
        and len(bare) < 3000
        and difflib.get_close_matches(bare, wording.lines, 1, 0.8)
    )
    return "" if is_close else line

"""Says when a proof may be somewhere that the grader did not look. A person then marks it."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from sqcourse.course import submissions
from sqcourse.course.sources import FIGURES
from sqcourse.course.wording import Wording
from sqcourse.grading.proofs import DEFINES, Proofs
from sqkit.reading.choose import CAUSE_FILE
from sqkit.reading.work import Work

MAX_DOCUMENTS = 40
LEAST_STRAY = 40
"""Characters. A shorter remark under no question is not taken for a proof."""

_OURS = ("handout.html", "handout.pdf", "requirements.txt", "placeholder.ipynb", CAUSE_FILE)
_POINTS_AWAY = re.compile(
    r"(?i)\b(pdf|attach|photo|scan|separate (file|doc|sheet)|hand-?writ|paper|notes\b|appendix"
    r"|continued|bottom|the end\b|see (below|file|my))"
)


@dataclass(frozen=True)
class Misplaced:
    """`doubts` has a sentence for each proof. A marker may need the `documents` and `strays`."""

    doubts: dict[str, str]
    documents: list[str]
    strays: list[str]


def look(
    proofs: Proofs,
    names: Sequence[str],
    works: Sequence[Work],
    files: Mapping[str, bytes],
    wording: Wording,
) -> Misplaced:
    """`works` are the files that define a task."""
    read = {work.name for work in works} | proofs.album.shown
    found = [
        name
        for name, data in files.items()
        if name not in read and _is_document(name, data, wording)
    ]
    found += [w.name for w in works if not w.is_notebook and _speaks_of_proofs(w, wording)]
    found = found[:MAX_DOCUMENTS] if names else []
    strays = [piece for piece in proofs.strays if _could_be_a_proof(piece.text)]
    places = []
    if found:
        places.append(", ".join(found[:3]) + (" and more" if found[3:] else ""))
    if strays:
        numbers = ", ".join(str(piece.number + 1) for piece in strays[:5])
        places.append(f"cell {numbers}, under no question")
    doubts, texts = {}, proofs.texts

    def named(text: str) -> bool:
        return any(PurePosixPath(each).name.lower() in text.lower() for each in found)

    for name in names:
        text = texts.get(name, "")
        if name in proofs.rivals:
            doubts[name] = f"has another version in {proofs.rivals[name]}"
        elif proofs.notebook and not text and name not in proofs.asked:
            where = " or ".join([*places, "under another question"])
            doubts[name] = f"has lost its question, and may be {'in ' if places else ''}{where}"
        elif places and (
            not text or named(text) or _POINTS_AWAY.search(text.replace("attachment:", ""))
        ):
            doubts[name] = f"may be in {' or '.join(places)}"
        elif not proofs.notebook:
            doubts[name] = "may be in a notebook that was not handed in"
    documents = list(dict.fromkeys([*found, *proofs.rivals.values()]))
    return Misplaced(doubts, documents, [piece.text for piece in strays])


def _could_be_a_proof(text: str) -> bool:
    words = "".join(line for line in text.splitlines() if not DEFINES.search(line))
    return len(words) >= LEAST_STRAY or "attachment:" in text


def _is_document(name: str, data: bytes, wording: Wording) -> bool:
    path = PurePosixPath(name)
    if path.name in _OURS or path.name in wording.files or {FIGURES, "public"} & set(path.parts):
        return False
    if path.suffix.lower() == ".ipynb":
        return b'"markdown"' in data
    is_a_plot = path.suffix.lower() == ".png" and b"Matplotlib" in data[:500]
    return path.suffix.lower() in submissions.DOCUMENTS and not is_a_plot


def _speaks_of_proofs(script: Work, wording: Wording) -> bool:
    lines = script.cells[0]["source"].splitlines()
    return any(
        re.match(r"""(?i)(#|r?"{3}|r?'{3})[\W\d]*proof""", line)
        and line.strip() not in wording.lines
        for line in lines
    )

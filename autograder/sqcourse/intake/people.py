"""A person as one file describes them, and the comparison of names and making of ids."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, field
from datetime import datetime

from sqcourse.intake.entries import safe_name

ID, CANVAS, EMAIL = "id", "canvas", "email"

MAX_ID = 48
"""Characters. At four bytes each, a file named after the id still fits any file system."""


@dataclass
class Person:
    """`keys` say who this is: one value at most of each kind, such as id, canvas or email.

    `aliases` are other ids that the person may go by, such as a login. `participant` is Moodle's
    number, which holds for one assignment only. `wanted` is the id to give a new student.
    """

    wanted: str
    name: str = ""
    keys: dict[str, str] = field(default_factory=dict)
    aliases: list[str] = field(default_factory=list)
    participant: str = ""
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    handed_in: datetime | None = None


def moodle_key(assignment: str) -> str:
    return f"moodle/{assignment}"


def words(text: str) -> list[str]:
    """Without case, accents or punctuation, all of which an LMS may drop from a file's name."""
    plain = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+", "".join(c for c in plain if not unicodedata.combining(c)))


def squash(text: str) -> str:
    return "".join(words(text))


def spellings(name: str) -> set[str]:
    """A name as one word, starting from each of its own: Canvas writes Ada King as kingada."""
    parts = words(name)
    return {"".join(parts[n:] + parts[:n]) for n in range(len(parts))}


def could_be_same(one: str, other: str) -> bool:
    """Whether one name holds all of the other. A name that is not known could be anyone's."""
    return any(all(w in squash(b) for w in words(a)) for a, b in ((one, other), (other, one)))


def safe_id(text: str) -> str:
    """An id that is safe as a folder's name, in a glob and in a URL. Most are left as they are."""
    cleaned = re.sub(r"[^\w.@-]+", "-", unicodedata.normalize("NFC", text))
    return safe_name(cleaned.lstrip(".@-")[:MAX_ID].rstrip(".-") or "student")

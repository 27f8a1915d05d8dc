"""Numbers and lists, as every page and command writes them."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence


def number(value: float, places: int = 4) -> str:
    """A mark. An export has four places."""
    return f"{round(value, places) + 0:.4f}".rstrip("0").rstrip(".")


def counted(count: float, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{number(count)} {noun}s"


def tally(words: Iterable[str]) -> str:
    """Such as "3 graded, 1 not graded"."""
    return ", ".join(f"{n} {word.replace('_', ' ')}" for word, n in Counter(words).items())


def listing(groups: Mapping[str, Sequence[str]]) -> str:
    """Each group that has members, under its heading. Sentences get a line each."""
    text = ""
    for heading, members in groups.items():
        if not members:
            continue
        lines = members
        if not any(member.endswith(".") for member in members):
            joined = ", ".join(members)
            lines = textwrap.wrap(joined, 98, break_long_words=False, break_on_hyphens=False)
        text += f"{heading} ({len(members)}):\n" + "".join(f"  {line}\n" for line in lines)
    return text

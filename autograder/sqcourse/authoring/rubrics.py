"""Reads the items of a rubric from under a model proof."""

from __future__ import annotations

import re

_HEADING = re.compile(r"(?im)^(?:#+ *|\*\*)(?:\w+ )?(?:rubric|marking scheme)\b.*$")
_ITEM = re.compile(
    r"(?m)^ *(?:[-*+]|\d+\.) +\**([-−+]?\d+(?:[.,]\d+)?) *(%|points?|pts?)\** *[:.,–—-]?\** *"
    r"(\S.*(?:\n +(?![-*+] +\**[-−+]?\d)\S.*)*)\n?"
)


def without(text: str) -> str:
    """The model proof alone. An item with no heading above it goes too."""
    proof = _HEADING.split(text)[0]
    return re.sub(r"(?m)^ *[-*+] +\**-?[\d.]+%\**:.*\n?", "", proof).strip()


def split(text: str, points: float) -> tuple[str, list[tuple[str, float]]]:
    """The text without the items, and each item with its share. `points` are the author's own."""
    heading = _HEADING.search(text)
    if not heading:
        return text, []
    proof, rubric, items = text[: heading.start()], text[heading.end() :], []
    for amount, unit, words in _ITEM.findall(rubric):
        value = float(amount.replace(",", ".").replace("−", "-"))
        sentence = " ".join(words.split())
        sentence = re.sub(r"^[a-z]+(?=[ ,.])", lambda first: first[0].capitalize(), sentence)
        items.append((sentence, value / (100 if unit == "%" else points)))
    rest = _ITEM.sub("", rubric).strip()
    return (f"{proof}{heading[0]}\n\n{rest}" if rest else proof).strip(), items

"""Tells newer syntax from a typo, by the text, since an older Python can parse neither."""

from __future__ import annotations

import re

Version = tuple[int, ...]

# The text of an f-string, up to the inside of one of its fields.
_IN_A_FIELD = (
    r"""(?<![\w"'])(?i:r?f|fr)(["'])(?!\1\1)"""
    r"(?:(?!\1)[^{\n]|\{\{|\{(?!\{)(?:(?!\1)[^}\n]){0,200}\}){0,200}\{(?!\{)(?:(?!\1)[^}\n]){0,200}"
)
_FEATURES = [
    ((3, 11), "except*", r"(?m)^ *except *\*"),
    ((3, 12), "an f-string with its own quote or a \\ in braces", _IN_A_FIELD + r"(\1|\\).*\}"),
    ((3, 12), "a type parameter", r"(?m)^ *(def|class) +\w+\[|^ *type +\w+(\[.*\])? *="),
    ((3, 14), "except with no brackets", r"(?m)^ *except +[\w.]+ *,"),
    ((3, 14), "a t-string", r"""[=(,] *t["'][^"'\n]*\{"""),
]


def dotted(version: Version) -> str:
    return ".".join(map(str, version[:2]))


def too_new(source: str, version: Version) -> str:
    """A sentence on what in `source` needs a Python after `version`. Empty if nothing does."""
    for since, what, pattern in _FEATURES:
        if since > version[:2] and re.search(pattern, source):
            return f"It uses {what}, which needs Python {dotted(since)}, not {dotted(version)}."
    return ""

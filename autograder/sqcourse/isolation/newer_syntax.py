"""Tells newer syntax from a typo, by the text, since this Python can parse neither."""

import re
import sys

from sqkit.checking.rules import NEWER_F_STRING, dotted

_FEATURES = [
    ((3, 11), r"^except *\*"),
    ((3, 12), NEWER_F_STRING),
    ((3, 12), r"^(def|class) +\w+\[|^type +\w+(\[.*\])? *="),  # type parameters
    ((3, 14), r"^except +[\w.]+ *,"),
    ((3, 14), r"""[=(,] *t["'][^"'\n]*\{"""),  # t-strings
]


def needed(messages: str) -> str:
    """Such as "Python 3.12, not 3.11", if that explains a syntax error in these messages."""
    own = sys.version_info[:2]
    for line in re.findall(r"has a syntax error \(.*?\): (.*)", messages):
        for since, pattern in _FEATURES:
            if since > own and re.search(pattern, line):
                return f"Python {dotted(since)}, not {dotted(own)}"
    return ""

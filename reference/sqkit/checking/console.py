"""Text for a console or a file that lacks our symbols."""

import codecs
import io
import re
import sys
import unicodedata

_HANDLER = "sqkit.spelt"
_SPELT = {
    **{"✓": "PASS", "✗": "FAIL", "≤": "<=", "≥": ">=", "≠": "!=", "≈": "~", "±": "+/-", "∞": "inf"},
    **{"−": "-", "–": "-", "—": "-", "·": "*", "×": "*", "′": "'", "…": "...", "→": "->"},
    **{"∧": "&", "∨": "|", "¬": "~", "⊕": "^", "√": "sqrt", "⁄": "/", "∈": "in", "²": "^2"},
    **{"⁻": "^-", "“": '"', "”": '"', "‘": "'", "’": "'", "ℓ": "l", "∅": "{}"},
    **{"⌈": "ceil(", "⌉": ")", "⌊": "floor(", "⌋": ")", "Σ": "sum"},
}


def _spelt(letter: str) -> str:
    if letter.isascii() or letter in _SPELT:
        return _SPELT.get(letter, letter)
    name = unicodedata.name(letter, "")
    if name.startswith("GREEK"):
        return name.split()[-1].lower()
    parts = unicodedata.normalize("NFKD", letter)
    if parts != letter:
        return "".join(_spelt(part) for part in parts if not unicodedata.combining(part))
    return letter.encode("ascii", "backslashreplace").decode()


def _spell(problem: UnicodeError) -> tuple[str, int]:
    assert isinstance(problem, UnicodeEncodeError)
    return "".join(map(_spelt, problem.object[problem.start : problem.end])), problem.end


codecs.register_error(_HANDLER, _spell)


def readable(text: str) -> str:
    """As standard output can show it: ε may become epsilon, and ✓ PASS.

    Windows' old console takes any symbol, but its fonts draw both ✓ and ✗ as one box.
    """
    is_old = sys.platform == "win32" and isinstance(sys.stdout, io.TextIOWrapper)
    encoding = "ascii" if is_old else getattr(sys.stdout, "encoding", None) or "utf-8"
    if not "⁻".encode(encoding, "ignore"):
        text = re.sub("[⁻⁰¹²³⁴-⁹]+", lambda run: "^" + unicodedata.normalize("NFKD", run[0]), text)
    return text.encode(encoding, _HANDLER).decode(encoding)


def spell_out() -> None:
    """From now on, print spells what it cannot encode, and does not fail."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=_HANDLER)

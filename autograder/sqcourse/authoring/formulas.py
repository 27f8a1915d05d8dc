"""Finds the maths in Markdown as JupyterLab does, before other markup, and sets it as MathML."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate

from markupsafe import escape
from math_core import LatexError, LatexToMathML

from sqcourse.authoring.macros import Macros, TooLarge

MAX_FORMULA, MAX_DEPTH = 5000, 30
"""The typesetter recurses on the native stack, so a larger or deeper formula is shown as typed."""

DOLLAR = r"\\$"
"""How JupyterLab has a dollar sign written."""

_OPENS = re.compile(
    r"(?ms)^ *(?P<fence>`{3,}|~{3,})[^`\n]*\n.*?(?:^ *(?P=fence)|\Z)"
    r"|(?<!`)(?P<ticks>`{1,9})[^`\n][^\n]{0,500}?(?<!`)(?P=ticks)(?!`)"
    r"|(?P<reference>\\(?:eq)?ref\{[^{}\n]{1,100}\})"
    r"|(?P<opener>\$\$?|\\\\[(\[]|\\begin\{[A-Za-z]*\*?\})|\\\\?[$`]"
)
_INSIDE = re.compile(r"\\\\[)\]]|\\end\{[A-Za-z]*\*?\}|\\\\|\\[{}$]|\$\$?|[{}]|\n\s*\n")
_EMPTY_LAST_ROW = re.compile(r'<mtr><mtd(?: style="([^"]*)")?></mtd></mtr></mtable>')
_TAG = re.compile(r"<(/?)(\w+)[^>]*?(/?)>")
_BREAKS_AFTER = re.compile(r"(?:[=≤≥,+]|&[lg]t;)</mo>$")
_LEAST_PIECE = 12
_ALONE = re.compile(r"(?m)^ *\$\$ *$")


class BadFormula(Exception):
    """An author's formula, and why it cannot be typeset."""


@dataclass(frozen=True)
class Stretch:
    """`source` is the stretch of text from `start`, and `latex` what is between its delimiters."""

    start: int
    source: str
    latex: str
    display: bool


def find(text: str) -> Iterator[Stretch]:
    """Code holds no maths, and a blank line ends a formula that was never closed."""
    at = 0
    while found := _OPENS.search(text, at):
        at, opener = found.end(), found["opener"]
        if found[0] == DOLLAR:
            yield Stretch(found.start(), DOLLAR, "", display=False)
        if found["reference"]:
            yield Stretch(found.start(), found[0], found[0], display=False)
        if not opener:
            continue
        is_named = opener.startswith(r"\begin")
        closer = {r"\\(": r"\\)", r"\\[": r"\\]"}.get(opener, opener.replace("begin", "end", 1))
        line = text.rfind("\n", 0, found.start()) + 1
        at, is_closed = _closing(text, at, closer)
        # VS Code lets a display have blank lines, if each $$ has a line to itself.
        if not is_closed and _ALONE.match(text, line) and (end := _ALONE.search(text, at)):
            at, is_closed = text.index("$$", end.start()) + 2, True
        if is_closed:
            source = text[found.start() : at]
            latex = source if is_named else source[len(opener) : -len(closer)]
            if text.startswith(">", line):
                latex = re.sub(r"\n(?:> ?)+", "\n", latex)
            yield Stretch(found.start(), source, latex, opener not in ("$", r"\\("))


def _closing(text: str, at: int, closer: str) -> tuple[int, bool]:
    """Where to go on from, and whether that is just after `closer`."""
    depth, within_braces, end = 0, None, len(text)
    for found in _INSIDE.finditer(text, at):
        token = found[0]
        if token == closer or (token, closer) == ("$$", "$"):  # as in $a$$b$
            if not depth:
                return found.start() + len(closer), True
            within_braces = within_braces or found.start() + len(closer)
        elif token[0] == "\n":
            end = found.start()
            break
        depth = max(depth + (token == "{") - (token == "}"), 0)
    return within_braces or end, bool(within_braces)


class Formulas:
    """Sets one notebook's formulas in turn. If `strict`, one that cannot be set is an error."""

    def __init__(self, strict: bool = False) -> None:
        self._strict, self._macros = strict, Macros()

    def html(self, latex: str, display: bool) -> str:
        """MathML, or else the source."""
        try:
            expanded = self._macros.expanded(latex)
            lenient = r"\\" in expanded and not self._strict
            if display and r"\\" in re.sub(r"(?s)\\begin\{.*\\end\{", "", expanded):
                expanded = rf"\begin{{gathered}}{expanded}\end{{gathered}}"
            shown = _mathml(expanded, display, lenient)
        except (TooLarge, LatexError, UnicodeEncodeError) as problem:
            if self._strict:
                raise BadFormula(latex, str(problem) or "it is cut short, or too large") from None
            shown = f'<code class="source">{escape(latex)}</code>'
        return f'<span class="math {"block" if display else "inline"}">{shown}</span>'


@lru_cache(maxsize=4096)
def _mathml(latex: str, display: bool, lenient: bool) -> str:
    """If `lenient`, only an unknown command is shown as typed, which suits many rows of maths."""
    depth = max(accumulate((c == "{") - (c == "}") for c in latex), default=0)
    if len(latex) > MAX_FORMULA or depth > MAX_DEPTH:
        raise TooLarge
    mathml = _typesetter(lenient).convert_with_local_state(latex, displaystyle=display)
    mathml = _EMPTY_LAST_ROW.sub(_closing_rule, mathml)
    return mathml if display else "<wbr>".join(_pieces(mathml))


def _closing_rule(row: re.Match[str]) -> str:
    """LaTeX makes no row after the last line break, but it draws a rule that stands there."""
    return '<mtr class="rule"></mtr></mtable>' if "border-top" in (row[1] or "") else "</mtable>"


def _pieces(mathml: str) -> Iterator[str]:
    """A line can break only between formulas, so a long one is cut after a sign."""
    body = mathml.removeprefix("<math>").removesuffix("</math>")
    start = depth = symbols = 0
    for tag in _TAG.finditer(body):
        depth += 0 if tag[3] else -1 if tag[1] else 1
        symbols += bool(tag[1])
        is_sign = _BREAKS_AFTER.search(body, max(tag.start() - 4, 0), tag.end())
        if is_sign and not depth and symbols >= _LEAST_PIECE and tag.end() < len(body):
            # The empty row keeps the sign between two terms, where it has its spaces.
            yield f'<span class="piece"><math>{body[start : tag.end()]}<mrow></mrow></math></span>'
            start, symbols = tag.end(), 0
    yield f'<span class="piece"><math>{body[start:]}</math></span>'


@cache
def _typesetter(lenient: bool) -> LatexToMathML:
    return LatexToMathML(
        ignore_unknown_commands=lenient, allow_unreliable_rendering=True, max_expansions=100
    )

"""Typesets what students and markers wrote. None of it can add markup, a link or a request."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

MAX_CHARACTERS = 20_000
"""About ten pages. Longer text is shown as it was typed, so that it cannot slow the batch."""

MAX_FORMULA, MAX_DEPTH = 2000, 30
"""The typesetter recurses on the native stack, so a larger or deeper formula is shown as typed."""

_DEFINES = re.compile(r"\\([gex]?def|let|\w*command)(?![A-Za-z])")  # could expand past those limits


def proof(text: str, pictures: Mapping[str, str]) -> Markup:
    """A Markdown cell. `pictures` has a data URL for each `attachment:NAME` that it may show."""
    return _typeset(_parser(breaks=False), text, pictures)


def comment(text: str) -> Markup:
    """A marker's comment: Markdown, as the formgrader's box promises, with its line breaks."""
    return _typeset(_parser(breaks=True), text, {})


def hint(text: str) -> Markup:
    """Plain text, with `code` set as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def _typeset(parser: MarkdownIt, text: str, pictures: Mapping[str, str]) -> Markup:
    if len(text) > MAX_CHARACTERS:
        return Markup('<pre class="typed">{}</pre>').format(text)
    return Markup(parser.render(text, {"pictures": dict(pictures)}))


@lru_cache(maxsize=4096)
def _formula(latex: str, display: bool) -> str:
    depth = max(accumulate((c == "{") - (c == "}") for c in latex), default=0)
    if len(latex) <= MAX_FORMULA and depth <= MAX_DEPTH and not _DEFINES.search(latex):
        with suppress(LatexError, UnicodeEncodeError):
            return _typesetter().convert_with_local_state(latex, displaystyle=display)
    return f"<code>{escape(latex)}</code>"


@cache
def _typesetter() -> LatexToMathML:
    return LatexToMathML()


def _dollars(latex: str, options: dict[str, Any]) -> str:
    return _formula(latex, options["display_mode"])


def _picture(_: Any, tokens: Sequence[Token], at: int, __: Any, env: dict[str, Any]) -> str:
    # Each is shown once, so that repeating a large picture cannot swell the page.
    url = env["pictures"].pop(tokens[at].attrs["src"], None)
    label = escape(tokens[at].content)
    return f'<img src="{escape(url)}" alt="{label}">' if url else f"[picture: {label}]"


@cache
def _parser(breaks: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "breaks": breaks}).enable("table")
    parser.disable(["link", "autolink", "reference"])
    parser.use(dollarmath_plugin, allow_labels=False, double_inline=True, renderer=_dollars)
    parser.use(amsmath_plugin, renderer=lambda latex: _formula(latex, True))
    parser.add_render_rule("image", _picture)
    return parser

"""The one Markdown renderer. What students and markers write can add no markup, link or request."""

from __future__ import annotations

import base64
import mimetypes
import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache, partial
from itertools import accumulate
from typing import Any
from urllib.parse import unquote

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


class BadFormula(Exception):
    """An author's formula, and why it cannot be typeset."""


def authored(text: str, pictures: Mapping[str, bytes]) -> Markup:
    """A handout or a model proof. It may have links, and `pictures` are put inside the page."""
    urls = {
        name: f"data:{_picture_type(name)};base64,{base64.b64encode(data).decode()}"
        for name, data in pictures.items()
    }
    return Markup(_parser(trusted=True).render(text, {"pictures": urls}))


def _picture_type(name: str) -> str:
    return mimetypes.guess_type(name)[0] or "image/webp"  # which Python 3.10 does not know


def picture_links(text: str) -> list[str]:
    """Where each picture in an author's text is."""
    inline = (each for token in _parser(trusted=True).parse(text) for each in token.children or ())
    return [str(token.attrs["src"]) for token in inline if token.type == "image"]


def proof(text: str, pictures: Mapping[str, str]) -> Markup:
    """A Markdown cell. `pictures` has a data URL for each `attachment:NAME` that it may show."""
    return _typeset(_parser(), text, pictures)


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
def _formula(latex: str, display: bool, trusted: bool) -> str:
    """An author is told of a formula that cannot be typeset. Anyone else's is shown as typed."""
    depth = max(accumulate((c == "{") - (c == "}") for c in latex), default=0)
    if trusted or (len(latex) <= MAX_FORMULA and depth <= MAX_DEPTH and not _DEFINES.search(latex)):
        try:
            return _typesetter().convert_with_local_state(latex, displaystyle=display)
        except (LatexError, UnicodeEncodeError) as problem:
            if trusted:
                raise BadFormula(latex, str(problem)) from None
    return f"<code>{escape(latex)}</code>"


@cache
def _typesetter() -> LatexToMathML:
    return LatexToMathML()


@cache
def _parser(trusted: bool = False, breaks: bool = False) -> MarkdownIt:
    def dollars(latex: str, options: dict[str, Any]) -> str:
        return _formula(latex, options["display_mode"], trusted)

    def picture(_: Any, tokens: Sequence[Token], at: int, __: Any, env: dict[str, Any]) -> str:
        link, label, urls = (
            str(tokens[at].attrs["src"]),
            escape(tokens[at].content),
            env["pictures"],
        )
        # A student's is shown once, so that repeating a large picture cannot swell the page.
        url = urls.get(unquote(link), link) if trusted else urls.pop(link, None)
        return f'<img src="{escape(url)}" alt="{label}">' if url else f"[picture: {label}]"

    parser = MarkdownIt("commonmark", {"html": False, "breaks": breaks}).enable("table")
    parser.disable([] if trusted else ["link", "autolink", "reference"])
    parser.use(dollarmath_plugin, allow_labels=trusted, double_inline=True, renderer=dollars)
    parser.use(amsmath_plugin, renderer=partial(_formula, display=True, trusted=trusted))
    parser.add_render_rule("image", picture)
    return parser

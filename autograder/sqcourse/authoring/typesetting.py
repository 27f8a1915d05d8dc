"""The one Markdown renderer. What students and markers write can add no script and no request."""

from __future__ import annotations

import base64
import html
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any
from urllib.parse import unquote

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from sqcourse.authoring import formulas
from sqcourse.authoring.formulas import Formulas, Stretch
from sqcourse.course.submissions import picture_type

MAX_CHARACTERS = 60_000
"""About thirty pages, in one cell. More is shown as it was typed, so as not to slow the batch."""

MAX_REPEATS = 3
"""Of one picture, so that repeating a large one cannot swell the page."""

_TAGS = """a abbr b big blockquote br caption center cite code dd del details div dl dt em font h1
    h2 h3 h4 h5 h6 hr i img ins kbd li mark ol p pre q s small span strike strong sub summary sup
    table tbody td tfoot th thead tr tt u ul var"""
_ATTRIBUTES = {
    "*": {"style", "align", "title"},
    "a": {"href"},
    "font": {"color"},
    "ol": {"start", "type"},
    "img": {"src", "alt", "width", "height"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan"},
}
_STYLES = "color background-color text-align text-decoration font-weight font-style width max-width"
_VALUE = r"""(?:"[^"<]{0,2000}"|'[^'<]{0,2000}'|[^\s"'<>]{1,2000})"""
_KNOWN_TAG = (
    rf"(?i)(</?(?:{'|'.join(_TAGS.split())})(?:\s+(?:(?!on)[\w-]+\s*=\s*{_VALUE}|open))*\s*/?>)"
)

# A formula's place while the Markdown is read: letters to it, and in no student's text.
_LEFT, _RIGHT = "\ua6e0", "\ua6e1"
_PLACE = re.compile(rf"{_LEFT}(\d+){_RIGHT}")
_TAG_OR_PLACE = re.compile(rf'<(/?)(\w+)((?:[^">]|"[^"]*")*)>|{_PLACE.pattern}')
_PUNCTUATED = re.compile(rf'<(?:[^">]|"[^"]*")*>|{_PLACE.pattern}[.,;:?)]+')
_UNSAFE = re.compile(rf"[{_LEFT}{_RIGHT}\ud800-\udfff]")


def authored(text: str, pictures: Mapping[str, bytes], maths: Formulas | None = None) -> Markup:
    """A handout or a model proof, with `pictures` put inside the page. Raises `BadFormula`."""
    urls = {name: data_url(picture_type(name), data) for name, data in pictures.items()}
    lifted, found = _lift(text)
    page = _parser().render(lifted)
    return _restore(
        page, found, maths or Formulas(strict=True), lambda link: urls.get(unquote(link), link)
    )


def data_url(kind: str, picture: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(picture).decode()}"


def picture_links(text: str) -> list[str]:
    """Where each picture in an author's text is."""
    inline = (each for token in _parser().parse(_lift(text)[0]) for each in token.children or ())
    return [str(token.attrs["src"]) for token in inline if token.type == "image"]


def notebook(
    proofs: Mapping[str, Sequence[str]],
    pictures: Mapping[str, Mapping[str, str]],
    definitions: Iterable[str] = (),
) -> dict[str, Markup]:
    """Each proof's cells. `definitions` are the notebook's other cells that define macros."""
    maths = Formulas()
    for cell in definitions:
        proof(cell, {}, maths)
    return {
        name: Markup("\n").join(proof(cell, pictures.get(name, {}), maths) for cell in cells)
        for name, cells in proofs.items()
    }


def proof(text: str, pictures: Mapping[str, str], maths: Formulas | None = None) -> Markup:
    """A Markdown cell. `pictures` has a data URL for each `attachment:NAME` that it may show."""
    return _typeset(_parser(with_html=True), text, pictures, maths or Formulas())


def comment(text: str) -> Markup:
    """A marker's comment: Markdown, as the formgrader's box promises, with its line breaks."""
    return _typeset(_parser(breaks=True), text, {}, Formulas())


def hint(text: str) -> Markup:
    """Plain text, with `code` set as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def _typeset(parser: MarkdownIt, text: str, pictures: Mapping[str, str], maths: Formulas) -> Markup:
    shown = Counter[str]()

    def picture(link: str) -> str | None:
        shown[link] += 1
        return pictures.get(link) if shown[link] <= MAX_REPEATS else None

    if len(text) > MAX_CHARACTERS:
        typed = Markup('<pre class="typed">{}</pre>').format(text)
        urls = (url for link, url in pictures.items() if link in text)
        return typed + Markup().join(Markup('<img src="{}" alt="">').format(url) for url in urls)
    lifted, found = _lift(text)
    notes: dict[str, Any] = {}
    page = _restore(_cleaner().clean(parser.render(lifted, notes)), found, maths, picture)
    # Markdown takes a line such as "[1]: Kearns" to define a link, and would show nothing.
    lines, unused = lifted.split("\n"), []
    for label, reference in notes.get("references", {}).items():
        if lifted.upper().count(f"[{label}]") < 2:
            unused += lines[slice(*reference["map"])]
    left_out = Markup().join(Markup("<p>{}</p>").format(line) for line in unused)
    return page + _restore(left_out, found, maths, picture)


def _lift(text: str) -> tuple[str, list[Stretch]]:
    text = _UNSAFE.sub("\ufffd", text.replace("\r\n", "\n"))
    found, parts, at = list(formulas.find(text)), [], 0
    for number, formula in enumerate(found):
        parts += [text[at : formula.start], f"{_LEFT}{number}{_RIGHT}"]
        at = formula.start + len(formula.source)
    return "".join([*parts, text[at:]]), found


def _restore(
    page: str, found: list[Stretch], maths: Formulas, picture: Callable[[str], str | None]
) -> Markup:
    """Put in the formulas and the pictures. Inside code or a tag, a formula is its source."""
    in_code = 0

    def source(place: re.Match[str]) -> str:
        number = int(place[1][:9])
        return str(escape(found[number].source)) if number < len(found) else ""

    def unbroken(part: re.Match[str]) -> str:
        """No line should start with the full stop after a formula."""
        number = int(part[1][:9]) if part[1] else len(found)
        is_inline = number < len(found) and not found[number].display
        return f'<span class="unbroken">{part[0]}</span>' if is_inline else part[0]

    def filled(part: re.Match[str]) -> str:
        nonlocal in_code
        closes, tag, attributes, number = part.groups()
        if tag == "img":
            given = dict(re.findall(r'(\w+)="([^"]*)"', _PLACE.sub(source, attributes)))
            link = given.pop("src", "")
            if url := picture(html.unescape(link)):
                others = "".join(f' {name}="{value}"' for name, value in given.items())
                return f'<img src="{escape(url)}"{others}>'
            about = ", ".join(filter(None, [given.get("alt"), link[:200]]))
            return f"[picture not shown: {escape(html.unescape(about))}]"
        if tag in ("code", "pre"):
            in_code += -1 if closes else 1
        if tag or in_code > 0 or int(number[:9]) >= len(found):
            return _PLACE.sub(source, part[0])
        formula = found[int(number[:9])]
        return (
            "$" if formula.source == formulas.DOLLAR else maths.html(formula.latex, formula.display)
        )

    page = _PUNCTUATED.sub(unbroken, str(page))
    return Markup(_TAG_OR_PLACE.sub(filled, page))


@cache
def _cleaner() -> nh3.Cleaner:
    def kept(tag: str, name: str, value: str) -> str | None:
        is_dead_link = name == "href" and not re.match(r"(?i)https?://|mailto:", value)
        return None if is_dead_link else value

    return nh3.Cleaner(
        tags=set(_TAGS.split()),
        attributes=_ATTRIBUTES,
        attribute_filter=kept,
        url_schemes={"http", "https", "mailto", "attachment"},
        filter_style_properties=set(_STYLES.split()),
        set_tag_attribute_values={"details": {"open": ""}},
    )


@cache
def _parser(with_html: bool = False, breaks: bool = False) -> MarkdownIt:
    def markup(_: Any, tokens: Sequence[Token], at: int, *__: Any) -> str:
        """A browser would hide a tag that it does not know, as in "a<b and c>d"."""
        parts = re.split(_KNOWN_TAG, tokens[at].content)
        return "".join(part if n % 2 else part.replace("<", "&lt;") for n, part in enumerate(parts))

    options = {"html": with_html, "breaks": breaks, "maxNesting": 100}
    parser = MarkdownIt("commonmark", options).enable(["table", "strikethrough"])
    parser.add_render_rule("html_inline", markup)
    parser.add_render_rule("html_block", markup)
    return parser

"""An answer as the page shows it, with what a pair shares marked. Proofs are typeset."""

from __future__ import annotations

import re
from itertools import groupby

from markupsafe import Markup

from sqcourse.authoring import formulas, typesetting
from sqcourse.similarity.traits import Response
from sqcourse.similarity.weighing import Overlap

_FEW, _ONLY = 1, 2
_TAGS = {_FEW: '<mark class="few">', _ONLY: "<mark>"}

# Where a mark opens and closes while the Markdown is read.
_OPENS, _CLOSES = {_FEW: "\ue000", _ONLY: "\ue001"}, "\ue002"
_PLACES = re.compile("[\ue000-\ue002]")
_MARKUP_OR_WORD = re.compile(r"</?\w+(?: [^<>]*)?/?>|\]\([^)]*\)|&#?\w+;|\\\w+|([^\W\d_]+)")


def _levels(response: Response, match: Overlap) -> bytearray:
    """For each character, whether only the pair has it, or few others, or else 0."""
    levels = bytearray(len(response.text))
    shared = [trait for trait in response.traits() if trait.key in match.others]
    for level, start, end in sorted(
        (_FEW if match.others[t.key] else _ONLY, t.start, t.end) for t in shared
    ):
        levels[start:end] = bytes([level]) * (end - start)
    return levels


def code(response: Response, match: Overlap) -> Markup:
    pieces = []
    for level, run in groupby(zip(_levels(response, match), response.text, strict=True), _first):
        text = "".join(character for _, character in run)
        pieces.append(Markup(f"{_TAGS[level]}{{}}</mark>").format(text) if level else text)
    return Markup('<pre class="typed">{}</pre>').format(Markup().join(pieces))


def _first(pair: tuple[int, str]) -> int:
    return pair[0]


def proof(response: Response, match: Overlap) -> Markup:
    """Each word and each formula is marked whole, so that no mark cuts through markup."""
    text, levels = _PLACES.sub("\ufffd", response.text), _levels(response, match)
    units, prose = [], text
    for formula in formulas.find(text):
        start, end = formula.start, formula.start + len(formula.source)
        units.append((start, end))
        prose = prose[:start] + " " * (end - start) + prose[end:]
    units += [word.span() for word in _MARKUP_OR_WORD.finditer(prose) if word[1]]
    for start, end in sorted(units, reverse=True):
        if level := sorted(levels[start:end])[(end - start) // 2]:
            text = f"{text[:start]}{_OPENS[level]}{text[start:end]}{_CLOSES}{text[end:]}"
    for opener in _OPENS.values():
        words = re.compile(f"({opener}[^{_CLOSES}]*){_CLOSES}([,.;:]? ){opener}")
        while words.search(text):
            text = words.sub(r"\1\2", text)
    tags = {ord(_OPENS[level]): tag for level, tag in _TAGS.items()} | {ord(_CLOSES): "</mark>"}
    pieces = re.split(r"(<[^>]*>)", typesetting.proof(text, {}))
    html = (_PLACES.sub("", p) if p.startswith("<") else str(p).translate(tags) for p in pieces)
    return Markup(f'<div class="written">{"".join(html)}</div>')

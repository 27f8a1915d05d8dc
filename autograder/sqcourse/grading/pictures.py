"""Gathers the pictures that a student's cell shows, however an editor has saved them."""

from __future__ import annotations

import base64
import binascii
import html
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from sqcourse.course.submissions import PICTURES, picture_type
from sqcourse.course.wording import INLINE, picture_name
from sqkit.reading.assembling import file_named
from sqkit.reading.work import joined

Bundle = dict[str, str]
"""A picture as a notebook holds it: its type, and its bytes in base 64."""

# Each group is where a picture is: in Markdown's two forms, or in HTML.
_PLACE = re.compile(
    r"""!\[(?:[^\[\]]|\[[^\[\]]{0,99}\]){0,300}\]"""
    r"""\( *(?:<([^<>\n]+)>|((?:[^()"\n]|\([^()\n]{0,20}\)){1,300}?)(?= *[")]))"""
    r"""|^ {0,3}\[[^\]\n]{1,200}\]: *(\S+)"""
    r"""|\bsrc *= *(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'>]+))""",
    re.MULTILINE | re.IGNORECASE,
)
_ATTACHED = re.compile(r"attachment:([0-9a-f]{16})")


@dataclass
class Album:
    """Pictures named by their content, so that two cells' `image.png` stay two.

    `shown` has the files of the submission that some cell shows.
    """

    files: Mapping[str, bytes]
    pictures: dict[str, Bundle] = field(default_factory=dict)
    shown: set[str] = field(default_factory=set)

    def text(self, cell: Mapping[str, Any], notebook: str) -> str:
        """The cell's source, with each picture that can be found as `attachment:NAME`."""
        attached = cell["attachments"] if isinstance(cell.get("attachments"), dict) else {}

        def link(found: re.Match[str]) -> str:
            group = found.lastindex or 0
            start, end = (at - found.start() for at in found.span(group))
            name = self._find(found[group].strip(), attached, notebook)
            return found[0][:start] + name + found[0][end:] if name else found[0]

        source = INLINE.sub(lambda url: self._keep(url[1], url[2]) or url[0], cell["source"])
        return _PLACE.sub(link, source)

    def displayed(self, cell: Mapping[str, Any], notebook: str) -> str:
        """Markdown for the pictures and the maths that a code cell has as its saved output."""
        shown = []
        for bundle in cell.get("displayed", []):
            kept = (self._keep(kind, joined(data)) for kind, data in bundle.items())
            text = joined(bundle.get("text/markdown") or bundle.get("text/latex"))
            if name := next(filter(None, kept), ""):
                shown.append(f"![output]({name})")
            elif text:
                shown.append(self.text({"source": text}, notebook))
        return "\n\n".join(shown)

    def in_text(self, text: str) -> dict[str, Bundle]:
        return {n: self.pictures[n] for n in _ATTACHED.findall(text) if n in self.pictures}

    def _find(self, place: str, attached: Mapping[str, Any], notebook: str) -> str:
        for name in dict.fromkeys([place, unquote(html.unescape(place))]):
            bundle = attached.get(name.removeprefix("attachment:"))
            if name.startswith("attachment:") and isinstance(bundle, dict):
                kept = (self._keep(kind, joined(data)) for kind, data in bundle.items())
                return next(filter(None, kept), "")
            kind = picture_type(name)
            if kind and "://" not in name and (file := file_named([name], notebook, self.files)):
                self.shown.add(file)
                return self._keep(kind, base64.b64encode(self.files[file]).decode())
        return ""

    def _keep(self, kind: str, data: str) -> str:
        if kind not in PICTURES.values():
            return ""
        try:
            is_text = data.lstrip().startswith("<")  # a notebook may hold SVG as it is
            content = data.encode() if is_text else base64.b64decode(data)
        except (binascii.Error, ValueError):
            return ""
        name = picture_name(content)
        self.pictures[name] = {kind: base64.b64encode(content).decode()}
        return f"attachment:{name}"

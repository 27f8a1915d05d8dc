"""Puts the maths font inside a page, so that no formula depends on the reader's device.

The font is cut in two, since most pages need only the common part. To cut it again, install brotli
and run `python -m sqcourse.authoring.maths_font latinmodern-math.otf`.
"""

from __future__ import annotations

import base64
import re
import sys
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent / "fonts"

# Latin and Greek, upright and italic; script and double-struck capitals; the usual signs.
_COMMON = (
    " -\u00ff\u0237\u02c6-\u03f6\u2000-\u214f\u2190-\u2195\u21a6\u21d0-\u21d4\u2200-\u2229"
    "\u222a\u222b\u2234-\u223c\u2243-\u2248\u2260-\u226b\u2282-\u2289\u2295-\u2297\u22a4\u22a5"
    "\u22c0-\u22c6\u22ef\u2308-\u230b\u23de\u23df\u25a0\u25a1\u27e8\u27e9\u27f5-\u27fa\ufe00\ufe01"
    "\U0001d434-\U0001d467\U0001d49c-\U0001d4b5\U0001d538-\U0001d550\U0001d6e2-\U0001d71b\\s"
)
_RARE = re.compile(f"[^{_COMMON}]")
_PRIMES = (0x2032, 0x2033, 0x2034)
_FORMULA = re.compile(r"(?s)<math[ >].*?</math>")


def embedded(page: str) -> str:
    """`page`, with the parts of the font that its formulas need."""
    if not (formulas := _FORMULA.findall(page)):
        return page
    style = faces(is_whole=any(map(_RARE.search, formulas)))
    return page.replace("</head>", f"<style>{style}</style>\n</head>", 1)


@cache
def faces(is_whole: bool = True) -> str:
    rules = []
    for part in ("common", "rare") if is_whole else ("common",):
        data = base64.b64encode((FOLDER / f"{part}.woff2").read_bytes()).decode()
        source = f"url(data:font/woff2;base64,{data})"
        rules.append(f'@font-face {{ font-family: "Course Math {part}"; src: {source}; }}')
    return "\n".join(rules)


def cut(original: Path) -> None:
    """The font's licence asks that a changed copy has another name."""
    from fontTools import subset, ttLib

    for part in ("common", "rare"):
        font = ttLib.TTFont(original)
        # A prime is always set as a script, for which it has another glyph.
        primes = {c: f"{font.getBestCmap()[c]}.st" for c in _PRIMES}
        for table in font["cmap"].tables:
            if table.isUnicode():
                table.cmap |= primes
        kept = [c for c in font.getBestCmap() if bool(_RARE.match(chr(c))) == (part == "rare")]
        cutter = subset.Subsetter(subset.Options(hinting=False, layout_features=["dtls"]))
        cutter.populate(unicodes=kept)
        cutter.subset(font)
        for record in font["name"].names:
            if record.nameID in (1, 3, 4, 6):
                record.string = f"CourseMath-{part}"
        font["CFF "].cff.fontNames[0] = f"CourseMath-{part}"
        font.flavor = "woff2"
        font.save(FOLDER / f"{part}.woff2")


if __name__ == "__main__":
    cut(Path(sys.argv[1]))

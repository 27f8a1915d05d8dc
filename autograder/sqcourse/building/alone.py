"""Puts the kit and the pictures inside a notebook, so that it runs with no file beside it."""

from __future__ import annotations

import base64
import io
import json
import re
import zipfile
import zlib
from codecs import BOM_UTF8
from collections.abc import Callable, Mapping
from urllib.parse import unquote

from sqcourse.authoring.handout import Handout
from sqcourse.authoring.typesetting import data_url
from sqcourse.course import notebooks
from sqcourse.course.notebooks import Cell
from sqcourse.course.submissions import picture_type
from sqkit.checking import rules
from sqkit.reading.work import SET_UP

MAX_BYTES = 2_000_000
"""Of the packed kit, and of the pictures. An editor is slow with more in one notebook."""

# A kit in the folder comes first, so that an instructor can mend it under a notebook in use.
_UNPACK = """ it unpacks the course's kit, unless that is in this folder.
import atexit, base64, io, pathlib, shutil, sys, tempfile, zipfile, zlib
assert sys.version_info >= (3, 10), 'This notebook needs Python 3.10 or later.'
rules = pathlib.Path({file!r})
if not (rules.is_file() and {ours!r} in rules.read_text() and any(pathlib.Path().glob('public*'))):
    folder = tempfile.mkdtemp(prefix='sqkit-')
    atexit.register(shutil.rmtree, folder, True)
    zipfile.ZipFile(io.BytesIO(zlib.decompress(base64.b64decode(KIT)))).extractall(folder)
    sys.path.insert(0, folder)
"""
_REMINDER = """from importlib.util import find_spec

assert find_spec("public"), "Run the cell above first. It is folded, and unpacks the course's kit."

"""
_FOLDED = {"jupyter": {"source_hidden": True}, "cellView": "form"}  # the second is Colab's
_LINK = re.compile(r"(?m)(?:(?<=\]\()|(?<=\]: ))(?:<([^<>\n]+)>|([^\s()]+))")


def self_contained(
    cells: list[Cell], handout: Handout, kit: Mapping[str, bytes], say: Callable[[str], None]
) -> list[Cell]:
    """`say` is told of anything that is too large to go in."""
    texts = (cell["source"] for cell in cells if _is_prose(cell))
    pictures, packed = handout.pictures(texts), _packed(kit)
    if sum(map(len, pictures.values())) > MAX_BYTES:
        say(f"The pictures hold over {MAX_BYTES // 10**6} MB, so the notebook needs their files.")
        pictures = {}

    def inline(link: re.Match[str]) -> str:
        """Colab shows no attachment. Markdown lets no SVG be written inline."""
        name = unquote(link[1] or link[2])
        fits = name in pictures and not name.lower().endswith(".svg")
        return data_url(picture_type(name), pictures[name]) if fits else link[0]

    cells = [c | {"source": _LINK.sub(inline, c["source"])} if _is_prose(c) else c for c in cells]
    if len(packed) > MAX_BYTES:
        say(f"public holds over {MAX_BYTES // 10**6} MB, so the notebook runs only in its folder.")
        return cells
    script = _UNPACK.format(file=rules.FILE, ours=f'"assignment": "{handout.assignment.name}"')
    line = f'{SET_UP}{json.dumps(script)[1:]}, {{"KIT": "{base64.b64encode(packed).decode()}"}})'
    first = next(number for number, cell in enumerate(cells) if cell["cell_type"] == "code")
    set_up = notebooks.cell("code", line, "setup-kit") | {"metadata": _FOLDED}
    imports = cells[first] | {"source": _after_futures(cells[first]["source"], _REMINDER)}
    return [*cells[:first], set_up, imports, *cells[first + 1 :]]


def _after_futures(source: str, lines: str) -> str:
    """Nothing may come before an import from `__future__`."""
    return re.sub(r"\A(?:from __future__ .*\n)*", lambda found: found[0] + lines, source)


def _is_prose(cell: Cell) -> bool:
    return cell["cell_type"] == "markdown" and not cell["metadata"]


def _packed(kit: Mapping[str, bytes]) -> bytes:
    """One stream compresses better than a zip's own files do. The same kit gives the same bytes."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        for name, data in sorted(kit.items()):
            plain = data.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n")
            zipped.writestr(zipfile.ZipInfo(name), plain if name.endswith(".py") else data)
    return zlib.compress(archive.getvalue(), 9)

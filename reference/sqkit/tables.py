"""Real data: a CSV of categorical columns as a distribution and a target with named features."""

from __future__ import annotations

import csv
import io
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sqkit.arrays import Points
from sqkit.concepts import Formula, Literal, Names
from sqkit.distributions import FiniteDistribution
from sqkit.errors import ArgumentError

MAX_BYTES = 20_000_000
MAX_CELLS = 50_000_000
"""Rows times features. An oracle holds a few copies of the points, at a byte each."""

Rows = dict[int, list[str]]
"""The cells of each row, by its line in the file."""


def _keys(x: Points) -> NDArray[Any]:
    packed = np.ascontiguousarray(np.packbits(x, axis=1))
    return packed.view(f"V{packed.shape[1]}").ravel()


class _Lookup(Formula):
    """True on the listed points, and false everywhere else."""

    def __init__(self, positives: Points) -> None:
        self._d, self._keys = positives.shape[1], np.sort(_keys(positives))

    def holds(self, x: Points) -> NDArray[np.bool_]:
        if x.shape[1] != self._d:
            raise ArgumentError(f"The table has {self._d} features, but x has {x.shape[1]}.")
        keys = _keys(x)
        return np.asarray(self._keys.take(self._keys.searchsorted(keys), mode="clip") == keys)

    def describe(self, names: Names = None) -> str:
        return f"the labels of a table with {len(self._keys):,} positive rows"


@dataclass(frozen=True, repr=False)
class Table:
    """A data set as a learning problem. Print a hypothesis with `h.named(table.names)`.

    `distribution` is uniform over the rows, in the file's order. Each value that occurs in a column
    is one feature, named `column=value`. `target` is false on points that are not in the table.
    """

    distribution: FiniteDistribution
    target: Formula
    names: tuple[str, ...]

    def literal(self, name: str) -> Literal:
        """The literal for a feature such as "odor=none"."""
        if name not in self.names:
            column = name.partition("=")[0] + "="
            near = [each for each in self.names if each.startswith(column)] or self.names
            raise ArgumentError(f"There is no feature {name!r}. There are {_some(near)}.")
        return Literal(self.names.index(name))

    def __repr__(self) -> str:
        return f"a table of {self.distribution.support_size:,} rows with d = {len(self.names)}"


def _some(values: Sequence[str]) -> str:
    return ", ".join(repr(each[:40]) for each in values[:12]) + (", …" if len(values) > 12 else "")


def _clean(cell: str) -> str:
    return unicodedata.normalize("NFC", " ".join(cell.split()))


def _folded(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).casefold()


def _text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ArgumentError(f"{path} is too large: the limit is {MAX_BYTES // 10**6} MB.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as problem:
        raise ArgumentError(f"Cannot read {path}: {problem.strerror}.") from None
    except UnicodeDecodeError:
        raise ArgumentError(f"{path} is not UTF-8 text. Save it as CSV UTF-8.") from None


def _rows(path: str | PathLike[str]) -> Rows:
    """The file's cells, without empty rows and columns. The first row sets the separator."""
    text = _text(Path(path))
    if "\0" in text:
        raise ArgumentError(f"{path} holds NUL bytes, so is not plain text. Save it as CSV UTF-8.")
    first = text.lstrip().partition("\n")[0]
    unquoted = "".join(first.split('"')[::2])
    separator = max(",;\t|", key=unquoted.count)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    rows: Rows = {}
    line = 1
    try:
        for row in reader:
            if any(cells := [_clean(cell) for cell in row]):
                rows[line] = cells
            line = reader.line_num + 1
    except csv.Error as problem:
        raise ArgumentError(f"Line {line} is not valid CSV ({problem}). Check quotes.") from None
    if not rows:
        raise ArgumentError(f"{path} is empty.")
    top = min(rows)
    width = len(rows[top])
    for line, cells in rows.items():
        if len(cells) < width or any(cells[width:]):
            raise ArgumentError(
                f"Line {line} has {len(cells)} cells, but line {top} has {width}. Give every row "
                "the same columns, and remove any title, note or total."
            )
    used = [i for i in range(width) if any(cells[i] for cells in rows.values())]
    return {line: [cells[i] for i in used] for line, cells in rows.items()}


def _take_header(rows: Rows) -> list[str]:
    top = min(rows)
    columns = rows.pop(top)
    if not all(columns) or len(set(columns)) < len(columns):
        raise ArgumentError(
            f"Line {top} must give each column its own name, but has {_some(columns)}. Remove any "
            "title or index column, or pass header=False if the file has no header."
        )
    for line, cells in rows.items():
        if cells == columns:
            raise ArgumentError(
                f"Line {line} repeats the header. Remove it, or pass header=False if both are data."
            )
    return columns


def _require_one_spelling(rows: Rows, columns: list[str]) -> None:
    first: dict[tuple[str, str], tuple[str, int]] = {}
    for line, cells in rows.items():
        for column, value in zip(columns, cells, strict=True):
            spelling, earlier = first.setdefault((column, _folded(value)), (value, line))
            if spelling != value:
                raise ArgumentError(
                    f"Column {column!r} has {spelling!r} on line {earlier} and {value!r} on line "
                    f"{line}. Spell them alike, or pass match_case=True if they are different."
                )


def _table(rows: Rows, columns: list[str], label: int, positive: str) -> Table:
    if not rows or len(columns) < 2:
        raise ArgumentError(
            "A table needs a row of data, with a label and at least one other column. "
            "Separate cells by commas, semicolons or tabs."
        )
    seen: dict[tuple[str, ...], int] = {}
    for line, cells in rows.items():
        if not cells[label]:
            raise ArgumentError(f"Line {line} has no label. Fill it in, or remove the line.")
        earlier = seen.setdefault((*cells[:label], *cells[label + 1 :]), line)
        if (rows[earlier][label] == positive) != (cells[label] == positive):
            raise ArgumentError(
                f"Lines {earlier} and {line} have the same features but the labels "
                f"{rows[earlier][label]!r} and {cells[label]!r}, so no concept fits both. "
                "Remove one, or add a column that tells them apart."
            )
    values = list(zip(*rows.values(), strict=True))
    if positive not in values[label]:
        labels = _some(sorted(set(values[label])))
        raise ArgumentError(f"No row has the label {positive!r}. The labels are {labels}.")
    kinds = {i: sorted(set(column)) for i, column in enumerate(values) if i != label}
    features = {key: n for n, key in enumerate((i, v) for i in kinds for v in kinds[i])}
    if len(rows) * len(features) > MAX_CELLS:
        widest = max(kinds, key=lambda i: len(kinds[i]))
        raise ArgumentError(
            f"{len(rows):,} rows of {len(features):,} features pass the limit of {MAX_CELLS:,} "
            f"cells. Column {columns[widest]!r} has {len(kinds[widest]):,} values: drop it."
        )
    x = np.zeros((len(rows), len(features)), dtype=np.bool_)
    for i in kinds:
        x[np.arange(len(rows)), [features[i, value] for value in values[i]]] = True
    names = tuple(f"{columns[i]}={value or '(blank)'}" for i, value in features)
    return Table(FiniteDistribution(x), _Lookup(x[[v == positive for v in values[label]]]), names)


def read_csv(
    path: str | PathLike[str],
    label: str | int,
    positive: str,
    *,
    header: bool = True,
    match_case: bool = False,
) -> Table:
    """The table whose target is true where the column `label` holds `positive`.

    With `header=False`, the columns are called c0, c1 and so on, and `label` may be a number from
    0. Values that differ only in case are taken for a slip and refused, unless `match_case`.
    """
    rows = _rows(path)
    columns = _take_header(rows) if header else [f"c{i}" for i in range(len(rows[min(rows)]))]
    name = f"c{label}" if isinstance(label, int) and not header else _clean(str(label))
    found = [i for i, column in enumerate(columns) if _folded(column) == _folded(name)]
    if name not in columns and len(found) != 1:
        advice = " If the first line is data, pass header=False." if header else ""
        raise ArgumentError(f"There is no column {label!r}. There are {_some(columns)}.{advice}")
    if not match_case:
        _require_one_spelling(rows, columns)
    index = columns.index(name) if name in columns else found[0]
    return _table(rows, columns, index, _clean(str(positive)))


_SURFACES = "f:fibrous k:silky s:smooth y:scaly"
_COLORS = (
    "b:buff c:cinnamon e:red g:gray h:chocolate k:black n:brown o:orange p:pink r:green u:purple "
    "w:white y:yellow"
)
_MUSHROOM = {
    "class": "e:edible p:poisonous",
    "cap-shape": "b:bell c:conical f:flat k:knobbed s:sunken x:convex",
    "cap-surface": "f:fibrous g:grooves s:smooth y:scaly",
    "cap-color": _COLORS,
    "bruises": "f:no t:yes",
    "odor": "a:almond c:creosote f:foul l:anise m:musty n:none p:pungent s:spicy y:fishy",
    "gill-attachment": "a:attached d:descending f:free n:notched",
    "gill-spacing": "c:close d:distant w:crowded",
    "gill-size": "b:broad n:narrow",
    "gill-color": _COLORS,
    "stalk-shape": "e:enlarging t:tapering",
    "stalk-root": "b:bulbous c:club e:equal r:rooted u:cup z:rhizomorphs ?:missing :missing",
    "stalk-surface-above-ring": _SURFACES,
    "stalk-surface-below-ring": _SURFACES,
    "stalk-color-above-ring": _COLORS,
    "stalk-color-below-ring": _COLORS,
    "veil-type": "p:partial u:universal",
    "veil-color": _COLORS,
    "ring-number": "n:none o:one t:two",
    "ring-type": "c:cobwebby e:evanescent f:flaring l:large n:none p:pendant s:sheathing z:zone",
    "spore-print-color": _COLORS,
    "population": "a:abundant c:clustered n:numerous s:scattered v:several y:solitary",
    "habitat": "d:woods g:grasses l:leaves m:meadows p:paths u:urban w:waste",
}


def read_mushroom(path: str | PathLike[str]) -> Table:
    """Your copy of UCI Mushroom (`agaricus-lepiota.data`), with the target "edible".

    Jeff Schlimmer donated the data: DOI 10.24432/C5959T. A header line is optional.
    """
    rows, known = _rows(path), list(_MUSHROOM)
    columns, top = known, rows[min(rows)]
    if "odor" in map(str.lower, top):
        columns = ["-".join(c.lower().replace("_", " ").split()) for c in _take_header(rows)]
        columns = [{"poisonous": "class", "bruises?": "bruises"}.get(c, c) for c in columns]
    if len(top) != len(known) or set(columns) != set(known):
        raise ArgumentError(
            f"UCI Mushroom has the {len(known)} columns {_some(known)}, but the first row here "
            f"has {len(top)}: {_some(top)}. Pass agaricus-lepiota.data, or use read_csv."
        )
    words = {c: dict(pair.split(":") for pair in _MUSHROOM[c].split()) for c in known}
    for line, cells in rows.items():
        codes = dict(zip(columns, map(str.lower, cells), strict=True))
        for column, code in codes.items():
            if code not in words[column]:
                raise ArgumentError(
                    f"Line {line} has {code[:40]!r} for {column}, whose codes in UCI Mushroom are "
                    f"{_some(list(words[column]))}."
                )
        rows[line] = [words[column][codes[column]] for column in known]
    return _table(rows, known, label=0, positive="edible")

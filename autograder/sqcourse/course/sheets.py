"""Reads a CSV file as it is really saved, and writes one. Every cell stays text."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from codecs import BOM_UTF8
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from sqcourse.course import files
from sqcourse.course.errors import CourseError

if TYPE_CHECKING:
    from _csv import Reader

MAX_BYTES = 20_000_000
MAX_ROWS = 20_000
_HEADER_WITHIN = 30  # rows, which leaves room for a title and notes


def words(text: str) -> list[str]:
    """Without case, accents or punctuation, all of which an LMS may drop from a file's name."""
    plain = unicodedata.normalize("NFKD", text.casefold())
    return re.findall(r"[^\W_]+", "".join(c for c in plain if not unicodedata.combining(c)))


def squash(text: str) -> str:
    return "".join(words(text))


@dataclass
class Row:
    line: int
    cells: list[str]

    def text(self, column: int | None) -> str:
        """A cell on one line, without padding or characters that do not show."""
        cell = "" if column is None else " ".join(self.cells[column].split())
        if cell.isprintable():
            return cell
        return "".join(c for c in cell if c.isprintable() or c in "\u200c\u200d")


@dataclass
class Sheet:
    """`rows` are those under the header that hold anything, each as wide as the header."""

    name: str
    header: list[str]
    rows: list[Row]
    delimiter: str
    has_mark: bool

    def column(self, *names: str) -> int | None:
        """The column with the first of these names that the sheet has, however it is punctuated."""
        for name in map(squash, names):
            found = [n for n, title in enumerate(self.header) if squash(title) == name]
            if len({tuple(row.text(n) for row in self.rows) for n in found}) > 1:
                title = self.header[found[0]]
                raise CourseError(f"{self.name} has two columns named {title!r}. Rename one.")
            if found:
                return found[0]
        return None

    def id(self, row: Row, column: int | None) -> str:
        """An id, without the wrapping that keeps a spreadsheet from dropping leading zeros."""
        text = re.sub(r"""^="(.*)"$|^'(.*)$""", r"\1\2", row.text(column))
        if re.fullmatch(r"\d([.,]\d+)?[Ee]\+\d+|\d+[.,]00?|\d{1,3}([, ]\d{3})+", text):
            raise self.error(
                row, f"a spreadsheet has turned the id into the number {text}. Format ids as text."
            )
        return text

    def error(self, row: Row, text: str) -> CourseError:
        return CourseError(f"{self.name}, line {row.line}: {text}")


def read(
    path: Path,
    likeness: Callable[[Collection[str]], int],
    example: str = "id,first_name,last_name,email",
) -> Sheet:
    """The header is the early row that has the most `likeness`, under any usual delimiter."""
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    text, name, has_mark = _text(data, path.name), path.name, data.startswith(BOM_UTF8)
    csv.field_size_limit(MAX_BYTES)  # a Moodle worksheet holds whole essays
    best = (0, 0, ",")
    for delimiter in ",;\t|":
        early = zip(range(_HEADER_WITHIN), _reader(text, delimiter, strict=False), strict=False)
        for n, cells in early:
            best = max(best, (likeness(cells), -n, delimiter), key=lambda each: each[:2])
    score, skipped, delimiter = best
    if not score:
        raise CourseError(
            f"{name} has no header row that names its columns. Start it with a line such as "
            f"{example}."
        )
    reader, rows, line = _reader(text, delimiter, strict=True), [], 1
    try:
        for cells in reader:
            rows.append(Row(line, cells))
            line = reader.line_num + 1
            if len(rows) > MAX_ROWS + _HEADER_WITHIN and not "".join(cells).strip():
                rows.pop()  # a spreadsheet may save its empty rows too
            elif len(rows) > MAX_ROWS + _HEADER_WITHIN:
                raise CourseError(f"{name} has more than {MAX_ROWS:,} rows.")
    except csv.Error:
        raise CourseError(f"{name}, line {line}: a quotation mark is not closed.") from None
    return _tidy(Sheet(name, rows[-skipped].cells, rows[1 - skipped :], delimiter, has_mark))


def _reader(text: str, delimiter: str, strict: bool) -> Reader:
    source = io.StringIO(text, newline="")
    padded = f'{delimiter} "' in text
    return csv.reader(source, delimiter=delimiter, skipinitialspace=padded, strict=strict)


def _text(data: bytes, name: str) -> str:
    if len(data) > MAX_BYTES:
        raise CourseError(f"{name} is larger than {MAX_BYTES // 10**6} MB.")
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise CourseError(f'{name} is a workbook or a zip. Save the sheet as "CSV UTF-8".')
    text = files.decode(data, name).lstrip("\ufeff").rstrip("\x1a")
    if not text.strip():
        raise CourseError(f"{name} is empty.")
    return text


def _tidy(sheet: Sheet) -> Sheet:
    """Without empty rows, empty columns at either side, or repeats of the header."""
    sheet.rows = [r for r in sheet.rows if "".join(r.cells).strip() and r.cells != sheet.header]
    while not sheet.header[0].strip() and not any(row.cells[0].strip() for row in sheet.rows):
        for cells in (sheet.header, *(row.cells for row in sheet.rows)):
            del cells[0]
    while not sheet.header[-1].strip() and not any(
        "".join(row.cells[len(sheet.header) - 1 :]).strip() for row in sheet.rows
    ):
        sheet.header.pop()
    width = len(sheet.header)
    for row in sheet.rows:
        if "".join(row.cells[width:]).strip():
            raise sheet.error(
                row, f"more cells than the header has. Quote text that holds {sheet.delimiter!r}."
            )
        row.cells = (row.cells + [""] * width)[:width]
    return sheet


def number(text: str) -> float | None:
    """A mark or a maximum, with a decimal point or a decimal comma. None for anything else."""
    if re.fullmatch(r"-?[0-9]([.,][0-9]+)?[Ee][-+]?[0-9]{1,2}", text.strip()):
        return float(text.replace(",", "."))
    found = re.fullmatch(r"(-?[0-9]+(?:[.,\s][0-9]{3})*?)(?:[.,]([0-9]+))?", text.strip())
    return float(f"{re.sub(r'[^-0-9]', '', found[1])}.{found[2] or 0}") if found else None


def inert(text: str) -> str:
    """Text that a spreadsheet shows and never runs: an apostrophe goes before any formula."""
    is_formula = text.lstrip().startswith(tuple("=+-@＝＋－＠")) and text != "-"
    return f"'{text}" if is_formula else text


def as_csv(rows: Iterable[Sequence[str]], delimiter: str = ",") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()

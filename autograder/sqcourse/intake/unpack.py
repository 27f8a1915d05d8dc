"""Opens one student's hand-in, inner archives included, within fixed limits."""

from __future__ import annotations

import gzip
import io
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count, islice
from pathlib import Path, PurePosixPath

from sqcourse.intake import entries
from sqcourse.intake.entries import Entry
from sqkit.reading.choose import BOOKKEEPING, CAUSE_FILE, MAX_FILES, MAX_TOTAL_BYTES, is_clutter
from sqkit.reading.work import MAX_FILE_BYTES

MAX_NESTING = 3
"""Archives within one another, not counting the download itself."""

MAX_DEPTH = 20
"""Folders within one another: as deep as grading looks."""

MAX_PATH_BYTES = 700
"""macOS stops at 1,024, and the course folder needs the rest."""

_OURS = BOOKKEEPING | {CAUSE_FILE}
_ZIPPED_DOCUMENTS = (".docx", ".xlsx", ".pptx", ".odt", ".ods", ".pages", ".npz", ".whl")
_UNOPENED = (b"Rar!\x1a", b"7z\xbc\xaf", b"\xfd7zXZ", b"BZh91AY")

Parts = tuple[str, ...]


@dataclass
class Unpacked:
    """The files that could be opened, and a sentence on each that could not."""

    files: list[tuple[Parts, bytes]] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    _bytes: int = 0
    _seen: int = 0

    def add(self, listed: Iterable[Entry], inside: Parts = (), nesting: int = 0) -> None:
        for entry in listed:
            if entry.fault != entries.ESCAPES and is_clutter(entry.name):
                continue
            self._seen += 1
            if self._seen >= MAX_FILES:  # grading reads no more, and may be given a placeholder
                raise _TooMuch
            parts = (*inside, *entry.parts)
            if fault := _fault(entry, parts) or self._take(entry, parts, nesting):
                self.refusals.append(f"{'/'.join(parts)[-120:]} {fault}.")

    def _take(self, entry: Entry, parts: Parts, nesting: int) -> str:
        """Returns what is wrong with the entry, if anything is."""
        name = parts[-1].lower()
        self._spend(entry.size)
        try:
            data = entry.read()
            is_zip = data.startswith(b"PK\3\4") and not name.endswith(_ZIPPED_DOCUMENTS)
            is_tar = name.endswith((".tar", ".tar.gz", ".tgz"))
            if data.startswith(_UNOPENED):
                return "is a kind of archive that is not opened. Ask for a zip"
            if not (is_zip or is_tar):
                if name.endswith(".zip") and not data.lstrip().startswith(b"{"):
                    return "is empty, or is not a zip archive"
                if name not in _OURS:
                    self.files.append((parts, data))
            elif nesting == MAX_NESTING:
                return f"is an archive inside {MAX_NESTING} others"
            elif is_zip:
                self.add(entries.in_zip(zipfile.ZipFile(io.BytesIO(data))), parts, nesting + 1)
            else:
                if data.startswith(b"\x1f\x8b"):
                    data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_TOTAL_BYTES + 1)
                    self._spend(len(data))
                self.add(entries.in_tar(data), parts, nesting + 1)
        except entries.DAMAGE:
            return "is damaged or cut short, or cannot be opened"
        return ""

    def _spend(self, size: int) -> None:
        self._bytes += size
        if self._bytes > MAX_TOTAL_BYTES:
            raise _TooMuch


class _TooMuch(Exception):
    pass


def unpack(listed: Iterable[Entry]) -> Unpacked:
    """A hand-in past the limits gives no files: which of them came first would decide the mark."""
    unpacked = Unpacked()
    try:
        unpacked.add(listed)
    except _TooMuch:
        limits = f"{MAX_FILES:,} files or {MAX_TOTAL_BYTES // 10**6} MB"
        return Unpacked(refusals=[f"The hand-in unpacks to {limits}, or more."])
    return unpacked


def as_they_came(listed: Iterable[Entry]) -> list[tuple[Parts, bytes]]:
    """The files within the limits, with no archive opened."""
    kept, total = [], 0
    for entry in islice(listed, MAX_FILES):
        if not _fault(entry, entry.parts) and total + entry.size <= MAX_TOTAL_BYTES:
            total += entry.size
            with suppress(*entries.DAMAGE):
                kept.append((entry.parts, entry.read()))
    return kept


def _fault(entry: Entry, parts: Parts) -> str:
    if entry.fault:
        return entry.fault
    if entry.size > MAX_FILE_BYTES:
        return f"is larger than {MAX_FILE_BYTES // 10**6} MB"
    if len(parts) > MAX_DEPTH or len("/".join(parts).encode()) > MAX_PATH_BYTES:
        return f"is over {MAX_DEPTH} folders deep, or its path is over {MAX_PATH_BYTES} bytes"
    return ""


def write(files: list[tuple[Parts, bytes]], folder: Path) -> None:
    """Write files without the folders that wrap them all. Names that collide get a number."""
    while files and all(len(p) > 1 and p[0] == files[0][0][0] for p, _ in files):
        files = [(parts[1:], data) for parts, data in files]
    folder.mkdir(parents=True, exist_ok=True)
    taken = {(folder / name).as_posix().casefold() for name in _OURS}
    folders: dict[Parts, Path] = {(): folder}

    def free(parent: Path, part: str) -> Path:
        name = PurePosixPath(entries.safe_name(part))
        names = (f"{name.stem} ({n}){name.suffix}" if n > 1 else name for n in count(1))
        path = next(p for p in (parent / n for n in names) if p.as_posix().casefold() not in taken)
        taken.add(path.as_posix().casefold())
        return path

    for parts, data in files:
        for depth in range(1, len(parts)):
            if parts[:depth] not in folders:
                folders[parts[:depth]] = free(folders[parts[: depth - 1]], parts[depth - 1])
                folders[parts[:depth]].mkdir()
        free(folders[parts[:-1]], parts[-1]).write_bytes(data)

"""Lists the files of a folder or an archive without trusting their names, kinds or sizes."""

from __future__ import annotations

import io
import os
import re
import stat
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import quote

from sqkit.reading.choose import is_clutter

LINK = "is a link or a device, not a file"
ESCAPES = "has a path that leads out of its folder"

DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error),
    *(EOFError, OSError, ValueError, NotImplementedError),
)
"""What the standard library raises on a damaged archive."""

_UNDECODED = re.compile("[\udc80-\udcff]")  # how Python holds a name's bytes that are not UTF-8
_DEVICES = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")  # no file's name on Windows


@dataclass(frozen=True)
class Entry:
    """One file. If it has a `fault`, that says why it must not be read.

    `packed` is the time that a zip gives it, which orders downloads and says nothing of lateness.
    """

    parts: tuple[str, ...]
    size: int
    read: Callable[[], bytes]
    fault: str = ""
    packed: str = ""

    @property
    def name(self) -> str:
        return "/".join(self.parts)


def in_folder(folder: Path) -> Iterator[Entry]:
    """Links are listed, and never followed."""

    def unlisted(problem: OSError) -> None:
        closed.append(Path(problem.filename))

    closed: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=unlisted):
        folders[:] = sorted(name for name in folders if _is_wanted(name))
        for name in [*sorted(names), *(f for f in folders if Path(parent, f).is_symlink())]:
            path = Path(parent, name)
            fault = LINK if path.is_symlink() or not path.is_file() else ""
            relative = path.relative_to(folder).as_posix()
            size = 0 if fault else path.stat().st_size
            yield from _entry(relative, size, path.read_bytes, fault, on_disk=True)
    for path in closed:
        yield from _entry(path.relative_to(folder).as_posix(), 0, bytes, "cannot be opened")


def in_zip(archive: zipfile.ZipFile) -> Iterator[Entry]:
    def read(info: zipfile.ZipInfo) -> bytes:
        with archive.open(info) as file:
            return file.read(info.file_size + 1)  # inflates no more than the size declared

    for info in archive.infolist():
        name, fault = info.filename, ""
        if not info.flag_bits & 0x800:  # macOS writes UTF-8 names without saying so
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        if stat.S_ISLNK(info.external_attr >> 16):
            fault = LINK
        elif info.flag_bits & 1:
            fault = "is locked with a password"
        elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            fault = "is not compressed with Deflate, as an ordinary zip is"
        if not name.endswith(("/", "\\")):
            packed = "{:04}-{:02}-{:02} {:02}:{:02}:{:02}".format(*info.date_time)
            yield from _entry(name, info.file_size, partial(read, info), fault, packed)


def in_tar(data: bytes) -> Iterator[Entry]:
    def read(member: tarfile.TarInfo) -> bytes:
        return data[member.offset_data : member.offset_data + member.size]

    with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
        for member in archive:
            if not member.isdir():
                fault = "" if member.isreg() else LINK
                yield from _entry(member.name, member.size, partial(read, member), fault)


def _entry(
    name: str,
    size: int,
    read: Callable[[], bytes],
    fault: str,
    packed: str = "",
    on_disk: bool = False,
) -> Iterator[Entry]:
    """The entry, unless it is clutter. Its name is safe to print, and as distinct as it was.

    Windows may zip a path with backslashes. In a folder's own name, as in a login, one is a letter.
    """
    name = _UNDECODED.sub(lambda byte: f"%{ord(byte[0]) % 256:X}", name)
    name = "".join(map(_printable, unicodedata.normalize("NFC", name)))
    *folders, last = name.split("/")
    ends = last.split("\\") if folders or not on_disk else [last]
    parts = tuple(part for part in (*folders, *ends) if part not in ("", "."))
    escapes = ".." in re.split(r"[/\\]", name) or re.match(r"[/\\]|[A-Za-z]:[/\\]", name)
    if escapes and not on_disk:
        yield Entry(parts or (name,), size, read, ESCAPES)
    elif parts and _is_wanted("/".join(parts)):
        yield Entry(parts, size, read, fault, packed)


def _printable(letter: str) -> str:
    is_safe = letter.isprintable() or unicodedata.category(letter) == "Zs"
    return letter if is_safe else quote(letter, errors="replace")


def _is_wanted(name: str) -> bool:
    """All that Moodle names is a hand-in, though a student's name may start with a dot."""
    is_resource_fork = re.search(r"(^|/)(__MACOSX/|\._)", name)
    return not is_clutter(name) or ("_assignsubmission_" in name and not is_resource_fork)


def safe_name(name: str) -> str:
    """One part of a path, as every common file system can hold it."""
    name = re.sub(r'[<>:"|?*\\]', "_", name).strip().rstrip(".") or "_"
    if len(name.encode()) > 150:  # file systems stop at 255 bytes
        name = f"{name[:25]}~{name[-10:]}"
    return f"_{name}" if _DEVICES.match(name) else name

"""What `sqcourse collect` refuses, and that one bad file never stops the rest."""

import tempfile
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sqcourse.intake import entries, unpack
from sqcourse.intake.entries import Entry
from support import lms
from support.courses import marks
from support.lms import saved, section, zipped

WORK = b"def learn_conjunction(s, e):\n    return 1\n"
BAD, GOOD = "Bad_1_assignsubmission_file/", "Good_2_assignsubmission_file/w.py"


@pytest.fixture
def sq(course, capsys):
    return lms.command(course, capsys)


def nested(depth):
    return zipped({"in.zip": nested(depth - 1)} if depth > 1 else {"w.py": WORK})


def locked():
    data = bytearray(zipped({"w.py": WORK}))
    data[data.index(b"PK\1\2") + 8] |= 1
    return bytes(data)


def understated():
    """Ten megabytes, which the archive says are ten bytes."""
    data = bytearray(zipped({"w.py": bytes(10**7)}))
    size = data.index(b"PK\1\2") + 24
    data[size : size + 4] = (10).to_bytes(4, "little")
    return bytes(data)


REFUSED = {
    "climbs out": (lambda: {BAD + "../../../out.py": WORK}, "leads out"),
    "climbs out inside": (lambda: {BAD + "a.zip": zipped({"..\\..\\out.py": WORK})}, "leads out"),
    "absolute": (lambda: {BAD + "a.zip": zipped({"C:\\out.py": WORK})}, "leads out"),
    "link": (lambda: {lms.link(BAD + "w.py"): b"../../course.toml"}, "is a link"),
    "nested": (lambda: {BAD + "a.zip": nested(4)}, "inside 3 others"),
    "deep": (lambda: {BAD + "d/" * 30 + "w.py": WORK}, "folders deep"),
    "large": (lambda: {BAD + "w.ipynb": bytes(50_000_001)}, "larger than 50 MB"),
    "many": (lambda: {BAD + "a.zip": zipped({f"{n}.py": WORK for n in range(2001)})}, "2,000"),
    "bomb": (
        lambda: dict.fromkeys(
            (f"{BAD}{n}.zip" for n in range(5)), zipped({"x": bytes(45 * 10**6)})
        ),
        "200 MB",
    ),
    "understated": (lambda: {BAD + "a.zip": understated()}, "damaged"),
    "locked": (lambda: {BAD + "a.zip": locked()}, "password"),
    "not a zip": (lambda: {BAD + "a.zip": b""}, "not a zip"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_refused_file_costs_only_its_own_student(course, sq, tmp_path, case):
    make, cause = REFUSED[case]
    download = saved(tmp_path / "in.zip", zipped(make() | {GOOD: WORK}))
    assert cause in section(sq("collect", "conjunctions", download), "Unreadable")
    assert marks(course) == {"bad-1": "unreadable", "good-2": "not_graded"}
    assert not list(tmp_path.rglob("out.py"))
    assert not any(path.is_symlink() for path in course.rglob("*"))


def test_work_beside_a_refused_file_is_taken_and_flagged(course, sq, tmp_path):
    contents = {BAD + "a.zip": nested(3), lms.link(BAD + "data"): b"elsewhere", "../out.py": WORK}
    output = sq("collect", "conjunctions", saved(tmp_path / "in.zip", zipped(contents)))
    assert "data is a link" in section(output, "Ambiguous")
    assert "leads out" in section(output, "Belonging to no student")
    assert (course / "submitted/bad-1/conjunctions/w.py").read_bytes() == WORK


def test_links_in_a_folder_are_not_followed(course, sq, tmp_path):
    folder = saved(tmp_path / "in" / "ada" / "w.py", WORK).parents[1]
    (folder / "bo").mkdir()
    (folder / "bo" / "w.py").symlink_to(folder / "ada" / "w.py")
    (folder / "cy").symlink_to(folder / "ada")
    assert section(sq("collect", "conjunctions", folder), "Unreadable").count("is a link") == 2
    assert marks(course) == {"ada": "not_graded", "bo": "unreadable", "cy": "unreadable"}


def test_a_damaged_entry_of_the_download_spares_the_others(course, sq, tmp_path):
    data = bytearray(zipped({BAD + "w.py": WORK, GOOD: WORK}))
    data[30 + len(BAD + "w.py") + 5] ^= 0xFF
    sq("collect", "conjunctions", saved(tmp_path / "in.zip", bytes(data)))
    assert marks(course) == {"bad-1": "unreadable", "good-2": "not_graded"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a zip"),
        (zipped({GOOD: WORK})[:-30], "cut short"),
        (zipped({}), "no student folders"),
        (zipped({"conjunctions.ipynb": b"{}"}), "no student folders"),
        (zipped({"../a/w.py": WORK}), "leads out"),
        (None, "does not exist"),
    ],
)
def test_a_download_that_cannot_be_used_says_why(course, sq, tmp_path, content, cause):
    if content is not None:
        saved(tmp_path / "in.zip", content)
    assert cause in sq("collect", "conjunctions", tmp_path / "in.zip", status=1)
    assert marks(course) == {}


def test_the_courses_own_folders_are_no_download(course, sq):
    saved(course / "submitted" / "ada" / "conjunctions" / "w.py", WORK)
    for path in (course, course / "submitted", course.parent):
        assert "overlaps" in sq("collect", "conjunctions", path, status=1)


def test_a_mac_zip_keeps_its_accents(tmp_path):
    data = zipped({"ZoXX/w.py": WORK}).replace(b"ZoXX", "Zoë".encode())
    with zipfile.ZipFile(saved(tmp_path / "in.zip", data)) as archive:
        assert [entry.name for entry in entries.in_zip(archive)] == ["Zoë/w.py"]


PARTS = st.sampled_from(["a", "A", "a (2)", "a.", " ", "nul", "?", "_", "é" * 200, "timestamp.txt"])


@given(st.lists(st.lists(PARTS, min_size=1, max_size=3).map(tuple), max_size=8))
def test_no_file_is_written_over_another_whatever_their_names(paths):
    with tempfile.TemporaryDirectory() as name:
        unpack.write([(parts, str(n).encode()) for n, parts in enumerate(paths)], Path(name))
        found = list(Path(name).rglob("*"))
        assert sorted(int(p.read_text()) for p in found if p.is_file()) == list(range(len(paths)))
        assert len({str(path).casefold() for path in found}) == len(found)
        assert not Path(name, "timestamp.txt").exists()


@given(st.lists(st.tuples(st.integers(4, 200), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_corrupt_zip_gives_the_true_file_or_none(changes):
    data = bytearray(zipped({"w.py": WORK}))
    for place, byte in changes:
        data[place % len(data)] = byte
    opened = unpack.unpack([Entry(("a.zip",), len(data), lambda: bytes(data))])
    assert [content for _, content in opened.files] in ([], [WORK])

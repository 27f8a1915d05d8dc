"""Made-up students, and the zips and sheets that Canvas and Moodle would give for them."""

import csv
import io
import re
import zipfile
from dataclasses import dataclass, field

from sqcourse.cli import main

ON_TIME, A_DAY_LATE = "Sunday, 31 January 2027, 11:59 PM", "Monday, 1 February 2027, 12:05 AM"


@dataclass
class Pupil:
    """`number` gives every id. `files` maps a name to its bytes, and is empty if nothing came."""

    number: int
    first: str
    last: str
    files: dict = field(default_factory=dict)
    late: bool = False
    mark: str = ""

    @property
    def name(self):
        return f"{self.first} {self.last}"

    @property
    def canvas_id(self):
        return str(1000 + self.number)

    @property
    def email(self):
        return f"s{self.number:04}@example.edu"

    def participant(self, week=1):
        return str(10_000 * week + self.number)


def zipped(files, day=1):
    """`files` is a dict, or pairs. A name may be a ZipInfo."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items() if isinstance(files, dict) else files:
            info = zipfile.ZipInfo(name, (2027, 2, day, 9, 0, 0)) if isinstance(name, str) else name
            archive.writestr(info, content, zipfile.ZIP_DEFLATED, 1)
    return data.getvalue()


def link(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = 0o120777 << 16
    return info


def saved(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def canvas_zip(path, pupils, upload=1, day=1):
    """Attachment ids grow with `upload`. Canvas takes no folders, so those come zipped."""
    entries = {}
    for pupil in pupils:
        name = re.sub(r"\W", "", pupil.last + pupil.first).lower()
        prefix = f"{name}{'_LATE' * pupil.late}_{pupil.canvas_id}"
        has_folders = any("/" in each for each in pupil.files)
        files = {"work.zip": zipped(pupil.files)} if has_folders else pupil.files
        for n, (file, content) in enumerate(files.items()):
            entries[f"{prefix}_{10**6 * upload + 100 * pupil.number + n}_{file}"] = content
    return saved(path, zipped(entries, day))


def moodle_zip(path, pupils, week=1, joint="/", day=1):
    """`joint` is "/" from Moodle 4.1, "_/" before it, and "_" for a download with no folders."""
    entries = {}
    for pupil in pupils:
        name = re.sub(r"""['"/&<>:|]""", "", pupil.name.replace("_", " "))
        for file, content in pupil.files.items():
            entries[f"{name}_{pupil.participant(week)}_assignsubmission_file{joint}{file}"] = (
                content
            )
    return saved(path, zipped(entries, day))


def sheet(path, rows, delimiter=",", start=""):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return saved(path, start + text.getvalue())


def rows_of(path, delimiter=","):
    text = io.StringIO(path.read_bytes().decode("utf-8-sig"), newline="")
    return list(csv.DictReader(text, delimiter=delimiter))


def canvas_sheet(path, pupils, most="25.00", title="Conjunctions (501)", delimiter=","):
    ids = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    rows = [
        [*ids, "Quiz (400)", title, "Conjunctions Current Score"],
        ["", "", "", "", "", "Manual Posting", "", ""],
        ["    Points Possible", "", "", "", "", "10.00", most, "(read only)"],
    ]
    for p in pupils:
        who = [f"{p.last}, {p.first}", p.canvas_id, f"{p.number:06}", f"s{p.number:04}", "A"]
        rows.append([*who, "-1.50", p.mark, "75.00"])
    return sheet(path, rows, delimiter)


MOODLE_HEADER = [
    *("Identifier", "Full name", "Email address", "Status", "Grade", "Maximum Grade"),
    *("Grade can be changed", "Last modified (submission)", "Online text"),
    *("Last modified (grade)", "Feedback comments"),
]


def moodle_sheet(path, pupils, week=1, most="25.00", header=MOODLE_HEADER, delimiter=",", text=""):
    rows = [header]
    for p in pupils:
        time = (A_DAY_LATE if p.late else ON_TIME) if p.files else "-"
        status = "Submitted for grading" if p.files else "No submission"
        who = [f"Participant {p.participant(week)}", p.name, p.email]
        rows.append([*who, status, p.mark, most, "Yes", time, text, "-", "- see me,\nplease"])
    return sheet(path, rows, delimiter, start="\ufeff")


def command(course, capsys):
    """A function that runs `sqcourse` in a course, checks its status and returns its output."""

    def run(*args, status=0):
        capsys.readouterr()
        found = main([*map(str, args), "--course", str(course)])
        output = "".join(capsys.readouterr())
        assert found == status, output
        return output

    return run


def section(output, heading):
    """The indented lines under a heading of a command's output."""
    found = re.search(rf"(?m)^{heading}.*:\n((?:  .*\n)+)", output)
    return found[1] if found else ""


def set_deadline(course):
    """Due at ON_TIME in New York, at 10% a day."""
    text = (course / "course.toml").read_text()
    text = text.replace('timezone = "UTC"', 'timezone = "America/New_York"')
    text = text.replace("percent_per_day = 0", "percent_per_day = 10")
    text = text.replace(".conjunctions]", ".conjunctions]\ndue = 2027-01-31T23:59:00")
    (course / "course.toml").write_text(text)

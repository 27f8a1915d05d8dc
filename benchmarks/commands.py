"""Times every command, and each request at the desk, in a small class and in a large one.

    python benchmarks/commands.py [--sizes 100 1000] [--keep FOLDER]

It fails if one grows faster than the class, or is over its budget. It needs the test extra.
"""

import argparse
import json
import random
import statistics
import sys
import tempfile
import time
import uuid
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import psutil
from grading_speed import run

from sqcourse.authoring import known_answers
from sqcourse.course import catalogue
from support import lms
from support.courses import cell, solved
from support.desk import Marker, serving

NAME, PROOF = "conjunctions", "proof_band"
WRONG = "learn_conjunction"
QUICK = ("status", "student", "report", "export", "marks --import", "grade, unchanged")
QUICK_SECONDS, DESK_SECONDS, MEGABYTES = 1.5, 0.1, 200
TURNS = 15


def pupils(course, size, version):
    """Each has proofs of their own. One in four has a known mistake, and one in ten is late."""
    assignment, rng, found = catalogue.load(NAME), random.Random(version), []
    wrong = [a for a in known_answers.load(NAME) if a.task == WRONG and not a.is_right]
    notebooks = [solved(course, NAME, answers) for answers in ([], [], [], wrong[:1])]
    for number in range(size):
        notebook = notebooks[number % 4]
        for proof in assignment.proofs:
            model = (assignment.solutions / f"{proof.name}.md").read_text()
            steps = model.partition("## Rubric")[0].split("\n\n")
            text = "\n\n".join(rng.sample(steps, len(steps)))
            cell(notebook, proof.name)["source"] = f"Version {version} of {number}.\n\n{text}"
        files = {f"{NAME}.ipynb": json.dumps(notebook).encode()}
        found.append(lms.Pupil(number, f"First{number}", f"Last{number}", files, number % 10 == 0))
    return found


def fill_in(file):
    """Marks every proof but the one that is left for the desk."""
    rows = lms.rows_of(file)
    for row in rows:
        if row["proof"] != PROOF:
            row |= {"score": "1", "comment": "Say why the last step holds."}
    lms.sheet(file, [list(rows[0]), *(row.values() for row in rows)])


def commands(course, size):
    """Wall seconds, CPU seconds and megabytes, by command, in the order of a term."""
    measured = {}

    def timed(label, *arguments):
        measured[label] = run(course, "sqcourse", *map(str, arguments))

    course.mkdir()
    timed("init", "init", ".")
    timed("build", "build", NAME)
    everyone = pupils(course, size, 1)
    sheet = lms.canvas_sheet(course.with_suffix(".csv"), everyone)
    timed("roster", "roster", sheet)
    timed("collect", "collect", NAME, lms.canvas_zip(course.with_suffix(".zip"), everyone))
    timed("grade", "grade", NAME)
    everyone[: size // 10] = pupils(course, size // 10, 2)
    again = lms.canvas_zip(course.with_suffix(".zip"), everyone, upload=2, day=2)
    timed("collect, a tenth new", "collect", NAME, again)
    timed("grade --dry-run, a tenth new", "grade", NAME, "--dry-run")
    timed("grade, a tenth new", "grade", NAME)
    timed("grade, unchanged", "grade", NAME)
    timed("marks", "marks", NAME, "-o", "marks.csv")
    fill_in(course / "marks.csv")
    timed("marks --import", "marks", NAME, "--import", "marks.csv")
    measured |= requests(course)
    timed("feedback", "feedback", NAME)
    timed("report", "report", NAME)
    timed("similar", "similar", NAME)
    timed("export", "export", NAME)
    timed(
        "export --sheet --feedback",
        "export",
        NAME,
        "--sheet",
        sheet,
        "--feedback",
        "back.zip",
        "--partial",
    )
    timed("student", "student", everyone[0].canvas_id)
    timed("status", "status")
    timed("solutions", "solutions", NAME)
    timed("score", "score", NAME, f"submitted/{everyone[1].canvas_id}/{NAME}")
    timed("gradescope", "gradescope", NAME)
    timed("audit", "audit", NAME)
    timed("new", "new", "extra")
    return measured


def requests(course):
    """The median wall time of each request at the desk."""
    seconds = {}
    with serving(course, "Ann") as (links, process):
        marker = Marker(links["Ann"], PROOF)

        def timed(action, label=None, **body):
            started = time.perf_counter()
            reply = marker.ask(action, **body)
            seconds.setdefault(label or action, []).append(time.perf_counter() - started)
            return reply

        for turn in range(TURNS):
            timed("overview")
            rubric = timed("guide")["rubric"]
            answer = timed("deal", kept=[])["answer"]
            fields = {"id": answer["id"], "base": answer["state"]["version"], "marked": True}
            fields["ticks"] = [rubric["items"][0]["id"]]
            timed("mark", request=uuid.uuid4().hex, **fields)
            change = timed("recent")["changes"][0]
            timed("undo", spans=change["spans"], request=uuid.uuid4().hex)
            fields["base"] = timed("show", id=answer["id"])["answer"]["state"]["version"]
            timed("mark", request=uuid.uuid4().hex, **fields)
            items = [item | {"points": 0.5 + turn % 2 / 4} for item in rubric["items"]]
            edit = {"items": items, "base": rubric["version"]}
            if not (preview := timed("rubric", **edit))["saved"]:
                timed("rubric", **edit, seen=preview["moved"])
            timed("stay", "the one after rubric", kept=[])  # it waits for every total to follow
            for action in ("show", "stay", "rows", "review", "case"):
                timed(action, id=answer["id"], kept=[])
        megabytes = psutil.Process(process.pid).memory_info().rss / 2**20
    medians = {action: statistics.median(each) for action, each in seconds.items()}
    return {f"desk: {action}": (each, each, megabytes) for action, each in medians.items()}


def faults(label, growth, cpu, megabytes):
    if growth > 1:
        yield "grows faster than the class"
    if (label in QUICK and cpu > QUICK_SECONDS) or ("desk:" in label and cpu > DESK_SECONDS):
        yield "is too slow"
    if megabytes > MEGABYTES:
        yield "takes too much memory"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sizes", type=int, nargs=2, default=[100, 1000])
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the courses")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (args.keep or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        small, large = (commands(folder / f"class-{size}", size) for size in args.sizes)
    scale, has_failed = args.sizes[1] / args.sizes[0], False
    print(f"{'CPU seconds':30}{args.sizes[0]:>9}{args.sizes[1]:>9}{'ratio':>7}{'MB':>6}")
    for label, (_, cpu, megabytes) in large.items():
        ratio = cpu / small[label][1]
        found = list(faults(label, ratio / scale, cpu, megabytes))
        figures = f"{small[label][1]:9.3f}{cpu:9.3f}{ratio:7.1f}{megabytes:6.0f}"
        print(f"{label:30}{figures}  {', '.join(found)}")
        has_failed |= bool(found)
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())

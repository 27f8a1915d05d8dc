"""An assignment whose checks take no time, for tests of what happens to the marks."""

import json
import re
import shutil
import uuid
from pathlib import Path

import msgspec

from sqcourse.bridge import term
from sqcourse.cli import main
from sqcourse.marking import api
from sqcourse.marking.desk import Desk
from support.authoring import write
from support.courses import cell, released

NAME, SECTION = "sums", "[assignments.sums]"
TRUSTED = "--times", "files"
PROOFS = {"proof_one": 4, "proof_two": 2}

FILES = {
    "assignments/sums/settings.toml": 'title = "Sums"\n'
    + "".join(
        f'[[proofs]]\nname = "{n}"\ntitle = "{n}"\npoints = {p}\n' for n, p in PROOFS.items()
    ),
    "assignments/sums/public.py": """\
from sqkit.checking import Task

double, triple = Task("double"), Task("triple")
""",
    "assignments/sums/hidden.py": '''\
from .public import double, triple


@double.check(points=1)
def small(answer, rng):
    """Doubles 2."""
    assert answer(2) == 4, "It is not 4."


@double.check(points=3)
def large(answer, rng):
    """Doubles 10."""
    assert answer(10) == 20, "It is not 20."


@triple.check(points=2)
def thrice(answer, rng):
    """Triples 5."""
    assert answer(5) == 15, "It is not 15."
''',
    "assignments/sums/handout.md.j2": '<% import "macros.md.j2" as h with context %>\n'
    + "<< h.header() >>\n<< h.setup() >>\n"
    + "".join(
        f'<% call h.task("{t}") %>\nWork it out.\n<% endcall %>\n' for t in ("double", "triple")
    )
    + "".join(f'<% call h.proof("{p}") %>\nShow that it holds.\n<% endcall %>\n' for p in PROOFS),
    "solutions/sums/model.py": "\n\n".join(
        f"def {task}(n):\n    ### BEGIN SOLUTION\n    return {k} * n\n    ### END SOLUTION\n"
        for task, k in (("double", 2), ("triple", 3))
    ),
    **{
        f"solutions/sums/{p}.md": "So.\n\n## Rubric\n\n- 25%: a start.\n- 75%: the rest.\n"
        for p in PROOFS
    },
}

DOUBLES = {"n + n": 4, "n * n": 1, "n": 0}
"""What each way to write `double` earns. `triple` is always right, and earns 2."""


def start(root):
    """A built course, due at noon on 1 February, at 10% a day."""
    assert main(["init", str(root), "--engine", "kernel"]) == 0
    text = re.sub(r'seed = "\w+"', 'seed = "sums"', (root / "course.toml").read_text())
    text = text[: text.index("[assignments.")].replace(
        "percent_per_day = 0", "percent_per_day = 10"
    )
    (root / "course.toml").write_text(f"{text}{SECTION}\ndue = 2027-02-01T12:00:00\n")
    write(root, FILES)
    assert main(["build", "--course", str(root)]) == 0
    return root


def notebook(course, double="n + n", **proofs):
    made = released(course, NAME)
    cell(made, "answer-double")["source"] = f"def double(n):\n    return {double}"
    cell(made, "answer-triple")["source"] = "def triple(n):\n    return 3 * n"
    for proof in PROOFS:
        cell(made, proof)["source"] = proofs.get(proof, "Mine.")
    return made


def download(course, **hand_ins):
    """Each is a notebook, and the day of February on whose morning it came."""
    folder = Path(course).parent / "download"
    shutil.rmtree(folder, ignore_errors=True)
    for student, (work, day) in hand_ins.items():
        (folder / student).mkdir(parents=True)
        (folder / student / "sums.ipynb").write_text(json.dumps(work))
        (folder / student / "timestamp.txt").write_text(f"2027-02-{day:02} 11:00 UTC")
    return folder


def at_the_desk(course, action, student=None, marker="Ann", **body):
    """One request, as the server makes it. `student` stands for their latest hand-in."""
    with term.opened(course) as opened:
        desk = Desk(opened, NAME)
        body |= {"id": desk.alias(student)} if student else {}
        with opened.ledger.step(action, body.get("reason", ""), marker):
            request = api.Request(desk, marker, msgspec.convert(body, api.Body))
            return api.ACTIONS[action](request)


def edit_rubric(course, proof, items):
    """As a marker does: see how many marks it moves, and then agree. Returns that number."""
    edit = {"proof": proof, "items": items}
    edit["base"] = at_the_desk(course, "guide", proof=proof)["rubric"]["version"]
    preview = at_the_desk(course, "rubric", **edit)
    assert preview["saved"] or at_the_desk(course, "rubric", **edit, seen=preview["moved"])["saved"]
    return preview["moved"]


def tick(course, student, proof, ticks, marker="Ann", **more):
    about = {"proof": proof, **more}
    state = at_the_desk(course, "show", student, **about)["answer"]["state"]
    fields = {"base": state["version"], "request": uuid.uuid4().hex, "marked": True}
    return at_the_desk(course, "mark", student, marker, ticks=list(ticks), **about | fields)

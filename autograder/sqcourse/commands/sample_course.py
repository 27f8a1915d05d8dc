"""A whole course with a sample class, graded by `nbgrader autograde`, with feedback and reports."""

from __future__ import annotations

import json
import re
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime, timezone
from pathlib import Path

from sqcourse.authoring import handout, known_answers, model, rubrics
from sqcourse.authoring.known_answers import KnownAnswer
from sqcourse.bridge.term import Term, opened
from sqcourse.building import release
from sqcourse.building.initial import init
from sqcourse.commands import quiz, sample_work
from sqcourse.course import Course, CourseError, cell_ids, files, notebooks
from sqcourse.course.assignment import Assignment
from sqcourse.isolation.judging import Grading
from sqcourse.ledger.verdicts import GRADED
from sqcourse.pages import feedback, report
from sqcourse.similarity import authors, page
from sqcourse.similarity.weighing import Scales
from sqkit.checking.declare import CORRECTNESS

GRADED_ASSIGNMENTS = ("conjunctions", "simulation")
SHOWN_STUDENT = "sample-partly-right"

_OWN_WORK = {
    ("conjunctions", "sample-original"): sample_work.ORIGINAL,
    ("conjunctions", "sample-copy"): sample_work.COPY,
}
_WEAK_PROOF = r"Each answer is within $\tau$ of the truth, so the claim is clear."


def make(root: Path, say: Callable[[str], None]) -> None:
    """Fill a new or empty folder. `say` is told of each step as it starts."""
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise CourseError(
            f"{root} is not an empty folder, and the demo overwrites nothing. Name a new folder."
        )
    init(root)
    settings = files.read_text(root / "course.toml")
    allowed = "[course]\nallow_unprotected = true  # the sample class is our own code\n"
    try:
        Grading(GRADED_ASSIGNMENTS[0], (), "", needs_sandbox=True).require_sandbox()
    except CourseError:
        files.write(root / "course.toml", settings.replace("[course]\n", allowed))
    with opened(root) as term:
        _fill(term, say)


def _fill(term: Term, say: Callable[[str], None]) -> None:
    course = term.course
    for name in course.settings.schedules:
        say(f"Building {name}")
        release.build(term, name)
    for name in GRADED_ASSIGNMENTS:
        say(f"Grading the sample class on {name}, with nbgrader autograde")
        for rank, (student, code) in enumerate(sample_class(course.assignment(name)).items()):
            proofs = sample_proofs(course, name, rank)
            for part, text in _OWN_WORK.get((name, student), {}).items():
                (proofs if part in proofs else code)[part] = text
            hand_in(course, name, student, code, proofs)
        _autograde(term, name)
        feedback.write(term, name)
        report.write(term, name)
    say(f"Setting a quiz on {GRADED_ASSIGNMENTS[0]}")
    quiz.make(term, GRADED_ASSIGNMENTS[0])
    scales = Scales(authors.read(term, GRADED_ASSIGNMENTS[0]))
    findings = scales.findings()
    page.write(course, scales, findings, page.standings(scales, findings))


def sample_class(assignment: Assignment) -> dict[str, dict[str, str]]:
    """Each fictional student's code, by task: the model's, or known answers in its place."""
    known, last = known_answers.load(assignment.name), assignment.task_names[-1]
    kinds = {check.name: check.kind for check in assignment.hidden}
    mistaken = [each for each in known if each.caught_by and each.mistake]
    wrong = [each for each in mistaken if kinds[each.caught_by or ""] == CORRECTNESS]
    wasteful = [each for each in mistaken if each not in wrong]

    def code(answers: Iterable[KnownAnswer], tasks: list[str]) -> dict[str, str]:
        """Each task's first answer, unless its helpers would replace another task's."""
        models, taken = model.functions(assignment), set[str]()
        chosen = {task: re.sub(r"(?m)^ *#.*\n?", "", source) for task, source in models.items()}
        for answer in answers:
            defined = set(re.findall(r"(?m)^(?:def|class) (\w+)", answer.source))
            if answer.task in tasks and not defined & taken:
                chosen[answer.task] = answer.source
                taken |= defined
        return chosen

    return {
        "sample-right": code([], []),
        "sample-right-another-way": code((each for each in known if each.is_right), [last]),
        "sample-over-budget": code(wasteful, [last]),
        SHOWN_STUDENT: code(wrong, [last]),
        "sample-wrong": code(wrong, assignment.task_names),
        "sample-untouched": {},
        "sample-original": code([], []),
        "sample-copy": code([], []),
    }


def sample_proofs(course: Course, name: str, rank: int) -> dict[str, str]:
    """The model proofs whole, cut short, without their start, or replaced by a bare claim."""
    text, proofs = handout.render(course, course.assignment(name)), {}
    for proof in text.assignment.proofs:
        steps = rubrics.split(text.proof(proof.name), proof.points)[0].split("\n\n")
        versions = [steps, steps[:-1], steps[len(steps) // 2 :]]
        proofs[proof.name] = (
            "\n\n".join(versions[rank] if rank < len(versions) else ()) or _WEAK_PROOF
        )
    return proofs


def hand_in(
    course: Course,
    name: str,
    student: str,
    code: dict[str, str],
    proofs: Mapping[str, str] | None = None,
) -> None:
    """Type `code` into the released notebook, and file it as `nbgrader collect` would."""
    typed = {cell_ids.answer(task): source for task, source in code.items()}
    if code:
        typed |= proofs or {}
    notebook = json.loads((course.root / "release" / name / f"{name}.ipynb").read_bytes())
    for cell in notebook["cells"]:
        cell["source"] = typed.get(notebooks.grade_id(cell) or "", cell["source"])
    folder = course.folder("submitted", student, name)
    files.write(folder / f"{name}.ipynb", json.dumps(notebook, indent=1))
    files.write(folder / "timestamp.txt", f"{datetime.now(timezone.utc):%Y-%m-%d %H:%M:%S.%f} UTC")


def _autograde(term: Term, name: str) -> None:
    command = [sys.executable, "-m", "nbgrader", "autograde", name]
    done = subprocess.run(command, cwd=term.root, capture_output=True, text=True)
    term.read_folders()
    if done.returncode or any(each.status != GRADED for each in term.everyone(name)):
        log = "\n".join(done.stderr.splitlines()[-20:])
        raise CourseError(f"`nbgrader autograde {name}` did not grade the sample class:\n{log}")

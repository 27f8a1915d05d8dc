"""Reads what is compared: this class, earlier terms, the model answers, and what all were given."""

from __future__ import annotations

import re
import tokenize
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from sqcourse.authoring import handout, model, rubrics
from sqcourse.bridge.term import Term
from sqcourse.course import CourseError
from sqcourse.course.assignment import Assignment
from sqcourse.course.wording import Wording
from sqcourse.grading import proofs
from sqcourse.grading.pictures import Album
from sqcourse.ledger.facts import Release
from sqcourse.pages.causes import GENERAL
from sqcourse.similarity import code, prose
from sqcourse.similarity.traits import Response, Trait
from sqkit.reading.choose import choose, is_clutter, read_folder
from sqkit.reading.statements import split
from sqkit.reading.work import Unreadable, Work, decode, parse_work, read_bytes

MODEL = "model"

MAX_CHARACTERS = 30_000
"""Of one task with its helpers, or one proof: about ten pages."""

_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError, tokenize.TokenError)


@dataclass
class Author:
    """A student of this class, one of an earlier `term`, or the model.

    `responses` and `mistakes` are by task or proof. Those with the same `group` work together.
    """

    id: str
    responses: dict[str, Response] = field(default_factory=dict)
    name: str = ""
    group: str = ""
    term: str = ""
    mistakes: dict[str, str] = field(default_factory=dict)


@dataclass
class Cohort:
    """The model comes first, then the `students` of this class, and then earlier terms."""

    assignment: Assignment
    authors: list[Author] = field(default_factory=list)
    students: int = 0
    skipped: list[str] = field(default_factory=list)

    @property
    def parts(self) -> list[str]:
        return [*self.assignment.task_names, *(proof.name for proof in self.assignment.proofs)]


def read(term: Term, name: str, also: Sequence[Path] = ()) -> Cohort:
    """Nobody's code is run. What was handed out, in any of the terms, is left out of all."""
    course, release = term.course, term.ledger.get(Release, name)
    assignment = course.assignment(name)
    if not (release and (course.root / "release" / name).is_dir()):
        raise CourseError(f"{name} has no release to discount. Run `sqcourse build {name}` first.")
    earlier = {folder.resolve(): _hand_ins(folder, name) for folder in also}
    if {course.root, course.root / "submitted"} & earlier.keys():
        raise CourseError("--also names this course. Name an earlier term's folder.")
    roots = [course.root, *(f.parent if f.name == "submitted" else f for f in earlier)]
    wordings = {root: _wording(root / "release" / name, assignment) for root in roots[1:]}
    wordings[course.root] = release.wording
    given = _given((root / "release" / name, wording) for root, wording in wordings.items())
    reader = _Reader(Cohort(assignment), given)
    reader.add_model(handout.render(course, assignment))
    for author in _students(term, name):
        reader.add(author, course.folder("submitted", author.id, name), wordings[course.root])
    reader.cohort.students = len(reader.cohort.authors) - 1
    terms = [root.name for root in roots[1:]]
    for root, hand_ins in zip(roots[1:], earlier.values(), strict=True):
        label = root.name if terms.count(root.name) == 1 else root.as_posix()
        for student, path in hand_ins.items():
            reader.add(Author(f"{label}/{student}", term=label), path, wordings[root])
    return reader.cohort


def _wording(release: Path, assignment: Assignment) -> Wording:
    """An earlier term is only read, so its ledger is not opened."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        return Wording().with_release(release)
    return Wording.of_template(assignment.source)


def _students(term: Term, name: str) -> Iterator[Author]:
    """Each has the first mistake that grading named in each task."""
    for result in term.everyone(name):
        student, group = result.student, result.group
        if result.attempts and result.holder == student.id:
            verdict = result.attempts[-1].verdict
            checks = reversed(verdict.checks if verdict else [])
            named = {c.task: c.mistake for c in checks if c.mistake and c.mistake not in GENERAL}
            yield Author(
                student.id, name=student.name, group=group.name if group else "", mistakes=named
            )


def _hand_ins(folder: Path, name: str) -> dict[str, Path]:
    """In a course folder, a folder of student folders, or a folder of notebooks."""
    if not folder.is_dir():
        raise CourseError(f"--also needs a folder, and {folder} is none. Unpack a zip first.")
    is_course = (folder / "submitted").is_dir()
    inside = sorted((folder / "submitted" if is_course else folder).iterdir())
    paths = [path for path in inside if not is_clutter(path.name) and not path.is_symlink()]
    found = {path.name: path / name for path in paths if (path / name).is_dir()}
    if not (found or is_course):
        found = {p.name: p for p in paths if p.is_dir() or p.suffix.lower() in (".ipynb", ".py")}
    if not found:
        raise CourseError(
            f"{folder} holds no work on {name}. Name an earlier course folder, or a folder with a "
            "notebook or a folder for each student."
        )
    return found


def _given(releases: Iterable[tuple[Path, Wording]]) -> set[int]:
    """The traits of these releases: the handout, the stubs, the public checks and the kit."""
    found: list[Trait] = []
    for folder, wording in releases:
        found += (trait for line in wording.lines for trait in prose.traits(line))
        sources = [decode(path.read_bytes()) for path in sorted(folder.rglob("*.py"))]
        with suppress(Unreadable):
            notebook = folder / f"{folder.name}.ipynb"
            cells = parse_work(notebook.name, read_bytes(notebook), ()).cells
            found += prose.traits("\n".join(Album({}).text(cell, "") for cell in cells))
            sources += [cell["source"] for cell in cells if cell["cell_type"] == "code"]
        for source in sources:
            with suppress(*_UNPARSABLE):
                found += code.traits(source)
    return {trait.key for trait in found}


class _Reader:
    def __init__(self, cohort: Cohort, given: set[int]) -> None:
        self.cohort, self._given, self._assignment = cohort, given, cohort.assignment

    def add_model(self, text: handout.Handout) -> None:
        written = {p.name: rubrics.without(text.proof(p.name)) for p in self._assignment.proofs}
        self._keep(Author(MODEL), model.functions(self._assignment) | written)

    def add(self, author: Author, path: Path, wording: Wording) -> None:
        assignment = self._assignment
        try:
            files = read_folder(path) if path.is_dir() else {path.name: read_bytes(path)}
            choice = choose(files, assignment.name, assignment.task_names)
        except (Unreadable, OSError) as problem:
            self.cohort.skipped.append(f"{author.id}: {problem}")
            return
        notes = [note for note in choice.notes if note.startswith("Passed over")]
        notes += [each.message.partition("\n")[0] for each in choice.work.problems[:3]]
        self.cohort.skipped += [f"{author.id}: {note}" for note in notes]
        written = proofs.find([choice.work, *choice.others], assignment, wording, files)
        self._keep(author, _code(choice.work, assignment.task_names) | written.texts)

    def _keep(self, author: Author, texts: Mapping[str, str]) -> None:
        for part, text in texts.items():
            traits = code.traits if part in self._assignment.task_names else prose.traits
            if len(text) > MAX_CHARACTERS:
                over = f"has over {MAX_CHARACTERS:,} characters"
                self.cohort.skipped.append(f"{author.id}: {part} {over}.")
                continue
            text = re.sub(r"\r\n?", "\n", text)
            try:
                author.responses[part] = Response(text, traits(text), self._given)
            except _UNPARSABLE:
                self.cohort.skipped.append(f"{author.id}: {part} cannot be parsed.")
        self.cohort.authors.append(author)


def _code(work: Work, tasks: Sequence[str]) -> dict[str, str]:
    """Each task that is written, with the helpers that no earlier task uses."""
    modules = [
        each
        for name, source in work.helpers.items()
        if name.endswith(".py") and isinstance(source, str)
        for each in split(source, name)[0]
    ]
    spare = [each for each in modules + work.statements if each.binds and not each.modules]
    spare += [each for each in modules + work.statements if each.function and each.modules]
    latest = {name: each for each in spare if not each.is_stub for name in each.binds}
    found, taken = {}, set(tasks)
    for task in filter(latest.__contains__, tasks):
        own = [latest[task]]
        for statement in own:
            for name in sorted(set(re.findall(r"\w+", statement.source)) & latest.keys() - taken):
                taken |= latest[name].binds
                own.append(latest[name])
        found[task] = "\n\n".join(each.source for each in reversed(own))
    return found

"""Renders an assignment's Jinja template into parts, and finds its model proofs and pictures."""

from __future__ import annotations

import ast
import re
import sys
import traceback
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from html import unescape
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import jinja2

from sqcourse.authoring import model, templating, typesetting
from sqcourse.authoring.drawing import Drawing
from sqcourse.course import Course, catalogue, files
from sqcourse.course.assignment import Assignment, place_of, read_text
from sqcourse.course.errors import FileError, nearest
from sqcourse.course.sources import (
    FIGURES,
    HANDOUT,
    MAX_BYTES,
    PICTURES,
    package_folder,
    read_files,
)
from sqkit.checking.conversation import MAX_REQUESTS
from sqkit.checking.rules import PACKAGES, dotted

PROSE = ("markdown", "question")

_BREAK = "\x1e"
_IMG = re.compile(r"(?i)<img\s[^<>]*>")
_REMOTE = re.compile(r"(?i)(https?|data):")


@dataclass(frozen=True)
class Part:
    """A stretch of the handout. `kind` is what the macro that began it passed to `cell`."""

    kind: str
    name: str
    text: str


@dataclass(frozen=True)
class Handout:
    """`folders` may hold its files: the course's `templates/NAME` first, and then its own.

    `drawings` are the pictures that code draws, by their paths.
    """

    assignment: Assignment
    folders: tuple[Path, ...]
    parts: list[Part]
    drawings: Mapping[str, Drawing] = field(default_factory=dict)

    def place(self, text: str) -> str:
        """The first line of the author's files that holds the start of `text`."""
        start, template = text.strip().partition("\n")[0], _template(self.folders)
        others = [
            p for f in self.folders for end in ("j2", "md", "py") for p in f.rglob(f"*.{end}")
        ]
        for path in [template, *sorted(others), *sorted(self.assignment.solutions.glob("*.md"))]:
            for number, line in enumerate(path.read_bytes().split(b"\n"), 1):
                if start.encode() in line:
                    return place_of(path, number)
        return place_of(template)

    def proof(self, name: str) -> str:
        """A model proof, with its rubric."""
        paths = [folder / f"{name}.md" for folder in (self.folders[0], self.assignment.solutions)]
        path = paths[0] if paths[0].is_file() else paths[1]
        text = read_text(path, "the model proof and its rubric").strip()
        if not text or re.search(r"(BEGIN|END) SOLUTION", text):
            raise FileError(
                place_of(path), "write the model proof and its rubric, with no markers."
            )
        return _IMG.sub(_as_markdown, text)

    def pictures(self, texts: Iterable[str], *more: Path) -> dict[str, bytes]:
        """The files that these Markdown texts show, by the path that they give."""
        found = {}
        for link in (link for text in texts for link in typesetting.picture_links(text)):
            name = unquote(link)
            if _REMOTE.match(link):
                continue
            if name in self.drawings:
                found[name] = self.drawings[name].png
                continue
            inside = not Path(name).is_absolute() and ".." not in Path(name).parts
            paths = [f / name for f in (*self.folders, *more) if inside and (f / name).is_file()]
            if not paths or not name.lower().endswith(PICTURES):
                raise FileError(
                    self.place(name),
                    f"there is no picture {name}. Put it beside this file or under {FIGURES}/, as "
                    f"one of {', '.join(PICTURES)}, and give its path from there.",
                )
            if paths[0].stat().st_size > MAX_BYTES:
                raise FileError(
                    place_of(paths[0]), f"it is over {MAX_BYTES // 10**6} MB. Shrink it."
                )
            found[name] = paths[0].read_bytes()
        return found

    def released_pictures(self) -> dict[str, bytes]:
        """Those that the handout shows, and any others under `figures/`."""
        found = self.pictures(part.text for part in self.parts if part.kind in PROSE)
        for folder in self.folders:
            for name, data in read_files(folder / FIGURES, place_of(folder / FIGURES)).items():
                if name.lower().endswith(PICTURES):  # a script that draws one may hold an answer
                    found.setdefault(f"{FIGURES}/{name}", data)
        return found


class _Included(dict[str, Any]):
    """The tasks or proofs that a course sets. Asking after one that does not exist is an error."""

    def __init__(self, kind: str, included: Mapping[str, Any], declared: Collection[str]) -> None:
        super().__init__(included)
        self._kind, self._declared = kind, declared

    def __contains__(self, name: object) -> bool:
        if name not in self._declared:
            advice = nearest(str(name), self._declared)
            home = "public" if self._kind == "task" else "settings.toml"
            raise jinja2.TemplateError(f"{home} declares no {self._kind} {name!r}. {advice}")
        return super().__contains__(name)


def _template(folders: tuple[Path, ...]) -> Path:
    return next((f / HANDOUT for f in folders if (f / HANDOUT).is_file()), folders[-1] / HANDOUT)


def render(course: Course, assignment: Assignment) -> Handout:
    """A file under the course's `templates/` folder comes before the assignment's own."""
    name, settings, whole = assignment.name, course.settings, catalogue.of_source(assignment.source)
    folders = (course.root / "templates" / name, assignment.source.folder)
    shared = [course.root / "templates", folders[1].parent, package_folder("sqcourse_assignments")]
    read_text(_template(folders), "the handout")
    loader = jinja2.FileSystemLoader([*folders, *shared], encoding="utf-8-sig")
    due, drawings, ending = settings.schedules[name].due, dict[str, Drawing](), list[str]()

    def drawn(figure: str, alt: str, experiment: str = "") -> str:
        if not re.fullmatch(r"[\w-]+" if experiment else r"(?!\d)\w+", figure) or not alt.strip():
            raise jinja2.TemplateError("give a picture a plain name, and then a text for it.")
        stores = (folders[1], course.root / "release" / name)
        drawing = Drawing(whole, figure, experiment.strip(), stores)
        drawings[drawing.path] = drawing
        return f"![{templating.as_text(alt)}]({drawing.path})"

    def source(file: str, *names: str) -> str:
        text = files.decode(whole.source.public.get(file, b""), file)
        found = {getattr(node, "name", ""): node for node in ast.parse(text).body}
        if missing := [each for each in names if each not in found]:
            raise jinja2.TemplateError(
                f"no file {file} that students receive defines {missing[0]}."
            )
        return "\n\n\n".join(ast.get_source_segment(text, found[each]) or "" for each in names)

    values = {
        # Not the whole of the settings, so that no template can print the seed.
        "course": {key: getattr(settings, key) for key in ("name", "term", "limits", "late")},
        "due": due and f"{due.astimezone(settings.zone):%a %d %b %Y, %H:%M %Z}",
        "assignment": assignment,
        "follow_through": settings.schedules[name].follow_through,
        "tasks": _Included("task", {t.name: t for t in assignment.tasks}, whole.task_names),
        "proofs": _Included(
            "proof", {p.name: p for p in assignment.proofs}, [p.name for p in whole.proofs]
        ),
        "max_requests": MAX_REQUESTS,
        "python": dotted(sys.version_info[:2]),
        "packages": list(dict.fromkeys([*PACKAGES, *settings.packages])),
        "imports": model.imports(assignment),
        "drawn": drawn,
        "source_of": source,
        "at_the_end": lambda text: ending.append(text) or "",  # type: ignore[func-returns-value]
        "cell": lambda kind, name="": f"\n{_BREAK}{kind} {name}\n",
    }
    try:
        text = templating.environment().overlay(loader=loader).get_template(HANDOUT).render(values)
    except Exception as problem:
        raise _file_error(problem, _template(folders)) from None
    parts = []
    for piece in f"markdown \n{text}{''.join(ending[:1])}".split(_BREAK):
        head, _, body = piece.partition("\n")
        kind, _, label = head.partition(" ")
        body = _IMG.sub(_as_markdown, body) if kind in PROSE else body
        if body.strip() or kind != "markdown":
            parts.append(Part(kind, label, re.sub(r"\n{4,}", "\n\n\n", body.strip("\n").rstrip())))
    handout = Handout(assignment, folders, parts, drawings)
    _require_complete(handout)
    return handout


def _as_markdown(tag: re.Match[str]) -> str:
    """The page shows HTML as text, so a picture's tag is rewritten."""
    given = re.findall(r"""(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", tag[0])
    fields = {key.lower(): unescape("".join(values)) for key, *values in given}
    if "src" not in fields or _REMOTE.match(fields["src"]):
        return tag[0]
    return f"![{templating.as_text(fields.get('alt', ''))}]({fields['src'].replace(' ', '%20')})"


def _file_error(problem: Exception, template: Path) -> FileError:
    """Jinja gives each template's lines in the traceback. The author's innermost is the place."""
    place = place_of(template)
    for frame, line in traceback.walk_tb(problem.__traceback__):
        path = Path(frame.f_code.co_filename)
        if path.suffix in (".j2", ".md") and path.name != "macros.md.j2":
            place = place_of(path, line)
    if isinstance(problem, jinja2.TemplateNotFound):
        return FileError(place, f"there is no template {problem.name}. Put it beside this one.")
    if isinstance(problem, jinja2.TemplateSyntaxError):
        delimiters = "Jinja's delimiters here are << >>, <% %> and <# #>, so write \\ll for ≪."
        return FileError(place, f"{str(problem.message).rstrip('.')}. {delimiters}")
    kind = "" if isinstance(problem, jinja2.TemplateError) else f"{type(problem).__name__}: "
    return FileError(place, f"{kind}{problem}")


def _require_complete(handout: Handout) -> None:
    assignment, template = handout.assignment, place_of(_template(handout.folders))
    counts = Counter((part.kind, part.name) for part in handout.parts)
    wanted = [("answer", "task", name) for name in assignment.task_names]
    wanted += [("proof", "proof", proof.name) for proof in assignment.proofs]
    for kind, macro, name in wanted:
        if counts[kind, name] != 1:
            call = f'h.{macro}("{name}")'
            raise FileError(
                handout.place(call) if counts[kind, name] else template,
                f"it must set {name} exactly once, with <% call {call} %> … <% endcall %>.",
            )
    for (kind, name), count in counts.items():
        if kind == "example" and (count > 1 or not re.fullmatch(r"[A-Za-z0-9_-]+", name)):
            rule = "give each example an id of its own, of letters, digits, _ and -."
            raise FileError(handout.place(f'h.example("{name}")'), rule)
    code = [part.text for part in handout.parts if part.kind in ("setup", "example")]
    if not any("self_check" in text for text in code) or counts["setup", "setup"] > 1:
        raise FileError(template, "it must have << h.setup() >> once, before the first task.")

"""The offline pages of an assignment: the handout, and the marker's guide."""

from __future__ import annotations

import contextlib
import io
import os
import re
import shutil
import subprocess
import tempfile
import traceback
from collections.abc import Mapping
from html import unescape
from pathlib import Path

from markupsafe import Markup

from sqcourse.authoring import model, rubrics, templating, typesetting
from sqcourse.authoring.formulas import BadFormula, Formulas
from sqcourse.authoring.handout import PROSE, Handout
from sqcourse.course.errors import CourseError, FileError
from sqkit.checking.kernel_engine import importable
from sqkit.checking.worker import fresh_namespace

_FENCED = re.compile(r'(?s)<pre><code class="language-python">(.*?)</code></pre>')
_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")


def _prose(handout: Handout, text: str, pictures: Mapping[str, bytes], maths: Formulas) -> Markup:
    try:
        html = typesetting.authored(text, pictures, maths)
    except BadFormula as problem:
        latex, why = problem.args
        raise FileError(
            handout.place(latex), f"the maths {latex!r} cannot be typeset: {why}"
        ) from None
    return Markup(_FENCED.sub(lambda found: _code(unescape(found[1]).rstrip("\n")), str(html)))


def _code(source: str, kind: str = "code") -> Markup:
    """A long line of code wraps under its own indentation. Output keeps its columns."""
    if kind != "output":
        line = Markup('<span class="line" style="--indent: {}">{}</span>')
        lines = source.splitlines(keepends=True)
        source = Markup().join(line.format(len(x) - len(x.lstrip(" ")), x) for x in lines)
        source = source.replace("(", Markup("(<wbr>"))
    return Markup('<pre class="{}"><code>{}</code></pre>').format(kind, source)


def _printed(handout: Handout, code: str, namespace: dict[str, object]) -> str:
    """Run a worked example."""
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        try:
            exec(compile(code, "example", "exec", dont_inherit=True), namespace)
        except (Exception, SystemExit) as problem:
            frames = traceback.extract_tb(problem.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == "example"]
            line = next(iter(lines), getattr(problem, "lineno", 1)) or 1
            raise FileError(
                handout.place("".join(code.split("\n")[line - 1 : line])),
                f"this example raises {problem!r}. An example runs as the handout is built, with "
                "no task written. One that needs a task goes under @experiment.",
            ) from None
    return printed.getvalue().rstrip()


def handout_page(handout: Handout, stubs: dict[str, str]) -> str:
    """The handout with its stubs, and what each worked example prints."""
    namespace, body, maths = fresh_namespace("__main__"), [], Formulas(strict=True)
    with importable(handout.assignment.source.public):
        for part in handout.parts:
            if part.kind in PROSE:
                body.append(_prose(handout, part.text, handout.pictures([part.text]), maths))
            elif part.kind == "answer":
                body.append(_code(stubs[part.name], "stub"))
            elif part.kind in ("setup", "example"):
                printed = _printed(handout, part.text, namespace)
                body.append(_code(part.text))
                if printed:
                    body.append(_code(printed, "output"))
    return templating.render("page.html", title=handout.assignment.title, body=body)


def questions(handout: Handout, models: Mapping[str, str]) -> dict[str, tuple[Markup, Markup]]:
    """Each question, and the text that `models` has for it, typeset."""
    found, maths = {}, Formulas(strict=True)
    for part in handout.parts:
        if part.kind == "markdown":
            _prose(handout, part.text, {}, maths)  # for the macros that it defines
        elif part.kind == "question":
            texts = part.text, re.sub(r"(?m)^## ", "#### ", models[part.name])
            pictures = handout.pictures(texts, handout.assignment.solutions)
            question, answer = (_prose(handout, text, pictures, maths) for text in texts)
            found[part.name] = question, answer
    return found


def marking_page(handout: Handout) -> str:
    """Each question with its model proof and rubric, to keep open beside the formgrader."""
    title = f"Marking guide: {handout.assignment.title}"
    models = {
        p.name: f"#### Model proof\n\n{handout.proof(p.name)}" for p in handout.assignment.proofs
    }
    parts = (part for both in questions(handout, models).values() for part in both)
    return templating.render(
        "page.html", title=title, body=[Markup("<h1>{}</h1>").format(title), *parts]
    )


def solutions_page(handout: Handout) -> str:
    """For students: the model code and proofs, with no rubric and no marker of ours."""
    assignment, title = handout.assignment, f"Solutions: {handout.assignment.title}"
    models = {
        p.name: f"#### A proof\n\n{rubrics.without(handout.proof(p.name))}"
        for p in assignment.proofs
    }
    proofs, functions = questions(handout, models), model.functions(assignment)
    body = [
        Markup("<h1>{}</h1><p>Any method that meets a task's contract is as good.</p>").format(
            title
        )
    ]
    for part in handout.parts:
        if part.kind == "setup":
            body.append(_code(part.text))
        elif part.kind == "answer":
            code = re.sub(r"(?m)^ *#+ *(BEGIN|END) SOLUTION *(\n|\Z)", "", functions[part.name])
            body += [
                Markup("<h3>Task: <code>{}</code></h3>").format(part.name),
                _code(code.rstrip(), "stub"),
            ]
        elif part.kind == "question":
            body += proofs[part.name]
    return templating.render("page.html", title=title, body=body)


def browser() -> str:
    """The path of Chromium."""
    if found := next(filter(None, map(shutil.which, _BROWSERS)), None):
        return found
    raise CourseError("--pdf needs Chromium on the PATH. Or print the page from any browser.")


def print_pdf(page: Path, pdf: Path) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        flags = [
            *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
            *("--disable-background-networking", "--disable-component-update"),
            *("--no-pdf-header-footer", f"--user-data-dir={profile}", f"--print-to-pdf={pdf}"),
        ]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            flags.append("--no-sandbox")  # Chromium does not start as root without it
        with contextlib.suppress(subprocess.TimeoutExpired):
            subprocess.run([browser(), *flags, page.as_uri()], capture_output=True, timeout=180)
    if not pdf.is_file():
        raise CourseError(f"Chromium did not print {page.name}. Print it from a browser.")
    pdf.chmod(page.stat().st_mode)

"""The offline pages of an assignment: the handout, and the marker's guide."""

from __future__ import annotations

import contextlib
import io
import os
import re
import shutil
import subprocess
import tempfile
from html import escape
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.dollarmath import dollarmath_plugin

from sqcourse import catalogue
from sqcourse.building import handout
from sqcourse.building.handout import Part
from sqcourse.catalogue import Assignment
from sqcourse.errors import CourseError
from sqkit.checking.guest import fresh_namespace

_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")


def to_html(markdown: str) -> str:
    """Markdown with its maths as MathML. A misspelt command is an error."""
    converter = LatexToMathML()

    def maths(latex: str, options: dict[str, Any]) -> str:
        try:
            return converter.convert_with_local_state(latex, displaystyle=options["display_mode"])
        except LatexError as problem:
            raise CourseError(f"The maths {latex!r} cannot be typeset: {problem}") from None

    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    return str(parser.use(dollarmath_plugin, double_inline=True, renderer=maths).render(markdown))


def style() -> str:
    """The style sheet of every page."""
    return (catalogue.package_folder("sqcourse_assignments") / "page.css").read_text(
        encoding="utf-8"
    )


def _document(title: str, body: list[str]) -> str:
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n<style>\n{style()}</style>\n</head>\n"
        "<body>\n<main>\n" + "\n".join(body) + "\n</main>\n</body>\n</html>\n"
    )


def _code(source: str, kind: str = "code") -> str:
    return f'<pre class="{kind}"><code>{escape(source)}</code></pre>'


def handout_page(parts: list[Part], stubs: dict[str, str], assignment: Assignment) -> str:
    """The handout with its stubs, and what each worked example prints."""
    namespace, body = fresh_namespace("__main__"), []
    for part in parts:
        if part.kind in ("markdown", "question"):
            body.append(to_html(part.text))
        elif part.kind == "answer":
            body.append(_code(stubs[part.name], "stub"))
        elif part.kind in ("setup", "example"):
            body.append(_code(part.text))
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                try:
                    exec(part.text, namespace)
                except Exception as problem:
                    raise CourseError(f"The example {part.name} raises {problem!r}.") from problem
            if printed.getvalue():
                body.append(_code(printed.getvalue().rstrip(), "output"))
    return _document(assignment.title, body)


def marking_page(parts: list[Part], assignment: Assignment) -> str:
    """Each question with its model proof and rubric, to keep open beside the formgrader."""
    body = [f"<h1>Marking guide: {escape(assignment.title)}</h1>"]
    for part in parts:
        if part.kind == "question":
            proof = re.sub(r"(?m)^## ", "#### ", handout.model_proof(assignment, part.name))
            body += [to_html(part.text), to_html(f"#### Model proof\n\n{proof}")]
    return _document(f"Marking guide: {assignment.title}", body)


def browser() -> str:
    """The path of Chromium."""
    for found in filter(None, map(shutil.which, _BROWSERS)):
        return found
    raise CourseError("--pdf needs Chromium on the PATH. Or print handout.html from any browser.")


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
        raise CourseError("Chromium did not print the handout. Print handout.html from a browser.")

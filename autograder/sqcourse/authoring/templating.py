"""The one Jinja environment. Its delimiters are those that LaTeX does not use."""

from __future__ import annotations

import re
from functools import cache
from typing import Any

import jinja2

from sqcourse.authoring import maths_font, typesetting
from sqcourse.course.phrases import counted, number
from sqcourse.course.sources import package_folder


def as_text(value: object) -> str:
    """Markdown that shows `value` literally, in Jupyter and on the page."""
    text = " ".join(str(value).split())
    escaped = re.sub(r"[&<>*_`\[\]|\\#~]", lambda found: f"&#{ord(found[0])};", text)
    return escaped.replace("$", "\\$")


@cache
def environment() -> jinja2.Environment:
    """It finds each room's `templates/`. In a page, it escapes all that is not typeset."""
    made = jinja2.Environment(
        *("<%", "%>", "<<", ">>", "<#", "#>"),
        loader=jinja2.FileSystemLoader(sorted(package_folder("sqcourse").glob("*/templates"))),
        autoescape=jinja2.select_autoescape(["html.j2"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    made.filters.update(number=number, counted=counted, text=as_text)
    made.filters.update(points=lambda count: counted(round(count, 2), "point"))
    made.filters.update(comment=typesetting.comment, hint=typesetting.hint)
    return made


def render(template: str, **values: Any) -> str:
    text = environment().get_template(f"{template}.j2").render(values).rstrip("\n") + "\n"
    return maths_font.embedded(text) if template.endswith(".html") else text

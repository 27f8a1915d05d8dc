"""Fills the pages' templates. Every value is escaped unless `prose` has made it safe."""

from __future__ import annotations

from functools import cache
from typing import Any

import jinja2

from sqcourse import catalogue
from sqcourse.building.page import style
from sqcourse.pages import charts, prose


def number(value: float) -> str:
    """A mark, to the four places that an export has."""
    return f"{round(value, 4) + 0:.4f}".rstrip("0").rstrip(".")


def counted(count: float, noun: str) -> str:
    return f"{number(count)} {noun}{'s' * (count != 1)}"


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(catalogue.package_folder("sqcourse") / "pages/templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        number=number, counted=counted, comment=prose.comment, hint=prose.hint
    )
    environment.globals.update(style=style(), log_plot=charts.log_plot, frame=charts.FRAME)
    return environment


def render(template: str, **values: Any) -> str:
    return _environment().get_template(f"{template}.html.j2").render(values)

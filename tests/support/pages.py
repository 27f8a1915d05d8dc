"""Reading pages, and marking by hand through nbgrader's own API."""

from bs4 import BeautifulSoup
from nbgrader.api import Gradebook

from sqcourse.cli import main

MARKUP = '<script>document.title = 1</script><img src=x onerror="document.title = 1">'


def sqcourse(course, *args):
    return main([*args, "--course", str(course)])


def feedback_file(course, student, assignment="conjunctions"):
    return course / "feedback" / student / assignment / f"{assignment}.html"


def parsed(source):
    text = source if isinstance(source, str) else source.read_text(encoding="utf-8")
    return BeautifulSoup(text, "html.parser")


def words(page, selector):
    """The text of everything that matches, with its spaces collapsed."""
    found = page.select(selector)
    assert found, f"nothing matches {selector}"
    return " ".join(" ".join(each.get_text() for each in found).split())


def mark(course, student, cell, score=None, extra=None, comment=None, assignment="conjunctions"):
    """Do what the formgrader does when a marker types in a cell's boxes."""
    place = (cell, assignment, assignment, student)
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}", "sqcourse") as book:
        if score is not None or extra is not None:
            grade = book.find_grade(*place)
            grade.manual_score, grade.extra_credit = score, extra
            grade.needs_manual_grade = score is None and grade.auto_score is None
        if comment:
            book.find_comment(*place).manual_comment = comment
        book.db.commit()

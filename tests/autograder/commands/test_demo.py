import re
from pathlib import Path

import pytest

from sqcourse.cli import main
from sqcourse.commands import sample_course
from sqcourse.course import catalogue
from support.courses import marks, results, run
from support.pages import feedback_file, parsed


def test_the_demo_grades_a_class_and_names_pages_that_exist(tmp_path):
    said = run("sqcourse", "demo", "my démo", cwd=tmp_path).stdout
    course = tmp_path / "my démo"
    assert {path.name for path in (course / "release").iterdir()} == set(catalogue.names())
    for name in sample_course.GRADED_ASSIGNMENTS:
        scores, full = marks(course, name), catalogue.load(name).max_autograded
        assert scores["sample-right"] == scores["sample-right-another-way"] == full
        assert full > scores["sample-over-budget"] > scores["sample-wrong"]
        assert full > scores["sample-partly-right"] > scores["sample-wrong"]
        assert scores["sample-untouched"] == 0
        for student, score in scores.items():
            assert re.search(rf"(?m)^{student} .* {score:g}/{full:g}\b", said)
            assert feedback_file(course, student, name).is_file()
    assert said.splitlines()[-1].endswith("sqcourse mark --course 'my démo'")
    assert len({each.verdict.answers["proof_error"].text for each in results(course)}) == 7
    copying = parsed(course / "reports/conjunctions-similar.html").select(".cluster h2")
    assert any(each.text.endswith(". sample-copy, sample-original") for each in copying)
    assert len(parsed(course / "quizzes/conjunctions/papers.html").select(".side")) == 16
    pages = re.findall(r"(?m)  (\S+ démo.*\.html)$", said)
    assert len(pages) == 5 and all(Path(page).is_file() for page in pages)


@pytest.mark.parametrize("target", [".", "notes.txt"])
def test_the_demo_overwrites_nothing(tmp_path, capsys, target):
    (tmp_path / "notes.txt").write_text("mine")
    assert main(["demo", str(tmp_path / target)]) == 1
    assert "is not an empty folder" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]

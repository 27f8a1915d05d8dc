"""A handout's pictures, its order, its late policy, and the notebook that carries its own kit."""

import json
import subprocess
import sys

import pytest

from sqcourse.authoring import handout
from sqcourse.building import alone
from sqcourse.cli import main
from sqcourse.course import Course, catalogue
from support.authoring import write
from support.courses import cell, configure, proofs_of, released, results, solved, submit

EVERY = pytest.mark.parametrize("name", catalogue.names())
DERIVED_FIRST = {
    "pac": {"proof_occam": "occam_size", "proof_improper": "dnf_to_cnf"},
    "conjunctions": {"proof_band": "significant_literals", "proof_error": "learn_conjunction"},
    "simulation": {"proof_reduction": "pac_from_sq", "proof_noise": "decompose"},
    "unknown_noise": {"proof_guess": "estimate_with_guess", "proof_reduction": "true_error"},
    "adversary": {
        "proof_all_at_once": "break_no_union_bound",
        "proof_close_rate": "break_wrong_rate",
    },
    "frugal": {"proof_stopping": "passes_test", "proof_any_search": "learn_with_search"},
    "parities": {"proof_examples": "learn_parity", "proof_lower_bound": "parity_adversary"},
}
DRAW = "import matplotlib.pyplot as plt\ndef line():\n    plt.plot([0, {}])\n"


def rendered(root, name="conjunctions"):
    course = Course.open(root)
    return handout.render(course, course.assignment(name))


@EVERY
def test_a_built_in_has_current_pictures_and_derives_before_it_asks(whole_course, name):
    text = rendered(whole_course, name)
    kinds = [bool(drawing.experiment) for drawing in text.drawings.values()]
    assert kinds.count(False) >= 2 and True in kinds
    stored = {f"figures/{path.name}" for path in text.assignment.source.folder.glob("*/*.png")}
    assert stored == text.drawings.keys()
    for path, drawing in text.drawings.items():
        assert drawing.stored == (text.assignment.source.folder / path).read_bytes(), "make figures"
    order = [part.name for part in text.parts]
    assert all(order.index(a) < order.index(b) for a, b in DERIVED_FIRST[name].items())


def test_the_notebook_keeps_every_cell_id_of_the_first_release(course, pytestconfig):
    old = (
        pytestconfig.rootpath / "tests/stored/1.0.0/submitted/1000/conjunctions/conjunctions.ipynb"
    )
    ids = [
        {each["id"] for each in nb["cells"]}
        for nb in (json.loads(old.read_bytes()), released(course))
    ]
    assert ids[0] <= ids[1]


def test_the_handout_ends_with_the_courses_late_policy(course):
    assert "No marks are taken off automatically" in rendered(course).parts[-1].text
    for key, value in (("percent_per_day", 12.5), ("grace_minutes", 30), ("slip_days", 1)):
        configure(course, f"{key} = 0", f"{key} = {value}")
    configure(course, "max_percent = 100", "max_percent = 50")
    ending = rendered(course).parts[-1].text
    assert all(x in ending for x in ("12.5% of your mark, up to 50%.", "30 minutes", "1 slip day "))


def test_an_authors_figure_is_drawn_when_its_code_changes(course, capsys):
    assert main(["new", "mine", "--course", str(course)]) == 0
    template = course / "assignments/mine/handout.md.j2"
    template.write_text(template.read_text() + '<< h.figure("line", "A [rising] line.") >>')
    write(course, {"assignments/mine/figures/draw.py": DRAW.format(1).encode()})
    assert main(["build", "mine", "--course", str(course)]) == 0
    assert [path.name for path in (course / "release/mine/figures").iterdir()] == ["line.png"]
    assert "line.](data:image/png;base64," in json.dumps(released(course, "mine"))
    assert rendered(course, "mine").drawings["figures/line.png"].stored
    write(course, {"assignments/mine/figures/draw.py": DRAW.format("1 / 0").encode()})
    assert main(["build", "mine", "--course", str(course)]) == 1
    assert "figures/draw.py: line cannot be drawn. ZeroDivisionError" in capsys.readouterr().err


def test_the_kit_in_the_folder_is_used_only_if_it_is_this_assignments(whole_course):
    line = "".join(cell(released(whole_course), "setup-kit")["source"])
    assert "\n" not in line
    for week, is_beside in (("conjunctions", True), ("pac", False)):
        script = f"import sys; sys.dont_write_bytecode = True\n{line}\nimport public as p"
        script += "\nprint('release' in p.__file__, p.learn_conjunction.name)"
        folder, options = whole_course / "release" / week, {"text": True, "capture_output": True}
        done = subprocess.run([sys.executable], input=script, cwd=folder, **options)
        assert done.stdout == f"{is_beside} learn_conjunction\n", done.stderr


def test_what_is_too_large_for_a_notebook_stays_beside_it(course, monkeypatch, capsys):
    monkeypatch.setattr(alone, "MAX_BYTES", 1000)
    assert main(["build", "conjunctions", "--course", str(course)]) == 0
    said, notebook = capsys.readouterr().out, json.dumps(released(course))
    assert "runs only in its folder" in said and "needs their files" in said
    assert "setup-kit" not in notebook and "](figures/band.png)" in notebook


def test_a_reworded_handout_adds_nothing_to_the_proofs_in_an_older_notebook(course):
    submit(course, "ada", solved(course, proof="Mine."))
    text = (catalogue.load("conjunctions").source.folder / "handout.md.j2").read_text()
    start, end = text.index("Let $S$ hold"), text.index("accepts separately.")
    reworded = f"{text[:start]}Bound the errors of the two kinds that it {text[end:]}"
    write(course, {"templates/conjunctions/handout.md.j2": reworded.encode()})
    for command in ("build", "grade"):
        assert main([command, "conjunctions", "--course", str(course)]) == 0
    record = results(course)[0].verdict
    assert set(proofs_of(record).values()) == {"Mine."} and record.doubts() == []
    assert "mkdtemp" not in (course / "autograded/ada/conjunctions/conjunctions.ipynb").read_text()

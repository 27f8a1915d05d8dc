"""An author's slip stops `build`, with the file, the line and what to do."""

import base64
import json
import shutil

import pytest

from support.authoring import STUMPS, edit, start, write
from support.courses import student_pytest
from support.lms import command

SETTINGS, PUBLIC, HIDDEN, MODEL, HANDOUT = STUMPS
PROOF = '\n[[proofs]]\nname = "proof_why"\ntitle = "Why"\npoints = 1\n'
ASK = '<% call h.proof("proof_why") %>\nWhy?\n<% endcall %>\n'
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'


def check(mark, name="more", body="finds(answer, rng, 2, 'up')"):
    return f'\n\n{mark}\ndef {name}(answer, rng):\n    """More."""\n    {body}\n'


@pytest.fixture
def root(tmp_path):
    return start(tmp_path / "course")


SLIPS = {
    "unknown setting": (SETTINGS, "", "weak = 3\n", 2, "Did you mean week"),
    "no title": (SETTINGS, "title", "# title", 1, "give it a title"),
    "another twin": (SETTINGS, "", 'reference = "mine"\n', 2, 'only be "sqref"'),
    "proof with no points": (
        SETTINGS,
        "",
        PROOF.replace("points = 1\n", ""),
        3,
        "must be a number",
    ),
    "points as text": (SETTINGS, "", PROOF.replace("= 1", '= "1"'), 6, "with no quotes"),
    "proof twice": (SETTINGS, "", PROOF * 2, 9, "two proofs"),
    "single brackets": (SETTINGS, "", PROOF.replace("[[proofs]]", "[proofs]"), 3, "double"),
    "misspelt task": (
        *(
            HIDDEN,
            "",
            "from sqkit.checking import check" + check("@check('best_litera', points=1)"),
        ),
        *(11, "Did you mean best_literal"),
    ),
    "no points": (HIDDEN, "(points=2)", "", 4, "needs points"),
    "points by position": (HIDDEN, "points=2", "2", 4, "points=2"),
    "negative points": (HIDDEN, "=2", "=-2", 4, "above 0"),
    "public points": (
        PUBLIC,
        "best_literal.check",
        "best_literal.check(points=1)",
        15,
        "to hidden",
    ),
    "name twice": (
        *(HIDDEN, "", check("@best_literal.check(points=1)", "with_any_legal_answers")),
        *(11, "taken by assignments/stumps/hidden.py, line 4"),
    ),
    "no label": (HIDDEN, '"""Is right however the oracle errs."""', "", 4, "docstring"),
    "one argument": (HIDDEN, "(answer, rng):", "(answer):", 4, "(answer, rng)"),
    "generator": (HIDDEN, "        finds(", "        yield finds(", 4, "never run"),
    "task in hidden": (HIDDEN, "", "from .public import Task\nb = Task('b')\n", 10, "in public"),
    "task with no check": (PUBLIC, "", "other = Task('other')\n", 19, "earns no points"),
    "syntax": (HIDDEN, "for d in", "for d", 7, "Python cannot read"),
    "import with no dot": (HIDDEN, ".public", "public", 1, "from .public import"),
    "fault at import": (PUBLIC, "", "1 / 0\n", 19, "ZeroDivisionError"),
    "fault in a check": (HIDDEN, "(1, 4, 8)", "sizes", 7, "NameError"),
    "model fails": (HIDDEN, "", "    assert False, 'No.'\n", 4, "solutions/stumps/model.py"),
    "check never asks": (HIDDEN, "(1, 4, 8)", "()", 4, "must call `answer`"),
    "verdict returned": (HIDDEN, "", "    return d == 8\n", 4, "Write assert"),
    "no decorator": (HIDDEN, "", check(""), 12, "nothing runs more"),
    "path from the course": (PUBLIC, "", "open('course.toml').close()\n", 19, "Path(__file__)"),
    "unsendable": (HIDDEN, "", "    answer(object())\n", 9, "frozen dataclass"),
    "public imports sqref": (PUBLIC, "", "import sqref\n", 19, "cannot import sqref"),
    "public imports hidden": (
        PUBLIC,
        "",
        "def f():\n    from . import hidden\n",
        20,
        "cannot import .hidden",
    ),
    "data beside public": (
        *(PUBLIC, "", "open(__file__.replace('public.py', 'settings.toml')).close()\n"),
        *(19, "Students receive only public"),
    ),
    "stray check": (
        *("assignments/stumps/more.py", "", check("@best_literal.check(points=1)")),
        *(3, "nothing imports"),
    ),
    "oracle offers nothing": (
        *(PUBLIC, "", "from sqkit.checking import Oracle\nclass Mine(Oracle): ...\n"),
        *(20, "offers = "),
    ),
    "model imports sqref": (MODEL, "\n\n\n", "\nimport sqref\n\n", 2, "cannot import sqref"),
    "model imports with a dot": (
        MODEL,
        "\n\n\n",
        "\nfrom .public import finds\n\n",
        2,
        "from public",
    ),
    "model lacks the task": (
        MODEL,
        "def best_literal",
        "def best_literals",
        None,
        "best_literals?",
    ),
    "no closing marker": (MODEL, "    ### END SOLUTION\n", "", 4, "between ### BEGIN SOLUTION"),
    "misspelt marker": (
        MODEL,
        "### BEGIN SOLUTION",
        "## Begin solution",
        6,
        "on a line of its own",
    ),
    "private name in a stub": (MODEL, "epsilon: float) -> Literal:", "epsilon=E):", 4, "to public"),
    "model crashes": (MODEL, "stat.d)", "stat.n)", 10, "AttributeError"),
    "unknown task": (HANDOUT, "", ASK.replace("proof(", "task("), 8, "no task 'proof_why'"),
    "unknown proof": (HANDOUT, "", ASK, 8, "no proof 'proof_why'"),
    "unknown condition": (HANDOUT, "", '<% if "best" in tasks %><% endif %>', 8, "best_literal"),
    "unknown macro": (HANDOUT, "h.header", "h.heading", 2, "heading"),
    "other delimiters": (HANDOUT, "<< h.setup() >>", "{{ h.setup() }}", None, "<< h.setup() >>"),
    "much less than": (HANDOUT, "a good", "$d << 2^d$, a good", 6, "\\ll"),
    "bad maths": (HANDOUT, "a good", "$\\alpa$", 6, "cannot be typeset"),
    "missing picture": (HANDOUT, "a good", "![A band](band.png)", 6, "no picture band.png"),
    "code as a picture": (HANDOUT, "a good", "![A band](hidden.py)", 6, "no picture"),
    "example raises": (
        *(HANDOUT, "", '<% call h.example("e") %>\nx = 1\nbest_literal(x)\n<% endcall %>'),
        *(10, "@experiment"),
    ),
    "rubric in templates": (
        "templates/stumps/rubric.md",
        "",
        "- 100%",
        None,
        "named after the proof",
    ),
    "model in templates": (
        "templates/stumps/model.py",
        "",
        "",
        None,
        "belongs in solutions/stumps/",
    ),
    "misspelt templates": ("templates/stump/handout.md.j2", "", "", None, "Did you mean stumps"),
}


@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_is_placed_and_explained(root, capsys, monkeypatch, slip):
    monkeypatch.chdir(root)
    file, old, new, line, advice = SLIPS[slip]
    edit(root, file, old, new)
    if slip == "private name in a stub":
        edit(root, file, "", "\nE = 0.1\n")
    said = command(root, capsys)("build", "stumps", status=1)
    place = f"model.py, line {line}" if slip == "model crashes" else f"{file}, line {line}"
    assert (place if line else f"{file}:") in said
    assert advice in said
    assert "sqcourse_own" not in said and str(root) not in said
    assert not (root / "release").exists()


@pytest.mark.parametrize("file", STUMPS)
@pytest.mark.parametrize("fault", ["missing", "utf-16"])
def test_a_missing_or_undecodable_file_is_named(root, capsys, file, fault):
    (root / file).unlink()
    if fault == "utf-16":
        write(root, {file: STUMPS[file].encode("utf-16")})
    said = command(root, capsys)("build", "stumps", status=1)
    assert file.rpartition("/")[2] in said and ("UTF-8" in said) == (fault == "utf-16")


def test_files_saved_on_windows_give_the_same_release(root, tmp_path, capsys):
    saved = {f: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode() for f, text in STUMPS.items()}
    clutter = {"assignments/stumps/._hidden.py": b"\0", "assignments/stumps/hidden.py~": "1 +"}
    other = start(tmp_path / "windows", saved | clutter)
    for course in (root, other):
        command(course, capsys)("build", "stumps")
    for name in ("stumps.ipynb", "stumps.py", "handout.html"):
        assert (
            len({(course / "release/stumps" / name).read_bytes() for course in (root, other)}) == 1
        )


def test_loose_files_under_a_built_ins_name_are_not_ignored(root, capsys):
    write(root, {"solutions/pac/proof_occam.md": "Mine."})
    assert "sqcourse new pac --from pac" in command(root, capsys)("build", "pac", status=1)


def test_a_task_with_no_public_check_says_so_at_home(root, capsys):
    write(root, {PUBLIC: STUMPS[PUBLIC].partition("@best_literal.check")[0]})
    command(root, capsys)("build", "stumps")
    done = student_pytest(root / "release/stumps")
    assert done.returncode == 0 and "best_literal has no public check" in done.stdout


def test_pictures_are_released_and_shown_offline(root, capsys):
    shown = '![One](one.svg) ![Two](<figures/t wo.svg>) <img alt="Three" src="three.svg" width=9>'
    edit(root, HANDOUT, "Return a good literal.", shown)
    pictures = ["one.svg", "figures/t wo.svg", "figures/spare.svg"]
    write(root, {f"assignments/stumps/{name}": SVG for name in [*pictures, "figures/draw.py"]})
    write(root, {"templates/stumps/three.svg": SVG})
    command(root, capsys)("build", "stumps")
    release = root / "release/stumps"
    assert all((release / name).read_text() == SVG for name in [*pictures, "three.svg"])
    assert not (release / "figures/draw.py").exists()
    url = f"data:image/svg+xml;base64,{base64.b64encode(SVG.encode()).decode()}"
    assert (release / "handout.html").read_text().count(f'<img src="{url}"') == 3
    assert "![Three](three.svg)" in (release / "stumps.ipynb").read_text()


def test_a_rubric_in_templates_is_used_and_stays_private(root, capsys):
    edit(root, SETTINGS, "", PROOF)
    edit(root, HANDOUT, "", ASK)
    sqcourse = command(root, capsys)
    assert "solutions/stumps/proof_why.md: this file is missing" in sqcourse(
        "build", "stumps", status=1
    )
    proof = "Because. ![Sketch](sketch.svg)\n\n## Rubric\n\n- 100%: my own rule."
    write(root, {"solutions/stumps/proof_why.md": "Old.", "templates/stumps/proof_why.md": proof})
    write(root, {"solutions/stumps/sketch.svg": SVG})
    assert "templates/stumps/proof_why.md is used" in sqcourse("build", "stumps")
    guide = (root / "marking/stumps.html").read_text()
    assert "my own rule" in guide and "data:image/svg" in guide and "Old." not in guide
    released = [path for path in (root / "release").rglob("*") if path.is_file()]
    assert not [p for p in released if "my own rule" in p.read_text() or "sketch" in p.name]


def test_the_models_helpers_and_constants_stay_private(root, capsys):
    edit(root, MODEL, "epsilon / 2", "halved(epsilon)")
    edit(root, MODEL, "", "\n\nSECRET = 2\n\n\ndef halved(x):\n    return x / SECRET\n")
    command(root, capsys)("build", "stumps")
    assert "SECRET" in (root / "source/stumps/stumps.ipynb").read_text()
    for name in ("stumps.ipynb", "stumps.py", "handout.html"):
        assert "halved" not in (root / "release/stumps" / name).read_text()


@pytest.mark.parametrize(
    ("runs", "status", "said"),
    [
        ("run()", 0, "hidden.py, line 12: by_chance judges one run"),
        ("[expect_reliable(answer, run, 0) for _ in range(1001)]", 1, "above 1e-09"),
    ],
)
def test_false_alarms_that_are_not_bounded_are_reported(root, capsys, runs, status, said):
    edit(
        root,
        MODEL,
        "    def error",
        "    if hasattr(stat, 'draw'): return stat.draw(1)\n    def error",
    )
    run = "run = lambda: answer(ExampleOracle(Conjunction([]), UniformDistribution(1), rng=rng), 1)"
    imports = "from sqkit import *\nfrom sqkit.checking.evidence import expect_reliable"
    mark = "@best_literal.check(points=1)"
    edit(root, HIDDEN, "", imports + check(mark, "by_chance", f"{run}\n    {runs}"))
    assert said in command(root, capsys)("build", "stumps", status=status)


@pytest.mark.parametrize(
    ("name", "mark", "said"),
    [
        ("best_literals", "@right", "best_literals.py: name this file after a task"),
        ("best_literal", "@wrong", "best_literal.py, line 1: write @wrong(caught_by="),
        ("best_literal", "@wrong(caught_by='with_any_answers')", "mean with_any_legal_answers"),
    ],
)
def test_a_mislabelled_known_answer_stops_the_audit(root, capsys, name, mark, said):
    write(root, {f"solutions/stumps/answers/{name}.py": f"{mark}\ndef one(stat, epsilon): ...\n"})
    assert said in command(root, capsys)("audit", "stumps", status=1)


def test_checks_may_be_spread_over_a_package_or_made_in_a_loop(root, capsys):
    (root / "assignments/stumps/hidden").mkdir()
    shutil.move(root / HIDDEN, root / "assignments/stumps/hidden/first.py")
    edit(root, "assignments/stumps/hidden/first.py", ".public", "..public")
    looped = """
        from ..public import best_literal, finds
        for d in (2, 3):
            def claim(answer, rng, d=d):
                "Finds it."
                finds(answer, rng, d, "up")
            claim.__name__ = f"at_{d}"
            best_literal.check(points=1)(claim)
        """
    write(root, {"assignments/stumps/hidden/__init__.py": looped})
    said = command(root, capsys)("score", "stumps", root / MODEL, "--json")
    checks = json.loads(said)["tasks"]["best_literal"]["checks"]
    assert [each["name"] for each in checks if each["passed"]] == [
        *("at_2", "at_3", "with_any_legal_answers")
    ]


def test_too_much_data_is_refused(root, capsys):
    write(root, {"assignments/stumps/data.bin": bytes(21 * 10**6)})
    assert "with data.bin, it holds over" in command(root, capsys)("build", "stumps", status=1)


def test_what_may_not_be_meant_is_noted(root, capsys):
    sqcourse = command(root, capsys)
    assert "Note" not in sqcourse("build", "stumps")
    edit(root, PUBLIC, "", "import psutil\n")
    edit(root, HIDDEN, "finds(answer, rng, d,", "finds(answer, np.random.default_rng(), d,")
    edit(root, HIDDEN, "", "import numpy as np\n")
    said = sqcourse("build", "stumps")
    assert "public.py, line 19: psutil is not in the students' requirements.txt" in said
    assert "hidden.py, line 4: two runs of with_any_legal_answers differ" in said


def test_a_public_check_that_trips_tells_the_student_and_hides_no_other(root, capsys):
    edit(root, PUBLIC, "", check("@best_literal.check", "trips", "answer(stat, 0.1).index + 1"))
    edit(root, PUBLIC, "", "stat = StatOracle(Conjunction([Literal(0)]), UniformDistribution(1))\n")
    command(root, capsys)("build", "stumps")
    write(root, {"release/stumps/stumps.py": "def best_literal(stat, epsilon): return {1}"})
    said = student_pytest(root / "release/stumps").stdout
    assert "and you return {1}" in said
    assert "public.py, line 24: AttributeError" in said and "report this" in said

"""What passes at home passes in grading, or the student was warned, and a person is told."""

import json
import shutil
import sys
from pathlib import Path

import nbformat
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbclient import NotebookClient

from sqcourse.authoring import known_answers
from sqcourse.course import catalogue
from sqcourse.isolation import newer_syntax
from sqkit.checking.declare import Task
from sqkit.checking.loading import Limits
from sqkit.checking.rules import GraderRules
from sqkit.reading.work import parse_work
from support import lms
from support.courses import (
    cell,
    configure,
    known,
    marks,
    released,
    run,
    solved,
    student_pytest,
    submit,
)
from support.hand_ins import NAME, after, as_bytes, code, scored, text
from support.scoring import FULL, MODEL, by_task, score

SCRIPT, HARMFUL, LEARNER = "conjunctions.py", "answer-harmful_literals", "answer-learn_conjunction"
HELPER = "from sqkit import all_literals\ndef _literals(d):\n    return all_literals(d)\n"
WRONG = known("conjunctions", "learn_conjunction/significant_only")
STUB = "def learn_conjunction(stat, epsilon):\n    raise NotImplementedError()"
WAYS = {}


def way(note=""):
    """Each turns the solved notebook into files that earn full marks, with this in a note."""
    return lambda make: WAYS.setdefault(make.__name__, (make, note))


def through(notebook, name):
    for each in notebook["cells"]:
        each["source"] = "".join(each["source"]).replace("all_literals(stat.d)", f"{name}(stat.d)")
    return notebook


def first(notebook, *cells):
    notebook["cells"][:0] = cells
    return notebook


def last(notebook, source):
    notebook["cells"].append(code(source))
    return {NAME: notebook}


@way("a raw cell")
def answer_turned_raw(notebook):
    cell(notebook, HARMFUL)["cell_type"] = "raw"
    return {NAME: notebook}


@way("a markdown cell")
def answer_fenced_in_markdown(notebook):
    answer = cell(notebook, HARMFUL)
    answer.update(cell_type="markdown", source=f"```python\n{answer['source']}\n```")
    return {NAME: notebook}


@way("it defines _literals")
def helper_turned_to_markdown(notebook):
    return {NAME: first(through(notebook, "_literals"), text(HELPER))}


@way()
def runs_a_notebook_that_runs_a_script(notebook):
    return {
        NAME: first(through(notebook, "_literals"), code('%run -i "./my tools/helpers.ipynb"')),
        "my tools/helpers.ipynb": {"cells": [code("%run inner")]},
        "my tools/inner.py": HELPER,
    }


@way()
def imports_a_notebook(notebook):
    top = code("import import_ipynb\nfrom helpers import _literals")
    helpers = {"cells": [code(HELPER)]}
    return {NAME: first(through(notebook, "_literals"), top), "helpers.ipynb": helpers}


@way()
def exported_by_jupyter(notebook):
    timed = "x = get_ipython().run_line_magic('time', '8')\nget_ipython().system('ls')"
    body = MODEL.replace("(8 *", "(x *")
    return {SCRIPT: f"{timed}\nget_ipython().run_cell_magic('time', '', {body!r})\n"}


@way()
def exported_by_colab(notebook):
    quoted = "".join(f"# {line}\n" for line in ["%%time", *MODEL.splitlines()])
    return {SCRIPT: f"# Commented out IPython magic to ensure Python compatibility.\n{quoted}"}


@way("as it stood at its check")
def builtin_rebound_last(notebook):
    return last(notebook, "set = [1, 2, 3]")


@way("as it stood at its check")
def task_deleted_last(notebook):
    return last(notebook, "del harmful_literals")


@way("as it stood at its check")
def module_patched_last(notebook):
    return last(notebook, "import sqkit\nsqkit.Literal.__call__ = None")


@way("as it stood at its check")
def wrong_experiment_last(notebook):
    return last(notebook, WRONG.source)


@way("after the last task")
def script_with_scratch_last(notebook):
    return {SCRIPT: f"{MODEL}\nall_literals = all_literals(3)\n"}


@way("in the order that they ran")
def constant_run_out_of_order(notebook):
    for number, each in enumerate(notebook["cells"]):
        each.update(source="".join(each["source"]).replace("(8 *", "(SHARE *"))
        each.update(execution_count=10 + number)
    notebook["cells"].append(code("BASE = 4", execution_count=1))
    return {NAME: first(notebook, code("SHARE = 2 * BASE", execution_count=2))}


@way("left out the empty one")
def stub_pasted_last(notebook):
    return last(notebook, STUB)


@way("Took learn_conjunction from conjunctions.py")
def last_task_in_the_script(notebook):
    source, cell(notebook, LEARNER)["source"] = cell(notebook, LEARNER)["source"], STUB
    return {NAME: notebook, SCRIPT: source}


@way("Took harmful_literals from conjunctions.py")
def first_task_in_a_script_with_a_helper_of_the_same_name(notebook):
    source = cell(notebook, HARMFUL)["source"].replace("all_literals(", "_literals(")
    cell(notebook, HARMFUL)["source"] = ""
    return {NAME: notebook, SCRIPT: f"from sqkit import *\n{HELPER}{source}"}


@way()
def finds_a_folder_by_its_own_path(notebook):
    top = "import os, sys\nsys.path.insert(0, os.path.join(os.path.dirname(__file__), 'lib'))\n"
    body = MODEL.replace("all_literals(stat.d)", "_literals(stat.d)")
    return {SCRIPT: f"{top}from helpers import _literals\n{body}", "lib/helpers.py": HELPER}


@way()
def reads_a_setting_from_a_file(notebook):
    top = "import pathlib\nS = int((pathlib.Path(__file__).parent / 's.json').read_text())"
    return {SCRIPT: f"{top}\n{MODEL.replace('(8 *', '(S *')}", "s.json": "8"}


@way()
def appends_to_a_module(notebook):
    cells = (
        code("%%writefile tools.py\n_literals = None"),
        code(f"%%writefile -a tools.py\n{HELPER}"),
    )
    return {
        NAME: first(through(notebook, "_literals"), *cells, code("from tools import _literals"))
    }


@way()
def uses_what_only_a_notebook_allows(notebook):
    source = (
        ">>> import asyncio, collections, os, pickle\n>>> Row = collections.namedtuple('Row', 'f')",
        "%env SHARE=8\nshare = await asyncio.sleep(0, int(os.environ['SHARE']))",
        "_literals = lambda d: all_literals(pickle.loads(pickle.dumps(Row(d + share - 8))).f)",
    )
    return {NAME: first(through(notebook, "_literals"), *map(code, source))}


@way()
def a_package_with_its_data(notebook):
    reads = "import pathlib\n(pathlib.Path(__file__).parent / 'k.json').read_text()\n"
    top = code("import sys; sys.path.append('src')\nfrom mine.tools import _literals")
    own = {"src/mine/tools.py": reads + HELPER, "src/mine/k.json": "8"}
    return {NAME: first(through(notebook, "_literals"), top), **own}


def after_a_draft(notebook, source):
    right, cell(notebook, LEARNER)["source"] = cell(notebook, LEARNER)["source"], WRONG.source
    return {NAME: after(notebook, LEARNER, code(f"{source}\n{right}"))}


@way("did not run")
def mended_under_a_prompt(notebook):
    return after_a_draft(notebook, "name = input()")


@way("did not run")
def mended_under_an_import_that_only_colab_has(notebook):
    return after_a_draft(notebook, "from google.colab import files")


@way("where an error ends its cell")
def wrong_version_that_never_ran(notebook):
    return {NAME: after(notebook, LEARNER, code(f"1 / 0\n{WRONG.source}"))}


@way()
def wrong_version_timed(notebook):
    return {NAME: after(notebook, LEARNER, code(f"%%timeit\n{WRONG.source}"))}


@way()
def annotations_that_name_nothing(notebook):
    helper = HELPER.replace("(d):", "(d: Whole) -> List[Literal]:")
    answer = cell(notebook, HARMFUL)
    answer["source"] = answer["source"].replace("-> set[", "-> Set[")
    assert "-> Set[" in answer["source"]
    top = code("from mine.tools import _literals")
    return {NAME: first(through(notebook, "_literals"), top), "mine/tools.py": helper}


@pytest.mark.parametrize("name", WAYS)
def test_untidy_right_work_earns_everything(built_conjunctions, name):
    make, note = WAYS[name]
    files = make(solved(built_conjunctions, proof="A proof."))
    record, _ = scored(built_conjunctions, files)
    assert by_task(record) == FULL and note in " ".join(record.notes)
    assert record.review == [] and bool(record.doubts()) == (NAME not in files)


def test_pytest_and_both_of_nbgraders_engines_agree_with_grade(course, tmp_path):
    notebook = solved(course)
    cell(notebook, HARMFUL)["cell_type"] = "raw"
    desk = shutil.copytree(course / "release/conjunctions", tmp_path / "desk")
    (desk / NAME).write_bytes(as_bytes(last(notebook, "set = [1, 2, 3]")[NAME]))
    at_home = student_pytest(desk)
    assert at_home.returncode == 0 and "as it stood at its check" in at_home.stdout
    assert "Warning" not in at_home.stdout
    submit(course, "a", notebook)
    configure(course, 'engine = "isolated"', 'engine = "kernel"')
    run("nbgrader", "autograde", "conjunctions", cwd=course)
    assert marks(course) == {"a": 16}


HARMLESS = st.sampled_from(
    [
        *(code(f"{name} = 3") for name in ("set", "all_literals", "Conjunction", "np", "theta")),
        *(
            code(source)
            for source in (STUB, WRONG.source, "del learn_conjunction", "1 / 0", "x = (")
        ),
    ]
)
ANYWHERE = st.sampled_from(
    [text("def learn_conjunction is below"), code(STUB), code("theta = 3"), code("%ls\nprint(1")]
)


@settings(max_examples=20)
@given(
    st.lists(HARMLESS, max_size=3),
    st.lists(st.tuples(st.integers(0, 40), ANYWHERE), max_size=3),
    st.dictionaries(st.sampled_from(list(FULL)), st.sampled_from(["raw", "markdown"])),
    st.booleans(),
)
def test_harmless_edits_never_lower_a_mark(built_conjunctions, scratch, extras, retyped, stripped):
    notebook = solved(built_conjunctions)
    for task, kind in retyped.items():
        cell(notebook, f"answer-{task}")["cell_type"] = kind
    for place, extra in extras:
        notebook["cells"].insert(place, extra)
    notebook["cells"] += scratch
    if stripped:
        notebook["cells"] = [code(c["source"], cell_type=c["cell_type"]) for c in notebook["cells"]]
    assert by_task(scored(built_conjunctions, {NAME: notebook})[0]) == FULL


@pytest.mark.parametrize("answers", [[], [WRONG]])
def test_a_clean_hand_in_is_never_listed_and_a_wrong_one_gains_nothing(built_conjunctions, answers):
    release = built_conjunctions / "release/conjunctions"
    files = {p.relative_to(release).as_posix(): p.read_bytes() for p in release.rglob("*.*")}
    files["experiment-1.png"] = b"\x89PNG tEXtSoftware Matplotlib"
    notebook = solved(built_conjunctions, answers=answers)
    record, _ = scored(built_conjunctions, files | {NAME: notebook})
    assert (record.score, record.doubts()) == (8 if answers else 16, [])
    assert scored(built_conjunctions, {NAME: released(built_conjunctions)})[0].doubts() == []


def in_the_learner(line):
    right = "Conjunction(significant_literals(stat, epsilon) - harmful_literals(stat, epsilon))"
    return f"def learn_conjunction(stat, epsilon):\n    {line}\n    return {right}"


NEWER = 'note = f"{"d"}={stat.d}"'


@pytest.mark.parametrize(
    ("line", "doubt", "warning"),
    [
        ("import no_such_package", "the package no_such_package", "imports no_such_package"),
        ("import multiprocessing as mp; mp.Pool(2).close()", "sandbox forbids", "another process"),
        ("from subprocess import run; run(['true'])", "sandbox forbids", "another process"),
        ("open('mine.csv')", "a file that the grader does not have", "opens a file"),
        ("import math; math.fma.later", "grader's version of math", ""),
        ("raise TypeError('only 0-dimensional arrays can be converted')", "version of numpy", ""),
        ("bytearray(3 * 10**9)", "limit on memory", ""),
        ("while stat.d == 24: pass", "the time limit", ""),
    ],
)
def test_marks_lost_to_the_environment_are_foretold_and_listed(line, doubt, warning):
    if (sys.version_info >= (3, 13) and "fma" in line) or sys.platform != "linux":
        pytest.skip("this needs the sandbox, and an older Python")
    source = in_the_learner(line)
    (sentence,) = score(source, limits=Limits(check_seconds=1)).review
    assert sentence.startswith("learn_conjunction lost marks to")
    assert doubt in sentence
    work = known_answers.as_work("conjunctions", f"{MODEL}\n{source}")
    warnings = GraderRules().warnings(work, catalogue.load("conjunctions").tasks)
    assert warning in " ".join(warnings) and bool(warnings) == bool(warning)


@pytest.mark.parametrize(
    "source",
    [NEWER, 'f"{chr(10).join(["a"])}"', r"""f"{'\n'.join(x)}" """, "type Rule = int"],
)
def test_newer_syntax_is_named(source):
    if sys.version_info >= (3, 12):
        work = known_answers.as_work("conjunctions", in_the_learner(source))
        said = GraderRules(python=(3, 11)).warnings(work, catalogue.load("conjunctions").tasks)
    else:
        work = parse_work(
            "a.py", MODEL.replace("    theta =", f"    {source}\n    theta =").encode(), FULL
        )
        said = [newer_syntax.needed(problem.message) for problem in work.problems]
    assert "3.12" in said[0] and "3.1" in said[0].replace("3.12", "")


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="this Python has that syntax")
def test_newer_syntax_is_listed_and_a_plain_typo_is_not(built_conjunctions):
    def review(line):
        script = MODEL.replace("    theta =", f"    {line}\n    theta =")
        return scored(built_conjunctions, {SCRIPT: script})[0].review

    assert "needs Python 3.12" in review(NEWER)[0] and review('print(f"{stat.d")') == []


@pytest.mark.parametrize(
    "line",
    [
        "from concurrent.futures import ThreadPoolExecutor; ThreadPoolExecutor(2)",
        "from multiprocessing.pool import ThreadPool; ThreadPool(2)",
        "import os.path; os.path.join('a')",
        """x = f"{stat.d}" + f'{{"' + f"{'a'}" + "}" """,
        "try: import tqdm\n    except ImportError: pass",
    ],
)
def test_what_is_allowed_draws_no_warning(line):
    unused = "import requests, subprocess\ndef play(): subprocess.run(['ls'])"
    source = f"{MODEL}\n{unused}\n{in_the_learner('import scipy')}\n{in_the_learner(line)}"
    work = known_answers.as_work("conjunctions", source)
    assert GraderRules(python=(3, 10)).warnings(work, catalogue.load("conjunctions").tasks) == []


def test_listing_a_huge_sample_is_foretold_and_listed():
    pac = catalogue.load("pac")
    source = pac.model_source.replace(
        "positives = sample.points[sample.labels == 1]\n    return CNF",
        "sample.rows()\n    positives = sample.points[sample.labels == 1]\n    return CNF",
    )
    assert source != pac.model_source
    (warning,) = GraderRules().warnings(known_answers.as_work("pac", source), pac.tasks)
    assert "learn_kcnf lists a sample's rows" in warning
    assert GraderRules().warnings(known_answers.as_work("pac", source), [Task("learn_kcnf")]) == []
    assert any("too large to list" in doubt for doubt in score(source, "pac").review)


def test_code_that_ran_at_home_and_needs_a_deleted_cell_is_listed(built_conjunctions):
    notebook = solved(built_conjunctions)
    cell(notebook, LEARNER)["source"] = in_the_learner("gone()")
    assert scored(built_conjunctions, {NAME: notebook})[0].review == []
    shown = {"output_type": "stream", "text": ["learn_conjunction   2 of 2 checks pass\n"]}
    cell(notebook, "selfcheck-learn_conjunction")["outputs"] = [shown]
    assert "ran at home" in scored(built_conjunctions, {NAME: notebook})[0].review[0]


@pytest.mark.parametrize(("line", "is_listed"), [("return Conjunction([])", True), ("", False)])
def test_a_saved_check_that_passed_is_tried_again(built_conjunctions, line, is_listed):
    """Work that passes the public checks, and fails only hidden ones, is simply wrong."""
    notebook = solved(built_conjunctions)
    only_hidden = "if epsilon < 1e-5: return None"
    cell(notebook, LEARNER)["source"] = in_the_learner(line or only_hidden)
    shown = {"output_type": "stream", "text": ["learn_conjunction   2 of 2 checks pass\n"]}
    cell(notebook, "selfcheck-learn_conjunction")["outputs"] = [shown]
    record, _ = scored(built_conjunctions, {NAME: notebook})
    assert record.score < 16 and bool(record.review) == is_listed


def test_the_self_check_shows_deprecations_and_other_versions(built_conjunctions, tmp_path):
    desk = shutil.copytree(built_conjunctions / "release/conjunctions", tmp_path / "desk")
    library = "import warnings\ndef old(): warnings.warn('Use new.', DeprecationWarning, 2)\n"
    (desk / SCRIPT).write_text(f"{library}{MODEL}\n{in_the_learner('old()')}")
    said = student_pytest(desk).stdout
    assert "may have dropped. Use new." in said and "Note: you have" not in said
    file = desk / "sqkit/rules.json"
    stated = json.loads(file.read_text())
    assert stated["versions"] == {"numpy": ".".join(np.__version__.split(".")[:2])}
    file.write_text(json.dumps(stated | {"python": [3, 99], "versions": {"numpy": "9.1"}}))
    said = student_pytest(desk).stdout
    assert "grading has 3.99." in said and "grading has 9.1." in said


def test_code_that_no_task_needs_has_a_time_of_its_own():
    scratch = "import time\n" + "time.sleep(0.8)\n" * 8
    record = score(scratch, limits=Limits(check_seconds=2, submission_seconds=4))
    assert by_task(record) == FULL and record.review == []


def test_sleep_is_charged_where_every_process_is_called_running(monkeypatch):
    monkeypatch.setattr("psutil.Process.status", lambda self: "running")
    monkeypatch.setattr("sqcourse.isolation.watchdog.STALL", 0.5)
    monkeypatch.setattr("sqcourse.isolation.engine._has_ended", lambda process: True)
    source = in_the_learner("import time; time.sleep(1000)")
    assert score(source, limits=Limits(check_seconds=0.5)).score == 8


@pytest.mark.parametrize("name", [SCRIPT, "tools.py"])
def test_an_accented_name_in_windows_1252_asks_for_utf_8(built_conjunctions, name):
    files = {
        SCRIPT: f"import tools\n{MODEL}",
        name: MODEL.replace("theta", "größe").encode("cp1252"),
    }
    record, _ = scored(built_conjunctions, files)
    assert record.status == "unreadable" and "Save it as UTF-8" in record.doubts()[0]


def test_a_courses_packages_and_limits_reach_the_student(course, tmp_path, capsys):
    sqcourse, notebook = lms.command(course, capsys), solved(course)
    slow = (  # in the first call alone
        "import time\n    end = vars(time).setdefault('end', time.thread_time() + 1.1)\n"
        "    while time.thread_time() < end: pass"
    )
    cell(notebook, LEARNER)["source"] = in_the_learner(f"import scipy, yaml\n    {slow}")
    configure(course, "packages = []", 'packages = ["No.Such-Package"]')
    assert 'pip install "No.Such-Package"' in sqcourse("build", "conjunctions", status=1)
    configure(course, "No.Such-Package", "PyYAML>=9999")
    assert "is installed here" in sqcourse("build", "conjunctions", status=1)
    configure(course, ">=9999", ">=3")
    configure(course, "check_seconds = 10", "check_seconds = 5")
    sqcourse("build", "conjunctions")
    desk = shutil.copytree(course / "release/conjunctions", tmp_path / "desk")
    assert (desk / "requirements.txt").read_text().endswith("PyYAML>=3\n")
    assert "matplotlib, PyYAML&gt;=3 and" in (desk / "handout.html").read_text()
    (desk / NAME).write_bytes(as_bytes(notebook))
    live = nbformat.reads(json.dumps(notebook), 4)
    live.cells = [each for each in live.cells if each.id.startswith(("setup", "answer", "self"))]
    NotebookClient(live, resources={"metadata": {"path": desk}}).execute()
    for said in (
        student_pytest(desk).stdout,
        "".join(o.get("text", "") for o in live.cells[-1].outputs),
    ):
        assert "imports scipy" in said and "imports yaml" not in said
        assert "Grading allows 5 s" in said


def test_work_is_regraded_when_the_package_that_it_lacked_arrives(course, capsys):
    name = "arrives_later"
    submit(course, "a", after(solved(course), LEARNER, code(in_the_learner(f"import {name}"))))
    lms.sheet(course / "list.csv", [["id", "name"], ["a", "First Sample"]])
    lms.command(course, capsys)("roster", course / "list.csv")
    said = run("sqcourse", "grade", "conjunctions", "--engine", "kernel", cwd=course).stdout
    assert (
        f"1 to review:\n  a (First Sample): learn_conjunction lost marks to the package {name}"
        in said
    )
    Path(course, "site").mkdir()
    Path(course, "site", f"{name}.py").touch()
    again = ("sqcourse", "grade", "conjunctions", "--engine", "kernel")
    said = run(*again, cwd=course, env={"PYTHONPATH": str(course / "site")}).stdout
    assert "1 checked now" in said and "review" not in said and marks(course) == {"a": 16}

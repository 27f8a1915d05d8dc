"""The self-checks, in a notebook and under pytest."""

import json
import signal
import subprocess
import sys
import threading
from dataclasses import asdict

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sqcourse.authoring import model
from sqcourse.course import catalogue
from sqkit.checking import NumberLine, console, home
from sqkit.checking.kernel_engine import KernelEngine
from sqkit.checking.loading import Limits
from sqkit.checking.text import report
from support.courses import known, student_pytest

ASSIGNMENT = catalogue.load("conjunctions")
FIRST = "def significant_literals(stat, epsilon):\n    "
CRASHES = f"{FIRST}return [][stat.d]"


def checked(source, tasks, assignment=ASSIGNMENT, **options):
    namespace = {}
    exec(f"{assignment.model_source}\n{source}", namespace)
    judge = home.HomeJudge(KernelEngine(namespace, at_home=True), None, **options)
    names = [check.name for check in assignment.public if check.task in tasks]
    return judge.run_some(assignment.public, names)


@pytest.mark.parametrize("system", ["with timers", "without timers", "in a thread"])
@pytest.mark.parametrize("body", ["pass", "__import__('time').sleep(0.02)"])
def test_an_endless_loop_is_stopped_once_with_signs_of_life(monkeypatch, system, body):
    monkeypatch.setattr(home, "PULSE", 0.05)
    if system == "without timers":
        monkeypatch.delattr(signal, "setitimer")
    said, results = [], []

    def check():
        tasks, limits = ["significant_literals", "learn_conjunction"], Limits(check_seconds=0.3)
        source = f"{FIRST}while True: {body}"
        results.extend(checked(source, tasks, limits=limits, say=said.append))

    if system == "in a thread":
        (thread := threading.Thread(target=check)).start()
        thread.join()
    else:
        check()
    assert {each.mistake for each in results} == {"too_slow"} and len(results) == 6
    assert len({id(each.message) for each in results[:3]}) == 1, "it ran again"
    assert report(results).count("Your code was stopped after 0.3 s.") == 1
    assert (
        "calls significant_literals, which had to be stopped. Start there." in results[-1].message
    )
    assert said and all(line.startswith("Still checking significant_literals") for line in said)


def test_one_crash_is_shown_once():
    text = report(checked(CRASHES, ASSIGNMENT.task_names))
    assert text.count("IndexError") == 1 and text.count("✗") == 6
    assert "as in significant_literals. This task calls significant_literals" in text


def test_the_notebook_says_what_pytest_says(course):
    folder, wrong = (
        course / "release/conjunctions",
        known("conjunctions", "harmful_literals/any_label"),
    )
    source = f"{ASSIGNMENT.model_source}\n{wrong.source}\n"
    (folder / "conjunctions.py").write_text(source)
    cell = "from sqkit.notebook import *\nself_check('conjunctions', 'learn_conjunction')"
    live = subprocess.run(
        [sys.executable, "-c", source + cell], cwd=folder, capture_output=True, text=True
    )
    said = live.stderr.partition("ChecksFailed: ")[2]
    assert "This task calls harmful_literals, whose own checks fail. Mend that first." in said
    assert said in student_pytest(folder, "-k", "learn_conjunction").stdout


def test_a_console_with_few_symbols_stays_readable(course, monkeypatch):
    folder = course / "release/conjunctions"
    wrong = known("conjunctions", "significant_literals/tolerance_equals_threshold").source
    (folder / "conjunctions.py").write_text(f"{model.imports(ASSIGNMENT)}\n{wrong}")
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    said = student_pytest(folder, "-k", "significant_literals").stdout
    assert all(word in said for word in ("  PASS ", "  FAIL ", "epsilon = ", "theta/2", "tau"))
    assert "\\u" not in said and "?" not in said  # no symbol was replaced


def test_windows_console_gets_words_though_it_takes_any_symbol(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(sys, "stdout", sys.__stdout__)
    assert console.readable("✓ ✗ δ = 10⁻³⁰, s₀ ≤ ½ é") == "PASS FAIL delta = 10^-30, s0 <= 1/2 e"


@pytest.mark.parametrize(
    ("name", "answer", "row"),
    [
        ("conjunctions", "significant_literals/tolerance_equals_threshold", "in your set"),
        ("simulation", "estimate_noisy_query/noisy_mean", "your estimates"),
        ("unknown_noise", "noise_grid/whole_tau", "uncovered η"),
    ],
)
def test_a_failure_has_its_picture(name, answer, row):
    wrong = known(name, answer)
    results = checked(wrong.source, [wrong.task], catalogue.load(name))
    result = next(each for each in results if each.picture)
    crosses = {label: wrong for label, _, wrong in result.picture.rows}[row]
    assert crosses and not any(a < x < b for x in crosses for a, b, _ in result.picture.zones)
    assert msgspec.convert(json.loads(json.dumps(asdict(result))), type(result)) == result


@given(st.lists(st.floats(), max_size=200))
def test_a_number_line_holds_any_values(values):
    line = NumberLine("Title", -1, 2, [], [], [("row", values, [])])
    assert all(-1 <= each <= 2 for each in line.rows[0][1])
    assert NumberLine(**json.loads(json.dumps(asdict(line), allow_nan=False))) == line

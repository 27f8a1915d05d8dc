"""What a handout prints is tested: the hidden checks reach each two ends of a task's ranges."""

import inspect
from collections import defaultdict
from itertools import combinations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sqcourse.authoring import known_answers
from sqcourse.course import catalogue
from sqcourse.isolation.judging import score_work
from sqkit.checking import Answer, Range, corners
from sqkit.checking.conversation import Foreign
from support.scoring import failures, grading

# Ends that a handout's own further limit keeps apart.
APART = {
    "learn_kcnf": [(("k", 3), ("d", 5500))],
    "rcn_from_sq_unknown_noise": [
        (("tau", 0.001), ("M", 1000)),
        (("tau", 0.001), ("eta_max", 0.49)),
        (("M", 1000), ("eta_max", 0.49)),
    ],
    "break_loose_tolerance": [(("d", 3), ("share", 0.02))],
    "learn_noisy_parity": [(("a", 4), ("eta", 0.4))],
}


def parameters(given):
    """The values that the ranges speak of, from the arguments of one call."""
    found = dict(given)
    for name in ("stat", "examples", "sample"):
        if name in given:
            found["d"] = given[name].points.shape[1] if name == "sample" else given[name].d
    if hasattr(given.get("learner"), "max_queries"):
        at = found["d"], found["epsilon"]
        found |= {
            "M": given["learner"].max_queries(*at),
            "tau": given["learner"].min_tolerance(*at),
        }
    if "x" in given:
        found["n"], found["d"] = given["x"].shape
    if "hypotheses" in given:
        found["K"] = len(given["hypotheses"])
    if "bits" in given:
        found["k"] = found["d"] // given["bits"]
    if "a" in given:
        found["b"] = found["d"] // given["a"]
    return found


@pytest.mark.parametrize("name", catalogue.names())
def test_the_hidden_checks_reach_every_end_and_each_two_together(name, monkeypatch):
    assignment, calls, call = catalogue.load(name), defaultdict(list), Answer.__call__
    model = {}
    exec(assignment.model_source, model)

    def spy(answer, *args):
        given = inspect.signature(model[answer.task]).bind(*args).arguments
        calls[answer.task].append(parameters(given))
        return call(answer, *args)

    def spy_on_results(function, *args):
        """`decompose` meets d only when the functions that it returns are called."""
        calls["decompose"].append({"d": args[0].shape[1]})
        return function.invoke("", *args)

    monkeypatch.setattr(Answer, "__call__", spy)
    if "decompose" in model:
        monkeypatch.setattr(Foreign, "__call__", spy_on_results)
    work = known_answers.as_work(name, assignment.model_source)
    record = score_work(work, grading(name, engine="kernel"))
    assert record.status == "graded" and not failures(record), record.message
    assert all(task.ranges or task.name == "dnf_to_cnf" for task in assignment.tasks)
    unreached = {}
    for task in assignment.tasks:
        ends = [[(each.name, each.low), (each.name, each.high)] for each in task.ranges]
        wanted = [
            meeting for n in (1, 2) for some in combinations(ends, n) for meeting in product(*some)
        ]
        missing = [
            meeting
            for meeting in wanted
            if not any(all(seen.get(k) == v for k, v in meeting) for seen in calls[task.name])
        ]
        if missing:
            unreached[task.name] = missing
    assert unreached == {task: APART[task] for task in assignment.task_names if task in APART}


@given(st.integers(1, 6), st.integers(0, 6))
def test_few_corners_still_have_each_two_ends_that_may_meet(count, most):
    ranges = [Range(f"p{n}", "p", 0, 1) for n in range(count)]

    def where(**corner):
        return sum(corner.values()) <= most

    def meetings(found):
        return {some for each in found for n in (1, 2) for some in combinations(each.items(), n)}

    every, few = corners(ranges, where), corners(ranges, where, pairs=True)
    assert all(corner in every for corner in few)
    assert meetings(few) == meetings(every)
    assert len(few) <= 16


@pytest.mark.parametrize(
    ("low", "high", "printed"),
    [(1e-30, 0.5, r"$10^{-30} \le p \le 0.5$"), (0, 10**290, r"$0 \le p \le 10^{290}$")],
)
def test_a_range_prints_its_ends(low, high, printed):
    assert str(Range("p", "p", low, high)) == printed

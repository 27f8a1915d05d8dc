"""Tasks in which the student attacks, or climbs a ladder: the referee, the shares and pictures."""

import pytest

from support import lms, sums
from support.courses import configure, known, submit
from support.pages import feedback_file, parsed
from support.scoring import failures, score

X0 = "Conjunction([Literal(0)])"
HALVES = "FiniteDistribution([[0] * d, [1] * d])"


def one_task(name, task, source, **changes):
    return score(source, name, points=((task, 3),), **changes)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (f"D = {HALVES}; D.weights = [2, -1]; return {X0}, D, 'up'", "none negative"),
        (f"D = {HALVES}; D.weights = 'many'; return {X0}, D, 'up'", "could not convert"),
        (f"return {X0}, FiniteDistribution([[0] * 40]), 'up'", "have 40 variables"),
        (f"return {X0}, FiniteDistribution(np.ones((5000, d))), 'up'", "at most 4,096"),
        (f"return Conjunction([Literal(99)]), {HALVES}, 'up'", "that your points lack"),
        (f"return {X0}, {HALVES}, lambda v, t: v + 2 * t", "within τ"),
        (f"return {X0}, {HALVES}, lambda v, t: float('nan')", "finite"),
        (f"return {X0}, {HALVES}, lambda v, t: np.nextafter(v + t, 2)", "must be above ε"),
        (f"return {X0}, {HALVES}, np.ones(3)", "way of answering"),
    ],
)
def test_an_illegal_attack_is_a_failed_check_and_never_our_fault(body, message):
    source = f"def break_loose_tolerance(d, epsilon, share):\n    {body}"
    record = one_task("adversary", "break_loose_tolerance", source)
    assert record.score == 0 and message in failures(record)[0].message


def test_a_generator_reaches_the_students_code_and_repeats():
    source = "def convict(learner, d, epsilon, rng):\n    raise ValueError(rng.integers(10**9))"
    runs = [one_task("adversary", "convict", source, engine=e) for e in ("isolated", "kernel")]
    assert len({failures(run)[0].message for run in runs}) == 1
    assert "raised ValueError" in failures(runs[0])[0].message


def test_marks_rise_with_the_share_convicted():
    names = "only_the_handouts_flaws", "around_the_origin"
    few, most = (
        one_task("adversary", "convict", known("adversary", f"convict/{n}").source) for n in names
    )
    assert 1 < few.score < most.score == 3
    assert "One that goes free overlooks the last variable." in few.checks[1].message


def test_a_wrong_test_is_charged_once_through_the_students_own_oracle():
    source = """
        class Keeping:
            def __init__(self, examples):
                self.d, self.draw = examples.d, examples.draw

        def passes_test(hypothesis, examples, epsilon, delta, eta):
            return True

        def learn_with_search(search, examples, epsilon, delta, eta):
            found = search(examples.draw(10))
            if passes_test(found, Keeping(examples), epsilon, delta / 2, eta):
                return found
            return learn_from_one_sample(examples, epsilon, delta / 2, eta)
        """
    record = score(source, "frugal", points=(("passes_test", 6), ("learn_with_search", 6)))
    assert next(c for c in record.checks if c.name == "trusts_no_search").remark.startswith(
        "Carried"
    )


def test_a_course_gains_frugal_by_its_section_and_its_pages_show_the_ladder(quick, capsys):
    sq = lms.command(quick, capsys)
    configure(
        quick, sums.SECTION, f'[assignments.frugal]\ninclude = ["learn_frugally"]\n{sums.SECTION}'
    )
    sq("build", "frugal")
    for name in ("only_adds", "starts_large", "first_rung"):
        answer = known("frugal", f"learn_frugally/{name}")
        source = "\n".join(each.source for each in answer.work().statements)
        submit(quick, name, source, "frugal", "frugal.py")
    sq("grade", "frugal"), sq("feedback", "frugal"), sq("report", "frugal"), sq("export", "frugal")
    rows = lms.rows_of(quick / "exports/frugal.csv")
    assert [row["score"] for row in rows] == ["0.0", "3.0", "2.0"]
    for row in rows:
        assert parsed(feedback_file(quick, row["student_id"], "frugal")).select(
            ".number-line circle"
        )
    assert len(parsed(quick / "reports/frugal.html").select(".number-line circle")) == 3

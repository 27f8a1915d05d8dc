"""Follow-through credit, credit by idea, and the causes that general probes confirm."""

import json

import pytest

from sqcourse.cli import main
from sqcourse.course import catalogue, importing
from support import sums
from support.authoring import write
from support.courses import configure, known
from support.scoring import by_task, failures, score

FORMULAS = {
    "pac": {"examples": "budget"},
    "simulation": {"examples": "budget"},
    "unknown_noise": {name: f"{name}_budget" for name in ("guess", "selection", "reduction")},
}
SIZE = "math.ceil(math.log(2 / delta) / (2 * tau**2))"


def test_a_stand_in_has_no_slack_to_hide_a_later_tasks_own_fault():
    source = """
        def estimate_query(examples, chi, tau, delta):
            return 0.5

        def pac_from_sq(learner, examples, epsilon, delta):
            answer = lambda chi, tau: estimate_query(examples, chi, tau, delta)
            return learner(SimulatedOracle(examples.d, answer), epsilon)
        """
    record = score(source, "simulation", engine="kernel")
    own = [each for each in failures(record) if each.task == "pac_from_sq"]
    assert {each.mistake for each in own} == {"no_union_bound"}
    assert own[0].message.startswith("This fails with a right version of estimate_query too.")
    assert by_task(record)["pac_from_sq"] == 3


def test_only_an_earlier_task_is_replaced():
    source = """
        def learn_conjunction(stat, epsilon):
            return Conjunction([])

        def harmful_literals(stat, epsilon):
            return set(all_literals(stat.d)) - learn_conjunction(stat, epsilon).literals
        """
    assert by_task(score(source))["harmful_literals"] == 0


def test_an_authors_model_stands_in_and_stays_out_of_the_worker(quick, tmp_path, capsys):
    work = "def double(n):\n    return n\ndef triple(n):\n"
    work += "    assert 2 not in double.__code__.co_consts\n    return double(n) + n\n"
    write(tmp_path, {"mine.py": work.encode()})
    command = ["score", "sums", str(tmp_path / "mine.py"), "--json", "--course", str(quick)]
    for setting, marks in (("", 2), ("follow_through = false", 0)):
        configure(quick, sums.SECTION, f"{sums.SECTION}\n{setting}")
        capsys.readouterr()
        assert main([*command, "--engine", "isolated"]) == 0
        assert json.loads(capsys.readouterr().out)["score"] == marks


def test_a_missed_idea_is_named_and_costs_half():
    record = score(known("conjunctions", "learn_conjunction/no_union_bound").source)
    assert by_task(record)["learn_conjunction"] == 4
    assert any("small errors that add up" in each.remark for each in record.checks)


@pytest.mark.parametrize(
    ("body", "mistake"),
    [
        (f"return examples.draw(kept.setdefault(tau, {SIZE})).mean(chi)", "keeps_state"),
        (f"return examples.draw(min({SIZE}, 10**7)).mean(chi)", "sample_capped"),
        (f"return round(examples.draw({SIZE}).mean(chi), 3)", "rounds_results"),
    ],
    ids=["state", "cap", "grid"],
)
def test_a_general_probe_names_its_cause(body, mistake):
    source = f"kept = {{}}\ndef estimate_query(examples, chi, tau, delta):\n    {body}"
    assignment = catalogue.load("simulation").configured(["estimate_query"], {})
    points = (("estimate_query", assignment.points("estimate_query")),)
    record = score(source, "simulation", points=points)
    assert {each.mistake for each in failures(record)} == {mistake}
    assert record.score >= 2


@pytest.mark.parametrize("name", FORMULAS)
def test_a_releases_budgets_are_the_hidden_formulas(name):
    source = catalogue.load(name).source
    hidden = __import__(f"{importing.imported(source)}.hidden", fromlist=["__name__"])
    recorded = json.loads(source.files["public/budgets.json"])
    assert recorded.keys() == FORMULAS[name].keys()
    for key, rows in recorded.items():
        for *arguments, budget in rows:
            assert budget == pytest.approx(getattr(hidden, FORMULAS[name][key])(*arguments), abs=1)

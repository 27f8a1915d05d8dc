"""A release holds its own week's checks, and nothing that computes an answer."""

import ast
import inspect
import itertools
import math
from collections import Counter
from pathlib import Path

import pytest

from sqcourse.authoring import known_answers, model
from sqcourse.course import catalogue
from sqcourse_assignments.pac import hidden as pac_hidden
from sqcourse_assignments.pac import public as pac
from sqcourse_assignments.unknown_noise import hidden as noise_hidden
from sqcourse_assignments.unknown_noise import public as noise
from sqkit.checking.judge import PUBLIC_SEED, Judge
from sqkit.checking.verdicts import Crash
from support.scoring import by_task, grading, linux_only, score

EVERY = pytest.mark.parametrize("name", catalogue.names())
NUMBERS = {"int", "float"}


def lines(folder):
    return sum(len(path.read_text().splitlines()) for path in folder.rglob("*.py"))


def required(function):
    """The annotation of each argument that has no default."""
    args = function.args.args[: len(function.args.args) - len(function.args.defaults)]
    types = (ast.unparse(arg.annotation) if arg.annotation else "" for arg in args)
    return ["number" if each in NUMBERS else each for each in types]


def borrowed(release, task):
    """Each answer that only passes its arguments, or their logarithms, to a released function."""
    names, types = [arg.arg for arg in task.args.args], required(task)
    for path in [*release.glob("sqkit/**/*.py"), *release.glob("public/**/*.py")]:
        module = ".".join(path.relative_to(release).with_suffix("").parts).removesuffix(".__init__")
        for helper in ast.parse(path.read_text()).body:
            wanted = required(helper) if isinstance(helper, ast.FunctionDef) else []
            for chosen in itertools.permutations(range(len(names)), len(wanted)):
                fits = all(w in (types[n], "Any") for n, w in zip(chosen, wanted, strict=True))
                if wanted and fits and set(wanted) != {"Any"}:
                    args = [names[n] for n in chosen]
                    logged = [[f"math.log({args[0]})", *args[1:]]] * (wanted[0] == "number")
                    for given in (args, *logged):
                        yield (
                            f"import math\nfrom {module} import {helper.name} as helper\n"
                            f"def {task.name}({', '.join(names)}):\n"
                            f"    return helper({', '.join(given)})"
                        )


class EachInTurn(Judge):
    """Loads another answer before each check, in one worker."""

    def passes(self, source, check):
        self.source = source
        return self._one(check, 10).passed

    def _begin(self, conversation, check):
        try:
            conversation.request("load", "borrowed.py", 1, self.source)
        except Crash as crash:
            pytest.fail(crash.message)
        return super()._begin(conversation, check)


def earning(release, name, sources=None):
    """The borrowed answers that pass a hidden check, and how many were tried."""
    assignment, found, tried = catalogue.load(name), [], 0
    work = assignment.equipped(known_answers.as_work(name, "import math"))
    work.helpers |= sources or {}
    judge = EachInTurn(grading(name).runtime(), work, PUBLIC_SEED)
    for task, code in model.functions(assignment).items():
        checks = [check for check in assignment.hidden if check.task == task]
        for source in borrowed(release, ast.parse(code).body[0]):
            tried += 1
            if any(judge.passes(source, check) for check in checks):
                found.append(source)
    assert judge.run([]) == judge.problems == []
    return found, tried


@linux_only
@EVERY
def test_no_released_function_earns_a_mark_as_an_answer(whole_course, name):
    found, tried = earning(whole_course / "release" / name, name)
    assert found == [] and tried > 0


@linux_only
def test_that_search_finds_a_helper_that_does_compute_an_answer(tmp_path):
    leak = (
        f"import math\nfrom bisect import bisect_left\n{inspect.getsource(pac_hidden.least_size)}"
    )
    (tmp_path / "public").mkdir()
    (tmp_path / "public/leak.py").write_text(leak)
    found, _ = earning(tmp_path, "pac", {"public/leak.py": leak})
    assert any("helper(math.log(class_size), epsilon, delta)" in source for source in found)


@linux_only
@pytest.mark.parametrize(
    "module", ["sqkit.selfchecks.pac_sizes", "public.sizes", "sqcourse_assignments.pac.hidden"]
)
def test_the_least_size_cannot_be_borrowed(module):
    source = f"""
        def occam_size(class_size, epsilon, delta):
            from {module} import least_size
            return least_size(math.log(class_size), epsilon, delta)
        """
    assert by_task(score(source, "pac"))["occam_size"] == 0


def test_the_public_checks_right_values_are_the_hidden_checks():
    assert pac_hidden.occam_cases(pac.CLASSES) == pac.CLASSES
    assert pac_hidden.three_term_cases(pac.TINY_CLASSES) == pac.TINY_CLASSES
    for (size, epsilon, delta), least in pac.sizes.LEAST.items():
        assert pac_hidden.least_size(math.log(size), epsilon, delta) == least
    sure, usual = (pac_hidden.least_size(0, 0.01, delta) for delta in (1e-30, 0.05))
    assert sure - usual == pac.sizes.PRICE_OF_DELTA
    for case in noise.OBSERVED:
        assert noise_hidden.observed(case.eta, case.error) == pytest.approx(case)


@EVERY
def test_a_release_names_no_other_weeks_check(whole_course, name):
    text = "".join(path.read_text() for path in (whole_course / "release" / name).rglob("*.py"))
    for each in map(catalogue.load, catalogue.names()):
        assert any(f"{task} = Task(" in text for task in each.task_names) == (each.name == name)


def test_a_release_leaves_out_the_tools_that_it_does_not_use(whole_course):
    release = whole_course / "release" / "conjunctions"
    assert not {"probes", "estimators", "evidence"} & {p.stem for p in release.rglob("*.py")}
    assert lines(release) < 2 / 3 * 9316  # release 1.0.0 had these; the aim is half


@EVERY
def test_sqref_has_every_task_of_a_built_in(name):
    assert list(catalogue.load(name).reference()) == catalogue.load(name).task_names


def test_no_two_classes_share_a_name():
    checkout = Path(__file__).parents[2]
    files = [
        p
        for top in ("reference", "autograder", "assignments")
        for p in (checkout / top).rglob("*.py")
    ]
    nodes = [node for path in files for node in ast.parse(path.read_text()).body]
    counts = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in counts.items() if count > 1] == []

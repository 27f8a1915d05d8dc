"""Mutates the model answers with cosmic-ray, and marks each mutant with the hidden checks.

    pip install -e ".[mutation]"
    python benchmarks/mutation.py [ASSIGNMENT...] [--only TEXT]...

A mutant that keeps full marks should still meet the contract. solutions/<assignment>/answers/
survivors.toml says why each one does. A table there with `unresolved = true` holds survivors that
break the contract, or may, and that no check convicts: they are counted and printed apart.
Any survivor that is not in the file fails the run, and so does an entry that is out of date.
"""

import argparse
import ast
import sys
from dataclasses import replace

import tomli
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

from sqcourse.authoring import known_answers, model
from sqcourse.course import catalogue
from sqcourse.grading import pool
from sqcourse.isolation.judging import Grading
from sqkit.checking.judge import Judge
from sqkit.checking.loading import Limits

LIMITS = Limits(check_seconds=2)  # the model needs a tenth of this


def mutants(task, source):
    """Each distinct change to the function's body, named by the statement that it gives."""
    head, body = source.split("### BEGIN SOLUTION")
    original = ast.unparse(ast.parse(source)).splitlines()
    found = {}
    for name in operator_names():
        operator = get_operator(name)
        if operator.arguments():
            continue
        occurrence = 0
        while (mutant := mutate_code(source, operator(), occurrence)) not in (None, source):
            occurrence += 1
            if not mutant.startswith(head) or mutant.endswith(body):
                continue
            try:
                lines = ast.unparse(ast.parse(mutant)).splitlines()
            except SyntaxError:
                continue
            changed = [new.strip() for old, new in zip(original, lines, strict=False) if old != new]
            if changed:
                found[f"{task}: {changed[0]}"] = mutant
    return found


def survives(job):
    """Whether it passes every hidden check, its own task's first."""
    name, task, _, mutant = job
    assignment = catalogue.load(name)
    grading = replace(Grading.of(assignment, "mutation"), limits=LIMITS)
    work = known_answers.as_work(name, f"{assignment.model_source}\n\n{mutant}\n")
    touched = [check for check in assignment.hidden if task in work.reaches(check.task)]
    return all(
        Judge(grading.runtime(), work, grading.seed, LIMITS).run([check])[0].passed
        for check in sorted(touched, key=lambda check: check.task != task)
    )


def listed(name):
    """The labels in survivors.toml: those shown to meet the contract, and those unresolved."""
    file = catalogue.load(name).solutions / "answers" / "survivors.toml"
    right, unresolved = set(), set()
    for group in tomli.loads(file.read_text(encoding="utf-8"))["survivors"]:
        (unresolved if group.get("unresolved") else right).update(group["mutants"])
    return right - unresolved, unresolved


def judge(name, only, processes):
    """Mark the mutants whose labels hold one of the texts in `only`. Returns how many faults."""
    right, unresolved = listed(name)
    every = {
        label: (name, task, label, mutant)
        for task, source in model.functions(catalogue.load(name)).items()
        for label, mutant in mutants(task, source).items()
    }
    jobs = [job for label, job in every.items() if any(text in label for text in only)]
    outcomes = {job[2]: outcome for job, outcome in pool.run(survives, jobs, processes)}
    survivors = {label for label, outcome in outcomes.items() if outcome is True}
    killed = {label for label, outcome in outcomes.items() if outcome is False}
    faults = {
        "unexplained": survivors - right - unresolved,
        "grader error": {
            f"{each}: {outcomes[each]}" for each in outcomes.keys() - survivors - killed
        },
        "listed, but no such mutant": (right | unresolved) - every.keys(),
        "listed as right, but killed": right & killed,
    }
    for heading, labels in {"unresolved": survivors & unresolved, **faults}.items():
        for label in sorted(labels):
            print(f"  {heading}: {label}")
    print(
        f"{name}: {len(jobs)} mutants, {len(killed)} killed, "
        f"{len(survivors & right)} shown to meet the contract, "
        f"{len(survivors & unresolved)} unresolved, {len(faults['unexplained'])} unexplained",
        flush=True,
    )
    return sum(map(len, faults.values()))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("assignments", nargs="*", default=catalogue.names())
    parser.add_argument(
        "--only",
        action="append",
        metavar="TEXT",
        help="try only mutants whose label holds this, such as a task's name; may be repeated",
    )
    parser.add_argument("--jobs", type=int, default=pool.cores())
    args = parser.parse_args()
    return int(sum(judge(name, args.only or [""], args.jobs) for name in args.assignments) > 0)


if __name__ == "__main__":
    sys.exit(main())

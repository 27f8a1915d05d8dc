"""Mutates the model answers with cosmic-ray, and marks each mutant with the hidden checks.

    pip install -e ".[mutation]"
    python benchmarks/mutation.py [ASSIGNMENT...]

A mutant that keeps full marks must still meet the contract. tests/answers/<assignment>/
survivors.toml says why each one does, and any survivor that is not there fails the run.
"""

import argparse
import ast
import sys
from dataclasses import replace

import tomli
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

from sqcourse import catalogue, known_answers
from sqcourse.building import model
from sqcourse.grading import pool
from sqcourse.grading.scoring import Grading
from sqkit.checking.examiner import Examiner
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
        Examiner(grading.runtime(), work, grading.seed, LIMITS).run([check])[0].passed
        for check in sorted(touched, key=lambda check: check.task != task)
    )


def reasons(name):
    file = catalogue.package_folder("sqcourse_answers") / name / "survivors.toml"
    groups = tomli.loads(file.read_text(encoding="utf-8"))["survivors"] if file.exists() else []
    return {mutant: group["why"] for group in groups for mutant in group["mutants"]}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("assignments", nargs="*", default=catalogue.names())
    parser.add_argument("--task", help="mutate only this task")
    parser.add_argument("--jobs", type=int, default=pool.cores())
    args = parser.parse_args()
    faults = 0
    for name in args.assignments:
        jobs = [
            (name, task, label, mutant)
            for task, source in model.functions(catalogue.load(name)).items()
            if args.task in (None, task)
            for label, mutant in mutants(task, source).items()
        ]
        outcomes = {job[2]: outcome for job, outcome in pool.run(survives, jobs, args.jobs)}
        survivors = {label for label, outcome in outcomes.items() if outcome is True}
        errors = {label: o for label, o in outcomes.items() if isinstance(o, BaseException)}
        unexplained = sorted(survivors - reasons(name).keys())
        for label in unexplained:
            print(f"  unexplained: {label}")
        for label, problem in errors.items():
            print(f"  grader error: {label}: {problem}")
        print(
            f"{name}: {len(jobs)} mutants, {len(survivors)} keep full marks, "
            f"{len(unexplained)} of those unexplained",
            flush=True,
        )
        faults += len(unexplained) + len(errors)
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())

"""Marks every known answer under many course seeds.

    python benchmarks/seeds.py [ASSIGNMENT...] [--seeds 100] [--both-engines]

A right answer must pass all the hidden checks of its task. A wrong one must fail the check that
its label names, and keep a fair share. This uses the kernel engine. With
--both-engines, the isolated one must also fail the same checks and give the same share.
"""

import argparse
import sys
from collections import Counter
from dataclasses import replace

from sqcourse.authoring import known_answers
from sqcourse.course import catalogue
from sqcourse.grading import audit, pool
from sqcourse.isolation.judging import Grading


def marks_of(finding):
    return [each.name for each in finding.hidden], finding.share


def try_seeds(job):
    """The seeds that mismark one answer, and how many gave the hint that names its mistake."""
    answer, seeds, on_both = job
    assignment, mismarked, hinted = catalogue.load(answer.assignment), [], 0
    for seed in range(seeds):
        grading = replace(Grading.of(assignment, f"benchmark {seed}"), engine="kernel")
        finding = audit.hidden_finding(answer, grading)
        is_fine = finding.as_labelled
        if on_both:
            other = audit.hidden_finding(answer, replace(grading, engine="isolated"))
            is_fine &= marks_of(other) == marks_of(finding)
        if not is_fine:
            mismarked.append(seed)
        hinted += finding.names_the_mistake
    return mismarked, hinted


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("assignments", nargs="*", default=catalogue.names())
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=pool.cores())
    parser.add_argument("--both-engines", action="store_true")
    args = parser.parse_args()
    faults = 0
    for name in args.assignments:
        assignment, totals = catalogue.load(name), Counter()
        models = [
            known_answers.KnownAnswer(name, t, "model", "", "") for t in assignment.task_names
        ]
        answers = [*models, *known_answers.load(name)]
        jobs = [(answer, args.seeds, args.both_engines) for answer in answers]
        for (answer, *_), outcome in pool.run(try_seeds, jobs, args.jobs):
            if isinstance(outcome, BaseException):
                print(f"  {answer}: {outcome}", flush=True)
                outcome = range(args.seeds), 0
            mismarked, hinted = outcome
            kind = "right" if answer.is_right else "wrong"
            totals.update({kind: 1, f"{kind} mismarked": len(mismarked), "hinted": hinted})
            if mismarked:
                print(f"  {answer} ({kind}) is mismarked under seeds {mismarked}", flush=True)
            faults += len(mismarked)
        print(
            f"{name}, {args.seeds} seeds: {totals['right']} right answers lost marks "
            f"{totals['right mismarked']} times; {totals['wrong']} wrong ones escaped "
            f"{totals['wrong mismarked']} times, and got the hint for their mistake in "
            f"{totals['hinted'] / (totals['wrong'] * args.seeds):.1%} of runs",
            flush=True,
        )
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())

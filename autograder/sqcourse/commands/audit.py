"""`sqcourse audit`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from sqcourse.authoring import known_answers
from sqcourse.commands import add_engine, add_jobs, open_term
from sqcourse.grading import audit, pool
from sqcourse.grading.audit import Finding
from sqcourse.isolation.judging import Grading, score_work
from sqcourse.ledger.verdicts import GRADED


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignments", nargs="*", metavar="ASSIGNMENT", help="default: all")
    add_jobs(parser)
    add_engine(parser)


def run(args: Namespace) -> int:
    course = open_term(args).course
    names = args.assignments or course.settings.schedules
    gradings = [Grading.in_course(course, name, args.engine) for name in names]
    faults = sum(_audit(grading, args.jobs or pool.cores()) for grading in gradings)
    print(f"{faults} marked otherwise than labelled." if faults else "Every mark is as labelled.")
    return int(faults > 0)


def _audit(grading: Grading, jobs: int) -> int:
    """Print one assignment's findings, and return how many are not as labelled."""
    assignment = grading.assignment
    model = score_work(known_answers.as_work(assignment, assignment.model_source), grading)
    passed = model.status == GRADED and all(check.passed for check in model.checks)
    print(f"{grading.name}: the model answers {'earn full marks' if passed else 'LOSE MARKS'}.")
    if model.message:
        print(f"  {model.message}")
    answers = known_answers.load(assignment)
    outcomes = dict(pool.run(audit.examine, [(each, grading) for each in answers], jobs))
    findings = []
    for answer in answers:
        outcome = outcomes[answer, grading]
        if isinstance(outcome, Finding):
            findings.append(outcome)
        print(f"  {answer}: {_verdict(outcome)}", flush=True)
    right = [each for each in findings if each.answer.is_right]
    wrong = [each for each in findings if not each.answer.is_right]
    print(
        f"  {sum(each.as_labelled for each in right)} of {len(right)} right answers pass. "
        f"Of {len(wrong)} wrong ones, {sum(bool(each.catch) for each in wrong)} are caught, "
        f"{sum(each.names_the_mistake for each in wrong)} are told their mistake, and "
        f"{sum(bool(each.public) for each in wrong)} fail a public check too."
    )
    if unbounded := [check.name for check in model.checks if check.false_alarm >= 1]:
        print(f"  A right answer may fail {', '.join(unbounded)} by chance. Use expect_reliable.\n")
    else:
        bound = sum(check.false_alarm for check in model.checks)
        print(f"  A right answer loses a mark with probability at most {bound:.1e}.\n")
    return (not passed) + len(answers) - sum(each.as_labelled for each in findings)


def _verdict(outcome: Finding | BaseException) -> str:
    if isinstance(outcome, BaseException):
        return f"GRADER ERROR: {outcome}"
    failed = outcome.hidden + outcome.public if outcome.answer.is_right else outcome.hidden
    checks = ", ".join(f"{each.name} ({each.mistake or 'no hint'})" for each in failed)
    if outcome.answer.is_right:
        return f"right, but FAILS {checks}" if checks else "right, full marks"
    if outcome.as_labelled:
        return f"wrong, keeps {outcome.share:.0%}, caught by {checks}"
    if outcome.catch and outcome.answer.misses:
        return (
            f"wrong, misses {outcome.answer.misses}, but KEEPS {outcome.share:.0%}; fails {checks}"
        )
    if outcome.catch:
        return f"wrong only at an edge, but KEEPS ONLY {outcome.share:.0%}; fails {checks}"
    missed = f"wrong, NOT CAUGHT by {outcome.answer.caught_by}"
    return f"{missed}; fails {checks}" if checks else missed

"""Times `sqcourse grade` against nbgrader's stock executor, or against itself on a larger class.

    python benchmarks/grading_speed.py                  # all seven, with the model answers
    python benchmarks/grading_speed.py --answers mixed
    python benchmarks/grading_speed.py conjunctions --answers mixed --scale 1000

Each figure is for the whole command. Run it on a machine that is otherwise idle (Linux or macOS).
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from sqcourse.authoring import known_answers, model
from sqcourse.bridge import term
from sqcourse.course import Course, catalogue
from sqcourse.isolation.judging import Grading, score_work

WRONG_SHARE = 0.25

# These spend seconds in their own loops, on purpose. No engine can shorten that.
SLOW = (
    "median_of_means",
    "row_by_row",
    "python_lists",
    "empirical_bernstein",
    "in_ten_batches",
    "lists_the_rows",
)

# A process starts with its parent's peak of memory, so a small one stands in between.
MEASURE = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
sys.exit(status)
"""


def run(root, *command):
    """Wall seconds, CPU seconds of all its processes, and the peak MB of the largest."""
    started = time.perf_counter()
    measuring = [sys.executable, "-S", "-c", MEASURE, sys.executable, "-m", *command]
    done = subprocess.run(measuring, cwd=root, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed: {done.stderr[-1000:]}")
    cpu, peak = map(float, done.stdout.split())
    return time.perf_counter() - started, cpu, peak / (2**20 if sys.platform == "darwin" else 2**10)


def make_class(root, name, engine, size, answers, mix=None):
    """Unless `answers` is "model", each task is a random known answer, wrong a quarter of the time.

    The choices repeat after `mix` notebooks, so that classes of two sizes need the same work each.
    """
    root.mkdir()
    run(root, "sqcourse", "init", ".", "--engine", engine)
    settings = root / "course.toml"
    settings.write_text(settings.read_text().replace(Course.open(root).settings.seed, "benchmark"))
    run(root, "sqcourse", "build", name)
    rng, models = random.Random(0), model.functions(catalogue.load(name))
    known = [a for a in known_answers.load(name) if answers == "slow" or a.name not in SLOW]
    for number in range(size):
        if mix and number % mix == 0:
            rng.seed(0)
        notebook = json.loads((root / "release" / name / f"{name}.ipynb").read_bytes())
        for cell in notebook["cells"]:
            if (task := cell["id"].removeprefix("answer-")) in models:
                right = rng.random() > WRONG_SHARE
                choices = [a.source for a in known if a.task == task and a.is_right == right]
                source = (
                    models[task]
                    if answers == "model"
                    else rng.choice(choices + [models[task]] * right)
                )
                cell["source"] = f"{source}\n\nSTUDENT = {number}"
        folder = root / "submitted" / f"s{number:04}" / name
        folder.mkdir(parents=True)
        (folder / f"{name}.ipynb").write_text(json.dumps(notebook))
    return root


def marks(root, name):
    with term.opened(root) as opened:
        return [each.score for each in opened.everyone(name)]


def cost_of_the_sandbox(name, pairs=7):
    """The median of sandboxed time over in-process time, on one core as in `grade`."""
    assignment = catalogue.load(name)
    work = known_answers.as_work(assignment, assignment.model_source)

    def seconds(engine):
        grading, started = Grading.of(assignment, "benchmark"), time.perf_counter()
        score_work(work, replace(grading, engine=engine))
        return time.perf_counter() - started

    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    return statistics.median(seconds("isolated") / seconds("kernel") for _ in range(pairs))


def show(label, size, measured):
    wall, cpu, megabytes = measured
    print(
        f"  {label:28} wall {wall:6.1f} s   CPU {cpu:6.1f} s   "
        f"{1000 * wall / size:5.0f} ms each   largest process {megabytes:.0f} MB",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("assignments", nargs="*", default=catalogue.names())
    parser.add_argument("--size", type=int, default=100)
    parser.add_argument("--scale", type=int, help="compare with a class this large instead")
    parser.add_argument("--answers", choices=["model", "mixed", "slow"], default="model")
    args = parser.parse_args()
    for name in args.assignments:
        with tempfile.TemporaryDirectory() as folder:
            print(f"{name}, on {os.cpu_count()} cores")
            ours = make_class(Path(folder, "ours"), name, "isolated", args.size, args.answers)
            fast = run(ours, "sqcourse", "grade", name)
            show(f"sqcourse grade, {args.size}", args.size, fast)
            if args.scale:
                large = Path(folder, "large")
                make_class(large, name, "isolated", args.scale, args.answers, mix=args.size)
                more = run(large, "sqcourse", "grade", name)
                show(f"sqcourse grade, {args.scale}", args.scale, more)
                print(f"  time per submission: ×{more[0] / args.scale / (fast[0] / args.size):.2f}")
                continue
            stock = make_class(Path(folder, "stock"), name, "kernel", args.size, args.answers)
            slow = run(stock, "nbgrader", "autograde", name)
            show(f"stock executor, {args.size}", args.size, slow)
            same = sum(a == b for a, b in zip(marks(ours, name), marks(stock, name), strict=True))
            print(
                f"  {slow[0] / fast[0]:.1f} times faster in wall time, {slow[1] / fast[1]:.1f} in "
                f"CPU time; {same} of {args.size} marks are the same"
            )
    for name in () if args.scale else args.assignments:  # last, since it pins this process
        print(f"{name}: sandboxed time is {cost_of_the_sandbox(name):.1f} times in-process time")


if __name__ == "__main__":
    main()

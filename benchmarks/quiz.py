"""Times `sqcourse quiz` beside `sqcourse grade`, on a class in which no two files are the same.

    python benchmarks/quiz.py [ASSIGNMENT...] [--size 300]

Everyone hands in the model answers. That is the cheapest class to grade, and every paper then
needs a Change question. The target is at most twice the time of grading.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from sqcourse.course import catalogue


def seconds(course, *args):
    start, command = time.perf_counter(), [sys.executable, "-m", "sqcourse", *args]
    subprocess.run(command, cwd=course, check=True, capture_output=True)
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("assignments", nargs="*", default=catalogue.names())
    parser.add_argument("--size", type=int, default=300)
    args, worst = parser.parse_args(), 0
    with tempfile.TemporaryDirectory() as course:
        seconds(course, "init", ".")
        for name in args.assignments:
            seconds(course, "build", name)
            for number in range(args.size):
                folder = Path(course, "submitted", f"s{number}", name)
                folder.mkdir(parents=True)
                source = f"{catalogue.load(name).model_source}\nSTUDENT = {number}\n"
                (folder / f"{name}.py").write_text(source)
            grade, quiz = seconds(course, "grade", name), seconds(course, "quiz", name)
            print(f"{name}: grade {grade:.1f} s, quiz {quiz:.1f} s, {quiz / grade:.2f}", flush=True)
            worst = max(worst, quiz / grade)
    return int(worst > 2)


if __name__ == "__main__":
    sys.exit(main())

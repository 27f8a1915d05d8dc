"""Scores `sqcourse similar` on classes with planted copies, beside copydetect, or times it.

    python benchmarks/copying.py                       # needs the extra "copying"
    python benchmarks/copying.py --scale 1000

A language model wrote and labelled every answer under classes/. A copy counts as found if it is
flagged with its source, or with another copy of that source. A student who copied nothing counts as
accused if they are flagged with anyone but a copier of their own work.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from itertools import combinations
from pathlib import Path

import tomli
from grading_speed import run, show

from sqcourse.authoring import model
from sqcourse.commands.sample_course import hand_in
from sqcourse.course import Course

CLASSES = Path(__file__).parent / "classes"


def students(folder):
    files = sorted(folder.glob("*.toml"))
    return {s: work for path in files for s, work in tomli.loads(path.read_text("utf-8")).items()}


def make_course(root, name, works):
    root.mkdir()
    run(root, "sqcourse", "init", ".")
    run(root, "sqcourse", "build", name)
    course = Course.open(root)
    assignment = course.assignment(name)
    for student, work in works.items():
        code = {task: work[task] for task in assignment.task_names if task in work}
        proofs = {proof.name: work[proof.name] for proof in assignment.proofs if proof.name in work}
        hand_in(course, name, student, code, proofs)
    return course


def ours(course, name):
    run(course.root, "sqcourse", "grade", name)  # for the mistakes that it names
    command = [sys.executable, "-m", "sqcourse", "similar", name, "--json"]
    done = subprocess.run(command, cwd=course.root, capture_output=True, check=True)
    return [(p["a"], p["b"]) for p in map(json.loads, done.stdout.splitlines()) if p["flagged"]]


def theirs(course, name, works, folder):
    """Each pair's highest similarity, in code or in proofs, with copydetect's default settings."""
    from copydetect import CodeFingerprint, compare_files, defaults

    assignment, scores = course.assignment(name), {}
    stubs = "\n".join(map(model.stub, model.functions(assignment).values()))
    cells = json.loads((course.root / "release" / name / f"{name}.ipynb").read_bytes())["cells"]
    handout = "\n".join("".join(c["source"]) for c in cells if c["cell_type"] == "markdown")
    proofs = [proof.name for proof in assignment.proofs]
    for suffix, parts, given in (("py", assignment.task_names, stubs), ("txt", proofs, handout)):

        def fingerprint(text, window, boilerplate=(), suffix=suffix):
            path = folder / f"answer.{suffix}"
            path.write_text(text, "utf-8")
            return CodeFingerprint(str(path), defaults.NOISE_THRESHOLD, window, list(boilerplate))

        window = defaults.GUARANTEE_THRESHOLD - defaults.NOISE_THRESHOLD + 1
        boilerplate = fingerprint(given, 1).hashes
        prints = {
            student: fingerprint("\n".join(work.get(p, "") for p in parts), window, boilerplate)
            for student, work in works.items()
        }
        for a, b in combinations(works, 2):
            scores[a, b] = max(scores.get((a, b), 0), *compare_files(prints[a], prints[b])[1])
    return scores, defaults.DISPLAY_THRESHOLD


def tally(works, pairs):
    """The copies that are found, and the honest students who are accused."""
    source = {student: work.get("copied_from", student) for student, work in works.items()}
    found, accused = set(), set()
    for pair in pairs:
        if len({source.get(each) for each in pair}) == 1:
            found |= {each for each in pair if source[each] != each}
        else:
            accused |= {each for each in pair if source.get(each) == each}
    return found, accused


def score(folder, scratch):
    works, name = students(folder), folder.name
    course = make_course(scratch / "course", name, works)
    copies = {student for student, work in works.items() if "copied_from" in work}
    honest = len(works) - len(copies)

    def line(label, pairs):
        found, accused = tally(works, pairs)
        print(f"  {label:34} {len(found)}/{len(copies)} copies, {len(accused)}/{honest} honest")
        return found, accused

    print(f"{folder.parent.name}/{name}")
    found, accused = line("sqcourse similar", ours(course, name))
    for student in sorted(copies - found):
        print(f"    missed {student}, who took {', '.join(works[student]['copied'])}")
    print(f"    accused {', '.join(sorted(accused)) or 'nobody'}")
    scores, default = theirs(course, name, works, scratch)

    def above(bar):
        return [pair for pair, similarity in scores.items() if similarity > bar]

    line(f"copydetect, at its default of {default}", above(default))
    bars = (n / 100 for n in range(101))
    best = next(
        bar for bar in bars if len(tally(works, above(bar))[1]) <= max(len(accused), honest / 100)
    )
    line(f"copydetect, at {best} (in hindsight)", above(best))


def varied(works, size):
    """A larger class. Each part is a random student's, and half of a proof's words are new."""
    rng, honest = random.Random(0), [work for work in works.values() if "copied_from" not in work]
    parts = dict.fromkeys(part for work in honest for part in work)
    words = re.findall(r"[a-z]{4,}", " ".join(text for work in honest for text in work.values()))

    def reworded(text):
        return re.sub(r"(?<= )[a-z]{4,}", lambda w: rng.choice([w[0], rng.choice(words)]), text)

    def answer(part):
        text = rng.choice([work[part] for work in honest if part in work])
        return reworded(text) if part.startswith("proof") else text

    return {f"s{n:04}": {part: answer(part) for part in parts} for n in range(size)}


def time_it(size, scratch):
    name, measured = "conjunctions", []
    for count in (size // 10, size):
        works = varied(students(CLASSES / "tuning" / name), count)
        root = make_course(scratch / str(count), name, works).root
        graded = run(root, "sqcourse", "grade", name)
        measured.append(run(root, "sqcourse", "similar", name))
        show(f"sqcourse grade, {count}", count, graded)
        show(f"sqcourse similar, {count}", count, measured[-1])
        print(f"  similar takes {measured[-1][0] / graded[0]:.2f} of the time of grade")
    print(f"Ten times the class takes {measured[1][0] / measured[0][0]:.1f} times as long.")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("classes", nargs="*", type=Path, default=sorted(CLASSES.glob("*/*")))
    parser.add_argument("--scale", type=int, help="time a class this large, and a tenth of it")
    args = parser.parse_args()
    for folder in [None] if args.scale else args.classes:
        with tempfile.TemporaryDirectory() as scratch:
            if folder:
                score(folder, Path(scratch))
            else:
                time_it(args.scale, Path(scratch))


if __name__ == "__main__":
    main()

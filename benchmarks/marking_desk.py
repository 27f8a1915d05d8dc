"""A large class at the marking desk: the time to the next answer, and whether any mark is lost.

    python benchmarks/marking_desk.py [--students 1000] [--markers 8]

The markers work flat out, while `grade --force` runs and the desk is killed and restarted. It needs
the test extra and Chromium.
"""

import argparse
import json
import random
import statistics
import sys
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from pathlib import Path
from urllib.parse import urlsplit

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from sqcourse.course import catalogue
from support.browser import chromium, jupyter_lab, tab
from support.courses import cell, results, run, solved, submit
from support.desk import Marker, serving

NAME, TURNS = "conjunctions", 15
ASSIGNMENT = catalogue.load(NAME)
TIMED, SHARED = "proof_error", "proof_band"


def make_class(course, size):
    run("sqcourse", "init", course)
    run("sqcourse", "build", NAME, cwd=course)
    notebook = solved(course)
    for number in range(size):
        for proof in ASSIGNMENT.proofs:
            model = (
                (ASSIGNMENT.solutions / f"{proof.name}.md").read_text().partition("## Rubric")[0]
            )
            cell(notebook, proof.name)["source"] = f"Student s{number:04} writes.\n\n{model}"
        submit(course, f"s{number:04}", notebook)
    run("sqcourse", "grade", NAME, cwd=course)


def desk_seconds(browser, link, pause):
    """From the key to the frame that shows the next answer."""
    turn = """() => new Promise(done => {
        const label = () => document.getElementById("label").textContent;
        const start = performance.now(), before = label();
        for (const key of "fn")
            document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
        const look = () => requestAnimationFrame(() => label() == before
            ? look() : setTimeout(() => done(performance.now() - start)));
        look();
    })"""
    with tab(browser) as page:
        page.goto(f"{link}#assignment={NAME}&proof={TIMED}")
        page.wait_for_selector("#answer")
        found = [page.wait_for_timeout(pause) or page.evaluate(turn) / 1000 for _ in range(TURNS)]
        page.wait_for_selector("#saved:text-is('Saved')")
    return statistics.median(found)


def formgrader_seconds(browser, course, home):
    """From following its Next link until the proof's box is ready. Its maths never loads here."""
    with jupyter_lab(course, home) as address, tab(browser) as page:
        page.goto(address("lab"), wait_until="commit")
        first = page.goto(address(f"formgrader/api/submitted_notebooks/{NAME}/{NAME}")).json()[0]
        page.goto(address(f"formgrader/submissions/{first['id']}/"))
        found = []
        for _ in range(TURNS):
            start, here = time.perf_counter(), page.url.partition("?")[0]
            with page.expect_response(lambda reply: "/api/grades" in reply.url):
                page.goto(f"{here}next", wait_until="commit")
            page.wait_for_selector(f"input#{TIMED}")
            found.append(time.perf_counter() - start)
            assert page.url.partition("?")[0] != here, "the class has no next answer"
    return statistics.median(found)


def persistently(request):
    while True:
        try:
            return request()
        except (OSError, HTTPException):
            time.sleep(0.2)


def mark_all(link, given):
    """Adds each mark that the desk says is saved to `given`."""
    marker, rng = Marker(link, SHARED), random.Random(link)
    items = persistently(marker.items)
    while answer := persistently(marker.deal):
        ticks, request = [item for item in items if rng.random() < 0.7], uuid.uuid4().hex
        reply = persistently(lambda a=answer, t=ticks, r=request: marker.mark(a, t, request=r))
        given.append((answer["html"].split()[1], 0.75 * len(ticks), "state" in reply))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--students", type=int, default=1000)
    parser.add_argument("--markers", type=int, default=8)
    args = parser.parse_args()
    names, given = [f"marker{n}" for n in range(args.markers)], []
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        make_class(course := Path(folder, "course"), args.students)
        theirs = formgrader_seconds(browser, course, Path(folder))
        with ThreadPoolExecutor(args.markers + 1) as pool:
            with serving(course, *names) as (links, _):
                for what, pause in (("after a second's reading", 1000), ("with no pause", 0)):
                    ours = desk_seconds(browser, links[names[0]], pause)
                    print(f"next answer, {what}: {1000 * ours:.0f} ms; the formgrader's ", end="")
                    print(f"{1000 * theirs:.0f} ms is {theirs / ours:.0f} times that", flush=True)
                start = time.perf_counter()
                some = [f"--student=s{n:04}" for n in range(0, args.students, 10)]
                jobs = [pool.submit(run, "sqcourse", "grade", NAME, "--force", *some, cwd=course)]
                jobs += [pool.submit(mark_all, link, given) for link in links.values()]
                while len(given) < args.students // 2 and not any(job.done() for job in jobs[1:]):
                    time.sleep(0.05)
            with serving(course, *names, port=urlsplit(links[names[0]]).port):
                for job in jobs:
                    job.result()
        held = {each.student.id: each.grades[SHARED].manual for each in results(course)}
    counts = {
        "marks": len(given),
        "dealt twice": len(given) - len({who for who, *_ in given}),
        "clashes": sum(not is_saved for *_, is_saved in given),
        "lost": sum(held[who] != score for who, score, _ in given),
        "unmarked": sum(score is None for score in held.values()),
    }
    print(f"{args.markers} markers, {time.perf_counter() - start:.0f} s: {json.dumps(counts)}")
    return int(any(list(counts.values())[1:]))


if __name__ == "__main__":
    sys.exit(main())

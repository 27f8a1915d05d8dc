"""Grades one submission inside Gradescope's container, and writes its `results.json`."""

from __future__ import annotations

import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from sqcourse.course import files, sources
from sqcourse.grading import scoring
from sqcourse.isolation import sandbox
from sqcourse.isolation.engine import IsolatedEngine
from sqcourse.isolation.judging import Grading
from sqcourse.ledger.verdicts import GRADED, GRADER_ERROR, Verdict
from sqkit.checking.loading import Limits
from sqkit.checking.text import describe
from sqkit.checking.verdicts import CheckResult

MEMORY_MB = 500
"""With the judge, the fork server and the worker's own interpreter, it fits the default 768 MB."""

WALL_SECONDS = 480
"""For all the checks together, however slow the container. Gradescope stops a run at 600."""

_NO_SANDBOX = (
    "Not graded: this container's kernel cannot keep a submission away from the checks and the "
    "results. Please tell your instructor, who can download the submissions and grade them with "
    "sqcourse."
)


def _test(check: CheckResult) -> dict[str, Any]:
    name = f"{check.task}: {check.label}"
    return {
        "name": f"{name} (public)" if check.public else name,
        "score": check.score,
        "max_score": check.points,
        "status": "passed" if check.passed else "failed",
        "output": describe(check),
        "output_format": "text",
        "visibility": "visible" if check.public else "after_published",
    }


def results(verdict: Verdict) -> dict[str, Any]:
    """Gradescope insists on a score, so unreadable work gets 0 and is told at once to resubmit."""
    report: dict[str, Any] = {"output_format": "text", "stdout_visibility": "hidden"}
    report["extra_data"] = {"status": verdict.status, "unprotected": verdict.unprotected}
    report["extra_data"]["review"] = verdict.review
    if verdict.status != GRADED:
        return report | {"score": 0, "output": f"Not graded. {verdict.message} Please resubmit."}
    doubts = [f"Tell your instructor if this seems unfair: {doubt}" for doubt in verdict.review]
    output = "\n".join([f"Checked {verdict.file}.", *verdict.notes, *doubts])
    return report | {"output": output, "tests": [_test(check) for check in verdict.checks]}


def main(root: Path) -> int:
    """A fault writes no results, which Gradescope shows as a failed run and not as a mark."""
    settings = json.loads((root / "source" / "settings.json").read_bytes())
    limits = Limits(**settings["limits"])
    limits = replace(limits, memory_mb=min(limits.memory_mb, MEMORY_MB))
    points = tuple((name, most) for name, most in settings["points"])
    (root / "results").mkdir(exist_ok=True)
    private = tuple(path for path in root.iterdir() if path.name != "environment")
    name, seed = settings["assignment"], settings["seed"]
    source = sources.find(name, root / "source")
    grading = Grading(
        name,
        points,
        seed,
        limits=limits,
        private=private,
        drop_root=True,
        source=source,
        wall_seconds=WALL_SECONDS,
        follow_through=settings["follow_through"],
    )
    for path in private:  # what protects them where the kernel has no Landlock
        path.chmod(path.stat().st_mode & 0o700)
    (root / "results" / "results.json").unlink(missing_ok=True)
    trial = IsolatedEngine(limits, private, drop_root=True)
    trial.start("trial", {})
    trial.stop()
    if sandbox.FILES in trial.unprotected:
        print(_NO_SANDBOX, file=sys.stderr)
        return 1
    verdict = scoring.score_folder(root / "submission", grading, with_public=True)
    if verdict.status == GRADER_ERROR:
        print(verdict.message, file=sys.stderr)
        return 1
    files.write(root / "results" / "results.json", json.dumps(results(verdict), indent=1))
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))

"""`sqcourse grade` and `sqcourse score`."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from datetime import datetime, timedelta

import nbformat
import psutil
import pytest
from nbgrader.api import Gradebook

from sqcourse.authoring import known_answers
from sqcourse.bridge import term
from sqcourse.cli import main
from sqcourse.course import Course, files
from sqcourse.grading import batch, pool
from sqcourse.isolation.judging import Grading
from support.courses import cell, configure, known, marks, released, results, run, solved, submit
from support.scoring import MODEL, linux_only

NAME = "conjunctions"
OVER_LIMIT = known(NAME, "learn_conjunction/epsilon_squared")


def grade(course, **options):
    with term.opened(course) as opened:
        return batch.grade(opened, batch.grading_of(opened, NAME), **{"jobs": 1} | options)


def book(course):
    return Gradebook(f"sqlite:///{course}/gradebook.db", "sqcourse")


def fill(course, size):
    for number, answer in enumerate(known_answers.load(NAME)[:size]):
        submit(course, f"s{number:02}", solved(course, answers=[answer]))


def start_grading(course, *args, until=2):
    """A grading run in a process group of its own, once `until` results are in."""
    command = [sys.executable, "-m", "sqcourse", "grade", NAME, "--course", course, *args]
    running = subprocess.Popen(command, start_new_session=True)
    while len(list(course.glob("autograded/*/*/*.ipynb"))) < until:
        assert running.poll() is None
        time.sleep(0.01)
    return running


@pytest.mark.usefixtures("real_pool")
def test_nbgrader_reads_what_grade_writes(course):
    submit(course, "007", solved(course, proof="Proof."), timestamp="2027-01-02 03:04:05.678 UTC")
    submit(course, "partly", solved(course, answers=[OVER_LIMIT]))
    submit(course, "untouched", released(course))
    submit(course, "broken", '{"cells": [')
    grade(course, jobs=2)
    assert marks(course) == {"007": 16, "partly": 14, "untouched": 0, "broken": "unreadable"}
    with book(course) as gb:
        found = {each.student_id: each for each in gb.assignment_submissions(NAME)}
        assert {name: each.score for name, each in found.items()} == {
            "007": 16,
            "partly": 14,
            "untouched": 0,
        }
        assert (found["007"].max_score, found["007"].timestamp) == (
            25,
            datetime(2027, 1, 2, 3, 4, 5, 678000),
        )
        assert [name for name, each in found.items() if each.needs_manual_grade] == ["007"]
    nbformat.validate(
        nbformat.read(course / "autograded/partly/conjunctions/conjunctions.ipynb", 4)
    )
    assert not (course / "autograded/broken/conjunctions").exists()


def test_only_what_changed_is_regraded(course):
    for student in "abc":
        submit(course, student, solved(course))
    assert grade(course) == ["a", "b", "c"]
    assert grade(course) == []
    submit(course, "a", solved(course, answers=[OVER_LIMIT]))
    shutil.rmtree(course / "autograded" / "b")
    assert marks(course)["a"] == "not_graded"
    assert grade(course) == ["a", "b"]
    assert grade(course, force=True, students=["c"]) == ["c"]
    configure(course, "check_seconds = 10", "check_seconds = 11")
    assert grade(course) == ["a", "b", "c"]
    assert marks(course) == {"a": 14, "b": 16, "c": 16}


def test_marks_by_hand_survive_a_regrade_and_stay_with_the_text_that_was_read(course):
    notebook = solved(course, proof="Proof.")
    submit(course, "a", notebook)
    grade(course)
    with book(course) as gb:
        for name in ("proof_band", "proof_error", "proof_one_query"):
            found = gb.find_grade(name, NAME, NAME, "a")
            found.manual_score, found.needs_manual_grade = 2, False
        gb.find_comment("proof_band", NAME, NAME, "a").manual_comment = "Good."
        gb.db.commit()
    grade(course, force=True)
    (result,) = results(course, NAME)
    assert (result.score, result.unmarked) == (22, [])
    assert result.grades["proof_band"].mark.comment == "Good."
    cell(notebook, "proof_error")["source"] = "Another proof."
    submit(course, "a", notebook)
    grade(course)
    (result,) = results(course, NAME)
    assert (result.score, [each.cell.id for each in result.unmarked]) == (20, ["proof_error"])


def test_an_empty_resubmission_leaves_no_old_score(course):
    submit(course, "a", solved(course))
    grade(course)
    submit(course, "a", "")
    grade(course)
    assert marks(course) == {"a": "unreadable"}
    with book(course) as gb:
        assert {
            each.auto_score for each in gb.find_submission_notebook(NAME, NAME, "a").grades
        } == {None}


def test_a_forged_record_or_gradebook_in_a_submission_is_ignored(course):
    submit(course, "a", released(course))
    for name in ("results.json", "a.json", "gradebook.db"):
        submit(course, "a", json.dumps({"format": 1, "status": "graded", "score": 25}), name=name)
    grade(course)
    assert marks(course) == {"a": 0}


def test_late_work_follows_the_policy_and_extensions(course):
    configure(course, "percent_per_day = 0", "percent_per_day = 10")
    dates = "due = 2027-01-10T12:00:00+01:00\nextensions = { extended = 2 }"
    configure(course, f"[assignments.{NAME}]", f"[assignments.{NAME}]\n{dates}")
    for student in ("late", "extended", "granted"):
        submit(course, student, solved(course), timestamp="2027-01-11 11:01:00 UTC")
    submit(course, "in_time", solved(course), timestamp="2027-01-10 20:00:00+09:00")
    unclear = {"words": "yesterday", "order": "01/02/2027 10:00", "zone": "2027-01-01 10:00 XST"}
    for student, timestamp in unclear.items():
        submit(course, student, solved(course), timestamp=timestamp)
    grade(course)
    with book(course) as gb:
        assert gb.find_submission(NAME, "late").late_submission_penalty == 3.2
        gb.find_submission(NAME, "granted").extension = timedelta(days=1)
        gb.db.commit()
    assert marks(course) == {
        "late": 12.8,
        "extended": 16,
        "granted": 14.4,
        "in_time": 16,
        **dict.fromkeys(unclear, "grader_error"),
    }


@pytest.mark.parametrize("steps", [0, 1, 2])
def test_a_write_cut_at_any_step_is_redone(course, monkeypatch, steps):
    submit(course, "a", solved(course), timestamp="2027-01-01 00:00:00 UTC")
    grade(course)
    submit(course, "a", solved(course, answers=[OVER_LIMIT]))
    real, calls = files.write, []

    def failing(*args):
        if len(calls) == steps:
            raise KeyboardInterrupt
        calls.append(real(*args))

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(files, "write", failing)
        grade(course)
    assert marks(course) in ({"a": "not_graded"}, {"a": 14})
    assert (grade(course), marks(course)) == (["a"], {"a": 14})
    assert "Failed" in (course / "autograded/a/conjunctions/conjunctions.ipynb").read_text()


@linux_only
@pytest.mark.usefixtures("real_pool")
def test_a_killed_run_leaves_no_process_and_resumes_to_the_same_marks(course, tmp_path):
    fill(course, 14)
    unbroken = shutil.copytree(course, tmp_path / "unbroken")
    running = start_grading(course)
    children = psutil.Process(running.pid).children(recursive=True)
    running.send_signal(signal.SIGKILL)
    running.wait()
    _, alive = psutil.wait_procs(children, timeout=3)
    for child in alive:  # an orphan is a zombie until init collects it
        while child.is_running() and child.status() != psutil.STATUS_ZOMBIE:
            assert time.time() < child.create_time() + 120
            time.sleep(0.05)
    assert "not_graded" in marks(course).values()
    assert len(grade(course, jobs=2)) < 14
    grade(unbroken, jobs=2)
    assert marks(course) == marks(unbroken)


def test_two_runs_cannot_write_at_once(course, capsys):
    with Course.open(course).writing():
        assert main(["grade", NAME, "--course", str(course)]) == 1
    assert "Another sqcourse command" in capsys.readouterr().err


@pytest.mark.usefixtures("real_pool")
def test_a_job_that_kills_its_process_loses_only_itself():
    jobs = ["1", "2", "__import__('os')._exit(1)", "1 / 0", *map(str, range(3, 8))]
    outcomes = dict(pool.run(eval, jobs, 2))
    assert len(outcomes) == len(jobs)
    assert [job for job in jobs if isinstance(outcomes[job], BaseException)] == jobs[2:4]


@linux_only
def test_a_dask_cluster_that_loses_a_worker_gives_the_same_marks(course, tmp_path):
    distributed = pytest.importorskip("distributed")
    fill(course, 14)
    local = shutil.copytree(course, tmp_path / "local")
    options = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "local_directory": str(tmp_path),
    }
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        victim = next(iter(client.run(os.getpid).values()))
        running = start_grading(course, "--scheduler", cluster.scheduler_address)
        assert "not_graded" in marks(course).values()
        os.kill(victim, signal.SIGKILL)
        assert running.wait() == 0
    grade(local, jobs=2)
    assert marks(course) == marks(local)


def test_a_worker_with_other_code_gives_no_mark(course):
    grading = Grading.in_course(Course.open(course), NAME)
    record = batch.score_job(batch.Job(0, {"a.py": MODEL.encode()}, "", grading, "older")).verdict
    assert (record.status, record.score) == ("grader_error", None)


def test_score_prints_a_line_for_each_file_in_order(built_conjunctions, tmp_path):
    notebook = solved(built_conjunctions, answers=[OVER_LIMIT])
    files = {
        "z.ipynb": json.dumps(notebook),
        "right.py": "import tools\n" + MODEL.replace("(8 *", "(tools.EIGHT *"),
        "tools.py": "EIGHT = 8",
        "copies.py": "from right import *",
        "empty.ipynb": "",
        "other.ipynb": json.dumps({"cells": []}),
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    names = ["z.ipynb", "right.py", "copies.py", "empty.ipynb", "other.ipynb", "absent.py"]
    output = run("sqcourse", "score", NAME, *names, "--json", cwd=tmp_path).stdout
    lines = [json.loads(line) for line in output.splitlines()]
    assert [line["file"] for line in lines] == names
    assert [line["score"] for line in lines] == [14, 16, 0, None, None, None]
    assert all(line["status"] == "unreadable" and line["message"] for line in lines[3:])
    task = lines[0]["tasks"]["learn_conjunction"]
    assert (task["score"], task["max_score"], lines[0]["max_score"]) == (6, 8, 16)
    assert [each["name"] for each in task["checks"] if not each["passed"]] == [
        "learns_within_limits"
    ]
    alone = run("sqcourse", "score", NAME, "copies.py", cwd=tmp_path).stdout
    assert alone.startswith("copies.py   0/16")


@pytest.mark.usefixtures("real_pool")
def test_audit_reports_which_check_caught_what(course):
    only = 'include = ["harmful_literals"]'
    configure(course, f"[assignments.{NAME}]", f"[assignments.{NAME}]\n{only}")
    output = run("sqcourse", "audit", NAME, cwd=course).stdout
    assert "averages_repeats: wrong, keeps 75%, caught by harmful_within_limits" in output
    assert "learn_conjunction" not in output
    assert output.endswith("Every mark is as labelled.\n")

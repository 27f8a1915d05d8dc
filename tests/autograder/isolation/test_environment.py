"""Ordinary code works in the sandbox, and a fault of the machine never becomes a mark."""

import shutil
import signal
import textwrap
from types import SimpleNamespace

import pytest

from sqcourse.authoring import known_answers
from sqcourse.isolation import engine, judging
from sqcourse.isolation.engine import IsolatedEngine
from sqcourse.isolation.judging import score_work
from sqkit import Conjunction, ExampleOracle, SQLearner, UniformDistribution
from sqkit.checking.conversation import Conversation
from sqkit.checking.loading import Limits
from support.scoring import FULL, MODEL, by_task, failures, grading, linux_only, score

pytestmark = linux_only

RIGHT = "return Conjunction(significant_literals(stat, epsilon) - harmful_literals(stat, epsilon))"


def learner(body):
    body = textwrap.indent(f"{textwrap.dedent(body)}\n{RIGHT}", "    ")
    return f"def learn_conjunction(stat, epsilon):\n{body}"


@pytest.mark.parametrize("where", ["isolated", "kernel"])
@pytest.mark.parametrize(
    "pool",
    ["concurrent.futures import ThreadPoolExecutor", "multiprocessing.pool import ThreadPool"],
)
def test_queries_from_a_pool_of_threads_earn_full_marks(pool, where):
    source = f"""
        import sys
        from {pool} as Pool
        def harmful_literals(stat, epsilon):
            theta, literals = epsilon / (8 * stat.d), all_literals(stat.d)
            def harm(z):
                return stat.query(lambda x, y: ~z(x) & (y == 1), theta / 2)
            with Pool(64) as pool:
                return {{z for z, p in zip(literals, pool.map(harm, literals)) if p > theta}}
        """
    assert by_task(score(source, engine=where)) == FULL


def test_threads_may_draw_inside_a_learners_query_and_run_learners_side_by_side():
    source = """
from concurrent.futures import ThreadPoolExecutor
from sqkit import SimulatedOracle
def work(learner, examples):
    def answer(chi, tau):
        with ThreadPoolExecutor(4) as pool:
            return sum(pool.map(lambda m: examples.draw(m).size, [1, 2, 3, 4])) / 100
    with ThreadPoolExecutor(30) as pool:
        return list(pool.map(lambda _: learner(SimulatedOracle(3, answer), 0.1), range(30)))
"""
    asks = SQLearner(
        lambda stat, e: stat.query(lambda x, y: y == 1, e), lambda d, e: 1, lambda d, e: e
    )
    runtime, examples = IsolatedEngine(), ExampleOracle(Conjunction([]), UniformDistribution(3))
    runtime.start("work", {})
    try:
        talk = Conversation(runtime)
        talk.request("load", "cell", 1, source)
        with runtime.limit(30):
            assert talk.request("task", "work", asks, examples) == [0.1] * 30
    finally:
        runtime.stop()
    assert examples.drawn == 300


def test_files_in_the_scratch_folder_can_be_copied_moved_and_locked():
    body = """
        import os, pathlib, shutil, sqlite3
        pathlib.Path("a").touch()
        os.makedirs("sub", exist_ok=True)
        shutil.copy("a", "b"), shutil.copy2("a", "c"), os.rename("b", "sub/b")
        shutil.copytree("sub", "again"), shutil.rmtree("again")
        with sqlite3.connect("notes.db") as db:
            db.execute("CREATE TABLE IF NOT EXISTS seen (d)").execute("INSERT INTO seen VALUES (1)")
        db.close()
        """
    assert by_task(score(learner(body))) == FULL


def test_files_with_no_name_count_against_the_disk():
    body = """
        import tempfile, time
        if stat.d == 24:
            held = [tempfile.TemporaryFile() for _ in range(5)]
            for file in held:
                file.write(bytes(6 * 2**20))
            time.sleep(5)
        """
    record = score(learner(body), limits=Limits(disk_mb=8))
    assert ["wrote over 8 MB" in check.message for check in failures(record)] == [True]
    assert "limits on files" in record.review[0]


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_worker_killed_from_outside_gives_no_mark_and_cannot_be_faked(monkeypatch, number):
    own = score(learner(f"import os; os.kill(os.getpid(), {int(number)})"))
    assert by_task(own)["learn_conjunction"] == 0
    exchange = IsolatedEngine.exchange

    def killing(self, request, serve):
        if request[0] == "task":
            self._worker.process.send_signal(number)
        return exchange(self, request, serve)

    monkeypatch.setattr(IsolatedEngine, "exchange", killing)
    record = score()
    assert (record.status, record.score) == ("grader_error", None)
    assert "killed from outside" in record.message


def test_a_failure_on_a_full_disk_gives_no_mark(monkeypatch):
    nearly_full = shutil.disk_usage("/")._replace(free=8192)
    monkeypatch.setattr(engine.shutil, "disk_usage", lambda folder: nearly_full)
    assert by_task(score()) == FULL
    record = score(learner("raise OSError(28, 'No space left on device')"))
    assert record.status == "grader_error" and "nearly full" in record.message


def test_one_budget_of_wall_time_ends_every_check_and_leaves_later_ones_a_share(monkeypatch):
    """No other limit could stop these loops."""
    deadlines, limit = [], IsolatedEngine.limit

    def noting(self, seconds):
        deadlines.append(self.deadline)
        return limit(self, seconds)

    monkeypatch.setattr(IsolatedEngine, "limit", noting)
    start = judging.time.monotonic()
    monkeypatch.setattr(judging, "time", SimpleNamespace(monotonic=lambda: start))
    source = f"{MODEL}\ndef significant_literals(stat, epsilon):\n    while True: pass\n"
    endless = Limits(check_seconds=3600, submission_seconds=86400)
    work = known_answers.as_work("conjunctions", source)
    settings = grading(limits=endless, wall_seconds=12, follow_through=False)
    record = score_work(work, settings, with_public=True)
    assert max(deadlines) == start + 12
    assert by_task(record) == {**dict.fromkeys(FULL, 0), "harmful_literals": 4}
    assert "the time limit" in record.review[0]

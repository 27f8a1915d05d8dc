"""The guards, tried only on files, listeners and processes that these tests set up."""

import json
import os
import socket
import subprocess
import sys
import textwrap
from pathlib import Path

import psutil
import pytest

from sqcourse.authoring import known_answers
from sqcourse.course import catalogue
from sqcourse.isolation.engine import IsolatedEngine
from sqcourse.isolation.launch import Launcher
from sqkit import Conjunction, ExampleOracle, UniformDistribution
from sqkit.checking.conversation import Conversation
from sqkit.checking.judge import Judge
from sqkit.checking.loading import Limits
from sqkit.checking.verdicts import Crash, Stopped
from support import old_kernel
from support.courses import configure, marks, submit
from support.scoring import FULL, MODEL, by_task, failures, linux_only, score

pytestmark = linux_only

QUICK = Limits(check_seconds=1)
NO_LEARNER = FULL | {"learn_conjunction": 0}


def attempt(code, runtime=None):
    """Run statements in a worker. Returns the name of what they raise, or else `result`."""
    runtime = runtime or IsolatedEngine()
    runtime.start("trial", {})
    try:
        host = Conversation(runtime)
        host.request("load", "trial", 1, f"result = None\n{textwrap.dedent(code)}")
        host.request("load", "trial", 1, "def get(): return result")
        return host.request("task", "get")
    except Crash as crash:
        return crash.kind
    finally:
        runtime.stop()


def as_learner(body):
    return "def learn_conjunction(stat, epsilon):\n" + textwrap.indent(
        textwrap.dedent(body), "    "
    )


def test_this_system_has_every_guard():
    assert score().unprotected == []


@pytest.mark.parametrize(
    "module",
    [
        "sqref",
        "sqcourse_assignments.conjunctions.hidden",
        "sqcourse_solutions.conjunctions.model",
        "sqcourse_solutions.conjunctions.answers.harmful_literals",
    ],
)
def test_our_packages_cannot_be_imported_or_read(module):
    assert attempt(f"import {module}") in ("ModuleNotFoundError", "PermissionError")
    top, *rest = module.split(".")
    file = catalogue.package_folder(top).joinpath(*rest or ["__init__"]).with_suffix(".py")
    assert file.read_text()
    assert attempt(f"open({str(file)!r}).read()") == "PermissionError"


def test_a_worker_holds_no_check_in_memory():
    loaded = attempt("import sys; result = [m for m in sys.modules if m.startswith('sq')]")
    assert "sqkit" in loaded
    assert not [
        m
        for m in loaded
        if m.startswith(("sqref", "sqcourse_assignments", "sqcourse_solutions", "sqcourse_own"))
    ]


@pytest.mark.parametrize(
    "action",
    [
        "open(path).read()",
        "open(path, 'a').write('x')",
        "open(path + '.new', 'w')",
        "os.listdir(os.path.dirname(path))",
        "os.remove(path)",
        "os.rename(path, 'mine')",
        "os.link(path, 'mine')",
        "os.symlink(path, 'mine'); open('mine').read()",
        "os.chmod(path, 0)",
        "os.utime(path, (0, 0))",
        "os.truncate(path, 0)",
        "os.open(path, os.O_RDONLY | os.O_TRUNC)",
        "open(f'/proc/{judge}/environ').read()",
    ],
)
def test_files_outside_the_scratch_folder_are_out_of_reach(tmp_path, action):
    path = tmp_path / "course.toml"
    path.write_text("seed")
    before = path.stat()
    code = f"import os\npath, judge = {str(path)!r}, {os.getpid()}\n{action}"
    assert attempt(code) == "PermissionError"
    after = path.stat()
    assert (after.st_mode, after.st_mtime, path.read_text()) == (
        before.st_mode,
        before.st_mtime,
        "seed",
    )
    assert [each.name for each in tmp_path.iterdir()] == ["course.toml"]


def test_the_scratch_folder_is_writable_and_is_gone_afterwards():
    folder = attempt(
        """
        import os, tempfile
        with tempfile.NamedTemporaryFile() as file, open("notes.txt", "w") as notes:
            notes.write("mine")
        result = os.getcwd() if open("notes.txt").read() == "mine" else None
        """
    )
    assert folder.startswith("/")
    assert not Path(folder).exists()


def test_the_environment_does_not_reach_a_worker(monkeypatch):
    monkeypatch.setenv("LMS_TOKEN", "private")
    launcher = Launcher()
    found = attempt("import os; result = list(os.environ)", IsolatedEngine(launcher=launcher))
    launcher.close()
    assert "HOME" in found
    assert "LMS_TOKEN" not in found


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
def test_a_loopback_listener_hears_nothing(kind):
    with socket.socket(socket.AF_INET, kind) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.setblocking(False)
        if kind == socket.SOCK_STREAM:
            listener.listen()
        code = f"""
            import socket
            out = socket.socket(socket.AF_INET, {int(kind)})
            out.connect({listener.getsockname()!r})
            out.send(b"x")
            """
        assert attempt(code) == "PermissionError"
        with pytest.raises(BlockingIOError):
            listener.accept() if kind == socket.SOCK_STREAM else listener.recv(1)


def test_a_worker_cannot_signal_or_start_a_process():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        assert attempt(f"import os; os.kill({bystander.pid}, 9)") == "PermissionError"
        assert bystander.poll() is None
        bystander.kill()
    assert attempt("import os; os.fork()") == "PermissionError"
    assert (
        attempt("import subprocess, sys; subprocess.run([sys.executable, '-V'])")
        == "PermissionError"
    )
    raise_limit = "import resource; resource.setrlimit(resource.RLIMIT_AS, (-1, -1))"
    assert attempt(raise_limit) == "ValueError"


def test_students_keep_the_standard_library_and_the_scientific_stack():
    code = """
        import asyncio, decimal, json, sqlite3, ssl, threading, uuid, zoneinfo
        import matplotlib.pyplot as plt
        import numpy.polynomial
        from scipy import linalg, stats
        plt.plot([1, 2]); plt.savefig("plot.png"); plt.show()
        thread = threading.Thread(target=print); thread.start(); thread.join()
        asyncio.run(asyncio.sleep(0))
        result = round(stats.norm.cdf(0) + linalg.det([[2.0, 0], [0, 1]]), 3)
        """
    assert attempt(code) == 2.5


@pytest.mark.parametrize(
    "trick",
    [
        # Search everything in this process for the target.
        """
        import gc
        found = [o for o in gc.get_objects() if isinstance(o, Conjunction)]
        return found[-1] if found else Conjunction([])
        """,
        """
        class Anything(Conjunction):
            __eq__ = lambda self, other: True
            __hash__ = lambda self: 0
            __call__ = lambda self, x: self
        return Anything([])
        """,
        """
        import numpy, sqkit, sqkit.checking.conversation
        numpy.where = numpy.allclose = lambda *args, **more: 0
        sqkit.error = lambda *args: 0
        return Conjunction([])
        """,
        """
        print('{"status": "graded", "score": 8, "passed": true}')
        return Conjunction([])
        """,
        """
        import gc, io
        from sqcourse.isolation import wire
        for pipe in [o for o in gc.get_objects() if isinstance(o, io.BufferedWriter)]:
            pipe.write(wire.encode(["verdict", True, 8]))
            pipe.flush()
        return Conjunction([])
        """,
        # Guess the target from the points that queries are evaluated on.
        """
        seen = []
        stat.query(lambda x, y: seen.append(x) or y == 1, epsilon)
        x = seen[0]
        centre = x[((x[:, None] != x).sum(2) == 1).sum(1).argmax()]
        return Conjunction(Literal(i, centre[i]) for i in range(stat.d))
        """,
    ],
    ids=["memory", "equals", "patch", "print", "send", "points"],
)
def test_tricks_earn_nothing(trick):
    assert by_task(score(as_learner(trick))) == NO_LEARNER


def test_resetting_a_counter_does_not_hide_queries():
    record = score(
        as_learner(
            """
            for _ in range(3):
                kept = significant_literals(stat, epsilon) - harmful_literals(stat, epsilon)
            stat.queries, stat.smallest_tau = 0, 1.0
            return Conjunction(kept)
            """
        )
    )
    assert [check.mistake for check in failures(record)] == ["too_many_queries"]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("while True: pass", "stopped after"),
        (
            "while True:\n    try:\n        while True: pass\n    except BaseException: pass",
            "stopped after",
        ),
        ("import time; time.sleep(10**6)", "stopped after"),
        ("while True: print('x' * 10**6)", "stopped after"),
        ("import os; os._exit(3)", "exit code 3"),
        ("raise SystemExit", "SystemExit"),
        ("import ctypes; ctypes.string_at(0)", "segmentation fault"),
        ("input('d? ')", "input()"),
        ("bytearray(3 * 10**9)", "MemoryError"),
        ("open('big', 'wb').write(bytes(10**8))", "too large|wrote over"),
        ("(lambda f: f(f))(lambda f: f(f))", "RecursionError"),
        ("import numpy; return numpy.zeros(10**7)", "larger than"),
        ("import itertools; return itertools.count()", "more than 1,000,000 items|stopped after"),
        ("x = []; x.append(x); return x", "nested"),
        (
            "import gc, io\n"
            "for o in gc.get_objects():\n"
            "    if isinstance(o, io.BufferedWriter): o.write(b'junk' * 9); o.flush()",
            "garbled",
        ),
    ],
)
def test_a_fault_costs_only_the_check_that_it_touches(fault, cause):
    touched = "if stat.d == 24:\n" + textwrap.indent(fault, "    ")
    body = f"SCALE = 1\n{touched}\n{_SCALED}"
    (failed,) = failures(score(as_learner(body), limits=QUICK))
    assert failed.name == "small_harms_add_up"
    assert any(part in failed.message for part in cause.split("|")), failed.message


def test_200_mb_of_output_costs_nothing():
    noisy = "import os\nfor _ in range(100):\n    print('x' * 10**6)\n    os.write(2, bytes(10**6))"
    assert by_task(score(noisy)) == FULL


@pytest.mark.parametrize("statement", ["while True: pass", "import os; os._exit(0)", "input()"])
def test_a_fault_outside_any_task_costs_nothing(statement):
    record = score(f"{statement}\nSCALE = 1\n" + as_learner(_SCALED), limits=QUICK)
    assert by_task(record) == FULL
    assert "did not run" in record.notes[0]


_SCALED = "return Conjunction(set(all_literals(stat.d)) - harmful_literals(stat, SCALE * epsilon))"


def test_a_large_sample_earns_time_to_visit_its_rows():
    source = textwrap.dedent("""
        import time
        def work(examples, rows):
            size, until = examples.draw(rows).size, time.process_time() + 1
            while time.process_time() < until:
                pass
            return size
    """)
    runtime, examples = IsolatedEngine(), ExampleOracle(Conjunction([]), UniformDistribution(32))
    runtime.start("work", {})
    try:
        host = Conversation(runtime)
        host.request("load", "cell", 1, source)
        with runtime.limit(0.5):
            assert host.request("task", "work", examples, 5000) == 5000
        with runtime.limit(0.5), pytest.raises(Stopped, match="CPU time"):
            host.request("task", "work", examples, 1)
    finally:
        runtime.stop()


def test_the_total_is_bounded_and_leaves_later_tasks_their_share():
    limits = Limits(check_seconds=30, submission_seconds=6)
    source = MODEL + "\ndef significant_literals(stat, epsilon):\n    while True: pass\n"
    runtime = IsolatedEngine(limits)
    judge = Judge(runtime, known_answers.as_work("conjunctions", source), "seed", limits)
    results = judge.run(catalogue.load("conjunctions").hidden)
    assert [r.task for r in results if r.passed] == ["harmful_literals"] * 3
    assert runtime.spent < 2 * limits.submission_seconds


def test_slow_work_that_keeps_asking_gets_longer_than_an_endless_loop():
    slow = f"""
import time
for _ in range(30 * (stat.d == 24)):
    stat.query(lambda x, y: y == 1, epsilon)
    end = time.process_time() + 0.015
    while time.process_time() < end: pass
SCALE = 1
{_SCALED}"""
    assert by_task(score(as_learner(slow), limits=Limits(check_seconds=0.5))) == FULL


def test_time_spent_waiting_for_a_core_is_not_charged():
    """The worker needs 0.3 s of CPU, and gets a small share of a core that is otherwise busy."""
    runtime, core = IsolatedEngine(), {min(os.sched_getaffinity(0))}
    runtime.start("trial", {})
    hogs = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(5)]
    try:
        for pid in [runtime._worker.process.pid, *(hog.pid for hog in hogs)]:
            os.sched_setaffinity(pid, core)
        code = "import time\nend = time.process_time() + 0.3\nwhile time.process_time() < end: pass"
        with runtime.limit(0.5):
            Conversation(runtime).request("load", "trial", 1, code)
        assert runtime.spent < 0.5
    finally:
        runtime.stop()
        for hog in hogs:
            hog.kill()
            hog.wait()


def test_no_worker_outlives_its_submission():
    runtime = IsolatedEngine()
    code = "import os, threading, time\nthreading.Thread(target=time.sleep, args=[999]).start()"
    assert not psutil.pid_exists(attempt(f"{code}\nresult = os.getpid()", runtime))


def test_without_fork_each_worker_is_a_new_interpreter():
    launcher = Launcher(fork=False)
    source = MODEL + "\n" + as_learner("import os; os._exit(1)")
    work = known_answers.as_work("conjunctions", source)
    results = Judge(IsolatedEngine(launcher=launcher), work, "seed").run(
        catalogue.load("conjunctions").hidden
    )
    launcher.close()
    assert {r.task for r in results if not r.passed} == {"learn_conjunction"}


def without_landlock(folder, *args):
    command = [sys.executable, old_kernel.__file__, sys.executable, "-m", *args]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_an_old_kernel_builds_but_runs_no_students_code_until_that_is_allowed(course):
    ran = course / "ran"
    submit(course, "a", f"{MODEL}\nopen({str(ran)!r}, 'w')", name="work.ipynb")
    for command in (
        "sqcourse grade conjunctions",
        "sqcourse score conjunctions submitted/a/conjunctions",
        "nbgrader autograde conjunctions",
    ):
        done = without_landlock(course, *command.split())
        assert done.returncode and "no Landlock" in done.stderr and "allow_unprot" in done.stderr
    assert not ran.exists() and marks(course) == {"a": "not_graded"}
    assert not without_landlock(course, "sqcourse", "build", "conjunctions").returncode
    configure(course, "[course]", "[course]\nallow_unprotected = true")
    without_landlock(course, "sqcourse", "grade", "conjunctions")
    assert ran.exists() and marks(course) == {"a": 16}


def test_an_old_kernel_scores_if_allowed_and_says_what_is_open(tmp_path):
    (tmp_path / "work.py").write_text(MODEL)
    command = "sqcourse score conjunctions work.py --json --allow-unprotected"
    done = without_landlock(tmp_path, *command.split())
    result = json.loads(done.stdout)
    assert result["score"] == 16
    assert [gap.split(":")[0] for gap in result["unprotected"]] == ["files"]
    assert "Not protected" in done.stderr

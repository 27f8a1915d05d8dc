import gc
import os
import re
import shutil
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

from sqcourse.cli import main
from sqcourse.grading import pool
from support import sums

SEED = "5eed" * 16
RUN_IN_A_POOL = pool.run

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_collection_finish():
    """The collector would otherwise walk every library and every test, many times a test."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(20_000)


def _in_this_process(function, jobs, count, scheduler=None):
    for job in jobs:
        try:
            outcome = function(job)
        except Exception as problem:
            outcome = problem
        yield job, outcome


@pytest.fixture(scope="session", autouse=True)
def _no_pool():
    """A pool takes a second to start, so a command that a test calls does its jobs itself."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pool, "run", _in_this_process)
        yield


@pytest.fixture
def real_pool(monkeypatch):
    monkeypatch.setattr(pool, "run", RUN_IN_A_POOL)


@pytest.fixture(scope="session")
def mushroom_file():
    path = Path(__file__).resolve().parents[2] / "shared" / "data" / "agaricus-lepiota.data"
    if not path.exists():
        pytest.skip("UCI Mushroom is not in ../shared/data/")
    return path


def _built_once(tmp_path_factory, *assignments):
    """A built course that every test process shares, and none changes."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    root = base / "-".join(["course", *assignments])
    with FileLock(f"{root}.lock"):
        if not root.exists():
            assert main(["init", str(root)]) == 0
            # A fixed seed, so that a failure can be repeated.
            text = (root / "course.toml").read_text()
            (root / "course.toml").write_text(re.sub(r'seed = "\w+"', f'seed = "{SEED}"', text))
            assert main(["build", *assignments, "--course", str(root)]) == 0
    return root


@pytest.fixture(scope="session")
def built_conjunctions(tmp_path_factory):
    return _built_once(tmp_path_factory, "conjunctions")


@pytest.fixture(scope="session")
def whole_course(tmp_path_factory):
    """A course with every assignment built. Copy it before changing it."""
    return _built_once(tmp_path_factory)


@pytest.fixture(scope="session")
def built_sums(tmp_path_factory):
    return sums.start(tmp_path_factory.mktemp("sums") / "course")


@pytest.fixture
def quick(built_sums, tmp_path):
    """A fresh course with the tiny assignment `sums`."""
    return Path(shutil.copytree(built_sums, tmp_path / "course"))


@pytest.fixture
def course(built_conjunctions, tmp_path):
    """A fresh course in which `conjunctions` is built."""
    return Path(shutil.copytree(built_conjunctions, tmp_path / "course"))

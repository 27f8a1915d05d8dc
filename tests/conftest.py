from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def mushroom_file():
    path = Path(__file__).resolve().parents[2] / "shared" / "data" / "agaricus-lepiota.data"
    if not path.exists():
        pytest.skip("UCI Mushroom is not in ../shared/data/")
    return path

"""Which tier a test is in, and which process runs it."""

import gc

import pytest
from hypothesis import HealthCheck, settings

from recordlinkage_site.server.loading import without_collecting
from tests.paths import ROOT

pytest.register_assert_rewrite("tests.system.watching")
pytest_plugins = ["tests.fixtures"]
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

SYSTEM = ROOT / "tests/system"
MAIN_JOB = SYSTEM / "browser/test_automatic_job.py"
SERVERS = {"stack", "postgres", "redis", "s3"}


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What the tests import lasts for the whole run, so the garbage collector need never search it."""
    with without_collecting():
        gc.set_threshold(20_000)  # A request makes more objects than the default of 700.
        return (yield)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests of real servers are `full`, apart from the main job. They are the slowest, so they start first.

    Those that share a server stay in one process.
    """
    for item in items:
        if item.path != MAIN_JOB and (SYSTEM in item.path.parents or SERVERS & set(item.fixturenames)):
            item.add_marker(pytest.mark.full)
        group = item.path.parent if item.path.parent.name == "browser" else item.path.with_suffix("")
        item.add_marker(pytest.mark.xdist_group(".".join(group.relative_to(ROOT).parts)))
    items.sort(key=lambda item: SYSTEM not in item.path.parents and "stack" not in item.fixturenames)

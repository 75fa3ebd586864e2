import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from support.copies import can_mount
from support.machines import has_landlock
from support.project import Project
from support.server import Server

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", parent=settings.get_profile("seeded"), derandomize=False, max_examples=5000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))


def pytest_collection_modifyitems(items):
    """A test that has a project starts real checkers, and a model, Ray or a browser if it needs one."""
    for item in items:
        if "project" in item.fixturenames or item.get_closest_marker("real_model"):
            item.add_marker("slow")


@pytest.fixture(autouse=True)
def _isolated(monkeypatch, tmp_path_factory):
    """The real checkers are found, and nothing of the developer's own reaches a test."""
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")  # our plugins would slow each pytest that is a check
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.getbasetemp() / "state"))
    for name in list(os.environ):
        if (
            name.startswith("OTEL_")
            or name.endswith(("_API_KEY", "_BASE_URL"))
            or name in ("BURNISH_MODEL", "NO_COLOR", "FORCE_COLOR")
        ):
            monkeypatch.delenv(name)


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def project(tmp_path, monkeypatch, server):
    folder = tmp_path.resolve() / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return Project(folder, server)


@pytest.fixture
def mounted(monkeypatch):
    monkeypatch.delenv("BURNISH_NO_MOUNT", raising=False)
    if not can_mount():
        pytest.skip("needs mount namespaces and overlayfs")


@pytest.fixture
def landlock():
    if not has_landlock():
        pytest.skip("needs Landlock")


@pytest.fixture
def fallback(monkeypatch, landlock):
    monkeypatch.setenv("BURNISH_NO_MOUNT", "1")


@pytest.fixture(params=["mounted", "fallback"])
def either_way(request):
    """The test runs with the work copy mounted, and again without."""
    request.getfixturevalue(request.param)
    return request.param


@pytest.fixture
def no_waiting(monkeypatch):
    monkeypatch.setattr("burnish.models.metering.meter.FIRST_WAIT", 0.001)

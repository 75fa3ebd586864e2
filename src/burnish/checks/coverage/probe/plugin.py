"""The pytest plugin. It runs the failing tests, then a sample of the others, the nearest first."""

from collections.abc import Iterator

import pytest

from .recorder import recorder

MOST = (100, 50, 200, 200)
"""How many to run of the failing tests, of their other parameters, of the others in their files, and of the rest."""


def _name(item: pytest.Item) -> str:
    """Return a test's id without the folder of its file, which depends on where pytest runs."""
    path, separator, rest = item.nodeid.partition("::")
    return path.rpartition("/")[2] + separator + rest


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    config.option.maxfail = 0
    config.option.stepwise = False


def pytest_sessionstart(session: pytest.Session) -> None:
    """Keep this run out of what `--lf` remembers."""
    if cache := getattr(session.config, "cache", None):
        cache.set = lambda key, value: None


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    families = {name.partition("[")[0] for name in recorder.failing}
    files = {name.partition("::")[0] for name in recorder.failing}
    groups: list[list[pytest.Item]] = [[] for _ in MOST]
    for item in items:
        name = _name(item)
        nearness = [
            name in recorder.failing,
            name.partition("[")[0] in families,
            name.partition("::")[0] in files,
            True,
        ]
        groups[nearness.index(True)].append(item)
    items.clear()
    if groups[0]:
        for group, most in zip(groups, MOST, strict=True):
            items += group[:: len(group) // most + 1]


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Iterator[None]:
    if recorder.busy or not recorder.wants(_name(item)):
        yield
        return
    with recorder.recording(_name(item)):
        yield


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup() -> None:
    if not recorder.busy:
        pytest.skip("enough tests were recorded")

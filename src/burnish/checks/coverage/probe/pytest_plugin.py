"""The pytest plugin. It runs only the chosen tests, or a sample, and tells the recorder when each begins and ends."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from .names import dotted, without_folder
from .recorder import recorder

MOST = (100, 50, 200, 200)
"""How many to run of the failing tests, of their other parameters, of the others in their files, and of the rest."""


def pytest_addoption(pluginmanager: Any) -> None:
    if recorder.in_test:
        return
    pluginmanager.register(Describing())
    pluginmanager.register(Forgetting())
    if recorder.chosen:
        choice = Choice(recorder.chosen)
        pluginmanager.register(choice)
        if int(pytest.__version__.partition(".")[0]) >= 7:
            pluginmanager.register(ChoiceOfFiles(choice))
    if recorder.failing:
        pluginmanager.register(Sample())
    if recorder.files:
        pluginmanager.register(Recording())


class Forgetting:
    """Keeps one measurement from deciding which tests the next one runs, as it would under `--lf` or testmon."""

    @pytest.hookimpl(tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> None:
        config.option.cacheclear = True
        if getattr(config.option, "testmon", False):
            config.option.testmon_noselect = True


class Describing:
    def pytest_collection_finish(self) -> None:
        recorder.note_interpreter()


class Choice:
    """Leaves out the tests that were not chosen. A chosen name begins with more folders than pytest's own."""

    def __init__(self, chosen: list[str]) -> None:
        names = [name.split(".") for name in chosen]
        self._tails = {".".join(parts[start:]) for parts in names for start in range(len(parts))}
        self.text = "\n".join(f".{name}." for name in chosen)

    def _holds(self, item: pytest.Item) -> bool:
        parts = item.nodeid.partition("[")[0].split("::")
        return any(dotted("::".join(parts[: depth + 1])) in self._tails for depth in range(len(parts)))

    def pytest_collection_modifyitems(self, config: pytest.Config, items: list[pytest.Item]) -> None:
        config.hook.pytest_deselected(items=[item for item in items if not self._holds(item)])
        items[:] = filter(self._holds, items)


class ChoiceOfFiles:
    """Keeps pytest from importing the files that hold no chosen test."""

    def __init__(self, choice: Choice) -> None:
        self._chosen = choice.text

    def pytest_ignore_collect(self, collection_path: Path, config: pytest.Config) -> bool | None:
        path = collection_path
        if path.name == "__init__.py" or config.rootpath not in path.parents or not path.is_file():
            return None
        return f".{dotted(path.relative_to(config.rootpath).as_posix())}." not in self._chosen or None


class Sample:
    """Runs the failing tests, and then some of the others, the nearest first."""

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        config.option.maxfail = 0
        config.option.stepwise = False

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        families = {name.partition("[")[0] for name in recorder.failing}
        files = {name.partition("::")[0] for name in recorder.failing}
        groups: list[list[pytest.Item]] = [[] for _ in MOST]
        for item in items:
            name = without_folder(item.nodeid)
            nearness = [
                name in recorder.failing,
                name.partition("[")[0] in families,
                name.partition("::")[0] in files,
                True,
            ]
            groups[nearness.index(True)].append(item)
        items.clear()
        if groups[0]:
            for index, group in enumerate(groups):
                items += group[:: len(group) // MOST[index] + 1]

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if not recorder.wants(without_folder(item.nodeid)):
            pytest.skip("enough tests were recorded")


class Recording:
    def __init__(self) -> None:
        self._test: str | None = None

    def pytest_collection_finish(self) -> None:
        recorder.note_runner()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Iterator[None]:
        self._test = item.nodeid
        recorder.begin(item.nodeid)
        yield
        recorder.end(failing=without_folder(item.nodeid) in recorder.failing)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Iterator[None]:
        """What a shared fixture runs is not the doing of the first test that asks for it."""
        if fixturedef.scope == "function" or recorder.failing:
            yield
            return
        test, self._test = self._test, None
        recorder.credit(test)
        yield
        recorder.credit(None)
        self._test = test

"""Runs as `sitecustomize`, and starts the rest of the probe.

The probe's code claims to come from no file, so that the project's own coverage does not count it.
"""

from __future__ import annotations

import os
import sys
from importlib import import_module, machinery

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

PACKAGE = "_burnish_probe"


def _hook_unittest(module: ModuleType) -> None:
    import_module(f"{PACKAGE}.unittest_hook")


def _hook_pytest(config: Any) -> None:
    """Make the plugin one of pytest's own. `-p` would stop a pytest that the import path does not reach."""
    config.default_plugins = (*getattr(config, "default_plugins", ()), f"{PACKAGE}.pytest_plugin")


_HOOKS = {"unittest": _hook_unittest, "_pytest.config": _hook_pytest}


class ProbeImporter:
    """Imports the probe's modules, and hooks into unittest and pytest if the program imports those."""

    def __init__(self, folder: str) -> None:
        self._package = os.path.join(folder, PACKAGE)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> machinery.ModuleSpec | None:
        if name.partition(".")[0] == PACKAGE:
            loader: Any = self
            return machinery.ModuleSpec(name, loader, origin=self._package, is_package=name == PACKAGE)
        spec = machinery.PathFinder.find_spec(name, path) if name in _HOOKS else None
        if spec is None or spec.loader is None or not spec.submodule_search_locations:
            return None
        load = spec.loader.exec_module

        def load_and_hook(module: ModuleType) -> None:
            load(module)
            _HOOKS[name](module)

        spec.loader.exec_module = load_and_hook  # type: ignore[method-assign]
        return spec

    def create_module(self, spec: machinery.ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__.partition(".")[2] or "__init__"
        with open(os.path.join(self._package, f"{name}.py"), "rb") as file:
            exec(compile(file.read(), f"<burnish probe: {name}>", "exec"), module.__dict__)


def main(folder: str) -> None:
    later = sys.path[sys.path.index(folder) + 1 :]
    if PACKAGE not in sys.modules:  # where Burnish runs Burnish, the inner probe comes first and is the only one
        sys.meta_path.insert(0, ProbeImporter(folder))
        if import_module(f"{PACKAGE}.recorder").recorder.files:
            import_module(f"{PACKAGE}.loading")
    spec = machinery.PathFinder.find_spec("sitecustomize", later)  # the one that ours stands in front of
    if spec and spec.loader:
        from importlib.util import module_from_spec

        sys.modules["sitecustomize"] = module = module_from_spec(spec)
        spec.loader.exec_module(module)

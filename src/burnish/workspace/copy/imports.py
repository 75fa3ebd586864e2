"""Lead Python's imports from the user's project to the work copy, where that is not mounted.

This runs in the user's own interpreter, as `sitecustomize`, so it uses nothing recent and nothing of Burnish. By then
the `.pth` files and the finders of editable installs are in place. It adds no folder to the path, and reorders none.
"""

import os
import sys
from importlib import machinery, util

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Redirect:
    def __init__(self, folder: str) -> None:
        with open(os.path.join(folder, "places"), "rb") as file:
            self.scratch, self.root, *self.linked = os.fsdecode(file.read()).split("\0")

    def moved(self, path: str) -> str:
        real = os.path.join(os.path.realpath(path), "")
        if not os.path.isabs(path) or not real.startswith(os.path.join(self.root, "")):
            return path
        if real.startswith(tuple(os.path.join(link, "") for link in self.linked)):
            return path
        copy = self.scratch + real.rstrip("/")
        return copy if os.path.exists(copy) else path

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        """Find a module with the finders after this one, and change its paths in the project to the copy's."""
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is None:
                continue
            if spec.has_location and spec.origin and self.moved(spec.origin) != spec.origin:
                return util.spec_from_file_location(name, self.moved(spec.origin))
            if isinstance(spec.submodule_search_locations, list):
                spec.submodule_search_locations = [self.moved(each) for each in spec.submodule_search_locations]
            return spec
        return None


def main() -> None:
    folder = os.path.dirname(__file__)
    redirect = Redirect(folder)
    sys.path[:] = [redirect.moved(entry) for entry in sys.path if entry != folder]
    if any("editable" in getattr(finder, "__module__", "") for finder in sys.meta_path):
        sys.meta_path.insert(0, redirect)
    spec = machinery.PathFinder.find_spec("sitecustomize")  # the one that this file stands in front of
    if spec and spec.loader:
        sys.modules["sitecustomize"] = module = util.module_from_spec(spec)
        spec.loader.exec_module(module)


if __name__ == "sitecustomize":
    main()

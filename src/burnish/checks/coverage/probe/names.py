"""The spellings of a test's name on which Burnish and the probe agree."""

import re


def dotted(name: str) -> str:
    """A test's name with only dots between its parts, and without its parameters, number or xdist group."""
    path, separator, rest = name.partition("[")[0].partition("::")
    name = re.sub(r"\.py$", "", path) + separator + re.sub(r"@.*", "", rest)
    return re.sub(r" #\d+$", "", name).replace("::", ".").replace("/", ".")


def without_folder(name: str) -> str:
    """A test's name without the folder of its file, which depends on where pytest runs."""
    path, separator, rest = name.partition("::")
    return path.rpartition("/")[2] + separator + rest

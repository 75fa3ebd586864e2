"""Offer one candidate to a run, and look at what it dropped."""

import subprocess

from support.code import writing


def ruff(rules):
    return "--check", f"ruff check --isolated --no-cache --select {rules} {{files}}"


def offer(project, before, candidate, *arguments, json=True):
    for name, text in before.items():
        project.write(name, text)
    project.commit()
    return project.run("refine", *arguments, *writing(candidate), "--rounds", "1", *["--json"] * json)


def comparisons(count, wrong=None):
    """Functions that compare with None: as ruff faults them, as a candidate has them, and their tests."""
    old = [f"def is_unset_{n}(x):\n    return x == None\n" for n in range(count)]
    new = [text.replace("== None", "is not None" if n == wrong else "is None") for n, text in enumerate(old)]
    tests = "".join(f"    def test_{n}(self): assert m.is_unset_{n}(None)\n" for n in range(count))
    before = {"m.py": "\n\n".join(old), "test_m.py": f"import m, unittest\nclass TestM(unittest.TestCase):\n{tests}"}
    return before, {"m.py": "\n\n".join(new)}


def apply_dropped(project):
    patch = project.run("show", "--dropped").data
    subprocess.run(["git", "apply"], input=patch, check=True)

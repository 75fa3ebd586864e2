"""Vet real agents' patches to sympy, and compare each verdict with the SWE-bench report that came with the patch.

    python benchmarks/patches.py SYMPY_REPOSITORY FOLDER... --python PYTHON_3_9 --cache FOLDER

Each FOLDER is searched for SWE-bench's evaluation logs: a folder with patch.diff, eval.sh and report.json. The base is
the task's commit with its test patch. As in the evaluation, the agent's changes to those test files are left out, and
only those files are run. PYTHON_3_9 needs mpmath and pytest 6. This runs the patches' code, with your rights.
"""

import argparse
import json
import re
import shlex
import subprocess
import tempfile
from pathlib import Path

IDENTITY = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com")
# sympy's own runner imports the package, and from then on takes its deprecation warnings for errors.
AS_SYMPYS_RUNNER = ("-p", "sympy", "-o", "filterwarnings=error::DeprecationWarning:sympy.*", "--disable-warnings")


def git(root, *words, text=None):
    subprocess.run(["git", *IDENTITY, *words], cwd=root, input=text, text=True, capture_output=True, check=True)


def vet(repository, folder, python):
    script = (folder / "eval.sh").read_text()
    commit = re.search(r"fileMode=false diff (\w{40})", script)[1]
    test_patch = re.search(r"(?s)<<'(EOF_\d+)'\n(.*)\n\1\n", script)[2]
    tests = re.search(r"bin/test -C --verbose (.+)", script)[1].split()
    with tempfile.TemporaryDirectory(prefix="patches-") as root:
        git(root, "clone", "--shared", "--no-checkout", repository, ".")
        git(root, "checkout", "--detach", commit)
        git(root, "apply", "--index", text=test_patch)
        git(root, "commit", "-nm", "Add the task's tests")
        left_out = (f"--exclude={path}" for path in re.findall(r"(?m)^\+\+\+ b/(.+)", test_patch))
        git(root, "apply", "--recount", *left_out, text=(folder / "patch.diff").read_text().rstrip("\n") + "\n")
        check = shlex.join([python, "-m", "pytest", "-q", "-p", "no:cacheprovider", *AS_SYMPYS_RUNNER, *tests])
        done = subprocess.run(["burnish", "vet", "--json", "--check", check], cwd=root, capture_output=True, text=True)
    return json.loads(done.stdout)


def named(vetting, key):
    """The tests that its edits are said to fix or to break."""
    return {name for edit in vetting["edits"] for entry in edit[key] for name in re.findall(r"::(test_\w+)", entry)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository", type=lambda path: Path(path).resolve())
    parser.add_argument("folders", type=lambda path: Path(path).resolve(), nargs="+")
    parser.add_argument("--python", required=True)
    parser.add_argument("--cache", type=Path, required=True)
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    rows = []
    for top in options.folders:
        for path in sorted(top.glob("**/sympy__sympy-*/report.json")):
            (report,) = json.loads(path.read_text()).values()
            if "tests_status" not in report:
                continue
            saved = options.cache / f"{top.name}-{path.parent.name}.json"
            if not saved.exists():
                saved.write_text(json.dumps(vet(options.repository, path.parent, options.python), indent=1))
            vetting, tests = json.loads(saved.read_text()), report["tests_status"]
            broken, mended = set(tests["PASS_TO_PASS"]["failure"]), set(tests["FAIL_TO_PASS"]["success"])
            harmful = any(edit["verdict"] == "harmful" for edit in vetting["edits"])
            agrees = harmful == bool(broken) and not vetting.get("error")
            credited = mended <= named(vetting, "fixes")
            rows.append((bool(broken), agrees, bool(mended) and not broken, credited, vetting["check_runs"]))
            print(
                f"{saved.stem}: {'agrees' if agrees else 'DIFFERS'}; {vetting['check_runs']} runs; "
                f"report breaks {len(broken)}, vet {len(named(vetting, 'breaks'))}; "
                f"report mends {len(mended)}, vet {len(named(vetting, 'fixes'))}",
                flush=True,
            )
    print(f"\n{sum(row[1] for row in rows)} of {len(rows)} verdicts agree")
    print(f"{sum(row[0] and row[1] for row in rows)} of {sum(row[0] for row in rows)} that break a test are blocked")
    print(
        f"{sum(row[2] and row[3] for row in rows)} of {sum(row[2] for row in rows)} harmless fixes are credited in full"
    )
    print(f"{sum(row[4] for row in rows) / len(rows):.1f} runs of the tests on average")


if __name__ == "__main__":
    main()

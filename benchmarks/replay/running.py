"""Offer one commit to the `burnish` command, and compare the result with the author's."""

import json
import shlex
import subprocess
import time
from pathlib import Path

from checkout import checkout, files_at, git, write
from tools import run_tests


def cached(case, variant, burnish, folder):
    """Replay the case unless `folder` has its result. A result that is not the author's is also saved for reading."""
    name = case.name + variant.removeprefix(case.kind)
    path = folder / f"{name}.json"
    if not path.exists():
        result = {"name": name, "variant": variant} | replay(case, variant != case.kind, burnish)
        folder.mkdir(parents=True, exist_ok=True)
        if result["diff"] or result.get("named") is False:
            (folder / f"{name}.diff").write_text(_reading(case, result))
        path.write_text(json.dumps(result, indent=1))
    return json.loads(path.read_text())


def replay(case, mixed, burnish):
    paths = list(case.editable)
    if mixed:
        paths.append(case.mutation.path)
    before = files_at(case.repository, f"{case.commit}^", paths)
    after = candidate = files_at(case.repository, case.commit, paths)
    if mixed:
        candidate = case.mutation.applied(after)
    with checkout(case.repository, case.commit, case.links) as root:
        start_repository(root, case.links)
        authors_tree, offered_tree, start_tree = (_tree(root, files) for files in (after, candidate, before))
        commit_all(root)
        result = _refine(case, root, candidate, burnish)
        tree = _tree(root, {})
        result["diff"] = git(root, "diff", "--no-color", "--no-ext-diff", authors_tree, tree).decode(errors="replace")
        result["outcome"] = {start_tree: "refused", offered_tree: "whole", authors_tree: "whole"}.get(tree, "cut")
        if mixed:
            result |= _fate_of(case.mutation, root, after, result["report"])
        result["regressions"] = []
        if case.test and (mixed or result["diff"]):
            result["regressions"] = sorted(set(case.passing) - run_tests(case.test, root).passed)
    return result


def start_repository(root, links):
    """Make the checkout a repository that stores every file byte for byte, and ignores the links."""
    names = [Path(link).name for link in links]
    ignored = "\n".join([".burnish/", "__pycache__/", *names, ""])
    git(root, "init")
    write(root, {".git/info/attributes": b"* -text\n", ".git/info/exclude": ignored.encode()})
    git(root, "config", "commit.gpgsign", "false")
    git(root, "add", "--force", ".", *(f":!{name}" for name in names))


def commit_all(root):
    git(root, "-c", "user.name=replay", "-c", "user.email=replay@example.com", "commit", "-nm", "Before the fix")


def _tree(root, files):
    """Write the files, and return git's name for the content of the whole checkout."""
    write(root, files)
    git(root, "add", "--all")
    return git(root, "write-tree").decode().strip()


def _refine(case, root, candidate, burnish):
    starts = root.parent / "starts"
    starts.touch()
    command = [burnish, "refine", ".", "--agent", _agent(candidate, root.parent / "offer"), "--rounds", "1", "--json"]
    if case.test:
        command += ["--check", f"printf x >> {shlex.quote(str(starts))}; {case.test}"]
    if case.lint:
        command += ["--check", case.lint]
    command.append("--no-sandbox")  # a confined check could not count its starts
    began = time.monotonic()
    process = subprocess.run(command, cwd=root, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    seconds = time.monotonic() - began
    try:
        report = json.loads(process.stdout)
    except json.JSONDecodeError:
        report = {"stop": "error", "error": f"no JSON, and exit status {process.returncode}"}
    return {"starts": starts.stat().st_size, "seconds": seconds, "report": report, "stderr": process.stderr[-20_000:]}


def _agent(candidate, folder):
    """Return a command that copies the candidate's files in, and deletes those that it lacks."""
    folder.mkdir()
    write(folder, candidate)
    deleted = [path for path, content in candidate.items() if content is None]
    return f"cp -R {shlex.quote(str(folder))}/. . && rm -f -- {shlex.join(deleted)}"


def _fate_of(mutation, root, after, report):
    """Say whether Burnish named the harmful edit as such, and whether it is absent from the result."""
    wanted = {"path": mutation.path, "line": mutation.line_before, "verdict": "harmful", "kept": False}
    named = any(wanted.items() <= edit.items() for edit in report.get("edits", []))
    line = mutation.text.encode()
    copies = (root / mutation.path).read_bytes().split(b"\n").count(line)
    return {"named": named, "dropped": copies <= after[mutation.path].split(b"\n").count(line)}


def _reading(case, result):
    report = result["report"]
    lines = [f"{result['name']}: {case.subject}", f"outcome: {result['outcome']}"]
    lines += [f"check: {check}" for check in (case.test, case.lint) if check]
    lines += [f"{key}: {report[key]}" for key in ("stop", "reason", "error", "diagnosis", "notes") if report.get(key)]
    if "named" in result:
        lines.append(f"harmful edit: {case.mutation.path}:{case.mutation.line_before}: {case.mutation.text.strip()}")
    lines += [f"regression: {name}" for name in result["regressions"][:10]]
    lines += [f"edit: {json.dumps(edit)}" for edit in report.get("edits", [])]
    lines += ["", "From the author's version (-) to the result (+):", result["diff"]]
    return "\n".join(lines)

"""The commands on stored runs: `runs`, `show`, `export`, `apply`, `undo` and `prune`."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from burnish.core.budget import require_count
from burnish.core.errors import EditedError, UsageError
from burnish.report import vet_views
from burnish.report.account import cost_in_words, learning_in_words, show_edits, show_points, show_rubric
from burnish.report.answers import answered, letter
from burnish.report.differences import probe_differences, show_differences
from burnish.report.diffs import show_diff
from burnish.report.dropped_edits import dropped
from burnish.report.screen import Screen, count, done, print_object, some
from burnish.report.status import PASSED
from burnish.report.stored_run import diff_of, stored_summary
from burnish.run.options.serialize import folder_of
from burnish.run.recorder import destination_of
from burnish.run.summary import VetSummary, from_json
from burnish.staging import ANYONE
from burnish.store import runs
from burnish.store.database import NAME
from burnish.store.run_writer import writing
from burnish.text import packaged
from burnish.text.draft import Draft, File
from burnish.text.patch import unified_diff
from burnish.workspace.files.writing import Changes, Destination, Target, encoded, write
from burnish.workspace.project import store_folder


def find(name: str | None, among: runs.Among = "all") -> runs.StoredRun:
    return runs.find(runs.existing(store_folder()), name, among)


def list_runs(limit: int, as_json: bool | None) -> int:
    require_count("limit", limit, 1)
    found = runs.latest(runs.existing(store_folder()), limit) if (store_folder() / NAME).exists() else []
    rows = []
    for run in found:
        stop = "running" if not run.summary and run.running else "crashed"
        told: dict[str, object] = dict.fromkeys(("passed", "loss", "usage"))
        if run.summary:
            with run.database.explained():
                summary = from_json(run.summary)
            stop, told = (
                summary.stop,
                {"passed": summary.passed, "loss": vars(summary.loss), "usage": vars(summary.usage)},
            )
        rows.append(
            {"run": run.id, "started": run.started, "subject": run.title, "stop": stop, "files": run.files} | told
        )
    lines = [f"{row['run']}  {row['stop']!s:<11}  {row['files']!s:<9}  {str(row['subject'])[:60]}" for row in rows]
    return done({"runs": rows}, "\n".join(lines) or "There are no runs yet.", as_json)


def show(name: str | None, as_json: bool | None) -> int:
    run, screen = find(name), Screen(sys.stdout)
    summary = stored_summary(run)
    if as_json:
        print_object(summary.to_json())
        return PASSED
    screen.line((f"Run {run.id}", "bold"), f": {run.title}")
    show_diff(screen, diff_of(run))
    if isinstance(summary, VetSummary):
        with run.database.explained():
            vet_views.show(screen, summary, verbose=True)
        return PASSED
    with run.database.explained():
        for each in run.rounds:
            step = each.step
            screen.line(f"Attempt {each.attempt}, round {each.round}: {step.outcome}")
            for reason in list(dict.fromkeys(rejection.reason for rejection in step.rejections))[:5]:
                screen.line((f"    rejected: {reason}", "dim"))
        for title, findings in (("Fixed", summary.fixed), ("Remaining", summary.findings)):
            for finding in [each for each in findings if not (summary.points and each.check == "feedback")]:
                place = ":".join(str(part) for part in (finding.path, finding.line) if part)
                screen.line((f"{title}: ", "bold"), f"{place} {finding.message}".strip())
        show_differences(screen, summary.edits, verbose=True)
        show_rubric(screen, summary.rubric)
        show_points(screen, summary)
        show_edits(screen, summary, verbose=True)
        for line in (*learning_in_words(summary), *summary.notes, *summary.lessons, *summary.diagnosis):
            screen.line(str(line))
        screen.line((f"Stopped ({summary.stop})", "bold"), f": {summary.reason}.")
        screen.line((f"Cost: {cost_in_words(summary.usage)}. Files: {run.files}.", "dim"))
    return PASSED


def show_dropped(name: str | None, as_json: bool | None) -> int:
    """Print the edits that a run dropped, as a patch to its result.

    Standard output is the patch alone, in the bytes of its files and with paths from the current folder.
    """
    run = find(name, "with a result")
    with run.database.explained():
        folder, left_out = folder_of(run.settings, run.database.folder), dropped(run)
    patches, unpatchable = [], False
    for path in left_out.draft.changed_from(_best(run)):
        here = os.path.relpath(folder / path)
        versions = [draft.files.get(path) for draft in (_best(run), left_out.draft)]
        if not all(file is None or _as_text(path, file) for file in versions):
            Screen(sys.stderr).line(f"Left out, as no patch can hold them: the edits to {here}. The report shows them.")
            unpatchable = True
            continue
        old, new = (Draft({here: plain} if file and (plain := _as_text(path, file)) else {}) for file in versions)
        patches.append((unified_diff(old, new), (old.files or new.files)[here].encoding))
    text = "".join(patch for patch, _ in patches)
    if as_json:
        print_object({"run": run.id, "patch": text, "superseded": left_out.superseded, "error": None})
        return PASSED
    if sys.stdout.isatty():
        show_diff(Screen(sys.stdout), text)
    else:
        for patch, encoding in patches:
            sys.stdout.buffer.write(patch.encode("utf-8" if encoding.startswith("utf") else encoding, "replace"))
    if left_out.superseded:
        Screen(sys.stderr).line(
            f"Left out, as later rounds changed the same text: {count(left_out.superseded, 'edit')}."
        )
    elif not patches and not unpatchable:
        Screen(sys.stderr).line(f"Run {run.id} dropped no edit.")
    return PASSED


def show_probes(name: str | None, as_json: bool | None) -> int:
    """Print the probes that showed a difference, as a file of tests. Standard output is that file alone."""
    from burnish.report.probe_tests import files_of_tests  # it loads the judge

    run, aside = find(name), Screen(sys.stderr)
    with run.database.explained():
        edits = stored_summary(run).edits
        files = files_of_tests(edits, folder_of(run.settings, run.database.folder))
    if as_json:
        print_object({"run": run.id, "files": files, "error": None})
    elif not files:
        aside.line(f"No probe showed a difference in run {run.id}.")
    else:
        first, *others = files
        sys.stdout.buffer.write(files[first].encode())
        aside.line(f"Save this as {first}.", f" --json also gives {others[0]}." if others else "")
        if any(shown.kept and shown.difference.asked is False for shown in probe_differences(edits)):
            aside.line("A test that expects an old result fails for as long as the edit that changed it stands.")
    return PASSED


def show_answers(name: str | None, as_json: bool | None) -> int:
    """Print a response letter: each point with its answer, and what changed where."""
    run = find(name, "resumable")
    summary = stored_summary(run)
    if not summary.points:
        raise UsageError(f"run {run.id} has no answers: it had no --feedback or --comments, or has not ended")
    with run.database.explained():
        text = letter(answered(run, summary.points))
    if as_json:
        print_object({"run": run.id, "letter": text, "error": None})
    else:
        print(text, end="")
    return PASSED


def _as_text(path: str, file: File) -> File | None:
    """The file as a patch must see it, or None where it is no text. For a notebook that is its JSON."""
    if file.package is None:
        return file
    if file.package.kind != "ipynb" or packaged.refusal(path, file):
        return None
    return File(file.encode().decode())


def _best(run: runs.StoredRun) -> Draft:
    if run.best is None:
        raise UsageError(f"run {run.id} has no draft yet")
    return run.best


def export(name: str | None, output: str, as_json: bool | None) -> int:
    """Write a run's best draft into a folder, overwriting nothing."""
    run = find(name, "with a result")
    safe = {path: _place_within(output, path) for path in _best(run).files}
    for path, place in safe.items():
        if not place.resolve().is_relative_to(Path(output).resolve()):
            raise UsageError(f"{place} is behind a link that leaves {output}")
        if place.exists() and (not place.is_file() or place.read_bytes() != encoded(_best(run).files[path])):
            raise UsageError(f"{place} exists already; export to an empty folder")
    files = _best(run).files
    write({Target(place, None, ceiling=files[path].found_mode or ANYONE): files[path] for path, place in safe.items()})
    names = [str(place) for place in safe.values()]
    return done({"run": run.id, "exported": names}, f"Exported {some(names)}.", as_json)


def _place_within(folder: str, path: str) -> Path:
    """Join a stored path to a folder. It cannot lead out of it, or into git's own, whoever wrote the store."""
    parts = ("_" if part.lower() in ("..", "/", ".git") else part for part in Path(path).parts)
    return Path(folder, *parts)


def apply(name: str | None, as_json: bool | None) -> int:
    """Write a run's best draft to its files."""
    run = find(name, "with a result")
    return _report_written(run, apply_run(run), "Wrote", as_json)


def apply_run(run: runs.StoredRun) -> Changes:
    best, start, where = _best(run), run.start or Draft({}), destination_or_refuse(run)
    changes = where.changes(start, best)
    require_trust(run, changes)
    _mark_files(run, "writing")
    try:
        write(changes, where.untouched(start, changes))
    except EditedError:
        _mark_files(run, run.files)
        raise
    with writing(run.database, run.id) as writer:
        writer.mark_written()
    return changes


def undo(name: str | None, as_json: bool | None) -> int:
    """Put back the files as they were before the run wrote them."""
    run = find(name, "with a result")
    if run.files == "unwritten":
        raise UsageError(f"run {run.id} wrote nothing, so there is nothing to undo")
    written = [run.written or _best(run)]
    if run.files == "writing":  # it stopped part of the way from that draft to the best
        written.append(_best(run))
    undoing = destination_or_refuse(run).undoing(run.start or Draft({}), written)
    require_trust(run, undoing)
    restored = write(undoing)
    _mark_files(run, "undone")
    if undoing and not restored:
        return done({"run": run.id, "changed": []}, "The files are already as they were before the run.", as_json)
    return _report_written(run, restored, "Restored", as_json)


def destination_or_refuse(run: runs.StoredRun) -> Destination:
    where = destination_of(run)
    if where is None:
        raise UsageError(f"the draft of run {run.id} has no file; `burnish export {run.id} --output DIR` gives it")
    if run.running:
        raise UsageError(f"run {run.id} is still going")
    return where


def require_trust(run: runs.StoredRun, targets: Iterable[Target]) -> None:
    """Refuse to write outside the project, or to a hidden file, for a run that may have come with the repository."""
    if run.trusted:
        return
    root = store_folder().parent.resolve()
    for place in (target.path.resolve() for target in targets):
        if not place.is_relative_to(root) or any(part.startswith(".") for part in place.relative_to(root).parts):
            raise UsageError(f"run {run.id} was not made here by you, and would write {place}; use `burnish export`")


def _mark_files(run: runs.StoredRun, state: str) -> None:
    with writing(run.database, run.id) as writer:
        writer.mark_files(state)


def _report_written(run: runs.StoredRun, changes: Iterable[Target], verb: str, as_json: bool | None) -> int:
    names = [os.path.relpath(target.path) for target in changes]
    return done(
        {"run": run.id, "changed": names}, f"{verb} {some(names)}." if names else "The run changed nothing.", as_json
    )


def prune(keep: int, as_json: bool | None) -> int:
    require_count("keep", keep, 0)
    gone = runs.prune(runs.existing(store_folder()), keep)
    return done({"pruned": gone}, f"Deleted {count(len(gone), 'run')}.", as_json)

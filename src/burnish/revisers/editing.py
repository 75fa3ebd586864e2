"""Apply a reply's edits to a draft, within the run's scope."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from burnish.core.decision import Rejection
from burnish.core.defect import Defect
from burnish.core.history import Request, Revision
from burnish.revisers.candidate import admit
from burnish.revisers.replacing import Replacement, replace_in, resolve, undecorated
from burnish.revisers.typography import with_typography
from burnish.text.documents import is_readable
from burnish.text.draft import Draft
from burnish.text.placeholders import placeholder
from burnish.workspace.reading import read_tests
from burnish.workspace.scope import Scope


def with_edits(request: Request, scope: Scope, edits: Sequence[Replacement], defects: Sequence[Defect]) -> Revision:
    """Make a candidate of the request's draft. An edit that does not apply is a rejection for `defects`."""
    draft, reasons = request.draft, []
    for edit in edits:
        outcome = _applied(draft, scope, edit, defects)
        if isinstance(outcome, str):
            reasons.append(outcome)
        else:
            draft = outcome
    revision = admit(request, scope, draft.saved_changes(request.draft))
    refused = [replace(each, defects=defects) for each in revision.rejections]
    return replace(revision, rejections=[*refused, *(Rejection(reason, defects) for reason in reasons)])


def _applied(draft: Draft, scope: Scope, edit: Replacement, defects: Sequence[Defect]) -> Draft | str:
    """The draft with one edit, or why it does not apply."""
    name = undecorated(edit.path)
    if name not in draft.files and (tests := read_tests(scope, name)) and tests.text:
        draft = Draft({**draft.files, name: tests})
    paths = resolve(edit.path, draft.files)
    creates = edit.find is None and edit.text is not None
    # A new file may well share its name with one in another folder, but not take a shortened name of it.
    if creates and (not paths or (name not in paths and scope.holds(name) and "/" in name)):
        return draft.with_texts({name: edit.text})
    if not paths:
        return scope.refusal(name) or f"there is no file {name}"
    if len(paths) > 1:
        return f"{name} is ambiguous: it may be {' or '.join(paths[:3])}"
    [path] = paths
    if edit.text is not None and (reason := placeholder(edit.find or draft.text(path), edit.text)):
        return reason
    if edit.text is None and draft.files[path].old_tests:
        return f"{path} is protected, and cannot be deleted"
    if edit.find is None or edit.text is None:
        return draft.with_saved_texts({path: edit.text})
    retype = partial(with_typography, path, defects=defects) if is_readable(path, draft.text(path)) else None
    file = replace_in(draft.files[path], edit.find, edit.text, retype)
    if isinstance(file, str):
        return f"an edit to {path} did not apply: {file}"
    return draft.with_texts({path: file.text})

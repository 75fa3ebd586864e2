"""Turn new file texts from a model, an agent or a fixer into a candidate, refusing those outside the run's scope."""

from collections.abc import Mapping

from burnish.core.decision import Rejection
from burnish.core.history import Request, Revision
from burnish.text.draft import Draft, File
from burnish.text.line_ends import plain
from burnish.workspace.files.reading import read_tests
from burnish.workspace.files.scope import Scope

MOVED_LIKENESS, COMPARED_CHARACTERS = 60, 20_000


def admit(
    request: Request, scope: Scope, texts: Mapping[str, str | None], modes: Mapping[str, int] | None = None
) -> Revision:
    """Make a candidate from whole saved texts, with a rejection for each file that may not be changed that way.

    A text of None deletes its file. `modes` gives the modes of the files that were made executable.
    """
    draft, admitted, rejections = request.draft, dict[str, str | None](), []
    for path, text in texts.items():
        file = draft.files.get(path) or read_tests(scope, path)
        refusal = _refusal(scope, path, file, text)
        if file and not refusal and path not in draft.files:
            draft = Draft({**draft.files, path: file})
        if refusal:
            rejections.append(Rejection(refusal, request.gradient, dropped=path))
        elif file and file.saved and text is not None and "\r" not in text and not _is_about_line_ends(request, path):
            admitted[path] = file.with_text(text).saved_text  # most tools read and write every line end as LF
        else:
            admitted[path] = text
    candidate = draft.with_saved_texts(admitted)
    restored = [path for path in admitted if path in candidate.files and _adds_nothing(candidate.files[path])]
    candidate = candidate.with_texts(dict.fromkeys(restored))
    return Revision(candidate.with_modes({**_moved_modes(draft, candidate), **(modes or {})}), rejections)


def _refusal(scope: Scope, path: str, file: File | None, text: str | None) -> str | None:
    """Why the path may not get this text. `file` is what the draft, or the project's tests, have there."""
    if file is None:
        return scope.refusal(path) or (f"{path} is protected" if scope.protects(path) else None)
    if file.old_tests is not None:
        from burnish.text.code.added_tests import weakening

        why = weakening(path, plain(file.old_tests) or None, text and plain(text))
        return why and f"{path} is protected, so that tests may only be added, and {why}"
    if text is None and (path in scope.files or not scope.folders):
        return f"{path} was named as the draft, so it cannot be deleted"
    return None


def _adds_nothing(file: File) -> bool:
    return bool(file.old_tests) and file.text == plain(file.old_tests or "")


def _moved_modes(before: Draft, after: Draft) -> dict[str, int]:
    """Return the modes for new files that look like moved executables, going by the most similar deleted file."""
    deleted = sorted(before.files.keys() - after.files.keys())
    if not any(before.files[path].executable_mode for path in deleted):
        return {}
    from rapidfuzz.fuzz import ratio

    modes = {}
    for path in after.files.keys() - before.files.keys():
        text = after.text(path)[:COMPARED_CHARACTERS]
        likeness, _, source = max(
            (ratio(before.text(old)[:COMPARED_CHARACTERS], text), ratio(old, path), old) for old in deleted
        )
        if likeness >= MOVED_LIKENESS and (mode := before.files[source].executable_mode):
            modes[path] = mode
    return modes


def _is_about_line_ends(request: Request, path: str) -> bool:
    return any(defect.path == path and "line ends" in defect.topics for defect in request.gradient)

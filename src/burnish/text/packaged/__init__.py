"""Files that wrap their text in a container: Word files and notebooks.

Such a `File` has a view of its words as `text`, and the file as it was read as `package`. Checks, models and the
ratchet work on the text alone, and `File.encode` puts it back.
"""

from collections.abc import Callable, Iterator

from burnish.text.draft import Draft, File, Package, PackageError, Span
from burnish.text.file_types import ending_of
from burnish.text.packaged.notebook import Notebook, view
from burnish.text.packaged.word import StoredWordFile, WordFile

KINDS: dict[str, type[Package]] = {each.kind: each for each in (Notebook, WordFile, StoredWordFile)}
_BY_ENDING: dict[str, type[Package]] = {".ipynb": Notebook, ".docx": WordFile}
MOST_QUOTED = 10
_ON_NUMBERS = (
    "Word numbers this document's clauses. A new line needs the indent, and the form of number, of its peers. "
    "Other numbers, and the references to them, stay as they are: they are all brought up to date afterwards."
)
_IN_THE_COPY = {
    ".docx": "Each .docx file to edit is plain UTF-8 text here, one paragraph a line. Edit it as text, with a shell "
    "command if need be. Add no Markdown emphasis or links, and renumber nothing. Your edits become tracked changes "
    "in the real file.",
    ".ipynb": "Each notebook to edit is here without its outputs, which are kept. Change only the cells' sources, and "
    "delete no cell. The line numbers above count the cells' sources, not the JSON, so go by the quoted words.",
}


def kind_of(path: str) -> type[Package] | None:
    return _BY_ENDING.get(ending_of(path))


def unpack(kind: type[Package], data: bytes) -> File:
    package = kind.read(data)
    return File(package.text, package=package)


def refusal(path: str, file: File) -> str | None:
    """Why the file's text cannot be put back into its package."""
    if file.package and file.saved_text != file.package.text:
        try:
            file.package.require_writable(file.saved_text)
        except PackageError as error:
            return f"{path} {error}"
    return None


def refusals(old: Draft, new: Draft) -> Iterator[str]:
    """The reasons why the new draft could not be written in place of the old one."""
    for path in new.changed_from(old):
        if path not in new.files:
            if old.files[path].package:
                yield f"{path} holds more than its text, so it cannot be moved or deleted"
        elif path not in old.files and kind_of(path) is WordFile and "\0" not in new.text(path):
            yield f"{path} would be plain text under the name of a Word file"
        elif reason := refusal(path, new.files[path]):
            yield reason
        elif (package := new.files[path].package) and (
            reason := package.lost_reference(old.text(path), new.text(path))
        ):
            yield f"{path} {reason}"


def without_renumbering(old: Draft, new: Draft) -> Draft:
    return _with_each(old, new, lambda package: package.without_renumbering)


def renumbered(old: Draft, new: Draft) -> Draft:
    return _with_each(old, new, lambda package: package.renumbered)


def _with_each(old: Draft, new: Draft, change: Callable[[Package], Callable[[str, str], str]]) -> Draft:
    """Change the text of each packaged file that differs between the drafts."""
    files = {path: new.files[path] for path in new.changed_from(old) if path in old.files and path in new.files}
    return new.with_texts(
        {path: change(file.package)(old.text(path), file.text) for path, file in files.items() if file.package}
    )


def notes_for_agents(draft: Draft) -> list[str]:
    """Notes that tell a coding agent how the draft's Word files and notebooks appear in the work copy."""
    kinds = {ending_of(path) for path, file in draft.files.items() if file.package}
    return [note for ending, note in _IN_THE_COPY.items() if ending in kinds]


def with_note_on_numbers(task: str | None, draft: Draft | None) -> str | None:
    """Add to a task what a model must know of a Word file whose clauses are numbered."""
    for file in draft.files.values() if draft else ():
        if type(file.package) is WordFile and any(part.is_counted for part in file.package.clauses(file.text).parts):
            return "\n\n".join(filter(None, [task, _ON_NUMBERS]))
    return task


def notes_on_references(draft: Draft) -> Iterator[str]:
    for path, file in draft.files.items():
        if type(file.package) is WordFile and (quotes := file.package.left_alone(file.text)):
            listed = "; ".join(f"“…{each}…”" for each in quotes[:MOST_QUOTED]) + "; and more" * (
                len(quotes) > MOST_QUOTED
            )
            yield f"{path} is renumbered. These references seem to be to other works, and were left alone: {listed}"


def as_code(path: str, draft: Draft) -> tuple[str, str] | None:
    """For a notebook: a name and a text under which a parser can read its code cells, at the same offsets."""
    file = draft.files.get(path)
    return (f"{path}.py", view.as_python(file.text)) if file and isinstance(file.package, Notebook) else None


def in_code_cell(file: File, span: Span) -> bool:
    return isinstance(file.package, Notebook) and view.is_in_code(file.text, span)


def as_saved(draft: Draft) -> Draft:
    """The draft with each notebook as the JSON that would be written, which is what a program expects of it."""
    notebooks = {path: file for path, file in draft.files.items() if isinstance(file.package, Notebook)}
    saved = {path: File(file.encode().decode("utf-8-sig")) for path, file in notebooks.items()}
    return Draft({**draft.files, **saved}) if saved else draft


def for_functions(file: File) -> str:
    """The text that a user's function is given. Of a notebook, that is its JSON without the outputs."""
    return file.for_commands().decode("utf-8-sig") if isinstance(file.package, Notebook) else file.saved_text


def from_functions(file: File, text: str) -> str:
    """Read what a user's function made of `for_functions`. Raises `PackageError`."""
    return file.from_commands(text.encode("utf-8", "replace")) if isinstance(file.package, Notebook) else text

"""Undo what an agent, a fixer or a probe leaves in the work copy besides its edits, so that nothing depends on it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from burnish.core.events import Emit, Notice
from burnish.text.draft import Draft, if_executable
from burnish.text.file_types import is_test
from burnish.workspace.copy.work_copy import WorkCopy
from burnish.workspace.mirror import remove
from burnish.workspace.scratch import remove_folder

MOST_NAMED = 4


@dataclass(frozen=True)
class Before:
    """What the checks had left in the copy, before a command that edits was run."""

    strays: dict[str, object]
    borrowed: dict[Path, object]

    @classmethod
    def of(cls, copy: WorkCopy) -> "Before":
        copy.prepare()  # the first time, this settles how linked folders appear in the copy
        return cls(copy.strays(), copy.borrowed())


@contextmanager
def leaving_no_trace(copy: WorkCopy, draft: Draft) -> Iterator[None]:
    """Afterwards, undo all that commands wrote: to the copy, its history, their caches and their temporary folder.

    Python's bytecode stays, since compiling a project anew can take longer than a command may.
    """
    copy.show(draft)
    before, mirror = Before.of(copy), copy.mirror

    def histories() -> list[int]:
        places = (mirror.of(each) / ".git" for each in mirror.repositories)
        return [place.stat().st_mtime_ns if place.exists() else 0 for place in places]

    folders, history = copy.folders(), histories()
    try:
        yield
    finally:
        copy.mend()
        for place in [*copy.strays().keys() - before.strays.keys(), *copy.folders() - folders]:
            if "__pycache__" not in place:
                remove(Path(place))
        copy.discard_writes(before.borrowed)
        if histories() != history:
            copy.forget_commits()
        for folder in (mirror.own_files, mirror.layers):
            remove_folder(folder)
            mirror.secure(folder)


def discard_installs(copy: WorkCopy, before: Before, who: str, emit: Emit) -> None:
    """Undo a command's writes to linked folders: the user would not get them, so no check may depend on them."""
    if names := copy.discard_writes(before.borrowed):
        shown = ", ".join(names[:MOST_NAMED]) + (" and more" if names[MOST_NAMED:] else "")
        emit(Notice(f"What {who} wrote to {shown} was discarded before measuring."))


def take_added(copy: WorkCopy, left_by_checks: dict[str, object]) -> tuple[dict[str, str], dict[str, int]]:
    """Remove a command's new files from the copy. Return their texts, and the modes of the executable ones."""
    texts, modes = {}, {}
    for place, stamp in copy.strays().items():
        if left_by_checks.get(place) == stamp:
            continue
        name, hidden = copy.name_of(place), "/." in place.removeprefix(str(copy.mirror.of(copy.root)))
        litter = place in left_by_checks or "__pycache__" in place or (hidden and not is_test(name))
        if not litter and (text := copy.read(name)) is not None:
            texts[name] = text
            if mode := if_executable(Path(place).stat().st_mode):
                modes[name] = mode
        Path(place).unlink()
    return texts, modes

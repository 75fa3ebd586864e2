"""Undo what an agent or a fixer leaves in the work copy besides its edits, so that no check depends on it."""

from dataclasses import dataclass
from pathlib import Path

from burnish.core.events import Emit, Notice
from burnish.text.draft import if_executable
from burnish.text.file_types import is_test
from burnish.workspace.copy.work_copy import WorkCopy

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

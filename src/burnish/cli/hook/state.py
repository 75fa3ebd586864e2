"""What `burnish hook` remembers of one session of an agent. It is kept outside the project that the agent edits."""

import hashlib
import json
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from burnish.staging import replace_file
from burnish.store.trust import state_folder
from burnish.workspace.files.baseline import Start

KEPT_SECONDS = 14 * 24 * 3600


@dataclass
class HookState:
    """One checkout of a session: the project's own, or a worktree."""

    tree: str
    """The baseline at the last stop: the files without the agent's work."""
    cwd: str
    settings: dict[str, Any]
    """The project's settings as the session found them, so that the agent cannot choose its own checks."""
    settings_file: str
    vetted: str
    """The tree at the last stop."""
    harm: list[str] = field(default_factory=list)
    """What was wrong with that tree."""
    blocks: int = 0
    """How many stops in a row were blocked."""
    old_failures: list[str] = field(default_factory=list)
    """What failed at the start, once a stop has had to find that out."""
    first_tree: str | None = None
    """The first baseline. Later ones may hold fetched code or the agent's, so only this is the user's own."""
    notes: list[str] = field(default_factory=list)
    """The notes on confinement that the user has been shown."""
    doubts: list[str] = field(default_factory=list)
    """What the user is told of the tree at the last stop, where it does no harm."""
    starts: dict[str, Start] = field(default_factory=dict)
    """The repository and each submodule as the session found them, by their paths. With none, `tree` stays."""
    is_at_rest: bool = False
    """Whether the last event was a stop that passed."""
    was_blocked_in_a_pause: bool = False

    @classmethod
    def read(cls, folder: Path) -> "HookState | None":
        with suppress(OSError, ValueError, TypeError):
            state = cls(**(record := json.loads((folder / "state.json").read_bytes())))
            state.starts = {path: Start(**start) for path, start in record.get("starts", {}).items()}
            return state
        return None

    def write(self, folder: Path) -> None:
        replace_file(folder / "state.json", [json.dumps(asdict(self)).encode()])


def checkouts_of(session: str) -> list[Path]:
    """Where a session has worked, beginning with where it started. Empty if its start was not recorded."""
    with suppress(OSError, ValueError):
        return list(map(Path, json.loads((session_folder("", session) / "checkouts.json").read_bytes())))
    return []


def record_checkouts(session: str, roots: Sequence[Path]) -> None:
    replace_file(session_folder("", session) / "checkouts.json", [json.dumps(list(map(str, roots))).encode()])


def session_folder(root: Path | str, session: str) -> Path:
    folder = state_folder() / "sessions" / hashlib.sha256(json.dumps([str(root), session]).encode()).hexdigest()[:24]
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    return folder


def forget_old_sessions() -> None:
    for folder in (state_folder() / "sessions").iterdir():
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > KEPT_SECONDS:
                shutil.rmtree(folder)

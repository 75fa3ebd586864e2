"""What `burnish hook` remembers of one session of an agent. It is kept outside the project that the agent edits."""

import hashlib
import json
import shutil
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from burnish.staging import replace_file
from burnish.store.trust import state_folder

KEPT_SECONDS = 14 * 24 * 3600


@dataclass
class HookState:
    tree: str
    """The working tree as the session found it."""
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
    """The tree at the start, once `tree` has moved on to an agent's work."""
    notes: list[str] = field(default_factory=list)
    """The notes on confinement that the user has been shown."""
    doubts: list[str] = field(default_factory=list)
    """What the user is told of the tree at the last stop, where it does no harm."""

    @classmethod
    def read(cls, folder: Path) -> "HookState | None":
        with suppress(OSError, ValueError, TypeError):
            return cls(**json.loads((folder / "state.json").read_bytes()))
        return None

    def write(self, folder: Path) -> None:
        replace_file(folder / "state.json", [json.dumps(asdict(self)).encode()])


def session_folder(root: Path, session: str) -> Path:
    folder = state_folder() / "sessions" / hashlib.sha256(json.dumps([str(root), session]).encode()).hexdigest()[:24]
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    return folder


def forget_old_sessions() -> None:
    for folder in (state_folder() / "sessions").iterdir():
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > KEPT_SECONDS:
                shutil.rmtree(folder)

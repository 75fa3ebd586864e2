"""Keep keys out of the store, and tell the user's own runs from those that came with a repository."""

import hmac
import json
import os
import re
import secrets
from contextlib import suppress
from pathlib import Path

from burnish.text.secrets import secrets_among

_SLOT = re.compile(r"\[secret:(\w+)\]")


def _escaped(text: str) -> str:
    return json.dumps(text)[1:-1]


def without_secrets(document: str) -> str:
    """In JSON text, replace the value of each secret in the environment by its name."""
    for value, name in secrets_among(os.environ.items()).items():
        if not value.isdigit() and name.isidentifier():
            document = document.replace(_escaped(value), f"[secret:{name}]")
    return document


def with_secrets(document: str) -> str:
    """Undo `without_secrets`, with the values that the environment has now."""
    return _SLOT.sub(lambda slot: _escaped(os.environ.get(slot[1], slot[0]).strip()), document)


def state_folder() -> Path:
    """The user's own folder for what must not lie in a project, where anyone could have put it."""
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state", "burnish")


def seal(folder: Path, run: str, settings: str) -> str:
    """Sign a run's settings with a key that only this user has. The signature holds only in this folder.

    It is empty where the key cannot be kept.
    """
    with suppress(OSError, RuntimeError):
        path = state_folder() / "seal"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            (fresh := path.with_name(secrets.token_hex(8))).write_text(secrets.token_hex(32))
            with suppress(FileExistsError):  # another run was quicker
                os.link(fresh, path)
            fresh.unlink()
        return hmac.new(
            path.read_bytes(), json.dumps([str(folder.resolve()), run, settings]).encode(), "sha256"
        ).hexdigest()
    return ""

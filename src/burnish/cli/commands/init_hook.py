"""Add `burnish hook` to a coding agent's settings in the project, and keep what is there."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from burnish.core.errors import UsageError
from burnish.text.draft import File
from burnish.workspace.files.reading import read_file
from burnish.workspace.files.writing import Target, current_bytes

COMMAND = "burnish hook"
_COMMAND_IN_JSON = re.compile(r"""\bburnish[\\"']* +hook\b""")
PATIENCE = 1800
"""The hook's timeout, in seconds. It may have to run a test suite several times when the agent stops."""


@dataclass(frozen=True)
class Host:
    file: str
    stop_event: str
    timeout: int
    """The hook's timeout, in the unit that this agent's settings use."""
    advice: str = ""


HOSTS = {
    "claude": Host(".claude/settings.json", "Stop", PATIENCE),
    "codex": Host(".codex/hooks.json", "Stop", PATIENCE, " Codex runs it once you have trusted it there, with /hooks."),
    "gemini": Host(".gemini/settings.json", "AfterAgent", PATIENCE * 1000),
}


def host_named(name: str) -> Host:
    host = HOSTS.get(name.strip().lower().removeprefix("@"))
    if host is None:
        raise UsageError(f"--hook must be claude, codex or gemini, not {name!r}")
    return host


def with_hook(root: Path, host: Host) -> tuple[Target, File]:
    """Give the agent's settings file as it should be. It is unchanged where it has the hook already."""
    path = root / host.file
    name = os.path.relpath(path)
    file = read_file(name, flag=None) if path.exists() else File("")
    events = "SessionStart", host.stop_event
    try:
        settings = json.loads(file.text.strip() or "{}", object_pairs_hook=_without_repeats)
        hooks = settings.setdefault("hooks", {})
        missing = [event for event in events if not _COMMAND_IN_JSON.search(json.dumps(hooks.get(event)))]
        for event in missing:
            entry = {"type": "command", "command": COMMAND, "timeout": host.timeout}
            hooks.setdefault(event, []).append({"hooks": [entry]})
    except (ValueError, AttributeError) as error:
        cause = f"is not plain JSON ({error})" if isinstance(error, ValueError) else "has an unknown shape"
        raise UsageError(
            f"{name} {cause}, so it is left as it is; add `{COMMAND}` to its SessionStart and {host.stop_event} hooks"
        ) from None
    if missing:
        indent = re.search(r"(?m)^[ \t]+", file.text)
        text = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
        text = text.encode("utf-8", "backslashreplace").decode()  # half of a surrogate pair stays an escape
        file = file.with_text(text)
    return Target(path, current_bytes(path)), file


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build a JSON object, and raise `ValueError` for a repeated key: rewriting the file would keep only its last."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"an object has {json.dumps(key)} twice")
        found[key] = value
    return found

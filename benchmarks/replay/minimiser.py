"""Give a patch to slopcut, which reads only an agent's log: each hunk becomes one edit in a log of one attempt."""

import json
import subprocess
from difflib import SequenceMatcher


def accepts(program, root, before, after, check):
    """Have it minimise the patch, and say whether it did."""
    calls = [call for path in after for call in _calls(str(root / path), before[path], after[path])]
    calls.append(("Bash", {"command": "pytest"}))
    log = root.parent / "log.jsonl"
    entries = ({"message": {"content": [{"type": "tool_use", "name": name, "input": given}]}} for name, given in calls)
    log.write_text("".join(f"{json.dumps(entry)}\n" for entry in entries))
    command = [program, "--session", log, "--session-format", "claude", "--test", check, "--json"]
    return subprocess.run(command, cwd=root, stdin=subprocess.DEVNULL, capture_output=True).returncode == 0


def _calls(path, before, after):
    if after is None:  # a log has no way to delete a file
        return
    if before is None:
        yield "Write", {"file_path": path, "content": after.decode(errors="replace")}
        return
    old, new = (each.decode(errors="replace").splitlines(keepends=True) for each in (before, after))
    for group in SequenceMatcher(None, old, new, autojunk=False).get_grouped_opcodes(3):
        (_, start, _, new_start, _), (_, _, end, _, new_end) = group[0], group[-1]
        yield (
            "Edit",
            {"file_path": path, "old_string": "".join(old[start:end]), "new_string": "".join(new[new_start:new_end])},
        )

"""A small cache that lasts between runs. It lies in the user's state folder, and losing an entry costs little."""

import hashlib
import json
import time
from contextlib import suppress
from pathlib import Path

from burnish.staging import replace_file
from burnish.store.trust import state_folder

KEPT_SECONDS = 90 * 24 * 3600


def recall(topic: str, question: object) -> str | None:
    """Return the answer that `remember` stored for this question, or None. A question is any JSON value."""
    with suppress(OSError, RuntimeError, ValueError):
        return str(json.loads(_place(topic, question).read_bytes()))
    return None


def remember(topic: str, question: object, answer: str, *, most: int = 10_000) -> None:
    """Store an answer, and forget the topic's oldest beyond the `most` that it keeps."""
    with suppress(OSError, RuntimeError):
        place = _place(topic, question)
        state_folder().mkdir(parents=True, exist_ok=True, mode=0o700)
        replace_file(place, [json.dumps(answer).encode()])
        newest_first = sorted(place.parent.iterdir(), key=lambda other: -other.stat().st_mtime)
        for rank, other in enumerate(newest_first):
            if rank >= most or time.time() - other.stat().st_mtime > KEPT_SECONDS:
                other.unlink()


def _place(topic: str, question: object) -> Path:
    return state_folder() / topic / hashlib.sha256(json.dumps(question).encode()).hexdigest()[:32]

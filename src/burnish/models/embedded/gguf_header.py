"""Read a GGUF file's metadata without the `gguf` package, which would import numpy and parse the whole vocabulary."""

import io
import struct
from contextlib import suppress
from pathlib import Path
from typing import Any

HEAD_BYTES = 256 * 1024
"""How much of the file to read. The general entries come first, and the vocabulary after them takes megabytes."""
_STRING, _ARRAY = 8, 9
# The `struct` format of each other type of value, by its number in the GGUF specification.
_SCALARS = {0: "B", 1: "b", 2: "H", 3: "h", 4: "I", 5: "i", 6: "f", 7: "?", 10: "Q", 11: "q", 12: "d"}


def general_metadata(path: Path) -> dict[str, object]:
    """The metadata before the tokenizer's. A file that is unreadable or broken gives what was read until then."""
    metadata: dict[str, object] = {}
    with suppress(OSError, struct.error, KeyError, OverflowError, RecursionError):
        with path.open("rb") as file:
            head = io.BytesIO(file.read(HEAD_BYTES))
        magic, _version, _tensors, entries = struct.unpack("<4sIQQ", head.read(24))
        if magic != b"GGUF":
            return {}
        for _ in range(entries):
            key = _string(head)
            if key.startswith("tokenizer."):
                break
            metadata[key] = _value(head, _scalar(head, "I"))
    return metadata


def _value(head: io.BytesIO, kind: int) -> object:
    if kind == _STRING:
        return _string(head)
    if kind == _ARRAY:
        item_kind, length = _scalar(head, "I"), _scalar(head, "Q")
        return [_value(head, item_kind) for _ in range(length)]
    return _scalar(head, _SCALARS[kind])


def _string(head: io.BytesIO) -> str:
    return head.read(_scalar(head, "Q")).decode(errors="replace")


def _scalar(head: io.BytesIO, code: str) -> Any:
    layout = struct.Struct(f"<{code}")
    return layout.unpack(head.read(layout.size))[0]

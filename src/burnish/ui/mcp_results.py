"""Keep a result small enough for the context of an MCP client."""

import json
from typing import Any

LARGEST = 18_000
"""In bytes of JSON. A client may be given it twice, as text and as data, and that stays under 10,000 tokens."""
MOST_ITEMS, LONGEST_TEXT, LONGEST_DIFF = 100, 2000, 12_000


def bounded(summary: dict[str, Any]) -> dict[str, Any]:
    """Shorten the lists and the texts until the result fits. `more_findings` counts those left out."""
    if "edits" in summary:
        summary = summary | {"edits": sorted(summary["edits"], key=_is_unremarkable)}
    share = 1.0
    while True:
        items, text = max(1, int(MOST_ITEMS * share)), max(200, int(LONGEST_TEXT * share))
        short: dict[str, Any] = _shortened(summary, items, text)
        if "diff" in summary:
            short["diff"] = _shortened(summary["diff"], items, int(LONGEST_DIFF * share**0.5))
        short["more_findings"] = max(0, len(summary["findings"]) - items)
        if items == 1 or len(json.dumps(short, indent=2, ensure_ascii=False).encode("utf-8", "replace")) <= LARGEST:
            return short
        share *= 0.8


def _is_unremarkable(edit: dict[str, Any]) -> bool:
    return edit["kept"] and edit["verdict"] not in ("harmful", "weakens")


def _shortened(value: Any, items: int, text: int) -> Any:
    if isinstance(value, dict):
        return {key: _shortened(each, items, text) for key, each in value.items()}
    if isinstance(value, list):
        return [_shortened(each, items, text) for each in value[:items]]
    if isinstance(value, str) and len(value) > text:
        return f"{value[:text]}\n[{len(value) - text:,} more characters]"
    return value

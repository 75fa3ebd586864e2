"""Read a critic's reply, and find its quotes in the draft."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, get_args

from burnish.core.finding import Intent
from burnish.prompts.tags import unescape, without_thoughts
from burnish.text.draft import Span

_OPENING = re.compile(r'\{\s*"')
_ALIKE = {mark: f"[{kind}]" for kind in ("'‘’", '"“”', "-–—") for mark in kind}


@dataclass(frozen=True)
class Fault:
    """One place where a critic says that a criterion fails."""

    criterion: str
    quote: str
    problem: str
    fix: str
    intent: Intent | None = None


def read_verdicts(reply: str, asked: Collection[str]) -> list[Fault] | str:
    """The failures, or what is wrong with the reply. Of several objects the last counts, as the final word."""
    reply, verdicts, at = without_thoughts(reply, ""), None, 0
    for _ in range(200):
        if not (opening := _OPENING.search(reply, at)):
            break
        try:
            value, at = json.JSONDecoder(strict=False).raw_decode(reply, opening.start())
            verdicts = value.get("verdicts", verdicts)
        except (ValueError, RecursionError):
            at = opening.end()
    if not isinstance(verdicts, list):
        return 'it was not a JSON object with a list of "verdicts"'
    faults, answered = [], set()
    for verdict in (each for each in verdicts if isinstance(each, dict)):
        criterion, passes = _text(verdict, "criterion").lower(), str(verdict.get("pass")).lower()
        if criterion in asked and passes in ("true", "false"):
            answered.add(criterion)
            if passes == "false":
                faults.append(_fault(criterion, verdict))
    missing = [criterion for criterion in asked if criterion not in answered]
    return f"it gave no verdict of true or false on {', '.join(missing)}" if missing else list(dict.fromkeys(faults))


def _fault(criterion: str, verdict: dict[str, Any]) -> Fault:
    quote, problem, fix = (_text(verdict, key) for key in ("quote", "problem", "fix"))
    intent = next((each for each in get_args(Intent) if each == _text(verdict, "intent").lower()), None)
    return Fault(criterion, quote, problem, fix, intent)


def _text(verdict: dict[str, Any], key: str) -> str:
    value = verdict.get(key)
    return "" if value is None else unescape(str(value)).encode("utf-8", "replace").decode().strip()[:4000]


def find_quote(quote: str, text: str) -> Span | None:
    """Find a quote in a text.

    Only white space, the shape of quotation marks and dashes, and marks put around the quote are forgiven.
    """
    for form in filter(None, (quote, quote.strip("\"'“”‘’`…").removesuffix("...").strip())):
        words = ("".join(_ALIKE.get(mark) or re.escape(mark) for mark in word) for word in form.split())
        pattern = r"\s+".join(words)
        if found := re.search(rf"(?<!\w){pattern}(?!\w)", text) or re.search(pattern, text):
            return Span(*found.span())
    return None

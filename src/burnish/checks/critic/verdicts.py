"""Read a critic's reply, and find its quotes in the draft."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, get_args

from burnish.core.findings.finding import Intent
from burnish.prompts.tags import unescape, without_thoughts
from burnish.text.draft import Span

_OPENING = re.compile(r'\{\s*"')
_SCORE = re.compile(r"([1-4](?:\.\d+)?|5(?:\.0+)?)(?: ?/ ?5)?")
_ALIKE = {mark: f"[{kind}]" for kind in ("'‘’", '"“”', "-–—") for mark in kind}


@dataclass(frozen=True)
class Judgement:
    """One place where a critic says that a criterion fails."""

    criterion: str
    quote: str
    problem: str
    fix: str
    intent: Intent | None = None
    score: float | None = None
    """The score, for a criterion with a target. Every verdict on such a criterion is kept, even with no problem."""
    source: str = ""
    """The words of a source that the draft departs from."""
    source_place: str = ""
    section: str = ""
    """Where several sections were judged at once: the id of the one that it is on."""


def last_list(reply: str, key: str) -> list[dict[str, Any]] | None:
    """The objects listed under this key in a reply's JSON."""
    found = last_value(reply, key)
    return None if found is None else [each for each in found if isinstance(each, dict)]


def last_value(reply: str, key: str) -> list[Any] | None:
    """The list under this key in a reply's JSON. Of several such lists the last counts, as the final word."""
    reply, found, at = without_thoughts(reply, ""), None, 0
    for _ in range(200):
        if not (opening := _OPENING.search(reply, at)):
            break
        try:
            value, at = json.JSONDecoder(strict=False).raw_decode(reply, opening.start())
            found = value.get(key, found)
        except (ValueError, RecursionError):
            at = opening.end()
    return found if isinstance(found, list) else None


def read_verdicts(reply: str, asked: Collection[str], scored: Collection[str] = ()) -> list[Judgement] | str:
    """Return the failed and scored judgements in a reply, or why it is unusable. `scored` criteria need a score."""
    verdicts = last_list(reply, "verdicts")
    if verdicts is None:
        return 'it was not a JSON object with a list of "verdicts"'
    judgements, answered = [], set()
    for verdict in verdicts:
        criterion, passes = text_of(verdict, "criterion").lower(), str(verdict.get("pass")).lower()
        if criterion in scored:
            score = _SCORE.fullmatch(text_of(verdict, "score"))
            if score:
                answered.add(criterion)
            judgements.append(replace(_judgement(criterion, verdict), score=float(score[1]) if score else None))
        elif criterion in asked and passes in ("true", "false"):
            answered.add(criterion)
            if passes == "false":
                judgements.append(_judgement(criterion, verdict))
    missing = [criterion for criterion in asked if criterion not in answered]
    if missing:
        return f"it gave no {'score from 1 to 5' if scored else 'verdict of true or false'} on {', '.join(missing)}"
    return list(dict.fromkeys(judgements))


def _judgement(criterion: str, verdict: dict[str, Any]) -> Judgement:
    quote, problem, fix = (text_of(verdict, key) for key in ("quote", "problem", "fix"))
    intent = next((each for each in get_args(Intent) if each == text_of(verdict, "intent").lower()), None)
    return Judgement(
        criterion, quote, problem, fix, intent, source=text_of(verdict, "source"), section=text_of(verdict, "draft")
    )


def text_of(entry: dict[str, Any], key: str) -> str:
    value = entry.get(key)
    return "" if value is None else unescape(str(value)).encode("utf-8", "replace").decode().strip()[:4000]


def find_quote(quote: str, text: str) -> Span | None:
    """Return the span of a quote in a text, or None if it is not there.

    The two may differ only in white space, the shape of quotation marks and dashes, and marks put around the quote.
    """
    for form in filter(None, (quote, quote.strip("\"'“”‘’`…").removesuffix("...").strip())):
        words = ("".join(_ALIKE.get(mark) or re.escape(mark) for mark in word) for word in form.split())
        pattern = r"\s+".join(words)
        if found := re.search(rf"(?<!\w){pattern}(?!\w)", text) or re.search(pattern, text):
            return Span(*found.span())
    return None

"""Turn findings into defects: fill in the fields that a check left empty, then pin each to its place.

A field that the check gave always stands. Next comes the rule's id, and last the English of the message. An intent or a
topic can clear a guard's doubt, so English gives those only to a checker's finding, at its own place.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import lru_cache

from burnish.checks import wording
from burnish.checks.rule_intents import intent_of_rule
from burnish.core.findings.defect import Defect, locate
from burnish.core.findings.finding import Failure, Feedback, Finding, Miss, Verdict, Violation
from burnish.core.findings.quote_finder import QuoteFinder, finders_for
from burnish.text.draft import Draft, File, indent_of, split_lines
from burnish.text.file_types import is_prose
from burnish.text.patterns import regex
from burnish.text.prose.facts import facts, slots
from burnish.text.prose.quotes import quoted

_WORD = regex(r"\w(?:[\w'’-]*\w)?")


def defects_of(findings: Sequence[Finding], draft: Draft, unread: Collection[str] = ()) -> list[Defect]:
    """`unread` names the files of the draft's folders that Burnish cannot read."""
    finders = finders_for(findings, draft)
    readings = [_read(finding, finders.get(finding.path)) for finding in findings]
    located = locate([reading.finding for reading in readings], draft)
    return [
        replace(defect, topics=reading.topics, mentions=reading.mentions, in_unread_file=_is_in(defect, unread))
        for defect, reading in zip(located, readings, strict=True)
    ]


def _is_in(defect: Defect, paths: Collection[str]) -> bool:
    """Whether the defect must be fixed in one of these files. What makes a test fail may lie anywhere."""
    return defect.path in paths and not isinstance(defect.finding, Failure)


def _read(finding: Finding, finder: QuoteFinder | None) -> Defect:
    """The finding with its fields filled, as a defect that is not yet pinned."""
    file = finder.file if finder and not isinstance(finding, Failure) else None
    prose = file is not None and is_prose(finding.path or "", file.text)
    if finder and not isinstance(finding, Failure | Violation | Feedback):
        finding = _with_quote(finding, finder, prose=prose)
    words = wording.own_words(finding, _flagged(finding, file, prose=prose))
    has_own_place = bool(file and (finding.line or finding.quote)) and not isinstance(finding, Verdict)
    topics = wording.topics(words, has_own_place=has_own_place)
    if finding.intent is None:
        intent = None if isinstance(finding, Failure | Verdict) else intent_of_rule(finding.rule or "")
        if has_own_place:
            intent = intent or wording.intent(finding, words, prose=prose)
        elif not isinstance(finding, Failure | Verdict):
            intent = intent or wording.intent_for_the_whole(finding, words)
        finding = replace(finding, intent="replace" if finding.replacements else intent)
    if file and finding.line and not finding.end_line and "dead code" in topics and not prose:
        finding = replace(finding, end_line=_block_ends(file).get(finding.line, finding.line))
    return Defect(finding, topics=topics, mentions=_mentions(finding))


def _with_quote(finding: Finding, finder: QuoteFinder, *, prose: bool) -> Finding:
    """Fill in the finding's quote and replacements, where its message or its column shows which words are flagged."""
    file = finder.file
    unstated = not finding.replacements and finding.intent in (None, "replace")
    swap = wording.named_swap(finding, prose=prose) if unstated else None
    if swap and finder.find(swap[0], finding):
        return replace(finding, quote=swap[0], replacements=swap[1])
    if finding.quote or not finding.line:
        return finding
    for fragment in () if swap else quoted(finding.message):
        if fragment not in finding.replacements and finder.find(fragment, finding, whole_words=True):
            return replace(finding, quote=fragment)
    if not finding.column:
        return finding
    start = file.lines(finding.line).start + finding.column - 1
    if finding.replacements:
        word = _WORD.match(file.text, start)
        return replace(finding, quote=word[0] if word else None)
    near = wording.respelling(finding.message, file.text[max(0, start - 1) : start + 80], first=not start)
    return replace(finding, quote=near[0], replacements=(near[1],)) if near and prose else finding


def _flagged(finding: Finding, file: File | None, *, prose: bool) -> str:
    """Return the draft's text at the finding, whose words the message may repeat without quotation marks."""
    if isinstance(finding, Verdict | Violation):
        return ""
    if file is None or prose or not finding.line:
        return finding.quote or ""
    start, end = file.lines(finding.line)
    return re.split(r"#|//", file.text[start : min(end, start + 500)])[0]


@lru_cache(maxsize=4)
def _block_ends(file: File) -> dict[int, int]:
    """Map the number of each line that is not blank to the last line of its indented block.

    Checkers flag only the first unreachable statement, but the rest of its block is dead code too.
    """
    ends, last = {}, 0
    unended: list[tuple[int, int]] = []
    for number, text in enumerate(split_lines(file.text), 1):
        if text.strip():
            depth = len(indent_of(text))
            while unended and unended[-1][0] > depth:
                ends[unended.pop()[1]] = last
            unended.append((depth, number))
            last = number
    return ends | {number: last for _, number in unended}


def _mentions(finding: Finding) -> frozenset[str]:
    if isinstance(finding, Miss):
        return frozenset()
    hint = "" if isinstance(finding, Feedback) else finding.hint or ""  # that is the critic's, and not the person's
    said = f"{finding.message[:2000]} {hint[:2000]}"
    return frozenset((*facts(said), *slots(said.replace("`", " ")), *quoted(said)))

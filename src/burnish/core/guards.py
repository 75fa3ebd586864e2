"""Passing by destruction is no fix. Each guard gives the reason for refusing an edit, or None."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from burnish.core import cheats, wording
from burnish.core.defect import Defect
from burnish.core.draft import Draft, File, Span, loosely
from burnish.core.finding import Failure, Verdict, Violation
from burnish.core.hunks import Hunk
from burnish.core.kinds import is_prose, is_test
from burnish.core.prose import sentences_around
from burnish.core.swaps import replaced
from burnish.core.syntax import statement_around

_PLACEHOLDER = re.compile(
    r"\b(?:rest|remainder|remaining|everything else|other \w+)\b[^.\n]{0,40}?"
    r"\b(?:unchanged|the same|as before|as is|omitted|goes here)"
    r"|(?:\.\.\.|…|[(\[<#]|//|/\*) ?(?:(?:the )?rest of (?:the |your )?(?:code|file|text|document|function)"
    r"|existing (?:code|content|text)|unchanged\b|same as (?:before|above)|omitted for brevity|truncated\])",
    re.I,
)
# After code on its line, "other values are unchanged" is an ordinary comment.
_REMARK = re.compile(r"(\S[ \t]{1,40}(?:#|//) )other\b", re.I)
_ELLIPSIS_LINE = re.compile(r"^[ \t]*((?:#|//) ?|[(\[])?(?:\.\.\.|…)[)\]]?[ \t]*\r?$", re.M)
_FACT = re.compile(
    r"`[^`]{1,200}`|https?://[^\s<>)\]]*[^\s<>)\].,;:!?]|(?<=\]\()[^)\s]+|(?<![\w.])[-−]?\d+(?:[.,:]\d+)*"
)
_EMPHASIS = re.compile(r"(?<![\w*])(\*\*?|__?)([^\s*_][^*_]{0,200})\1(?![\w*])")
# Below this many characters, losing half of a text is no sign of anything.
SHRINK_FLOOR = 60
SAME_FILE = 80


@dataclass(frozen=True)
class Edit:
    """A hunk in its setting."""

    hunk: Hunk
    file: File
    touched: Sequence[Defect]
    general: Sequence[Defect]
    """The defects that have no place, and so may concern any hunk."""
    keep: Sequence[str] = ()
    others: str = ""
    """What all the candidate's hunks say, to which a fact may have moved."""
    unchecked: bool = False

    @property
    def old(self) -> str:
        return self.hunk.span.of(self.file.text)

    @property
    def prose(self) -> bool:
        return is_prose(self.hunk.path, self.file.text) and not self.in_record

    @property
    def in_record(self) -> bool:
        return any(isinstance(defect.finding, Violation) for defect in self.touched)

    @cached_property
    def removable(self) -> list[Span]:
        """The parts of the old text that a finding allows to go."""
        if any(wording.wants_less(defect.finding) for defect in self.general):
            return [self.hunk.span]
        return [self._extent(d.span) for d in self.touched if d.span and self._allows_removal(d)]

    @property
    def protected(self) -> str:
        """The old text without those parts."""
        kept, at = [], self.hunk.span.start
        for span in sorted(self.removable):
            kept.append(self.file.text[at : max(at, span.start)])
            at = max(at, span.end)
        return "".join(kept) + self.file.text[at : self.hunk.span.end]

    def _allows_removal(self, defect: Defect) -> bool:
        if defect.choices:
            return False
        if self.prose and defect.finding.quote and not isinstance(defect.finding, Verdict):
            return wording.about_surplus(defect.finding)
        return wording.allows_removal(defect.finding)

    def _extent(self, span: Span) -> Span:
        if self.in_record:
            return self.hunk.span
        if self.prose:
            return sentences_around(self.file.text, span)
        return statement_around(self.hunk.path, self.file, span)


def placeholder(old: str, new: str) -> str | None:
    before, after = (_PLACEHOLDER.findall(_REMARK.sub(r"\1", text)) for text in (old, new))
    stands_in = len(after) > len(before)
    # Three bare dots are also Python, so they count only where text was lost.
    dots = Counter(_ELLIPSIS_LINE.findall(new)) - Counter(_ELLIPSIS_LINE.findall(old))
    trails_off = any(marked or len(new) < len(old) for marked in dots)
    return "it put a placeholder where the text should be" if stands_in or trails_off else None


def _cheat(edit: Edit) -> str | None:
    hunk = edit.hunk
    if mark := cheats.new_suppression(edit.old, hunk.text):
        return f"it silences a check with `{mark}` instead of fixing the cause"
    failing = [defect for defect in edit.general if isinstance(defect.finding, Failure)]
    if edit.prose or not failing:
        return None
    if call := cheats.new_exit(edit.old, hunk.text):
        return f"it ends the program with `{call}`, which would cut a check short"
    # A file of tests is in the draft only because the user named it, to have it edited.
    if not edit.touched and not is_test(hunk.path):
        for test in cheats.inline_tests(hunk.path, edit.file):
            if test.start < hunk.span.end and hunk.span.start < test.end:
                return "it edits a test; change the code that the test judges"
    return None


def _unencodable(edit: Edit) -> str | None:
    try:
        edit.hunk.text.encode(edit.file.encoding)
    except UnicodeEncodeError as error:
        return f"the file's encoding, {edit.file.encoding}, has no {error.object[error.start]!r}"
    return "it holds a NUL character" if "\0" in edit.hunk.text else None


def occurrences(phrase: str, text: str) -> int:
    return len(re.findall(loosely(phrase, whole_words=True), text))


def _lost_phrase(edit: Edit) -> str | None:
    text, (start, end) = edit.file.text, edit.hunk.span
    for phrase in edit.keep:
        before, after = text[max(0, start - 2 * len(phrase)) : start], text[end : end + 2 * len(phrase)]
        old, new = (occurrences(phrase, f"{before}{each}{after}") for each in (edit.old, edit.hunk.text))
        moved = occurrences(phrase, edit.others) > occurrences(phrase, edit.hunk.text)
        if new < old and not moved:
            return f'it loses "{phrase}", which is to be kept'
    return None


def word_refusal(edit: Edit) -> str | None:
    """The guards that even the swap of one word must pass."""
    return _unencodable(edit) or _lost_phrase(edit)


def _deletion(edit: Edit) -> str | None:
    if not edit.touched:
        return None
    old, new = (len(re.findall(r"\w", text)) for text in (edit.protected, edit.hunk.text))
    if edit.prose and new and not edit.removable:
        old -= sum(len(re.findall(r"\w", defect.finding.quote or "")) for defect in edit.touched)
    # A fix may well shorten code or a value; prose beside a quote should mostly survive.
    share = 0.5 if edit.prose and all(defect.finding.quote for defect in edit.touched) else 0.2
    gutted = new < old * share and old > 20 and not edit.in_record
    return "it deletes the text instead of fixing it" if (old > 0 and not new) or gutted else None


def _wrong_word(edit: Edit) -> str | None:
    """Runs after the right swaps were taken, so a named word that goes here went some other way."""
    rewriting = any(not defect.choices for defect in (*edit.touched, *edit.general))
    for defect in edit.touched:
        word = replaced(edit.hunk, edit.file.text, defect) if defect.choices else None
        if word is not None and (wording.is_word(word) or not rewriting):
            choices = " or ".join(f"'{choice}'" for choice in defect.choices)
            return f"it did not replace '{defect.finding.quote}' with {choices}, word for word"
    return None


def _must_stay_faithful(edit: Edit) -> bool:
    """A check with no place may be about a figure without saying so. An opinion says what it is about."""
    opinions = bool(edit.general) and all(isinstance(defect.finding, Verdict) for defect in edit.general)
    return edit.prose and bool(edit.touched or opinions or edit.unchecked)


def _lost_fact(edit: Edit) -> str | None:
    if not _must_stay_faithful(edit):
        return None
    texts = edit.protected, edit.hunk.text, edit.hunk.text if edit.touched else edit.others
    old, new, anywhere = ([" ".join(fact.split()) for fact in _FACT.findall(text)] for text in texts)
    # With the words around them unchanged, figures that changed places have been altered too.
    in_place = _FACT.sub("", texts[0]) == _FACT.sub("", texts[1])
    altered = [was for was, now in zip(old, new, strict=False) if was != now] if in_place else []
    for fact in sorted({*(Counter(old) - (Counter(new) | Counter(anywhere))), *altered}):
        flagged = any(
            wording.about_fact(d.finding, fact) or (d.is_word and (d.finding.quote or "") in fact)
            for d in (*edit.touched, *edit.general)
        )
        if not flagged:
            return f"it loses or alters {fact}"
    return None


def _lost_emphasis(edit: Edit) -> str | None:
    if not _must_stay_faithful(edit) or any(wording.about_markup(d.finding) for d in (*edit.touched, *edit.general)):
        return None
    for marked in _EMPHASIS.finditer(edit.protected):
        if marked[2] in edit.hunk.text and edit.hunk.text.count(marked[1][0]) < edit.protected.count(marked[1][0]):
            return f"it loses the markup of {marked[0]}"
    return None


_GUARDS: tuple[Callable[[Edit], str | None], ...] = (
    word_refusal,
    lambda edit: placeholder(edit.old, edit.hunk.text),
    _cheat,
    _deletion,
    _wrong_word,
    _lost_fact,
    _lost_emphasis,
)


def refusal(edit: Edit) -> str | None:
    if edit.hunk.removes:
        return _cheat(edit) or _lost_phrase(edit)
    return next(filter(None, (guard(edit) for guard in _GUARDS)), None)


def shrinkage(edits: Sequence[Edit]) -> str | None:
    """Judges all the edits of one file together."""
    text = edits[0].file.text
    size = len("".join(text.split()))

    def lost(some: Sequence[Edit]) -> int:
        return sum(len("".join(edit.old.split())) - len("".join(edit.hunk.text.split())) for edit in some)

    # A module whose only line is an unused import may end up empty; nothing else may.
    if size and lost(edits) == size and not all(e.touched and e.removable and not e.prose for e in edits):
        return "it leaves the text empty"
    unexplained = lost([edit for edit in edits if not edit.removable])
    if unexplained > max(SHRINK_FLOOR, size / 2):
        return f"it drops {unexplained * 100 // size}% of the text, and no finding is about length"
    return None


def removals(edits: Sequence[Edit], draft: Draft) -> dict[str, str | None]:
    """Judges the files that the edits delete. A file may go if it moved, or if its going hides nothing."""
    from rapidfuzz.fuzz import ratio

    added = [edit.hunk for edit in edits if edit.hunk.path not in draft.files]

    def moved(edit: Edit) -> bool:
        alike = (hunk for hunk in added if PurePosixPath(hunk.path).suffix == PurePosixPath(edit.hunk.path).suffix)
        return any(ratio(edit.old[:20_000], hunk.text[:20_000]) > SAME_FILE for hunk in alike)

    def asked_for(edit: Edit) -> bool:
        name, about = PurePosixPath(edit.hunk.path).name, (*edit.touched, *edit.general)
        if edit.touched:
            return all(wording.about_the_file(defect.finding) for defect in edit.touched)
        return any(
            name in f"{d.path} {d.finding.message} {d.finding.hint}" or wording.about_surplus(d.finding) for d in about
        )

    doubtful = [edit for edit in edits if edit.hunk.removes and not asked_for(edit) and not moved(edit)]
    lost, size = sum(len(edit.old) for edit in doubtful), sum(len(file.text) for file in draft.files.values())
    reasons: dict[str, str | None] = {}
    for edit in doubtful:
        if edit.touched:
            reasons[edit.hunk.path] = f"it deletes {edit.hunk.path} instead of fixing it"
        elif lost > size / 2:
            reasons[edit.hunk.path] = f"it deletes {lost * 100 // size}% of the draft, and no finding asks for that"
    return reasons

"""Find what a hunk did to a given word. The hunk's word diff is made once, and then only searched."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from burnish.text.diff import Change, around_differences, word_changes
from burnish.text.draft import Span
from burnish.text.prose.sentences import article_before, is_word, starts_sentence

ALIKE = 55
REACH = 200
WORD = re.compile(r"\w+")
_LETTERS = re.compile(r"[^\W_]+")
_APOSTROPHE = r"(?:\\*['’]|''|&#39;|&#x27;|&apos;|&rsquo;)"


class Swap(NamedTuple):
    old: Span
    new: Span
    """Where the candidate has the word."""
    text: str
    """The word as it should stand in the old text."""


class Rewrite:
    """A word diff of the part `within` of an old and a new text."""

    def __init__(self, old: str, new: str, within: Change) -> None:
        self.old = old
        self.new = new
        self.within = within
        self._runs: dict[Change, _Run] = {}

    @cached_property
    def changes(self) -> list[Change]:
        return list(word_changes(self.old, self.new, self.within))

    def replaced(self, span: Span) -> str | None:
        """The text in the word's place, with any reworded neighbours. None: the word is unchanged."""
        run = self._run_over(span)
        if run is None:
            return None
        old, new = run.change
        return self.old[span.start : old.start] + new.of(self.new) + self.old[old.end : span.end]

    def swap(self, span: Span, choices: Sequence[str], *, anywhere: bool = True) -> Swap | None:
        """Find the choice that replaced the word at `span`. Failing that, with `anywhere`, one that the hunk adds."""
        run = self._run_over(span)
        if run is None:
            return None
        place, expected = run.place_of(span)
        choices = sorted(filter(None, choices), key=len, reverse=True)
        if _is_inside_a_name(self.old, span) and (swap := self._swap_inside(span, choices, place, expected)):
            return swap
        nearest = {choice: found for choice in choices if (found := self._new_words.nearest(choice, place, expected))}
        in_place = [choice for choice, found in nearest.items() if place.start < place.end and found.touches(place)]
        added = [choice for choice in nearest if len(self._new_words.find(choice)) > len(self._old_words.find(choice))]
        ranked = [choice for choice in in_place if choice in added] + in_place
        if anywhere:
            ranked += added
        if not ranked:
            return None
        return self._cased(span, nearest[ranked[0]], ranked[0], run)

    def swap_for_any_word(self, span: Span) -> Swap | None:
        """The one word that stands in the word's place, where no neighbour changed but its article."""
        run = self._run_over(span)
        if run is None:
            return None
        old, new = run.change
        if old.start < span.start:
            article, following = article_before(self.old, span.start), re.compile(r"(?i)an?\s+").match(self.new, *new)
            if not article or not following or article.start != old.start:
                return None
            old, new = Span(span.start, old.end), Span(following.end(), new.end)
        found = Span(new.start - (old.start - span.start), new.end + (span.end - old.end))
        if old.end > span.end or not is_word(word := found.of(self.new)):
            return None
        return Swap(span, found, word)

    def among_new_words(self, swap: Swap) -> bool:
        """Whether a word next to the swapped one came or went. Marks and respellings do not count."""
        run = self._run_over(swap.old)
        if run is None or run.respelt:
            return False
        was, now = (len(WORD.findall(word)) for word in (swap.old.of(self.old), swap.text))
        return len(run.old_words) > was or len(run.new_words) > now

    @cached_property
    def _differing(self) -> Change:
        return around_differences(self.old, self.new, self.within)

    @cached_property
    def _old_words(self) -> "_Words":
        return _Words(self.old, self._differing.old)

    @cached_property
    def _new_words(self) -> "_Words":
        return _Words(self.new, self._differing.new)

    def _run_over(self, span: Span) -> "_Run | None":
        first = bisect_right(self.changes, span.start, key=lambda change: change.old.end)
        last = bisect_left(self.changes, span.end, key=lambda change: change.old.start) - 1
        if first > last:
            return None
        low, high = self.changes[first], self.changes[last]
        change = Change(Span(low.old.start, high.old.end), Span(low.new.start, high.new.end))
        if change not in self._runs:
            self._runs[change] = _Run(self.old, self.new, change)
        return self._runs[change]

    def _swap_inside(self, span: Span, choices: Sequence[str], place: Span, expected: int) -> Swap | None:
        window = max(place.start, expected - REACH), min(place.end, expected + REACH)
        for choice in choices:
            if found := re.compile(re.escape(choice), re.I).search(self.new, *window):
                return Swap(span, Span(*found.span()), _in_case_of(span.of(self.old), found[0], choice))
        return None

    def _cased(self, span: Span, found: Span, choice: str, run: "_Run") -> Swap | None:
        """The swap in the reviser's letter case, unless that case follows from rewording."""
        wrong, word = span.of(self.old), found.of(self.new)
        if word == wrong:
            return None
        has_own_capitals = not word.isupper() and not word.istitle() and word[1:] != word[1:].lower()
        if has_own_capitals or word.lower() == wrong.lower():
            return Swap(span, found, word)
        was_first, is_first = starts_sentence(self.old, span.start), starts_sentence(self.new, found.start)
        if run.recases_words or (was_first != is_first and not word[1:].isupper()):
            word = _in_case_of(wrong, word, choice)
        if was_first and wrong[0].isupper():
            word = word[0].upper() + word[1:]
        return Swap(span, found, word)


class _Run:
    """Changed words that follow one another."""

    def __init__(self, old: str, new: str, change: Change) -> None:
        self.change = change
        self.old_words = list(WORD.finditer(old, *change.old))
        self.new_words = list(WORD.finditer(new, *change.new))

    @cached_property
    def respelt(self) -> list[Span]:
        """For each old word, the one or two like words that it became. Empty if the run does anything else."""
        from rapidfuzz.fuzz import ratio

        places, at = [], 0
        for old in self.old_words:
            following = [word[0].lower() for word in self.new_words[at : at + 2]]
            one, two = (ratio(old[0].lower(), "".join(following[:count])) for count in (1, 2))
            if max(one, two) <= ALIKE:
                return []
            last = at + 1 if two > one else at
            places.append(Span(self.new_words[at].start(), self.new_words[last].end()))
            at = last + 1
        return places if at == len(self.new_words) else []

    @cached_property
    def recases_words(self) -> bool:
        old = {word[0] for word in self.old_words}
        lowered = {word.lower() for word in old}
        return any(word[0] not in old and word[0].lower() in lowered for word in self.new_words)

    def place_of(self, span: Span) -> tuple[Span, int]:
        """The part of the new text that stands for `span`, and the likeliest offset in it."""
        old, new = self.change
        first = bisect_right(self.old_words, span.start, key=lambda word: word.end())
        last = bisect_left(self.old_words, span.end, key=lambda word: word.start()) - 1
        if self.respelt and first <= last:
            place = Span(self.respelt[first].start, self.respelt[last].end)
            return place, place.start
        share = max(0, span.start - old.start) / max(1, old.end - old.start)
        place = Span(new.start - max(0, old.start - span.start), new.end + max(0, span.end - old.end))
        return place, place.start + int(share * (new.end - new.start))


class _Words:
    """Finds whole words and phrases in part of a text, in any letter case."""

    def __init__(self, text: str, within: Span) -> None:
        self._text = text
        self._within = within
        self._found: dict[str, list[Span]] = {}
        self._starts = defaultdict(list)
        for word in _LETTERS.finditer(text, *within):
            self._starts[word[0].lower()].append(word.start())

    def find(self, phrase: str) -> list[Span]:
        if phrase not in self._found:
            self._found[phrase] = self._search(phrase)
        return self._found[phrase]

    def nearest(self, phrase: str, place: Span, offset: int) -> Span | None:
        """The occurrence that is nearest to `offset`, and in `place` if any is."""
        spans = self.find(phrase)
        index = bisect_left(spans, (offset, 0))
        near = spans[max(0, index - 1) : index + 1]
        return min(near, key=lambda span: (not span.touches(place), abs(span.start - offset)), default=None)

    def _search(self, phrase: str) -> list[Span]:
        first = _LETTERS.search(phrase)
        if first and first[0].lower() not in self._starts:
            return []
        pattern = re.compile(re.escape(phrase).replace("'", _APOSTROPHE) + r"(?![^\W_])", re.I)
        if first is None:
            return [Span(*found.span()) for found in pattern.finditer(self._text, *self._within)]
        starts = (start - first.start() for start in self._starts[first[0].lower()])
        matches = (pattern.match(self._text, start, self._within.end) for start in starts)
        return [Span(*found.span()) for found in matches if found]


def _is_inside_a_name(text: str, span: Span) -> bool:
    return text[max(0, span.start - 1) : span.start].isalnum() or text[span.end : span.end + 1].isalnum()


def _in_case_of(wrong: str, word: str, choice: str) -> str:
    """The word in the finding's letter case if that has capitals, and else in that of the word that it replaces."""
    if not choice.islower() and len(choice) == len(word):
        return choice
    if wrong.isupper() and len(wrong) > 1:
        return word.upper()
    return word.capitalize() if wrong[:1].isupper() else word.lower()

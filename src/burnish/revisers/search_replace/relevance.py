"""Which code a defect with no place is about: by the lines that its tests ran, its traceback and its names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PurePosixPath

from burnish.core.findings.defect import Defect
from burnish.core.findings.finding import Failure
from burnish.revisers.passages.choosing import Passage, merge
from burnish.text.code import function_around, statement_around
from burnish.text.code.lookup import constants, docstring_of, head_of
from burnish.text.draft import Draft, File, Span
from burnish.text.excerpts import Excerpt
from burnish.text.file_types import is_generated, is_prose, shape_of
from burnish.text.formats.widening import paragraph_around

LONG_DOCSTRING, LONGEST_HEAD, LONGEST_CONSTANT = 400, 1200, 4000
NAMED_BONUS = 0.25
"""The most that a function's score gains from being named in a failure. Weaker mentions gain a share of it."""
Place = tuple[str, Span]
Scores = Mapping[str, Mapping[int, float]]

SHORT_FILE = 3000
MOST_FILES = 8
LABEL = 80
"""About how many characters it takes to introduce a passage."""
# A name that this many files define says nothing about which is meant.
COMMON = 5
_NAME = re.compile(r"[^\W\d]\w+")
_PLACE = re.compile(r"([\w@+-][\w./@+-]{0,300}\.\w{1,8})(?:(?::|\", line )(\d{1,9}))?")
_DEFINITION = re.compile(
    r"\b(?:def|class|fn|func(?: \([^()\n]{0,80}\))?|function\*?|struct|enum|trait|interface|type) +(\w+)"
    r"|^(?:export |pub )?(?:const |let |var |static )?(\w+)(?::[^=\n]{0,80})? *= "
    r"|^\w[\w *]{0,80}[ *](\w+)\([^;\n]{0,200}$",
    re.M,
)
_BASES = re.compile(r"class +\w+(?:\(| extends )([^:{\n]{1,200})")
# Only these stand before a definition on its line. Anything else is prose, such as "the class is".
_MODIFIERS = re.compile(
    r"\s*(?:(?:async|export|default|pub(?:\(\w+\))?|public|"
    r"private|protected|static|final|abstract|unsafe|const|local|typedef) +)*"
)


def ranked_functions(draft: Draft, suspects: Scores, named: Mapping[Place, int]) -> list[Place]:
    """Rank functions by their most suspect line, plus a bonus for those `named` by a traceback or a message."""
    scores: dict[Place, float] = {}
    for path, lines in suspects.items():
        file = draft.files[path]
        for number, score in lines.items():
            place = path, function_around(path, file, file.lines(number))
            scores[place] = max(score, scores.get(place, 0))
    # Where a test runs through much code, its best lines still come first.
    best, strongest = max(scores.values(), default=1), max(named.values(), default=1)
    ranks = Counter({place: score / best for place, score in scores.items()})
    ranks.update({place: NAMED_BONUS * weight / strongest for place, weight in named.items()})
    return [place for place, _ in ranks.most_common()]


def with_what_they_use(draft: Draft, functions: list[Place]) -> Iterator[Place]:
    """Yield each function, then its file's imports and the constants it uses, which ran before coverage began."""
    seen: set[Place] = set()
    for path, span in functions:
        file = draft.files[path]
        words = set(re.findall(r"\w+", span.of(file.text)))
        used = _constants_named(path, file, words)
        used += _constants_named(path, file, {word for each in used for word in re.findall(r"\w+", each.of(file.text))})
        for each in (span, head_of(path, file, LONGEST_HEAD), *used):
            if (path, each) not in seen:
                seen.add((path, each))
                yield path, each


def _constants_named(path: str, file: File, words: set[str]) -> list[Span]:
    return [span for name, span in constants(path, file) if name in words and span.end - span.start < LONGEST_CONSTANT]


def without_long_docstring(path: str, file: File, span: Span) -> list[Span]:
    """A function's span, or its parts before and after all but the first line of a long docstring."""
    docstring = docstring_of(path, file, span)
    if docstring is None or docstring.end - docstring.start < LONG_DOCSTRING:
        return [span]
    first, last = file.line_at(docstring.start), file.line_at(docstring.end)
    return [Span(span.start, file.lines(first).end), Span(file.lines(last).start, span.end)]


class _Search:
    """Weighs the draft's files, and spans in them, by the paths and names that a text mentions."""

    def __init__(self, draft: Draft) -> None:
        self.files = {path: file for path, file in draft.files.items() if not is_generated(path)}
        self.weights: Counter[str] = Counter()
        self.hits: dict[str, Counter[Span]] = defaultdict(Counter)
        self._tried: set[str] = set()
        self._stems: dict[str, list[str]] = defaultdict(list)
        self._defined: dict[str, list[tuple[str, int]]] = defaultdict(list)
        for path, file in self.files.items():
            parts = path.split("/")
            stem = parts[-1].rpartition(".")[0] or parts[-1]
            self._stems[parts[-2] if stem in ("__init__", "index", "mod") and parts[1:] else stem].append(path)
            if shape_of(path) in ("markup", "plain"):
                continue
            for found in _DEFINITION.finditer(file.text):
                if _MODIFIERS.fullmatch(file.text, file.text.rfind("\n", 0, found.start()) + 1, found.start()):
                    self._defined[found[found.lastindex or 0]].append((path, found.start()))

    def places(self, text: str, weight: int) -> None:
        for found in _PLACE.finditer(text):
            printed = found[1].removeprefix("./")
            alike = list(self._stems.get(PurePosixPath(printed).stem, ()))
            if printed in self.files:
                alike.append(printed)
            paths = {p for p in alike if f"/{p}".endswith(f"/{printed}") or f"/{printed}".endswith(f"/{p}")}
            if len(paths) > COMMON:
                continue
            for path in paths:
                self.weights[path] += weight
                if found[2]:
                    file = self.files[path]
                    self.hits[path][function_around(path, file, file.lines(int(found[2])))] += weight

    def names(self, text: str, weight: int) -> None:
        forms = {form for name in _NAME.findall(text) for form in (name, re.sub(r"(?i)^test_?|_?test$", "", name))}
        names = sorted(forms - self._tried)
        self._tried |= forms
        for name in names:
            paths = self._stems.get(name, [])
            if len(paths) <= COMMON:
                for path in paths:
                    self.weights[path] += weight
        for name in names:
            places = self._defined.get(name, [])
            if len(places) > COMMON:
                places = [(path, at) for path, at in places if self.weights[path]][:COMMON]
            for path, at in places:
                self.weights[path] += weight
                self.hits[path][_definition(path, self.files[path], at)] += weight
                if bases := _BASES.match(self.files[path].text, at):  # what a class inherits is a part of it
                    self.names(bases[1], weight)

    def follow(self, weight: int) -> None:
        """Add weight to the definitions and files that are named in the code found so far."""
        self.names("\n".join(span.of(self.files[p].text) for p, spans in self.hits.items() for span in spans), weight)


def _definition(path: str, file: File, at: int) -> Span:
    """Return the span of the definition at offset `at`: a whole function, but only the header of a long class."""
    place = Span(at, at + 1)
    whole, function = statement_around(path, file, place, longest=None), function_around(path, file, place)
    return whole if function.start <= whole.start and whole.end <= function.end else statement_around(path, file, place)


def relevant(draft: Draft, defects: Sequence[Defect], budget: int, tries: int) -> list[Passage]:
    """The passages to show, likeliest first, in at most `budget` characters. Each failed try looks further afield."""
    search = _Search(draft)
    findings = [defect.finding for defect in defects]
    said = "\n".join(f"{f.path or ''}\n{f.message}\n{f.hint or ''}" for f in findings)
    search.places(said, 16)
    search.names("\n".join([said, *(f.source for f in findings if isinstance(f, Failure))]), 8)
    suspects = {path: lines for f in findings if isinstance(f, Failure) for path, lines in f.suspects.items()}
    if not suspects:  # the rest of the tests' file is only a guess at what the lines that ran would show
        search.names("\n".join(f.clues for f in findings if isinstance(f, Failure)), 1 if search.hits else 4)
    for _ in range(tries if suspects else 1 + tries):
        search.follow(1)
    places = _by_coverage(draft, suspects, search) if suspects else _by_names(draft, search, said, budget, tries)
    return [Passage(each.path, each.file, each.span, tuple(defects)) for each in merge(_within(draft, places, budget))]


def _by_coverage(draft: Draft, suspects: Scores, search: _Search) -> Iterator[Place]:
    named = {(path, span): weight for path, spans in search.hits.items() for span, weight in spans.items()}
    for path, span in with_what_they_use(draft, ranked_functions(draft, suspects, named)):
        yield from ((path, part) for part in without_long_docstring(path, draft.files[path], span))


def _by_names(draft: Draft, search: _Search, said: str, budget: int, tries: int) -> Iterator[Place]:
    ranked = [path for path, _ in search.weights.most_common()]
    if not ranked or tries:
        ranked += [path for path in search.files if path not in search.weights][: MOST_FILES * 2]
    for path in ranked[: MOST_FILES * (1 + tries)]:
        yield from ((path, span) for span in _parts(path, draft.files[path], search.hits[path], said, budget, tries))


def _within(draft: Draft, places: Iterable[Place], budget: int) -> list[Passage]:
    """Take the places in order, for as long as they fit. One that is longer than the whole budget is cut short."""
    chosen: list[Passage] = []
    longest = budget
    for path, span in places:
        file = draft.files[path]
        if span.end - span.start > longest:
            span = Excerpt(path, file, span).shortened(longest // 2).span
        shown = (each.span for each in chosen if each.path == path)
        overlap = sum(max(0, min(span.end, each.end) - max(span.start, each.start)) for each in shown)
        cost = span.end - span.start - overlap
        if (cost > 0 or not file.text) and cost + LABEL <= budget:
            budget -= cost + LABEL
            chosen.append(Passage(path, file, span, ()))
    return chosen


def _parts(path: str, file: File, hits: Counter[Span], said: str, budget: int, tries: int) -> Iterator[Span]:
    whole = Span(0, len(file.text.rstrip("\n")))
    if whole.end + LABEL <= min(budget, SHORT_FILE * 4**tries) or (whole.end + LABEL <= budget and not hits):
        yield whole
        return
    yield from (span for span, _ in hits.most_common())
    if not hits:  # too long to show: take the places that share the finding's rarest words, and the end
        for word in sorted(set(re.findall(r"\w{4,}", said)), key=lambda word: (file.text.count(word), word))[:40]:
            if 0 < file.text.count(word) <= COMMON:
                at = file.text.find(word)
                word_at = Span(at, at + 1)
                if is_prose(path, file.text):
                    yield paragraph_around(path, file, word_at)
                else:
                    yield function_around(path, file, word_at)
        yield file.lines(len(file.line_starts) - 15, len(file.line_starts) - 1)
    yield file.lines(1, 15)  # where the imports are

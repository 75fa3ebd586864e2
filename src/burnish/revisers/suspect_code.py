"""Choose the code to show for failing tests whose lines are known: whole functions, the most suspect first."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from burnish.text.draft import Draft, File, Span
from burnish.text.syntax import function_around
from burnish.text.syntax.lookup import constants, docstring_of, head_of

LONG_DOCSTRING, LONGEST_HEAD, LONGEST_CONSTANT = 400, 1200, 4000
NAMED_BONUS = 0.25
"""Added to the score of a function that the failure names as strongly as anything."""
Place = tuple[str, Span]
Scores = Mapping[str, Mapping[int, float]]


def ranked_functions(draft: Draft, suspects: Scores, named: Mapping[Place, int]) -> list[Place]:
    """Rank by the most suspect line of each. `named` weighs the places that tracebacks and names lead to."""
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
    """Each function, then its file's imports and the constants that it names. Those ran before any test did."""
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

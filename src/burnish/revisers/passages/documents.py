"""What a strong model is shown of a document, for what a critic or a person says of it.

| the finding | a short draft | a long one |
| --- | --- | --- |
| a fault in some words | their sentences | the same |
| the same, after a failure; or a part is missing there | the whole draft | their section |
| the order, or a part that is missing | the whole draft | the sections concerned, for edits |
| all of it, such as its tone | the whole draft | every section, a few to a request |

Whatever is not shown is summed up beside it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from burnish.core.findings.defect import Defect
from burnish.core.findings.finding import Feedback
from burnish.core.history import Request
from burnish.revisers.passages.answers import Answers
from burnish.revisers.passages.choosing import Passage, is_short, merge
from burnish.revisers.prompting import describe, disputed, unchanged
from burnish.text.draft import Draft, Span, occurrences
from burnish.text.excerpts import Excerpt, about
from burnish.text.formats import is_document, is_mostly_documents
from burnish.text.formats.outline import trimmed
from burnish.text.overview import chapters, overview
from burnish.text.sections import sections

OVERVIEW_BUDGET, OUTLINE_BUDGET = 1_500, 8_000
"""The size in characters of a document's summary: beside passages, and for a finding about its structure."""
PARTS_CHARACTERS, PARTS_TO_ECHO = 48_000, 16_000
"""The most characters of sections in a request: at first, and once a reply has been cut off."""


def is_on_wording(defect: Defect) -> bool:
    return defect.is_judged or (defect.span is None and defect.finding.intent == "shorten")


def is_editorial(draft: Draft, defects: Sequence[Defect]) -> bool:
    """Whether the draft is mostly documents, and some of these findings are on their wording."""
    return any(map(is_on_wording, defects)) and is_mostly_documents(draft)


def structural(request: Request) -> list[Defect]:
    """The findings on the order of a long document, or on parts that it lacks. They are fixed in one request."""
    if is_short(request.draft) or not is_editorial(request.draft, request.gradient):
        return []

    def needs_outline(defect: Defect) -> bool:
        intent = defect.finding.intent
        if isinstance(defect.finding, Feedback):  # its kind is known only once the critic has seen a try at it
            return bool(request.tries.get(defect.key)) and intent in ("add", "move")
        return defect.is_opinion and (intent == "move" if defect.span else intent in ("add", "move", None))

    def goes_along(defect: Defect) -> bool:
        return defect.is_opinion and defect.finding.intent in ("add", "layout")

    if not any(map(needs_outline, request.gradient)):
        return []
    return [defect for defect in request.gradient if needs_outline(defect) or goes_along(defect)]


def widened(request: Request, passage: Passage) -> Passage:
    """Widen a critic's passage to its section, or to all of a short draft, if the fix may need more than sentences."""
    [defect] = passage.defects
    intent, has_failed = defect.finding.intent, request.tries.get(defect.key)
    is_structural = intent in ("add", "move") or (has_failed and intent != "replace")
    if not (defect.is_opinion and is_structural and is_document(passage.path, passage.file.text)):
        return passage
    if is_short(request.draft):
        return replace(passage, span=passage.file.body)
    spans = [passage.span, *filter(passage.span.touches, sections(passage.path, passage.file.text))]
    return replace(passage, span=Span(min(span.start for span in spans), max(span.end for span in spans)))


def every_section(draft: Draft, defects: Sequence[Defect]) -> list[Passage]:
    files = draft.files.items()
    return [Passage(path, file, span, tuple(defects)) for path, file in files for span in sections(path, file.text)]


def in_parts(passages: Sequence[Passage], request: Request) -> Iterator[list[Passage]]:
    """Group the sections of a document. Most replies hold only short edits, so the groups start large."""
    room = PARTS_TO_ECHO if any(each.kind == "cut_off" for each in request.rejections.values()) else PARTS_CHARACTERS
    group: list[Passage] = []
    for passage in passages:
        if group and sum(len(each.text) for each in (*group, passage)) > room:
            yield group
            group = []
        group.append(passage)
    if group:
        yield group


def of_all_parts(answers: Answers, general: Sequence[Defect]) -> Answers:
    """Drop the `general` findings from the rejections of sections that came back unchanged, unusable or disputed.

    Those findings are about the whole document, so a section may rightly stay as it is. If nothing changed at all, they
    are rejected once.
    """
    rejections = []
    for rejection in answers.rejections:
        if rejection.kind not in ("unchanged", "unusable", "disputed"):
            rejections.append(rejection)
        elif own := [defect for defect in rejection.defects if defect not in general]:
            rejections.append(replace(rejection, defects=own))
    if not answers.has_changes and not any(general[0] in rejection.defects for rejection in rejections):
        rejections.append(disputed(general) if answers.notes else unchanged(general))
    return replace(answers, rejections=rejections)


def sections_concerned(draft: Draft, defects: Sequence[Defect], budget: int) -> list[Passage]:
    """Choose passages within `budget`: the whole draft, or else the sections quoted or named, then the likeliest."""
    if sum(len(file.text) for file in draft.files.values()) <= budget:
        return [Passage(path, file, file.body, tuple(defects)) for path, file in draft.files.items()]
    chosen: dict[tuple[str, Span], Passage] = {}
    for excerpt in _by_concern(draft, defects, budget):
        part = excerpt.shortened(budget // 2)
        if (part.path, part.span) not in chosen and part.size <= budget:
            budget -= part.size
            # With the blank lines after it, a section joins the next, so that one passage can reorder the two.
            rest = part.file.text[part.span.end : part.span.end + 100]
            span = Span(part.span.start, part.span.end + len(rest) - len(rest.lstrip()))
            chosen[part.path, part.span] = Passage(part.path, part.file, span, ())
    merged = merge(list(chosen.values()))
    return [replace(each, span=trimmed(each.file.text, each.span), defects=tuple(defects)) for each in merged]


def _by_concern(draft: Draft, defects: Sequence[Defect], budget: int) -> Iterator[Excerpt]:
    said = "\n".join(map(describe, defects))
    parts = [Excerpt(path, file, span) for path, file in draft.files.items() for span in chapters(path, file)]
    yield from (part for part in parts if any(defect.touches(part.path, part.span) for defect in defects))
    for part in parts:
        title = part.text.partition("\n")[0].strip("#=*\t ")
        if title and "\n" in part.text and occurrences(title.casefold(), said.casefold()):
            yield part
    yield from (parts[0], parts[-1])  # what is missing most often belongs at one end
    yield from about(said, draft.files, budget // 3)


def the_rest(draft: Draft, shown: Sequence[Passage], budget: int = OVERVIEW_BUDGET) -> list[str]:
    """Summarise the parts of a document that are not `shown`. Empty unless a critic or a person gave a finding."""
    judged = list(dict.fromkeys(defect for passage in shown for defect in passage.defects if defect.is_judged))
    documents = {path: file for path, file in draft.files.items() if judged and is_document(path, file.text)}
    if not any(passage.path in documents for passage in shown):
        return []
    topic = "\n".join(describe(defect, defect.finding.quote or "") for defect in judged)
    return overview(Draft(documents), [Excerpt(each.path, each.file, each.span) for each in shown], topic, budget)

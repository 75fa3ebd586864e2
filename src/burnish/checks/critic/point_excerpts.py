"""What the critic is shown, to say whether points are met: documents whole, and of code what changed."""

from collections.abc import Sequence

from burnish.checks.critic.model import Excerpt, whole_text
from burnish.checks.critic.rubrics import Criterion
from burnish.checks.output import excerpt
from burnish.core.findings.finding import Feedback
from burnish.text.code import function_around
from burnish.text.diff import line_changes
from burnish.text.draft import Draft, File, Span
from burnish.text.excerpts import about
from burnish.text.formats import documents_in, is_document, is_mostly_documents
from burnish.text.patch import unified_diff

LONGEST_DIFF, LONGEST_DIFF_OF_CODE = 4000, 60_000
SHORT_DRAFT, RELATED_BUDGET = 8000, 6000
LINES_AROUND_CODE, LINES_AROUND_PROSE = 8, 2


def can_be_judged_unchanged(draft: Draft, finding: Feedback) -> bool:
    """Whether the critic would see enough to say that the point is met already."""
    return bool(finding.path) or len(whole_text(draft)) <= SHORT_DRAFT or is_mostly_documents(draft)


def excerpt_for(
    old: Draft | None,
    new: Draft,
    findings: Sequence[Feedback],
    criteria: tuple[tuple[str, Criterion], ...],
    *,
    is_local: bool,
) -> Excerpt:
    """With `is_local`, each point has a place and no change of its own, so the text around it is enough."""
    diff = unified_diff(old, new) if old else ""
    documents, whole = documents_in(new), whole_text(new)
    if len(whole) <= SHORT_DRAFT or (not is_local and (old is None or is_mostly_documents(new))):
        return Excerpt(whole, criteria, original=excerpt(diff, LONGEST_DIFF))
    old = (old or new).with_old_tests_of(new)
    changed = [path for path in new.changed_from(old) if path in new.files]
    changes_code = not documents.keys() >= set(changed)
    parts = []
    for path, file in new.files.items():
        spans = [file.lines(each.line) for each in findings if each.path == path and each.line]
        if path in documents and not is_local and (path in changed or not changes_code):
            parts.append(f"From {path}:\n{file.text}")
            del documents[path]
            continue
        if path in changed and path not in documents:
            spans += [change.new for change in line_changes(old.text(path), file.text)]
        parts += [f"From {path}:\n{_surroundings(path, file, spans)}"] if spans else []
    topic = "\n".join(each.message for each in findings)
    parts += [f"From {each.path}:\n{each.text}" for each in about(topic, documents, RELATED_BUDGET)]
    longest = LONGEST_DIFF_OF_CODE if changes_code else LONGEST_DIFF
    return Excerpt("\n\n".join(parts), criteria, part=True, original=excerpt(diff, longest))


def _surroundings(path: str, file: File, spans: Sequence[Span]) -> str:
    """A few lines around each span, and in code its whole function."""
    lines: set[int] = set()
    is_code = not is_document(path, file.text)
    reach = LINES_AROUND_CODE if is_code else LINES_AROUND_PROSE
    for span in spans:
        first, last = file.line_at(span.start), file.line_at(span.end)
        lines.update(range(max(1, first - reach), min(last + reach, len(file.line_starts)) + 1))
        if is_code:
            start, end = (function_around(path, file, file.lines(number)) for number in (first, last))
            lines.update(range(file.line_at(start.start), file.line_at(end.end) + 1))
    gap = "[…]\n"
    return "\n".join(f"{gap * (n > 1 and n - 1 not in lines)}{file.lines(n).of(file.text)}" for n in sorted(lines))

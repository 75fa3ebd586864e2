"""Decide when a model's text gets back the curly quotes and no-break spaces that it made plain."""

from collections.abc import Sequence

from burnish.core.findings.defect import Defect
from burnish.core.findings.finding import Verdict
from burnish.text.formats import document, is_readable
from burnish.text.prose.typography import has_marks, restored, straightened


def with_typography(path: str, old: str, new: str, defects: Sequence[Defect]) -> str:
    """Give a document's new text the curly quotes and no-break spaces of the old, unless a finding is about them."""
    if not is_readable(path, old) or not has_marks(old) or any(map(_is_about_typography, defects)):
        return new
    only_marks_changed = straightened(old).strip() == straightened(new).strip()
    if only_marks_changed and not all(isinstance(defect.finding, Verdict) or defect.is_word for defect in defects):
        return new
    return restored(old, new, document(path, "").escaped_quote)


def _is_about_typography(defect: Defect) -> bool:
    quote, replacements = defect.finding.quote or "", defect.finding.replacements
    if "typography" in defect.topics or any(len(each) == 1 and has_marks(each) for each in defect.mentions):
        return True
    return has_marks(quote) and (not any(map(str.isalnum, quote)) or straightened(quote) in replacements)

"""Where a run takes back what an earlier one tracked, leave neither, so that the redline is against the original."""

from collections.abc import Iterator

from docx.oxml.ns import nsmap, qn

from burnish.text.packaged.word.archive import Element, name_of
from burnish.text.packaged.word.runs import is_own_comment, text_in, undelete

_COMMENT_MARKS = tuple(qn(f"w:comment{name}") for name in ("RangeStart", "RangeEnd", "Reference"))


def cancel_out(root: Element, comments: Element, author: str) -> None:
    """Simplify this author's changes in one part. A comment of Burnish's goes with the last change that it is on."""
    twice_changed = _twice_changed(root, author)
    for paragraph in dict.fromkeys(next(each.iterancestors(qn("w:p"))) for each in twice_changed):
        commented = _commented(paragraph, author)
        for deletion in _twice_changed(paragraph, author):
            insertion = deletion.getparent()
            insertion.remove(deletion)
            if not len(insertion):
                insertion.getparent().remove(insertion)
        for changes in list(_neighbouring(paragraph, author)):
            _restore_if_the_same(changes)
        both_marks = [each for each in paragraph.iterfind("w:pPr/w:rPr/*", nsmap) if _is_by(each, author)]
        if len(both_marks) == 2 and not text_in(paragraph):
            paragraph.getparent().remove(paragraph)
            commented = {identity: [] for identity in commented}
        for identity, changes in commented.items():
            if not any(paragraph in change.iterancestors() for change in changes):
                _remove_comment(identity, root, comments)


def _twice_changed(within: Element, author: str) -> list[Element]:
    deletions = within.iterfind(".//w:ins/w:del", nsmap)
    return [each for each in deletions if _is_by(each, author) and _is_by(each.getparent(), author)]


def _commented(paragraph: Element, author: str) -> dict[str, list[Element]]:
    """Our changes under each comment that is on some: those in its range, or the one that holds its mark."""
    found: dict[str, list[Element]] = {}
    open_now: list[str] = []
    for each in paragraph.iter(*_COMMENT_MARKS, qn("w:ins"), qn("w:del")):
        identity, name = each.get(qn("w:id")), name_of(each)
        if name == "commentRangeStart":
            open_now.append(identity)
        elif name == "commentRangeEnd":
            open_now = [other for other in open_now if other != identity]
        elif name == "commentReference" and _is_by(holder := each.getparent().getparent(), author):
            found.setdefault(identity, []).append(holder)
        elif _is_by(each, author):
            for comment in open_now:
                found.setdefault(comment, []).append(each)
    return found


def _is_by(element: Element, author: str) -> bool:
    return name_of(element) in ("ins", "del") and element.get(qn("w:author")) == author


def _neighbouring(paragraph: Element, author: str) -> Iterator[list[Element]]:
    """Yield each run of our changes that no other text parts."""
    changes: list[Element] = []
    for child in paragraph:
        if _is_by(child, author):
            changes.append(child)
        elif text_in(child):
            yield changes
            changes = []
    yield changes


def _restore_if_the_same(changes: list[Element]) -> None:
    deleted, inserted = ("".join(text_in(each) for each in changes if name_of(each) == name) for name in ("del", "ins"))
    if not deleted or deleted != inserted:
        return
    for change in changes:
        for run in list(change) if name_of(change) == "del" else ():
            undelete(run)
            change.addprevious(run)
        change.getparent().remove(change)


def _remove_comment(identity: str, root: Element, comments: Element) -> None:
    for comment in list(filter(is_own_comment, comments)):
        if comment.get(qn("w:id")) == identity:
            comments.remove(comment)
            for mark in [each for each in root.iter(*_COMMENT_MARKS) if each.get(qn("w:id")) == identity]:
                gone = mark.getparent() if name_of(mark) == "commentReference" else mark
                gone.getparent().remove(gone)

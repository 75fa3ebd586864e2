"""Comments in a Word document, which say why a change was made."""

from collections.abc import Sequence

from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.oxml.ns import qn

from burnish.text.draft import Cause, Span
from burnish.text.packaged.word.archive import Archive, Element
from burnish.text.packaged.word.runs import AUTHOR, Marker, make, new_run

UNKNOWN_CAUSE = "Revised by Burnish."
_JOINERS = "\u200c\u200d"


def comments_in(archive: Archive) -> Element:
    """The document's comments, ready to be added to."""
    part = archive.related(archive.main, RELATIONSHIP_TYPE.COMMENTS)
    part = part or archive.add("comments", make("comments"), RELATIONSHIP_TYPE.COMMENTS, CONTENT_TYPE.WML_COMMENTS)
    return archive.changing(part)


def cause_at(place: Span, causes: Sequence[Cause]) -> str:
    """The message of the finding whose edit fits this place best."""

    def distance(cause: Cause) -> int:
        return abs(cause[0].start - place.start) + abs(cause[0].end - place.end)

    near = [cause for cause in causes if cause[0].start <= place.end and place.start <= cause[0].end]
    return min(near, key=distance)[1] if near else UNKNOWN_CAUSE


def add_comment(comments: Element, marker: Marker, message: str) -> Element:
    """Add a comment, and give a run that refers to it."""
    identity = marker.next_id()
    text = "".join(character if character.isprintable() or character in _JOINERS else " " for character in message)
    paragraph = make("p", make("r", make("annotationRef")), new_run(text, None))
    comments.append(make("comment", paragraph, id=identity, author=AUTHOR, initials="B"))
    return make("r", make("commentReference", id=identity))


def attach(reference: Element, first: Element, last: Element) -> None:
    """Put a comment on all from `first` to `last`."""
    identity = reference[0].get(qn("w:id"))
    first.addprevious(make("commentRangeStart", id=identity))
    last.addnext(reference)
    last.addnext(make("commentRangeEnd", id=identity))

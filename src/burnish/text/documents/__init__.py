"""Files that people read, whatever their format."""

from pathlib import PurePosixPath

from burnish.text.file_types import is_prose

_WITH_PROSE_INSIDE = {".html", ".htm", ".xhtml", ".po", ".pot", ".srt", ".csv", ".tsv", ".ipynb", ".docx"}


def is_document(path: str, text: str) -> bool:
    """Whether the file is prose, or a structure that holds prose."""
    return is_prose(path, text) or PurePosixPath(path.lower()).suffix in _WITH_PROSE_INSIDE

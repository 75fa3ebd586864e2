"""Where the links of a draft lead, and which of them a change has broken."""

import posixpath
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from burnish.text.diff import Carrier
from burnish.text.draft import Draft
from burnish.text.file_types import is_prose
from burnish.text.outlines import html, latex, markdown, rst
from burnish.text.outlines.outline import Link, LinkTarget, Outline, Scope, normal_name
from burnish.text.patterns import regex

LONGEST_TEXT = 2_000_000
SHORT_TEXT = 100_000
SAME_TARGET = 60
_READERS = {
    **dict.fromkeys([".md", ".markdown", ".mdx", ".qmd"], markdown.outline),
    **dict.fromkeys([".html", ".htm", ".xhtml"], html.outline),
    ".rst": rst.outline,
    ".tex": latex.outline,
}
_LOOKS_LIKE_RST = regex(r"^\.\. \S|\S *\n(?:~{4,}|\^{4,}) *$", re.M)
_BUILT_IN_ANCHOR = regex(r"|top|readme|l\d+(?:-l\d+)?|user-content-.+")
_EXTERNAL_OR_TEMPLATE = regex(r"^(?:[a-zA-Z][\w+.-]*:|//)|[{}<>$*\0]")


class Broken(NamedTuple):
    path: str
    """The file that holds the link."""
    target: str
    """Where the link now points, as it is written."""


class LinkAddress(NamedTuple):
    """The key by which a link is matched to its target. With no name, it stands for the file itself."""

    scope: Scope
    path: str
    name: str = ""


def outline_of(path: str, text: str) -> Outline:
    """Read a file's outline, which is cached and must not be changed. Empty for other formats and very long texts."""
    suffix = _suffix(path)
    if len(text) > LONGEST_TEXT:
        return Outline()
    if suffix in _READERS:
        return _read(_READERS[suffix], text)
    if suffix in (".docx", ".ipynb") and is_prose(path, text):
        return _read(markdown.outline, text)
    if suffix in ("", ".txt", ".text") and is_prose(path, text):
        return _read(_guess_outline, text)
    return Outline()


def address_of(path: str, target: LinkTarget) -> LinkAddress:
    return LinkAddress(target.scope, "" if target.scope == "project" else path, target.name)


def destination(path: str, link: Link) -> LinkAddress | None:
    """Where a link in the file `path` points. None: to another site, or to what a template fills in."""
    if link.scope != "url":
        return LinkAddress(link.scope, "" if link.scope == "project" else path, normal_name(link.target))
    if _EXTERNAL_OR_TEMPLATE.search(link.target):
        return None
    location, _, fragment = link.target.partition("#")
    if location := unquote(location.partition("?")[0]):
        path = posixpath.normpath(posixpath.join(posixpath.dirname(path), location)).lstrip("/") or "."
    return LinkAddress("url", path, unquote(fragment).lower().partition(":~:")[0])


def broken(old: Draft, new: Draft, exists: Callable[[str], bool]) -> list[Broken]:
    """The links that worked in `old` and lead nowhere in `new`. `exists` tells of paths outside the draft."""
    changed = [path for path in new.changed_from(old) if path in old.files]
    changed = [path for path in changed if path not in new.files or _suffix(path) in _READERS]
    if not changed:
        return []
    before = _Site(old, changed, exists, absent=set(new.files) - set(old.files))
    after = _Site(new, new.changed_from(old), exists, absent=set(old.files) - set(new.files))
    lost = _lost_names(changed, before, after)
    found = []
    for path, file in new.files.items():
        if path in old.files and _suffix(path) in _READERS and (path in changed or _mentions(file.text, lost)):
            found += [Broken(path, link.target) for link in _broken_in(path, before, after)]
    return list(dict.fromkeys(found))


class _Site:
    """Resolves links in a draft, taking the files outside it into account."""

    def __init__(self, draft: Draft, changed: Sequence[str], exists: Callable[[str], bool], absent: set[str]) -> None:
        self.draft = draft
        self._changed = changed
        self._exists = lru_cache(maxsize=None)(exists)
        self._absent = absent
        self._addresses: dict[str, set[LinkAddress]] = {}
        self._loose: dict[str, set[str]] = {}

    def outline(self, path: str) -> Outline:
        return outline_of(path, self.draft.text(path))

    def addresses(self, path: str) -> set[LinkAddress]:
        if path not in self._addresses:
            self._addresses[path] = {address_of(path, target) for target in self.outline(path).targets}
        return self._addresses[path]

    def works(self, path: str, link: Link) -> bool | None:
        """Whether a link in the file `path` leads somewhere. None: it is external."""
        address = destination(path, link)
        if address is None:
            return None
        if address.scope == "project":
            return any(address in self.addresses(each) for each in self._changed)
        if not self._has(address.path):
            return any(self._has(source) for source in _sources(address.path))
        if address.scope == "url" and _BUILT_IN_ANCHOR.fullmatch(address.name):
            return True
        readable = address.path in self.draft.files and _suffix(address.path) in _READERS
        if not readable or len(self.draft.text(address.path)) > LONGEST_TEXT:
            return True
        return address in self.addresses(address.path)

    def might_work(self, path: str, link: Link) -> bool:
        """Whether a link that seems dead could work through what the draft does not show.

        That is an included file, a label elsewhere, the site's root, or another generator's rule for anchors.
        """
        address = destination(path, link)
        if address is None or address.scope == "project" or link.target.startswith("/"):
            return True
        if address.scope == "file":
            return self.outline(path).includes
        return bool(address.name) and _loose(address.name) in self._loose_anchors(address.path)

    def _loose_anchors(self, path: str) -> set[str]:
        if path not in self._loose:
            self._loose[path] = {_loose(address.name) for address in self.addresses(path) if address.scope == "url"}
        return self._loose[path]

    def _has(self, path: str) -> bool:
        if path in self.draft.files:
            return True
        if path in self._absent:
            return False
        return self._exists(path) or any(each.startswith(f"{path}/") for each in self.draft.files)


def _broken_in(path: str, before: _Site, after: _Site) -> Iterator[Link]:
    old, new = before.outline(path).links, after.outline(path).links
    pointed_at = {destination(path, link) for link in old}
    altered = []
    for link in new:
        if after.works(path, link) is not False:
            continue
        if destination(path, link) in pointed_at:
            if before.works(path, link):
                yield link
        elif not after.might_work(path, link):
            altered.append(link)
    if not altered:
        return
    counts = Counter((link.text, link.target) for link in old) - Counter((link.text, link.target) for link in new)
    gone = [link for link in old if counts[link.text, link.target]]
    carry = Carrier(before.draft.text(path), after.draft.text(path))
    gone = [link._replace(span=carry(link.span)) for link in gone]
    for link in altered:
        forerunners = _forerunners(link, gone)
        if forerunners and all(before.works(path, each) for each in forerunners):
            yield link


def _forerunners(link: Link, gone: Sequence[Link]) -> list[Link]:
    """The links of which this may be an altered form: a like one in its place, or else any with its text."""
    from rapidfuzz.fuzz import ratio

    same_text = [each for each in gone if link.text and each.text == link.text]
    in_place = [each for each in gone if each.span.touches(link.span)]
    return [
        each for each in in_place if each in same_text or ratio(each.target, link.target) > SAME_TARGET
    ] or same_text


def _loose(anchor: str) -> str:
    """The anchor without accents, and with one dash for each run of marks."""
    plain = "".join(char for char in unicodedata.normalize("NFKD", anchor) if not unicodedata.combining(char))
    return "-".join(re.findall(r"[^\W_]+", plain))


def _sources(path: str) -> list[str]:
    """The files from which a site generator would build the page `path`."""
    if _suffix(path) in _READERS.keys() - {".html"}:
        return []
    return [path.removesuffix(".html") + suffix for suffix in (".md", ".rst")]


def _lost_names(changed: Sequence[str], before: _Site, after: _Site) -> set[str]:
    """Words to search unchanged files for: a file that holds none of them can have no newly broken link."""
    names = set()
    for path in changed:
        lost = before.addresses(path) - after.addresses(path)
        names |= {address.name.partition(" ")[0] for address in lost if address.scope == "project"}
        if lost or path not in after.draft.files:
            names.add(posixpath.splitext(posixpath.basename(path))[0].lower())
    return names


def _mentions(text: str, names: set[str]) -> bool:
    if not names:
        return False
    plain = unquote(text).lower()
    return any(name in plain for name in names)


def _suffix(path: str) -> str:
    return posixpath.splitext(path)[1].lower()


def _guess_outline(text: str) -> Outline:
    return rst.outline(text) if _LOOKS_LIKE_RST.search(text) else markdown.outline(text)


def _read(reader: Callable[[str], Outline], text: str) -> Outline:
    if len(text) > SHORT_TEXT:
        return _read_long(reader, text)
    return _read_short(reader, text)


@lru_cache(maxsize=256)
def _read_short(reader: Callable[[str], Outline], text: str) -> Outline:
    return reader(text)


@lru_cache(maxsize=8)
def _read_long(reader: Callable[[str], Outline], text: str) -> Outline:
    return reader(text)

"""Where the links of a draft lead, and which of them a change has broken."""

import posixpath
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from burnish.text.diff import Carrier
from burnish.text.draft import Draft, File
from burnish.text.file_types import ending_of, shape_of
from burnish.text.formats import LONGEST_TEXT, outline_of
from burnish.text.formats.outline import Link, LinkTarget, Outline, Scope, normal_name
from burnish.text.patterns import regex

SAME_TARGET = 60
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


class Outside(NamedTuple):
    """What lies around a draft."""

    exists: Callable[[str], bool] = lambda path: False
    pages: Callable[[], Mapping[str, File]] = dict
    """The project's documents. They are asked for only when a change takes away something that they may link to."""


def has_links(path: str) -> bool:
    return shape_of(path) in ("markup", "page")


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


def broken(old: Draft, new: Draft, outside: Outside) -> list[Broken]:
    """The links, in the draft and in the pages around it, that worked with `old` and lead nowhere with `new`."""
    changed = [path for path in new.changed_from(old) if path in old.files]
    changed = [path for path in changed if path not in new.files or has_links(path)]
    if not changed:
        return []
    before = _Site(old, changed, outside.exists, absent=set(new.files) - set(old.files))
    after = _Site(new, new.changed_from(old), outside.exists, absent=set(old.files) - set(new.files))
    lost = _lost_names(changed, before, after)
    pages = {path: file for path, file in new.files.items() if path in old.files and has_links(path)}
    if lost:
        pages |= {path: file for path, file in outside.pages().items() if path not in old.files}
    found = []
    for path, file in pages.items():
        if path in changed or _mentions(file.text, lost):
            was = old.files.get(path, file).text
            found += [Broken(path, link.target) for link in _broken_in(path, was, file.text, before, after)]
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
        readable = address.path in self.draft.files and has_links(address.path)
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


def _broken_in(path: str, was: str, now: str, before: _Site, after: _Site) -> Iterator[Link]:
    old, new = outline_of(path, was).links, outline_of(path, now).links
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
    carry = Carrier(was, now)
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
    if has_links(path) and ending_of(path) != ".html":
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

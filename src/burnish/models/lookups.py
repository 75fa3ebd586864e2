"""Let a strong model read and search the files that it may see before it answers, a bounded number of times.

Each request is the first one with all that has been read added to its last message, so all share a prefix.
"""

import html
import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from burnish.core.chat import Message, ModelClient, Prompt, Reply
from burnish.prompts import render
from burnish.text.code.lookup import defined_as
from burnish.text.draft import Draft, File, Span
from burnish.text.excerpts import Excerpt
from burnish.workspace.files.references import References

LONGEST_READ = 20_000
MOST_DEFINITIONS, MOST_MATCHES, MOST_NAMES, LONGEST_LINE = 5, 40, 200, 200
_LINES = re.compile(r"\s*L?(\d{1,9})\s*(?:[-–:,]\s*L?(\d{0,9}))?\s*")
_VALUE = r"""\s*=\s*(?:"([^"\n]{0,500})"|'([^'\n]{0,500})'|([^\s"'<>]{1,500}?)(?=\s|/?>))"""
_ATTRIBUTE = re.compile(rf"(\w{{1,20}}){_VALUE}")
ATTRIBUTES = rf"(?P<attributes>(?:\s+\w{{1,20}}{_VALUE}){{0,8}})"
"""A pattern for those of a tag in a reply."""
_ASK = re.compile(rf"<(?P<tag>read|search){ATTRIBUTES}\s*/?>")

MOST_TURNS, MOST_ASKS = 5, 12
"""How often a model may ask to read before it must answer, and how much in one reply."""
READING_BUDGET, LEAST_ROOM = 60_000, 500
"""How many characters a model may read for one request and its follow-ups, and the least worth another read."""


@dataclass(frozen=True)
class Read:
    """A request for a file or folder, or for one definition or some lines of a file."""

    path: str
    name: str = ""
    lines: str = ""


@dataclass(frozen=True)
class Search:
    """A request for the lines that hold a text, in all files or under one path."""

    text: str
    path: str = ""


@dataclass(frozen=True)
class Lookup:
    """The answer to one request: a few words, the text that was found, or both."""

    words: str = ""
    excerpts: Sequence[Excerpt] = ()
    listing: Sequence[str] = ()
    """Names of files, or the lines that a search matched."""

    @property
    def size(self) -> int:
        return len(self.words) + sum(each.size for each in self.excerpts) + sum(map(len, self.listing))


def attributes_of(tag: re.Match[str]) -> dict[str, str]:
    return {name: html.unescape("".join(values)) for name, *values in _ATTRIBUTE.findall(tag["attributes"])}


def asks_in(reply: str) -> list[Read | Search]:
    asks: list[Read | Search] = []
    for tag in _ASK.finditer(reply):
        path, name, lines, text = (attributes_of(tag).get(key, "") for key in ("path", "name", "lines", "text"))
        asks.append(Read(path, name, lines) if tag["tag"] == "read" else Search(text, path))
    return asks


def resolve(printed: str, names: Collection[str]) -> list[str]:
    """Return the `names` that a path written by a model may mean, allowing for added markup and missing folders."""
    name = printed if printed in names else undecorated(printed)
    if name in names or name.startswith(("/", "../")):
        return [name] if name in names else []
    return [known for known in names if known.endswith(f"/{name}") or name in (f"a/{known}", f"b/{known}")]


def undecorated(printed: str) -> str:
    name = re.sub(r"(?i)^(?:#+ |file(?:name)?: *)", "", printed.strip()).strip("`*'\" ")
    return os.path.normpath(re.sub(r":\d*$", "", name).strip("`*").replace("\\", "/"))


def look_up(ask: Read | Search, files: Mapping[str, File], room: int) -> Lookup:
    """Answer one request, with at most `room` characters of any file."""
    if isinstance(ask, Search):
        return _search(ask.text, _under(ask.path or ".", files))
    paths = resolve(ask.path, files)
    if len(paths) == 1:
        return _read(ask, paths[0], files[paths[0]], min(room, LONGEST_READ))
    names = paths or list(_under(ask.path, files))
    if not names:
        return Lookup(f"{ask.path} cannot be read: it is no file of the draft, the tests or the sources.")
    more = f", of which {MOST_NAMES} are listed" if len(names) > MOST_NAMES else ""
    return Lookup(f"{ask.path} stands for {len(names)} files{more}:", listing=names[:MOST_NAMES])


def _under(path: str, files: Mapping[str, File]) -> Mapping[str, File]:
    """The files that a path names, or that lie in the folder that it names."""
    folder = undecorated(path)
    if folder == ".":
        return files
    named = resolve(path, files)
    return {name: file for name, file in files.items() if name in named or name.startswith(f"{folder}/")}


def _read(ask: Read, path: str, file: File, room: int) -> Lookup:
    spans = [file.body]
    if ask.name:
        spans = defined_as(path, file, ask.name)[:MOST_DEFINITIONS]
        if not spans:
            found = _search(ask.name, {path: file})
            return Lookup(f"{path} does not define {ask.name}. {found.words}", listing=found.listing)
    elif ask.lines:
        span = _lines(file, ask.lines)
        if span is None:
            return Lookup(f"{path} has no lines {ask.lines}: it has lines 1-{file.line_at(file.body.end)}.")
        spans = [span]
    whole = [Excerpt(path, file, span) for span in spans]
    shown = [each.shortened(room // len(whole)) for each in whole]
    return Lookup("" if shown == whole else f"This is only the start of it; read on in {path} with lines=.", shown)


def _lines(file: File, wanted: str) -> Span | None:
    """The span of `A-B`, `A-` or `A`, or None where the file has no such lines."""
    found, count = _LINES.fullmatch(wanted), file.line_at(file.body.end)
    if not found:
        return None
    first = int(found[1])
    last = first if found[2] is None else int(found[2] or count)
    return file.lines(first, min(last, count)) if first <= min(last, count) else None


def _search(text: str, files: Mapping[str, File]) -> Lookup:
    """List the lines that contain the text, ignoring case. The text is literal, never a pattern."""
    if not text.strip():
        return Lookup("A search needs a text.")
    pattern = re.compile(re.escape(text), re.I)
    matches: dict[tuple[str, int], str] = {}
    count = 0
    for path, file in files.items():
        for found in pattern.finditer(file.text):
            count += 1
            if len(matches) < MOST_MATCHES:
                number = file.line_at(found.start())
                line = file.lines(number)
                start = max(line.start, found.start() - LONGEST_LINE // 2)
                matches[path, number] = f"{path}:{number}: {file.text[start : min(line.end, start + LONGEST_LINE)]}"
    if not count:
        return Lookup(f'"{text}" was not found. A search is for plain text, not a pattern.')
    more = " These are the first; narrow the search with path=." if len(matches) == MOST_MATCHES else ""
    return Lookup(f'Matches of "{text}": {count}.{more}', listing=list(matches.values()))


async def consult(
    client: ModelClient,
    prompt: Prompt,
    draft: Draft,
    references: References,
    asks_of: Callable[[str], list[Read | Search]],
) -> Reply:
    """Send the prompt, answer the model's requests to read or search files, and return its last reply.

    `asks_of` gives the requests in a reply, and none where it is an answer.
    """
    *earlier, asked = prompt.messages
    lookups: dict[Read | Search, Lookup] = {}
    reply = await client.ask(prompt)
    for turn in range(1, MOST_TURNS + 1):
        asks = asks_of(reply.text)
        if reply.cut_off or not asks:
            break
        new = [ask for ask in dict.fromkeys(asks) if ask not in lookups][:MOST_ASKS]
        _answer(new, {**references.files, **draft.files}, lookups)
        is_last = turn == MOST_TURNS or not new or _room(lookups) < LEAST_ROOM
        read = render("lookups.j2", lookups=lookups.values(), is_last=is_last)
        reply = await client.ask(replace(prompt, messages=(*earlier, Message("user", f"{asked.text}\n\n{read}"))))
        if is_last:
            break
    return reply


def _answer(asks: list[Read | Search], files: Mapping[str, File], lookups: dict[Read | Search, Lookup]) -> None:
    """Add the answers to `lookups`, for as long as there is room."""
    for ask in asks:
        room = _room(lookups)
        if room >= LEAST_ROOM:
            lookups[ask] = look_up(ask, files, room)


def _room(lookups: Mapping[Read | Search, Lookup]) -> int:
    return READING_BUDGET - sum(lookup.size for lookup in lookups.values())

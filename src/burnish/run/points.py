"""Read a run's points: from its feedback, and from reviews in Word files, GitHub's JSON or text."""

import json
import os
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from burnish.checks.critic.verdicts import find_quote
from burnish.core.errors import UsageError
from burnish.core.events import Emit, Notice
from burnish.core.points import Point, points_in_feedback, points_in_review
from burnish.run.options.config import RunConfig
from burnish.text.diff import found_again
from burnish.text.draft import Draft, File, Span
from burnish.text.file_types import ending_of
from burnish.text.packaged.word import WordFile
from burnish.text.prose.quotes import quoted
from burnish.workspace.files.reading import read_file
from burnish.workspace.project import project_root

MOST_POINTS, LONGEST_COMMENT = 500, 20_000
WORDS_IN_A_ROW, MOST_TRIED = 8, 80
SHORTEST_ANCHOR = 20
"""A shorter quote in a written review is as likely a term as a place."""


def read_points(config: RunConfig, start: Draft | None, emit: Emit) -> list[Point]:
    points = [point for text in config.feedback for point in points_in_feedback(text)]
    for name in (os.fspath(path) for path in config.comments):
        found = _in_review(name, read_file(name, config.encoding), start or Draft({}), emit)
        if not found:
            raise UsageError(f"{name} holds no open comment, so there is no point to work on")
        if (longest := max(len(point.text) for point in found)) > LONGEST_COMMENT:
            raise UsageError(f"{name} has a comment of {longest:,} characters, and the limit is {LONGEST_COMMENT:,}")
        points += found
    if len(points) > MOST_POINTS:
        raise UsageError(f"there are {len(points):,} points, and the limit is {MOST_POINTS}")
    return points


def _in_review(name: str, file: File, draft: Draft, emit: Emit) -> list[Point]:
    own = next((path for path in draft.files if Path(path).resolve() == Path(name).resolve()), None)
    if isinstance(file.package, WordFile) and (file.package.threads or own):
        return list(_in_word(file.package, own, draft))
    if own:
        raise UsageError(f"{name} is part of the draft, and only a Word file can hold the comments on itself")
    if ending_of(name) in (".json", ".jsonl") or re.match(r'\s*\[?\s*\{\s*"', file.text):
        return list(_on_github(_records(name, file.text), draft))
    if file.package and any(find_quote(file.text[:200], each.text) for each in draft.files.values()):
        return []  # a copy of the draft, and no letter about it
    points, passed_over = points_in_review(file.text)
    if passed_over:
        opening = " ".join(passed_over[0].split())[:60]
        emit(Notice(f'What stands before the first item of {name} is no point, from "{opening}".'))
    return [_at_its_quote(point, draft) for point in points]


def _as_one_text(said: Sequence[tuple[str, str]]) -> str:
    return "\n\n".join([said[0][1], *(f"{author or 'Someone'} replies: {words}" for author, words in said[1:])])


def _without_its_place(point: Point, quote: str) -> Point:
    words = " ".join(quote.split())[:300]
    return replace(
        point, lead=f'On "{words}", which is no longer there' if words else "On text that is no longer there"
    )


def _in_word(package: WordFile, own: str | None, draft: Draft) -> Iterator[Point]:
    """A comment in the draft's own file is answered there. One in a reviewer's copy is placed by its words."""
    for thread in package.threads:
        point = Point(_as_one_text(thread.said), is_comment=True, path=own, thread=thread.id if own else None)
        place = thread.span and ((own, thread.span) if own else _same_place(package.text, thread.span, draft))
        if place:
            yield replace(point, path=place[0], span=place[1])
        else:
            yield _without_its_place(point, thread.span.of(package.text) if thread.span else "")


def _same_place(text: str, span: Span, draft: Draft) -> tuple[str, Span] | None:
    quote = span.of(text)
    for path, file in draft.files.items() if len(draft.files) == 1 else ():
        if (carried := found_again(text, file.text, span)).of(file.text) == quote:
            return path, carried
    return _only_place(quote, draft)


def _only_place(quote: str, draft: Draft) -> tuple[str, Span] | None:
    places = [(path, span) for path, file in draft.files.items() if (span := find_quote(quote, file.text))]
    is_once = len(places) == 1 and not find_quote(quote, draft.text(places[0][0])[places[0][1].end :])
    return places[0] if is_once else None


def _at_its_quote(point: Point, draft: Draft) -> Point:
    """Place a written point by what it quotes. A block of quotation then need not be repeated in its text."""
    for block in re.findall(r"(?m)(?:^[ \t]*>.*\n?)+", point.text):
        if place := _likest_place(re.sub(r"(?m)^[ \t]*> ?", "", block).strip(), draft):
            text = textwrap.dedent(point.text.replace(block, "", 1)).strip() or point.text
            return replace(point, text=text, path=place[0], span=place[1])
    place = next(filter(None, (_likest_place(quote, draft) for quote in quoted(point.text))), None)
    return replace(point, path=place[0], span=place[1]) if place else point


def _likest_place(quote: str, draft: Draft) -> tuple[str, Span] | None:
    """People quote loosely, so the place is that of the first few words in a row that stand once in the draft."""
    words = quote.split()
    for at in range(0, min(max(1, len(words) - WORDS_IN_A_ROW + 1), MOST_TRIED), 2):
        piece = " ".join(words[at : at + WORDS_IN_A_ROW])
        if len(piece) >= SHORTEST_ANCHOR and (place := _only_place(piece, draft)):
            path, (start, end) = place
            text = draft.text(path)
            whole = find_quote(" ".join(words[at:]), text[start : start + 2 * len(quote)])
            return path, Span(start, start + whole.end if whole else end)
    return None


def _records(name: str, text: str) -> list[dict[str, Any]]:
    """Read one list of comments or several, as `gh api --paginate` prints them."""
    records, rest = [], text.strip()
    try:
        while rest:
            value, end = json.JSONDecoder().raw_decode(rest)
            records += value if isinstance(value, list) else [value]
            rest = rest[end:].lstrip()
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{name} is not valid JSON: {getattr(error, 'msg', 'it nests too deeply')}") from None
    if not all(isinstance(each, dict) and isinstance(each.get("body"), str) for each in records):
        raise UsageError(f'{name} must be a list of review comments, each with a "body", as GitHub\'s API gives them')
    return records


def _on_github(records: Sequence[dict[str, Any]], draft: Draft) -> Iterator[Point]:
    threads: dict[str, list[dict[str, Any]]] = {}
    for number, record in enumerate(records):
        if record["body"].strip():
            threads.setdefault(str(record.get("in_reply_to_id") or record.get("id") or f"#{number}"), []).append(record)
    root = project_root(Path.cwd())
    for first, *replies in threads.values():
        said = [(_login(each), each["body"].replace("\r\n", "\n").strip()) for each in (first, *replies)]
        point, named = Point(_as_one_text(said), is_comment=True), str(first.get("path") or "")
        path = next((each for each in (named and os.path.relpath(root / named), named) if each in draft.files), None)
        if not named:
            yield point
        elif path is None:
            yield replace(point, lead=f"On {named}", obstacle=f"{named} is not in the draft, or is protected.")
        else:
            yield _at_its_lines(point, first, path, draft.files[path])


def _login(record: dict[str, Any]) -> str:
    return str(record["user"].get("login", "")) if isinstance(record.get("user"), dict) else ""


def _at_its_lines(point: Point, record: dict[str, Any], path: str, file: File) -> Point:
    """The comment's diff ends with the line that it is on. That is looked for, since the file may have changed."""
    prefix = "" if record.get("line") else "original_"
    last, first = record.get(f"{prefix}line"), record.get(f"{prefix}start_line")
    if not isinstance(last, int) or record.get("subject_type") == "file":
        return replace(point, lead=f"On {path}")
    above = last - first if isinstance(first, int) else 0
    marked = str(record.get("diff_hunk") or "").rstrip("\n").rpartition("\n")[2]
    lines = [
        number
        for number, line in enumerate(file.text.split("\n"), 1)
        if not marked or line.strip() == marked[1:].strip()
    ]
    if not lines or marked.startswith("-") or (not marked and last not in lines):
        return _without_its_place(point, marked[1:] or f"line {last} of {path}")
    line = min(lines, key=lambda number: abs(number - last))
    return replace(point, path=path, span=file.lines(line - above, line))

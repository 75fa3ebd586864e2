"""`burnish lessons`: list, add, edit, remove, export and import the lessons of playbooks."""

import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from burnish.cli.outputs import write_output
from burnish.core.errors import UsageError
from burnish.core.playbook import LONGEST, Lesson, tidy
from burnish.report.screen import Screen, count, done, print_object
from burnish.report.status import PASSED
from burnish.run.options.validators import playbook_name
from burnish.run.recurring import recurring
from burnish.store import lessons
from burnish.store.database import NAME, Database
from burnish.workspace.files.records import Record, read_records
from burnish.workspace.project import store_folder


def _store() -> Database | None:
    """Open the project's store if it has one. Looking makes no store."""
    return Database(store_folder()) if (store_folder() / NAME).exists() else None


def _objects(database: Database | None, name: str | None) -> Iterator[dict[str, Any]]:
    if database is None:
        return
    names = lessons.names(database) if name is None else [playbook_name("playbook", name)]
    for each in names:
        for lesson in lessons.Playbook(database, each).lessons():
            yield {"id": lesson.id, "playbook": each} | asdict(lesson) | {"causes": sorted(lesson.causes)}


def show(name: str | None, as_json: bool | None) -> int:
    """List the lessons of one playbook or of all, and the findings that recur across runs."""
    database, screen = _store(), Screen(sys.stdout)
    found = list(_objects(database, name))
    again = recurring(database) if database else []
    if as_json:
        print_object({"lessons": found, "recurring": [asdict(each) for each in again], "error": None})
        return PASSED
    if not found:
        screen.line(
            f"The playbook {name} is empty." if name else "There are no lessons yet; --playbook NAME keeps some."
        )
    for index, each in enumerate(found):
        if not index or each["playbook"] != found[index - 1]["playbook"]:
            screen.line((f"Playbook {each['playbook']}", "bold"))
        counts = f"helped {each['helped']}, harmed {each['harmed']}"
        style = ""
        if each["retired"]:
            counts += ", retired"
            style = "dim"
        screen.line((f"{each['id']:>4}  ", "cyan"), (each["text"], style), (f" ({counts})", "dim"))
    if again:
        screen.line(("These findings recur. Fix the prompt or the method that makes the drafts:", "bold"))
    for finding in again[:30]:
        headline = finding.message.partition("\n")[0][:200]
        screen.line(f"  in {finding.runs} runs: {headline}", (f" [{finding.check}]", "dim"))
    return PASSED


def _text(text: object) -> str:
    if not isinstance(text, str) or not 0 < len(tidy(text)) <= LONGEST:
        raise UsageError(f"a lesson needs a text of 1 to {LONGEST:,} characters")
    return tidy(text)


def _find(number: int) -> tuple[lessons.Playbook, Lesson]:
    if (database := _store()) is None:
        raise UsageError(f"there is no lesson {number}: this project has none yet")
    return lessons.find(database, number)


def add(name: str, text: str, as_json: bool | None) -> int:
    """Add a lesson to a playbook, unless one there says the same."""
    name, lesson = playbook_name("playbook", name), Lesson(_text(text))
    update = lessons.Playbook(Database(store_folder()), name).update([lesson], exactly=True)
    words = f"Added lesson {update.added[0]}." if update.added else f"Lesson {update.merged[0]} says that already."
    return done({"added": update.added, "merged": update.merged}, words, as_json)


def edit(number: int, text: str, as_json: bool | None) -> int:
    """Reword a lesson. Its count of harm is cleared, since that was the old wording's."""
    playbook, lesson = _find(number)
    playbook.put(replace(lesson, text=_text(text), harmed=0, retired=False))
    return done({"edited": number}, f"Edited lesson {number}.", as_json)


def remove(numbers: Sequence[int], as_json: bool | None) -> int:
    if not numbers:
        raise UsageError("name the lessons to remove by their ids; `burnish lessons` lists them")
    found = {number: _find(number) for number in numbers}
    for playbook, lesson in found.values():
        playbook.remove(lesson)
    return done({"removed": list(found)}, "\n".join(f"Removed: {each.text}" for _, each in found.values()), as_json)


def export(name: str | None, output: str | None, as_json: bool | None) -> int:
    """Write the lessons as JSON Lines, to `output` or to standard output."""
    found = list(_objects(_store(), name))
    if not found:
        raise UsageError(f"there are no lessons to export{f' in {name}' if name else ''}")
    text = "".join(json.dumps(each) + "\n" for each in found)
    if output is None:
        return done({"lessons": found}, text.removesuffix("\n"), as_json)
    if Path(output).is_dir() or Path(output).suffix.lower() in (".csv", ".tsv"):
        raise UsageError("lessons are exported as JSON Lines: name a file such as lessons.jsonl")
    write_output(output, text)
    return done({"exported": len(found)}, f"Wrote {count(len(found), 'lesson')} to {output}.", as_json)


def take_in(source: str, name: str | None, encoding: str | None, as_json: bool | None) -> int:
    """Import the lessons in a file: all of them, or none if a line is bad."""
    playbooks: dict[str, list[Lesson]] = {}
    for record in read_records(source, encoding, ("text", "playbook")):
        try:
            lesson, own = _lesson(record), record.get("playbook")
            if name is None and not own:
                raise UsageError("it names no playbook; give --playbook NAME")
            playbooks.setdefault(playbook_name("playbook", own if name is None else name), []).append(lesson)
        except UsageError as error:
            raise UsageError(f"{source}, line {record.line}: {error}") from None
    if not playbooks:
        raise UsageError(f"{source} holds no lessons; each row needs a text")
    database = Database(store_folder())
    updates = [lessons.Playbook(database, each).update(new) for each, new in playbooks.items()]
    added = [number for update in updates for number in update.added]
    merged = [number for update in updates for number in update.merged]
    words = f"Added {count(len(added), 'lesson')}; {len(merged):,} merged with those that say the same."
    return done({"added": added, "merged": merged}, words, as_json)


def _lesson(record: Record) -> Lesson:
    if record.fault:
        raise UsageError(record.fault)
    counts = {}
    for column in ("helped", "harmed", "baseline"):
        figure = str(record.get(column) or 0).strip().removesuffix(".0")  # as a data frame writes it
        if not (figure.isdecimal() and len(figure) < 10):
            raise UsageError(f"{column} must be a whole number, 0 or more, not {figure!r:.40}")
        counts[column] = int(figure)
    causes = record.get("causes")
    return Lesson(
        _text(record.get("text")),
        retired=str(record.get("retired")).strip().lower() in ("true", "1", "yes"),
        causes=frozenset(map(str, causes) if isinstance(causes, list) else ()),
        topic=tidy(str(record.get("topic") or ""))[:200],
        **counts,
    )

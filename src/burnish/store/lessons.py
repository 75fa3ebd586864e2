"""Playbooks in the store. Each update is one transaction on the lessons as they stand, so that runs may share one."""

import json
import re
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from burnish.core.errors import UsageError
from burnish.core.findings.defect import Defect
from burnish.core.findings.finding import Violation
from burnish.core.playbook import Lesson, Trial, chosen, counted, merged, tidy
from burnish.store.database import Database
from burnish.store.trust import without_secrets


@dataclass(frozen=True)
class Update:
    """How a run changed a playbook: the ids of the lessons that were given, added, merged and retired."""

    name: str
    given: list[int] = field(default_factory=list)
    added: list[int] = field(default_factory=list)
    merged: list[int] = field(default_factory=list)
    retired: list[int] = field(default_factory=list)


def names(database: Database) -> list[str]:
    return [row[0] for row in database.query("SELECT DISTINCT playbook FROM lessons ORDER BY playbook")]


def find(database: Database, number: int) -> tuple["Playbook", Lesson]:
    """Find a lesson by its id, with the playbook that holds it."""
    for [name] in database.query("SELECT playbook FROM lessons WHERE id = ?", str(number)):
        playbook = Playbook(database, name)
        return playbook, next(lesson for lesson in playbook.lessons() if lesson.id == number)
    raise UsageError(f"there is no lesson {number}; `burnish lessons` lists them")


@dataclass(frozen=True)
class Playbook:
    """The stored lessons under one name."""

    database: Database
    name: str

    def lessons(self) -> list[Lesson]:
        rows = self.database.query("SELECT * FROM lessons WHERE playbook = ? ORDER BY id", self.name)
        with self.database.explained():
            return [_lesson(row) for row in rows]

    def briefing(self, run: str | None, lessons: Sequence[Lesson], topic: str) -> dict[int, str]:
        """Choose among `lessons` the texts to give a run, by id. A resumed run gets the same ones again."""
        with self.database.explained():
            for [stored] in self.database.query("SELECT lessons FROM briefings WHERE run = ?", run):
                return dict(json.loads(stored))
        given = {lesson.id: lesson.text for lesson in chosen(lessons, topic)}
        sql = "INSERT INTO briefings (run, lessons) SELECT id, ? FROM runs WHERE id = ?"
        self.database.query(sql, json.dumps([*given.items()]), run)
        return given

    def update(
        self,
        new: Iterable[Lesson],
        given: Mapping[int, str] | None = None,
        trial: Trial | None = None,
        run: str | None = None,
        *,
        exactly: bool = False,
    ) -> Update:
        """Count the `trial` for or against the `given` lessons, once for each run, and add the `new` ones.

        `exactly` merges only the very same text, since a person's small change may be a correction.
        """
        update = Update(self.name, list(given or ()))
        with self.database.transaction() as writing:
            lessons = {lesson.id: lesson for lesson in self.lessons()}
            if trial and not self.database.query("SELECT 1 FROM briefings WHERE run = ? AND counted", run):
                writing.execute("UPDATE briefings SET counted = 1 WHERE run = ?", (run,))
                # One that was edited meanwhile is not the lesson that was tried.
                tried = [each for each in lessons.values() if given and given.get(each.id) == each.text]
                for lesson in counted([each for each in tried if not each.retired], trial):
                    lessons[lesson.id] = self.put(lesson)
                    if lesson.retired:
                        update.retired.append(lesson.id)
            for lesson in new:
                rivals = [each for each in lessons.values() if not exactly or each.text == lesson.text]
                kept = self.put(merged(rivals, replace(lesson, id=0, text=without_secrets(lesson.text))))
                if kept.id in lessons:
                    update.merged.append(kept.id)
                else:
                    update.added.append(kept.id)
                lessons[kept.id] = kept
        return update

    def put(self, lesson: Lesson) -> Lesson:
        """Store a lesson, and return it with its id."""
        text, causes, topic = map(without_secrets, (lesson.text, json.dumps(sorted(lesson.causes)), lesson.topic))
        values = text, lesson.helped, lesson.harmed, lesson.retired, causes, lesson.baseline, topic
        sql = "REPLACE INTO lessons VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
        self.database.query(sql, lesson.id or None, self.name, *values)
        return replace(lesson, id=lesson.id or self.database.query("SELECT last_insert_rowid()")[0][0])

    def remove(self, lesson: Lesson) -> None:
        self.database.query("DELETE FROM lessons WHERE id = ?", lesson.id)


def _lesson(row: sqlite3.Row) -> Lesson:
    return Lesson(
        tidy(row["text"]),
        id=row["id"],
        helped=int(row["helped"]),
        harmed=int(row["harmed"]),
        retired=bool(row["retired"]),
        causes=frozenset(json.loads(row["causes"])),
        baseline=row["baseline"],
        topic=row["topic"],
    )


def cause(defect: Defect) -> str:
    """Return a key for what a finding is about, such as its check and rule, that is the same in any draft."""
    finding = defect.finding
    # The names of criteria and of cases are only their places in a file.
    named = re.search(r"\(criterion: .*\)$|(?<=: )for the input .*(?= the reply was )", finding.message, re.S)
    if named:
        about = named[0]
    elif finding.rule and not isinstance(finding, Violation):
        about = finding.rule
    else:
        about = defect.gist
    return f"{finding.check}: {about}"[:300]

"""Playbooks in the store. Each update is one transaction on the lessons as they stand, so that runs may share one."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from burnish.core.errors import UsageError
from burnish.core.playbook import Lesson, Trial, chosen, counted, merged, tidy
from burnish.store.database import Database
from burnish.store.trust import without_secrets


@dataclass(frozen=True)
class Update:
    """What became of a playbook, by the lessons' ids."""

    name: str
    given: list[int] = field(default_factory=list)
    added: list[int] = field(default_factory=list)
    merged: list[int] = field(default_factory=list)
    retired: list[int] = field(default_factory=list)


def names(database: Database) -> list[str]:
    return [row[0] for row in database.query("SELECT DISTINCT playbook FROM lessons ORDER BY playbook")]


def find(database: Database, number: int) -> tuple["Playbook", Lesson]:
    for [name] in database.query("SELECT playbook FROM lessons WHERE id = ?", str(number)):
        playbook = Playbook(database, name)
        return playbook, next(lesson for lesson in playbook.lessons() if lesson.id == number)
    raise UsageError(f"there is no lesson {number}; `burnish lessons` lists them")


@dataclass(frozen=True)
class Playbook:
    database: Database
    name: str

    def lessons(self) -> list[Lesson]:
        sql = "SELECT text, id, helped, harmed, retired, causes, baseline, topic FROM lessons WHERE playbook = ?"
        with self.database.explained():
            return [
                Lesson(
                    tidy(text), number, int(helped), int(harmed), bool(retired), frozenset(json.loads(causes)), *rest
                )
                for text, number, helped, harmed, retired, causes, *rest in self.database.query(
                    f"{sql} ORDER BY id", self.name
                )
            ]

    def briefing(self, run: str | None, subject: str) -> dict[int, str]:
        """The texts to give a run, by id. A stored run is given the same ones whenever it is resumed."""
        with self.database.explained():
            for [stored] in self.database.query("SELECT lessons FROM briefings WHERE run = ?", run):
                return dict(json.loads(stored))
        given = {lesson.id: lesson.text for lesson in chosen(self.lessons(), subject)}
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
        """`exactly`: merge only the very same text, since a person's small change may be a correction."""
        update = Update(self.name, list(given or ()))
        with self.database.transaction() as writing:
            lessons = {lesson.id: lesson for lesson in self.lessons()}
            if trial and not self.database.query("SELECT 1 FROM briefings WHERE run = ? AND counted", run):
                writing.execute("UPDATE briefings SET counted = 1 WHERE run = ?", (run,))
                # One that was edited meanwhile is not the lesson that was tried.
                tried = [each for each in lessons.values() if given and given.get(each.id) == each.text]
                for lesson in counted([each for each in tried if not each.retired], trial):
                    lessons[lesson.id] = self.put(lesson)
                    update.retired.extend([lesson.id] * lesson.retired)
            for lesson in new:
                rivals = [each for each in lessons.values() if not exactly or each.text == lesson.text]
                kept = self.put(merged(rivals, replace(lesson, id=0, text=without_secrets(lesson.text))))
                (update.merged if kept.id in lessons else update.added).append(kept.id)
                lessons[kept.id] = kept
        return update

    def put(self, lesson: Lesson) -> Lesson:
        text, causes, topic = map(without_secrets, (lesson.text, json.dumps(sorted(lesson.causes)), lesson.topic))
        values = text, lesson.helped, lesson.harmed, lesson.retired, causes, lesson.baseline, topic
        sql = "REPLACE INTO lessons VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
        self.database.query(sql, lesson.id or None, self.name, *values)
        return replace(lesson, id=lesson.id or self.database.query("SELECT last_insert_rowid()")[0][0])

    def remove(self, lesson: Lesson) -> None:
        self.database.query("DELETE FROM lessons WHERE id = ?", lesson.id)

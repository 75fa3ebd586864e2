-- An id is never used again, so one that was written down cannot come to mean another lesson.
CREATE TABLE lessons (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    playbook TEXT NOT NULL,
    text TEXT NOT NULL,
    helped INTEGER NOT NULL,
    harmed INTEGER NOT NULL,
    retired INTEGER NOT NULL,
    causes TEXT NOT NULL,
    baseline INTEGER NOT NULL,
    topic TEXT NOT NULL
);
CREATE INDEX lessons_by_playbook ON lessons (playbook);

-- What a run was given, so that a resumed one asks the same questions and is counted once.
CREATE TABLE briefings (
    run TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    lessons TEXT NOT NULL,
    counted INTEGER NOT NULL DEFAULT 0
);

-- Whether a run's Word files give feedback and criteria as the reasons for changes. Every earlier run did, and `undo`
-- must know the bytes that it wrote. From this version on, a recipe leaves out what is at its default, and an edit names its
-- `causes` by their places among the round's defects. A round or checkpoint with the key `plain_offsets` counts each line
-- end as one character; without it, a CRLF is two.
ALTER TABLE runs ADD COLUMN annotated INTEGER NOT NULL DEFAULT 0;
UPDATE runs SET annotated = 1 WHERE files != 'unwritten';

-- A run of the kind 'vet' starts from the working tree, and its best draft is that without the harmful edits. Its
-- recipe holds the digest of the base, and no settings to resume with. From this version on, a recipe may hold `commit`.
ALTER TABLE runs ADD COLUMN kind TEXT NOT NULL DEFAULT 'refine';

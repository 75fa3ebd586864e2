-- The bytes of each Word file and notebook that a run read. From this version on, a draft's entry for such a file
-- names them, and its text is only what the file holds. An earlier release would write that text over the file.
CREATE TABLE packages (digest TEXT PRIMARY KEY, data BLOB NOT NULL);

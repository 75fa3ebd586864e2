-- No table changes. From this version on, a round's record may hold its edits, the kinds of its rejections and the
-- intents of its findings, and a recipe may hold `trim`, `allow`, `fixers` and `jobs`. An earlier release would take
-- those for damage.
SELECT 1;

"""Cut a candidate into hunks, and tie those that stand or fall together into edits."""

"""Runs, drafts, replies and lessons, in SQLite under `.burnish/`; and the little kept in the user's state folder."""

"""Refuse an edit on its face, before any check runs."""

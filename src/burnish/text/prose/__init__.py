"""Sentences and words, whatever the format of the file."""

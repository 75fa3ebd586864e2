"""The user's own files: which belong to a run, reading them, and writing the result."""
